package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// The set-up logs what happens to it, and seeds a variable that it would find again in a process that kept its state.
const loggingSetup = `import { appendFileSync } from 'node:fs'
const log = (word) => appendFileSync('setup.log', word + ' ')
let runs = 0
export default (project) => {
  log(++runs === 1 && !process.env.SEEDED ? 'up' : 'dirty')
  process.env.SEEDED = 'yes'
  if (RERUNS) project.onTestsRerun(() => log('told'))
  return () => log('down')
}`

func TestWhenAWarmEngineRunsTheGlobalSetup(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		major        int
		reruns, keep bool
		want         string
	}{
		{3, false, false, "up down up down"},
		{4, false, false, "up down up down"},
		{5, false, false, "up down up down"},
		{3, true, false, "up told down"},
		{5, true, false, "up told down"},
		{4, false, true, "up down"},
	} {
		root := testenv.Project(t, c.major, map[string]string{
			"vitest.config.js": "export default { test: { globals: true, globalSetup: './global.js' } }",
			"global.js":        strings.Replace(loggingSetup, "RERUNS", fmt.Sprint(c.reruns), 1),
			"a.test.js":        "test('is seeded', () => expect(process.env.SEEDED).toBe('yes'))",
		})
		warm := newEngine(t, engine.Options{Warm: true})
		for range 2 {
			request := analysis.RunRequest{Project: analysis.Project{Root: root, KeepGlobalSetup: c.keep}}
			if outcome, err := warm.Run(t.Context(), request); err != nil || outcome.Failed() {
				t.Fatalf("%+v: %+v, %v", c, outcome, err)
			}
		}
		warm.Close()
		if got := strings.TrimSpace(readFile(t, root, "setup.log")); got != c.want {
			t.Errorf("%+v: the set-up saw %q", c, got)
		}
	}
}

func TestAFileThatARunWritesRunsItsReaders(t *testing.T) {
	t.Parallel()
	const writer = "test('writes', () => require('node:fs').writeFileSync('out.txt', 'two'))"
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		"out.txt":          "one",
		"reads.test.ts":    "test('reads', () => expect(require('node:fs').readFileSync('out.txt', 'utf8')).toBe('one'))",
	})
	warm := newEngine(t, engine.Options{Warm: true})
	suiteOf(t, warm, root)
	testenv.WriteFiles(t, root, map[string]string{"writes.test.ts": writer})
	if ran, failed := suiteOf(t, warm, root); fmt.Sprint(ran, failed) != "[reads writes] [reads]" {
		t.Errorf("%q ran and %q failed", ran, failed)
	}
}

// The first test file to make the folder holds it until the other has begun, which then finds it there.
func TestTheAddedWorkerCausesNoFailure(t *testing.T) {
	t.Parallel()
	const holder = `import fs from 'node:fs'
test('holds the folder', async ({ task }) => {
  try {
    fs.mkdirSync('held')
  } finally {
    fs.writeFileSync(task.file.name + '.began', '')
  }
  await vi.waitUntil(() => fs.existsSync('a.test.ts.began') && fs.existsSync('b.test.ts.began'), 50_000)
  fs.rmdirSync('held')
}, 60_000)`
	if runtime.NumCPU() < 2 {
		t.Fatal("a worker is added only on two cores or more")
	}
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }", "a.test.ts": holder, "b.test.ts": holder,
	})
	if ran, failed := suiteOf(t, newEngine(t, engine.Options{}), root); len(ran) != 3 || failed != nil {
		t.Errorf("%q ran and %q failed", ran, failed)
	}
}

func TestAFailureThatAnotherProcessSawVoidsThePass(t *testing.T) {
	t.Parallel()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		// No probe follows Node's own binding, so the test stands for one that fails by chance.
		"a.test.ts": "test('it', () => expect(process.binding('fs').existsSync('unlucky')).toBe(false))",
	})
	options := engine.Options{Warm: true, CacheDir: t.TempDir()}
	server, terminal := engine.New(options), engine.New(options)
	defer server.Close()
	defer terminal.Close()
	suiteOf(t, server, root)
	testenv.WriteFiles(t, root, map[string]string{"unlucky": ""})
	if ran, _ := suiteOf(t, server, root); ran != nil {
		t.Fatal("the test was not reused, so nothing is shown")
	}
	outcome, err := terminal.Run(t.Context(), analysis.RunRequest{Project: analysis.Project{Root: root}})
	if err != nil || !outcome.Failed() {
		t.Fatalf("%+v, %v", outcome, err)
	}
	if _, failed := suiteOf(t, server, root); failed == nil {
		t.Error("the pass outlived the failure")
	}
}

// Node runs a package once in the life of a process, and a reporter may be written for one run.
func TestASecondRunMeetsNoStateOfTheFirst(t *testing.T) {
	t.Parallel()
	for _, config := range []string{
		"globalSetup: './global.js'",
		"env: { SEEDED: 'yes' }, reporters: [{ runs: 0, onTestRunEnd() { process.exitCode = this.runs++ } }]",
	} {
		root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
			"vitest.config.js":               "export default { test: { globals: true, " + config + " } }",
			"node_modules/seed/package.json": "{}",
			"node_modules/seed/index.js":     "process.env.SEEDED = 'yes'",
			"global.js":                      "import 'seed'\nexport default () => {}",
			"a.test.js":                      "test('is seeded', () => expect(process.env.SEEDED).toBe('yes'))",
		})
		warm := newEngine(t, engine.Options{Warm: true})
		for range 2 {
			outcome, err := warm.Run(t.Context(), analysis.RunRequest{Project: analysis.Project{Root: root}})
			if err != nil || outcome.Failed() {
				t.Fatalf("%s: %+v, %v", config, outcome, err)
			}
		}
	}
}

func TestNoRerunClearsATestThatMendedWhatItChecks(t *testing.T) {
	t.Parallel()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		"api.txt":          "old",
		"api.test.js": "import fs from 'node:fs'\ntest('is up to date', () => {\n" +
			"const before = fs.readFileSync('api.txt', 'utf8')\nfs.writeFileSync('api.txt', 'new')\n" +
			"expect(before).toBe('new')\n})",
		"log.test.js": "import fs from 'node:fs'\ntest('writes too', () => fs.writeFileSync('log.txt', ''))",
	})
	if ran, failed := suiteOf(t, newEngine(t, engine.Options{}), root); len(failed) != 1 {
		t.Errorf("%q ran and %q failed", ran, failed)
	}
}
