package mcpserver

import (
	"bufio"
	"errors"
	"fmt"
)

// The limits on a message from the client. The largest real call is a few kilobytes, and five levels deep.
const (
	maxMessageBytes = 1 << 20
	maxMessageDepth = 64
	maxOutlineBytes = 4 << 10
)

// A message is one line of input.
type message struct {
	// text is empty if the message is past a limit, which excess then words.
	text   []byte
	excess string
	// outline is the message with its members' objects and arrays emptied. It yields the id of a message that is
	// too large to keep, wherever in the message that stands.
	outline []byte

	depth             int
	inString, escaped bool
}

// readMessage reads a line in memory that the limits bound. It may return a message and an error together.
func readMessage(lines *bufio.Reader) (message, error) {
	var m message
	for {
		chunk, err := lines.ReadSlice('\n')
		for _, b := range chunk {
			m.scan(b)
		}
		if m.excess == "" && len(m.text)+len(chunk) > maxMessageBytes {
			m.excess = fmt.Sprintf("is larger than the limit of %d MiB", maxMessageBytes>>20)
		}
		m.text = append(m.text, chunk...)
		if m.excess != "" {
			m.text = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return m, err
		}
	}
}

func (m *message) scan(b byte) {
	before := m.depth
	switch {
	case m.escaped:
		m.escaped = false
	case m.inString:
		m.escaped, m.inString = b == '\\', b != '"'
	case b == '"':
		m.inString = true
	case b == '{' || b == '[':
		m.depth++
	case b == '}' || b == ']':
		m.depth--
	}
	if m.depth > maxMessageDepth && m.excess == "" {
		m.excess = fmt.Sprintf("nests deeper than the limit of %d levels", maxMessageDepth)
	}
	if min(before, m.depth) <= 1 && len(m.outline) < maxOutlineBytes {
		m.outline = append(m.outline, b)
	}
}
