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
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// DirVariable names the environment variable that moves the cache.
	DirVariable = "VITEST_MCP_CACHE_DIR"
	// MaxBytes bounds all entries together. The least recently written go first.
	MaxBytes = 512 << 20

	entrySuffix   = ".results"
	partialPrefix = "partial-"
	// A partial file this old was left by a process that was killed.
	abandonedAfter = time.Hour
	keySize        = 32
)

// Store is a directory of entries. Each is replaced whole, so processes can share it without locks.
type Store struct {
	dir      string
	maxBytes int64
}

// Open returns the store in dir or, if that is empty, the user's. It touches no disk.
func Open(dir string) *Store {
	if dir = cmp.Or(dir, os.Getenv(DirVariable)); dir == "" {
		if base, err := os.UserCacheDir(); err == nil {
			dir = filepath.Join(base, "vitest-mcp", "results")
		}
	}
	return &Store{dir, MaxBytes}
}

// Dir returns the store's directory, or "" if the user has no cache directory.
func (s *Store) Dir() string { return s.dir }

// Key returns a secret that is made once for each store. If it cannot be kept, every call gives another.
func (s *Store) Key() []byte {
	path := filepath.Join(s.dir, "key")
	if key, err := os.ReadFile(path); s.dir != "" && err == nil && len(key) == keySize {
		return key
	}
	key := make([]byte, keySize)
	rand.Read(key)
	_ = s.write(path, key) // Entries made under a key that is lost are misses.
	return key
}

// Version tells one content of an entry from another, without reading it.
type Version struct {
	size    int64
	written int64
}

// Version returns the version of an entry; it is zero if there is none.
func (s *Store) Version(name string) Version {
	info, err := os.Stat(s.path(name))
	if err != nil {
		return Version{}
	}
	return Version{info.Size(), info.ModTime().UnixNano()}
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, name+entrySuffix) }

// Load decodes an entry into value. After an error, value may be partly filled.
func (s *Store) Load(name string, value any) error {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return err
	}
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return fmt.Errorf("%s is damaged", s.path(name))
	}
	return gob.NewDecoder(bytes.NewReader(data[:end])).Decode(value)
}

// Save replaces an entry, and drops old ones if the store has grown too large.
func (s *Store) Save(name string, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	if err := s.write(
		s.path(name),
		binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())),
	); err != nil {
		return err
	}
	return s.trim()
}

// Check reports why the store cannot be written to, if so.
func (s *Store) Check() error {
	path := filepath.Join(s.dir, partialPrefix+rand.Text())
	if err := s.write(path, []byte{0}); err != nil {
		return err
	}
	return os.Remove(path)
}

func (s *Store) write(path string, data []byte) error {
	if s.dir == "" {
		return errors.New("this user has no cache directory")
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.dir, partialPrefix)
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

func (s *Store) trim() error {
	found, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, f := range found {
		info, err := f.Info()
		switch {
		case err != nil: // Another process has just removed it.
		case strings.HasSuffix(f.Name(), entrySuffix):
			entries = append(entries, info)
		case strings.HasPrefix(f.Name(), partialPrefix) && time.Since(info.ModTime()) > abandonedAfter:
			os.Remove(filepath.Join(s.dir, f.Name()))
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range entries {
		if total += info.Size(); total > s.maxBytes {
			os.Remove(filepath.Join(s.dir, info.Name()))
		}
	}
	return nil
}
