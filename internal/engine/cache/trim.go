package cache

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// limits bound a store. The entries that were written first go first.
type limits struct {
	bytes    int64
	perGroup int
	age      time.Duration
}

var defaultLimits = limits{bytes: 512 << 20, perGroup: 32, age: 30 * 24 * time.Hour}

// abandonedAfter is the age of a partial file that was left by a process that was killed.
const abandonedAfter = time.Hour

// trim ignores errors: another process may be removing the same files.
func (s *Store) trim() {
	entries, others := s.all()
	var total int64
	inGroup := map[string]int{}
	for _, e := range entries {
		inGroup[e.Group]++
		if total += s.Size(e); total > s.limits.bytes || inGroup[e.Group] > s.limits.perGroup || e.age() > s.limits.age {
			os.Remove(s.path(e))
		}
	}
	for _, name := range others {
		path := filepath.Join(s.entries(), name)
		info, err := os.Stat(path)
		if err == nil && strings.HasPrefix(name, partialPrefix) && time.Since(info.ModTime()) > abandonedAfter {
			os.Remove(path)
		}
	}
}
