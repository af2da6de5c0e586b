package mutate

import (
	"context"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

const (
	// lookEvery is how often the workers are looked at, and progress is told.
	lookEvery = 200 * time.Millisecond
	// blockedFactor is how many times its limit a worker may be silent without computing, before it is given up on.
	blockedFactor = 10
)

// session carries a plan's orders to the workers of one overlay, and their reports back.
type session struct {
	plan    *trial.Plan
	driver  *vitest.Driver
	lanes   int
	workers map[int]*watched
}

// watched is a worker, with what tells whether it is stuck. One that computes without end cannot say so itself.
type watched struct {
	pid int
	// heard is when its stretch began, and cpu the processor time that it had used by then.
	heard time.Time
	cpu   time.Duration
	// limit is zero while it waits for an order.
	limit  time.Duration
	ending trial.Ending
}

func runSession(t *turn.Turn, plan *trial.Plan, trials vitest.Trials, total int) error {
	t.Report("trying mutants", plan.Decided(), total)
	_, _, err := turn.Ask(t, func(ctx context.Context, d *vitest.Driver) (*vitest.Done, error) {
		s := &session{plan: plan, driver: d, workers: map[int]*watched{}}
		events, ended := make(chan *vitest.TrialEvent), make(chan error)
		go func() {
			_, err := d.HostTrials(ctx, trials, events)
			ended <- err
		}()
		ticker := time.NewTicker(lookEvery)
		defer ticker.Stop()
		for {
			select {
			case event := <-events:
				// Once the question is cancelled, a worker ends because it is killed.
				if ctx.Err() == nil {
					s.take(event)
				}
			case <-ticker.C:
				s.killStuck()
				t.Report("trying mutants", plan.Decided(), total)
			case err := <-ended:
				return &vitest.Done{}, err
			}
		}
	})
	return err
}

func (s *session) take(event *vitest.TrialEvent) {
	w := s.workers[event.Worker]
	switch {
	case event.Lanes > 0:
		s.lanes = event.Lanes
	case w == nil:
		return
	case event.Gone:
		delete(s.workers, event.Worker)
		s.plan.TakeEnd(event.Worker, trial.End{Ending: w.ending, Entered: event.Entered, Error: event.Error})
	case w.ending == trial.Endless || w.ending == trial.Blocked:
		return
	case event.Hung:
		s.kill(event.Worker, trial.Endless)
		return
	default:
		w.heard, w.cpu = time.Now(), time.Duration(event.CPUMillis*float64(time.Millisecond))
		if event.PID != 0 {
			w.pid, w.ending = event.PID, trial.Crashed
		}
		if event.Run == nil {
			return
		}
		w.limit = 0
		s.send(s.plan.TakeRun(event.Worker, *event.Run))
	}
	s.send(s.plan.Orders(s.lanes))
	if s.plan.IsIdle() {
		s.driver.EndTrials()
	}
}

func (s *session) send(orders []trial.Order) {
	for _, order := range orders {
		if order.Start != nil {
			s.workers[order.Worker] = &watched{ending: trial.NotStarted}
		}
		w := s.workers[order.Worker]
		if w.heard, w.limit = time.Now(), order.Limits.Stretch(); order.End {
			w.ending, w.limit = trial.Ordered, s.driver.TeardownTimeout()/blockedFactor
			killDescendants(w.pid)
		}
	}
	if len(orders) > 0 {
		s.driver.OrderWorkers(orders)
	}
}

func (s *session) killStuck() {
	for id, w := range s.workers {
		silent := time.Since(w.heard)
		switch {
		case w.pid == 0 || w.limit == 0 || silent < w.limit:
		case cpuTimeOf(w.pid)-w.cpu > w.limit:
			s.kill(id, trial.Endless)
		case silent > blockedFactor*w.limit:
			s.kill(id, trial.Blocked)
		}
	}
}

func (s *session) kill(id int, ending trial.Ending) {
	s.workers[id].ending, s.workers[id].limit = ending, 0
	killDescendants(s.workers[id].pid)
	s.driver.KillWorker(id)
}
