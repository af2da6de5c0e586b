package gitdiff

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testenv.UnsetAmbient()
	os.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

// clone is a repository whose main branch holds the given files.
type clone struct {
	*testing.T
	dir string
}

func newClone(t *testing.T, files ...string) clone {
	t.Helper()
	c := clone{t, t.TempDir()}
	c.git("init", "-qb", "main")
	for _, name := range files {
		c.write(name, text(name))
	}
	c.commit()
	return c
}

// text is ten lines, of which the given ones are edited.
func text(name string, edited ...int) string {
	var b strings.Builder
	for line := 1; line <= 10; line++ {
		fmt.Fprintf(&b, "line %d of %q, edited: %t\n", line, name, slices.Contains(edited, line))
	}
	return b.String()
}

func (c clone) git(args ...string) string {
	c.Helper()
	cmd := exec.Command(testenv.Git(c), append([]string{
		"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always",
	}, args...)...)
	cmd.Dir = c.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c clone) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c clone) write(name, content string) {
	path := filepath.Join(c.dir, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o755))
	c.must(os.WriteFile(path, []byte(content), 0o644))
}

func (c clone) edit(name string, lines ...int) { c.write(name, text(name, lines...)) }
func (c clone) in(folder string) clone         { return clone{c.T, filepath.Join(c.dir, folder)} }

func (c clone) commit() {
	c.git("add", "-A")
	c.git("commit", "-qm", "step", "--allow-empty")
}

func (c clone) cloned(flags ...string) clone {
	other := clone{c.T, c.TempDir()}
	other.git(slices.Concat([]string{"clone", "-q"}, flags, []string{"file://" + filepath.ToSlash(c.dir), "."})...)
	return other
}

func (c clone) load(base string) *Change {
	c.Helper()
	change, err := Load(c.Context(), c.dir, base)
	c.must(err)
	return change
}

func (c clone) expect(base string, want ...string) *Change {
	c.Helper()
	change := c.load(base)
	var got []string
	for _, file := range change.Files {
		words := file.Path
		if file.OldPath != "" {
			words += " from " + file.OldPath
		}
		switch {
		case file.Deleted:
			words += " deleted"
		case file.Whole:
			words += " whole"
		case len(file.Lines) > 0:
			words += fmt.Sprint(" ", file.Lines)
		}
		got = append(got, words)
	}
	if !slices.Equal(got, want) {
		c.Errorf("changed files\n got %q\nwant %q", got, want)
	}
	return change
}

func (c clone) expectError(base, want string) {
	c.Helper()
	if _, err := Load(c.Context(), c.dir, base); err == nil || !strings.Contains(err.Error(), want) {
		c.Errorf("base %q gave %v, want an error with %q", base, err, want)
	}
}

func TestEveryKindOfWork(t *testing.T) {
	c := newClone(t, "committed.ts", "staged.ts", "unstaged.ts", "gone.ts", "same.ts", "shorter.ts")
	c.git("checkout", "-qb", "topic")
	c.edit("committed.ts", 1, 2, 9)
	c.write(".gitignore", "ignored.ts\n")
	c.commit()
	c.edit("staged.ts", 3)
	c.git("add", "-A")
	c.edit("unstaged.ts", 10)
	c.edit("same.ts")
	c.write("shorter.ts", strings.SplitAfterN(text("shorter.ts"), "\n", 2)[1])
	for _, name := range []string{"new.ts", "ignored.ts", "node_modules/a/index.js"} {
		c.write(name, "fresh\n")
	}
	want := []string{
		".gitignore whole", "committed.ts [[1 2] [9 9]]", "new.ts whole", "shorter.ts", "staged.ts [[3 3]]",
		"unstaged.ts [[10 10]]",
	}
	change := c.expect("main", want...)
	for line, want := range map[int]bool{1: true, 2: true, 3: false, 8: false, 9: true, 10: false} {
		if got := change.Find("committed.ts").Touches(line); got != want {
			t.Errorf("Touches(%d) = %t", line, got)
		}
	}
	c.must(os.Remove(filepath.Join(c.dir, "gone.ts")))
	c.expect("main", slices.Insert(want, 2, "gone.ts deleted")...)
}

func TestOldLine(t *testing.T) {
	c := newClone(t)
	c.write("a.ts", "1\n2\n3\n4\n5\n6\n7\n8\n")
	c.commit()
	c.write("a.ts", "2\n+\n+\n3\n6\n+\n+\n8\n")
	file := c.expect("main", "a.ts [[2 3] [6 7]]").Find("a.ts")
	for line, want := range map[int]int{1: 2, 4: 3, 5: 6, 8: 8} {
		if got := file.OldLine(line); got != want {
			t.Errorf("OldLine(%d) = %d, want %d", line, got, want)
		}
	}
}

func TestRenames(t *testing.T) {
	c := newClone(t, "a.ts", "b.ts", "c.ts", "kept.ts")
	c.git("mv", "a.ts", "moved a.ts")
	c.git("mv", "b.ts", "moved b.ts")
	c.write("moved b.ts", text("b.ts", 4))
	c.must(os.Remove(filepath.Join(c.dir, "c.ts")))
	c.write("lib/c.ts", text("c.ts", 5))
	c.git("rm", "-q", "--cached", "kept.ts")
	c.expect("main", "lib/c.ts from c.ts [[5 5]]", "moved a.ts from a.ts", "moved b.ts from b.ts [[4 4]]")
}

func TestAdded(t *testing.T) {
	c := newClone(t, "edited.ts", "forgotten.ts", "moved.ts")
	c.write("logo.png", "\x89PNG\x00one")
	c.commit()
	c.git("checkout", "-qb", "topic")
	c.edit("committed.ts")
	c.git("submodule", "add", "-q", newClone(t, "lib.ts").dir, "vendor")
	c.commit()
	c.write("intended.ts", "intended\n")
	c.git("add", "--intent-to-add", "intended.ts")
	c.write("untracked.ts", "untracked\n")
	c.edit("edited.ts", 1)
	c.write("logo.png", "\x89PNG\x00two")
	expectAdded := func(want ...string) {
		t.Helper()
		var got []string
		for _, file := range c.load("main").Files {
			if file.Added {
				got = append(got, file.Path)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("added %q, want %q", got, want)
		}
	}
	expectAdded(".gitmodules", "committed.ts", "intended.ts", "untracked.ts", "vendor/lib.ts")

	c.git("rm", "-q", "--cached", "forgotten.ts")
	c.edit("forgotten.ts", 1)
	c.must(os.Rename(filepath.Join(c.dir, "moved.ts"), filepath.Join(c.dir, "there.ts")))
	expectAdded(".gitmodules", "committed.ts", "intended.ts", "there.ts", "untracked.ts", "vendor/lib.ts")
}

func TestTopAndIgnored(t *testing.T) {
	library := newClone(t, "lib.ts")
	library.write(".gitignore", "built\n")
	library.commit()
	c := newClone(t, "app/a.ts", "lib/dist/tracked.js")
	c.write(".gitignore", "dist\n*.log\n")
	c.git("submodule", "add", "-q", library.dir, "sub module")
	c.commit()
	for _, name := range []string{
		"app/dist/a.js", "app/dist/deep/b.js", "app/x.log", "app/new/b.ts", "app/new/b.log", "app/new/dist/c.js",
		"app/logs/a.log", "lib/dist/built.js", "node_modules/p/index.js", "app/nested/a.ts", "sub module/built/lib.js",
	} {
		c.write(name, "fresh\n")
	}
	c.in("app/nested").git("init", "-q")

	change := c.in("app").expect("main", "new/b.ts whole")
	want := []string{
		"../lib/dist/built.js", "../node_modules", "../sub module/built",
		"dist", "logs", "nested", "new/b.log", "new/dist", "x.log",
	}
	if !slices.Equal(change.Ignored, want) {
		t.Errorf("ignored\n got %q\nwant %q", change.Ignored, want)
	}
	if top, err := filepath.EvalSymlinks(c.dir); err != nil || change.Top != filepath.ToSlash(top) {
		t.Errorf("top %q, want %q (%v)", change.Top, top, err)
	}
}

func TestNamesAndUserSettings(t *testing.T) {
	c := newClone(t, "größe.ts", "plan b/next step.ts", "新 [1].ts")
	c.write("plan b/logo b/x.png", "\x89PNG\x00one")
	c.commit()
	for name, value := range map[string]string{
		"diff.noprefix": "true", "diff.mnemonicPrefix": "true", "color.ui": "always", "diff.external": "false",
		"diff.renames": "false", "diff.context": "5", "diff.interHunkContext": "9", "diff.relative": "true",
		"core.quotePath": "false",
	} {
		c.git("config", name, value)
	}
	t.Setenv("GIT_DIFF_OPTS", "--unified=3")
	t.Setenv("GIT_EXTERNAL_DIFF", "false")
	c.edit("größe.ts", 2, 4)
	c.edit("plan b/next step.ts", 3)
	c.edit("新 [1].ts", 5)
	c.write("plan b/logo b/x.png", "\x89PNG\x00two")
	c.expect("main", "größe.ts [[2 2] [4 4]]", "plan b/logo b/x.png whole",
		"plan b/next step.ts [[3 3]]", "新 [1].ts [[5 5]]")
}

func TestLineEndsAndTextThatGitCallsBinary(t *testing.T) {
	c := newClone(t, "resaved.ts", "edited [1].ts", "generated.ts", "moved.ts")
	c.write(".gitattributes", "generated.ts -diff\n")
	c.write("zero.ts", "'\x00'\nold\n")
	c.commit()
	crlf := strings.NewReplacer("\n", "\r\n")
	c.write("resaved.ts", crlf.Replace(text("resaved.ts")))
	c.write("edited [1].ts", crlf.Replace(text("edited [1].ts", 7)))
	c.git("mv", "moved.ts", "there.ts")
	c.write("there.ts", crlf.Replace(text("moved.ts", 1)))
	c.edit("generated.ts", 2)
	c.write("zero.ts", "'\x00'\nnew\n")
	c.expect("main", "edited [1].ts [[7 7]]", "generated.ts [[2 2]]", "resaved.ts",
		"there.ts from moved.ts [[1 1]]", "zero.ts [[2 2]]")
}

func TestProjectInASubfolderOfAWorktreeInsideAHook(t *testing.T) {
	c := newClone(t, "apps/web/a.ts", "apps/web-admin/a.ts")
	tree := clone{t, filepath.Join(t.TempDir(), "tree")}
	c.git("worktree", "add", "-qb", "topic", tree.dir)
	tree.edit("apps/web/a.ts", 1)
	tree.edit("apps/web-admin/a.ts", 2)
	tree.edit("top.ts")
	t.Setenv("GIT_DIR", tree.git("rev-parse", "--absolute-git-dir"))
	tree.in("apps/web").expect("main", "../../top.ts whole", "../web-admin/a.ts [[2 2]]", "a.ts [[1 1]]")
}

func TestWhatTheBaseGainedIsNotTheChange(t *testing.T) {
	c := newClone(t, "ours.ts", "theirs.ts")
	c.git("branch", "topic")
	c.edit("theirs.ts", 1)
	c.commit()
	c.git("checkout", "-q", "topic")
	c.edit("ours.ts", 2)
	c.commit()
	c.expect("main", "ours.ts [[2 2]]")

	c.git("merge", "-q", "--no-commit", "main")
	c.expect("main", "ours.ts [[2 2]]")
	c.git("merge", "--abort")

	c.git("checkout", "-q", "--detach", "main")
	c.git("merge", "-qm", "as a pull request is checked out", "topic")
	c.expect("main", "ours.ts [[2 2]]")
}

func TestSubmodule(t *testing.T) {
	library, c := newClone(t, "lib.ts"), newClone(t, "a.ts")
	c.git("submodule", "add", "-q", library.dir, "vendor")
	c.commit()
	c.expect("main")
	c.in("vendor").edit("lib.ts", 1)
	c.expect("main", "vendor/lib.ts")
	c.in("vendor").commit()
	c.expect("main", "vendor/lib.ts")
}

func TestDefaultBase(t *testing.T) {
	origin := newClone(t, "a.ts")
	expectBase := func(c clone, want string) {
		t.Helper()
		if got := c.expect("").Base; got != want {
			t.Errorf("base %q, want %q", got, want)
		}
	}
	expectBase(origin, "main")
	origin.git("branch", "-m", "master")
	expectBase(origin, "master")
	origin.git("branch", "release")
	origin.git("checkout", "-qb", "trunk")

	c := origin.cloned()
	expectBase(c, "origin/trunk")
	c.git("remote", "set-head", "origin", "--delete")
	expectBase(c, "origin/master")
	commit := c.git("rev-parse", "HEAD")
	t.Setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA", commit)
	expectBase(c, commit)
	t.Setenv("GITHUB_BASE_REF", "release")
	expectBase(c, "origin/release")
	t.Setenv("GITHUB_BASE_REF", "unfetched")
	c.expectError("", "run `git fetch origin unfetched:refs/remotes/origin/unfetched`")
}

func TestRefusals(t *testing.T) {
	c := newClone(t, "a.ts")
	c.git("checkout", "-qb", "topic")
	c.write(".gitignore", "scratch\n")
	c.commit()
	c.expectError("mian", `"mian" is not a branch, tag or commit`)
	c.expectError("--all", `"--all" is not a branch, tag or commit`)
	c.cloned().expectError("main", "use --base origin/main")
	c.edit("scratch/a.ts")
	c.in("scratch").expectError("main", "ignores scratch")

	shallow := c.cloned("--depth=1", "--no-single-branch")
	shallow.expectError("origin/main", "run `git fetch --unshallow origin`")
	single := c.cloned("--depth=1")
	t.Setenv("GITHUB_ACTIONS", "true")
	single.expectError("origin/main",
		"run `git fetch --unshallow origin main:refs/remotes/origin/main`, or give actions/checkout `fetch-depth: 0`")
	single.git("fetch", "-q", "--unshallow", "origin", "main:refs/remotes/origin/main")
	single.expect("origin/main", ".gitignore whole")

	c.git("checkout", "-q", "--orphan", "island")
	c.expectError("main", "no commit")
	c.commit()
	c.expectError("main", "share no history")
	c.git("branch", "-D", "main")
	c.expectError("", "name one with --base")
	clone{t, t.TempDir()}.expectError("main", "not in a git repository")
}

func TestTheRepositoryIsLeftAsFound(t *testing.T) {
	c := newClone(t, "touched.ts", "old.ts")
	c.git("config", "core.splitIndex", "true")
	c.git("update-index", "--split-index")
	later := time.Now().Add(time.Hour)
	c.must(os.Chtimes(filepath.Join(c.dir, "touched.ts"), later, later))
	c.must(os.Rename(filepath.Join(c.dir, "old.ts"), filepath.Join(c.dir, "new.ts")))
	snapshot := func() map[string]string {
		files := map[string]string{}
		c.must(filepath.WalkDir(c.dir, func(path string, _ fs.DirEntry, err error) error {
			content, _ := os.ReadFile(path)
			files[path] = string(content)
			return err
		}))
		return files
	}
	before := snapshot()
	c.expect("main", "new.ts from old.ts")
	if !maps.Equal(before, snapshot()) {
		t.Error("a file in the repository changed")
	}
}
