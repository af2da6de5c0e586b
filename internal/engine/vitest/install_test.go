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

func TestVitePlusBringsItsVitest(t *testing.T) {
	testenv.Must(t, testenv.Node)
	const store = "app/node_modules/.pnpm/vite-plus@1/node_modules/"
	for name, c := range map[string]struct{ other, want string }{
		"as the only one":          {"unrelated", "5.1.2"},
		"ahead of one further up":  {"node_modules/vitest/package.json", "5.1.2"},
		"not of the project's own": {"app/node_modules/vitest/package.json", "4.0.0"},
	} {
		dir := t.TempDir()
		testenv.WriteFiles(t, dir, map[string]string{
			store + "vite-plus/package.json": `{"version": "1.0.0"}`, store + "vitest/package.json": `{"version": "5.1.2"}`,
			c.other: `{"version": "4.0.0"}`,
		})
		link := filepath.Join(dir, "app", "node_modules", "vite-plus")
		testenv.Symlink(t, filepath.Join(dir, store, "vite-plus"), link)
		if install, err := Find(filepath.Join(dir, "app")); err != nil || install.Version != c.want {
			t.Errorf("%s: got %+v, %v; want Vitest %s", name, install, err, c.want)
		}
	}
}
