package vitest

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestAFaultyInstallIsNamedWithItsFix(t *testing.T) {
	testenv.Must(t, testenv.Node)
	const vitest, provider = "node_modules/vitest/package.json", "node_modules/@vitest/coverage-v8/package.json"
	for want, files := range map[string]map[string]string{
		"no Vitest is installed.*`npm install -D vitest":   {},
		"Plug'n'Play.*nodeLinker: node-modules":            {".pnp.cjs": ""},
		"has Vitest 2.1.9.*`yarn add -D vitest@latest`":    {vitest: `{"version": "2.1.9"}`, "yarn.lock": ""},
		"install of vitest is broken":                      {vitest: `{"version`},
		"not installed.*`pnpm add -D .*coverage-v8@4.1.0`": {vitest: `{"version": "4.1.0"}`, "pnpm-lock.yaml": ""},
		"is at 4.0.0 but Vitest is at 4.1.0": {
			vitest: `{"version": "4.1.0"}`, provider: `{"version": "4.0.0"}`,
		},
		"is Node 20.20.0, and 22.12 or newer": {
			vitest: `{"version": "5.0.0"}`, provider: `{"version": "5.0.0"}`,
		},
	} {
		dir := t.TempDir()
		testenv.WriteFiles(t, dir, files)
		install, err := Find(filepath.Join(dir, "packages", "inner"))
		if err == nil {
			err = install.CheckProvider("v8")
		}
		if err == nil {
			err = install.CheckNode("20.20.0")
		}
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want /%s/", err, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Find(t.TempDir()); err == nil || !regexp.MustCompile("no node.*install Node").MatchString(err.Error()) {
		t.Errorf("without Node: %v", err)
	}
}
