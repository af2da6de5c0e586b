package servertest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets this binary play a server with a fault: "faulty MODE".
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "faulty" {
		serveFaultily(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

func serveFaultily(mode string) {
	fmt.Fprintln(os.Stderr, "log of", mode)
	switch mode {
	case "dies":
		os.Exit(3)
	case "banner":
		fmt.Println("Server ready!")
	case "unended":
		fmt.Print("Usage: server")
		return
	case "mute":
		time.Sleep(time.Minute)
	case "farewell":
		signal.Ignore(syscall.SIGTERM)
		defer fmt.Println("Bye")
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Name string }
		}
		if json.Unmarshal(lines.Bytes(), &request) == nil && request.ID != nil {
			answer := answerFaultily(mode, request.Method+" "+request.Params.Name)
			fmt.Printf(`{"jsonrpc": "2.0", "id": %s, %s}`+"\n", request.ID, answer)
		}
		if request.Params.Name == "last" {
			return
		}
		if request.Params.Name == "deaf" {
			time.Sleep(time.Minute)
		}
	}
}

func answerFaultily(mode, request string) string {
	switch request {
	case "initialize ":
		if mode == "modern" {
			return `"error": {"code": -32601, "message": "Method not found"}`
		}
		return `"result": {"protocolVersion": "2025-06-18", "capabilities": {}, ` +
			`"serverInfo": {"name": "faulty", "version": "1"}}`
	case "server/discover ":
		return `"result": {"supportedVersions": ["2026-07-28"], "capabilities": {}, ` +
			`"_meta": {"io.modelcontextprotocol/serverInfo": {"name": "modern", "version": "1"}}}`
	case "tools/list ":
		return `"result": {"tools": [], "nextCursor": "again"}`
	case "tools/call crash":
		os.Exit(7)
	case "tools/call hang":
		signal.Ignore(syscall.SIGTERM)
		_, _ = net.Dial("tcp", os.Getenv("LIFELINE"))
		time.Sleep(time.Minute)
	case "tools/call log":
		fmt.Println(`{"level": "info"}`)
	case "tools/call flood":
		fmt.Print(strings.Repeat("x", maxMessageBytes+1))
	case "tools/call invalid":
		return `"result": {"content": "text"}`
	}
	return `"result": {"content": [], "big": 9007199254740993}`
}

func faulty(mode string) string {
	return fmt.Sprintf(`{"command": %q, "args": ["faulty", %q]}`, os.Args[0], mode)
}

func call(tool, more string) string { return fmt.Sprintf(`{"type": "tool", "tool": %q%s}`, tool, more) }

func TestFaultsOutsideTests(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ server, kind, message, stderr string }{
		{
			`{"command": "no-such-server"}`,
			kindStart, `failed to start: there is no program "no-such-server"; install it`, "",
		},
		{`{"command": "node server.js"}`, kindStart, `put its arguments in "args"`, ""},
		{faulty("dies"), kindCrash, "failed to start: the server exited (exit status 3)", "log of dies"},
		{faulty("banner"), kindStdout, `non-protocol text to stdout: "Server ready!"`, "log of banner"},
		{faulty("unended"), kindStdout, `"Usage: server"`, "log of unended"},
		{faulty("farewell"), kindStdout, `"Bye"`, "log of farewell"},
	} {
		report, log := runSuite(t, t.TempDir(), c.server, "["+call("fine", "")+"]")
		f := report.Suites[0].Error
		if report.Success || f == nil || f.Kind != c.kind ||
			!strings.Contains(f.Message, c.message) || f.Stderr != c.stderr {
			t.Errorf("want %+v, got %+v:\n%s", c, f, log)
		}
	}
}

func TestServerThatNeverShakesHands(t *testing.T) {
	t.Parallel()
	report, log := runSuite(t, t.TempDir(), faulty("mute"), `{"tools": ["a", "b"], "timeout": 100}`)
	if report.NotRun != 2 || !strings.Contains(log, "failed to start: the server hung: no answer in 100ms") {
		t.Error(log)
	}
}

func TestFaultsFailTheirTestAlone(t *testing.T) {
	t.Parallel()
	fine := call("fine", `, "expect": {"big": 9007199254740993}`)
	report, log := runSuite(t, t.TempDir(), faulty("normal"), "["+strings.Join([]string{
		call("crash", `, "shouldThrow": true`), fine,
		call("hang", `, "timeout": 100`), fine,
		call("log", ""), call("flood", ""), call("invalid", ""), `{"type": "tools"}`,
		call("deaf", ""), call("fine", `, "timeout": 100, "arguments": {"a": "`+strings.Repeat("x", 1<<20)+`"}`),
		call("last", ""),
	}, ",")+"]")
	wantVerdicts(t, report, log,
		"the server exited (exit status 7)\nIts stderr ends with:\n| log of normal", "passed",
		"the server hung", "passed",
		"non-protocol text", "limit of 32 MiB", "not valid MCP", "does not end",
		"passed", "the server hung",
		"passed")
}

func TestServerWithoutInitialize(t *testing.T) {
	t.Parallel()
	report, log := runSuite(t, t.TempDir(), faulty("modern"),
		`[{"type": "capabilities", "expect": {"name": "modern"}}, `+call("fine", "")+"]")
	wantVerdicts(t, report, log, "passed", "passed")
}

func TestInterruptionEndsAServerThatIgnoresSignals(t *testing.T) {
	lifeline, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer lifeline.Close()
	t.Setenv("LIFELINE", lifeline.Addr().String())
	path := filepath.Join(t.TempDir(), "suite.json")
	write(t, path, fmt.Sprintf(`{"server": %s, "tests": [%s]}`, faulty("normal"), call("hang", "")))
	ctx, interrupt := context.WithCancel(t.Context())
	held := make(chan net.Conn, 1)
	go func() {
		conn, _ := lifeline.Accept()
		held <- conn
		interrupt()
	}()

	if _, err := Run(ctx, []string{path}, Options{Log: io.Discard}); err == nil {
		t.Fatal("an interrupted run gave a report")
	}
	conn := <-held
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	if _, err := conn.Read(make([]byte, 1)); os.IsTimeout(err) {
		t.Error("the server is still running")
	}
}
