package hook

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// maxCalls is the most tool calls worth making in place of one command.
const maxCalls = 8

// toolCalls returns the calls that do what the runs would, or nil if the tools do not offer all of it.
func toolCalls(runs []vitestRun, serverRoot string) []string {
	var calls []string
	for _, run := range runs {
		root := packageRoot(run.dir)
		own := run.toolCalls(root)
		if own == nil {
			return nil
		}
		if root != serverRoot {
			calls = append(calls, arguments{Path: root}.call("set_project_root"))
			serverRoot = root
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
		return listCalls(r, targets)
	case r.coverage:
		return coverageCalls(r, targets, root)
	default:
		return testCalls(r, targets, s.AllowRootExecution)
	}
}

func listCalls(r request, targets []string) (calls []string) {
	if r.project != "" || r.testName != "" || r.changed != "" {
		return nil
	}
	for _, target := range targets {
		calls = append(calls, arguments{Path: target}.call("list_tests"))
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
		calls = append(calls, arguments{Target: source, Changed: r.changed != "", Base: r.changed, Project: r.project}.call("analyze_coverage"))
	}
	return calls
}

func testCalls(r request, targets []string, rootAllowed bool) (calls []string) {
	if r.changed != "" {
		return nil
	}
	for _, target := range targets {
		switch {
		case target != "." || rootAllowed:
			calls = append(calls, arguments{Target: target, Project: r.project, TestName: r.testName}.call("run_tests"))
		case r.project == "" && r.testName == "":
			calls = append(calls, arguments{}.call("get_failing_tests")+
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
}

func (a arguments) call(tool string) string {
	return tool + " " + string(budget.JSON(a))
}
