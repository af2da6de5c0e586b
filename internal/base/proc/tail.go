package proc

import (
	"strings"
	"sync"
)

// A Tail is a writer that keeps the end of what it is given. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	size int
	kept []byte
}

// NewTail returns a Tail that keeps the last size bytes.
func NewTail(size int) *Tail { return &Tail{size: size} }

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, t.end(p)...)
	// Trimming only at twice the size keeps many small writes linear.
	if len(t.kept) > 2*t.size {
		t.kept = append(t.kept[:0], t.end(t.kept)...)
	}
	return len(p), nil
}

// String returns what was kept, without invalid UTF-8 such as a character that the cut split.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.end(t.kept)), "")
}

func (t *Tail) end(p []byte) []byte { return p[max(0, len(p)-t.size):] }
