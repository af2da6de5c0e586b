package inputs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

func newView(root string, stamps inputs.Stamps, env ...string) *inputs.View {
	return inputs.NewView(root, inputs.NewEnvironment(env, []byte("key")), stamps)
}

func project(t *testing.T) string {
	t.Helper()
	root := filepath.ToSlash(t.TempDir())
	testenv.WriteFiles(t, root, map[string]string{
		"src/cart.ts": "one", "src/deep/a.txt": "a",
		"tsconfig.json":                             "\uFEFF{ // bases\n\"extends\": [\"./config/base\", \"@acme/tsconfig\"], \"references\": [{\"path\": \"./app\"}],}",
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
		{"stem:/src/cart", "src/cart.js", true},
		{"stem:/src/cart", "src/cart/index.ts", true},
		{"stem:/src/cart", "src/cart.test.ts", false},
		{"named:cart", "lib/cart.ts", true},
		{"named:cart", "lib/other.ts", false},
		{"scope:/src/deep", "src/package.json", true},
		{"scope:/src/deep", "config/base.json", true},
		{"scope:/src/deep", "app/tsconfig.json", true},
		{"scope:/src/deep", "node_modules/@acme/tsconfig/tsconfig.json", true},
		{"scope:/src/deep", "node_modules/@acme/new/index.js", true},
		{"scope:/src/deep", "node_modules/.package-lock.json", true},
		{"scope:/src/deep", "src/node_modules/.vite/results.json", false},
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

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	root, stamps := project(t), inputs.Stamps{}
	file, longAgo := root+"/src/cart.ts", time.Unix(1e9, 0)
	write := func(text string) inputs.Digest {
		testenv.WriteFiles(t, root, map[string]string{"src/cart.ts": text})
		if err := os.Chtimes(file, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
		for clear(stamps); len(stamps) == 0; time.Sleep(5 * time.Millisecond) {
			newView(root, stamps).Digest(inputs.File.Of(file))
		}
		return stamps[file].Content
	}
	first := write("one")
	kept := inputs.Stamps{file: stamps[file]}
	if second := write("two"); second == first || newView(root, kept).Digest(inputs.File.Of(file)) != second {
		t.Error("the old stamp was trusted")
	}
}

func TestSettleKnowsOnlyWhatWasAtRest(t *testing.T) {
	root := project(t)
	quiet, undone, late := inputs.File.Of(root+"/tsconfig.json"), inputs.File.Of(root+"/src/cart.ts"), inputs.File.Of(root+"/late.txt")
	view := newView(root, inputs.Stamps{})
	view.Digest(quiet)
	view.Digest(undone)
	began := time.Now()
	time.Sleep(30 * time.Millisecond) // more than a tick of the file system's clock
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
		{"envnames:", "SECRET=2", false},
		{"envnames:", "NEW=1", true},
		{"envnames:", "OLDPWD=/", false},
	} {
		if changed := newView("", nil, base...).Digest(c.input) != newView("", nil, append(base[:3:3], c.added)...).Digest(c.input); changed != c.changes {
			t.Errorf("%s changes %s: %t", c.added, c.input, changed)
		}
	}
	if inputs.NewEnvironment(base, []byte("one")).Digest("env:SECRET") == inputs.NewEnvironment(base, []byte("two")).Digest("env:SECRET") {
		t.Error("a value's digest does not depend on the key")
	}
}
