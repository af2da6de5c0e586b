package checkout_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
)

func at(top string) checkout.Checkout {
	return checkout.Checkout{Root: top, Top: top, Modules: top + "/node_modules"}
}

func TestFind(t *testing.T) {
	top := filepath.ToSlash(t.TempDir())
	testenv.WriteFiles(t, top, map[string]string{".git": "gitdir: elsewhere", "web/package.json": "{}"})
	got := checkout.Find(top+"/web", top+"/web", "/main/node_modules/.pnpm/vitest@4/node_modules/vitest")
	want := checkout.Checkout{Root: top + "/web", Top: top, IsRepository: true, Modules: "/main/node_modules"}
	if got != want {
		t.Errorf("got %+v", got)
	}
}

func TestWhatMoves(t *testing.T) {
	to := at("/new place")
	to.Modules = "/shared/node_modules"
	move := checkout.NewMove(at("/app"), to)
	for text, want := range map[string]string{
		"/app":                            "/new place",
		"file:/app/app/page.tsx":          "file:/new place/app/page.tsx",
		"web\x00ssr\x00/app/a.vue?vue":    "web\x00ssr\x00/new place/a.vue?vue",
		`{"path":"/app/a","of":"/app/b"}`: `{"path":"/new place/a","of":"/new place/b"}`,
		"/@fs/app/a.ts":                   "/@fs/new place/a.ts",
		"virtual:%2Fapp%2Fa":              "virtual:%2Fnew%20place%2Fa",
		"/app/node_modules/a/index.js":    "/shared/node_modules/a/index.js",
		"/application":                    "/application",
		"/app-old/a":                      "/app-old/a",
		"**/app/**":                       "**/app/**",
		"/srv/app/a":                      "/srv/app/a",
	} {
		if got := move.Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestAMovedPathIsTheSamePortableTextAndMovesBack(t *testing.T) {
	path := func(names ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(names), 1, 3), func(parts []string) string {
			return "/" + strings.Join(parts, "/")
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		tops := path("a", "ab", "work", "é x")
		from, to := at(tops.Draw(t, "from")), at(tops.Draw(t, "to"))
		rest := path("src", "node_modules", "x.ts").Draw(t, "rest")
		moved := checkout.NewMove(from, to).Text("file:" + from.Top + rest)
		if moved != "file:"+to.Top+rest || checkout.NewMove(to, from).Text(moved) != "file:"+from.Top+rest {
			t.Fatalf("moved to %q", moved)
		}
		if here, there := from.Portable()(from.Top+rest), to.Portable()(to.Top+rest); here != there {
			t.Fatalf("%q and %q", here, there)
		}
	})
}

func TestAnImportOfAPackageIsTheSameWhereverThePackagesLie(t *testing.T) {
	linked := at("/worktree")
	linked.Modules = "/app/node_modules"
	own, shared := at(
		"/app",
	).Portable()(
		`import("/node_modules/a")`,
	), linked.Portable()(
		`import("/@fs/app/node_modules/a")`,
	)
	if own != shared {
		t.Errorf("%q and %q", own, shared)
	}
}

func TestAllReachesEveryFieldOnce(t *testing.T) {
	type inner struct{ Path string }
	type outer struct {
		ByKey        map[inner][]*inner
		Bytes        []byte
		Special      []int
		First, Again *inner
	}
	build := func(top string, special int) *outer {
		shared := &inner{top + "/c"}
		return &outer{map[inner][]*inner{{top}: {{top + "/a"}}}, []byte(`"` + top + `/b"`), []int{special}, shared, shared}
	}
	got := build("/app", 1)
	checkout.NewMove(at("/app"), at("/app/worktree")).All(got, func(pointer any) bool {
		numbers, isSpecial := pointer.(*[]int)
		if isSpecial {
			(*numbers)[0]++
		}
		return isSpecial
	})
	if !reflect.DeepEqual(got, build("/app/worktree", 2)) {
		t.Errorf("got %+v", got)
	}
}

func TestWhichGlobsCouldMatchInTheCheckoutsOwnPath(t *testing.T) {
	for _, c := range []struct {
		top, glob string
		want      bool
	}{
		{"/home/a/shop", "src/**", false},
		{"/home/a/src/shop", "src/**", true},
		{"/home/a/mysrc", "src/**", true},
		{"/home/a/lib/shop", "{src,lib}/**/*.ts", true},
		{"/home/a/shop", "**/*.{test,spec}.?(c|m)[jt]s?(x)", false},
		{"/home/a/tests", "**/test?(s)/**", true},
		{"/home/a/shop", "@(home|lib)/**", true},
		{"/home/a/shop", "**", false},
		{"/home/a/shop", "/home/a/shop/setup.ts", false},
	} {
		if got := at(c.top).CouldMatch(c.glob); got != c.want {
			t.Errorf("%s in %s: %t", c.glob, c.top, got)
		}
	}
}

func TestOddCharacters(t *testing.T) {
	for top, want := range map[string]string{"/a/b-c_d.e": "", "/my work/(old)/a b": " ()", "/café/日本": "é"} {
		if got := at(top).OddCharacters(); got != want {
			t.Errorf("%s has %q", top, got)
		}
	}
}
