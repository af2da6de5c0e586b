package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const wholeSuite = `get_failing_tests {"root":TOP} (the whole suite; ` +
	`repeat until its status is "complete", or give run_tests one file or directory)`

const cart = `run_tests {"target":"test/cart.test.ts","root":TOP}`

func project(tb testing.TB) string {
	tb.Helper()
	dir := fspath.Resolve(tb.TempDir())
	testenv.WriteFiles(tb, dir, map[string]string{
		"package.json": "\uFEFF" + `{"scripts": {
			"test": "vitest", "unit": "cross-env NODE_ENV=test vitest run --project unit", "alias": "npm run test --",
			"cover": "vitest run --coverage", "all": "npm run lint && vitest run src", "lint": "eslint . && tsc",
			"update": "vitest -u", "utc": "TZ=UTC vitest", "loop": "npm run loop && npm run loop",
			"pregen": "node gen.js", "gen": "vitest run src"}}`,
		"src/cart.ts": "", "src/a b.ts": "", "src/a b.test.ts": "", "test/cart.test.ts": "", "test/smoke.test.ts": "",
		"node_modules/x/cart.test.ts": "", "lib/tax/rates.test.ts": "", "lib/tax/help.ts": "", "lib/tax.test.ts": "",
		"test/legacy.ts": "", "lib/legacy.test.ts": "", "e2e/login.spec.ts": "", "lib/login.test.ts": "",
		"nested/vitest.config.ts": "", "nested/inner.test.ts": "",
		"bin/vitest-mcp": "", "bin/vitest-mcp.exe": "",
		"jest/package.json":    `{"scripts": {"test": "jest --config vitest.js"}}`,
		"web/package.json":     `{"scripts": {"test": "vitest run"}}`,
		"web/.vitest-mcp.json": `{"server": {"allowRootExecution": true}}`,
		"web/app.spec.tsx":     "",
	})
	for _, variable := range testenv.PrivateDirs(tb) {
		name, value, _ := strings.Cut(variable, "=")
		tb.Setenv(name, value)
	}
	if err := os.Chmod(filepath.Join(dir, "bin", "vitest-mcp"), 0o755); err != nil {
		tb.Fatal(err)
	}
	tb.Setenv("PATH", filepath.Join(dir, "bin"))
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
	"vitest run test/cart.test.ts":                      cart,
	"npx -y vitest ./test/cart.test.ts --run":           cart,
	"./node_modules/.bin/vitest run test/cart*":         cart,
	"node node_modules/vitest/vitest.mjs run CART":      cart,
	"pnpm vitest run cart --reporter=verbose":           cart,
	"pnpm exec vitest watch cart":                       cart,
	"pnpm test -- cart":                                 cart,
	"yarn -s test cart":                                 cart,
	"yarn run vitest cart":                              cart,
	"bunx vitest cart":                                  cart,
	"bun run test cart":                                 cart,
	"npm exec -- vitest cart":                           cart,
	"npm t -- --run cart":                               cart,
	"npm run alias cart":                                cart,
	"node --run test -- cart":                           cart,
	"npm run cover -- --no-coverage cart":               cart,
	"time NO_COLOR=1 npx vitest cart 2>&1 | tail -n 30": cart,
	"bash -c 'npx vitest cart' >/dev/null":              cart,
	"cd test && npx vitest cart.test.ts":                cart,
	"(cd web); cd src && npm test test/cart.test.ts":    cart,

	"npm test":                          wholeSuite,
	"npx vitest --watch":                wholeSuite,
	`npx vitest 'src/a b.test.ts' cart`: `run_tests {"target":["src/a b.test.ts","test/cart.test.ts"],"root":TOP}`,
	"npx vitest lib/tax":                `run_tests {"target":["lib/tax","lib/tax.test.ts"],"root":TOP}`,
	"npx vitest lib/tax/":               `run_tests {"target":"lib/tax","root":TOP}`,
	"npx vitest test/*.test.ts":         `run_tests {"target":"test/*.test.ts","root":TOP}`,
	"npx vitest test/cart.test.ts:12":   `run_tests {"target":"test/cart.test.ts:12","root":TOP}`,
	"npx vitest e2e/login.spec.ts":      `run_tests {"target":"e2e/login.spec.ts","root":TOP}`,
	"cd nested && npx vitest inner":     `run_tests {"target":"inner.test.ts","root":NESTED}`,
	`npx vitest related src/cart.ts`:    `run_tests {"target":"src/cart.ts","root":TOP}`,
	`npm run unit -- src -t 'a > "b" $c'`: `run_tests {"target":"src","project":"unit",` +
		`"testName":"a > \"b\" $c","root":TOP}`,
	"npx vitest list --filesOnly test/": `list_tests {"path":"test","root":TOP}`,

	"npx vitest cart -u": cartWith(`"update":true`),
	"npm run utc cart":   cartWith(`"env":{"TZ":"UTC"}`),
	`export A='x y'; B='a*'b* C= env CI=1 npx vitest cart`:  cartWith(`"env":{"A":"x y","B":"a*b*","C":"","CI":"1"}`),
	"(export A=1); B=1 true || export C=1; npx vitest cart": cart + " + B=1 true || export C=1",
	"NODE_ENV=production npm run unit cart":                 cartWith(`"project":"unit"`),
	"timeout 2m timeout 90.5 npx vitest cart":               cartWith(`"timeout":"1m30.5s"`),
	"for i in a b c; do npx vitest cart; done":              cartWith(`"repeat":3`),
	"for i in {1..5}; do npm test cart | tail; done":        cartWith(`"repeat":5`),
	"for i in $(seq 1 10); do npx vitest cart; done":        cartWith(`"repeat":10`),

	"TZ=UTC npx vitest cart --mode unit -t 'a b' --no-isolate -u": "in the shell: TZ=UTC vitest-mcp run --cwd DIR " +
		"test/cart.test.ts --test-name 'a b' --update -- --mode unit --no-isolate",
	"npx vitest --project a --project b": "in the shell: vitest-mcp run --cwd DIR --project a --project b",

	"npm run cover": `analyze_coverage {"target":".","root":TOP}`,
	"npx vitest related src/cart.ts --coverage":       `analyze_coverage {"target":"src/cart.ts","root":TOP}`,
	"npm run cover -- --coverage.include=src/cart.ts": `analyze_coverage {"target":"src/cart.ts","root":TOP}`,
	"npx vitest --changed main --coverage":            `analyze_coverage {"changed":true,"base":"main","root":TOP}`,
	"npx vitest --changed --coverage":                 `analyze_coverage {"changed":true,"base":"HEAD","root":TOP}`,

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
	"npx vitest -u", "npx vitest -u cart", "npx vitest cart --update=new",
	"npm test -- --update", "npm run update", "npx vitest --ui", "npx vitest bench",
	"npx vitest init browser",
	"npx vitest --version", "npx vitest --help", "npx vitest list", "npx vitest related", "npx vitest --shard 1/2",
	"npx vitest --changed",
	"npx vitest -c other.config.ts", "npx vitest --reporter=json",
	"npx vitest@2 run",
	"npx vitest -t adds", "npx vitest nothing", "npx vitest cart:12", "npx vitest ..",
	"npx vitest --coverage test/cart.test.ts", "TZ=UTC npm run cover", "npx vitest list --filesOnly cart smoke",
	"npx vitest src/cart.ts", "npx vitest legacy", "npx vitest login", "npx vitest 'test/*.test.ts'",
	"npx vitest test/cart.test.ts:3 test/cart.test.ts", "cd missing && npm test", "true || npx vitest cart",
	"NODE_OPTIONS=--inspect npx vitest cart", "export PATH=/opt; npx vitest cart", "env LD_PRELOAD=a npx vitest cart",
	"env --unset=A npx vitest cart",
	"A=$B npx vitest cart", "A=1; npx vitest cart", "export A; npx vitest cart", "timeout -k 5 9 npx vitest cart",
	"for i in 1 2; do npx vitest cart || break; done", "for i in {1..999}; do npx vitest cart; done",
	"for f in a b; do npx vitest $f; done", "for i; do npx vitest cart; done", "for i in 1 2; do vitest cart --dom; done",
	"npx vitest cart && npx vitest -u", "npx vitest > out.txt", "npx vitest | tee out.txt", "out=$(npx vitest)",
	"npm test -w web", "pnpm -r test", "pnpm --filter web test", "npm run utc", "DEBUG=app npx vitest",
	"source .env && npm test",
	`npx vitest "$FILE"`, "cd $DIR && npm test", "for i in 1 2; do npm test; done",
	"npx vitest {1..99999999999}", "npx vitest 'open",
	"BYPASS_VITEST_HOOK=1 npm test", "export BYPASS_VITEST_HOOK=1; npm test", "env BYPASS_VITEST_HOOK=1 npx vitest",
	"BYPASS_VITEST_HOOK=1 cd web && npm test", strings.Repeat("(", 500_000),
	"ls" + strings.Repeat(" */*", maxGlobDirs) + "; npm test",
}

func withRoots(calls, dir string, d dialect) string {
	return strings.NewReplacer("TOP", strconv.Quote(dir), "WEB", strconv.Quote(filepath.Join(dir, "web")),
		"NESTED", strconv.Quote(filepath.Join(dir, "nested")), "DIR", d.quote(dir)).Replace(calls)
}

func cartWith(arguments string) string {
	return strings.Replace(cart, `"root"`, arguments+`,"root"`, 1)
}

func check(t *testing.T, tool string, d dialect, redirected map[string]string, passed []string) {
	t.Helper()
	dir := project(t)
	for command, want := range redirected {
		calls, steps, _ := strings.Cut(withRoots(want, dir, d), " + ")
		want := explain(strings.Split(calls, "\n"), strings.FieldsFunc(steps, func(r rune) bool { return r == '\n' }), d)
		if got := ask(t, tool, command, dir); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", command, got, want)
		}
	}
	for _, command := range passed {
		if got := ask(t, tool, command, dir); got != "" {
			t.Errorf("%.80s\nis refused: %s", command, got)
		}
	}
}

func TestBash(t *testing.T) { check(t, "Bash", bashDialect, redirected, passed) }

func TestABackslashEscapesExceptOnWindows(t *testing.T) {
	const command = `B=a\*b npx vitest cart`
	if runtime.GOOS == "windows" {
		check(t, "Bash", bashDialect, nil, []string{command})
	} else {
		check(t, "Bash", bashDialect, map[string]string{command: cartWith(`"env":{"B":"a*b"}`)}, nil)
	}
}

var redirectedInPowerShell = map[string]string{
	`npx vitest run .\test\cart.test.ts 2>&1 | Select-Object -Last 9`: cart,
	`& .\node_modules\.bin\vitest.cmd cart 2>$null`:                   cart,
	`Set-Location -Path .\test; npx vitest cart`:                      cart,
	`npx vitest cart -t \d+`:                                          cartWith(`"testName":"\\d+"`),
	`npx vitest cart -t "\d ""a""\"`:                                  cartWith(`"testName":"\\d \"a\"\\"`),
	`npm test -- cart --testNamePattern='it''s $5; a|b'`:              cartWith(`"testName":"it's $5; a|b"`),
	"$env:TZ = 'UTC'\r\n$Env:N=1; npx vitest cart":                    cartWith(`"env":{"N":"1","TZ":"UTC"}`),
	`dir .\src | sort && npx vitest cart`:                             cart + ` + dir .\src | sort`,
	`$env:A="it's"; npx vitest cart --mode unit`: `in the shell: $env:A='it''s'; vitest-mcp run --cwd DIR ` +
		`'test/cart.test.ts' '--' --mode unit`,
}

func TestPowerShell(t *testing.T) {
	check(t, "PowerShell", powerShellDialect, redirectedInPowerShell, []string{
		`$env:BYPASS_VITEST_HOOK=1; npm test`, `$env:BYPASS_VITEST_HOOK = "1"; npm test`,
		`$env:A=$b; npm test cart`, `$env:A=''; npm test cart`, `Set-Item Env:A 1; npm test cart`, `.\env.ps1; npm test`,
		`npx vitest cart -t "$name"`, "npx vitest cart -t a`tb", `npx vitest cart -t a,b`, `npx vitest cart -t 'a'b`,
		`npx vitest cart -t “a”`, `npx vitest @more`, `npx vitest cart > out.txt`, `npx vitest cart | Out-File a`,
		`npm test || npm test`, `npm test &`, `npm test |`, `npx vitest test\*.test.ts`, `# npm test`, `npx vitest 'open`,
	})
	if got := ask(t, "PowerShell", "npm test", project(t)); !strings.Contains(got, "put $env:BYPASS_VITEST_HOOK='1'; in") {
		t.Errorf("the way around the hook is not in PowerShell: %s", got)
	}
}

func TestTheShellsTimeLimitCountsIfItIsLongerThanTheServers(t *testing.T) {
	e := event{Cwd: project(t), ToolName: "Bash"}
	e.Input.Command = "npm test cart"
	for limit, want := range map[float64]string{120_000: cart, 600_000: cartWith(`"timeout":"10m0s"`)} {
		e.Input.Timeout = limit
		if got := redirect(e); !strings.Contains(got, withRoots(want, e.Cwd, bashDialect)) {
			t.Errorf("%v: %s", limit, got)
		}
	}
}

func TestNativePath(t *testing.T) {
	for _, c := range [][3]string{
		{"windows", "/c/Users/me", "C:/Users/me"}, {"windows", "/d", "D:/"}, {"windows", "/cygdrive/c/a", "C:/a"},
		{"windows", "/code/a", "/code/a"}, {"windows", `c\a`, "c/a"}, {"linux", "/c/a", "/c/a"},
	} {
		if got := nativePath(c[1], c[0]); got != c[2] {
			t.Errorf("%s on %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func FuzzRedirect(f *testing.F) {
	for command := range redirected {
		f.Add(command)
	}
	for command := range redirectedInPowerShell {
		f.Add(command)
	}
	dir := project(f)
	f.Fuzz(func(t *testing.T, command string) {
		ask(t, "Bash", command, dir)
		ask(t, "PowerShell", command, dir)
		for tool, d := range map[string]dialect{"Bash": bashDialect, "PowerShell": powerShellDialect} {
			if got := ask(t, tool, d.assign(bypassVariable, "1")+" "+command, dir); got != "" {
				t.Errorf("refused in spite of the bypass: %s", got)
			}
		}
	})
}
