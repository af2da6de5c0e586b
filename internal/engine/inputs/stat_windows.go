package inputs

import (
	"fmt"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileBasicInfo is FILE_BASIC_INFO, the only record that holds a file's change time. Windows refuses one that is
// not aligned to eight bytes, which a [windows.Filetime] would not ensure.
type fileBasicInfo struct {
	created, accessed, written, changed int64
	attributes, _                       uint32
}

// changeTime takes the time of writing on FAT, which gives zero for the other.
func (b fileBasicInfo) changeTime() time.Time {
	ticks := max(b.changed, b.written)
	filetime := windows.Filetime{LowDateTime: uint32(ticks), HighDateTime: uint32(ticks >> 32)}
	return time.Unix(0, filetime.Nanoseconds())
}

func stat(name string) (metadata, error) {
	info, err := os.Stat(name)
	if err != nil {
		return metadata{}, err
	}
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return metadata{}, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(
		wide,
		windows.FILE_READ_ATTRIBUTES,
		shareAll,
		nil,
		windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS,
		0,
	)
	if err != nil {
		return metadata{}, err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // Nothing was written.
	var basic fileBasicInfo
	if err := windows.GetFileInformationByHandleEx(
		handle,
		windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)),
		uint32(unsafe.Sizeof(basic)),
	); err != nil {
		return metadata{}, err
	}
	var links windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &links); err != nil {
		return metadata{}, err
	}
	return metadata{info, basic.changeTime(), uint64(basic.created), 0, links.NumberOfLinks > 1}, nil
}

func systemVersion() string { return fmt.Sprint(windows.RtlGetNtVersionNumbers()) }
