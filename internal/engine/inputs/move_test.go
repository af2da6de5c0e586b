package inputs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// The first checkout is at one/app. In the files, ~ stands for the directory that holds everything.
func TestWhetherAnInputHoldsInAnotherCheckout(t *testing.T) {
	const deeper, beside, inside = "two/deep/copy", "one/copy", "one/app/.trees/copy"
	for name, c := range map[string]struct {
		input, second string
		files         map[string]string
		holds         bool
	}{
		"the same file":          {"file:~/one/app/src/a.ts", deeper, nil, true},
		"an edited file":         {"file:~/one/app/src/a.ts", deeper, map[string]string{deeper + "/src/a.ts": "two"}, false},
		"the checkout itself":    {"exists:~/one/app", deeper, nil, true},
		"a directory above":      {"exists:~/one", deeper, nil, true},
		"a listing":              {"dir:~/one/app/src", deeper, nil, true},
		"scope":                  {"scope:~/one/app/src", deeper, nil, true},
		"scope, in a worktree":   {"scope:~/one/app/src", inside, nil, true},
		"install":                {"install:~/one/app/src", deeper, nil, true},
		"install, in a worktree": {"install:~/one/app/src", inside, nil, true},
		"a package":              {"dependency:~/one/app/src\x00p", deeper, nil, true},
		"a name anywhere":        {"named:a", deeper, nil, true},
		"a generated file with the path": {"file:~/one/app/made.js", deeper, map[string]string{
			"one/app/made.js": "'~/one/app/src'", deeper + "/made.js": "'~/" + deeper + "/src'",
		}, true},
		"a snapshot with the path": {"file:~/one/app/a.snap", deeper, map[string]string{
			"one/app/a.snap": "~/one/app/src", deeper + "/a.snap": "~/one/app/src",
		}, false},
		"the root joined to itself": {"file:~/one/app/~/one/app", deeper, nil, true},
		"no folder above":           {"tree:~/one/__mocks__", deeper, nil, true},
		"nothing above":             {"stem:~/one/postcss.config", deeper, nil, true},
		"something above the new one": {
			"stem:~/one/postcss.config", deeper, map[string]string{"two/postcss.config.js": ""}, false,
		},
		"the outer checkout's config": {"file:~/one/tsconfig.json", inside, nil, true},
		"a neighbour of both":         {"file:~/one/data.txt", beside, map[string]string{"one/data.txt": ""}, true},
		"a neighbour of the first":    {"file:~/one/data.txt", deeper, map[string]string{"one/data.txt": ""}, false},
	} {
		all := filepath.ToSlash(testenv.TempDir(t))
		viewOf := func(dir string) *inputs.View {
			top := all + "/" + dir
			return inputs.NewView(checkout.Find(top, top, top+"/node_modules/vitest"), nil, inputs.Stamps{})
		}
		for _, dir := range []string{"one/app", c.second} {
			testenv.WriteFiles(t, all+"/"+dir, map[string]string{
				".git": dir, "src/a.ts": "one", "package.json": "{}", "tsconfig.json": `{"extends": "p/base.json"}`,
				"node_modules/p/base.json": "{}",
			})
		}
		for file, text := range c.files {
			testenv.WriteFiles(t, all, map[string]string{file: strings.ReplaceAll(text, "~", all)})
		}
		first, second, in := viewOf("one/app"), viewOf(c.second), inputs.Input(strings.ReplaceAll(c.input, "~", all))
		moved := second.NewMover(first.Checkout()).Seen([]inputs.Seen{{Input: in, Digest: first.Digest(in)}})
		if holds := second.FirstChange(moved) == ""; holds != c.holds {
			t.Errorf("%s: %v holds: %t", name, moved, holds)
		}
	}
}

func TestAPackageIsTheOneThatItsLinkLeadsTo(t *testing.T) {
	root := project(t)
	testenv.WriteFiles(
		t,
		root,
		map[string]string{"node_modules/.pnpm/p@1/index.js": "", "node_modules/.pnpm/p@2/index.js": ""},
	)
	digests := map[inputs.Digest]bool{}
	for _, target := range []string{".pnpm/p@1", ".pnpm/p@2", "p"} {
		os.Remove(root + "/node_modules/p")
		testenv.Symlink(t, target, root+"/node_modules/p")
		digests[newView(root, nil).Digest(inputs.Dependency(root+"/src", "p"))] = true
	}
	if len(digests) != 3 {
		t.Errorf("three links have %d digests", len(digests))
	}
}

func TestOnlySomeFieldsOfAManifestSteerImports(t *testing.T) {
	root := project(t)
	digestOf := func(manifest string) inputs.Digest {
		testenv.WriteFiles(t, root, map[string]string{"package.json": manifest})
		return newView(root, inputs.Stamps{}).Digest(inputs.Scope.Of(root + "/src"))
	}
	before := digestOf(`{"type": "module", "version": "1.0.0"}`)
	for manifest, changes := range map[string]bool{
		"\uFEFF" + `{"version": "2.0.0", "type": "module", "dependencies": {"p": "2"}}`: false,
		`{"type": "commonjs", "version": "1.0.0"}`:                                      true,
		`{"type": "module", "version": "1.0.0", "imports": {}}`:                         true,
		`{"type": "module", "version": "1.0.0",`:                                        true,
	} {
		if changed := digestOf(manifest) != before; changed != changes {
			t.Errorf("%s changes it: %t", manifest, changed)
		}
	}
}

func TestAHiddenDirectoryIsNotThere(t *testing.T) {
	root := project(t)
	view := newView(root, inputs.Stamps{})
	view.Hide(root + "/src/cache")
	before := view.Digest(inputs.Tree.Of(root + "/src"))
	testenv.WriteFiles(t, root, map[string]string{"src/cache/entry": ""})
	if view.Later().Digest(inputs.Tree.Of(root+"/src")) != before {
		t.Error("it was seen")
	}
}

func TestAWorkspacePackageOfAnotherCheckoutIsAnotherInstall(t *testing.T) {
	first, second := project(t), filepath.ToSlash(testenv.TempDir(t))
	testenv.Symlink(t, "../../config", first+"/node_modules/@acme/config")
	testenv.Symlink(t, first+"/node_modules", second+"/node_modules")
	digestIn := func(top string) inputs.Digest {
		place := checkout.Checkout{Root: top, Top: top, Modules: first + "/node_modules"}
		return inputs.NewView(place, nil, inputs.Stamps{}).Digest(inputs.Install.Of(top))
	}
	if digestIn(first) == digestIn(second) {
		t.Error("the link leads into the one checkout, and out of the other")
	}
	if os.Remove(first + "/node_modules/@acme/config"); digestIn(first) != digestIn(second) {
		t.Error("the same packages are another install")
	}
}
