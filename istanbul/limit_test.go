package istanbul

import (
	"strings"
	"testing"
)

func TestTheSizeLimitHoldsForEachFileAndNotTheirSum(t *testing.T) {
	file := func(padding int) string {
		return `"a.js":{"statementMap":{},"hash":"` + strings.Repeat("0", padding) + `"}`
	}
	ignore := func(*File) error { return nil }
	if err := read(strings.NewReader("{"+strings.Repeat(file(600_000)+",", 4)+file(0)+"}"), 1<<20, ignore); err != nil {
		t.Error(err)
	}
	err := read(strings.NewReader("{"+file(0)+","+file(2<<20)+"}"), 1<<20, ignore)
	if err == nil || !strings.Contains(err.Error(), "over the limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}
