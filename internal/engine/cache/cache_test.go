package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, store *Store, group, writer string, value any) Entry {
	t.Helper()
	e, err := store.Save(group, writer, value, nil)
	must(t, err)
	return e
}

func TestAnyDamageIsAMiss(t *testing.T) {
	store := Open(t.TempDir())
	e := save(t, store, "a", "me", []string{"kept", "whole"})
	whole, err := os.ReadFile(store.path(e))
	must(t, err)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			must(t, os.WriteFile(store.path(e), damaged, 0o600))
			if value := new([]string); store.Load(e, value) == nil {
				t.Fatalf("damage at byte %d was read as %q", at, *value)
			}
		}
	}
}

func TestWritersAtOnceLoseNothingAndMixNothing(t *testing.T) {
	store := Open(t.TempDir())
	var all sync.WaitGroup
	for writer := range 4 {
		all.Go(func() {
			var last Entry
			for range 20 {
				var err error
				if last, err = store.Save("a", "same", strings.Repeat(strconv.Itoa(writer), 1<<16), []Entry{last}); err != nil {
					t.Error(err)
				}
				for _, e := range store.List("a") {
					if text := ""; store.Load(e, &text) == nil && strings.Count(text, text[:1]) != 1<<16 {
						t.Error("an entry is a mix of two")
					}
				}
			}
		})
	}
	all.Wait()
	if left := store.List("a"); len(left) != 4 {
		t.Errorf("left are %v", left)
	}
}

func TestTwoStoresMergeByCopying(t *testing.T) {
	one, other := Open(t.TempDir()), Open(t.TempDir())
	older, newer := save(t, one, "a", "me", 1), save(t, other, "a", "me", 2)
	must(t, os.Link(one.path(older), other.path(older)))
	if got := other.List("a"); !slices.Equal(got, []Entry{newer, older}) {
		t.Errorf("got %v", got)
	}
}

func TestTheOldestEntriesGo(t *testing.T) {
	for want, bounds := range map[string]limits{
		"[a2 b a1]": defaultLimits,
		"[a2 b]":    {bytes: 1 << 20, perGroup: 1, age: time.Hour},
		"[a2]":      {bytes: 1500, perGroup: 9, age: time.Hour},
		"[a2 b] ":   {bytes: 1 << 20, perGroup: 9, age: 90 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			store := &Store{t.TempDir(), bounds}
			for _, writer := range []string{"a1", "b", "a2"} {
				<-time.After(time.Minute) // on the bubble's clock
				save(t, store, writer[:1], writer, make([]byte, 1000))
			}
			var left []string
			entries, _ := store.all()
			for _, e := range entries {
				left = append(left, e.Writer)
			}
			if fmt.Sprint(left) != strings.TrimSpace(want) {
				t.Errorf("under %+v, left are %v", bounds, left)
			}
		})
	}
}

func TestOnlyAnAbandonedFileIsRemoved(t *testing.T) {
	store := Open(t.TempDir())
	save(t, store, "a", "me", 1)
	for name, stays := range map[string]bool{partialPrefix + "killed": false, "notes.txt": true} {
		path := filepath.Join(store.entries(), name)
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*abandonedAfter)))
		save(t, store, "a", "me", 1)
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheStoreIsPrivate(t *testing.T) {
	store := Open(filepath.Join(t.TempDir(), "made"))
	for _, path := range []string{store.path(save(t, store, "a", "me", 1)), store.entries(), store.Dir()} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}
