package analysis

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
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
}

// List returns the test files that the config includes.
func (e *Engine) List(ctx context.Context, request ListRequest) (*Listing, error) {
	listing := &Listing{}
	narrow := func(s *session) error {
		if request.Path == "" {
			return nil
		}
		under, err := s.resolveTargets([]string{request.Path})
		within := func(spec testrun.Spec) bool { return err == nil && inputs.Within(under[0], spec.File) }
		listing.Specs, listing.OnlyImport = filter(listing.Specs, within), filter(listing.OnlyImport, within)
		return err
	}
	if request.Covers == "" {
		return listing, e.ask(ctx, request.Project, asking{}, func(s *session) error {
			found, err := s.specs()
			if err != nil {
				return err
			}
			listing.Specs = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(found.Specs, found.TypeSpecs)), testrun.Spec.Compare))
			return narrow(s)
		})
	}
	file, line := splitLine(request.Covers)
	question := Question{Project: request.Project, Targets: []string{file}, PerTest: true}
	return listing, e.measure(ctx, question, func(m *measured) (err error) {
		if *listing, err = m.covering(line); err != nil {
			return err
		}
		return narrow(m.session)
	})
}

// splitLine splits FILE:LINE. The line is zero if there is none.
func splitLine(covers string) (string, int) {
	if at := strings.LastIndexByte(covers, ':'); at > 0 {
		if line, err := strconv.Atoi(covers[at+1:]); err == nil && line > 0 {
			return covers[:at], line
		}
	}
	return covers, 0
}

func (m *measured) covering(line int) (listing Listing, err error) {
	file := m.targets[0]
	name := m.relative(file)
	if fspath.IsDir(file) {
		return listing, fmt.Errorf("%s is a directory: name one file, or a line of it as FILE:LINE", name)
	}
	if whole := m.files[file]; line > 0 && (whole == nil || !hasCode(whole, line)) {
		return listing, fmt.Errorf("%s:%d holds no code that is measured: name a line of a statement or a function", name, line)
	}
	for _, v := range m.visits[file] {
		switch reason := m.whyPlain(v.spec); {
		case reason != "":
			return listing, fmt.Errorf("what %s covers by itself cannot be told, since %s: ask for the coverage of %s instead", m.relative(v.spec.File), reason, name)
		case v.coverage != nil && executes(v.coverage, line):
			listing.Specs = append(listing.Specs, v.spec)
		default:
			listing.OnlyImport = append(listing.OnlyImport, v.spec)
		}
	}
	return listing, nil
}

func hasCode(file *istanbul.File, line int) bool {
	_, ok := hitsOn(file, line)
	return ok
}

// executes reports whether a line ran or, without one, any function of the file. To load a file that has no function
// is to execute it.
func executes(file *istanbul.File, line int) bool {
	if line > 0 {
		hits, _ := hitsOn(file, line)
		return hits > 0
	}
	return len(file.Functions) == 0 || slices.ContainsFunc(file.Functions, func(f istanbul.Function) bool { return f.Hits > 0 })
}

// hitsOn returns the hits of a line: those of a function that is declared on it, else its own, else those of the
// innermost statement or function around it.
func hitsOn(file *istanbul.File, line int) (hits int64, ok bool) {
	for _, f := range file.Functions {
		if f.Decl.Start.Line == line {
			return f.Hits, true
		}
	}
	for _, own := range file.LineHits() {
		if own.Line == line {
			return own.Hits, true
		}
	}
	innermost := 0
	consider := func(start, end int, count int64) {
		if start <= line && line <= end && start >= innermost {
			innermost, hits, ok = start, count, true
		}
	}
	for _, s := range file.Statements {
		consider(s.Start.Line, s.End.Line, s.Hits)
	}
	for _, f := range file.Functions {
		consider(f.Decl.Start.Line, f.Loc.End.Line, f.Hits)
	}
	return hits, ok
}
