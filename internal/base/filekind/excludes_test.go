package filekind

import "testing"

func TestDefaultExclude(t *testing.T) {
	for _, test := range []struct {
		file   string
		listed Listed
		want   string
	}{
		{"src/cart.ts", Listed{}, ""},
		{"src/mocks.ts", Listed{}, ""},
		{"src/cart.test.ts", Listed{}, "tests"},
		{"src/cart.spec-d.ts", Listed{}, "tests"},
		{"checks/cart.ts", Listed{AsTest: true}, "tests"},
		{"src/Cart.stories.tsx", Listed{}, "stories"},
		{"boot.ts", Listed{AsSetUp: true}, "set-up and config files"},
		{"src/__mocks__/db/rows.ts", Listed{}, "__mocks__ directories"},
		{"e2e/cart.test.ts", Listed{AsTest: true}, "e2e directories"},
	} {
		if got := DefaultExclude(test.file, test.listed); got != test.want {
			t.Errorf("%s, %+v: got %q, want %q", test.file, test.listed, got, test.want)
		}
	}
}
