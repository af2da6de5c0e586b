package installed_test

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
)

func TestWhatAPackageCouldReach(t *testing.T) {
	const computed = "p imports a computed name"
	others := map[string]string{
		"p/package.json":     `{"imports": {"#io": {"node": "./lib/io.js", "default": "./pure.js"}, "#os": "node:net"}}`,
		"p/pure.js":          "export default 1",
		"p/lib/io.js":        "const fs = require('fs')",
		"p/bin.js":           "require('child_process')",
		"p/native.node":      "",
		"dep/package.json":   `{"exports": {".": {"types": "./io.js", "import": "./a.js"}, "./x/*": ["./lib/*.js"]}}`,
		"dep/a.js":           "import 'node:path'",
		"dep/io.js":          "import 'node:fs'",
		"dep/lib/net.js":     "export * from 'node:net'",
		"old/package.json":   `{"main": "lib"}`,
		"old/lib/index.js":   "require('http')",
		"express/index.js":   "require(engine)",
		"svelte/index.js":    "import(name); import 'loader'",
		"loader/index.js":    "import(path)",
		"jsdom/package.json": `{"main": "api.js"}`,
		"jsdom/api.js":       "require('fs')",
	}
	for code, want := range map[string][2]string{
		"import a from './pure.js'; import 'node:util/types'; require('dep'); Array.from('fs')": {},
		"require('jsdom'); require('not-installed'); app.fetch(request); loader.import(name)":   {},
		"class Printer{import(t){return t}}; function require (id, from) {}":                    {},
		"/**\n * import(name) and require('fs')\n */\n// fetch(url)\n__webpack_require__(id)":   {},

		"/*! licence */ import{a}from\"fs/promises\"": {"p imports node:fs/promises"},
		"__require('./lib/io')":                       {"p imports node:fs"},
		"import '#io'":                                {"p imports node:fs"},
		"import '#os'":                                {"p imports node:net"},
		"await import(/* lazy */ 'dep/x/net')":        {"dep imports node:net"},
		"require(`old`)":                              {"old imports node:http"},
		"require('./native.node')":                    {"p is native code"},
		"process.getBuiltinModule?.('node:fs')":       {"p imports node:fs"},
		"const r = await globalThis.fetch(url)":       {"p uses fetch"},
		"new WebSocket(url)":                          {"p uses WebSocket"},

		"require('express')": {"express imports a computed name"},
		"require('svelte')":  {"svelte imports a computed name", "loader imports a computed name"},

		"if (import(path)) {}":                        {computed, computed},
		"import(path)":                                {computed, computed},
		"require('./locale/' + name)":                 {computed, computed},
		"require(`./${name}`)":                        {computed, computed},
		"const load = createRequire(import.meta.url)": {computed, computed},
	} {
		modules := filepath.ToSlash(t.TempDir()) + "/node_modules"
		files := maps.Clone(others)
		files["p/index.js"] = code
		testenv.WriteFiles(t, modules, files)
		reach, read := installed.Scan(modules + "/p/index.js")
		if [2]string{reach.Outside, reach.Loads} != want || len(read) == 0 {
			t.Errorf("%s: %+v, want %q", code, reach, want)
		}
	}
}

func TestExpressCouldLoadAWorkspacePackageAsItsViewEngine(t *testing.T) {
	for target, want := range map[string]string{
		"node_modules/.pnpm/engine@1/node_modules/engine": "",
		"packages/engine": "express imports a computed name",
	} {
		root := filepath.ToSlash(testenv.TempDir(t))
		testenv.WriteFiles(t, root, map[string]string{
			"node_modules/express/index.js": "require(engine)", target + "/index.js": "",
		})
		testenv.Symlink(t, root+"/"+target, root+"/node_modules/engine")
		if reach, _ := installed.Scan(root + "/node_modules/express/index.js"); reach.Loads != want {
			t.Errorf("with a link to %s: %+v", target, reach)
		}
	}
}
