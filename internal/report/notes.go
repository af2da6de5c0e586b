package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

const (
	namesInANote = 3
	pathBytes    = 200
)

// measurementNotes say what a reader could wrongly take to have been measured, run or judged.
func measurementNotes(m *Measurement, files []*File) []string {
	var notes []string
	if len(m.Doubtful) > 0 {
		var names []string
		for _, file := range m.Doubtful {
			names = append(names, fspath.Relative(m.Root, file.File))
		}
		slices.Sort(names)
		names = slices.Compact(names)
		notes = append(notes, "Failed, but did not load the target and so does not count: "+someOf(names)+".")
	}
	// If no file is reached, the summary says so.
	if paths := pathsOf(files, func(f *File) bool { return f.Unreached }); len(paths) > 0 && !noneReached(files) {
		notes = append(notes, "No test reaches "+someOf(paths)+".")
	}
	if len(m.Packages) > 1 {
		notes = append(notes, "Each package ran under its own config: "+
			someOf(sets.Map(m.Packages, func(p Package) string { return p.Path }))+".")
	}
	if len(m.UntestedPackages) > 0 && m.Change == nil {
		notes = append(notes, "Not measured, for want of Vitest tests: "+someOf(m.UntestedPackages)+".")
	}
	notes = append(notes, unreportedNotes(m)...)
	if m.OfChange != nil {
		notes = append(notes, unreportedNotes(m.OfChange)...)
	}
	judgesTotals := func(rule thresholds.Rule) bool { return !rule.PerFile && len(rule.Limits) > 0 }
	if len(m.Targets) > 0 && m.anyRule(judgesTotals) {
		notes = append(notes, "Thresholds were judged on the target's files, not the whole project.")
	}
	if m.TypeTestsLeftOut > 0 {
		notes = append(notes, typeTestsNote(m.TypeTestsLeftOut))
	}
	if o := m.Outcome; o != nil && 2*len(o.NotKept) > o.Ran+o.Reused {
		notes = append(notes, notKeptNote(o))
	}
	if len(m.Changed().DefaultExcluded) > 0 {
		notes = append(notes, defaultExcludesNote(m.Changed()))
	}
	if paths := pathsOf(files, (*File).Sourceless); len(paths) > 0 {
		notes = append(notes, "No gaps are shown for "+someOf(paths)+
			": the source is missing, or is not the one that was measured.")
	}
	return notes
}

func unreportedNotes(m *Measurement) (notes []string) {
	fate := "Left out, as Vitest leaves out"
	if m.Change != nil {
		fate = "Changed, and not covered, like all"
	}
	var misread, untransformed []string
	for _, file := range m.Unreported {
		if filekind.URLSyntaxIn(file) != "" {
			misread = append(misread, file)
		} else {
			untransformed = append(untransformed, file)
		}
	}
	if len(untransformed) > 0 {
		notes = append(notes, fate+" code that the config cannot transform: "+someOf(untransformed)+
			". Add the plugin or the JSX setting that it needs, or list it in coverage.exclude.")
	}
	if len(misread) > 0 {
		notes = append(notes, fate+" code with #, ? or % in its path: "+someOf(misread)+". Rename it.")
	}
	return notes
}

func notKeptNote(o *testrun.Outcome) string {
	return fmt.Sprintf("%d of %s will run again each time (%s); `vitest-mcp doctor` has the cure.",
		len(o.NotKept), english.Plural(o.Ran+o.Reused, "test file"),
		budget.Cut(termtext.Printable(testrun.Commonest(o.NotKept)[0].Cause), pathBytes))
}

func defaultExcludesNote(m *Measurement) string {
	noun, fix := "file", "name one as the target to measure it"
	if m.Change != nil {
		noun = "changed file"
	}
	if m.Outcome == nil {
		fix = "--no-default-excludes counts them"
	}
	return fmt.Sprintf("The default excludes left out %s (%s); %s.",
		english.Plural(len(m.DefaultExcluded), noun), someOf(m.DefaultExcluded), fix)
}

func typeTestsNote(count int) string {
	was, them := "were", "them"
	if count == 1 {
		was, them = "was", "it"
	}
	return fmt.Sprintf("%s %s not run, since type tests add no coverage; "+
		"`run` runs %s, as does coverage of the whole project or of a change.",
		english.Plural(count, "type test file"), was, them)
}

func patchNotes(m *Measurement, p *Patch) []string {
	if p == nil {
		return nil
	}
	var notes, unmeasured, misnumbered []string
	for _, file := range p.Files {
		if file.misnumbered {
			misnumbered = append(misnumbered, file.Path)
		}
		if file.Unmeasured && !slices.Contains(m.Unreported, file.Path) {
			unmeasured = append(unmeasured, file.Path)
		}
	}
	if len(unmeasured) > 0 {
		notes = append(notes, unmeasuredNote(m, unmeasured))
	}
	if len(misnumbered) > 0 {
		notes = append(notes, "Not covered, because the coverage provider cannot count lines that end with CR alone: "+
			someOf(misnumbered)+". End the lines with LF or CRLF.")
	}
	return append(notes, hintNotes(p)...)
}

func hintNotes(p *Patch) []string {
	ignoring := sets.Filter(p.Files, func(file *PatchFile) bool { return file.IgnoredLines > 0 })
	if len(ignoring) == 0 {
		return nil
	}
	return []string{"Ignore hints hide " + english.Plural(p.IgnoredLines, "changed line") + " in " +
		someOf(sets.Map(ignoring, func(file *PatchFile) string { return file.Path })) + "."}
}

func unmeasuredNote(m *Measurement, paths []string) string {
	if len(m.UntestedPackages) == 0 {
		return "Changed, but missing from the coverage, and so not covered: " + someOf(paths) +
			". Measure it through coverage.include, or leave it out with --exclude."
	}
	return "Changed where no package has Vitest tests, and so not covered: " + someOf(paths) +
		". Add a test, or leave its package out with --project '!" + budget.Cut(m.UntestedPackages[0], pathBytes) + "'."
}

func baselineNotes(b *Baseline) []string {
	if b == nil {
		return nil
	}
	var notes []string
	if len(b.NotCompared) > 0 {
		notes = append(notes, "Not compared line by line, since the baseline was made from other source: "+
			someOf(b.NotCompared)+". Name the baseline's commit with --base.")
	}
	if len(b.Dropped) > 0 {
		notes = append(notes, "In the baseline and still in the project, but no longer measured: "+
			someOf(b.Dropped)+".")
	}
	return notes
}

func pathsOf(files []*File, chosen func(*File) bool) []string {
	var paths []string
	for _, file := range files {
		if chosen(file) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// someOf names the first few paths, and counts the rest.
func someOf(paths []string) string {
	var named []string
	for _, path := range paths[:min(len(paths), namesInANote)] {
		named = append(named, budget.Cut(path, pathBytes))
	}
	if rest := len(paths) - len(named); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(named, ", "), rest)
	}
	return strings.Join(named, ", ")
}
