package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// Each edit must fail the one test file that depends on it, and run no other.
func TestWhatApplicationsDoIsFollowed(t *testing.T) {
	t.Parallel()
	cases := []inputCase{
		{"data/shell café.txt", "one", "two", "child", "child"},
		{"data/script.txt", "one", "two", "child", "child"},
		{"bin/word.json", "one", "two", "child", "child"},
		{"bin/missing.js", "", "// Node adds the extension.", "child", "child"},
		{"bin/inner.cjs", "one", "two", "killed", "killed"},
		{"bin/late.js", "one", "two", "thread", "thread"},
		{"data/linked.txt", "one", "two", "scratch", "scratch"},
		{"data/schema.sql", "one", "two", "memory", "memory"},
		{"data/environment.txt", "one", "two", "environment", "environment"},
		{"node_modules/vitest-environment-worded/index.js", "''", "'two'", "environment", "environment"},
		{"data/same.txt", "one", "two", "rewrite", "rewrite"},
		// The config defines another value too, which differs at each start and which no test reads.
		{"data/define.txt", "one", "two", "define", "define"},
	}
	for _, major := range testenv.Majors {
		t.Run(fmt.Sprint("vitest", major), func(t *testing.T) {
			t.Parallel()
			root := projectFrom(t, "effects", major, "v8")
			if err := os.Chmod(filepath.Join(root, "bin/print.js"), 0o755); err != nil {
				t.Fatal(err)
			}
			warm, editor := newEngine(t, engine.Options{Warm: true}), newEditor(t, root, rand.New(rand.NewPCG(0, 0)))
			passUntilKept(t, warm, root, "nothing")
			for _, c := range cases {
				// Children and files are followed in Node alone, so one major shows that they are.
				if !isTriedOn(major, !slices.Contains([]string{"thread", "environment", "define"}, c.runs)) {
					continue
				}
				c.check(t, warm, editor)
			}
		})
	}
}

func TestFilesThatShareAWorkerAreReusedTogether(t *testing.T) {
	t.Parallel()
	onEveryVitest(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
		// Each major gets both kinds of sharing, and each kind both providers and both of its pools.
		const shared = "isolate: false, environment: './environment.js', "
		kinds := []string{shared + "pool: 'forks'", "pool: 'vmThreads'", "pool: 'vmForks'", shared + "pool: 'threads'"}
		options := kinds[major%2*2]
		if provider == "istanbul" {
			options = kinds[major%2*2+1]
		}
		root := projectFrom(t, "shared", major, provider)
		config := strings.Replace(readFile(t, root, "vitest.config.js"), "OPTIONS", options, 1)
		testenv.WriteFiles(t, root, map[string]string{"vitest.config.js": config})
		want := wholeSuite(t, root).files["src/size.js"].Summary()
		warm, editor := newEngine(t, engine.Options{Warm: true}), newEditor(t, root, rand.New(rand.NewPCG(0, 0)))
		for _, ran := range []int{2, 0} {
			coverage, err := warm.Coverage(t.Context(), analysis.Question{Project: analysis.Project{Root: root}})
			if err != nil {
				t.Fatal(err)
			}
			got := coverage.Measurement.Files[0].Summary()
			if !reflect.DeepEqual(got, want) || coverage.Tests.FilesRun != ran || !coverage.Success {
				t.Errorf("%s: %s\n got %v\nwant %v, and %d to run", options, coverage.Summary, got, want, ran)
			}
		}
		cases := []inputCase{{"limit.txt", "10", "30", "large", ""}, {"small.test.ts", "size(1)", "size(11)", "small", ""}}
		if strings.Contains(options, "environment") {
			cases = append(cases, inputCase{"word.js", "one", "two", "small", ""})
		}
		for _, c := range cases {
			c.runs = "large small"
			c.check(t, warm, editor)
		}
	})
}

func TestAWarmDriverStaysWhileTheConfigsCommandsPrintTheSame(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"waited for": "execSync('git symbolic-ref --short HEAD')",
		"awaited":    "(await promisify(execFile)('git', ['symbolic-ref', '--short', 'HEAD'])).stdout",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkCommandIsRepeated(t, command)
		})
	}
}

func checkCommandIsRepeated(t *testing.T, command string) {
	t.Helper()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": `import { execFile, execSync } from 'node:child_process'
import { promisify } from 'node:util'
const define = { BRANCH: JSON.stringify(String(` + command + `).trim()) }
export default { define, test: { globals: true } }`,
		"branch.test.ts": "test('it', () => expect(BRANCH).toBe('main'))",
		"other.test.ts":  "test('it', () => {})",
	})
	git(t, root, "init", "--initial-branch=main")
	warm := newEngine(t, engine.Options{Warm: true})
	ask := func() (ran int, started, passed bool) {
		coverage, err := warm.Coverage(t.Context(), analysis.Question{
			Project:    analysis.Project{Root: root},
			OnProgress: func(p analysis.Progress) { started = started || p.Phase == "starting Vitest" },
		})
		if err != nil {
			t.Fatal(err)
		}
		return coverage.Tests.FilesRun, started, coverage.Success
	}
	passUntilKept(t, warm, root, "nothing")
	if got := fmt.Sprint(ask()); got != "0 false true" {
		t.Errorf("with the same output: ran, started and passed are %s", got)
	}
	git(t, root, "checkout", "-b", "other")
	if got := fmt.Sprint(ask()); got != "1 true false" {
		t.Errorf("with another output: ran, started and passed are %s", got)
	}
}

func TestAPortThatRefusedIsAnInput(t *testing.T) {
	t.Parallel()
	listen := func(address string) net.Listener {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		return listener
	}
	free := listen("127.0.0.1:0")
	free.Close()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		"a.test.ts": fmt.Sprintf(`import { once } from 'node:events'
import { connect } from 'node:net'
test('is offline', () => expect(once(connect(%d, 'localhost'), 'connect').then(() => 'online')).rejects.toThrow())`,
			free.Addr().(*net.TCPAddr).Port),
	})
	warm := newEngine(t, engine.Options{Warm: true})
	passUntilKept(t, warm, root, "nothing")
	defer listen(free.Addr().String()).Close()
	if _, failed := suiteOf(t, warm, root); failed == nil {
		t.Error("the pass outlived the start of a server")
	}
}
