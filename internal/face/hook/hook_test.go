package hook

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const wholeSuite = `get_failing_tests {"root":TOP} (the whole suite; ` +
	`repeat until its status is "complete", or give run_tests one file or directory)`

const cart = `run_tests {"target":"test/cart.test.ts","root":TOP}`

func project(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	testenv.WriteFiles(tb, dir, map[string]string{
		"package.json": "\uFEFF" + `{"scripts": {
			"test": "vitest", "unit": "cross-env NODE_ENV=test vitest run --project unit", "alias": "npm run test --",
			"cover": "vitest run --coverage", "all": "npm run lint && vitest run src", "lint": "eslint . && tsc",
			"update": "vitest -u", "utc": "TZ=UTC vitest", "loop": "npm run loop && npm run loop",
			"pregen": "node gen.js", "gen": "vitest run src"}}`,
		"src/cart.ts": "", "src/a b.ts": "", "src/a b.test.ts": "", "test/cart.test.ts": "", "test/smoke.test.ts": "",
		"node_modules/x/cart.test.ts": "",
		"jest/package.json":           `{"scripts": {"test": "jest --config vitest.js"}}`,
		"web/package.json":            `{"scripts": {"test": "vitest run"}}`,
		"web/.vitest-mcp.json":        `{"server": {"allowRootExecution": true}}`,
		"web/app.spec.tsx":            "",
	})
	for _, variable := range testenv.PrivateDirs(tb) {
		name, value, _ := strings.Cut(variable, "=")
		tb.Setenv(name, value)
	}
	tb.Setenv(bypassVariable, "")
	return dir
}

// ask returns the hook's reason to refuse a command, or "" if it has no opinion.
func ask(t *testing.T, tool, command, dir string) string {
	t.Helper()
	event, err := json.Marshal(map[string]any{
		"tool_name": tool, "cwd": dir, "tool_input": map[string]string{"command": command},
	})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Run(strings.NewReader(string(event)), &out); err != nil {
		t.Fatal(err)
	}
	if out.Len() == 0 {
		return ""
	}
	var reply struct{ HookSpecificOutput map[string]string }
	if err := json.Unmarshal([]byte(out.String()), &reply); err != nil ||
		reply.HookSpecificOutput["permissionDecision"] != "deny" {
		t.Fatalf("reply %s: %v", &out, err)
	}
	return reply.HookSpecificOutput["permissionDecisionReason"]
}

// redirected maps a command to its calls, and after " + " to its other steps. TOP and WEB stand for roots.
var redirected = map[string]string{
	"vitest run test/cart.test.ts":                           cart,
	"npx -y vitest ./test/cart.test.ts --run":                cart,
	"./node_modules/.bin/vitest run test/cart*":              cart,
	"node node_modules/vitest/vitest.mjs run CART":           cart,
	"pnpm vitest run cart --reporter=verbose":                cart,
	"pnpm exec vitest watch cart":                            cart,
	"pnpm test -- cart":                                      cart,
	"yarn -s test cart":                                      cart,
	"yarn run vitest cart":                                   cart,
	"bunx vitest cart":                                       cart,
	"bun run test cart":                                      cart,
	"npm exec -- vitest cart":                                cart,
	"npm t -- --run cart":                                    cart,
	"npm run alias cart":                                     cart,
	"node --run test -- cart":                                cart,
	"npm run cover -- --no-coverage cart":                    cart,
	"time CI=1 timeout 60 npx vitest cart 2>&1 | tail -n 30": cart,
	"bash -c 'npx vitest cart' >/dev/null":                   cart,
	"cd test && npx vitest cart.test.ts":                     cart,
	"(cd web); cd src && npm test test/cart.test.ts":         cart,

	"npm test":                         wholeSuite,
	"npx vitest --watch":               wholeSuite,
	`npx vitest src/a\ b.test.ts cart`: `run_tests {"target":"src/a b.test.ts","root":TOP}` + "\n" + cart,
	`npx vitest related src/cart.ts`:   `run_tests {"target":"src/cart.ts","root":TOP}`,
	`npm run unit -- src -t 'a > "b" $c'`: `run_tests {"target":"src","project":"unit",` +
		`"testName":"a > \"b\" $c","root":TOP}`,
	"npx vitest list --filesOnly test": `list_tests {"path":"test","root":TOP}`,

	"npm run cover": `analyze_coverage {"target":".","root":TOP}`,
	"npx vitest run --coverage test/cart.test.ts": `analyze_coverage {"target":"src/cart.ts","root":TOP}`,
	"npx vitest run --coverage 'a b'":             `analyze_coverage {"target":"src/a b.ts","root":TOP}`,
	"npx vitest run --coverage test":              `analyze_coverage {"target":"src","root":TOP}`,
	"npx vitest --changed main --coverage":        `analyze_coverage {"changed":true,"base":"main","root":TOP}`,
	"npx vitest --changed --coverage":             `analyze_coverage {"changed":true,"base":"HEAD","root":TOP}`,

	"cd web && npm test":             `run_tests {"target":".","root":WEB}`,
	"(cd web && npm test); npm test": `run_tests {"target":".","root":WEB}` + "\n" + wholeSuite,
	"pnpm -C web test app":           `run_tests {"target":"app.spec.tsx","root":WEB}`,

	"npm run all":                        `run_tests {"target":"src","root":TOP} + npm run lint`,
	"npm run gen":                        `run_tests {"target":"src","root":TOP} + npm run pregen`,
	"ls | wc -l; vitest cart; echo $?":   cart + " + ls | wc -l\necho $?",
	"npm i -D vitest && npx vitest cart": cart + " + npm i -D vitest",
}

var passed = []string{
	"", "grep -r vitest .", "cat vitest.config.ts", "npm i -D vitest", "pnpm add -D vitest",
	"yarn why vitest", "command -v vitest",
	`git commit -m "npx vitest run"`, "echo npm test", "cat <<EOF\nnpm test\nEOF", "# vitest run", "vitest-mcp run src",
	"cd jest && npm test", "bun test", "npm run lint", "npm run missing", "npm run loop", "npm vitest",
	"npx vitest -u", "npm test -- --update", "npm run update", "npx vitest --ui", "npx vitest bench",
	"npx vitest init browser",
	"npx vitest --version", "npx vitest --help", "npx vitest list", "npx vitest related", "npx vitest --shard 1/2",
	"npx vitest --changed",
	"npx vitest -c other.config.ts", "npx vitest --reporter=json",
	"npx vitest --project a --project b src", "npx vitest@2 run",
	"npx vitest -t adds", "npx vitest nothing", "npx vitest test/cart.test.ts:12", "npx vitest ..",
	"npx vitest --coverage smoke",
	"npx vitest cart && npx vitest -u", "npx vitest > out.txt", "npx vitest | tee out.txt", "out=$(npx vitest)",
	"npm test -w web", "pnpm -r test", "pnpm --filter web test", "npm run utc", "DEBUG=app npx vitest",
	"source .env && npm test",
	`npx vitest "$FILE"`, "cd $DIR && npm test", "for i in 1 2; do npm test; done",
	"npx vitest {1..99999999999}", "npx vitest 'open",
	"BYPASS_VITEST_HOOK=1 npm test", "export BYPASS_VITEST_HOOK=1; npm test", "env BYPASS_VITEST_HOOK=1 npx vitest",
	"BYPASS_VITEST_HOOK=1 cd web && npm test", strings.Repeat("(", 500_000),
	"ls" + strings.Repeat(" */*", maxGlobDirs) + "; npm test",
}

func withRoots(calls, dir string) string {
	return strings.NewReplacer("TOP", strconv.Quote(dir), "WEB", strconv.Quote(filepath.Join(dir, "web"))).
		Replace(calls)
}

func TestRedirects(t *testing.T) {
	dir := project(t)
	for command, want := range redirected {
		calls, steps, _ := strings.Cut(withRoots(want, dir), " + ")
		want := explain(strings.Split(calls, "\n"), strings.FieldsFunc(steps, func(r rune) bool { return r == '\n' }))
		if got := ask(t, "Bash", command, dir); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", command, got, want)
		}
	}
}

func TestLetsEverythingElsePass(t *testing.T) {
	dir := project(t)
	for _, command := range passed {
		if got := ask(t, "Bash", command, dir); got != "" {
			t.Errorf("%.80s\nis refused: %s", command, got)
		}
	}
}

func TestPowerShell(t *testing.T) {
	dir := project(t)
	got := ask(t, "PowerShell", `npx vitest run .\test\cart.test.ts | Select-Object -Last 9`, dir)
	if !strings.Contains(got, withRoots(cart, dir)) {
		t.Errorf("got %q", got)
	}
	for _, command := range []string{`$env:BYPASS_VITEST_HOOK=1; npm test`, `$env:BYPASS_VITEST_HOOK = "1"; npm test`} {
		if got := ask(t, "PowerShell", command, dir); got != "" {
			t.Errorf("%s is refused: %s", command, got)
		}
	}
}

func FuzzRedirect(f *testing.F) {
	for command := range redirected {
		f.Add(command)
	}
	dir := project(f)
	f.Fuzz(func(t *testing.T, command string) {
		ask(t, "Bash", command, dir)
		if got := ask(t, "Bash", bypassVariable+"=1 "+command, dir); got != "" {
			t.Errorf("refused in spite of the bypass: %s", got)
		}
	})
}
