package istanbul

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits of Read. A report may hold any number of files.
const (
	// MaxFileBytes bounds the JSON of one source file's coverage, at about three million statements.
	MaxFileBytes = 256 << 20
	// MaxDepth bounds the nesting of the JSON. Istanbul's own reaches 7.
	MaxDepth = 64
)

const (
	byteOrderMark = "\ufeff"
	useJSONReport = `use the coverage-final.json that Vitest writes with --coverage.reporter=json`
)

// Read decodes a coverage-final.json and hands each file to each, in the order of the JSON, holding one at a time.
// It also finds the coverage in the JSON test results of Jest and Vitest, and inside "data" wrappers.
// It stops at the first error from each, and returns it as it is. Input of another kind is named for what it is.
func Read(r io.Reader, each func(*File) error) error { return read(r, MaxFileBytes, each) }

func read(r io.Reader, limit int64, each func(*File) error) error {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if err := checkHead(buffered); err != nil {
		return err
	}
	limited := &io.LimitedReader{R: buffered, N: limit}
	d := newDecoder(limited)
	for file := range d.files() {
		if err := each(file); err != nil {
			return err
		}
		limited.N = limit
	}
	switch {
	case d.err != nil && limited.N == 0:
		return fmt.Errorf("the coverage of one file is over the limit of %d MiB; "+
			"leave generated code out with coverage.exclude", limit>>20)
	case d.err != nil:
		return explain(d.err)
	}
	if _, err := d.json.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the end of the JSON; keep each report in a file of its own")
	}
	return nil
}

// checkHead skips a byte order mark, and names input that is no JSON object.
func checkHead(r *bufio.Reader) error {
	head, err := r.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if rest, marked := bytes.CutPrefix(head, []byte(byteOrderMark)); marked {
		head = rest
		if _, err := r.Discard(len(byteOrderMark)); err != nil {
			return err
		}
	}
	head = bytes.TrimSpace(head)
	switch {
	case len(head) == 0 && err != nil:
		return errors.New("the file is empty; " + useJSONReport)
	case len(head) == 0 || head[0] == '{':
		return nil
	}
	return otherKind(kindOfText(head))
}

func kindOfText(head []byte) string {
	for _, sign := range []struct{ prefix, holds, kind string }{
		{"TN:", "", "an lcov report"},
		{"SF:", "", "an lcov report"},
		{"<", "clover", "a Clover XML report"},
		{"<", "<coverage", "a Cobertura XML report"},
		{"<", "<html", "an HTML page"},
		{"<", "", "XML"},
		{"[", "", "a JSON array, such as Vitest's blob report"},
		{"\x1f\x8b", "", "a gzip archive"},
		{"PK\x03\x04", "", "a zip archive"},
		{"\xff\xfe", "", "text in UTF-16"},
		{"\xfe\xff", "", "text in UTF-16"},
	} {
		if bytes.HasPrefix(head, []byte(sign.prefix)) && bytes.Contains(head, []byte(sign.holds)) {
			return sign.kind
		}
	}
	return "some other kind of file"
}

// kindOfJSON names a JSON object by a key whose value is no file's coverage.
func kindOfJSON(key string) string {
	switch key {
	case "total":
		return "a coverage-summary.json, which holds totals only"
	case "result":
		return "raw V8 coverage"
	}
	return fmt.Sprintf("some other JSON (%.80q holds no statementMap)", key)
}

func otherKind(kind string) error {
	return fmt.Errorf("this is %s, not istanbul coverage; %s", kind, useJSONReport)
}

func explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the JSON is truncated, as when a run or a download is cut short; " +
			"write or fetch the report again")
	case errors.As(err, &syntax):
		return fmt.Errorf("the JSON is damaged at byte %d (%w); write the report again", syntax.ByteOffset, syntax.Err)
	}
	return err
}
