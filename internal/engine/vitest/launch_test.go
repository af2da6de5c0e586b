package vitest

import (
	"slices"
	"strings"
	"testing"
)

func TestFlagsThatCannotBePassedOn(t *testing.T) {
	for flags, want := range map[string]string{
		"--mode unit --coverage.include src --no-isolate -t shard --retry=2": "",
		"--mode unit --shard=1/2":  "--shard",
		"--output-file.json a":     "--output-file",
		"--coverage.reporter=lcov": "--format and --output",
		"--inspect-brk":            "--inspect-brk",
		"-tu x":                    "run --update",
		"-c other.config.ts":       "--vitest-config",
	} {
		err := CheckFlags(strings.Fields(flags))
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}

func TestVariablesOfACall(t *testing.T) {
	got, err := Variables(map[string]string{"TZ": "UTC", "NODE_ENV": "a=b", "DB_PATH": ""})
	if want := []string{"DB_PATH=", "NODE_ENV=a=b", "TZ=UTC"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, name := range []string{
		"NODE_OPTIONS", "node_options", "Path", "LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "NODE_PATH", "ESBUILD_BINARY_PATH",
		"GIT_SSH_COMMAND", "A=B", "", "NODE_OPTIONS\n",
	} {
		if _, err := Variables(map[string]string{name: "x"}); err == nil {
			t.Errorf("%q is admitted", name)
		}
	}
	if _, err := Variables(map[string]string{"A": "\x00"}); err == nil {
		t.Error("a NUL is admitted")
	}
}
