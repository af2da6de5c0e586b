package inputs

import (
	"iter"
	"maps"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
)

// A View looks at each input once, so that all of one question sees the same world. It is not safe for concurrent use.
type View struct {
	checkout checkout.Checkout
	portable func(string) string
	// hidden is a directory that counts as not there.
	hidden   string
	env      *Environment
	stamps   Stamps
	stamped  bool
	files    map[string]observation
	listings map[string]*listing
	observed map[Input]observation
	byStem   map[string]observation
	real     map[string]string
	yields   Yields
	// excused holds the files that are rewritten with the same bytes, as they were first seen. Later views share it.
	excused map[string]observation
}

// observation is the state of an input.
type observation struct {
	digest Digest
	// proof also changes when a file is rewritten with the content that it had before.
	proof Digest
	// since is a time from which the input is known to have been in this state.
	since time.Time
	// untracked is set for what has no digest, such as a device.
	untracked bool
}

// isFile is for the observation of one path.
func (o observation) isFile() bool { return o.proof != 0 }

func (o observation) and(other observation) observation {
	if other.since.After(o.since) {
		o.since = other.since
	}
	return observation{o.digest.And(other.digest), o.proof + other.proof, o.since, o.untracked || other.untracked}
}

// NewView returns a view of a checkout, whose digests do not tell where that lies. It reads and adds to stamps.
func NewView(c checkout.Checkout, env *Environment, stamps Stamps) *View {
	return &View{
		checkout: c,
		portable: c.Portable(),
		env:      env,
		stamps:   stamps,
		excused:  map[string]observation{},
		real:     map[string]string{},
		files:    map[string]observation{},
		listings: map[string]*listing{},
		observed: map[Input]observation{},
	}
}

// Later returns a view that has not looked at anything yet.
func (v *View) Later() *View {
	later := v.Apart(v.stamps)
	later.yields, later.excused = v.yields, v.excused
	return later
}

// Apart returns a view of the same checkout that shares no state with this one.
func (v *View) Apart(stamps Stamps) *View {
	apart := NewView(v.checkout, v.env, stamps)
	apart.hidden = v.hidden
	return apart
}

// Hide makes a directory count as not there. A cache inside the project changes with every question.
func (v *View) Hide(dir string) { v.hidden = dir }

// Checkout returns what the view looks at.
func (v *View) Checkout() checkout.Checkout { return v.checkout }

// Excuse takes files that were seen to be rewritten with the same bytes. While they have that content, their new times
// are no change, here or in a later view.
func (v *View) Excuse(files []string) {
	for _, name := range files {
		if _, known := v.excused[name]; !known {
			o := v.file(name)
			o.since = time.Time{}
			v.files[name], v.excused[name] = o, o
		}
	}
}

// ExcuseRestored is [View.Excuse] for files that may have been removed in between, which gives their directories new
// times too.
func (v *View) ExcuseRestored(files []string) {
	v.Excuse(files)
	for _, name := range files {
		dir, _, _ := parentOf(name)
		l := v.list(dir)
		l.since, l.absentSince = time.Time{}, time.Time{}
	}
}

// UseYields makes the view take the inputs of the kind [Yield] from yields, as they are at each look.
func (v *View) UseYields(yields Yields) { v.yields = yields }

// Env returns the environment that the view looks at.
func (v *View) Env() *Environment { return v.env }

// Observed returns the inputs that the view has looked at.
func (v *View) Observed() iter.Seq[Input] { return maps.Keys(v.observed) }

// Stamped reports whether the view has added to its stamps.
func (v *View) Stamped() bool { return v.stamped }

// Digest returns the digest of an input.
func (v *View) Digest(in Input) Digest { return v.observe(in).digest }

// FirstChange returns an input that is no longer as it was seen, or "" if there is none.
func (v *View) FirstChange(seen []Seen) Input {
	for _, s := range seen {
		if v.Digest(s.Input) != s.Digest {
			return s.Input
		}
	}
	return ""
}

// Settle returns the digests of inputs that were read between began and the making of the view after. An input that
// may have changed in between gets the zero Digest, since nobody can tell which state was read.
func (v *View) Settle(list []Input, began time.Time, after *View) []Seen {
	seen := make([]Seen, len(list))
	for i, in := range list {
		first, second := v.observe(in), after.observe(in)
		seen[i].Input = in
		if !first.untracked && !first.since.After(began) && first.digest == second.digest && first.proof == second.proof {
			seen[i].Digest = first.digest
		}
	}
	return seen
}

func (v *View) observe(in Input) observation {
	o, ok := v.observed[in]
	if ok {
		return o
	}
	kind, name := in.Split()
	if kind == Yield {
		return observation{digest: Sum(name).And(v.yields[in])}
	}
	o = v.look(kind, name)
	v.observed[in] = o
	return o
}

func (v *View) look(kind Kind, name string) observation {
	switch kind {
	case File, Manifest:
		return v.file(name)
	case Dotenv:
		return v.dotenv(name)
	case Mode:
		return v.mode(name)
	case Absent:
		return absent(name)
	case Links:
		return v.links(name)
	case Stamp:
		return v.stamp(name)
	case Exists:
		return v.exists(name)
	case Dir:
		return v.list(name).digestOf(func(entry) bool { return true })
	case OwnDir:
		return v.list(name).digestOf(func(e entry) bool { return !isForeign(e.name) })
	case Configs:
		return v.list(name).digestOf(func(e entry) bool { return (e.isDir && !isForeign(e.name)) || isTSConfig(e.name) })
	case Tree:
		return v.tree(name, false)
	case Package:
		return v.tree(name, true)
	case Stem:
		return v.stem(name)
	case Named:
		return v.namedAnywhere(name)
	case Scope:
		return v.scope(name)
	case Install:
		return v.install(name)
	case dependency:
		return v.dependency(name)
	case Packages:
		return v.packages(name)
	case OwnPackages:
		return v.ownPackages(name)
	case Program:
		return observation{digest: Sum("program").And(OfProgram(name))}
	case Location:
		return observation{digest: Sum(v.checkout.Names()...)}
	case Env, EnvPrefix, EnvNames:
		return observation{digest: v.env.digest(kind, name)}
	case Clock:
		return clock(time.Now(), v.env.inCI())
	case Network:
		return observation{digest: network()}
	case Refusal:
		return refusal(name)
	case Machine:
		return observation{digest: machine(Machine.Of(name))}
	default:
		return observation{digest: Sum(kind), untracked: true}
	}
}

// FirstChangeIn is [View.FirstChange] for digests by input.
func (v *View) FirstChangeIn(seen map[Input]Digest) Input {
	for in, digest := range seen {
		if v.Digest(in) != digest {
			return in
		}
	}
	return ""
}
