package recorded

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

// Golden compares text with a file in the calling package's testdata. UPDATE_GOLDEN=1 rewrites the file instead.
func Golden(tb testing.TB, name, got string) {
	tb.Helper()
	path := filepath.Join("testdata", name)
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	if difference := diff.Diff(path, want, "got", []byte(got)); difference != nil {
		tb.Errorf("%s\nIf this is right, run the test with UPDATE_GOLDEN=1.", difference)
	}
}
