package vitest

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

//go:embed driver/*.mjs
var source embed.FS

//go:embed driver/preload.cjs
var preload []byte

const (
	// cancelGrace is how long a cancelled request may take to end, before the driver is killed.
	cancelGrace = 1500 * time.Millisecond
	// closeGrace is allowed beyond the config's teardownTimeout, to which the driver limits itself.
	closeGrace = 2 * time.Second
	outputKept = 4 << 10
	tempPrefix = "vitest-mcp-"
)

// Driver is a Node process that hosts the project's Vitest. It takes one request at a time.
type Driver struct {
	Started

	temp     string
	claim    claim
	tree     *proc.Tree
	conn     net.Conn
	output   *proc.Tail
	messages chan message
	news     []*News
	onFile   func(*fileEvent)
	onTrial  func(*TrialEvent)
	// ended holds the specs of the latest run that have ended.
	ended             map[testrun.Spec]*testrun.FileResult
	stopped, hasSetUp bool
}

type message struct {
	File  *fileEvent  `json:"file"`
	Trial *TrialEvent `json:"trial"`
	// News holds what happened between two requests.
	News  *News `json:"news"`
	Reply *struct {
		News
		Result jsontext.Value `json:"result"`
		Error  string         `json:"error"`
	} `json:"reply"`
}

// Start starts a driver with NAME=value pairs ahead of this process's variables, and loads the config. It asks for the
// options while Node starts.
func Start(ctx context.Context, install *Install, env []string, options func() Options) (*Driver, error) {
	d := &Driver{output: proc.NewTail(outputKept), messages: make(chan message)}
	if err := d.launch(install, env); err != nil {
		os.RemoveAll(d.temp)
		d.claim.release()
		return nil, fmt.Errorf("could not start Node: %w", err)
	}
	go d.read()
	started, err := call[Started](ctx, d, "start", struct {
		Options
		Install     string `json:"install"`
		Major       int    `json:"major"`
		Version     string `json:"version"`
		OutsideCall string `json:"outsideCall"`
	}{options(), filepath.ToSlash(install.Dir), install.Major, install.Version, installed.OutsideCall})
	if err == nil {
		d.Started = *started
		d.claim.add(d.Config.Temps)
		err = install.CheckNode(d.Config.Node)
	} else if ctx.Err() == nil {
		err = whyNoStart(install, err)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// whyNoStart blames an old Node where there is one, since Vitest's own error is then a riddle.
func whyNoStart(install *Install, cause error) error {
	_, version, err := FindNode()
	if err != nil {
		return err
	}
	if fault, isOfFlags := strings.CutPrefix(cause.Error(), "Bad flags: "); isOfFlags {
		return fmt.Errorf("bad flags for Vitest %s: %s. Targets go before `--`, and `vitest --help` lists "+
			"the flags", install.Version, fault)
	}
	return cmp.Or[error](install.CheckNode(version), &StartError{cause})
}

// StartError is a Vitest that did not start, mostly because its config threw.
type StartError struct{ cause error }

func (e *StartError) Error() string {
	return fmt.Sprintf(
		"Vitest could not load its config: %v\nMend the config, until `vitest list --filesOnly` works",
		e.cause,
	)
}

// NoSuchProject reports whether the cause is a project filter that matches nothing.
func (e *StartError) NoSuchProject() bool {
	return strings.Contains(e.cause.Error(), "No projects matched the filter") ||
		strings.Contains(e.cause.Error(), "No projects were found")
}

func (d *Driver) launch(install *Install, env []string) (err error) {
	host, err := d.unpack()
	if err != nil {
		return fmt.Errorf("%w: make room in %s, or set TMPDIR to another directory", err, os.TempDir())
	}
	cmd := exec.Command(install.Node, host)
	cmd.Dir, cmd.Stdout, cmd.Stderr = install.Root, d.output, d.output
	cmd.Env = append(environment(cmd.Environ(), install.Root), env...)
	d.tree, d.conn, err = startConnected(cmd)
	return err
}

// unpack writes the driver into a temp directory of its own, and returns its entry point.
func (d *Driver) unpack() (host string, err error) {
	base, err := fspath.Follow(os.TempDir())
	if err != nil {
		return "", err
	}
	if d.temp, err = os.MkdirTemp(base, tempPrefix); err != nil {
		return "", err
	}
	if d.claim, err = newClaim(d.temp); err != nil {
		return "", err
	}
	// Vitest leaves what lies in a node_modules directory to Node, and out of coverage.
	dir := filepath.Join(d.temp, "node_modules", "vitest-mcp")
	modules, _ := fs.Sub(source, "driver")
	if err := os.CopyFS(dir, modules); err != nil {
		return "", err
	}
	for _, name := range []string{"early", "follower", "pack-loader"} {
		if err := os.WriteFile(filepath.Join(dir, name+".cjs"), preload, 0o644); err != nil {
			return "", err
		}
	}
	setupFiles, _ := fs.Glob(modules, "setup-*.mjs") // The pattern is sound.
	for _, name := range append(setupFiles, "guard.mjs") {
		unpacked := filepath.Join(d.temp, strings.TrimSuffix(name, ".mjs")+".js")
		if err := os.Rename(filepath.Join(dir, name), unpacked); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, "host.mjs"), nil
}

// Test names and error messages may hold halves of surrogate pairs.
var lenient = jsontext.AllowInvalidUTF8(true)

func (d *Driver) read() {
	defer close(d.messages)
	decoder := jsontext.NewDecoder(d.conn, lenient, jsontext.AllowDuplicateNames(true))
	for {
		var m message
		if err := json.UnmarshalDecode(decoder, &m); err != nil {
			if _, malformed := errors.AsType[*json.SemanticError](err); malformed {
				fmt.Fprintln(d.output, err)
			}
			return
		}
		d.messages <- m
	}
}

// send ignores a failure to write, since the channel then closes, and that is what a caller waits on.
func (d *Driver) send(method string, params any) {
	if line, err := json.Marshal(map[string]any{"method": method, "params": params}, lenient); err == nil {
		_, _ = d.conn.Write(append(line, '\n'))
	} else {
		fmt.Fprintln(d.output, err)
		d.conn.Close()
	}
}

// call returns both a result and the context's error if the request was cancelled and ended in good order.
func call[Result any](ctx context.Context, d *Driver, method string, params any) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, Interrupted(ctx)
	}
	// A driver whose thread is stuck takes no request, and a large one fills the channel.
	_ = d.conn.SetWriteDeadline(time.Time{}) // A channel that is closed fails the request.
	defer context.AfterFunc(ctx, func() { _ = d.conn.SetWriteDeadline(time.Now().Add(cancelGrace)) })()
	d.send(method, params)
	cancelled, giveUp := ctx.Done(), (<-chan time.Time)(nil)
	var interruption error
	for {
		select {
		case <-cancelled:
			interruption = d.interrupted(ctx)
			d.send("cancel", nil)
			cancelled, giveUp = nil, time.After(cancelGrace)
		case <-giveUp:
			d.giveUp()
			return nil, interruption
		case m, open := <-d.messages:
			switch {
			case !open:
				return nil, d.died()
			case m.File != nil:
				d.onFile(m.File)
			case m.Trial != nil:
				d.onTrial(m.Trial)
			case m.News != nil:
				d.news = append(d.news, m.News)
			case m.Reply != nil:
				d.news = append(d.news, &m.Reply.News)
				if m.Reply.Error != "" {
					return nil, errors.New(termtext.StripColour(m.Reply.Error))
				}
				return decode[Result](m.Reply.Result, interruption)
			}
		}
	}
}

func decode[Result any](value jsontext.Value, interruption error) (*Result, error) {
	result := new(Result)
	if len(value) > 0 {
		if err := json.Unmarshal(value, result, lenient); err != nil {
			return nil, fmt.Errorf("the driver's reply is not understood: %w", err)
		}
	}
	return result, interruption
}

func (d *Driver) died() error {
	d.stop(cancelGrace)
	return fmt.Errorf("the Vitest process ended unexpectedly (%w); ask again, or run Vitest directly to see why\n%s",
		cmp.Or(d.tree.Err(), errors.New("exit status 0")), d.Output())
}

// Output returns the end of what Node, Vitest and its workers wrote to stderr.
func (d *Driver) Output() string { return strings.TrimSpace(termtext.StripColour(d.output.String())) }

// Alive reports whether the driver can take another request.
func (d *Driver) Alive() bool {
	select {
	case <-d.tree.Done():
		return false
	default:
		return !d.stopped
	}
}

// TakeNews returns what has come with the replies since the last call.
func (d *Driver) TakeNews() []*News {
	news := d.news
	d.news = nil
	return news
}

// TeardownTimeout is how long the config allows a teardown that nobody waits for.
func (d *Driver) TeardownTimeout() time.Duration {
	if d.Config == nil {
		return 0
	}
	return time.Duration(d.Config.TeardownMillis) * time.Millisecond
}

// Close ends the driver with all that it started, and removes its files.
func (d *Driver) Close() { d.stop(d.TeardownTimeout() + closeGrace) }

// giveUp ends a driver that does not answer. Only a global teardown is worth waiting for.
func (d *Driver) giveUp() {
	if d.hasSetUp {
		d.Close()
	}
	d.stop(0)
}

func (d *Driver) stop(grace time.Duration) {
	if d.stopped {
		return
	}
	d.stopped = true
	d.conn.Close()
	for range d.messages { //nolint:revive // This lets the reader end.
	}
	d.tree.Stop(grace)
	os.RemoveAll(d.temp)
	if d.Config != nil {
		for _, dir := range d.Config.Temps {
			os.RemoveAll(dir)
		}
	}
	d.claim.release()
}
