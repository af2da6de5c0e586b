package host

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// Trace is what has happened to files during a question.
type Trace struct {
	// Written are the paths that were seen to be written. WritesUnseen is set if others may have been.
	Written      []string
	WritesUnseen bool
	// Saved are the modules and packages that changed while they were being read.
	Saved []string
	// Invalidated are the modules that had changed when the project was looked at again.
	Invalidated []string
}

// Add takes in the writes of a verdict.
func (t *Trace) Add(v effects.Verdict) {
	t.Written, t.WritesUnseen = append(t.Written, v.Written...), t.WritesUnseen || v.Unseen != ""
}

// memory holds the inputs of all that one driver remembers.
type memory struct {
	place effects.Place
	judge *effects.MainProcess
	// setup are the inputs of the set-up. pinned are further ones that only a new process would read again.
	setup, pinned map[inputs.Input]inputs.Digest
	// files are the inputs of each file that Vite has transformed.
	files map[string][]inputs.Seen
	// opaque and unrepeatable, by owner, are as in [ledger.Setup] and [ledger.GlobalSetup].
	opaque       string
	unrepeatable map[string]string
	// beyondCommands is set if running the config's commands again does not repeat all that makes it opaque.
	beyondCommands bool
}

func newMemory(root string, config *facts.Config, known *ledger.Setup) *memory {
	realTemp, _ := fspath.Follow(os.TempDir()) // The driver has just been unpacked there.
	find := sets.Memoize(func(query [2]string) string { return installed.Find(query[0], query[1]) })
	place := effects.Place{
		Root: root, DriverTemps: config.Temps, Addresses: inputs.OwnAddresses(),
		SystemTemps:   []string{filepath.ToSlash(filepath.Clean(os.TempDir())), filepath.ToSlash(realTemp)},
		TSConfigPaths: slices.ContainsFunc(config.Vites, func(v facts.Vite) bool { return v.TSConfigPaths }),
		HasBrowser:    slices.ContainsFunc(config.Projects, func(p facts.Project) bool { return p.Browser }),
		FindPackage:   func(dir, name string) string { return find([2]string{dir, name}) },
	}
	return &memory{
		place: place, judge: effects.NewMainProcess(place), unrepeatable: map[string]string{},
		setup: maps.Clone(known.Inputs), pinned: map[inputs.Input]inputs.Digest{}, files: map[string][]inputs.Seen{},
	}
}

// stale returns the files to transform again, and perhaps a reason to start another process. In the middle of a
// question only what is known to have changed counts, and the set-up stands, as it does under `vitest run`.
func (m *memory) stale(view *inputs.View, midQuestion bool) (files []string, reason string) {
	if !midQuestion {
		if changed := cmp.Or(view.FirstChangeIn(m.setup), view.FirstChangeIn(m.pinned)); changed != "" {
			return nil, string(changed) + " changed"
		}
	}
	for file, seen := range m.files {
		changed := sets.Filter(seen, func(s inputs.Seen) bool {
			return (s.Digest != 0 || !midQuestion) && view.Digest(s.Input) != s.Digest
		})
		if at := slices.IndexFunc(changed, func(s inputs.Seen) bool { return s.Input.DecidesImports() }); at >= 0 {
			reason = string(changed[at].Input) + " changed"
		}
		if len(changed) > 0 {
			files = append(files, file)
		}
	}
	return files, reason
}

// doubt marks transforms that are stale and cannot be made again, so that nothing that rests on them is kept.
func (m *memory) doubt(files []string) {
	for _, file := range files {
		m.files[file] = []inputs.Seen{{Input: inputs.File.Of(file)}}
	}
}

func (m *memory) addSetup(setup *ledger.Setup, list []inputs.Seen) {
	for _, seen := range list {
		if _, known := m.setup[seen.Input]; !known || seen.Digest == 0 {
			m.setup[seen.Input], setup.Inputs[seen.Input] = seen.Digest, seen.Digest
		}
	}
}

// distrust makes the set-up serve this question alone.
func (m *memory) distrust(setup *ledger.Setup, cause string) {
	m.opaque, m.beyondCommands = cmp.Or(m.opaque, cause), true
	m.copyCausesTo(setup)
}

func (m *memory) copyTo(setup *ledger.Setup) {
	maps.Copy(setup.Inputs, m.setup)
	m.copyCausesTo(setup)
}

func (m *memory) copyCausesTo(setup *ledger.Setup) {
	setup.Opaque = cmp.Or(setup.Opaque, m.opaque)
	for owner, cause := range m.unrepeatable {
		known := setup.GlobalSetups[owner]
		known.Unrepeatable = cmp.Or(known.Unrepeatable, cause)
		setup.GlobalSetups[owner] = known
	}
}

// absorb takes in what the driver has done for a request.
func (m *memory) absorb(news *vitest.News, view *inputs.View, setup *ledger.Setup, trace *Trace) Reply {
	view.Excuse(news.Rewritten())
	view.ExcuseRestored(news.Restored)
	reply := Reply{view: view, after: view.Later(), began: time.UnixMilli(news.Began), memory: m}
	take := func(v effects.Verdict) effects.Verdict {
		m.addSetup(setup, reply.Settle(v.SetupInputs))
		trace.Add(v)
		return v
	}
	judgeConfig := m.judge.Setup
	if news.OfStart {
		judgeConfig = m.judge.Start
	}
	ofConfig := take(judgeConfig(news.Config))
	m.opaque, m.beyondCommands = cmp.Or(m.opaque, ofConfig.Unseen), m.beyondCommands || ofConfig.BeyondCommands
	for owner, list := range news.GlobalSetups {
		m.unrepeatable[owner] = cmp.Or(m.unrepeatable[owner], take(m.judge.GlobalSetup(list)).Unrepeatable)
	}
	for file, list := range news.Files {
		v := take(m.judge.Transform(file, list))
		m.opaque, m.beyondCommands = cmp.Or(m.opaque, v.Unseen), m.beyondCommands || v.Unseen != ""
		// What was in doubt stays so: Vite may hold a transform from then, for another environment.
		if inputs.Unsettled(m.files[file]) != "" {
			continue
		}
		m.files[file] = reply.Settle(v.Inputs)
		if in := inputs.File.Of(file); slices.Contains(v.Inputs, in) && view.Digest(in) != reply.after.Digest(in) {
			trace.Saved = append(trace.Saved, file)
		}
	}
	// A plugin that reads its own output and then rewrites it may have been in between at the last reply.
	for _, in := range sets.Map(news.Rewritten(), inputs.File.Of) {
		if digest, known := m.setup[in]; known && digest == 0 {
			m.setup[in], setup.Inputs[in] = reply.after.Digest(in), reply.after.Digest(in)
		}
	}
	for _, file := range news.RanInMain {
		m.addSetup(setup, m.files[file])
	}
	for _, described := range news.Modules {
		// A pre-processor that fails does not say which other files it read.
		if described.Fault != "" && !filekind.IsCode(described.File) && filepath.IsAbs(described.File) {
			m.files[described.File] = append(slices.Clip(m.files[described.File]), inputs.Seen{Input: inputs.Unknown.Of("")})
		}
		setup.AddModule(&ledger.Module{Module: described, Seen: m.files[described.File]}, view)
	}
	m.copyCausesTo(setup)
	return reply
}
