package hook

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A request is a Vitest command line that asks only for what vitest-mcp offers.
type request struct {
	verb     string
	filters  []string
	testName string
	projects []string
	update   bool
	coverage bool
	include  []string // what coverage is narrowed to
	changed  string   // the git ref
	flags    []string // Vitest's own, which only our command line passes on
}

// Vitest's own flags that change how tests run, but not which are found or how they are reported.
var (
	flagsWithValue = []string{
		"mode", "environment", "pool", "retry", "testTimeout", "test-timeout", "hookTimeout", "hook-timeout",
		"maxWorkers", "max-workers",
	}
	switches = []string{"globals", "dom", "no-isolate", "no-file-parallelism"}
)

// parseRequest knows only the options that vitest-mcp offers or makes needless, so any other lets the command pass.
func parseRequest(args []string) (r request, ok bool) {
	flags := pflag.NewFlagSet("vitest", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVarP(&r.testName, "testNamePattern", "t", "", "")
	flags.StringVar(&r.testName, "test-name-pattern", "", "")
	flags.BoolVarP(&r.update, "update", "u", false, "")
	flags.BoolVar(&r.coverage, "coverage", false, "")
	flags.BoolVar(&r.coverage, "coverage.enabled", false, "")
	flags.StringArrayVar(&r.include, "coverage.include", nil, "")
	flags.StringVar(&r.changed, "changed", "", "")
	flags.StringArrayVar(&r.projects, "project", nil, "")
	reporters := flags.StringArray("reporter", nil, "")
	coverageReporters := flags.StringArray("coverage.reporter", nil, "")
	noCoverage := flags.Bool("no-coverage", false, "")
	filesOnly := flags.Bool("filesOnly", false, "")
	flags.BoolP("watch", "w", false, "")
	for _, name := range []string{
		"run", "no-watch", "silent", "color", "no-color", "passWithNoTests", "hideSkippedTests",
	} {
		flags.String(name, "", "")
		flags.Lookup(name).NoOptDefVal = "true"
	}
	for _, name := range flagsWithValue {
		flags.Func(name, "", func(value string) error { r.flags = append(r.flags, "--"+name, value); return nil })
	}
	for _, name := range switches {
		flags.BoolFunc(name, "", func(value string) error {
			r.flags = append(r.flags, strings.TrimSuffix("--"+name+"="+value, "=true"))
			return nil
		})
	}
	args = withChangedRef(withoutSeparator(args))
	if flags.Parse(args) != nil || swallowsFilter(args) ||
		!allIn(*reporters, "default", "verbose", "basic", "dot", "tree", "agent", "minimal") ||
		!allIn(*coverageReporters, "text", "text-summary") {
		return r, false
	}

	r.coverage = r.coverage && !*noCoverage
	r.filters = flags.Args()
	if len(r.filters) > 0 &&
		allIn(r.filters[:1], "run", "watch", "dev", "related", "list", "bench", "init", "complete", "doctor") {
		r.verb, r.filters = r.filters[0], r.filters[1:]
	}
	// Without --filesOnly, list prints the names of tests.
	return r, slices.Contains([]string{"", "run", "watch", "dev", "related"}, r.verb) || r.verb == "list" && *filesOnly
}

// swallowsFilter tells whether a word follows --update, which newer versions of Vitest take for its value.
func swallowsFilter(args []string) bool {
	for i, arg := range args[:max(0, len(args)-1)] {
		if (arg == "-u" || arg == "--update") && !isOption(args[i+1]) {
			return true
		}
	}
	return false
}

// withChangedRef spells out the value of --changed, which is optional in a way that pflag's are not.
func withChangedRef(args []string) []string {
	if i := slices.Index(args, "--changed"); i >= 0 && (i == len(args)-1 || isOption(args[i+1])) {
		return slices.Concat(args[:i+1], []string{"HEAD"}, args[i+1:])
	}
	return args
}

func allIn(values []string, allowed ...string) bool {
	return !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(allowed, value) })
}
