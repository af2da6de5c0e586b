package vitest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Advice that several flags share.
const (
	wholeSuite    = "which test files run is decided by the targets, or by --changed before `--`"
	ownReports    = "reports come from --format and --output"
	noServer      = "Vitest runs here without a window, a server or a debugger"
	noTests       = "it runs no tests"
	noModuleCache = "Vitest's module cache can go stale, and stays off"
)

// refusedFlags are those of Vitest's flags that would be ignored, or make a result mean something else. The keys are
// in lower case and without dashes, since Vitest takes --output-file for --outputFile.
var refusedFlags = map[string]string{
	"root": "use --cwd", "r": "use --cwd", "config": "use --vitest-config", "c": "use --vitest-config",
	"project": "put --project before `--`", "p": "put --project before `--`",
	"update": "use `run --update`", "u": "use `run --update`",
	"watch": "put --watch before `--`", "w": "put --watch before `--`",
	"changed": wholeSuite, "related": wholeSuite, "sincelastrun": wholeSuite, "shard": wholeSuite,
	"lastfailed": "use `run --failed`", "bail": "every test that is chosen runs, so that the answer is whole",
	"reporter": ownReports, "outputfile": ownReports, "mergereports": "use the report command",
	"coverage.reporter": ownReports, "coverage.reportsdirectory": ownReports,
	"ui": noServer, "open": noServer, "api": noServer, "standalone": noServer, "inspectbrk": noServer,
	"inspect":       noServer + "; `run --inspect` shows values",
	"fsmodulecache": noModuleCache, "experimental.fsmodulecache": noModuleCache,
	"help": noTests, "h": noTests, "version": noTests, "v": noTests, "clearcache": noTests, "listtags": noTests,
}

// CheckFlags refuses those of Vitest's own flags that cannot be passed on. Vitest judges the rest.
func CheckFlags(flags []string) error {
	for _, flag := range flags {
		given, _, _ := strings.Cut(flag, "=")
		var names []string
		switch {
		case strings.HasPrefix(given, "--"):
			name := strings.ToLower(strings.ReplaceAll(given, "-", ""))
			group, _, _ := strings.Cut(name, ".")
			names = []string{name, group}
		case strings.HasPrefix(given, "-"):
			names = strings.Split(given[1:], "")
		}
		for _, name := range names {
			if advice, refused := refusedFlags[name]; refused {
				return fmt.Errorf("%s cannot be passed on to Vitest: %s", given, advice)
			}
		}
	}
	return nil
}

// The limits on the variables of one call.
const mostVariables, mostVariableBytes = 200, 32 << 10

// Variables returns NAME=value pairs, sorted. It refuses a variable with which a caller could have code of its own
// choice loaded, or another program started in the place of the one that is meant.
func Variables(values map[string]string) ([]string, error) {
	if len(values) > mostVariables {
		return nil, fmt.Errorf("env has %d variables, and the limit is %d", len(values), mostVariables)
	}
	isName := regexp.MustCompile(`^[A-Za-z_][\w.-]*$`).MatchString
	choosesCode := regexp.MustCompile(`(?i)^(` +
		`PATH|PATHEXT|SHELL|COMSPEC|SYSTEMROOT|HOME|USERPROFILE|XDG_CONFIG_\w+|BASH_\w+|ZDOTDIR|` +
		`(LD|DYLD|OPENSSL|GIT|NPM_CONFIG|NAPI_RS|VITEST_MCP)_.*|GCONV_PATH|` +
		`NODE_(OPTIONS|PATH|REPL_.*|COMPILE_CACHE.*|V8_COVERAGE|ICU_DATA|REDIRECT_WARNINGS|CHANNEL_.*)|` +
		`PYTHON(PATH|HOME|STARTUP)|PERL5?(OPT|LIB)|RUBY(OPT|LIB)|(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS|CLASSPATH|` +
		`.*_(BIN|BINARY|LIBRARY|EXECUTABLE|BROWSERS)(_PATH)?)$`).MatchString
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch value := values[name]; {
		case !isName(name):
			return nil, fmt.Errorf("env: %.100q is not the name of a variable", name)
		case choosesCode(name):
			return nil, fmt.Errorf("env: %s can load code or move programs, so a call may not set it; "+
				"set it in the server's own environment", name)
		case len(value) > mostVariableBytes || strings.Contains(value, "\x00"):
			return nil, fmt.Errorf("env: the value of %s holds a NUL, or is longer than the limit of %d KiB",
				name, mostVariableBytes>>10)
		default:
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs, nil
}
