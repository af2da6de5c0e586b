package inputs_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

func newView(root string, stamps inputs.Stamps, env ...string) *inputs.View {
	place := checkout.Checkout{Root: root, Top: root}
	return inputs.NewView(place, inputs.NewEnvironment(place, env, []byte("key")), stamps)
}

func project(t *testing.T) string {
	t.Helper()
	root := filepath.ToSlash(testenv.TempDir(t))
	testenv.WriteFiles(t, root, map[string]string{
		"src/cart.ts":    "one",
		"src/deep/a.txt": "a",
		"tsconfig.json": "\uFEFF{ // bases\n" +
			"\"extends\": [\"./config/base\", \"@acme/tsconfig\"], \"references\": [{\"path\": \"./app\"}],}",
		"config/base.json":                          `{"extends": "../tsconfig.json"}`,
		"app/tsconfig.json":                         "{}",
		"node_modules/@acme/tsconfig/tsconfig.json": "{}",
	})
	return root
}

func TestWhatChangesAnInput(t *testing.T) {
	for _, c := range []struct {
		input, written string
		changes        bool
	}{
		{"file:/src/cart.ts", "src/cart.ts", true},
		{"file:/src/cart.ts", "src/other.ts", false},
		{"file:/new/missing.txt", "new/missing.txt", true},
		{"exists:/src/cart.ts", "src/cart.ts", false},
		{"exists:/src/flag", "src/flag", true},
		{"exists:/src/flag", "src/flag.txt", false},
		{"dir:/src", "src/other.ts", true},
		{"dir:/src", "src/cart.ts", false},
		{"configs:/src", "src/other.ts", false},
		{"configs:/src", "src/tsconfig.json", true},
		{"tree:/src", "src/deep/a.txt", true},
		{"tree:/src", "src/deep/node_modules/p/a.txt", true},
		{"package:/src", "src/node_modules/p/a.txt", true},
		{"package:/app", "src/cart.ts", false},
		{"absent:/src/left", "src/left/a.txt", true},
		{"mode:/src/cart.ts", "src/cart.ts", false},
		{"stem:/src/cart", "src/cart.js", true},
		{"stem:/src/cart", "src/cart/index.ts", true},
		{"stem:/src/cart", "src/cart.test.ts", false},
		{"named:cart", "lib/cart.ts", true},
		{"named:cart", "lib/other.ts", false},
		{"scope:/src/deep", "src/package.json", true},
		{"scope:/src/deep", "config/base.json", true},
		{"scope:/src/deep", "app/tsconfig.json", true},
		{"scope:/src/deep", "node_modules/@acme/tsconfig/tsconfig.json", true},
		{"scope:/src/deep", "node_modules/@acme/new/index.js", false},
		{"install:/src/deep", "node_modules/@acme/new/index.js", true},
		{"install:/src/deep", "node_modules/.package-lock.json", true},
		{"install:/src/deep", "node_modules/.modules.yaml", false},
		{"install:/src/deep", "package-lock.json", false},
		{"install:/src/deep", ".nvmrc", true},
		{"install:/src/deep", "src/node_modules/.vite/results.json", false},
		{"dependency:/src/deep\x00@acme/tsconfig", "src/node_modules/@acme/tsconfig/a.js", true},
		{"dependency:/src/deep\x00@acme/tsconfig", "node_modules/@acme/new/a.js", false},
		{"dependency:/src/deep\x00new", "node_modules/new/a.js", true},
		{"owndir:/src", "src/node_modules/p/a.js", false},
		{"owndir:/src", "src/other.ts", true},
		{"scope:/src/deep", "README.md", false},
	} {
		root := project(t)
		in := inputs.Input(strings.Replace(c.input, ":/", ":"+root+"/", 1))
		before := newView(root, inputs.Stamps{})
		digest := before.Digest(in)
		testenv.WriteFiles(t, root, map[string]string{c.written: "two"})
		if changed := before.Later().Digest(in) != digest; changed != c.changes {
			t.Errorf("writing %s changes %s: %t, want %t", c.written, c.input, changed, c.changes)
		}
	}
}

// awaitTick returns once the file system's own clock has gone on by more than a tick.
func awaitTick(t *testing.T) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "clock")
	for until := time.Now().Add(inputs.Tick); ; {
		testenv.WriteFiles(t, filepath.Dir(file), map[string]string{"clock": "now"})
		if info, err := os.Stat(file); err != nil || info.ModTime().After(until) {
			return
		}
	}
}

func TestLinksAndModes(t *testing.T) {
	repoint := func(root string) error {
		return errors.Join(os.Remove(root+"/middle"), os.Symlink("app", root+"/middle"))
	}
	chmod := func(root string) error { return os.Chmod(root+"/src/cart.ts", 0o555) }
	for _, c := range []struct {
		input   string
		edit    func(root string) error
		changes bool
	}{
		{"file:/config/link/cart.ts", repoint, true},
		{"exists:/config/link", repoint, true},
		{"stem:/config/link", repoint, true},
		{"links:/config", repoint, true},
		{"tree:/config", repoint, true},
		{"links:/src", repoint, false},
		{"mode:/src/cart.ts", chmod, true},
		{"tree:/config", chmod, true},
		{"file:/src/cart.ts", chmod, false},
	} {
		root := project(t)
		testenv.Symlink(t, "src", root+"/middle")
		testenv.Symlink(t, "../middle", root+"/config/link")
		in := inputs.Input(strings.Replace(c.input, ":/", ":"+root+"/", 1))
		before := newView(root, inputs.Stamps{})
		digest := before.Digest(in)
		if err := c.edit(root); err != nil {
			t.Fatal(err)
		}
		if changed := before.Later().Digest(in) != digest; changed != c.changes {
			t.Errorf("%s changes: %t", c.input, changed)
		}
	}
}

func TestTheClockHoldsForItsQuarterOfAnHourButNotInCI(t *testing.T) {
	clock := []inputs.Input{inputs.Clock.Of("")}
	synctest.Test(t, func(t *testing.T) {
		view, inCI := newView("", nil), newView("", nil, "CI=true")
		seen := view.Settle(clock, time.Now(), view.Later())
		if inCI.Settle(clock, time.Now(), inCI.Later())[0].Digest != 0 {
			t.Error("it is known in CI")
		}
		for _, step := range []struct {
			wait  time.Duration
			holds bool
		}{{14 * time.Minute, true}, {time.Minute, false}} {
			<-time.After(step.wait) // on the bubble's clock, which starts at midnight
			if holds := view.Later().FirstChange(seen) == ""; holds != step.holds {
				t.Errorf("at %s it holds: %t", time.Now(), holds)
			}
		}
	})
}

func TestADotenvFileDependsOnTheVariablesThatItNames(t *testing.T) {
	root := project(t)
	testenv.WriteFiles(t, root, map[string]string{".env": "\uFEFFFIRST=1\r\nexport URL=${HOST}/x"})
	in := inputs.Dotenv.Of(root + "/.env")
	for variable, changes := range map[string]bool{"FIRST=2": true, "URL=2": true, "HOST=2": true, "OTHER=2": false} {
		changed := newView(root, inputs.Stamps{}).Digest(in) != newView(root, inputs.Stamps{}, variable).Digest(in)
		if changed != changes {
			t.Errorf("%s changes it: %t", variable, changed)
		}
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	root, stamps := project(t), inputs.Stamps{}
	file, longAgo := root+"/src/cart.ts", time.Unix(1e9, 0)
	write := func(text string) {
		testenv.WriteFiles(t, root, map[string]string{"src/cart.ts": text})
		if err := os.Chtimes(file, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	write("one")
	awaitTick(t)
	newView(root, stamps).Digest(inputs.File.Of(file))
	first := stamps[file].Content
	if write("two"); first == 0 || newView(root, stamps).Digest(inputs.File.Of(file)) == first {
		t.Error("the old stamp was trusted")
	}
}

func TestSettleKnowsOnlyWhatWasAtRest(t *testing.T) {
	root := project(t)
	quiet, undone := inputs.File.Of(root+"/tsconfig.json"), inputs.File.Of(root+"/src/cart.ts")
	late := inputs.File.Of(root + "/late.txt")
	view := newView(root, inputs.Stamps{})
	view.Digest(quiet)
	view.Digest(undone)
	began := time.Now()
	awaitTick(t)
	testenv.WriteFiles(t, root, map[string]string{"src/cart.ts": "one", "late.txt": "first seen after the run"})
	seen := view.Settle([]inputs.Input{quiet, undone, late, inputs.File.Of("/dev/urandom")}, began, view.Later())
	for i, s := range seen {
		if known := s.Digest != 0; known != (i == 0) {
			t.Errorf("%s is known: %t", s.Input, known)
		}
	}
}

func TestEnvironmentDigests(t *testing.T) {
	base := []string{"SECRET=1", "VITE_A=1", "SHLVL=1"}
	for _, c := range []struct {
		input   inputs.Input
		added   string
		changes bool
	}{
		{"env:SECRET", "SECRET=2", true},
		{"env:UNSET", "UNSET=", true},
		{"env:SECRET", "SECRET_TOO=1", false},
		{"envprefix:VITE_", "VITE_B=1", true},
		{"envprefix:NODE_", "NODE_AUTH_TOKEN=1", false},
		{"envnames:", "SECRET=2", false},
		{"envnames:", "NEW=1", true},
		{"envnames:", "OLDPWD=/", false},
	} {
		before, after := newView("", nil, base...), newView("", nil, append(base[:3:3], c.added)...)
		if changed := before.Digest(c.input) != after.Digest(c.input); changed != c.changes {
			t.Errorf("%s changes %s: %t", c.added, c.input, changed)
		}
	}
	digestUnder := func(key string) inputs.Digest {
		var nowhere checkout.Checkout
		return inputs.NewView(nowhere, inputs.NewEnvironment(nowhere, base, []byte(key)), nil).Digest("env:SECRET")
	}
	if digestUnder("one") == digestUnder("two") {
		t.Error("a value's digest does not depend on the key")
	}
}

func TestWhichVariablesEveryTestDependsOn(t *testing.T) {
	ambient := func(pairs ...string) inputs.Digest {
		return inputs.NewEnvironment(checkout.Checkout{}, pairs, nil).Ambient()
	}
	for pair, want := range map[string]bool{
		"TZ=UTC": true, "DEBUG=app": true, "DEBUG_DEPTH=1": true, "TERM=dumb": true,
		"TERM=xterm": false, "DEBUGINFOD_URLS=": false, "SECRET=1": false,
	} {
		if counts := ambient(pair) != ambient(); counts != want {
			t.Errorf("%s counts: %t", pair, counts)
		}
	}
}

// Each act happens during a run, before the view's first look at the input.
func TestWhatDuringARunIsNoChange(t *testing.T) {
	const file = "/app/src/cart.ts"
	write := func(name string) func(string, *inputs.View) error {
		return func(top string, _ *inputs.View) error { return os.WriteFile(top+name, []byte("one"), 0o644) }
	}
	for name, c := range map[string]struct {
		input   string
		act     func(top string, view *inputs.View) error
		settled bool
	}{
		"a rewrite by someone else": {"file:" + file, write(file), false},
		"a rewrite that was seen": {"file:" + file, func(top string, view *inputs.View) error {
			defer view.Excuse([]string{top + file})
			return write(file)(top, view)
		}, true},
		"a hard link elsewhere": {"file:" + file, func(top string, _ *inputs.View) error {
			return os.Link(top+file, top+"/store/link")
		}, true},
		"an old file linked in its place": {"file:" + file, func(top string, _ *inputs.View) error {
			return errors.Join(os.Remove(top+file), os.Link(top+"/store/old", top+file))
		}, false},
		"a new file above the root, for one that is missing": {"file:/tsconfig.json", write("/other"), true},
		"a new file above the root, for a listing":           {"dir:/", write("/other"), false},
		"a new file in the root, for one that is missing":    {"file:/app/tsconfig.json", write("/app/other"), false},
	} {
		top := filepath.ToSlash(testenv.TempDir(t))
		testenv.WriteFiles(t, top, map[string]string{file[1:]: "one", "store/old": "two"})
		awaitTick(t)
		view, began := newView(top+"/app", inputs.Stamps{}), time.Now()
		if err := c.act(top, view); err != nil {
			t.Fatal(err)
		}
		in := inputs.Input(strings.Replace(c.input, ":/", ":"+top+"/", 1))
		if settled := inputs.Unsettled(view.Settle([]inputs.Input{in}, began, view.Later())) == ""; settled != c.settled {
			t.Errorf("%s: settled is %t", name, settled)
		}
	}
}

func TestOnlyAVersionThatTheUserGaveSvelteKitCounts(t *testing.T) {
	yieldsOf := func(key, value string) inputs.Digest {
		yields := inputs.Yields{}
		yields.SetConfigs(newView("", nil).Env(), map[string]string{"": ""}, map[string]map[string]string{"": {key: value}})
		return yields[inputs.Defined("", key)]
	}
	const version, earlier, later = "__SVELTEKIT_APP_VERSION__", "'1800000000000'", "'1800000000001'"
	if yieldsOf(version, earlier) != yieldsOf(version, later) {
		t.Error("the time of the start counts")
	}
	if yieldsOf(version, "'1.0'") == yieldsOf(version, "'1.1'") || yieldsOf("BUILT", earlier) == yieldsOf("BUILT", later) {
		t.Error("a value of the user's does not count")
	}
}
