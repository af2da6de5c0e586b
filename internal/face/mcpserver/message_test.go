package mcpserver

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzReadMessage(f *testing.F) {
	f.Add(`{"a":["]}\"\\",{"id":1}]}`, uint8(3))
	f.Add(`"[[["`, uint8(maxMessageDepth-1))
	f.Add(`[]`, uint8(maxMessageDepth-1))
	f.Fuzz(func(t *testing.T, value string, wrappers uint8) {
		var decoded any
		if json.Unmarshal([]byte(value), &decoded) != nil || strings.Contains(value, "\n") ||
			len(value) > maxOutlineBytes/2 {
			return
		}
		params := strings.Repeat("[", int(wrappers)) + value + strings.Repeat("]", int(wrappers))
		line := `{"params":` + params + `,"id":7}` + "\n"
		m, err := readMessage(bufio.NewReaderSize(strings.NewReader(line+"next"), 16))

		var outline struct{ ID int }
		if err != nil || json.Unmarshal(m.outline, &outline) != nil || outline.ID != 7 {
			t.Fatalf("outline %q, error %v", m.outline, err)
		}
		if tooDeep := depthOf(line) > maxMessageDepth; tooDeep != (m.excess != "") ||
			(!tooDeep && string(m.text) != line) {
			t.Fatalf("at depth %d: excess %q, text %q", depthOf(line), m.excess, m.text)
		}
	})
}

func depthOf(text string) (deepest int) {
	decoder, depth := json.NewDecoder(strings.NewReader(text)), 0
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		deepest = max(deepest, depth)
	}
	return deepest
}
