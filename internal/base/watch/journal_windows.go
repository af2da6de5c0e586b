package watch

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// A journal reads the changes to a whole tree from ReadDirectoryChangesW. fsnotify does not offer the recursive form,
// and rjeczalik/notify does not tell when changes were lost.
type journal struct {
	dir, interrupted windows.Handle
	// Windows writes to these two while a read is pending.
	overlapped *windows.Overlapped
	buffer     []byte
}

// bufferSize is the most that Windows allows for a folder on a network share.
const bufferSize = 64 << 10

type action int

const (
	written action = iota
	came
	went
)

// A notice is one change. Its name leads from the journal's folder.
type notice struct {
	name   string
	action action
}

var errOverflow = errors.New("more has changed than the buffer holds")

// openJournal returns once changes are being kept.
func openJournal(dir string) (*journal, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return nil, err
	}
	j := &journal{overlapped: &windows.Overlapped{}, buffer: make([]byte, bufferSize)}
	j.dir, err = windows.CreateFile(name, windows.FILE_LIST_DIRECTORY,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OVERLAPPED, 0)
	if err != nil {
		return nil, err
	}
	if j.interrupted, err = windows.CreateEvent(nil, 1, 0, nil); err == nil {
		j.overlapped.HEvent, err = windows.CreateEvent(nil, 1, 0, nil)
	}
	if err == nil {
		err = j.read()
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

// read asks for the next changes. Windows keeps those that are made between two reads.
func (j *journal) read() error {
	const kinds = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME |
		windows.FILE_NOTIFY_CHANGE_LAST_WRITE | windows.FILE_NOTIFY_CHANGE_SIZE
	return windows.ReadDirectoryChanges(j.dir, &j.buffer[0], bufferSize, true, kinds, nil, j.overlapped, 0)
}

// await waits for the pending read to end, or returns [os.ErrClosed] after an interrupt. After an error here or from
// take, no read is pending and the journal is of no more use.
func (j *journal) await() error {
	events := []windows.Handle{j.interrupted, j.overlapped.HEvent}
	which, err := windows.WaitForMultipleObjects(events, false, windows.INFINITE)
	if which == windows.WAIT_OBJECT_0+1 {
		return nil
	}
	// The read has ended one way or another once these return, and the buffer is ours again.
	_ = windows.CancelIoEx(j.dir, j.overlapped)
	_ = windows.GetOverlappedResult(j.dir, j.overlapped, new(uint32), true)
	return cmp.Or(err, os.ErrClosed)
}

// hasNews reports whether a read has ended that has not been taken.
func (j *journal) hasNews() bool {
	state, _ := windows.WaitForSingleObject(j.overlapped.HEvent, 0) // The state tells of a failure too.
	return state == windows.WAIT_OBJECT_0
}

// take returns the changes of a read that has ended, and begins the next.
func (j *journal) take() ([]notice, error) {
	var size uint32
	if err := windows.GetOverlappedResult(j.dir, j.overlapped, &size, false); err != nil {
		return nil, err
	}
	notices, err := parseNotices(j.buffer[:size])
	if err != nil {
		return nil, err
	}
	return notices, j.read()
}

// parseNotices reads FILE_NOTIFY_INFORMATION records. Windows tells of an overflow by giving none.
func parseNotices(records []byte) ([]notice, error) {
	const headerSize = 12
	var notices []notice
	for len(records) >= headerSize {
		field := func(i int) int { return int(binary.LittleEndian.Uint32(records[4*i:])) }
		next, name := field(0), make([]uint16, field(2)/2)
		if _, err := binary.Decode(records[headerSize:], binary.LittleEndian, name); err != nil {
			break
		}
		notices = append(notices, notice{windows.UTF16ToString(name), actionOf(field(1))})
		if next == 0 {
			return notices, nil
		}
		records = records[min(next, len(records)):]
	}
	return nil, errOverflow
}

func actionOf(code int) action {
	switch code {
	case windows.FILE_ACTION_ADDED, windows.FILE_ACTION_RENAMED_NEW_NAME:
		return came
	case windows.FILE_ACTION_REMOVED, windows.FILE_ACTION_RENAMED_OLD_NAME:
		return went
	default:
		return written
	}
}

// interrupt ends a call of await, now or to come.
func (j *journal) interrupt() { _ = windows.SetEvent(j.interrupted) } // It fails only for a handle that is no event.

// close must not be called while a read is pending.
func (j *journal) close() {
	for _, handle := range []windows.Handle{j.dir, j.interrupted, j.overlapped.HEvent} {
		_ = windows.CloseHandle(handle) // Nothing was written, and an event may not have been made.
	}
}
