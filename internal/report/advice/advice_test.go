package advice

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func TestPathForANewTestFollowsTheProject(t *testing.T) {
	for _, test := range []struct{ source, tests, want string }{
		{"src/a/tax.ts", "", "src/a/tax.test.ts"},
		{"src/a/tax.ts", "src/b/cart.spec.ts src/main.ts", "src/a/tax.spec.ts"},
		{"src/a/tax.ts", "src/b/__tests__/cart.ts", "src/a/__tests__/tax.ts"},
		{"src/a/tax.ts", "src/__tests__/cart.test.ts", "src/a/__tests__/tax.test.ts"},
		{"src/a/tax.ts", "test/cart.test.ts test/user.test.ts", "test/tax.test.ts"},
		{"src/a/index.ts", "test/cart.test.ts", "test/a.test.ts"},
		{"src/a/tax.ts", "tests/b/cart.test.ts tests/c/user.test.ts", "tests/a/tax.test.ts"},
		{"src/a/tax.ts", "test/unit/a/cart.test.ts test/e2e/x.test.ts test/e2e/y.test.ts", "test/unit/a/tax.test.ts"},
		{"src/a/tax.ts", "test/unit/cart.test.ts", "test/unit/tax.test.ts"},
		{"src/Tax.vue", "src/cart.test.js", "src/Tax.test.js"},
		{"src/Tax.tsx", "src/a.test.ts src/b.test.ts src/C.test.tsx", "src/Tax.test.tsx"},
		{"pkg/b/src/tax.ts", "pkg/a/src/x.spec.ts pkg/a/src/y.spec.ts pkg/b/test/z.test.ts", "pkg/b/test/tax.test.ts"},
		{"pkg/b/src/tax.ts", "pkg/a/test/x.test.ts", "pkg/b/test/tax.test.ts"},
	} {
		got := New("", strings.Fields(test.tests)).For(Source{Path: test.source})
		if got.TestFile != test.want || !got.IsNew {
			t.Errorf("%s among %s: got %+v, want %s", test.source, test.tests, got, test.want)
		}
	}
}

func TestAFileAtTheConventionalPathIsNotNew(t *testing.T) {
	got := New("", []string{"src/tax.test.ts"}).For(Source{Path: "src/tax.ts"})
	if got.TestFile != "src/tax.test.ts" || got.IsNew {
		t.Errorf("got %+v", got)
	}
}

func TestTheTestFileToExtend(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{
		"c.test.ts": "total([]); total([], {}); freeshipping()",
		"d.test.ts": "expect(shipping('DE'))",
	})
	body := func(name string) istanbul.Range {
		return istanbul.Range{Start: istanbul.Position{Line: 1 + slices.Index([]string{"total", "shipping"}, name)}}
	}
	source := Source{Path: "src/cart.ts", Called: true}
	for _, name := range []string{"shipping", "total", "total"} {
		source.Gaps = append(source.Gaps, gaps.Gap{Entry: name, Within: body(name)})
	}
	calling := func(test string, direct bool, hits int64, names ...string) Reach {
		calls := map[istanbul.Range]int64{}
		for _, name := range names {
			calls[body(name)] = hits
		}
		return Reach{Test: test, Direct: direct, Calls: calls}
	}
	for name, test := range map[string]struct {
		reaching             []Reach
		forFile, forShipping string
	}{
		"the nearest with the same name": {
			[]Reach{{Test: "a.test.ts", Direct: true}, {Test: "legacy/cart.test.ts"}, {Test: "test/Cart.spec.ts"}},
			"test/Cart.spec.ts", "test/Cart.spec.ts",
		},
		"a direct import": {[]Reach{{Test: "a.test.ts"}, {Test: "b.test.ts", Direct: true}}, "b.test.ts", "b.test.ts"},
		"the one that calls the gap's function": {
			[]Reach{calling("a.test.ts", true, 1, "shipping"), calling("b.test.ts", true, 1, "total", "parse")},
			"b.test.ts", "a.test.ts",
		},
		"the one that calls it most often": {
			[]Reach{calling("a.test.ts", true, 1, "shipping"), calling("b.test.ts", true, 5, "shipping")},
			"b.test.ts", "b.test.ts",
		},
		"the one whose text calls it": {
			[]Reach{{Test: "a.test.ts"}, {Test: "c.test.ts"}, {Test: "d.test.ts"}},
			"c.test.ts", "d.test.ts",
		},
		"not one whose text calls another function of that name": {
			[]Reach{calling("a.test.ts", false, 1, "shipping"), calling("d.test.ts", true, 1, "total")},
			"d.test.ts", "a.test.ts",
		},
		"of two that run it, the one whose text calls it": {
			[]Reach{calling("a.test.ts", true, 9, "shipping", "total"), calling("d.test.ts", false, 1, "shipping")},
			"a.test.ts", "d.test.ts",
		},
		"of two with the same name, the one that runs it": {
			[]Reach{calling("cart.test.ts", true, 0), calling("e2e/cart.test.ts", false, 1, "shipping", "total")},
			"e2e/cart.test.ts", "e2e/cart.test.ts",
		},
		"its own test, and not one that runs it in passing": {
			[]Reach{calling("cart.test.ts", true, 1, "total"), calling("a.test.ts", false, 1, "shipping")},
			"cart.test.ts", "cart.test.ts",
		},
		"the file's test, where another is no better": {
			[]Reach{calling("a.test.ts", true, 5, "shipping"), calling("b.test.ts", true, 1, "shipping", "total")},
			"b.test.ts", "b.test.ts",
		},
		"none that merely loads it": {[]Reach{calling("a.test.ts", false, 0)}, "src/cart.test.ts", "src/cart.test.ts"},
	} {
		source.Reaching = test.reaching
		if got := New(root, nil).For(source); got.TestFile != test.forFile || got.ForGap[0] != test.forShipping {
			t.Errorf("%s: got %+v", name, got)
		}
	}

	// A private function is called by the name of the export that leads to it.
	source.Gaps = []gaps.Gap{{Entry: "total", Export: "shipping", Within: body("total")}}
	own := &istanbul.File{Functions: []istanbul.Function{{Loc: body("total"), Hits: 1}}}
	source.Reaching = []Reach{{Test: "c.test.ts", Coverage: own}, {Test: "d.test.ts", Coverage: own}}
	if got := New(root, nil).For(source); got.TestFile != "d.test.ts" {
		t.Errorf("a private function: got %+v", got)
	}
	source.Gaps[0].Within, source.Gaps[0].Via = istanbul.Range{}, []string{"shipping()"}
	if got := New(root, nil).For(source); got.TestFile != "d.test.ts" {
		t.Errorf("a private function that was never called: got %+v", got)
	}
}
