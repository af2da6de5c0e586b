package hook

import (
	"io"
	"slices"

	"github.com/spf13/pflag"
)

// A request is a Vitest command line that asks only for what the tools offer.
type request struct {
	verb     string
	filters  []string
	testName string
	project  string
	coverage bool
	changed  string // the git ref
}

// parseRequest knows only the options that the tools offer or make needless, so any other lets the command pass.
func parseRequest(args []string) (r request, ok bool) {
	flags := pflag.NewFlagSet("vitest", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVarP(&r.testName, "testNamePattern", "t", "", "")
	flags.StringVar(&r.testName, "test-name-pattern", "", "")
	flags.BoolVar(&r.coverage, "coverage", false, "")
	flags.BoolVar(&r.coverage, "coverage.enabled", false, "")
	flags.StringVar(&r.changed, "changed", "", "")
	projects := flags.StringArray("project", nil, "")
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
	if flags.Parse(withChangedRef(withoutSeparator(args))) != nil || len(*projects) > 1 ||
		!allIn(*reporters, "default", "verbose", "basic", "dot", "tree", "agent", "minimal") ||
		!allIn(*coverageReporters, "text", "text-summary") {
		return r, false
	}

	r.coverage = r.coverage && !*noCoverage
	if len(*projects) == 1 {
		r.project = (*projects)[0]
	}
	r.filters = flags.Args()
	if len(r.filters) > 0 &&
		allIn(r.filters[:1], "run", "watch", "dev", "related", "list", "bench", "init", "complete", "doctor") {
		r.verb, r.filters = r.filters[0], r.filters[1:]
	}
	// Without --filesOnly, list prints the names of tests.
	return r, slices.Contains([]string{"", "run", "watch", "dev", "related"}, r.verb) || r.verb == "list" && *filesOnly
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
