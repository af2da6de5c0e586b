package hook

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// maxCalls is the most tool calls worth making in place of one command.
const maxCalls = 8

// toolCalls returns the calls that do what the runs would, or nil if the tools do not offer all of it.
// Each names its root, since the hook cannot know which one the server was last given.
func toolCalls(runs []vitestRun) []string {
	var calls []string
	for _, run := range runs {
		own := run.toolCalls(packageRoot(run.dir))
		if own == nil {
			return nil
		}
		calls = append(calls, own...)
	}
	if len(calls) > maxCalls {
		return nil
	}
	return calls
}

func (run vitestRun) toolCalls(root string) []string {
	r, ok := parseRequest(run.args)
	if !ok {
		return nil
	}
	s, err := settings.Load(root)
	if err != nil {
		return nil // the tools would fail on it too
	}
	targets, ok := findTargets(r, run.dir, root)
	switch {
	case !ok:
		return nil
	case r.verb == "list":
		return listCalls(r, targets, root)
	case r.coverage:
		return coverageCalls(r, targets, root)
	default:
		return testCalls(r, targets, root, s.AllowRootExecution)
	}
}

func listCalls(r request, targets []string, root string) (calls []string) {
	if r.project != "" || r.testName != "" || r.changed != "" {
		return nil
	}
	for _, target := range targets {
		calls = append(calls, arguments{Path: target}.call("list_tests", root))
	}
	return calls
}

func coverageCalls(r request, targets []string, root string) (calls []string) {
	for _, target := range targets {
		source, ok := sourceOf(target, root)
		if !ok || r.testName != "" {
			return nil
		}
		if source == "." && r.changed != "" {
			source = ""
		}
		given := arguments{Target: source, Changed: r.changed != "", Base: r.changed, Project: r.project}
		calls = append(calls, given.call("analyze_coverage", root))
	}
	return calls
}

func testCalls(r request, targets []string, root string, rootAllowed bool) (calls []string) {
	if r.changed != "" {
		return nil
	}
	for _, target := range targets {
		switch {
		case target != "." || rootAllowed:
			given := arguments{Target: target, Project: r.project, TestName: r.testName}
			calls = append(calls, given.call("run_tests", root))
		case r.project == "" && r.testName == "":
			calls = append(calls, arguments{}.call("get_failing_tests", root)+
				` (the whole suite; repeat until its status is "complete", or give run_tests one file or directory)`)
		default:
			return nil
		}
	}
	return calls
}

type arguments struct {
	Path     string `json:"path,omitempty"`
	Target   string `json:"target,omitempty"`
	Changed  bool   `json:"changed,omitempty"`
	Base     string `json:"base,omitempty"`
	Project  string `json:"project,omitempty"`
	TestName string `json:"testName,omitempty"`
	Root     string `json:"root"`
}

func (a arguments) call(tool, root string) string {
	a.Root = root
	return tool + " " + string(budget.JSON(a))
}
