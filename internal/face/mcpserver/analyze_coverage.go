package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func (s *Server) analyzeCoverageTool() tool {
	return tool{
		Tool: defineProjectTool[render.CoverageData]("analyze_coverage", "Find untested code",
			"Measure Vitest coverage and judge its thresholds. "+
				"Shows each gap with its code and the test file to extend. "+
				"Asking again runs only what an edit affects. Give target, changed, or both.",
			mcp.WithString("target", mcp.Description("A source file or directory.")),
			mcp.WithBoolean("changed", mcp.Description("Measure the lines changed since base, uncommitted ones too.")),
			mcp.WithString("base", mcp.Description("Git ref for changed. Default: the main branch.")),
			mcp.WithBoolean("wholeProject", mcp.Description("With changed, also judge the whole project.")),
			mcp.WithString("format", mcp.Enum("summary", "detailed"),
				mcp.Description("detailed adds the gaps. Default: detailed for one file.")),
			projectParameter(),
			mcp.WithArray("exclude", mcp.WithStringItems(),
				mcp.Description("Globs to leave out, in place of the config's.")),
			mcp.WithBoolean("fresh", mcp.Description("Reuse no earlier result.")),
		),
		run: s.inProject(s.analyzeCoverage),
	}
}

func (s *Server) analyzeCoverage(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	question, err := s.coverageQuestion(c, p)
	if err != nil {
		return nil, err
	}
	coverage, err := s.engine.Coverage(ctx, question)
	if err != nil {
		return nil, err
	}
	coverage.Progress = report.Compare(s.answers.swap(question, coverage), coverage)
	format := render.Format(cmp.Or(c.request.GetString("format", ""), p.Settings.CoverageFormat))
	room := fit.Room{Bytes: c.frame.room(), MaxFiles: p.Settings.MaxFiles}
	return c.frame.answer(render.CoverageReply(coverage, format, room)), nil
}

func (s *Server) coverageQuestion(c *call, p project.Project) (analysis.Question, error) {
	question := analysis.Question{
		Project:      c.selection(p),
		Changed:      c.request.GetBool("changed", false),
		Base:         c.request.GetString("base", ""),
		WholeProject: c.request.GetBool("wholeProject", false),
		Exclude:      p.Settings.CoverageExclude,
		Fresh:        c.request.GetBool("fresh", s.Fresh),
		OnProgress:   c.engineProgress,
	}
	// Models fill in [] for a list that they do not need.
	if exclude := c.request.GetStringSlice("exclude", nil); len(exclude) > 0 {
		question.Exclude = exclude
	}
	target := c.request.GetString("target", "")
	switch {
	case question.Changed:
		question.PatchThresholds = p.PatchLimits()
	case question.WholeProject:
		return question, errors.New("wholeProject adds the whole project to a change; add changed: true, or leave it out")
	case question.Base != "":
		return question, errors.New("base says what changed is measured against; add changed: true, or leave base out")
	case target == "":
		return question, errors.New("there is nothing to measure; " +
			"give a source file or directory as target, or changed: true for your own edits")
	}
	if target == "" {
		return question, nil
	}
	target, err := p.Locate(target)
	question.Targets = []string{target}
	return question, err
}

// rememberedAnswers is how many questions can be told their progress at one time.
const rememberedAnswers = 16

// answers holds the last answer to each recent question, the most recent last.
type answers struct {
	mu     sync.Mutex
	recent []answered
}

type answered struct {
	question string
	coverage *report.Coverage
}

// swap remembers an answer, and returns the one before it to the same question, or nil.
func (a *answers) swap(q analysis.Question, coverage *report.Coverage) (before *report.Coverage) {
	question := fmt.Sprintf("%q %t %t", []any{q.Root, q.Names, q.Targets, q.Base, q.Exclude}, q.Changed, q.WholeProject)
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.recent, func(old answered) bool { return old.question == question }); i >= 0 {
		before = a.recent[i].coverage
		a.recent = slices.Delete(a.recent, i, i+1)
	} else if len(a.recent) == rememberedAnswers {
		a.recent = slices.Delete(a.recent, 0, 1)
	}
	kept := *coverage
	// The raw hits are most of a report's memory, and a comparison needs none.
	kept.Measurement, kept.OnlyChanged, kept.Progress = nil, nil, nil
	a.recent = append(a.recent, answered{question, &kept})
	return before
}
