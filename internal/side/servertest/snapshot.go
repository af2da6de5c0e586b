package servertest

import (
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/expr"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsondoc"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

const updateHint = "run with --update-snapshots"

// A snapshot compares a reply with a stored one. Its file has mcp-jest's name and form, so that
// either tool reads the other's.
type snapshot struct {
	dir string
	// name is the suite's own choice; without one it is made from kind and subject.
	name, kind, subject string
	properties, exclude [][]string
}

type snapshotFile struct {
	Name      string `json:"name"`
	Timestamp string `json:"timestamp"`
	Data      any    `json:"data"`
}

func readSnapshot(n jsondoc.Node, kind, subject string) *snapshot {
	if !n.Is("true, a name or an object", 't', 'f', '"', '{') || n.Kind() == 'f' {
		return nil
	}
	s := &snapshot{dir: filepath.Join(filepath.Dir(n.Path()), "__snapshots__"), kind: kind, subject: subject}
	switch n.Kind() {
	case '"':
		s.name = n.Text()
	case '{':
		// mcp-jest declares updateSnapshot and ignores it; a snapshot that always updates checks nothing.
		n.Allow("name", "properties", "exclude", "updateSnapshot")
		s.name = n.Get("name").Text()
		s.properties, s.exclude = readPaths(n.Get("properties")), readPaths(n.Get("exclude"))
	}
	return s
}

func readPaths(n jsondoc.Node) [][]string {
	var paths [][]string
	for _, item := range n.Items() {
		path := strings.FieldsFunc(item.Text(), func(r rune) bool { return strings.ContainsRune(".[]", r) })
		if len(path) == 0 || len(path) > textfile.MaxDepth {
			item.Fail("this is not a path of 1 to %d steps; write it like content[0].text", textfile.MaxDepth)
		}
		paths = append(paths, path)
	}
	return paths
}

// check compares the reply with the stored one, or with update makes it the stored one.
func (s *snapshot) check(r reply, update bool) (written string, failure *Failure) {
	name := s.nameFor(r)
	path := filepath.Join(s.dir, strings.NewReplacer("/", "_", `\`, "_").Replace(name)+".snap.json")
	actual := s.view(r.fields)
	if fields, _ := actual.(map[string]any); len(fields) == 0 {
		return "", snapshotFailure(`the snapshot keeps nothing of the reply %s; correct its "properties" or "exclude"`,
			jsonmatch.Show(r.fields))
	}
	stored, err := loadSnapshot(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		failure = snapshotFailure("there is no snapshot at %s; %s to write it", path, updateHint)
	case err != nil:
		failure = snapshotFailure("%v, or %s", err, updateHint)
	default:
		message := fmt.Sprintf("the reply differs from %s; if it is right, %s", path, updateHint)
		failure = mismatchFailure(message, jsonmatch.Exact(s.view(stored), actual))
	}
	if failure == nil || !update {
		return "", failure
	}
	if err := saveSnapshot(path, snapshotFile{name, time.Now().UTC().Format(time.RFC3339), actual}); err != nil {
		return "", snapshotFailure("cannot write the snapshot: %v", err)
	}
	return path, nil
}

func snapshotFailure(format string, args ...any) *Failure {
	return &Failure{Kind: kindMismatch, Message: fmt.Sprintf(format, args...)}
}

func (s *snapshot) nameFor(r reply) string {
	if s.name != "" {
		return s.name
	}
	subject := s.subject
	if r.uri != "" {
		subject = portable(r.uri)
	}
	return s.kind + "-" + subject + hashSuffix(s.kind+"-"+subject)
}

// nameAfterTest names the snapshot of a typed test, of which several may ask about the same thing.
func (s *snapshot) nameAfterTest(n jsondoc.Node, test string, taken map[string]bool) {
	if s == nil || s.name != "" {
		return
	}
	full := strings.TrimSuffix(filepath.Base(n.Path()), ".json") + "-" + test
	s.name = portable(budget.Cut(full, 100)) + hashSuffix(full)
	if taken[s.name] {
		n.Fail("another test named %q has a snapshot too; give each a name of its own", test)
	}
	taken[s.name] = true
}

func portable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, name)
}

func hashSuffix(name string) string {
	sum := md5.Sum([]byte(name))
	return fmt.Sprintf("-%x", sum[:4])
}

func loadSnapshot(path string) (any, error) {
	// Indentation makes the file larger than the message that it stores.
	text, err := textfile.ReadJSON(path, 4*maxMessageBytes)
	if err != nil {
		return nil, err
	}
	file, err := jsonmatch.Decode(text)
	return expr.Member(file, "data"), err
}

func saveSnapshot(path string, file snapshotFile) error {
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// view returns the part of a value that the snapshot is about.
func (s *snapshot) view(value any) any {
	if len(s.properties) > 0 {
		value = jsonmatch.Pick(value, s.properties)
	}
	for _, path := range s.exclude {
		value = jsonmatch.Without(value, path)
	}
	return value
}
