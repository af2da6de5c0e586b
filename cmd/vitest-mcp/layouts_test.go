package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const (
	halfSource = "export const half = (n) => (n > 0 ? n / 2 : 0)\n"
	halfTest   = "import { expect, test } from 'vitest'\nimport { half } from './half.js'\n\n" +
		"test('halves', () => expect(half(4)).toMatchSnapshot())\n"
)

func succeed(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out)
}

// The other tests use npm's hoisted layout. Here a workspace's package is reached through a link to its directory.
func TestInstallsByOtherPackageManagers(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderWine(t, "links")
	managers := testenv.Must(t, func() (string, error) { return testenv.Install("managers") })
	tools := filepath.Join(managers, "node_modules")
	for name, install := range map[string][]string{
		"pnpm": {
			"node", filepath.Join(tools, "pnpm/bin/pnpm.cjs"), "install", "--prefer-offline", "--no-frozen-lockfile",
		},
		"yarn": {"node", filepath.Join(tools, "@yarnpkg/cli-dist/bin/yarn.js"), "install", "--no-immutable"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			registry := strings.TrimSpace(succeed(t, dir, nil, "npm", "config", "get", "registry", "--loglevel=error"))
			testenv.WriteFiles(t, dir, map[string]string{
				"repo/package.json":        `{"private": true, "workspaces": ["packages/*"]}`,
				"repo/pnpm-workspace.yaml": "packages: ['packages/*']\n",
				"repo/.yarnrc.yml": "nodeLinker: node-modules\nenableTelemetry: false\nnpmRegistryServer: " +
					strconv.Quote(registry) + "\n",
				"repo/packages/sums/package.json": `{"name": "sums", "type": "module",
					"devDependencies": {"vitest": "4.1.12", "@vitest/coverage-v8": "4.1.12", "vite": "8.4.6"}}`,
				"repo/packages/sums/half.js":      halfSource,
				"repo/packages/sums/half.test.js": halfTest,
				// No package.json here declares it. Under pnpm, Vitest's launcher lets it be found all the same.
				"repo/packages/sums/vitest.config.cjs": "require('picomatch')\nmodule.exports = {}",
			})
			succeed(t, filepath.Join(dir, "repo"), nil, install...)
			link := filepath.Join(dir, "link")
			testenv.Symlink(t, filepath.Join(dir, "repo/packages/sums"), link)
			env := testenv.Environ(t)
			for _, ran := range []string{"Ran 1 test file, reused 0", "Ran 0 test files, reused 1"} {
				out := succeed(t, link, env, testenv.Must(t, testenv.Binary), "coverage", "half.js")
				if !strings.Contains(out, "branches 1/2") || !strings.Contains(out, ran) {
					t.Errorf("want %q in:\n%s", ran, out)
				}
			}
		})
	}
}

func TestBrowserMode(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderWine(t, "Chromium")
	dir := testenv.Scratch(t, testenv.Must(t, func() (string, error) { return testenv.Install("browser") }))
	testenv.WriteFiles(t, dir, map[string]string{
		"package.json": testenv.PackageJSON,
		"half.js":      halfSource,
		"half.test.js": halfTest + "test('is in a page', () => expect(navigator.userAgent).toContain('Chrome'))\n",
		"other.test.js": "import { test } from 'vitest'\n\n" +
			"test('has nothing to do with it', () => { throw new Error('ran') })\n",
		"vitest.config.js": `import { playwright } from '@vitest/browser-playwright'

const executablePath = ` + strconv.Quote(testenv.Must(t, testenv.Chromium)) + `
const provider = playwright({ launchOptions: { executablePath } })
const browser = { enabled: true, headless: true, provider, instances: [{ browser: 'chromium' }] }
export default { server: { fs: { allow: ['..'] } }, test: { browser } }
`,
	})
	out := succeed(t, dir, testenv.Environ(t), testenv.Must(t, testenv.Binary), "coverage", "half.js")
	if !strings.Contains(out, "branches 1/2") || !strings.Contains(out, "2 tests passed") {
		t.Errorf("the report is:\n%s", out)
	}
	if _, err := os.Stat(filepath.Join(dir, "__snapshots__")); err == nil {
		t.Error("a snapshot was written")
	}
}
