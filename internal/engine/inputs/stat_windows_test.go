package inputs

import (
	"testing"
	"time"
	"unsafe"
)

func TestBasicInfoIsLaidOutAsWindowsWantsIt(t *testing.T) {
	if size, align := unsafe.Sizeof(fileBasicInfo{}), unsafe.Alignof(fileBasicInfo{}); size != 40 || align != 8 {
		t.Errorf("it has %d bytes, aligned to %d", size, align)
	}
}

func TestTheChangeTimeIsTheLaterOfTwo(t *testing.T) {
	const second, year1970 = 10_000_000, 116_444_736_000_000_000
	for info, want := range map[fileBasicInfo]int64{
		{written: year1970 + second, changed: year1970 + 2*second}: 2,
		{written: year1970 + second, changed: 0}:                   1,
	} {
		if got := info.changeTime(); !got.Equal(time.Unix(want, 0)) {
			t.Errorf("%+v changed at %v", info, got)
		}
	}
}
