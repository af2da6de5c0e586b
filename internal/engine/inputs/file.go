package inputs

import (
	"crypto/sha256"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// Tick is the most by which the clock of a file system that keeps fractions of a second lags.
const Tick = 20 * time.Millisecond

// Stamps remembers the digests of files, so that one whose size and times are as before need not be read again.
type Stamps map[string]Stamped

// Stamped is a file's digest, and the digest of the size, times and identity that it had then.
type Stamped struct{ Stamp, Content Digest }

// metadata is what the file system says of a file. Unlike the modification time, changed cannot be set back.
type metadata struct {
	os.FileInfo
	changed time.Time
	serial  uint64
	owner   uint64 // the user and the group
	// shared is set if the file has other names. To add or remove one, as pnpm does, sets changed.
	shared bool
}

func (m metadata) digest() Digest {
	return Digest(m.Size()).And(Digest(m.ModTime().UnixNano())).And(Digest(m.changed.UnixNano())).And(Digest(m.serial))
}

// ownTimes returns the metadata of a file as it would be if nothing had been done to its other names.
func (m metadata) ownTimes() metadata {
	if m.shared {
		m.changed = m.ModTime()
	}
	return m
}

// quietSince returns a time after which any write would have given the file other times. File systems take their
// times from a clock that lags by up to a tick, and some keep whole or even seconds only.
func (m metadata) quietSince() time.Time {
	if m.changed.Nanosecond() == 0 {
		return m.changed.Add(2 * time.Second)
	}
	return m.changed.Add(Tick)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func (v *View) file(name string) observation {
	o, ok := v.files[name]
	if !ok {
		o = v.readFile(name)
		if excused, ok := v.excused[name]; ok && excused.digest == o.digest {
			o = excused
		}
		v.files[name] = o
	}
	return o
}

func (v *View) readFile(name string) observation {
	now := time.Now()
	meta, err := stat(name)
	switch {
	case isKernelPath(name):
		return observation{digest: Sum("kernel"), untracked: true}
	case err != nil:
		delete(v.stamps, name)
		return v.exists(name)
	case meta.IsDir():
		return observation{digest: Sum("directory")}
	case !meta.Mode().IsRegular():
		return observation{digest: Sum("special"), untracked: true}
	}
	o, stamp := observation{proof: meta.ownTimes().digest()}, meta.digest()
	if known := v.stamps[name]; known.Stamp == stamp {
		o.digest = known.Content
	} else if o.digest, err = v.hash(name, meta.Size()); err != nil {
		return observation{digest: Sum("unreadable"), untracked: true}
	} else if meta.quietSince().Before(now) {
		v.stamps[name], v.stamped = Stamped{stamp, o.digest}, true
	}
	o.since = v.restingSince(name, meta)
	return o
}

// restingSince returns a time from which a name has stood for this file, with this content. For a file with other
// names, its directory tells when it was put there.
func (v *View) restingSince(name string, meta metadata) time.Time {
	since := earlier(meta.quietSince(), time.Now())
	// No run is so long that an older time matters.
	if meta.shared && time.Since(since) < 24*time.Hour {
		dir, _, _ := parentOf(v.Real(name))
		written := observation{since: meta.ownTimes().quietSince()}
		return earlier(since, written.and(observation{since: v.list(dir).since}).since)
	}
	return since
}

func isKernelPath(name string) bool {
	return fspath.Within("/proc", name) || fspath.Within("/sys", name) || (path.Dir(name) == "/dev" && name != "/dev/shm")
}

// mostPortable is the size up to which a file may be one that a tool generated, with the checkout's path in it.
const mostPortable = 4 << 20

// mayHoldCheckout is false for the files of a package. Those in node_modules/.bin or .cache are made for one checkout.
func mayHoldCheckout(file string) bool {
	_, name := PackageOf(file)
	return name == "" || strings.HasPrefix(name, ".")
}

// hash takes the checkout's path out of a file. A snapshot that holds it then matches in that checkout alone, and a
// generated file that holds it in any.
func (v *View) hash(name string, size int64) (Digest, error) {
	if size <= mostPortable && mayHoldCheckout(name) {
		text, err := os.ReadFile(name)
		return Sum(v.portable(string(text))), err
	}
	file, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := sha256.New()
	// The wrapper hides the file's WriteTo, which would allocate a buffer of its own.
	var buffer [16 << 10]byte
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer[:]); err != nil {
		return 0, err
	}
	return digestOf(hash.Sum(nil)), nil
}

func (v *View) stamp(name string) observation {
	meta, err := stat(name)
	if err != nil {
		return v.exists(name)
	}
	return observation{digest: meta.ownTimes().digest(), since: v.restingSince(name, meta)}
}

func (v *View) mode(name string) observation {
	meta, err := stat(name)
	if err != nil {
		return v.exists(name)
	}
	return observation{digest: Digest(meta.Mode()).And(Digest(meta.owner)), since: earlier(meta.quietSince(), time.Now())}
}

func absent(name string) observation {
	if _, err := os.Lstat(name); err == nil {
		return observation{digest: Sum("present"), untracked: true}
	}
	return observation{digest: Sum("missing")}
}
