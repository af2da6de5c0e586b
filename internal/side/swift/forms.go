package swift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// A form is one way in which the toolchain words a problem.
type form struct {
	kind string
	// clue is in every such line, and far cheaper to look for than the pattern.
	clue    string
	pattern func() *regexp.Regexp
	// follow reads the next line into the problem, and says whether to go on.
	follow func(p *Problem, line string) bool
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var forms = []form{
	{kindTest, " recorded an issue",
		lazily(`^\S+\s+(?:Test|Suite) (?P<test>.+?) recorded an issue(?P<with> with .+?)? ` +
			`at (?P<path>[^:]+?):(?P<line>\d+):\d+: (?P<message>.*)`), followComments},
	{kindTest, " recorded an issue",
		lazily(`^\S+\s+(?:Test|Suite) (?P<test>.+?) recorded an issue:? ?(?P<message>.*)`), followComments},
	// XCTest names a test Class.method, and -[Module.Class method] on macOS.
	{kindTest, " : ",
		lazily(`^(?P<path>.+?):(?P<line>\d+): error: (?P<test>-\[.+?\]|\S+\.\S+) : (?P<message>.*)`), followXCTest},
	{kindCrash, "Fatal error", lazily(`^(?:(?P<path>.+?):(?P<line>\d+): )?(?P<message>Fatal error.*)`), nil},
	{kindCrash, " failed",
		lazily(`^(?P<path>.+?):(?P<line>\d+): (?P<message>(?:Precondition|Assertion) failed.*)`), nil},
	{kindCrash, "*** Program crashed", lazily(`^\*\*\* (?P<message>Program crashed.*?)(?: at 0x\w+)? \*\*\*`), nil},
	{kindCompile, "macro expansion ", lazily(`^macro expansion \S+:\d+:\d+: error: (?P<message>.*)`), followMacro},
	{kindCompile, "error: ",
		lazily(`^(?P<path>[^\s|][^|]*?):(?P<line>\d+)(?::\d+)?: (?:fatal )?error: (?P<message>.*)`), nil},
	{kindCompile, "undefined reference",
		lazily(`^(?:(?P<path>(?:[A-Za-z]:)?[/\\].+?):(?P<line>\d+):)?\S*\s.*?(?P<message>undefined reference to .*)`), nil},
	{kindOther, "error: ", lazily(`^error: (?P<message>.*?)(?: \(compiled with: .*)?$`), nil},
}

var (
	macroOrigin = lazily("^(?:`- )?(.+?):(\\d+):\\d+: note: ")
	stackFrame  = lazily(`^ *\d+ .* at ((?:[A-Za-z]:)?[/\\].+?):(\d+)(?::\d+)?$`)
	caseEvent   = lazily(`^Test Case '(.+)' (started|passed|failed|skipped)`)
	testsRun    = lazily(`^\s*Executed (\d+) tests?,|^\S+\s+Test run with (\d+) tests?|^\[\d+/(\d+)\] Testing `)
)

func (f form) match(line string) (Problem, bool) {
	if !strings.Contains(line, f.clue) {
		return Problem{}, false
	}
	m := f.pattern().FindStringSubmatch(line)
	if m == nil {
		return Problem{}, false
	}
	group := func(name string) string {
		if i := f.pattern().SubexpIndex(name); i >= 0 {
			return budget.Cut(m[i], maxMessageBytes)
		}
		return ""
	}
	test := testName(group("test")) + group("with")
	return Problem{f.kind, group("path"), number(group("line")), test, group("message")}, true
}

func (p *Problem) extend(line string) bool {
	p.Message = budget.Cut(p.Message+"\n"+line, maxMessageBytes)
	return !strings.HasSuffix(p.Message, budget.Ellipsis)
}

// followXCTest takes the lines of a value that spans several.
func followXCTest(p *Problem, line string) bool {
	complete := strings.HasSuffix(p.Message, " - ")
	return !complete && !strings.HasPrefix(line, "Test Case '") && p.extend(line)
}

// followComments takes Swift Testing's details, whose symbols on macOS are from SF Symbols.
func followComments(p *Problem, line string) bool {
	symbol, text, _ := strings.Cut(line, " ")
	isDetail := slices.Contains([]string{"↳", "±", "\U00100135", "\U0010017A", ""}, symbol)
	return isDetail && text != "" && p.extend(strings.TrimSpace(text))
}

// followMacro takes the place where the macro is used.
func followMacro(p *Problem, line string) bool {
	if m := macroOrigin().FindStringSubmatch(line); m != nil {
		p.Path, p.Line = m[1], number(m[2])
	}
	return false
}

func testName(name string) string {
	if method, ok := strings.CutPrefix(name, "-["); ok {
		return strings.Replace(strings.TrimSuffix(method, "]"), " ", ".", 1)
	}
	return name
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // No digits give 0, and too many give the largest int.
	return n
}
