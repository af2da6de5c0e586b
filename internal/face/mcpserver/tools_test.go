package mcpserver

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const (
	imports    = "import { expect, test } from 'vitest'\n"
	cartSource = `export function total(prices: number[]) {
  if (prices.length === 0) {
    return 0
  }
  return prices.reduce((sum, price) => sum + price)
}
`
	cartTest = imports + `import { total } from '../src/cart'
test('sums', () => {
  console.log('adding up')
  expect(total([1, 2])).toBe(3)
})
`
)

func shop(t *testing.T, major int) string {
	t.Helper()
	return testenv.Project(t, major, map[string]string{
		"vitest.config.js":  "export default { test: { coverage: { provider: 'istanbul' } } }",
		"src/cart.ts":       cartSource,
		"test/cart.test.ts": cartTest,
		"test/idle.test.ts": imports +
			"import { total } from '../src/cart'\ntest('loads', () => { expect(total).toBeDefined() })\n",
	})
}

func mail(t *testing.T, major int) string {
	t.Helper()
	return testenv.Project(t, major, map[string]string{
		"test/mail.test.ts": imports + "test('sends', () => {\n" +
			"  expect({ to: 'ann', cc: 'bo' }).toEqual({ to: 'ann', cc: 'cy' })\n})\ntest('waits', () => {})\n",
	})
}

func TestEveryTool(t *testing.T) {
	t.Parallel()
	for _, major := range testenv.Majors {
		// The protocol and Vitest never meet, so each major takes one era.
		era := eras[major%len(eras)]
		t.Run(fmt.Sprintf("vitest%d/%s", major, era), func(t *testing.T) {
			t.Parallel()
			shop, mail := shop(t, major), mail(t, major)
			c := connect(t, launch{Era: era, Cwd: shop})
			closeAGap(t, c, shop)
			followSaves(t, c, shop)

			c.call("set_project_root", args{"path": mail}).says(regexp.QuoteMeta(mail))
			failure := c.call("run_tests", args{"target": "test"}).
				says(`FAIL test/mail.test.ts:3 sends`, `- +"cc": "cy",\n +\+ +"cc": "bo",`, `> 3 +expect`,
					`1 test failed, 1 passed`).
				holds(`"success":false`, `"at":"test/mail.test.ts:3"`)
			if size := max(len(failure.text()), len(failure.StructuredContent)); size >= 1000 {
				t.Errorf("one failure takes %d bytes", size)
			}
			c.call("run_tests", args{"failed": true}).says(`1 test failed`, `"cc": "cy"`)
			c.call("run_tests", args{"target": "test", "testName": "waits"}).says(`^1 test passed in`)
			c.call("get_failing_tests", args{"timeout": "2m"}).holds(`"count":1`, `"name":"sends"`, `"expected":"[^,]*cy`)
		})
	}
}

func closeAGap(t *testing.T, c *client, shop string) {
	t.Helper()
	c.call("list_tests", args{}).says(`^test/cart.test.ts\ntest/idle.test.ts\n2 test files`).holds(`"total":2`)
	first := c.call("analyze_coverage", args{"target": "src/cart.ts", "format": nil}).
		says("`if \\(prices.length === 0\\)` was never true", `test/cart.test.ts`).holds(`"uncoveredLines":\[\[3,3\]\]`)
	if len(first.Progress) == 0 {
		t.Error("no progress was reported")
	}
	c.call("list_tests", args{"covers": "src/cart.ts:5"}).
		says(`^test/cart.test.ts\n  :3 sums\ntest/idle.test.ts \(only imports it\)`)

	testenv.WriteFiles(t, shop, map[string]string{
		"test/cart.test.ts": cartTest + "test('empty', () => { expect(total([])).toBe(0) })\n",
	})
	c.call("analyze_coverage", args{"target": "src/cart.ts"}).
		says(`lines 2 → 3 of 3`, `1 gap closed`, `Ran 1 test file, reused 1`)
	green := c.call("run_tests", args{"target": "src/cart.ts"}).says(`^3 tests passed in 2 files`)
	if len(green.text()) >= 300 {
		t.Errorf("a pass takes %d bytes", len(green.text()))
	}
	c.call("run_tests", args{"target": "test/cart.test.ts", "showLogs": true}).
		says(`test/cart.test.ts sums\n  \[stdout\] adding up`)
}

func followSaves(t *testing.T, c *client, shop string) {
	t.Helper()
	c.settled("get_test_status", args{}).says(`^Status complete .*3 tests passed`, `all: true`).
		holds(`"summary":\{"total":3,"passed":3,"failed":0,"skipped":0\},"files":\{\},"tests":\[\]`)
	c.settled("get_test_status", args{"all": true}).says(`pass test/cart.test.ts sums`).
		holds(`"` + regexp.QuoteMeta(filepath.ToSlash(shop)) + `/test/idle.test.ts":\{"total":1`)
	testenv.WriteFiles(t, shop, map[string]string{
		"src/cart.ts": strings.Replace(cartSource, "sum + price", "sum * price", 1),
	})
	c.settled("get_failing_tests", args{}).says(`^Status complete .*1 failure`, `expected 2 to be 3`).holds(`"count":1`)
	testenv.WriteFiles(t, shop, map[string]string{"src/cart.ts": cartSource + "}"})
	c.settled("get_test_status", args{}).says(`^Status error`, `cart.ts`)
}

func TestOptionsOfOneCall(t *testing.T) {
	t.Parallel()
	c := connect(t, launch{Era: "modern", Cwd: testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"region.test.ts": imports + "test('region', () => { expect(process.env.REGION).toBe('eu') })\n",
		"luck.test.ts": imports + "import fs from 'node:fs'\ntest('luck', () => {\n" +
			"  fs.appendFileSync('runs', 'x')\n  expect(fs.readFileSync('runs').length).not.toBe(1)\n})\n",
	})})
	c.call("run_tests", args{}).refuses(`give a target`)
	c.call("run_tests", args{"failed": true, "env": args{"LD_PRELOAD": "x"}}).refuses(`LD_PRELOAD can load code`)
	c.call("run_tests", args{"failed": true, "timeout": "soon"}).refuses(`timeout is soon`)
	c.call("run_tests", args{"target": "luck.test.ts", "inspect": []string{"luck.test.ts:4 f()"}}).refuses(`only read`)

	c.call("run_tests", args{"target": []string{"r*.test.ts", "luck.test.ts"}, "repeat": 2}).
		says(`FLAKY luck.test.ts luck: failed in 1 of 2 runs`, `2 tests failed`)
	c.call("run_tests", args{"target": "region.test.ts"}).says(`^FAIL region.test.ts:2 region \(as before\): Assert`)
	c.call("run_tests", args{"failed": true, "env": args{"REGION": "eu"}}).says(`Mended .* 2 failures`, `2 tests passed`)
	c.call("run_tests", args{"target": "region.test.ts:2"}).says(`1 test failed`)
}

func TestTwentyCallsAtOnceEachAnswerForTheRootSetBeforeThem(t *testing.T) {
	t.Parallel()
	roots := []string{shop(t, testenv.DefaultMajor), mail(t, testenv.DefaultMajor)}
	c := connect(t, launch{Era: "modern", Cwd: t.TempDir()})
	var checks []func()
	expect := func(wait func() reply, pattern string) { checks = append(checks, func() { wait().says(pattern) }) }
	for range 4 {
		expect(c.start("set_project_root", args{"path": roots[0]}), `root is`)
		expect(c.start("analyze_coverage", args{"target": "src"}), `lines 2/3`)
		expect(c.start("run_tests", args{"target": "test/idle.test.ts"}), `^1 test passed`)
		expect(c.start("list_tests", args{}), `2 test files`)
		expect(c.start("set_project_root", args{"path": roots[1]}), `root is`)
		expect(c.start("run_tests", args{"target": "test", "testName": "sends"}), `1 test failed in`)
		expect(c.start("list_tests", args{}), `1 test file\.`)
	}
	for _, check := range checks {
		check()
	}
}

func TestARootHoldsForOneCall(t *testing.T) {
	t.Parallel()
	shop, mail := shop(t, testenv.DefaultMajor), mail(t, testenv.DefaultMajor)
	c := connect(t, launch{Era: "modern", Cwd: shop})
	about := func(root string, r reply) reply {
		t.Helper()
		return r.says(`\nRoot: ` + regexp.QuoteMeta(root) + `$`).
			holds(`"root":` + regexp.QuoteMeta(strconv.Quote(root)))
	}
	about(mail, c.call("run_tests", args{"root": mail, "target": "test"})).says(`1 test failed`)
	about(mail, c.call("list_tests", args{"root": filepath.Join(mail, "test")})).says(`^test/mail.test.ts`)
	about(shop, c.call("list_tests", args{"root": ""})).says(`2 test files`)
	about(shop, c.settled("get_failing_tests", args{})).holds(`"count":0`)
	about(mail, c.settled("get_failing_tests", args{"root": mail})).holds(`"count":1`)
	about(shop, c.call("get_test_status", args{})).says(`^Status complete .*2 tests passed`)
	about(mail, c.call("get_test_status", args{"root": mail})).says(`^Status complete .*1 test failed`)

	c.call("set_project_root", args{"path": mail}).says(`root is`)
	about(shop, c.call("analyze_coverage", args{"root": shop, "target": "src"})).says(`lines 2/3`)
	c.call("run_tests", args{"target": "src"}).refuses(`\nRoot: ` + regexp.QuoteMeta(mail) + `$`)
	c.call("list_tests", args{"root": filepath.Join(shop, "missing")}).refuses(`missing cannot be opened`)
	c.call("list_tests", args{"root": testenv.Must(t, testenv.Checkout)}).refuses(`own source`)
}

func TestLiveResultsFollowAReplacedFolder(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a folder be replaced while Vitest works in it")
	}
	shop, mail := shop(t, testenv.DefaultMajor), mail(t, testenv.DefaultMajor)
	c := connect(t, launch{Era: "legacy", Cwd: t.TempDir()})
	c.settled("get_failing_tests", args{"root": shop}).holds(`"status":"complete"`, `"count":0`)
	if err := os.RemoveAll(shop); err != nil {
		t.Fatal(err)
	}
	c.call("get_failing_tests", args{"root": shop}).refuses(`cannot be opened`)
	if err := os.Rename(mail, shop); err != nil {
		t.Fatal(err)
	}
	c.settled("get_failing_tests", args{"root": shop}).holds(`"count":1`, `"name":"sends"`)
}

func TestTheClientsRootGoesAheadOfTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	for _, era := range eras {
		root := filepath.Join(shop(t, testenv.DefaultMajor), "my café")
		testenv.WriteFiles(t, root, map[string]string{
			"package.json": testenv.PackageJSON, "vitest.config.js": "export default {}", "own.test.ts": "",
		})
		c := connect(t, launch{Era: era, Cwd: filepath.Dir(root), Roots: []string{t.TempDir(), root}})
		c.call("list_tests", args{}).says(`^own.test.ts\n1 test file`)

		var about struct {
			Instructions string
			Tools        []string
		}
		var resource struct{ Contents []struct{ Text string } }
		c.decode(c.send("about", nil)(), &about)
		c.decode(c.send("read", args{"uri": "vitest://usage"})(), &resource)
		if about.Instructions != instructions || !slices.Contains(about.Tools, "run_tests") ||
			resource.Contents[0].Text != usage {
			t.Errorf("%s: got %+v and %+v", era, about, resource)
		}
	}
}

func TestCallsThatHaveNoAnswer(t *testing.T) {
	t.Parallel()
	shop := shop(t, testenv.DefaultMajor)
	c := connect(t, launch{Era: "legacy", Cwd: t.TempDir()})
	c.call("list_tests", args{}).refuses(`no project root is set`, `Call set_project_root`)
	c.call("set_project_root", args{"path": testenv.Must(t, testenv.Checkout)}).refuses(`own source`)
	c.call("set_project_root", args{"path": filepath.Join(shop, "src")}).says(`the nearest one above`)
	c.call("set_project_root", args{"path": filepath.Join(shop, "missing")}).refuses(`root is still`)
	for _, root := range []any{
		".", "./", "src/..", shop, "**", "*", "./**/*.test.ts", "{src,test}", "src/../**", filepath.Join(shop, "**"),
		[]string{"**/cart.*", "**/idle.*"},
	} {
		c.call("run_tests", args{"target": root}).refuses(`project root`, `--allow-root`)
	}
	c.call("run_tests", args{"target": ".."}).refuses(`outside`)
	c.call("run_tests", args{"target": "../*"}).refuses(`project root|matches none`)
	// These get as far as the filter on names.
	for _, glob := range []string{"**/cart.*", "test/**"} {
		c.call("run_tests", args{"target": glob, "testName": "summs"}).refuses(`sums`)
	}
	c.call("run_tests", args{"target": "test/crat.test.ts"}).refuses(`test/cart.test.ts`)
	c.call("run_tests", args{"target": "--version"}).refuses(`--version`)
	c.call("analyze_coverage", args{}).refuses(`changed: true`)
	c.call("analyze_coverage", args{"target": "src", "base": "main"}).refuses(`add changed: true`)
	c.call("analyze_coverage", args{"wholeProject": true}).refuses(`wholeProject .* add changed: true`)
}

func TestSettings(t *testing.T) {
	t.Parallel()
	shop, mail, home := shop(t, testenv.DefaultMajor), mail(t, testenv.DefaultMajor), t.TempDir()
	testenv.WriteFiles(t, home, map[string]string{
		"settings.json": fmt.Sprintf(`{"safety": {"allowedPaths": %q}}`, shop),
	})
	testenv.WriteFiles(t, shop, map[string]string{".vitest-mcp.json": `{"testDefaults": {"format": "detailed"}}`})
	testenv.Symlink(t, mail, filepath.Join(shop, "link"))
	c := connect(t, launch{
		Era: "legacy", Cwd: mail, env: []string{"CI=true"},
		Args: []string{"--config", filepath.Join(home, "settings.json"), "--allow-root", "--max-files", "1"},
	})
	const outside = `outside the allowed paths`
	c.call("list_tests", args{}).refuses(outside)
	c.call("set_project_root", args{"path": filepath.Join(shop, "link")}).refuses(outside)
	c.call("set_project_root", args{"path": shop}).says(`root is`)
	c.call("get_test_status", args{"root": mail}).refuses(outside)
	c.call("list_tests", args{"root": filepath.Join(shop, "link")}).refuses(outside)
	c.call("run_tests", args{"target": "link/test"}).refuses(outside)
	c.call("analyze_coverage", args{"target": "../" + filepath.Base(mail)}).refuses(outside)
	c.call("list_tests", args{"covers": "link/test/mail.test.ts:2"}).refuses(outside)
	if err := os.Remove(filepath.Join(shop, "link")); err != nil {
		t.Fatal(err)
	}

	c.call("run_tests", args{"target": "."}).says(`^✓ test/cart.test.ts`, `Left out: 1 file`, `2 tests passed`)
	for range 2 {
		c.call("analyze_coverage", args{"target": "src"}).holds(`"filesReused":0`)
	}
	c.call("analyze_coverage", args{"target": "src", "fresh": false}).holds(`"filesReused":2`)
}

func TestANamedCacheIsReusedInCI(t *testing.T) {
	t.Parallel()
	root := shop(t, testenv.DefaultMajor)
	c := connect(t, launch{Era: "legacy", Cwd: root, env: []string{"CI=true"}, Args: []string{"--cache-dir", "kept"}})
	c.call("analyze_coverage", args{"target": "src"}).holds(`"filesReused":0`)
	c.call("analyze_coverage", args{"target": "src"}).holds(`"filesReused":2`)
	c.call("analyze_coverage", args{"target": "src", "fresh": true}).holds(`"filesReused":0`)
	if kept, err := os.ReadDir(filepath.Join(root, "kept")); len(kept) == 0 {
		t.Errorf("nothing is kept in the directory that --cache-dir names: %v", err)
	}
}

func TestHugeRunsFitTheBudget(t *testing.T) {
	t.Parallel()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"many.test.ts": imports + "for (let i = 0; i < 500; i++) " +
			"test(`case ${i}`, () => { console.log(i, 'x'.repeat(20_000)); expect(i).toBe(-1) })",
	})
	c := connect(t, launch{Era: "legacy", Args: []string{"serve", "--watch"}, Cwd: root})
	c.call("run_tests", args{"target": "many.test.ts", "showLogs": true}).
		says(`500 tests failed`, `\[stdout\] 0 x`, `Left out: \d+ failures`)
	c.settled("get_failing_tests", args{}).holds(`"count":500`, `Left out`)
	c.call("get_test_status", args{}).holds(`"failed":500`, `Left out`)
}

func TestLiveResultsFollowAnInstall(t *testing.T) {
	t.Parallel()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"node_modules/rate/package.json": `{"type": "module", "exports": "./index.js"}`,
		"node_modules/rate/index.js":     "export default 1",
		"rate.test.js": "import rate from 'rate'\nimport { expect, test } from 'vitest'\n" +
			"test('is one', () => expect(rate).toBe(1))\n",
	})
	c := connect(t, launch{Era: "legacy", Cwd: root})
	c.settled("get_failing_tests", args{}).says("0 failures")
	testenv.WriteFiles(t, root, map[string]string{"node_modules/rate/index.js": "export default 2"})
	c.settled("get_failing_tests", args{}).says("1 failure")
}
