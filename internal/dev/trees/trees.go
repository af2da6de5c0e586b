// Package trees gives tests the mutants of a source without Node, from syntax trees that were recorded in the testdata
// of their package. To record them anew, run all of that package's tests with -record.
package trees

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const recordings = "testdata/trees.jsonl"

var (
	record = flag.Bool("record", false, "parse the sources of mutants with Babel, and record their trees")

	mu    sync.Mutex
	known map[string][]mutant.Tree
)

type recording struct {
	Key   string        `json:"key"`
	Trees []mutant.Tree `json:"trees"`
}

// Mutants returns the mutants of a source, or ends the test.
func Mutants(tb testing.TB, file, source string) []mutant.Mutant {
	tb.Helper()
	mutants, err := mutant.Choose(file, source, Recorded(tb, mutant.Scripts(file, source)))
	if err != nil {
		tb.Fatal(err)
	}
	return mutants
}

// Recorded returns the trees of some scripts.
func Recorded(tb testing.TB, scripts []mutant.Script) []mutant.Tree {
	tb.Helper()
	mu.Lock()
	defer mu.Unlock()
	if known == nil {
		known = load(tb)
	}
	key := fmt.Sprintf("%.8x", sha256.Sum256(encode(tb, scripts)))
	if _, found := known[key]; !found {
		if !*record {
			tb.Fatalf("no tree is recorded for %v; run this package's tests with -record", scripts)
		}
		known[key] = Parse(tb, testenv.DefaultMajor, "v8", scripts)
		earlier, _ := os.ReadFile(recordings) // The first recording makes the file.
		testenv.WriteFiles(tb, ".", map[string]string{
			recordings: string(earlier) + string(encode(tb, recording{key, known[key]})) + "\n",
		})
	}
	return known[key]
}

func load(tb testing.TB) map[string][]mutant.Tree {
	tb.Helper()
	if *record {
		testenv.WriteFiles(tb, ".", map[string]string{recordings: ""})
	}
	text, err := os.ReadFile(recordings)
	if err != nil {
		tb.Fatal(err)
	}
	all := map[string][]mutant.Tree{}
	for line := range bytes.Lines(text) {
		var r recording
		if err := json.Unmarshal(line, &r); err != nil {
			tb.Fatal(err)
		}
		all[r.Key] = r.Trees
	}
	return all
}

// parseProgram calls the driver's parser as the driver does.
const parseProgram = `
import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
const [driver, install, provider] = process.argv.slice(1)
const { state } = await import(pathToFileURL(driver + '/state.mjs'))
const { parseScripts } = await import(pathToFileURL(driver + '/tree.mjs'))
Object.assign(state, { install, vitest: { config: { coverage: { provider } } } })
console.log(JSON.stringify(parseScripts({ scripts: JSON.parse(readFileSync(0, 'utf8')) ?? [] })))`

// Parse returns the trees that the driver makes with the Babel of a coverage provider.
func Parse(tb testing.TB, major int, provider string, scripts []mutant.Script) (parsed []mutant.Tree) {
	tb.Helper()
	install := testenv.Must(tb, func() (string, error) { return testenv.Vitest(major) })
	driver := filepath.Join(testenv.Must(tb, testenv.Checkout), "internal", "engine", "vitest", "driver")
	node := exec.CommandContext(tb.Context(), testenv.Must(tb, testenv.Node), "--input-type=module", "--eval",
		parseProgram, driver, filepath.Join(install, "node_modules", "vitest"), provider)
	node.Stdin, node.Stderr = bytes.NewReader(encode(tb, scripts)), tb.Output()
	out, err := node.Output()
	if err == nil {
		err = json.Unmarshal(out, &parsed)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return parsed
}

func encode(tb testing.TB, value any) []byte {
	tb.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	return text
}
