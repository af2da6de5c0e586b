package monorepo

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

type files = map[string]string

const (
	vitestTest = "import { test } from 'vitest'"
	withScript = `{"scripts": {"test": "vitest run"}}`
)

// find lays files over a workspace that has Vitest at its root and two packages with no sign of it.
func find(t *testing.T, over files) (*Repo, error) {
	t.Helper()
	root, all := t.TempDir(), files{
		"package.json": `{"workspaces": ["packages/*"]}`, "node_modules/vitest/package.json": "{}",
		"packages/a/package.json": `{"name": "a"}`, "packages/b/package.json": `{"name": "b"}`,
	}
	maps.Copy(all, over)
	maps.DeleteFunc(all, func(_, text string) bool { return text == "absent" })
	testenv.WriteFiles(t, root, all)
	return Find(filepath.ToSlash(root))
}

func paths(packages []*Package) string {
	return strings.Join(sets.Map(packages, func(p *Package) string { return p.Path }), " ")
}

func TestWhichPackagesAreTested(t *testing.T) {
	const config, oneProject = "packages/a/vitest.config.ts", "one project"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"no sign anywhere":      {files{"packages/a/a.test.ts": vitestTest}, oneProject},
		"a config at the root":  {files{config: "", "vite.config.js": ""}, oneProject},
		"Vitest 3's workspace":  {files{config: "", "vitest.workspace.json": "[]"}, oneProject},
		"no workspace":          {files{config: "", "package.json": "{}"}, oneProject},
		"only pnpm's settings":  {files{config: "", "package.json": "{}", pnpmName: "hoist: false"}, oneProject},
		"a package's config":    {files{config: ""}, "packages/a"},
		"a package's script":    {files{"packages/b/package.json": withScript}, "packages/b"},
		"a test section":        {files{"packages/a/vite.config.ts": "export default { test: {} }"}, "packages/a"},
		"a Vite app, no tests":  {files{config: "", "packages/b/vite.config.ts": ""}, "packages/a"},
		"tests alone":           {files{config: "", "packages/b/src/b.test.ts": vitestTest}, "packages/a packages/b"},
		"another runner's":      {files{config: "", "packages/b/b.spec.ts": "import '@playwright/test'"}, "packages/a"},
		"tests at the root too": {files{config: "", "test/all.test.ts": vitestTest}, ". packages/a"},
		"a template's tests": {
			files{config: "", "packages/b/app/package.json": withScript, "packages/b/app/a.test.ts": vitestTest}, "packages/a",
		},
		"a folder that only sets its type": {
			files{config: "", "e2e/package.json": `{"type": "module"}`, "e2e/a.test.ts": vitestTest}, ". packages/a",
		},
		"the root's script runs them all": {files{
			"package.json":            `{"workspaces": ["packages/*"], "scripts": {"test": "CI=1 vitest run"}}`,
			"packages/b/package.json": withScript, "packages/a/vite.config.ts": "",
		}, oneProject},
		"the root's script visits each": {files{
			"package.json":            `{"workspaces": ["packages/*"], "scripts": {"test": "pnpm -r exec vitest run"}}`,
			"packages/b/package.json": withScript,
		}, "packages/b"},
		"Vitest in one package only": {files{
			"node_modules/vitest/package.json": "absent", "packages/a/node_modules/vitest/package.json": "{}",
			"packages/a/a.test.ts": vitestTest, "packages/b/b.test.ts": vitestTest,
		}, "packages/a"},
		"an Angular CLI package": {files{
			config: "", "packages/b/b.spec.ts": vitestTest,
			"packages/b/angular.json": `{"projects": {"b": {"targets": {"test": {"builder": "@angular/build:unit-test"}}}}}`,
		}, "packages/a"},
		"Yarn's object, with a BOM": {
			files{config: "", "package.json": "\ufeff" + `{"workspaces": {"packages": ["./packages/*/"]}}`}, "packages/a",
		},
		"pnpm's globs": {files{
			pnpmName:                      "\ufeffpackages:\r\n  - '**' # all\r\n  - '!**/fixtures/**'\r\n",
			"apps/café bar/package.json":  withScript,
			"a/fixtures/x/package.json":   withScript,
			"node_modules/x/package.json": withScript,
			".next/package.json":          withScript,
		}, "apps/café bar"},
	} {
		repo, err := find(t, c.files)
		got := oneProject
		if repo != nil {
			got = paths(Tested(repo.Packages))
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestABrokenWorkspaceIsNamed(t *testing.T) {
	for want, over := range map[string]files{
		"pnpm-workspace.yaml cannot be read": {pnpmName: "packages: ["},
		"is not a list of globs":             {"package.json": `{"workspaces": "packages/*"}`},
		`"packages/[", which is no glob`:     {"package.json": `{"workspaces": ["packages/["]}`},
		"mend its package.json":              {"packages/b/package.json": "{"},
	} {
		if _, err := find(t, over); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestConfigOfScript(t *testing.T) {
	for command, want := range map[string]string{
		"vitest run": "",
		"vitest run --config ../../shared.ts --coverage":     "../../shared.ts",
		`tsc -b && cross-env TZ=UTC vitest -c "my dir/v.ts"`: "my dir/v.ts",
		"dotenv -e .env -- vp test --config=unit.ts":         "unit.ts",
		"vitest run && eslint -c lint.js":                    "",
		"vitest-mcp run --config x.json":                     "",
	} {
		if got := configOfScript(command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

// shop has a package inside another, one with no tests, and a chain of dependencies: web, api, types.
func shop(t *testing.T) *Repo {
	t.Helper()
	repo, err := find(t, files{
		"package.json":           `{"workspaces": ["*", "api/*"]}`,
		"api/package.json":       `{"name": "@shop/api", "dependencies": {"types": "*"}}`,
		"api/vitest.config.ts":   "",
		"api/part/package.json":  "{}",
		"api/inner/package.json": withScript,
		"api-docs/package.json":  withScript,
		"types/package.json":     `{"name": "types"}`,
		"web/package.json":       `{"name": "@shop/web", "devDependencies": {"@shop/api": "workspace:*"}}`,
		"web/vitest.config.ts":   "",
	})
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestWhoOwnsAndWhoUsesAPath(t *testing.T) {
	repo := shop(t)
	for name, want := range map[string]struct{ owner, users string }{
		"api/a.ts":       {"api", ". api web"},
		"api/part/a.ts":  {"api", ". api api/part web"},
		"api/inner/a.ts": {"api/inner", ". api/inner"},
		"api-docs/a.ts":  {"api-docs", ". api-docs"},
		"types/a.ts":     {"", ". api types web"},
		"scripts/a.ts":   {"", paths(repo.Packages)},
	} {
		file, owner := repo.Root+"/"+name, ""
		if p := repo.Owner(file); p != nil {
			owner = p.Path
		}
		users := repo.Users(file)
		got := paths(slices.DeleteFunc(slices.Clone(repo.Packages), func(p *Package) bool { return !users[p] }))
		if owner != want.owner || got != want.users {
			t.Errorf("%s: owned by %q and used by %q, want %q", name, owner, got, want)
		}
	}
}

func TestSelect(t *testing.T) {
	repo := shop(t)
	for names, want := range map[string]string{
		"@shop/web types":    "types web",
		"./api/inner/":       "api/inner",
		"@SHOP/* !web":       "api",
		"!api* !.":           "types web",
		"web @shop/ap":       `there is no package "@shop/ap": the nearest are @shop/api`,
		"!nothing-like-this": `there is no package "nothing-like-this"`,
	} {
		chosen, err := repo.Select(strings.Fields(names))
		if got := paths(chosen); (err == nil && got != want) || (err != nil && !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", names, got, err, want)
		}
	}
}
