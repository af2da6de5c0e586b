package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// mostRunsPerDriver bounds a driver's memory, which grows a little with each run.
const mostRunsPerDriver = 300

// host is a running driver, with the inputs of all that it remembers.
type host struct {
	*vitest.Driver
	// setup are the inputs of every test. pinned are further ones that only a new process would read again.
	setup, pinned map[inputs.Input]inputs.Digest
	// files are the inputs of each file that Vite has transformed.
	files    map[string][]inputs.Seen
	measured vitest.Selection
	runs     int
	// spent is set once the driver has done something that leaves it unfit for another question.
	spent bool
}

// driver returns a driver that holds nothing stale, and that measures what the session measures.
func (s *session) driver() (*vitest.Driver, error) {
	w := s.workspace
	w.dirty = true
	if err := s.refreshHost(); err != nil {
		return nil, err
	}
	if w.host == nil {
		if err := s.startHost(); err != nil {
			return nil, err
		}
	}
	return w.host.Driver, s.sendMeasuring()
}

func (s *session) refreshHost() error {
	w := s.workspace
	if s.hostChecked || w.host == nil {
		return nil
	}
	s.hostChecked = true
	stale, reason := w.host.staleFiles(s.view)
	if reason != "" {
		s.log.Debug("restarting Vitest", "because", reason)
		w.closeHost()
		return nil
	}
	// The ledger may be another process's by now.
	maps.Copy(s.ledger.Setup, w.host.setup)
	s.ledger.Facts = w.host.Facts
	if len(stale) == 0 {
		return nil
	}
	if err := w.host.Invalidate(s.ctx, stale); err != nil {
		return err
	}
	for _, file := range stale {
		delete(w.host.files, file)
	}
	return nil
}

// staleFiles returns the files to transform again, or a reason to start another process.
func (h *host) staleFiles(view *inputs.View) (stale []string, reason string) {
	if !h.Alive() {
		return nil, "its process has ended"
	}
	if changed := cmp.Or(firstChange(view, h.setup), firstChange(view, h.pinned)); changed != "" {
		return nil, string(changed) + " changed"
	}
	for file, seen := range h.files {
		changed := filter(seen, func(s inputs.Seen) bool { return view.Digest(s.Input) != s.Digest })
		if at := slices.IndexFunc(changed, func(s inputs.Seen) bool { return s.Input.DecidesImports() }); at >= 0 {
			return nil, string(changed[at].Input) + " changed"
		}
		if len(changed) > 0 {
			stale = append(stale, file)
		}
	}
	return stale, ""
}

func (s *session) startHost() error {
	w := s.workspace
	s.progress("starting Vitest", 0, 0)
	s.hostChecked, s.measureSent = true, false
	h := &host{setup: maps.Clone(s.ledger.Setup), pinned: map[inputs.Input]inputs.Digest{}, files: map[string][]inputs.Seen{}}
	options := vitest.Options{Config: w.setting.config, Projects: w.setting.names, ListScripts: s.ledger.Facts == nil}
	driver, err := vitest.Start(s.ctx, s.install, options, func(news *vitest.News) { w.session.learn(h, news) })
	if err != nil {
		return err
	}
	h.Driver, w.host, s.ledger.Facts = driver, h, driver.Facts
	s.untracked = cmp.Or(s.untracked, driver.Facts.NotRecording)
	return nil
}

// setMeasuring sets what the provider must measure from now on.
func (s *session) setMeasuring(selection vitest.Selection) {
	s.measuring, s.measureSent = &selection, false
}

func (s *session) sendMeasuring() error {
	w, want := s.workspace, s.measuring
	facts := w.host.Facts
	// The recorder takes all of V8's ranges, whatever the target.
	matters := facts.Provider == "istanbul" || slices.ContainsFunc(facts.Projects, func(p vitest.ProjectFacts) bool { return p.Plain != "" })
	if want == nil || s.measureSent || !matters {
		return nil
	}
	had := w.host.measured
	if want.All && (!had.All || had.OwnExclude != want.OwnExclude) {
		if len(w.host.files) > 0 {
			w.closeHost()
			if err := s.startHost(); err != nil {
				return err
			}
		}
		w.host.measured = *want
	}
	s.measureSent = true
	return w.host.Measure(s.ctx, *want)
}

// learn takes in what the driver has read and transformed for a request.
func (s *session) learn(h *host, news *vitest.News) {
	began, after := time.UnixMilli(news.Began), s.view.Later()
	s.settle = func(list []inputs.Input) []inputs.Seen { return s.view.Settle(list, began, after) }
	s.untracked = cmp.Or(s.untracked, news.Untracked)
	for _, seen := range s.settle(news.Setup) {
		if _, known := h.setup[seen.Input]; !known || seen.Digest == 0 {
			h.setup[seen.Input], s.ledger.Setup[seen.Input] = seen.Digest, seen.Digest
		}
	}
	for file, list := range news.Files {
		// What was in doubt stays so: Vite may hold a transform from then, for another environment.
		if !isSettled(h.files[file]) {
			continue
		}
		h.files[file] = s.settle(list)
		if in := inputs.File.Of(file); slices.Contains(list, in) && s.view.Digest(in) != after.Digest(in) {
			s.overtaken[file] = true
		}
	}
	for _, described := range news.Modules {
		s.addModule(&module{Module: described, Seen: h.files[described.File]})
	}
}

func isSettled(seen []inputs.Seen) bool {
	return !slices.ContainsFunc(seen, func(s inputs.Seen) bool { return s.Digest == 0 })
}
