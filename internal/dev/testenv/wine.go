package testenv

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

var errWine = errors.New("under Wine there is no")

// UnderWine reports whether scripts/test-wine runs this test.
func UnderWine() bool { return os.Getenv("UNDER_WINE") != "" }

// SkipUnderWine skips a test that needs what Wine lacks. It still runs on Windows itself.
func SkipUnderWine(tb testing.TB, lacks string) {
	tb.Helper()
	if UnderWine() {
		tb.Skip("Wine lacks " + lacks)
	}
}

// unlessShortOrWine is [unlessShort] for a program that scripts/test-wine does not install.
func unlessShortOrWine(name string, get func() (string, error)) (string, error) {
	if UnderWine() {
		return "", fmt.Errorf("%w %s", errWine, name)
	}
	return unlessShort(get)
}
