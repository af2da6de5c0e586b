package analysis

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// asking is how a question wants to be treated.
type asking struct {
	fresh, background bool
	onProgress        func(Progress)
}

// session is one question's turn on a workspace. It looks at each input once.
type session struct {
	ctx       context.Context
	how       asking
	workspace *workspace
	ledger    *ledger
	log       *slog.Logger
	root      string
	install   *vitest.Install
	view      *inputs.View

	// measuring is what the provider must measure; nil if the question is not about coverage.
	measuring *vitest.Selection
	// current holds the keys of the modules that are known to be up to date.
	current map[string]bool
	// groupChanges holds the first input of each group that has changed, or "".
	groupChanges map[inputs.Digest]inputs.Input
	// hostChecked and measureSent say how far the driver has been brought up to date.
	hostChecked, measureSent bool
	// settle gives the digests of inputs that were read for the latest reply.
	settle func([]inputs.Input) []inputs.Seen
	// overtaken holds the files that changed while the question was being answered.
	overtaken map[string]bool
	// untracked says why nothing that this session learns may be kept.
	untracked string
	ranTests  bool
}

func newSession(ctx context.Context, w *workspace, install *vitest.Install, how asking) *session {
	return &session{
		ctx: ctx, how: how, workspace: w, ledger: w.ledger, log: w.log, root: w.setting.root, install: install,
		view:    inputs.NewView(w.setting.root, w.env, w.ledger.Stamps),
		current: map[string]bool{}, groupChanges: map[inputs.Digest]inputs.Input{}, overtaken: map[string]bool{},
	}
}

func (s *session) end() {
	w := s.workspace
	w.session = nil
	w.dirty = w.dirty || s.view.Stamped()
	if s.ranTests {
		s.ledger.History.Untracked = s.untracked
	}
	switch {
	case s.untracked != "":
		s.log.Debug("nothing is kept", "because", s.untracked)
		w.forget()
	case w.host == nil:
	case w.host.spent || !w.host.Alive():
		w.closeHost()
	case w.warm && s.ranTests:
		w.host.PrepareSpares()
	}
}

func (s *session) progress(phase string, done, total int) {
	if s.how.onProgress != nil {
		s.how.onProgress(Progress{phase, done, total})
	}
}

// relative returns a file's path from the root, with forward slashes.
func (s *session) relative(file string) string {
	if rest, ok := strings.CutPrefix(file, s.root+"/"); ok {
		return rest
	}
	if rest, err := filepath.Rel(s.root, file); err == nil {
		return filepath.ToSlash(rest)
	}
	return file
}

func (s *session) facts() (*vitest.Facts, error) {
	if s.ledger.Facts == nil {
		if _, err := s.driver(); err != nil {
			return nil, err
		}
	}
	return s.ledger.Facts, checkNames(s.workspace.setting.names, s.ledger.Facts)
}

// whyPlain says why a spec cannot be recorded, if so.
func (s *session) whyPlain(spec testrun.Spec) string { return s.projectOf(spec).Plain }

func (s *session) projectOf(spec testrun.Spec) vitest.ProjectFacts {
	for _, p := range s.ledger.Facts.Projects {
		if p.Name == spec.Project {
			return p
		}
	}
	return vitest.ProjectFacts{}
}

// specs returns the config's test files, in order.
func (s *session) specs() (*specListing, error) {
	if _, err := s.facts(); err != nil {
		return nil, err
	}
	if known := s.ledger.Specs; known != nil && s.view.FirstChange(known.Seen) == "" {
		return known, nil
	}
	driver, err := s.driver()
	if err != nil {
		return nil, err
	}
	found, err := driver.ListSpecs(s.ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found.Specs, testrun.Spec.Compare)
	slices.SortFunc(found.TypeSpecs, testrun.Spec.Compare)
	s.ledger.Specs = &specListing{found.Specs, found.TypeSpecs, s.settle(found.Inputs)}
	return s.ledger.Specs, nil
}

func (s *session) configName() string {
	if s.ledger.Facts.Config == "" {
		return "Vitest's default config"
	}
	return s.relative(s.ledger.Facts.Config)
}

func (s *session) noTests() error {
	return fmt.Errorf("%s finds no test file in %s: add one, or check its `include`", s.configName(), s.root)
}
