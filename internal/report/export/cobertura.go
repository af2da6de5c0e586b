package export

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Cobertura writes XML that follows coverage-04.dtd. File names start at the top of the repository, where GitLab
// looks for them; prefix is the project's folder in it.
func Cobertura(out *bufio.Writer, c *report.Coverage, prefix string) {
	lines, branches := c.Totals.Lines, c.Totals.Branches
	out.WriteString(xml.Header)
	rate := rates(lines.WithoutPct(), branches.WithoutPct())
	fmt.Fprintf(out, `<coverage %s lines-covered="%d" lines-valid="%d" branches-covered="%d" branches-valid="%d" `+
		`version="%s" timestamp="%d">`+"\n",
		rate, lines.Covered, lines.Total, branches.Covered, branches.Total,
		escaped(buildinfo.Version()), time.Now().UnixMilli())
	up, _ := filepath.Rel(prefix, ".")
	fmt.Fprintf(out, "<sources><source>%s</source></sources>\n<packages>\n",
		escaped(filepath.Join(c.Measurement.Root, up)))

	folders := map[string][]*report.File{}
	for _, file := range c.Files {
		folder := path.Dir(path.Join(prefix, file.Path))
		folders[folder] = append(folders[folder], file)
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		var lines, branches istanbul.Count
		for _, file := range folders[folder] {
			lines, branches = lines.Add(file.Lines.WithoutPct()), branches.Add(file.Branches.WithoutPct())
		}
		fmt.Fprintf(out, `<package name="%s" %s><classes>`+"\n",
			escaped(strings.ReplaceAll(folder, "/", ".")), rates(lines, branches))
		for _, file := range folders[folder] {
			writeClass(out, file, path.Join(prefix, file.Path))
		}
		out.WriteString("</classes></package>\n")
	}
	out.WriteString("</packages>\n</coverage>\n")
}

func writeClass(out *bufio.Writer, file *report.File, name string) {
	fmt.Fprintf(out, `<class name="%s" filename="%s" %s>`+"\n<methods>\n",
		escaped(path.Base(name)), escaped(name), rates(file.Lines.WithoutPct(), file.Branches.WithoutPct()))
	names := functionNames(file)
	for i, function := range file.Coverage.Functions {
		hits := times(function.Hits, function.Covered())
		called := istanbul.Count{Covered: int(min(hits, 1)), Total: 1}
		fmt.Fprintf(out, `<method name="%s" signature="()V" %s>`+
			`<lines><line number="%d" hits="%d"/></lines></method>`+"\n",
			escaped(names[i]), rates(called, called), lineOfFunction(function), hits)
	}
	out.WriteString("</methods>\n<lines>\n")
	arms := map[int]istanbul.Count{}
	for _, branch := range file.Coverage.Branches {
		for _, arm := range branch.Arms {
			taken := istanbul.Count{Covered: int(times(1, arm.Covered())), Total: 1}
			arms[lineOfBranch(branch)] = arms[lineOfBranch(branch)].Add(taken)
		}
	}
	for _, line := range file.Coverage.LineHits() {
		fmt.Fprintf(out, `<line number="%d" hits="%d"`, line.Line, times(line.Hits, line.Covered()))
		if count, branches := arms[line.Line]; branches {
			fmt.Fprintf(out, ` branch="true" condition-coverage="%d%% (%d/%d)"`,
				int(count.Pct()), count.Covered, count.Total)
		}
		out.WriteString("/>\n")
	}
	out.WriteString("</lines>\n</class>\n")
}

func rates(lines, branches istanbul.Count) string {
	return fmt.Sprintf(`line-rate="%.4f" branch-rate="%.4f" complexity="0"`, lines.Pct()/100, branches.Pct()/100)
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder never fails
	return out.String()
}
