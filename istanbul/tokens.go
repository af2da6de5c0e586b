package istanbul

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// decoder reads JSON token by token, which takes half the time of reflection and leaves no garbage.
// After its first error every method does nothing.
type decoder struct {
	json *jsontext.Decoder
	err  error

	// The parts of the file being read. They are reused, so that each File is allocated once, at its final size.
	statements []numbered[Statement]
	functions  []numbered[Function]
	branches   []numbered[Branch]
	s, f       []numbered[int64]
	b          []numbered[[]int64]
}

func newDecoder(r io.Reader) *decoder {
	return &decoder{json: jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// damaged fails at the value that was read last.
func (d *decoder) damaged(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("the coverage is damaged at %.200q: %s; write the report again",
			d.json.StackPointer(), fmt.Sprintf(format, args...))
	}
}

func (d *decoder) token() (token jsontext.Token) {
	if d.err == nil {
		token, d.err = d.json.ReadToken()
	}
	return token
}

// scalar returns the text of a value, which is valid until the next read.
func (d *decoder) scalar() (value jsontext.Value) {
	if d.err == nil {
		value, d.err = d.json.ReadValue()
	}
	return value
}

func (d *decoder) open(kind jsontext.Kind, what string) {
	if d.token().Kind() != kind {
		d.damaged("expected %s", what)
	}
}

// more reports whether an object or array goes on, and reads its end if not.
func (d *decoder) more(end jsontext.Kind) bool {
	if d.err == nil && d.json.PeekKind() == end {
		d.token()
		return false
	}
	return d.err == nil
}

// members yields the keys of an object. The loop's body must read each value, which ends the key's life.
func (d *decoder) members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		d.open('{', "an object")
		for d.more('}') {
			if key := d.unquoted(); d.err != nil || !yield(key) {
				return
			}
		}
	}
}

func (d *decoder) unquoted() []byte {
	value := d.scalar()
	switch {
	case len(value) < 2 || value[0] != '"':
		d.damaged("expected a string")
		return nil
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // the only error left is invalid UTF-8, which it replaces
	return text
}

// number returns a whole number, and false for null.
func (d *decoder) number() (int64, bool) {
	value := d.scalar()
	if n, ok := digits(value); ok {
		return n, true
	}
	if d.err != nil || string(value) == "null" {
		return 0, false
	}
	n, err := strconv.ParseFloat(string(value), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) >= math.MaxInt64 {
		d.damaged("expected a whole number")
		return 0, false
	}
	return int64(n), true
}

func digits(text []byte) (n int64, ok bool) {
	for _, c := range text {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return n, len(text) > 0 && len(text) <= 18
}

func (d *decoder) skip() {
	depth := d.json.StackDepth()
	for d.token(); d.err == nil && d.json.StackDepth() > depth; d.token() {
		if d.json.StackDepth() > MaxDepth {
			d.err = otherKind(fmt.Sprintf("JSON nested more than %d levels deep", MaxDepth))
		}
	}
}
