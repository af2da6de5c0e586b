package engine_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

const (
	// wayTest is the test file of every way that has one to run.
	wayTest = "way/way.test.js"
	// generatedFile is the one that git ignores, and that a build or a global set-up writes.
	generatedFile = "generated/km.js"
)

// A way is a folder of testdata/ways.txtar: a test that depends on a file which its imports do not plainly show.
type way struct {
	name string
	// breaking edits make Vitest fail. Harmless ones change at most what is covered.
	breaking, harmless []editKind
}

// lay adds the way's files to the project, as one edit.
func (w way) lay(e *editor) bool {
	archive, err := txtar.ParseFile("testdata/ways.txtar")
	if err != nil {
		e.t.Fatal(err)
	}
	for _, file := range archive.Files {
		name, isOfWay := strings.CutPrefix(file.Name, w.name+"/")
		if target, isLink := strings.CutPrefix(string(file.Data), "-> "); isOfWay && isLink {
			e.link(name, strings.TrimSpace(target))
		} else if isOfWay {
			e.write(name, string(file.Data))
		}
	}
	return true
}

// distance sets the one number in each file to the same new one, of at least least and below least+25.
func distance(name string, least int, files ...string) editKind {
	return editKind{name, func(e *editor) bool {
		km := strconv.Itoa(least + e.random.IntN(25))
		for _, file := range files {
			if !e.replaceOne(file, `\b\d+\b`, func(string) string { return km }) {
				return false
			}
		}
		return true
	}}
}

func far(name string, files ...string) editKind { return distance(name, 50, files...) }

func near(files ...string) []editKind { return []editKind{distance("another distance", 0, files...)} }

func deleted(file string) editKind {
	return editKind{"a deletion", func(e *editor) bool { return e.remove(file) }}
}

func renamed(file string) editKind {
	return editKind{"a rename", func(e *editor) bool { return e.rename(file, strings.Replace(file, "km.", "miles.", 1)) }}
}

func added(name, file, text string) editKind {
	return editKind{name, func(e *editor) bool { return e.write(file, text) }}
}

func repointed(link, target string) editKind {
	return editKind{"the link repointed", func(e *editor) bool { return e.link(link, target) }}
}

var madeExecutable = editKind{"made executable", func(e *editor) bool {
	return e.set("way/km.js", &entry{e.get("way/km.js").text, 0o755})
}}

var ways = []way{
	{
		"read",
		[]editKind{far("prose", "way/km.md"), far("data", "way/detour.txt"), deleted("way/km.md")},
		near("way/km.md"),
	},
	{"reader", []editKind{far("the fixture", "way/km.md"), renamed("way/km.md")}, near("way/km.md")},
	{
		"list",
		[]editKind{added("a subfolder", "way/legs/second/notes.md", "The second leg.\n")},
		[]editKind{added("a file", "way/legs/notes.md", "The legs.\n")},
	},
	{
		"link",
		[]editKind{repointed("way/current.js", "far.js"), far("the link's target", "way/km.js"), deleted("way/km.js")},
		near("way/km.js"),
	},
	{
		"folderlink",
		[]editKind{repointed("way/current", "far"), far("a file behind the link", "way/home/km.md")},
		near("way/home/km.md"),
	},
	{"spawn", []editKind{far("what the script imports", "way/km.js"), deleted("way/print.js")}, near("way/km.js")},
	{"thread", []editKind{far("what the thread reads", "way/km.md"), deleted("way/post.js")}, near("way/km.md")},
	{"daemon", []editKind{far("what the child serves", "way/km.md"), renamed("way/km.md")}, near("way/km.md")},
	{"database", []editKind{far("the seed", "way/km.md")}, near("way/km.md")},
	{"command", []editKind{far("what the config's command prints", "way/km.md")}, near("way/km.md")},
	{
		"environment",
		[]editKind{far("what it reads", "way/km.md"), far("what it imports", "way/detour.js")},
		near("way/km.md"),
	},
	{"shared", []editKind{far("what a module read as it loaded", "way/km.md")}, near("way/km.md")},
	{"context", []editKind{far("the file", "way/km.md"), deleted("way/km.md")}, near("way/km.md")},
	{"serve", []editKind{far("the served file", "way/km.md")}, near("way/km.md")},
	{"built", []editKind{far("the source, built again", "way/km.js", generatedFile)}, near("way/km.js", generatedFile)},
	{"provide", []editKind{far("the set-up's data", "way/km.md"), far("the teardown", "way/left.js")}, near("way/km.md")},
	{"prepare", []editKind{far("the set-up's script", "way/generate.js")}, near("way/generate.js")},
	{"loader", []editKind{far("the loaded module", "way/km.js"), renamed("way/km.js")}, near("way/km.js")},
	{
		"exports",
		[]editKind{deleted("way/tariff/lib/km.js"), renamed("way/tariff/lib/km.js"), far("a module", "way/tariff/lib/km.js")},
		near("way/tariff/lib/km.js"),
	},
	{"imports", []editKind{deleted("way/km.js"), renamed("way/km.js")}, near("way/km.js")},
	{
		"glob",
		[]editKind{
			deleted("way/legs/km.js"), renamed("way/legs/km.js"),
			added("a subfolder", "way/legs/abroad/km.js", "export default 70\n"),
		},
		near("way/legs/km.js"),
	},
	{"computed", []editKind{far("the module", "way/km.js"), deleted("way/km.js")}, near("way/km.js")},
	{"mode", []editKind{madeExecutable}, near("way/km.js")},
	{"page", []editKind{far("the page", "way/km.md")}, near("way/km.md")},
}

var typesWay = way{
	"types",
	[]editKind{far("an imported type", "way/km.ts"), far("an ambient type", "way/ambient.d.ts"), renamed("way/km.ts")},
	[]editKind{added("another type", "way/miles.d.ts", "type Miles = number\n")},
}

// waysFor returns the ways in the order in which one major and provider takes them. Each begins at another place, so
// that a short run of them all meets most ways. The type checker is slow, and the same under both providers.
func waysFor(seed uint64, major int, provider string) []way {
	// Windows has no executable bit, and needs a folder before its link, which neither lay nor a copy ensures.
	order := slices.DeleteFunc(slices.Clone(ways), func(w way) bool {
		return runtime.GOOS == "windows" && slices.Contains([]string{"mode", "folderlink", "exports"}, w.name)
	})
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	start := major * 5
	if provider == "istanbul" {
		start += 3
	}
	order = slices.Concat(order[start%len(order):], order[:start%len(order)])
	if provider == "istanbul" {
		order = slices.Insert(order, 2, typesWay)
	}
	return order
}
