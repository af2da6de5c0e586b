package engine_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// What this expects is what plain Vitest gives. Only a diagnostic report keeps the command that started a process.
const seesWorker = `import { createRequire } from 'node:module'
test('sees', () => {
  const files = Object.keys(createRequire(import.meta.url).cache)
  expect(files.some((file) => file.includes('jsdom'))).toBe(typeof document !== 'undefined')
  expect(process.env).toMatchObject({ VITE_WORD: 'late', OWN: 'early', MODE: 'test', VITEST_POOL_ID: '1' })
  expect(process.argv.slice(1)).toEqual([expect.stringMatching(/(forks|process)\.js$/)])
  expect(process.execArgv.join()).not.toContain('pack-loader')
  process.report.excludeNetwork = true
  console.log(String(process.report.getReport().header.commandLine.join().includes('spare.mjs')))
})`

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
			// The spares that the first run leaves have jsdom loaded, and so do not fit the second.
			for i, file := range []string{"dom.test.js", "node.test.js"} {
				request := analysis.RunRequest{Project: analysis.Project{Root: root}, Targets: []string{file}, Logs: true}
				outcome, err := warm.Run(t.Context(), request)
				if err != nil || outcome.Failed() {
					t.Fatalf("%s: %v in %+v", file, err, outcome)
				}
				if got := outcome.Files[0].Logs[0].Text; i == 0 && got != fmt.Sprint(runtime.NumCPU() > 1) {
					t.Errorf("%s ran in a spare: %s, on %d cores", file, got, runtime.NumCPU())
				}
			}
		})
	}
}
