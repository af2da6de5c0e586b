// Package installed reads installed packages, without running them, to show what their code could reach. It errs
// towards finding: a name in a string or in dead code counts.
package installed

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// mostFiles bounds one scan. A package with more is taken to reach everything.
const mostFiles = 20_000

// Reach is what the code behind an import could do. Each field is a cause, or empty.
type Reach struct {
	// Outside is set if it could reach a file, a process, a thread, a socket or native code.
	Outside string
	// Loads is set if it could load one of the project's files. Outside is then set too.
	Loads string
	// Packages are the names of all the packages that it was found to import.
	Packages []string
}

// IsPureBuiltin reports whether one of Node's modules reaches no file, process, thread, socket or native code.
func IsPureBuiltin(name string) bool {
	name, _, _ = strings.Cut(name, "/")
	return slices.Contains([]string{
		"assert", "async_hooks", "buffer", "console", "constants", "crypto", "diagnostics_channel", "domain", "events",
		"os", "path", "perf_hooks", "process", "punycode", "querystring", "readline", "stream", "string_decoder", "sys",
		"timers", "tty", "url", "util", "zlib",
	}, name)
}

var otherBuiltins = []string{
	"child_process", "cluster", "dgram", "dns", "fs", "http", "http2", "https", "inspector", "module", "net", "repl",
	"tls", "trace_events", "v8", "vm", "wasi", "worker_threads",
}

// OutsideCall is the pattern of a call that reaches beyond the process with no import. Its first group that matches is
// the name. The driver applies it to the project's modules.
const OutsideCall = `(?:^|[^.\w$]|\b(?:globalThis|window|self|global)\.)(fetch)\(` +
	`|\bnew (WebSocket|EventSource|XMLHttpRequest|Worker)\b` +
	`|\b(toMatchFileSnapshot|loadEnvFile|dlopen|process\.binding)\b` +
	`|\b(getBuiltinModule)(?:\b[^(?]|\?\.\([^"']|\([^"'])`

var (
	outsideCall  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(OutsideCall) })
	outsideWords = []string{
		"fetch(", "WebSocket", "EventSource", "XMLHttpRequest", "Worker", "toMatchFileSnapshot", "loadEnvFile", "dlopen",
		".binding", "getBuiltinModule",
	}
)

// WebWorkers is the one package of Vitest's that loads a project's files by a name which a test gives it.
const WebWorkers = "@vitest/web-worker"

// loadNoProjectFile are common packages whose computed imports are known not to name a project's source.
var loadNoProjectFile = []string{
	"react-router", // the address of a route's bundle, from a build's manifest
	"svelte",       // node:crypto, hidden from bundlers
	"oxc-parser",   // its own files and its add-on
	// These have the words only in a message, or in code that they write.
	"@babel/parser", "@vue/compiler-core", "@colors/colors",
}

// isRunner reports whether a file is of Vitest's API for tests or of a DOM environment, which do not count.
func isRunner(file, name string) bool {
	return name == "jsdom" || name == "happy-dom" || strings.HasPrefix(name, "@vitest/") ||
		(name == "vitest" && path.Base(file) != "node.js")
}

// Scan follows the imports of an installed file. It also returns the inputs that the answer rests on.
func Scan(entry string) (Reach, []inputs.Input) {
	s := &scan{queued: map[string]bool{entry: true}, queue: []string{entry}, manifests: map[string]*manifest{}}
	for ; len(s.queue) > 0 && s.Loads == ""; s.queue = s.queue[1:] {
		s.visit(s.queue[0])
	}
	s.Outside = cmp.Or(s.Outside, s.Loads)
	slices.Sort(s.Packages)
	s.Packages = slices.Compact(s.Packages)
	slices.Sort(s.inputs)
	return s.Reach, slices.Compact(s.inputs)
}

type scan struct {
	Reach
	inputs    []inputs.Input
	queue     []string
	queued    map[string]bool
	manifests map[string]*manifest
}

func (s *scan) visit(file string) {
	_, name := inputs.PackageOf(file)
	switch {
	case name == "":
		s.Loads = "a package imports " + file
		return
	case name == WebWorkers:
		s.Loads = name + " loads the files of workers"
		return
	case isRunner(file, name):
		return
	case strings.HasPrefix(name, "."):
		s.Outside = cmp.Or(s.Outside, "node_modules/"+name+" is generated")
	case len(s.queued) > mostFiles:
		s.Loads = name + " is too large to read"
		return
	}
	s.Packages, s.inputs = append(s.Packages, name), append(s.inputs, inputs.File.Of(file))
	switch path.Ext(file) {
	case ".node":
		s.Outside = cmp.Or(s.Outside, name+" is native code")
	case ".json", ".css", ".wasm":
	default:
		s.readScript(file, name)
	}
}

func (s *scan) readScript(file, name string) {
	code, err := os.ReadFile(file)
	if err != nil {
		s.Loads = name + " cannot be read"
		return
	}
	specifiers, computed := importsOf(code)
	if cause := name + " imports a computed name"; computed && s.loadsNoProjectFile(file, name) {
		s.Outside = cmp.Or(s.Outside, cause)
	} else if computed {
		s.Loads = cause
	}
	if s.Outside == "" {
		if call := findOutsideCall(code); call != "" {
			s.Outside = name + " uses " + call
		}
	}
	for _, specifier := range specifiers {
		builtin, isBuiltin := strings.CutPrefix(specifier, "node:")
		first, _, _ := strings.Cut(builtin, "/")
		switch {
		case IsPureBuiltin(builtin):
		case isBuiltin || slices.Contains(otherBuiltins, first):
			s.Outside = cmp.Or(s.Outside, name+" imports node:"+builtin)
		default:
			s.follow(s.resolve(specifier, file))
		}
	}
}

// loadsNoProjectFile judges the computed imports of a package's file. Express's is the name of a view engine's package.
func (s *scan) loadsNoProjectFile(file, name string) bool {
	if name == "express" {
		return !s.findsWorkspacePackage(path.Dir(file))
	}
	return slices.Contains(loadNoProjectFile, name)
}

func (s *scan) follow(files []string) {
	for _, file := range files {
		if !s.queued[file] {
			s.queued[file], s.queue = true, append(s.queue, file)
		}
	}
}

// findOutsideCall tries the pattern only where one of its words stands, which is many times faster.
func findOutsideCall(code []byte) string {
	const before, after = 24, 8
	for _, word := range outsideWords {
		for at := range occurrences(code, word) {
			from := max(0, at-before)
			if match := outsideCall().FindSubmatch(code[from:min(len(code), at+len(word)+after)]); match != nil {
				return string(bytes.Join(match[1:], nil))
			}
		}
	}
	return ""
}
