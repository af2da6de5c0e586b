package effects_test

import (
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

var place = effects.Place{
	Root: "/tmp/app", SystemTemps: []string{"/tmp", "/private/tmp"}, DriverTemps: []string{"/tmp/driver"},
	Addresses: []netip.Addr{netip.MustParseAddr("192.0.2.7")}, HasBrowser: true,
	FindPackage: func(_, name string) string {
		return map[string]string{"linked": "/tmp/app/node_modules/linked"}[name]
	},
}

// parse reads effects written as "KIND TARGET by A,B", with a semicolon between them and ~ for the root.
func parse(text string) []effects.Effect {
	var list []effects.Effect
	for each := range strings.SplitSeq(strings.ReplaceAll(text, "~", place.Root), "; ") {
		what, by, hasCallers := strings.Cut(each, " by ")
		kind, target, _ := strings.Cut(what, " ")
		e := effects.Effect{Kind: effects.Kind(kind), Target: target}
		if hasCallers {
			e.By = strings.Split(by, ",")
		}
		list = append(list, e)
	}
	return list
}

func words(list []inputs.Input) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), place.Root, "~")
}

// judgeTest leaves out the inputs that every test file has.
func judgeTest(config *facts.Config, run effects.TestRun) effects.Verdict {
	run.Spec = testrun.Spec{File: place.Root + "/a.test.ts"}
	if run.Environment == "" {
		run.Environment = "node"
	}
	given := effects.JudgeTest(place, &facts.Config{}, effects.TestRun{Spec: run.Spec}).Inputs
	v := effects.JudgeTest(place, config, run)
	v.Inputs = sets.Filter(v.Inputs, func(in inputs.Input) bool { return !slices.Contains(given, in) })
	return v
}

func TestWhatATestFileDoes(t *testing.T) {
	const uuid = "/tmp/1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed"
	for _, c := range []struct {
		effects, inputs, unrepeatable string
		shares                        bool
	}{
		{effects: "read ~/a.txt; list ~/d; tree ~/t; check ~/x", inputs: "dir:~/d exists:~/x file:~/a.txt tree:~/t"},
		{effects: "mode ~/bin; times ~/out", inputs: "mode:~/bin stamp:~/out"},
		{effects: "check ~/node_modules/p/i.js; load ~/node_modules/p/i.js", inputs: "file:~/node_modules/p/i.js"},
		{effects: "check ~/fixture/node_modules/p", inputs: "exists:~/fixture/node_modules/p"},
		{effects: "load ~/lib/a.cjs", inputs: "file:~/lib/a.cjs scope:~/lib"},
		{effects: "env HOME", inputs: "env:HOME yield:the set-up's value for HOME"},
		{effects: "envnames", inputs: "envnames: yield:which variables the set-up sets"},
		{effects: "envnames by execa,.; env HOME by execa,.; envnames by node:child_process"},
		{
			effects: "envnames by debug,express",
			inputs:  "envprefix:DEBUG_ envprefix:debug_ yield:which variables the set-up sets",
		},
		{effects: "define VERSION", inputs: "yield:the resolved config's VERSION"},
		{effects: "machine networkInterfaces; read /proc/self/maps", inputs: "machine:system network:"},
		{effects: "rewrite ~/api.txt", inputs: "file:~/api.txt", shares: true},
		{effects: "inject port", inputs: "yield:the provided value port"},
		{effects: "machine hostname", inputs: "machine:name"},
		{effects: "machine cpus; machine getuid", inputs: "machine:cores machine:user"},
		{
			effects: "env npm_package_version",
			inputs:  "file:~/package.json yield:the set-up's value for " + variable("npm_package_version"),
		},
		{effects: "read /tmp/driver/module; write /dev/null"},

		{effects: "clock by .", inputs: "clock:"},
		{effects: "clock by dayjs", inputs: "clock:"},
		{effects: "clock uptime by pino", inputs: "clock:"},
		{effects: "clock by jsdom; clock by @vitest/runner; clock by react-dom; clock by pino; clock"},

		{effects: "mkdtemp /tmp/own-a; create /tmp/own-a/f; read /tmp/own-a/f; write /tmp/own-a"},
		{effects: "create " + uuid + "; read /private" + uuid + "; write /private" + uuid},
		{effects: "mkdtemp /private/tmp/own-a; read /tmp/own-a/f; create //./nul/"},
		{effects: "check " + uuid + "; create " + uuid + "; write " + uuid},
		{effects: "create /tmp/fixed; read /tmp/fixed/a; write /tmp/fixed", inputs: "absent:/tmp/fixed", shares: true},
		{
			effects: "write /tmp/fixed; create /tmp/fixed", inputs: "absent:/tmp/fixed",
			unrepeatable: "writes ../fixed", shares: true,
		},
		{effects: "mkdtemp /tmp/own-a; read /tmp/own-ab/f", inputs: "file:/tmp/own-ab/f"},
		{effects: "create ~/out by fs-extra,.", unrepeatable: "writes out (through fs-extra)", shares: true},
		{effects: "mkdtemp ~/own-a", unrepeatable: "writes own-a"},
		{effects: "create ~/a.snap by @vitest/snapshot", unrepeatable: "writes a.snap (through @vitest/snapshot)"},

		{effects: "bind :0; listen :4100; lookup localhost; connect localhost:4100; connect ::1:4100"},
		{effects: "bind :3000; listen :3000; connect 127.0.0.1:3000", shares: true},
		{effects: "mkdtemp /tmp/own-a; bind /tmp/own-a/s; listen /tmp/own-a/s; connect /tmp/own-a/s"},
		{
			effects:      "listen :4100; connect localhost:5432 by pg",
			unrepeatable: "connects to localhost:5432 (through pg)", shares: true,
		},
		{effects: "listen :443; connect example.com:443", unrepeatable: "connects to example.com:443", shares: true},
		{effects: "listen :::4100; lookup 192.0.2.7; connect 192.0.2.7:4100"},
		{effects: "listen 127.0.0.1:4100; connect 192.0.2.7:4100", unrepeatable: "connects to 192.0.2.7:4100", shares: true},
		{effects: "listen :::4100; connect 192.0.2.8:4100", unrepeatable: "connects to 192.0.2.8:4100", shares: true},
		{effects: "connect localhost:80; refused localhost:80", inputs: "refusal:localhost:80"},
		{effects: "connect :80; refused :80; accepted :80", unrepeatable: "connects to :80", shares: true},
		{effects: "connect 192.0.2.8:80; refused 192.0.2.8:80", unrepeatable: "connects to 192.0.2.8:80", shares: true},
		{effects: "lookup example.com", unrepeatable: "looks up the host example.com", shares: true},

		{effects: "process /usr/bin/git by execa,.", unrepeatable: "starts the program git (through execa)", shares: true},
		{effects: "command sh by .", unrepeatable: "starts the program sh", shares: true},
		{effects: "thread by .", unrepeatable: "starts a thread that cannot be followed", shares: true},
		{
			effects: "addon ~/node_modules/sharp/s.node", inputs: "file:~/node_modules/sharp/s.node",
			unrepeatable: "loads the native module sharp", shares: true,
		},
		{effects: "addon ~/node_modules/bcrypt/b.node", inputs: "file:~/node_modules/bcrypt/b.node"},
		{effects: "addon node:wasi", unrepeatable: "loads the native module node:wasi", shares: true},
		{effects: "mkdtemp /tmp/own-a; database /tmp/own-a/a.db"},
		{effects: "database ~/seed.db", unrepeatable: "opens the database seed.db", shares: true},
		{effects: "database", unrepeatable: "has SQLite reach a file", shares: true},
		{effects: "watch ~/src", unrepeatable: "watches src", shares: true},
		{effects: "missed", unrepeatable: "has Node import a file that is not there", shares: true},
		{effects: "glob ~/*", unrepeatable: "searches with fs.glob", shares: true},
	} {
		v := judgeTest(&facts.Config{}, effects.TestRun{Effects: parse(c.effects)})
		if words(v.Inputs) != c.inputs || v.Unrepeatable != c.unrepeatable || v.Shares != c.shares {
			t.Errorf("%s:\n got %q, %q, %t\nwant %q, %q, %t",
				c.effects, words(v.Inputs), v.Unrepeatable, v.Shares, c.inputs, c.unrepeatable, c.shares)
		}
	}
}

func TestWhatStandsInForEffectsThatNoProbeSees(t *testing.T) {
	late := map[string][]effects.Effect{"": parse("read ~/any.ts"), "/lib/other.ts": parse("read ~/other.ts")}
	for name, c := range map[string]struct {
		config facts.Config
		module facts.Module
		inputs string
	}{
		"nothing":       {},
		"a late import": {module: facts.Module{LoadsLate: true}, inputs: "file:~/any.ts"},
		"import.meta": {
			module: facts.Module{PassesMeta: true}, inputs: "envnames: yield:which variables the set-up sets",
		},
		"a hook": {config: facts.Config{Hooks: []string{"onConsoleLog"}}, inputs: "yield:the set-up"},
		"a computed name": {
			module: facts.Module{Computed: true},
			inputs: "file:~/any.ts tree:/__mocks__ tree:/lib/__mocks__ yield:the set-up",
		},
	} {
		c.module.File = "/lib/a.ts"
		v := judgeTest(&c.config, effects.TestRun{Modules: []*facts.Module{&c.module}, LateLookups: late})
		if words(v.Inputs) != c.inputs {
			t.Errorf("%s: %q, want %q", name, words(v.Inputs), c.inputs)
		}
	}
}

func TestACustomEnvironmentIsKeptIfItWasSeenToLoad(t *testing.T) {
	if v := judgeTest(&facts.Config{}, effects.TestRun{Environment: "nuxt"}); v.Unrepeatable == "" {
		t.Error("it is kept without probes")
	}
	early := parse("envnames by vitest; command ldd by vite; read ~/env.js by node:loader; env MODE by nuxt,vitest")
	for i := range early {
		early[i].Early = true
	}
	v := judgeTest(&facts.Config{}, effects.TestRun{Environment: "nuxt", SawEnvironment: true, Effects: early})
	if words(v.Inputs) != "env:MODE file:~/env.js yield:the set-up's value for MODE" || v.Unrepeatable != "" {
		t.Errorf("%q, %q", words(v.Inputs), v.Unrepeatable)
	}
}

func TestAUserVouchesForTheOutsideWorldAlone(t *testing.T) {
	for list, want := range map[string]string{
		"connect db:5432; command git; database ~/a.db": "",
		"connect db:5432; write ~/out":                  "writes out",
		"connect db:5432; glob ~/*":                     "searches with fs.glob",
	} {
		v := judgeTest(&facts.Config{}, effects.TestRun{Effects: parse(list), Vouched: true})
		if v.Unrepeatable != want || v.Unseen != "connects to db:5432" {
			t.Errorf("%s: %q and %q", list, v.Unrepeatable, v.Unseen)
		}
	}
}

func TestOnlyCommandsCanBeRepeated(t *testing.T) {
	for list, want := range map[string]bool{"command git by .": false, "command git by .; process git by execa,.": true} {
		if v := effects.NewMainProcess(place).Start(parse(list)); v.Unseen == "" || v.BeyondCommands != want {
			t.Errorf("%s: %q, %t", list, v.Unseen, v.BeyondCommands)
		}
	}
}

func TestWhatTheSetupDoes(t *testing.T) {
	for _, c := range []struct{ effects, inputs, unseen string }{
		{effects: "read ~/seed.txt by .; env PORT by vite,.", inputs: "file:~/seed.txt env:PORT"},
		{effects: "read ~/package.json by vite; env DEBUG by obug,vite; check ~/x by node:loader"},
		{effects: "read ~/lazy.cjs by node:loader; read ~/.env.test by vite", inputs: "file:~/lazy.cjs file:~/.env.test"},
		{
			effects: "list ~ by vitest; list ~/packages by fdir,vitest; list ~/src by tsconfck",
			inputs:  "owndir:~/packages configs:~/src",
		},
		{effects: "read ~/node_modules/.cache/a by jiti,.; read /proc/cpuinfo by ."},
		{effects: "read ~/node_modules/.cache/a by .", inputs: "file:~/node_modules/.cache/a"},
		{effects: "read ~/.postcssrc.json by vite", inputs: "file:~/.postcssrc.json"},
		{effects: "mkdtemp /tmp/db-a by .; read /tmp/db-a/f by ."},
		{effects: "times ~/page by kit; times ~/types by kit; rewrite ~/types by kit", inputs: "stamp:~/page file:~/types"},
		{effects: "clock by vite; clock by .", inputs: "clock:"},
		{effects: "process node by tinypool,vitest; process esbuild by esbuild,@vitejs/plugin-vue; process ldd by @swc/core"},
		{
			effects: "thread by vite,@vitejs/plugin-vue; addon ~/node_modules/@swc/core-linux/s.node by @swc/core",
			inputs:  "file:~/node_modules/@swc/core-linux/s.node",
		},
		{effects: "process dart by sass-embedded,vite; process chromium by playwright-core; envnames by playwright-core"},
		{effects: "command C:/nodejs/node.exe by rollup,node:loader; process sh by vite,vite-tsconfig-paths"},
		{effects: "command git by my-plugin,rollup", unseen: "starts the program git (through my-plugin)"},
		{effects: "process dart by sass-embedded,my-plugin", unseen: "starts the program dart (through sass-embedded)"},
		{effects: "process chrome by playwright-core,.", unseen: "starts the program chrome (through playwright-core)"},
		{effects: "build Rolldown by rolldown,vite,vitest,vitest-mcp; build Vite by vite,vitest"},
		{effects: "process node by tinyexec,.", unseen: "starts the program node (through tinyexec)"},
		{effects: "build Vite by vite,.", unseen: "builds with Vite (through vite)"},
		{effects: "build esbuild by tsup,.", unseen: "builds with esbuild (through tsup)"},
		{effects: "thread by piscina,.", unseen: "starts a thread that cannot be followed (through piscina)"},
		{effects: "database ~/a.db by .", unseen: "opens the database a.db"},
		{effects: "missed by node:loader", unseen: "has Node import a file that is not there"},
		{effects: "connect db:5432", unseen: "connects to db:5432"},
	} {
		v := effects.NewMainProcess(place).Setup(parse(c.effects))
		if words(v.SetupInputs) != c.inputs || v.Unseen != c.unseen {
			t.Errorf("%s:\n got %q, %q\nwant %q, %q", c.effects, words(v.SetupInputs), v.Unseen, c.inputs, c.unseen)
		}
	}
}

func TestWhatATestFileFoundInPlace(t *testing.T) {
	for list, want := range map[string]string{
		"read ~/api; write ~/api":              "file:~/api",
		"write ~/api; read ~/api":              "",
		"check ~/out; write ~/out; list ~/out": "",
		"check ~/built; list ~/pages":          "exists:~/built dir:~/pages",
	} {
		if got := words(judgeTest(&facts.Config{}, effects.TestRun{Effects: parse(list)}).Found); got != want {
			t.Errorf("%s: %q, want %q", list, got, want)
		}
	}
}

func TestAllThatAStartLooksAtInTheProjectCounts(t *testing.T) {
	list := parse("read ~/routes.js by vite; check ~/setup.js by vitest; read ~/node_modules/p/a by vite; check ~ by vite")
	if got := words(effects.NewMainProcess(place).Start(list).SetupInputs); got != "file:~/routes.js exists:~/setup.js" {
		t.Error(got)
	}
}

func TestWhatAGlobalSetupLeavesInACacheIsWritten(t *testing.T) {
	list := parse("create ~/node_modules/.cache/db by fs-extra,.; create ~/node_modules/.vite/a by vite,.")
	if got := effects.NewMainProcess(place).GlobalSetup(list).Unrepeatable; !strings.Contains(got, ".cache/db") {
		t.Error(got)
	}
}

func TestWhoseInputAReadDuringATransformIs(t *testing.T) {
	for _, c := range []struct{ effects, own, setup string }{
		{effects: "read ~/a.css by vite; list ~/pages by fdir,vite; check ~/x by vite", own: "file:~/a.css owndir:~/pages"},
		{effects: "declare ~/css/tokens.less", own: "dir:~/css file:~/css/tokens.less"},
		{effects: "read ~/data.txt by my-plugin,vite", setup: "file:~/data.txt"},
		{effects: "clock by my-plugin"},
	} {
		v := effects.NewMainProcess(place).Transform("\x00virtual", parse(c.effects))
		if words(v.Inputs) != c.own || words(v.SetupInputs) != c.setup {
			t.Errorf("%s: %q and %q, want %q and %q", c.effects, words(v.Inputs), words(v.SetupInputs), c.own, c.setup)
		}
	}
}

func TestWhatDecidesAnImport(t *testing.T) {
	for _, c := range []struct{ specifier, resolved, inputs string }{
		{"./a", "~/src/a.ts", "scope:~/src stem:~/src/a"},
		{"./a.js", "~/src/a.ts", "scope:~/src stem:~/src/a stem:~/src/a.js"},
		{"./a", "~/src/a/index.ts", "scope:~/src/a stem:~/src/a stem:~/src/a/index"},
		{"./gone", "", "manifest:~/src/gone/package.json stem:~/src/gone stem:~/src/gone/index"},
		{"absent", "", "dependency:~/src\x00absent scope:~/src"},
		{"/@fs~/lib/b.ts", "~/lib/b.ts", "scope:~/lib stem:~/lib/b"},
		{"file://~/l%20b/b.ts", "~/l b/b.ts", "scope:~/l b stem:~/l b/b"},
		{"zod", "~/node_modules/zod/index.js", "manifest:~/node_modules/zod/package.json"},
		{"linked/x", "~/lib/x.ts", "links:~/node_modules/linked scope:~/lib stem:~/lib/x"},
		{"linked", "", "package:~/node_modules/linked"},
		{"#db", "~/lib/db.ts", "links:~ scope:~/lib stem:~/lib/db"},
		{"virtual:x", "\x00virtual:x", ""},
	} {
		spell := strings.NewReplacer("~", place.Root).Replace
		lookup := effects.Effect{
			Kind:     effects.Resolve,
			Target:   spell(c.specifier),
			Importer: spell("~/src/main.ts"),
			Resolved: spell(c.resolved),
		}
		if got := words(effects.NewMainProcess(place).Transform("\x00", []effects.Effect{lookup}).Inputs); got != c.inputs {
			t.Errorf("%s to %q: %q, want %q", c.specifier, c.resolved, got, c.inputs)
		}
	}
}

func TestWhichProjectsAreRecorded(t *testing.T) {
	config := &facts.Config{Abilities: facts.Abilities{Recording: true}}
	for want, project := range map[string]facts.Project{
		"":                            {Pool: "threads", NodeFlags: "--max-old-space-size=4096"},
		"it runs in the pool workerd": {Pool: "workerd"},
		"it runs in the pool vmForks, which this Node cannot follow": {Pool: "vmForks", Isolated: true},
		"it runs in a browser": {Browser: true},
		"Node preloads a module or a file of variables for it": {
			Pool: "forks", Isolated: true, NodeFlags: "-r dotenv/config",
		},
	} {
		if got := effects.WhyNotRecorded(config, project); got != want {
			t.Errorf("%+v: %q, want %q", project, got, want)
		}
	}
}

// variable returns a variable's name as an input has it. Windows knows no letter case in one.
func variable(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}
