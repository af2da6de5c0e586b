// Package servertest tests an MCP server against a suite written in JSON.
package servertest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsondoc"
)

const (
	maxSuiteBytes = 4 << 20
	// DefaultTimeout is how long a server may take to start, and to answer each test.
	DefaultTimeout = 30 * time.Second
)

const (
	overStdio = "stdio"
	overHTTP  = "streamable-http"
	overSSE   = "sse"
)

// A suite is a server and its tests.
type suite struct {
	name    string
	path    string
	server  server
	timeout time.Duration
	// selection is the suite's own, which the command line's replaces.
	selection Selection
	tests     []test
}

// A server says how to reach one, and how to start it unless it is already running.
type server struct {
	transport string
	command   string
	args      []string
	env       map[string]string
	dir       string
	url       *url.URL
	headers   map[string]string
}

// A test is one question to the server and what the answer must be.
type test struct {
	title string
	// name is what a Selection matches.
	name    string
	timeout time.Duration
	ask     question
	expectation
}

func load(path string) (*suite, error) {
	text, err := textfile.Read(path, maxSuiteBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; give the path of a suite file", path)
	}
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(path string, text []byte) (*suite, error) {
	root, err := jsondoc.Parse(path, text, "the suite")
	if err != nil {
		return nil, err
	}
	root.Allow("name", "description", "server", "tests", "timeout", "$schema")
	s := &suite{
		name:    cmp.Or(root.Get("name").Text(), path),
		path:    path,
		server:  readServer(root.Require("server", `add one, such as {"command": "node", "args": ["server.js"]}`)),
		timeout: root.Get("timeout").Milliseconds(),
	}
	tests := root.Require("tests", "add an array of tests")
	if tests.Kind() == '{' {
		s.readTestsByName(tests)
	} else {
		snapshotNames := map[string]bool{}
		for _, item := range tests.Items() {
			s.tests = append(s.tests, readTypedTest(item, snapshotNames))
		}
	}
	if len(s.tests) == 0 {
		tests.Fail(`the suite has no tests; ` +
			`add one, such as {"type": "tools", "expect": {"tools": [{"name": "greet"}]}}`)
	}
	return s, root.Err()
}

func readServer(n jsondoc.Node) server {
	n.Allow("command", "args", "env", "transport", "url", "headers")
	s := server{
		transport: n.Get("transport").Text(),
		command:   n.Get("command").Text(),
		args:      n.Get("args").Texts(),
		env:       n.Get("env").TextsByKey(),
		dir:       filepath.Dir(n.Path()),
		url:       readURL(n.Get("url")),
		headers:   n.Get("headers").TextsByKey(),
	}
	if s.transport == "" && s.url != nil {
		s.transport = overHTTP
	}
	s.transport = cmp.Or(s.transport, overStdio)
	transports := []string{overStdio, overHTTP, overSSE}
	switch {
	case !slices.Contains(transports, s.transport):
		n.Get("transport").Fail("unknown transport %q; use one of %s", s.transport, strings.Join(transports, ", "))
	case s.transport != overStdio:
		n.Require("url", "add the address at which the server listens")
	case s.command == "":
		n.Fail(`the server has no "command" and no "url"; add the program that starts it, or its address`)
	case s.url != nil || len(s.headers) > 0:
		n.Fail(`a server over stdio takes no "url" or "headers"; `+
			`remove them, or set "transport" to %s or %s`, overHTTP, overSSE)
	}
	return s
}

func readURL(n jsondoc.Node) *url.URL {
	if !n.Present() {
		return nil
	}
	address, err := url.Parse(n.Text())
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		n.Fail(`"url" is not an HTTP address; write it like http://localhost:3000/mcp`)
	}
	return address
}
