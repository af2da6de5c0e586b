package analysis

import (
	"fmt"
	"path"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suspect"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// ListRequest asks for test files.
type ListRequest struct {
	Project
	// Path keeps the test files under it.
	Path string
	// Covers, a FILE or a FILE:LINE, keeps those that execute it.
	Covers string
}

// Listing is a list of test files.
type Listing struct {
	Specs []testrun.Spec
	// OnlyImport are those that load the file of Covers without executing it, or its line.
	OnlyImport []testrun.Spec
	// Tests, where Covers names a line, has those that execute it, for some of the Specs.
	Tests map[testrun.Spec][]testrun.Test
}

// List returns the test files that the config includes.
func List(t *turn.Turn, request ListRequest) (*Listing, error) {
	found, err := request.ownTests(t)
	if err != nil {
		return nil, err
	}
	all := slices.SortedFunc(slices.Values(slices.Concat(found.Specs, found.TypeSpecs)), testrun.Spec.Compare)
	return narrow(t, Listing{Specs: slices.Compact(all)}, request)
}

func narrow(t *turn.Turn, listing Listing, request ListRequest) (*Listing, error) {
	if request.Path == "" {
		return &listing, nil
	}
	under, err := request.resolveTargets(t, []string{request.Path})
	if err != nil {
		return nil, err
	}
	within := func(spec testrun.Spec) bool { return fspath.Within(under[0], spec.File) }
	return &Listing{Specs: sets.Filter(listing.Specs, within), OnlyImport: sets.Filter(listing.OnlyImport, within)}, nil
}

// Covering returns the test files under a path that execute the one target, or a line of it. The question must have
// asked for PerTest.
func (m *Measured) Covering(t *turn.Turn, line int, request ListRequest) (*Listing, error) {
	file := m.targets[0]
	name := t.Relative(file)
	if fspath.IsDir(file) {
		return nil, fmt.Errorf("%s is a directory: name one file, or a line of it as FILE:LINE", name)
	}
	if whole := m.files[file]; line > 0 && (whole == nil || !measure.HasCode(whole, line)) {
		return nil, fmt.Errorf("%s:%d holds no code that is measured: name a line of a statement or a function", name, line)
	}
	var listing Listing
	for _, loader := range m.loaders[file] {
		project := t.Config().Project(loader.Project)
		reason := effects.WhyNotRecorded(t.Config(), project)
		if !project.Isolated {
			reason = "it is not isolated"
		}
		switch {
		case reason != "":
			return nil, fmt.Errorf("what %s covers by itself cannot be told, since %s: ask for the coverage of %s instead",
				t.Relative(loader.File), reason, name)
		case loader.Coverage != nil && measure.Executes(loader.Coverage, line):
			listing.Specs = append(listing.Specs, loader.Spec)
		default:
			listing.OnlyImport = append(listing.OnlyImport, loader.Spec)
		}
	}
	found, err := narrow(t, listing, request)
	if err != nil || line == 0 {
		return found, err
	}
	found.Tests, err = testsOn(t, found.Specs, file, line)
	return found, err
}

// testsOn runs a few of the specs, those nearest to a file first, to see which of their tests execute its line.
func testsOn(t *turn.Turn, specs []testrun.Spec, file string, line int) (map[testrun.Spec][]testrun.Test, error) {
	specs = slices.SortedStableFunc(slices.Values(specs), func(a, b testrun.Spec) int {
		return suggest.Distance(path.Base(file), path.Base(a.File)) - suggest.Distance(path.Base(file), path.Base(b.File))
	})
	traced, err := suite.Trace(t, suite.TraceRequest{Specs: specs, Millis: t.Ledger.History.Millis, Files: []string{file}})
	tests := map[testrun.Spec][]testrun.Test{}
	for _, each := range traced {
		tests[each.Spec] = suspect.TestsExecuting(each, file, line)
	}
	return tests, err
}
