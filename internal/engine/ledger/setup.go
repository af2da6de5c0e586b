package ledger

import (
	"crypto/rand"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Setup holds the facts that only a started Vitest can give. They stand in for a start while its Inputs hold. Records
// outlive it: they depend on its Yields and on the code of its Modules.
type Setup struct {
	// Inputs are those of the config, its plugins and the global set-ups.
	Inputs map[inputs.Input]inputs.Digest
	// Opaque says where the config or a plugin went that no probe follows. Such a set-up serves one question.
	Opaque string
	// FromElsewhere is set if it ran in another checkout, and DependsOnPlace if a fact of that run may be untrue in this
	// one.
	FromElsewhere, DependsOnPlace bool
	Yields                        inputs.Yields
	// GlobalSetups are by owner: see [facts.Project].
	GlobalSetups map[string]GlobalSetup

	// Config is nil until Vitest has started.
	Config  *facts.Config
	Listing *Listing
	// Sources holds the config's view of the source files: under true, without its own coverage.exclude.
	Sources map[bool]*Sources
	Modules map[facts.Key]*Module
	// Packages are by the installed file that is imported.
	Packages map[string]*Package
	// Preloads holds, by the kind of worker, the groups of the files that a worker loads before its test file.
	Preloads map[string][]inputs.Digest
	// Conversions hold the coverage of each source file, the most recently made first.
	Conversions map[string][]*Conversion
}

// GlobalSetup is what is known of one project's global set-up.
type GlobalSetup struct {
	// Passed is set once it and its teardown have run without a failure.
	Passed bool
	// Unrepeatable says why its inputs do not tell what it will do.
	Unrepeatable string
}

// Trusted reports whether the set-up need run only for a test that runs.
func (g GlobalSetup) Trusted() bool { return g.Passed && g.Unrepeatable == "" }

// Listing is the config's test files, in order.
type Listing struct {
	Specs, TypeSpecs []testrun.Spec
	Seen             []inputs.Seen
}

// Sources is what the config says of source files.
type Sources struct {
	// Asked is set once Rules is known.
	Asked      bool
	Rules      []facts.Rule
	Admissions map[string]facts.Admission
	// Found are the files that Vitest reports even if no test loads them, if Searched.
	Searched bool
	Found    []string
	Seen     []inputs.Seen
}

// Module is a module with the inputs of its transform.
type Module struct {
	facts.Module
	// OtherCode is the digest of the code with Counted the other way, if that is known.
	OtherCode string
	Seen      []inputs.Seen
}

// HasCode reports whether the module transforms to the code with this digest.
func (m *Module) HasCode(code string) bool {
	return code != "" && (m.Code == code || m.OtherCode == code)
}

// Package is what an installed file could reach.
type Package struct {
	installed.Reach
	Seen []inputs.Seen
}

// Conversion is the coverage that some hits in one file come to.
type Conversion struct {
	// Key is a digest of the hits.
	Key   inputs.Digest
	Files []byte // a list of istanbul.File as JSON
	Fault string
	Seen  []inputs.Seen
	// With a Fault, Parses is set if the file is sound as it is written, and Fatal if the provider threw.
	Parses, Fatal bool
}

func newSetup() *Setup {
	return &Setup{
		Inputs: map[inputs.Input]inputs.Digest{}, Yields: inputs.Yields{inputs.ThisSetup: inputs.Sum(rand.Text())},
		GlobalSetups: map[string]GlobalSetup{}, Sources: map[bool]*Sources{}, Modules: map[facts.Key]*Module{},
		Packages: map[string]*Package{}, Preloads: map[string][]inputs.Digest{}, Conversions: map[string][]*Conversion{},
	}
}

// StaleReason says why the set-up's facts cannot stand in for a start, if so. With renewed, what makes it opaque has
// just been done again, and came to the same.
func (s *Setup) StaleReason(view *inputs.View, renewed bool) string {
	if s.DependsOnPlace {
		return ErrDependsOnPlace.Error()
	}
	if s.Opaque != "" && !renewed {
		return "the config or a plugin " + s.Opaque
	}
	if changed := view.FirstChangeIn(s.Inputs); changed != "" {
		return string(changed) + " changed"
	}
	return ""
}

// ForgetSetup drops the facts of a set-up that is stale in the view. What was read of installed packages does not
// depend
// on it.
//
// If it will read nothing new but times, as in each CI job, the next one counts as the same set-up. Its plugins are
// taken not to resolve an import by the time.
func (l *Ledger) ForgetSetup(view *inputs.View) {
	old := l.Setup
	l.Setup = newSetup()
	l.Setup.Packages = old.Packages
	maps.DeleteFunc(old.Inputs, func(in inputs.Input, _ inputs.Digest) bool {
		kind, _ := in.Split()
		return kind == inputs.Stamp || kind == inputs.Clock
	})
	isKnown := old.Config != nil && old.Opaque == "" && !old.DependsOnPlace && !old.Config.Judges()
	if isKnown && view.FirstChangeIn(old.Inputs) == "" {
		l.Setup.Inputs, l.Setup.Yields[inputs.ThisSetup] = old.Inputs, old.Yields[inputs.ThisSetup]
	}
}

// SetConfig takes in what a Vitest that has just started says. Two starts from the same inputs differ only by chance,
// by the time or by their place, so the first one's yields stand.
func (s *Setup) SetConfig(env *inputs.Environment, config *facts.Config, yields *facts.Yields) {
	switch {
	case s.Config == nil:
		s.Yields[inputs.Node] = inputs.Sum(config.Node)
		s.Yields.SetConfigs(env, yields.Configs, yields.Defines)
		s.SetValues(env, yields, nil)
	case s.FromElsewhere:
		here := maps.Clone(s.Yields)
		here.SetConfigs(env, yields.Configs, yields.Defines)
		s.DependsOnPlace = s.DependsOnPlace || !maps.Equal(here, s.Yields)
	}
	s.Config = config
}

// AddModule stores a module that has just been transformed in the view.
func (s *Setup) AddModule(m *Module, view *inputs.View) {
	if old := s.Modules[m.Key]; s.FromElsewhere && old != nil && old.Counted == m.Counted && old.Code != m.Code {
		s.DependsOnPlace = s.DependsOnPlace || (view.FirstChange(old.Seen) == "" && inputs.Unsettled(m.Seen) == "")
	}
	if old := s.Modules[m.Key]; old != nil && slices.Equal(old.Seen, m.Seen) && inputs.Unsettled(m.Seen) == "" {
		m.OtherCode = old.OtherCode
		if old.Counted != m.Counted {
			m.OtherCode = old.Code
		}
	}
	s.Modules[m.Key] = m
}

// SetValues takes in the provided values and the variables as they are while the given global set-ups are up. If that
// changes any, it may have wiped out what the others yield, and so they must run again.
func (s *Setup) SetValues(env *inputs.Environment, yields *facts.Yields, up []string) {
	if !s.Yields.SetValues(env, yields.Provided, yields.Variables, yields.Altered) {
		return
	}
	for owner, known := range s.GlobalSetups {
		known.Passed = known.Passed && slices.Contains(up, owner)
		s.GlobalSetups[owner] = known
	}
}
