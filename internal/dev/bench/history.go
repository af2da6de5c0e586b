package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

// A history makes checkouts of a project's commits, with its dependencies installed. It only reads the project.
type history struct {
	// top is the repository, and folder the project's place in it.
	top, folder string
	// patch is a file to apply to each commit, or "".
	patch string
	// modules are the repository's node_modules folders, and extras other paths that git does not track. All start at
	// top.
	modules, extras []string
	linkModules     bool
}

// A commit is replayed against its parent. The oldest has none.
type commit struct{ id, parent string }

func (c commit) String() string { return c.id[:8] }

// gitSettings keep the user's hooks and identity out of the clones.
var gitSettings = []string{
	"GIT_CONFIG_COUNT=4",
	"GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0=" + os.DevNull,
	"GIT_CONFIG_KEY_1=commit.gpgSign", "GIT_CONFIG_VALUE_1=false",
	"GIT_CONFIG_KEY_2=user.name", "GIT_CONFIG_VALUE_2=bench",
	"GIT_CONFIG_KEY_3=user.email", "GIT_CONFIG_VALUE_3=bench@example.com",
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	result, err := command{args: append([]string{"git"}, args...), dir: dir, env: gitSettings}.run(ctx)
	return strings.TrimSuffix(string(result.stdout), "\n"), err
}

func (h *history) open(ctx context.Context, dir string, extras []string) (err error) {
	if dir, err = fspath.Real(dir); err != nil {
		return err
	}
	if h.top, err = git(ctx, dir, "rev-parse", "--show-toplevel"); err != nil {
		return err
	}
	h.folder = fspath.Relative(h.top, dir)
	for _, extra := range extras {
		name := fspath.Relative(h.top, fspath.From(dir, extra))
		if !filepath.IsLocal(name) || !fspath.Exists(filepath.Join(h.top, name)) {
			return fmt.Errorf("--copy %s: %s has no such file or folder; give a path from the project", extra, h.top)
		}
		h.extras = append(h.extras, name)
	}
	untracked, err := git(ctx, h.top, "ls-files", "-z", "--others", "--directory")
	h.modules = sets.Filter(sets.Map(strings.Split(untracked, "\x00"), path.Clean),
		func(name string) bool { return path.Base(name) == "node_modules" })
	if err == nil && len(h.modules) == 0 {
		return fmt.Errorf("%s holds no node_modules; install the project's dependencies", h.top)
	}
	return err
}

// commits returns up to count commits that end at last, after the one before them, oldest first.
func (h *history) commits(ctx context.Context, last string, count int) ([]commit, error) {
	list, err := git(ctx, h.top, "rev-list", "--first-parent", "--reverse", fmt.Sprint("--max-count=", count+1),
		"--end-of-options", last, "--")
	if err != nil {
		return nil, err
	}
	var commits []commit
	parent := ""
	for id := range strings.FieldsSeq(list) {
		commits, parent = append(commits, commit{id, parent}), id
	}
	if len(commits) < 2 {
		return nil, fmt.Errorf("%s has no commit before %s; fetch more of its history", h.top, last)
	}
	return commits, nil
}

// checkPatch finds a commit that the patch does not fit before any time is spent. It clones into dir.
func (h *history) checkPatch(ctx context.Context, dir string, commits []commit) error {
	if h.patch == "" {
		return nil
	}
	if _, err := git(ctx, h.top, "clone", "--quiet", "--no-checkout", ".", dir); err != nil {
		return err
	}
	for _, c := range commits {
		if err := gitEach(ctx, dir, []string{"read-tree", c.id}, []string{"apply", "--cached", h.patch}); err != nil {
			return fmt.Errorf("--patch cannot be applied to %s: %w", c, err)
		}
	}
	return nil
}

func gitEach(ctx context.Context, dir string, commands ...[]string) error {
	for _, args := range commands {
		if _, err := git(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

// clone checks out a commit in a new clone at dir. A patch is committed on top of both the commit and its parent, so
// that it is no part of the change from HEAD^ to HEAD.
func (h *history) clone(ctx context.Context, dir string, c commit) error {
	if _, err := git(ctx, h.top, "clone", "--quiet", "--no-checkout", ".", dir); err != nil {
		return err
	}
	steps := [][]string{{"checkout", "--quiet", "--detach", c.id}}
	for _, id := range []string{c.parent, c.id} {
		if h.patch != "" && id != "" {
			steps = append(steps, []string{"read-tree", "-u", "--reset", id}, []string{"apply", "--index", h.patch},
				[]string{"commit", "--quiet", "--allow-empty", "--message=" + id})
		}
	}
	if err := gitEach(ctx, dir, steps...); err != nil {
		return err
	}
	// The project may ignore these by rules that a clone does not inherit.
	ignored := "/" + strings.Join(slices.Concat(h.modules, h.extras), "\n/") + "\n"
	if err := (subject{root: dir}).write(map[string]string{".git/info/exclude": ignored}); err != nil {
		return err
	}
	return h.install(dir)
}

// addWorktree makes dir a worktree of a clone.
func (h *history) addWorktree(ctx context.Context, clone, dir string) error {
	if _, err := git(ctx, clone, "worktree", "add", "--quiet", "--detach", dir); err != nil {
		return err
	}
	return h.install(dir)
}

func (h *history) install(dir string) error {
	// A new install has none of the caches that tools keep in it.
	modules := copier{link: h.linkModules, leaveOut: []string{".cache", ".vite", ".vite-temp"}}
	for _, name := range slices.Concat(h.modules, h.extras) {
		how := copier{}
		if slices.Contains(h.modules, name) {
			how = modules
		}
		if to := filepath.Join(dir, name); fspath.IsDir(filepath.Dir(to)) { // An older commit may lack a package.
			if err := how.copy(filepath.Join(h.top, name), to); err != nil {
				return err
			}
		}
	}
	return nil
}

var lockfiles = []string{
	"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb",
}

// changesDependencies reports whether a commit changes a lockfile, or what a package.json depends on.
func (h *history) changesDependencies(ctx context.Context, c commit) (bool, error) {
	changed, err := git(ctx, h.top, "diff-tree", "-r", "-z", "--name-only", c.parent, c.id)
	dependencies := func(id, name string) any {
		var manifest struct{ Dependencies, DevDependencies, OptionalDependencies map[string]string }
		text, _ := git(ctx, h.top, "cat-file", "blob", id+":"+name)
		_ = json.Unmarshal([]byte(text), &manifest) // One that is missing or broken depends on nothing.
		return manifest
	}
	return slices.ContainsFunc(strings.Split(changed, "\x00"), func(name string) bool {
		return slices.Contains(lockfiles, path.Base(name)) ||
			path.Base(name) == "package.json" && !reflect.DeepEqual(dependencies(c.parent, name), dependencies(c.id, name))
	}), err
}
