package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// Only a diagnostic report keeps the command that started a process.
const logsIfSpare = `
  process.report.excludeNetwork = true
  console.log(String(process.report.getReport().header.commandLine.join().includes('spare.mjs')))
`

// What this expects is what plain Vitest gives.
const seesWorker = `import { createRequire } from 'node:module'
test('sees', () => {
  const files = Object.keys(createRequire(import.meta.url).cache)
  expect(files.some((file) => file.includes('jsdom'))).toBe(typeof document !== 'undefined')
  expect(process.env).toMatchObject({ VITE_WORD: 'late', OWN: 'early', MODE: 'test', VITEST_POOL_ID: '1' })
  expect(process.argv.slice(1)).toEqual([expect.stringMatching(/(forks|process)\.js$/)])
  expect(process.execArgv.join()).not.toContain('pack-loader')` + logsIfSpare + `})`

func TestASpareWorkerIsLikeAnyOther(t *testing.T) {
	t.Parallel()
	for _, major := range testenv.Majors {
		t.Run(fmt.Sprint("vitest", major), func(t *testing.T) {
			t.Parallel()
			root := testenv.Project(t, major, map[string]string{
				"vitest.config.js": "export default { test: { globals: true, environment: 'jsdom', env: { OWN: 'early' } } }",
				".env":             "VITE_WORD=late",
				"dom.test.js":      seesWorker,
				"node.test.js":     "// @vitest-environment node\n" + seesWorker,
			})
			warm := newEngine(t, engine.Options{Warm: true})
			if got := logOfRun(t, warm, root, "dom.test.js"); got != fmt.Sprint(runtime.NumCPU() > 1) {
				t.Errorf("it ran in a spare: %s, on %d cores", got, runtime.NumCPU())
			}
			// The spares that are left have jsdom loaded, and so do not fit this one.
			logOfRun(t, warm, root, "node.test.js")
		})
	}
}

func TestNoSpareOutlastsWhatItHasRead(t *testing.T) {
	t.Parallel()
	install := testenv.Must(t, func() (string, error) { return testenv.Vitest(testenv.DefaultMajor) })
	jsdom := func(word string) map[string]string {
		shared := filepath.Join(install, "node_modules", "jsdom")
		return map[string]string{
			"node_modules/jsdom/index.js": fmt.Sprintf("process.word = %q; Object.assign(exports, require(%q))\n"+
				"exports.JSDOM = exports.JSDOM; exports.CookieJar = exports.CookieJar", word, shared),
		}
	}
	t.Run("a package", func(t *testing.T) {
		t.Parallel()
		root := testenv.Project(t, testenv.DefaultMajor, jsdom("old"))
		testenv.WriteFiles(t, root, map[string]string{
			"vitest.config.js": "export default { test: { globals: true, environment: 'jsdom' } }",
			"a.test.js":        "test('a', () => console.log(`${process.word} ${process.ppid}`))",
		})
		// Only a Vitest of the project's own finds that jsdom.
		shared := os.DirFS(filepath.Join(install, "node_modules", "vitest"))
		if err := os.CopyFS(filepath.Join(root, "node_modules", "vitest"), shared); err != nil {
			t.Fatal(err)
		}
		warm := newEngine(t, engine.Options{Warm: true})
		_, driver, _ := strings.Cut(logOfRun(t, warm, root, "a.test.js"), " ")
		testenv.WriteFiles(t, root, jsdom("new"))
		// A spare may not have come to jsdom yet, so only a new driver shows that the edit was noticed.
		if word, next, _ := strings.Cut(logOfRun(t, warm, root, "a.test.js"), " "); word != "new" || next == driver {
			t.Errorf("the test saw the %s jsdom under driver %s, after driver %s", word, next, driver)
		}
	})
	t.Run("certificates", func(t *testing.T) {
		t.Parallel()
		root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
			"vitest.config.js": "export default { test: { globals: true, globalSetup: 'setup.js', " +
				"env: { NODE_EXTRA_CA_CERTS: 'made.pem' } } }",
			"setup.js": "import fs from 'node:fs'\nimport tls from 'node:tls'\n" +
				"export default () => fs.writeFileSync('made.pem', tls.rootCertificates[0])",
			"a.test.js": "test('a', () => {" + logsIfSpare + "})",
		})
		if got := logOfRun(t, newEngine(t, engine.Options{}), root, "a.test.js"); got != "false" {
			t.Errorf("it ran in a worker that started before the set-up: %s", got)
		}
	})
}

func TestAPreloadedModuleRunsInNoSpare(t *testing.T) {
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		"preload.cjs":      "require('fs').appendFileSync(__dirname + '/started', process.argv[1] + '\\n')",
		"a.test.js":        "test('a', () => console.log('ran'))",
	})
	t.Setenv("NODE_OPTIONS", "--require ./preload.cjs")
	logOfRun(t, newEngine(t, engine.Options{}), root, "a.test.js")
	started, err := os.ReadFile(filepath.Join(root, "started"))
	if err != nil || strings.Contains(string(started), "spare") {
		t.Errorf("it ran in %s(%v)", started, err)
	}
}

// logOfRun runs a test file that must pass, and returns the first line that it logged.
func logOfRun(t *testing.T, e *engine.Engine, root, file string) string {
	t.Helper()
	request := analysis.RunRequest{Project: analysis.Project{Root: root}, Targets: []string{file}, Logs: true}
	outcome, err := e.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if outcome.Failed() {
		t.Fatalf("%s failed: %+v %+v", file, outcome.Unhandled, outcome.Files[0])
	}
	return outcome.Files[0].Logs[0].Text
}
