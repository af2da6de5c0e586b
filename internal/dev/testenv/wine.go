package testenv

import (
	"os"
	"testing"
)

// UnderWine reports whether scripts/test-wine runs this test.
func UnderWine() bool { return os.Getenv("UNDER_WINE") != "" }

// SkipUnderWine skips a test that needs what Wine lacks. It still runs on Windows itself.
func SkipUnderWine(tb testing.TB, lacks string) {
	tb.Helper()
	if UnderWine() {
		tb.Skip("Wine lacks " + lacks)
	}
}
