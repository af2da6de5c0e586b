package engine_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// comparison holds a warm engine to what plain Vitest says of a project that is being edited.
type comparison struct {
	t        *testing.T
	editor   *editor
	total    *tally
	targets  []string
	cacheDir string
	warm     *engine.Engine
	edits    int
	// green is how many of the editor's edits the project held when it last passed, and broken is set if it fails now.
	green  int
	broken bool
	// history names the edits since the project was settled, and pending those since it last passed.
	history, pending []string
}

// answer is the engine's.
type answer struct {
	*report.Coverage
	err error
}

func (a answer) testsPassed() bool { return a.err == nil && (a.Tests == nil || a.Tests.OK()) }

func (a answer) String() string {
	if a.err != nil {
		return a.err.Error()
	}
	return fmt.Sprintf("%s %+v %+v", a.Summary, a.Tests, a.Failures)
}

func git(t *testing.T, root string, args ...string) string {
	t.Helper()
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}
	cmd := exec.Command(testenv.Git(t), append(identity, args...)...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func newComparison(t *testing.T, editor *editor, total *tally, targets []string) *comparison {
	t.Helper()
	if *realProject != "" {
		head := git(t, editor.root, "rev-parse", "HEAD")
		t.Cleanup(func() { git(t, editor.root, "reset", head) })
	}
	c := &comparison{t: t, editor: editor, total: total, targets: targets, cacheDir: t.TempDir()}
	c.warm = engine.New(engine.Options{Warm: true, CacheDir: c.cacheDir})
	t.Cleanup(func() { c.warm.Close() })
	return c
}

func (c *comparison) ask(e *engine.Engine, q analysis.Question) answer {
	q.Root = c.editor.root
	coverage, err := e.Coverage(c.t.Context(), q)
	return answer{coverage, err}
}

func (c *comparison) commit() {
	git(c.t, c.editor.root, "add", "--all", ".")
	git(c.t, c.editor.root, "commit", "--allow-empty", "--no-verify", "--message=Pass")
}

// settle commits a project that is known to pass, and gives the warm engine a record of each test file.
func (c *comparison) settle() {
	first := c.ask(c.warm, analysis.Question{Targets: strings.Fields(c.targets[0])})
	if !first.testsPassed() {
		c.t.Fatalf("the project fails before it is edited, after %q: %v", c.history, first)
	}
	c.editor.learn(first.Coverage)
	c.commit()
	c.green, c.broken, c.history, c.pending = len(c.editor.undo), false, nil, nil
}

// step makes an edit, compares, and reports whether Vitest passes. A project that is broken is mostly mended first, as
// its author would.
func (c *comparison) step(prefix string, kinds []editKind) (passed bool) {
	random := c.editor.random
	if c.broken && (prefix != "" || random.IntN(6) > 0) {
		c.editor.revertTo(c.green)
		c.broken, c.history, c.pending = false, append(c.history, "(mended)"), nil
	}
	// The first checkout stays as it was, so that a record which still points there is found out.
	if *realProject == "" && random.IntN(3) == 0 {
		c.warm.Close()
		c.editor.root, c.history = copyOf(c.t, c.editor.root), append(c.history, "(copied)")
	}
	kind := prefix + c.editor.edit(kinds)
	c.edits++
	c.history = append(c.history, fmt.Sprint(kind, " ", keysOf(c.editor.undo[len(c.editor.undo)-1])))
	c.pending = append(c.pending, kind)
	// A new engine has only the disk to go by, as the CLI has.
	if random.IntN(4) == 0 {
		c.warm.Close()
		c.warm, c.history = engine.New(engine.Options{Warm: true, CacheDir: c.cacheDir}), append(c.history, "(restarted)")
	}
	if c.broken {
		kind = "any edit to a project that is still broken"
	}
	passed = c.compare(kind)
	if c.broken = !passed || c.mayNotParse(); !c.broken {
		c.green, c.pending = len(c.editor.undo), nil
		if random.IntN(4) > 0 {
			c.commit()
			c.history = append(c.history, "(committed)")
		}
	}
	return passed
}

// mayNotParse is true if the engine may refuse a source file that Vitest drops, since no test loads it.
func (c *comparison) mayNotParse() bool { return slices.Contains(c.pending, syntaxError) }

// compare asks Vitest last, so that the engine does not find what the set-up generates already up to date.
func (c *comparison) compare(kind string) (passed bool) {
	target, stale := pick(c.editor.random, c.targets), c.editor.get(generatedFile)
	ofChange := analysis.Question{Changed: true, Base: "HEAD"}
	ofTarget := analysis.Question{Targets: strings.Fields(target)}

	empty := engine.New(engine.Options{CacheDir: c.t.TempDir()})
	cold := c.ask(empty, ofChange)
	empty.Close()
	if now := c.editor.get(generatedFile); stale != nil && now != nil && *now != *stale {
		c.editor.put(generatedFile, stale)
	}

	// Only the first question meets the records from before the edit.
	var warm, measured, first answer
	if c.editor.random.IntN(2) == 0 {
		warm, measured = c.ask(c.warm, ofChange), c.ask(c.warm, ofTarget)
		first = warm
	} else {
		measured, warm = c.ask(c.warm, ofTarget), c.ask(c.warm, ofChange)
		first = measured
	}
	c.editor.learn(measured.Coverage)

	whole := wholeSuite(c.t, c.editor.root)
	c.checkVerdict("--changed on an empty cache", cold, cold.testsPassed(), whole.testsPassed, whole)
	c.checkVerdict("--changed on a warm cache", warm, warm.testsPassed(), whole.testsPassed, whole)
	if target == "" {
		c.checkVerdict("the whole project", measured, measured.err == nil && measured.Success, whole.passed, whole)
	}
	c.checkCounts(target, measured, whole)

	var skipped, reused int
	if cold.err == nil && cold.Tests != nil && cold.Tests.FilesRun > 0 {
		skipped = max(0, len(cold.Measurement.AllTests)-cold.Tests.FilesRun)
	}
	if first.err == nil && first.Tests != nil {
		reused = first.Tests.FilesReused
	}
	c.total.add(kind, whole.testsPassed, skipped, reused)
	return whole.testsPassed
}

func (c *comparison) differs(question, how string) {
	c.t.Errorf("edit %d, %s: %s\nedits: %s\nsince the last commit:\n%s\n%s", c.edits, question, how,
		strings.Join(c.history, "; "), git(c.t, c.editor.root, "status", "--short"), git(c.t, c.editor.root, "diff", "HEAD"))
}

func (c *comparison) checkVerdict(question string, a answer, got, want bool, whole truth) {
	switch {
	case got && !want:
		c.differs(question, fmt.Sprintf("we pass, and Vitest fails\n%v\n%s", a, whole.output))
	case !got && want && (a.err == nil || !c.mayNotParse()):
		c.differs(question, fmt.Sprintf("we fail, and Vitest passes\n%v", a))
	}
}

var sharesWorkers = regexp.MustCompile(`isolate: false|pool: 'vm`)

func (c *comparison) checkCounts(target string, a answer, whole truth) {
	question, want := fmt.Sprintf("target %q", target), map[string]*istanbul.File{}
	for name, file := range whole.files {
		if target == "" || strings.HasPrefix(name+"/", target+"/") {
			want[name] = file
		}
	}
	if a.err != nil {
		isRefusal := (c.mayNotParse() || !whole.testsPassed) && strings.Contains(a.err.Error(), "does not parse")
		if len(want) > 0 && !isRefusal {
			c.differs(question, fmt.Sprint("Vitest has counts, and we have an error: ", a))
		}
		return
	}
	if target != "" && whole.testsPassed && !a.testsPassed() {
		c.differs(question, fmt.Sprintf("we fail, and Vitest passes\n%v", a))
	}
	if whole.files == nil {
		return
	}
	got := map[string]*istanbul.File{}
	for _, file := range a.Measurement.Files {
		// A real project's config may leave out source that a target takes in.
		if *realProject == "" || want[file.Path] != nil {
			got[file.Path] = file
		}
	}
	for _, name := range a.Measurement.DefaultExcluded {
		delete(want, name)
	}
	// Vitest 3 makes branches of V8's ranges, and their number depends on the order in which test files end.
	allArms := a.Provider != "v8" || !strings.HasPrefix(a.VitestVersion, "3.")
	// A real suite may loop a random number of times. Where files share workers, their order decides how often
	// a module runs, and with istanbul how often Vitest adds up the same hits.
	options := c.editor.get("config/options.js")
	exact := *realProject == "" && (options == nil || !sharesWorkers.MatchString(options.text))
	if text := diff.Diff("Vitest", describe(want, allArms, exact), "ours", describe(got, allArms, exact)); text != nil {
		c.differs(question, fmt.Sprintf("the counts differ\n%s", text))
	}
}

// describe lists every statement, function and arm with its hits. Without allArms, it lists only the arms not taken.
// Without exact, it tells only whether each ran.
func describe(files map[string]*istanbul.File, allArms, exact bool) []byte {
	var lines []string
	for name, file := range files {
		lines = append(lines, name+"\n")
		item := func(kind string, place istanbul.Range, hits int64) {
			if !exact {
				hits = max(0, min(hits, 1))
			}
			lines = append(lines, fmt.Sprintf("%s %4d %s %d\n", name, place, kind, hits))
		}
		for _, s := range file.Statements {
			item("statement", s.Range, s.Hits)
		}
		for _, f := range file.Functions {
			item("function", f.Loc, f.Hits)
		}
		for _, b := range file.Branches {
			for _, arm := range b.Arms {
				if allArms || !arm.Covered() {
					item(b.Type, arm.Range, arm.Hits)
				}
			}
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, ""))
}
