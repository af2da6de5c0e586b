package inputs

import (
	"fmt"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileBasicInfo is FILE_BASIC_INFO, the only record that holds a file's change time.
type fileBasicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes, _                       uint32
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
	// FAT keeps no change time.
	changed := max(basic.changed.Nanoseconds(), info.ModTime().UnixNano())
	return metadata{info, time.Unix(0, changed), uint64(basic.created.Nanoseconds()), 0, links.NumberOfLinks > 1}, nil
}

func systemVersion() string { return fmt.Sprint(windows.RtlGetNtVersionNumbers()) }
