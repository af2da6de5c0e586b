package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// TestOutputsInTheirReaders writes every format from one real run, in which the names of a file and of a test, and
// the source, are markup in each of them. testdata/readers.mjs then reads them as their users' programs do.
func TestOutputsInTheirReaders(t *testing.T) {
	t.Parallel()
	odd := "src/<b>a|b, `c` & @d: *e*.ts"
	if runtime.GOOS == "windows" {
		odd = "src/a, `c` & @d.ts"
	}
	dir := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		".gitignore":       "node_modules\n",
		"vitest.config.ts": `export default { test: { coverage: { include: ['src/**'] } } }`,
		"src/sign.ts":      "export function sign(n: number): string {\n  return '+'\n}\n",
		"test/plus.test.ts": `import { test } from 'vitest'
			import { sign } from '../src/sign'
			test('plus', () => { sign(1) })`,
		"test/zero.test.ts": `import { test } from 'vitest'
			import { sign } from '../src/sign'
			test('<img src=x> ` + "```" + ` 100%, ##[error]', () => { ` +
			`throw new Error(sign(0) + '\n::error::forged\n` + "```" + `\n<img src=x>') })`,
	})
	run := func(want int, program string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, append(testenv.Environ(t), "GITHUB_ACTIONS=true")
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited ||
			cmd.ProcessState.ExitCode() != want {
			t.Fatalf("%s: %v, want exit code %d\n%s", cmd, err, want, out)
		}
		return string(out)
	}
	run(0, testenv.Git(t), "init", "-qb", "main")
	run(0, "git", "add", "-A")
	run(0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "base")
	testenv.WriteFiles(t, dir, map[string]string{
		odd: "export function odd() {\n  return '</code></script><img src=x> ``` ]]>'\n}\n",
		"src/sign.ts": "export function sign(n: number): string {\n  if (n === 0) {\n    return ''\n  }\n" +
			"  if (n < 0) {\n    return '-' /* 😀 */\n  }\n  return '+'\n}\n",
	})

	args := []string{"coverage", "--changed", "--patch-threshold=100"}
	for _, format := range coverageFormats {
		args = append(args, "--output="+format+"=out/report."+format)
	}
	testenv.WriteFiles(t, dir, map[string]string{"out/log": run(1, testenv.Must(t, testenv.Binary), args...)})

	script, err := filepath.Abs("testdata/readers.mjs")
	if err != nil {
		t.Fatal(err)
	}
	readers := testenv.Must(t, func() (string, error) { return testenv.Install("readers") })
	run(0, testenv.Must(t, testenv.Node), script, odd, readers, testenv.Must(t, testenv.Tools),
		testenv.Must(t, testenv.Chromium))
}
