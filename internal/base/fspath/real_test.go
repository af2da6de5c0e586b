package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// diskOf holds the given paths, and takes two for the same if fold makes them equal. It counts its listings.
func diskOf(fold func(string) string, listings *int, paths ...string) disk {
	find := func(path string) int {
		return slices.IndexFunc(paths, func(stored string) bool { return fold(stored) == fold(filepath.ToSlash(path)) })
	}
	return disk{
		sameFile: func(a, b string) bool { return find(a) >= 0 && find(a) == find(b) },
		names: func(dir string) (names []string) {
			*listings++
			for _, path := range paths {
				if filepath.Dir(path) == dir {
					names = append(names, filepath.Base(path))
				}
			}
			return names
		},
	}
}

func TestSpellingWhereCaseIsIgnored(t *testing.T) {
	asMacOS := func(path string) string { return strings.ReplaceAll(strings.ToLower(path), "e\u0301", "\u00e9") }
	d := diskOf(asMacOS, new(int),
		"/Users", "/Users/Shop", "/Users/Shop/README", "/Users/Shop/cart.ts", "/Users/\u00c4rger", "/Users/Cafe\u0301",
		"/Users/2024", "/Users/2024/Q1")
	for typed, want := range map[string]string{
		"/":                        "/",
		"/Users/Shop/cart.ts":      "/Users/Shop/cart.ts",
		"/users/SHOP/Cart.TS":      "/Users/Shop/cart.ts",
		"/users/shop/readme":       "/Users/Shop/README",
		"/users/2024/q1":           "/Users/2024/Q1",
		"/users/\u00e4rger":        "/Users/\u00c4rger",
		"/users/caf\u00e9":         "/Users/Cafe\u0301",
		"/users/shop/Missing/A.ts": "/Users/Shop/Missing/A.ts",
	} {
		if got := filepath.ToSlash(d.spell(filepath.FromSlash(typed))); got != want {
			t.Errorf("%q is spelled %q, want %q", typed, got, want)
		}
	}
}

func TestSpellingWhereCaseCountsListsNothing(t *testing.T) {
	listings := 0
	d := diskOf(func(path string) string { return path }, &listings, "/home", "/home/shop", "/home/SHOP")
	for _, path := range []string{"/home/shop", "/home/SHOP", "/home/Shop"} {
		if got := filepath.ToSlash(d.spell(filepath.FromSlash(path))); got != path || listings > 0 {
			t.Errorf("%q is spelled %q, after %d listings", path, got, listings)
		}
	}
}

func TestReal(t *testing.T) {
	top := testenv.TempDir(t)
	want := filepath.Join(top, "Shöp")
	if err := os.Mkdir(want, 0o755); err != nil {
		t.Fatal(err)
	}
	testenv.Symlink(t, "Shöp", filepath.Join(top, "link"))
	t.Chdir(filepath.Join(top, "link"))
	for _, path := range []string{".", want, filepath.Join(top, "link")} {
		if got, err := Real(path); got != want || err != nil {
			t.Errorf("Real(%q) = %q, %v; want %q", path, got, err, want)
		}
	}
	if _, err := Real("missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}
