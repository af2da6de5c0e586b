//go:build unix

package inputs

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func stat(name string) (metadata, error) {
	info, err := os.Stat(name)
	if err != nil {
		return metadata{}, err
	}
	sys := info.Sys().(*syscall.Stat_t)
	return metadata{
		info,
		changeTime(sys),
		sys.Ino,
		uint64(sys.Uid)<<32 | uint64(sys.Gid),
		sys.Nlink > 1 && !info.IsDir(),
	}, nil
}

func systemVersion() string {
	var system unix.Utsname
	_ = unix.Uname(&system) // It fails only for a bad pointer.
	return string(system.Release[:]) + string(system.Version[:])
}
