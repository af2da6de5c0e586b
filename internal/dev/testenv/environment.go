package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/ci"
)

// Environ returns an environment for the product: this process's, with [Node] on PATH and [PrivateDirs], and
// without the ambient variables.
func Environ(tb testing.TB) []string {
	tb.Helper()
	Must(tb, Node)
	inherited := slices.DeleteFunc(WithoutAmbient(), func(variable string) bool {
		return strings.HasPrefix(variable, "XDG_") // Those lead out of the private home.
	})
	return append(inherited, PrivateDirs(tb)...)
}

// WithoutAmbient returns this process's environment without the ambient variables.
func WithoutAmbient() []string { return slices.DeleteFunc(os.Environ(), isAmbient) }

// UnsetAmbient removes the ambient variables from this process. It is for the TestMain of a package whose tests call
// the product's code directly, so that they see the same in a CI job as at a desk.
func UnsetAmbient() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); isAmbient(variable) {
			_ = os.Unsetenv(name) // The name is valid, since it is set.
		}
	}
}

// isAmbient reports whether a NAME=VALUE pair is one through which a CI service, a coding agent or a terminal would
// change what the product does, or git, or Vitest.
func isAmbient(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	alone := map[string]string{name: value}
	return ci.Detect(func(name string) string { return alone[name] }) ||
		slices.ContainsFunc(ambientPrefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

var ambientPrefixes = []string{"CI_", "GIT_", "GITHUB_", "GITLAB_", "VITEST", "CLAUDE", "NO_COLOR=", "FORCE_COLOR="}

// PrivateDirs returns NAME=VALUE pairs that give the product an empty home, cache and temp directory of its own, and
// git none of the machine's settings.
func PrivateDirs(tb testing.TB) []string {
	tb.Helper()
	home, cache, temp := tb.TempDir(), tb.TempDir(), tb.TempDir()
	return []string{
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + filepath.Join(home, "AppData", "Roaming"),
		"LOCALAPPDATA=" + filepath.Join(home, "AppData", "Local"),
		"GIT_CONFIG_NOSYSTEM=1", // That of Git for Windows converts line ends.
		"VITEST_MCP_CACHE_DIR=" + cache,
		"TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp,
	}
}
