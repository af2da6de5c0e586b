package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func inGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// forLog disarms text where the runner of GitHub Actions would obey commands in it.
func forLog(text string, disarm func(string) string) string {
	if inGitHubActions() {
		return disarm(text)
	}
	return text
}

// writeForGitHub adds what was not asked for already. The runner reads commands on stderr too, which leaves
// stdout clean.
func (o *outputs) writeForGitHub(write formatWriter) {
	if o.stdout != "github" {
		fmt.Fprint(os.Stderr, write.text("github", render.Style{}))
	}
	summary := os.Getenv("GITHUB_STEP_SUMMARY")
	if summary == "" ||
		slices.ContainsFunc(o.files, func(file output) bool { return file.path == filepath.Clean(summary) }) {
		return
	}
	// Inside a container that a step starts, the file may be out of reach. Nobody asked for it, so the verdict stands.
	markdown := func(out *bufio.Writer) { out.WriteString(write.text("markdown", render.Style{}) + "\n") }
	if err := writeFile(summary, os.O_APPEND, markdown); err != nil {
		fmt.Fprintln(os.Stderr, "vitest-mcp: no step summary:", err)
	}
}

func checkoutOf(ctx context.Context, root string) render.Checkout {
	return render.Checkout{Prefix: folderInRepository(ctx, root), SinceHead: gitdiff.SincePullRequest(ctx, root)}
}

// folderInRepository is where GitHub and GitLab see the project. A job's container may have the files but no git.
func folderInRepository(ctx context.Context, root string) string {
	if prefix, err := gitdiff.Prefix(ctx, root); err == nil {
		return prefix
	}
	workspace := cmp.Or(os.Getenv("GITHUB_WORKSPACE"), os.Getenv("CI_PROJECT_DIR"), root)
	if prefix, err := filepath.Rel(workspace, root); err == nil && filepath.IsLocal(prefix) {
		return filepath.ToSlash(prefix)
	}
	return "."
}
