package htmlreport

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

var keep = flag.String("pages", "", "keep the pages of the browser test in this folder, to look at them")

func written[Report any](r Report, write func(*bufio.Writer, Report)) string {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	write(out, r)
	_ = out.Flush() // a Builder never fails
	return text.String()
}

// TestInABrowser has testdata/browser.mjs use the pages as a reader does.
func TestInABrowser(t *testing.T) {
	node, tools := testenv.Must(t, testenv.Node), testenv.Must(t, testenv.Tools)
	dir := cmp.Or(*keep, t.TempDir())
	testenv.WriteFiles(t, dir, map[string]string{
		"change.html":  written(reportOf(t, changedShop(t)), Write),
		"broken.html":  written(reportOf(t, brokenShop(t)), Write),
		"some.html":    written(reportOf(t, manyFiles(t, mostBuiltLines/120+1, usualFile)), Write),
		"many.html":    written(reportOf(t, manyFiles(t, 2000, shortFile)), Write),
		"mutants.html": written(mutatedShop(t), WriteMutants),
	})
	cmd := exec.CommandContext(t.Context(), node, "testdata/browser.mjs",
		dir, longPath, tools, testenv.Must(t, testenv.Chromium))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Error(err)
	}
	t.Logf("%s", out)
}

func BenchmarkWrite(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			c := reportOf(b, manyFiles(b, count, usualFile))
			for b.Loop() {
				Write(bufio.NewWriter(io.Discard), c)
			}
		})
	}
}
