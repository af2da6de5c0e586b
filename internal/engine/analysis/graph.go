package analysis

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

func (s *session) addModule(m *module) {
	if old := s.ledger.Modules[m.Key]; old != nil && slices.Equal(old.Seen, m.Seen) && isSettled(m.Seen) {
		m.OtherCode = old.OtherCode
		if old.Counted != m.Counted {
			m.OtherCode = old.Code
		}
	}
	s.ledger.Modules[m.Key], s.current[m.Key] = m, true
}

// hasCode reports whether the module still transforms to the code with this digest.
func (m *module) hasCode(code string) bool {
	return code != "" && (m.Code == code || m.OtherCode == code)
}

// refresh brings modules up to date. It needs the driver only if the inputs of one have changed.
func (s *session) refresh(keys []string) error {
	var stale []string
	for _, key := range keys {
		if _, looked := s.current[key]; looked {
			continue
		}
		known := s.ledger.Modules[key]
		if s.current[key] = known != nil && s.view.FirstChange(known.Seen) == ""; !s.current[key] {
			stale = append(stale, key)
			// A file saved a moment ago is known to be at rest only if it is seen both before and after its transform.
			if file := vitest.FileOfKey(key); filepath.IsAbs(file) {
				s.view.Digest(inputs.File.Of(file))
				s.view.Digest(inputs.Scope.Of(path.Dir(file)))
			}
		}
	}
	if len(stale) == 0 {
		return nil
	}
	driver, err := s.driver()
	if err != nil {
		return err
	}
	return driver.Describe(s.ctx, stale)
}

// graphOf returns the modules that the specs lead to, up to date. It is empty if imports cannot be followed.
func (s *session) graphOf(specs []testrun.Spec) (map[string]*module, error) {
	graph := map[string]*module{}
	if !s.ledger.Facts.HasGraph {
		return graph, nil
	}
	for next := keysOf(specs); len(next) > 0; {
		if err := s.refresh(next); err != nil {
			return nil, err
		}
		var imported []string
		for _, key := range next {
			if graph[key] == nil {
				graph[key] = s.ledger.Modules[key]
				imported = append(imported, graph[key].Imports...)
			}
		}
		next = filter(imported, func(key string) bool { return graph[key] == nil })
		s.progress("following imports", 0, 0)
	}
	return graph, nil
}

func keysOf(specs []testrun.Spec) []string {
	keys := make([]string, len(specs))
	for i, spec := range specs {
		keys[i] = vitest.RunKey(spec)
	}
	return keys
}
