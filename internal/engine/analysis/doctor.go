package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// Check is one finding about a project's set-up.
type Check struct {
	Name, Detail string
	// Fault is nil if all is well, and else ends with the fix.
	Fault error
}

// Doctor checks Node, Vitest, the config, the provider and the cache. It leaves out a check that depends on one that failed.
func (e *Engine) Doctor(ctx context.Context, project Project) []Check {
	node, version, err := vitest.FindNode()
	checks := []Check{{"Node", version + " at " + node, err}}
	if err == nil {
		checks = append(checks, e.checkVitest(ctx, project, version)...)
	}
	storage := Check{Name: "Cache", Detail: e.store.Dir()}
	if err := e.store.Check(); err != nil {
		storage.Fault = fmt.Errorf("results cannot be kept (%w), so every question runs its tests: set %s to a directory that you can write to", err, cache.DirVariable)
	}
	return append(checks, storage)
}

func (e *Engine) checkVitest(ctx context.Context, project Project, nodeVersion string) []Check {
	install, err := vitest.Find(project.Root)
	if err != nil {
		return []Check{{Name: "Vitest", Fault: err}}
	}
	checks := []Check{{"Vitest", install.Version + " at " + install.Dir, install.CheckNode(nodeVersion)}}
	if checks[0].Fault != nil {
		return checks
	}
	err = e.ask(ctx, project, asking{}, func(s *session) error {
		if _, err := s.driver(); err != nil {
			return err
		}
		listing, err := s.specs()
		if err != nil {
			return err
		}
		facts := s.ledger.Facts
		config := Check{Name: "Config", Detail: fmt.Sprintf("%s, test files: %d", s.configName(), len(filesOf(listing.Specs)))}
		if len(listing.Specs)+len(listing.TypeSpecs) == 0 {
			config.Fault = s.noTests()
		}
		checks = append(checks, config, s.checkProvider(), Check{Name: "Reuse", Detail: s.describeReuse(facts)})
		return nil
	})
	if err != nil {
		checks = append(checks, Check{Name: "Config", Fault: err})
	}
	return checks
}

func (s *session) checkProvider() Check {
	facts := s.ledger.Facts
	check := Check{"Provider", facts.Provider, s.install.CheckProvider(facts.Provider)}
	if check.Fault != nil || len(facts.Include) == 0 {
		return check
	}
	src := &sources{session: s}
	found, err := src.globbed()
	if err == nil && len(found) == 0 {
		err = errors.New("coverage.include " + quoteList(facts.Include) + " finds no file, so untested files go unreported: use a pattern such as 'src/**/*.ts'")
	}
	check.Fault = err
	return check
}

func (s *session) describeReuse(facts *vitest.Facts) string {
	if reason := cmp.Or(s.untracked, s.ledger.History.Untracked); reason != "" {
		return "every test file runs each time, since " + reason
	}
	for _, p := range facts.Projects {
		if p.Plain != "" {
			return fmt.Sprintf("every test file of %s runs each time, since %s", cmp.Or(p.Name, "the project"), p.Plain)
		}
	}
	return "results are kept for each test file"
}
