package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func readmeOf(t *testing.T) (checkout, text string) {
	t.Helper()
	checkout = testenv.Must(t, testenv.Checkout)
	data, err := os.ReadFile(filepath.Join(checkout, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	return checkout, string(data)
}

// commandsIn returns the README's commands that start with the given word, without their comments.
func commandsIn(readme, word string) (commands [][]string) {
	for _, match := range regexp.MustCompile(`(?m)^(`+word+` [^#\n]*)`).FindAllStringSubmatch(readme, -1) {
		commands = append(commands, strings.Fields(match[1]))
	}
	return commands
}

func TestTheReadmeShowsWhatItsFirstCommandPrints(t *testing.T) {
	t.Parallel()
	checkout, readme := readmeOf(t)
	testenv.Must(t, testenv.Node)
	// The home directory stays, for the caches of Go and npm.
	env := append(testenv.WithoutAmbient(), "VITEST_MCP_CACHE_DIR="+t.TempDir())
	args := commandsIn(readme, "scripts/example")[0]
	testenv.SkipUnderWine(t, "bash")
	cmd := exec.Command("bash", args...)
	cmd.Dir, cmd.Env = checkout, env
	printed, err := cmd.Output()
	seconds := regexp.MustCompile(`\([\d.]+ s\)`)
	block := "```\n" + seconds.ReplaceAllString(string(printed), "") + "```"
	if err != nil || !strings.Contains(seconds.ReplaceAllString(readme, ""), block) {
		t.Errorf("%v; it prints:\n%s", err, printed)
	}
}

func TestTheReadmesCommandsWork(t *testing.T) {
	t.Parallel()
	checkout, readme := readmeOf(t)
	files := map[string]string{".gitignore": "node_modules\n"}
	for _, pattern := range []string{"*.ts", "src/*", "test/*"} {
		paths, _ := filepath.Glob(filepath.Join(checkout, "example", pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(checkout)+"/example/")] = string(text)
		}
	}
	dir, env := testenv.Project(t, testenv.DefaultMajor, files), testenv.Environ(t)
	succeed(t, dir, env, testenv.Git(t), "init", "-qb", "main")
	succeed(t, dir, env, "git", "add", ".")
	succeed(t, dir, env, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "base")
	commands := commandsIn(readme, "vitest-mcp")
	for _, command := range commands {
		succeed(t, dir, env, append([]string{testenv.Must(t, testenv.Binary)}, command[1:]...)...)
	}
	if len(commands) < 3 {
		t.Errorf("found only %q", commands)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	checkout, _ := readmeOf(t)
	pages, _ := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(checkout, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		links := regexp.MustCompile(`\]\(([^):#]+)(?:#([\w-]+))?\)`)
		for _, link := range links.FindAllStringSubmatch(string(text), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), link[1]))
			heading := regexp.MustCompile("(?im)^#+ \\W*" + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if err != nil || (link[2] != "" && !heading.Match(target)) {
				t.Errorf("%s has a dead link: %s", filepath.Base(page), link[0])
			}
		}
	}
}
