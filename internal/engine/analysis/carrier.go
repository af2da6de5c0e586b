package analysis

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// carrier moves recorded hits onto the code that the modules have now.
type carrier struct {
	*session
	// moved returns the load that the same run would give now, or zero.
	moved func(inputs.Digest) inputs.Digest
	edit  func([2]string) *carry.Edit
}

// newCarrier brings the modules of the entries up to date, and has those that were edited outlined.
func (s *session) newCarrier(entries map[testrun.Spec]*entry) (*carrier, error) {
	ids := map[inputs.Digest]bool{}
	for _, e := range entries {
		addAll(ids, e.Loads)
	}
	var loads []*vitest.Load
	var keys []string
	for id := range ids {
		if load := s.ledger.Loads[id]; load.Module != "" {
			loads, keys = append(loads, load), append(keys, load.Module)
		}
	}
	if err := s.refresh(keys); err != nil {
		return nil, err
	}
	edited := map[string]bool{}
	for _, load := range loads {
		if m := s.ledger.Modules[load.Module]; !m.hasCode(load.Code) && m.Counted == load.Counted && len(s.ledger.Outlines[load.Code]) > 0 {
			edited[load.Module] = true
		}
	}
	c := &carrier{session: s}
	c.moved, c.edit = memoize(c.move), memoize(c.compare)
	return c, s.outline(slices.Collect(maps.Keys(edited)), true)
}

// outline makes sure that the ledger has the outlines of modules. Those of code that has not run must be compiled.
func (s *session) outline(keys []string, compile bool) error {
	keys = filter(keys, func(key string) bool {
		m := s.ledger.Modules[key]
		if m == nil || m.Code == "" {
			return false
		}
		_, known := s.ledger.Outlines[m.Code]
		return !known
	})
	if len(keys) == 0 {
		return nil
	}
	driver, err := s.driver()
	if err != nil {
		return err
	}
	outlines, err := driver.Outline(s.ctx, keys, compile)
	if err != nil {
		return err
	}
	for _, key := range keys {
		code := s.ledger.Modules[key].Code
		s.ledger.Outlines[code] = outlines[code]
	}
	return nil
}

// carry returns the entry as it stands for the code of now, or why the test file has to run.
func (c *carrier) carry(old *entry) (*entry, string) {
	loads := make([]inputs.Digest, len(old.Loads))
	for i, id := range old.Loads {
		if loads[i] = c.moved(id); loads[i] == 0 {
			return nil, "code that it ran in " + c.relative(c.ledger.Loads[id].File) + " changed"
		}
	}
	if slices.Equal(loads, old.Loads) {
		return old, ""
	}
	return &entry{old.Result, loads, old.Groups}, ""
}

func (c *carrier) move(id inputs.Digest) inputs.Digest {
	load := *c.ledger.Loads[id]
	m := c.ledger.Modules[load.Module]
	// A script that Node loaded by itself is among the entry's inputs.
	if load.Module == "" || m.hasCode(load.Code) {
		return id
	}
	edit := c.edit([2]string{load.Code, m.Code})
	var scripts []vitest.Script
	if edit == nil || m.Counted != load.Counted || json.Unmarshal(load.Scripts, &scripts, lenient) != nil {
		return 0
	}
	for i := range scripts {
		units, ok := edit.Carry(scripts[i].Units)
		if !ok {
			return 0
		}
		scripts[i].Units = units
	}
	moved, err := json.Marshal(scripts, lenient)
	if err != nil {
		return 0
	}
	load.Code, load.Scripts = m.Code, moved
	return c.ledger.addLoad(&load)
}

func (c *carrier) compare(codes [2]string) *carry.Edit {
	var before, after carry.Region
	if json.Unmarshal(c.ledger.Outlines[codes[0]], &before) != nil || json.Unmarshal(c.ledger.Outlines[codes[1]], &after) != nil {
		return nil
	}
	edit, _ := carry.Compare(&before, &after)
	return edit
}
