package engine_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
)

const seesPackage = `import Module, { createRequire } from 'node:module'
const require = createRequire(import.meta.url)
test('sees', async () => {
  const many = require('many')
  const { children, loaded, parent } = require.cache[require.resolve('many')]
  const where = many.stack().split('\n')[1].split('node_modules')[1].replaceAll('\\', '/')
  const asPlain = [children.length, loaded, parent.filename === import.meta.filename, where, String(many.stack).length]
  const flags = process.execArgv.some((flag) => flag.includes('pack-loader'))
  const values = [many.word, many.other, many.third, many.first, ...many.parts]
  const own = require('./own.cjs')
  expect(many.frames).toBe(own.frames)
  expect(require('many/cycle')).toBe('ERR_REQUIRE_CYCLE_MODULE')
  const warns = vi.spyOn(process, 'emitWarning')
  const { evaluate, load } = require('many/imports')
  expect([(await load()).default, (await evaluate('return import("./late.mjs")')).default]).toEqual(['late', 'late'])
  expect(warns).not.toHaveBeenCalled()
  // What one run finds by its own search paths, the next must not.
  const finds = require('many/finds')
  const detour = require('node:fs').readFileSync('detour', 'utf8')
  if (detour) finds.module.paths.unshift(require('node:path').resolve('node_modules/detour/node_modules'))
  expect(finds.fourth()).toBe(detour || 'usual')
  vi.spyOn(Module.prototype, '_compile').mockRestore()
  vi.stubGlobal('process', undefined)
  require('many/late')
  vi.unstubAllGlobals()
  console.log([...values, ...asPlain, flags, own.isPacked, many.isPacked].join(' '))
})`

func TestAPackChangesNothingThatATestSees(t *testing.T) {
	t.Parallel()
	checkPack(t, true)
}

func TestAPackHoldsNoCodeOnTheOldestNode(t *testing.T) {
	testenv.UseNode20(t)
	checkPack(t, false)
}

func checkPack(t *testing.T, holdsCode bool) {
	t.Helper()
	// The pack's stand-in for Node's _compile differs only in its line number.
	const isPacked = "const frames = new Error().stack.split('\\n').slice(2, 9)\n" +
		"exports.isPacked = /loader:1:/.test(frames[0])\nexports.frames = frames.join().replace(/:\\d+/g, '')\n"
	files := map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }", "sees.test.js": seesPackage, "own.cjs": isPacked,
		"node_modules/many/package.json":  `{"name": "many"}`,
		"node_modules/other/package.json": `{"name": "other", "main": "a.js"}`,
		"node_modules/third/index.js":     "module.exports = 'outer'",
		"node_modules/other/a.js":         "module.exports = 'a'", "node_modules/other/b.js": "module.exports = 'b'",
		"node_modules/fourth/index.js": "module.exports = 'usual'",
		"node_modules/many/finds.js":   "module.exports = { module, fourth: () => require('fourth') }",
		"node_modules/many/imports.js": "exports.evaluate = (code) => new Function(code)()\n" +
			"exports.load = () => import('./late.mjs')",
		"node_modules/many/late.mjs": "export default 'late'",
		"node_modules/many/cycle.js": "try { require('./back.mjs') } catch ({ code }) { module.exports = code }",
		"node_modules/many/back.mjs": "import './cycle.js'", "node_modules/many/late.js": "",

		"node_modules/detour/node_modules/fourth/index.js": "module.exports = 'detour'",
		"detour": "detour",

		"node_modules/parts/package.json":      `{"name": "parts"}`,
		"node_modules/parts/one/package.json":  `{"main": "../lib/1.js"}`,
		"node_modules/parts/deep/two/index.js": "module.exports = 'folder'",
		"node_modules/parts/lib/1.js":          "module.exports = 1", "node_modules/parts/lib/2.js": "module.exports = 2",

		"node_modules/many/index.js": "exports.stack = () => new Error().stack\n" + isPacked + "exports.other = " +
			"require('other')\nexports.third = require('third')\nexports.first = require('./word0')\n" +
			"exports.parts = [require('parts/one'), require('parts/deep/two')]\n" +
			"for (let i = 0; i < 20; i++) exports.word = require('./word' + i)",
	}
	for i := range 20 {
		files[fmt.Sprintf("node_modules/many/word%d.js", i)] = "module.exports = 'é'"
	}
	root := testenv.Project(t, testenv.DefaultMajor, files)
	time.Sleep(2100 * time.Millisecond) // The imports of a younger file are not packed.
	warm := newEngine(t, engine.Options{Warm: true})
	for i, step := range []struct {
		edits map[string]string
		want  string
	}{
		{nil, "é a outer é 1 folder"},
		{map[string]string{"detour": ""}, "é a outer é 1 folder"},
		{map[string]string{
			"node_modules/many/word19.js":         "module.exports = 'ü'",
			"node_modules/other/package.json":     `{"name": "other", "main": "b.js"}`,
			"node_modules/parts/one/package.json": `{"main": "../lib/2.js"}`,
		}, "ü b outer é 2 folder"},
		{map[string]string{
			"node_modules/many/node_modules/third/index.js": "module.exports = 'inner'",
			"node_modules/many/word0":                       "module.exports = 'bare'",
			"node_modules/parts/deep/two.js":                "module.exports = 'file'",
		}, "ü b inner bare 2 file"},
	} {
		testenv.WriteFiles(t, root, step.edits)
		want := fmt.Sprintf("%s 24 true true /many/index.js:1:23) 23 false false %t", step.want, holdsCode)
		if got := logOfRun(t, warm, root, "sees.test.js"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		// A worker that found nothing in the first part would add a second.
		if parts := partsOfPack(warm); i < 2 && len(parts) != 1 {
			t.Errorf("after run %d the pack has the parts %v", i+1, parts)
		}
	}
}

func TestAPackServesOneWayOfFollowingLinks(t *testing.T) {
	files := map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		"a.test.js":        "test('a', () => console.log(String(require('top').includes('.store'))))",

		"node_modules/top/index.js":                        "module.exports = require('linked')",
		"node_modules/.store/node_modules/linked/index.js": "module.exports = __dirname",
	}
	root, cacheDir := testenv.Project(t, testenv.DefaultMajor, files), t.TempDir()
	testenv.Symlink(t, root+"/node_modules/.store/node_modules/linked", root+"/node_modules/linked")
	time.Sleep(2100 * time.Millisecond) // The imports of a younger file are not packed.
	for _, step := range [][2]string{{"0", "true"}, {"1", "false"}} {
		t.Setenv("NODE_PRESERVE_SYMLINKS", step[0])
		e := engine.New(engine.Options{CacheDir: cacheDir})
		got := logOfRun(t, e, root, "a.test.js")
		if e.Close(); got != step[1] {
			t.Errorf("with NODE_PRESERVE_SYMLINKS=%s the link was followed: %s", step[0], got)
		}
	}
}

func TestACIJobLeavesNoPack(t *testing.T) {
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true } }",
		"a.test.js":        "test('a', () => console.log('ran'))",
	})
	for _, c := range []struct {
		ci    string
		parts int
	}{{"true", 0}, {"", 1}} {
		t.Setenv("CI", c.ci)
		e := newEngine(t, engine.Options{})
		logOfRun(t, e, root, "a.test.js")
		if parts := partsOfPack(e); len(parts) != c.parts {
			t.Errorf("with CI=%s the pack has the parts %v, want %d", c.ci, parts, c.parts)
		}
	}
}

func partsOfPack(e *engine.Engine) []string {
	parts, _ := filepath.Glob(filepath.Join(e.CacheDir(), "entries", "pack*"))
	return parts
}
