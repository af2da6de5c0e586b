package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	store := Open(t.TempDir())
	must(t, store.Save("a", []string{"kept", "whole"}))
	whole, err := os.ReadFile(store.path("a"))
	must(t, err)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			must(t, os.WriteFile(store.path("a"), damaged, 0o600))
			if value := new([]string); store.Load("a", value) == nil {
				t.Fatalf("damage at byte %d was read as %q", at, *value)
			}
		}
	}
}

func TestReadersSeeWholeEntriesWhileOthersWrite(t *testing.T) {
	store := Open(t.TempDir())
	must(t, store.Save("a", strings.Repeat("0", 1<<16)))
	var all sync.WaitGroup
	for writer := range 4 {
		all.Go(func() {
			for range 20 {
				var text string
				if store.Save("a", strings.Repeat(strconv.Itoa(writer), 1<<16)) == nil && store.Load("a", &text) == nil &&
					strings.Count(text, text[:1]) != 1<<16 {
					t.Error("an entry is a mix of two")
				}
			}
		})
	}
	all.Wait()
}

func TestTheOldestEntriesAndAbandonedFilesGo(t *testing.T) {
	store := &Store{t.TempDir(), 2500}
	abandoned := filepath.Join(store.dir, partialPrefix+"killed")
	must(t, os.WriteFile(abandoned, nil, 0o600))
	must(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	for age, name := range []string{"old", "newer"} {
		must(t, store.Save(name, make([]byte, 1000)))
		must(t, os.Chtimes(store.path(name), time.Time{}, time.Now().Add(time.Duration(age-2)*time.Minute)))
	}
	must(t, store.Save("newest", make([]byte, 1000)))
	left, err := filepath.Glob(filepath.Join(store.dir, "*"))
	must(t, err)
	if len(left) != 2 || left[0] != store.path("newer") || left[1] != store.path("newest") {
		t.Errorf("left are %q", left)
	}
}

func TestTheStoreIsPrivateAndKeepsItsKey(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "made")
	if key := Open(dir).Key(); !bytes.Equal(key, Open(dir).Key()) || bytes.Equal(key, Open(t.TempDir()).Key()) {
		t.Error("a store's key must last, and be its own")
	}
	must(t, Open(dir).Save("a", 1))
	for _, path := range []string{dir, filepath.Join(dir, "key"), Open(dir).path("a")} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}
