package vitest

import (
	"context"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
)

// ParseScripts returns a syntax tree for each script.
func (d *Driver) ParseScripts(ctx context.Context, scripts []mutant.Script) (*[]mutant.Tree, error) {
	return call[[]mutant.Tree](ctx, d, "parseScripts", map[string]any{"scripts": scripts})
}

// Trials asks the driver to start workers and pass orders to them, until it is told to end.
type Trials struct {
	// Overlay is as in [Run].
	Overlay map[string]string `json:"overlay"`
	// SwitchName is the global function that the overlay calls, with a number below Switches.
	SwitchName string `json:"switchName"`
	Switches   int    `json:"switches"`
	// NamesGlobals is source text. A global that a run adds, and whose name is in it, is deleted before the next.
	NamesGlobals string `json:"namesGlobals"`
	// Projects are those whose test files may run.
	Projects []string `json:"projects"`
}

// TrialEvent is word of a worker, or with Lanes that the driver is ready for orders.
type TrialEvent struct {
	// Lanes is how many runs may be under way at once.
	Lanes  int `json:"lanes"`
	Worker int `json:"worker"`
	// CPUMillis is the processor time that it has used. An event with nothing else says that its run has moved on.
	CPUMillis float64 `json:"cpuMillis"`
	// PID comes when it has started.
	PID int        `json:"pid"`
	Run *trial.Run `json:"run"`
	// Hung is set if it has waited for longer than its limit.
	Hung bool `json:"hung"`
	// Gone comes last. Entered and Error are as in [trial.End].
	Gone    bool            `json:"gone"`
	Entered trial.Functions `json:"entered"`
	Error   string          `json:"error"`
}

// HostTrials sends each event to the channel, until [Driver.EndTrials] is called or ctx ends. Meanwhile another
// goroutine may call that, [Driver.OrderWorkers] and [Driver.KillWorker].
func (d *Driver) HostTrials(ctx context.Context, trials Trials, events chan<- *TrialEvent) (*Done, error) {
	d.onTrial = func(event *TrialEvent) { events <- event }
	return call[Done](ctx, d, "hostTrials", trials)
}

// OrderWorkers starts workers, or tells those that wait what to do.
func (d *Driver) OrderWorkers(orders []trial.Order) {
	d.send("orderWorkers", map[string]any{"orders": orders})
}

// KillWorker ends a worker that has started, whatever it is doing.
func (d *Driver) KillWorker(id int) { d.send("killWorker", map[string]int{"worker": id}) }

// EndTrials ends every worker, and then the request.
func (d *Driver) EndTrials() { d.send("endTrials", nil) }
