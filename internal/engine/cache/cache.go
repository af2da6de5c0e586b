// Package cache keeps values on disk between runs. Whatever goes wrong with it, the result is a miss.
package cache

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// DirVariable names the environment variable that moves the cache.
const DirVariable = "VITEST_MCP_CACHE_DIR"

const (
	entrySuffix   = ".results"
	partialPrefix = "partial-"
)

// Store is a directory of entries. None is ever changed, and each has a name of its own, so processes can share a store
// without locks, and two stores merge by copying.
type Store struct {
	dir    string
	limits limits
}

// Open returns the store in dir or, if that is empty, the user's. It touches no disk.
func Open(dir string) *Store {
	if dir = cmp.Or(dir, os.Getenv(DirVariable)); dir == "" {
		if base, err := os.UserCacheDir(); err == nil {
			dir = filepath.Join(base, "vitest-mcp", "results")
		}
	}
	return &Store{dir, defaultLimits}
}

// Dir returns the store's directory, or "" if the user has no cache directory.
func (s *Store) Dir() string { return s.dir }

// entries returns the directory that is the store's alone. The one above it may be the user's choice.
func (s *Store) entries() string { return filepath.Join(s.dir, "entries") }

// Prepare makes the directory of the entries, which git ignores, and returns its real path.
func (s *Store) Prepare() (string, error) {
	if s.dir == "" {
		return "", errors.New("this user has no cache directory")
	}
	if ignore := filepath.Join(s.entries(), ".gitignore"); !fspath.Exists(ignore) {
		if err := errors.Join(os.MkdirAll(s.entries(), 0o700), os.WriteFile(ignore, []byte("*\n"), 0o600)); err != nil {
			return "", err
		}
	}
	return fspath.Real(s.entries())
}

// Entry names one stored value. The entries of a group can stand in for each other. Neither a group nor a writer holds
// a hyphen.
type Entry struct {
	Group, Writer string
	// stamp sorts by the time of writing, which a copy keeps.
	stamp string
}

func (e Entry) name() string { return e.Group + "-" + e.Writer + "-" + e.stamp + entrySuffix }

// age is endless for a stamp that tells no time.
func (e Entry) age() time.Duration {
	written, _ := strconv.ParseInt(e.stamp[:min(len(e.stamp), 16)], 16, 64)
	return time.Since(time.Unix(0, written))
}

func (s *Store) path(e Entry) string { return filepath.Join(s.entries(), e.name()) }

// all returns the entries, the newest first, and the names of the other files.
func (s *Store) all() (entries []Entry, others []string) {
	found, _ := os.ReadDir(s.entries()) // There is none until something is stored.
	for _, f := range found {
		name, isEntry := strings.CutSuffix(f.Name(), entrySuffix)
		if parts := strings.Split(name, "-"); isEntry && len(parts) == 3 {
			entries = append(entries, Entry{parts[0], parts[1], parts[2]})
		} else {
			others = append(others, f.Name())
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(b.stamp, a.stamp) })
	return entries, others
}

// List returns the entries of a group, the newest first.
func (s *Store) List(group string) []Entry {
	entries, _ := s.all()
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Group != group })
}

// Size returns an entry's size in bytes, or zero if it is gone.
func (s *Store) Size(e Entry) int64 {
	info, err := os.Stat(s.path(e))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Load decodes an entry into value. After an error, value may be partly filled.
func (s *Store) Load(e Entry, value any) error {
	// On Windows, only a file that is opened through a root can be removed by another process meanwhile.
	entries, err := os.OpenRoot(s.entries())
	if err != nil {
		return err
	}
	defer entries.Close()
	data, err := entries.ReadFile(e.name())
	if err != nil {
		return err
	}
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return fmt.Errorf("%s is damaged", s.path(e))
	}
	return gob.NewDecoder(bytes.NewReader(data[:end])).Decode(value)
}

// Save adds an entry. It then removes those that it replaces, and old ones if the store has grown too large.
func (s *Store) Save(group, writer string, value any, replaces []Entry) (Entry, error) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return Entry{}, err
	}
	e := Entry{group, writer, fmt.Sprintf("%016x%s", time.Now().UnixNano(), strings.ToLower(rand.Text()[:6]))}
	sealed := binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes()))
	if err := s.write(s.path(e), sealed); err != nil {
		return Entry{}, err
	}
	for _, old := range replaces {
		os.Remove(s.path(old))
	}
	s.trim()
	return e, nil
}

// Check reports why the store cannot be written to, if so.
func (s *Store) Check() error {
	path := filepath.Join(s.entries(), partialPrefix+rand.Text())
	if err := s.write(path, []byte{0}); err != nil {
		return err
	}
	return os.Remove(path)
}

func (s *Store) write(path string, data []byte) error {
	if _, err := s.Prepare(); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.entries(), partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
