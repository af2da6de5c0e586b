package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func refusal(line string) string {
	root := newRootCommand()
	root.SetArgs(strings.Fields(line))
	if err := root.Execute(); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return first
	}
	return ""
}

func TestAMistakeNamesWhatWasMeant(t *testing.T) {
	for line, want := range map[string]string{
		"test":                      "unknown command \"test\"; did you mean `vitest-mcp run`?",
		"test src --coverage":       "unknown command \"test\"; did you mean `vitest-mcp run`?",
		"help test":                 "did you mean `vitest-mcp run`?",
		"wacth":                     "did you mean `vitest-mcp run --watch`?",
		"covrage":                   "did you mean `vitest-mcp coverage`?",
		"rnu":                       "did you mean `vitest-mcp run`?",
		"a.ts":                      "did you mean `vitest-mcp run a.ts` or `vitest-mcp coverage a.ts`?",
		"bench":                     `unknown command "bench"`,
		"--run":                     "did you mean `vitest-mcp run`?",
		"run --coverage.enabled":    "did you mean `vitest-mcp coverage`?",
		"run --run":                 "leave it out",
		"run --wacth":               "unknown flag: --wacth; did you mean --watch?",
		"run -watch":                "did you mean --watch?",
		"run -w":                    "did you mean --watch?",
		"run --reporter=json":       "did you mean --format?",
		"run --testName x":          "did you mean --test-name?",
		"test-server --update":      "did you mean --update-snapshots?",
		"coverage -t x":             "--test-name is a flag of run",
		"mutate --watch":            "--watch is a flag of coverage, run, serve, test-server",
		"coverage --bail 1":         "unknown flag: --bail; Vitest's own flags go after --",
		"report --bail 1":           "unknown flag: --bail",
		"coverage --coverage.all":   "Vitest's own flags go after --",
		"coverage --format nothing": "html or junit",
	} {
		if got := refusal(line); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestEveryFlagIsFoundFromASlip(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			name := flag.Name
			for _, slip := range []string{name[1:], name + "x", name[1:2] + name[:1] + name[2:]} {
				if got := refusal(cmd.Name() + " --" + slip); !strings.Contains(got, "did you mean --"+name) {
					t.Errorf("%s --%s: got %q", cmd.Name(), slip, got)
				}
			}
		})
	}
}

func TestWhatIsSuggestedExists(t *testing.T) {
	root := newRootCommand()
	root.InitDefaultVersionFlag()
	for word, meant := range otherCommands {
		cmd, rest, _ := root.Find(strings.Fields(meant))
		if err := cmd.ParseFlags(rest); err != nil || (cmd == root && len(cmd.Flags().Args()) > 0) {
			t.Errorf("%s: %s is refused: %v", word, meant, err)
		}
	}
	for name, meant := range otherFlags {
		if len(ownersOf(root, meant)) == 0 {
			t.Errorf("%s: no command has --%s", name, meant)
		}
	}
}
