package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

type files = map[string]string

// setUp runs a set-up twice in the folder "app" of a new home, and returns that folder and the edits of the first run.
func setUp(t *testing.T, s Setup, names string, before files) (string, []Edit) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	s.Project = filepath.Join(home, "work", "app")
	testenv.WriteFiles(t, s.Project, files{"package.json": "{}"})
	testenv.WriteFiles(t, s.Project, before)
	for name := range strings.FieldsSeq(names) {
		s.Clients = append(s.Clients, All[slices.Index(Names(), name)])
	}
	edits, err := s.Plan()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range edits {
		if err := e.Apply(); err != nil {
			t.Fatal(err)
		}
	}
	if again, err := s.Plan(); err != nil || slices.ContainsFunc(again, Edit.Needed) {
		t.Errorf("a second run would change something, or fails: %v", err)
	}
	return s.Project, edits
}

func TestInstructionsGoWhereTheyAreReadAndHideNothing(t *testing.T) {
	const block, imports = "the instructions", "an import of AGENTS.md"
	for _, c := range []struct {
		clients string
		before  files
		want    []string
	}{
		{"claude-code", nil, []string{"CLAUDE.md", block}},
		{"claude-code", files{"AGENTS.md": "a"}, []string{"AGENTS.md", block}},
		{"claude-code", files{"../AGENTS.md": "a"}, []string{"AGENTS.md", block}},
		{"claude-code", files{"AGENTS.md": "a", "../../.claude/CLAUDE.md": "c"}, []string{"AGENTS.md", block}},
		{"claude-code", files{"AGENTS.md": "a", "CLAUDE.md": "c"}, []string{"CLAUDE.md", block}},
		{"claude-code", files{"AGENTS.md": "a", ".claude/CLAUDE.md": "c"}, []string{".claude/CLAUDE.md", block}},
		{"claude-code codex", files{"AGENTS.md": "a", "CLAUDE.md": "See @AGENTS.md\r\n"}, []string{"AGENTS.md", block}},
		{"claude-code", files{"AGENTS.md": "a", "../CLAUDE.md": "c"}, []string{"AGENTS.md", block, "CLAUDE.md", imports}},
		{"claude-code", files{"AGENTS.md": "a", "CLAUDE.local.md": "c"}, []string{"AGENTS.md", block, "CLAUDE.md", imports}},
		{
			"claude-code", files{"AGENTS.md": "a", "CLAUDE.md": blockStart + "\nold\n" + blockEnd + "\n"},
			[]string{"AGENTS.md", block, "CLAUDE.md", imports},
		},
		{"claude-code cursor", nil, []string{"AGENTS.md", block}},
		{"codex", files{"AGENTS.md": "a", "AGENTS.override.md": "o"}, []string{"AGENTS.override.md", block}},
		{"gemini", files{"AGENTS.md": "a"}, []string{"GEMINI.md", block}},
		{
			"gemini", files{"AGENTS.md": "a", geminiSettings: `{"context": {"fileName": ["../X.md", "Y.md", "AGENTS.md"]}}`},
			[]string{"AGENTS.md", block},
		},
		{"gemini", files{"../../" + geminiSettings: `{"context": {"fileName": "Y.md"}}`}, []string{"Y.md", block}},
		{"zed", files{"AGENTS.md": "a", ".rules": "r"}, []string{".rules", block}},
		{"zed", files{"CLAUDE.md": "c", ".clinerules/a.md": "r"}, []string{"CLAUDE.md", block}},
	} {
		project, edits := setUp(t, Setup{Instructions: true}, c.clients, c.before)
		var got []string
		for _, e := range edits {
			if !strings.HasPrefix(e.Subject, "the server") {
				got = append(got, filepath.ToSlash(e.Path[len(project)+1:]), e.Subject)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with %v:\ngot  %q\nwant %q", c.clients, c.before, got, c.want)
		}
	}
}

func TestAByteOrderMarkStays(t *testing.T) {
	before := files{".codex/config.toml": "\uFEFF# é\r\n", ".mcp.json": "\uFEFF// é\r\n{}", "AGENTS.md": "\uFEFF# é\r\n"}
	project, _ := setUp(t, Setup{Instructions: true}, "codex claude-code", before)
	for name, old := range before {
		text, err := os.ReadFile(filepath.Join(project, name))
		got := string(text)
		if err != nil || !strings.HasPrefix(got, strings.TrimSuffix(old, "}")) || !strings.Contains(got, "vitest") ||
			strings.Count(got, "\n") != strings.Count(got, "\r\n") {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestTheHookIsOneLineForEveryShell(t *testing.T) {
	for command, want := range map[string]string{
		"vitest-mcp":                      "vitest-mcp hook",
		"/opt/$x/tool":                    "/opt/'$x'/tool hook",
		"C:/Users/Zoë Day/vitest-mcp.exe": "C:/Users/'Zoë Day'/vitest-mcp.exe hook",
		"C:/Users/O'Day/vitest-mcp.exe":   `C:/Users/"O'Day"/vitest-mcp.exe hook`,
	} {
		if _, edits := setUp(t, Setup{Hook: true, Command: command}, "", nil); edits[0].Content != want {
			t.Errorf("%s: got %s, want %s", command, edits[0].Content, want)
		}
	}
}
