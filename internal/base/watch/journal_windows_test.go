package watch

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"testing"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

func record(next, action uint32, name string) []byte {
	units := utf16.Encode([]rune(name))
	bytes, _ := binary.Append(nil, binary.LittleEndian, []uint32{next, action, uint32(2 * len(units))})
	bytes, _ = binary.Append(bytes, binary.LittleEndian, units)
	return bytes
}

func TestParseNotices(t *testing.T) {
	first, last := record(20, windows.FILE_ACTION_RENAMED_OLD_NAME, `a\öl`), record(0, windows.FILE_ACTION_ADDED, "😀")
	got, err := parseNotices(slices.Concat(first, last))
	if want := []notice{{`a\öl`, went}, {"😀", came}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, records := range [][]byte{nil, first, last[:len(last)-1]} {
		if _, err := parseNotices(records); !errors.Is(err, errOverflow) {
			t.Errorf("%v: got %v, want an overflow", records, err)
		}
	}
}

func TestAReadThatFailsIsAChange(t *testing.T) {
	tr := watchProject(t, "src/a.js")
	tr.survivesLoss(func() { tr.must(windows.CancelIoEx(tr.tree.journal.dir, nil)) })
}

func TestFollowsARenamedRoot(t *testing.T) {
	tr := watchProject(t, "src/a.js")
	tr.counts("the rename", func() { tr.must(os.Rename(tr.root, tr.root+".old")) })
	tr.counts("the new root", func() { tr.write("src/a.js") })
	tr.must(tr.Sync(t.Context()))
	tr.write("src/b.js")
	tr.awaitFile("src/b.js")
}
