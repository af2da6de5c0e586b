//go:build unix

package inputs

import (
	"os"
	"syscall"
)

func stat(name string) (metadata, error) {
	info, err := os.Stat(name)
	if err != nil {
		return metadata{}, err
	}
	sys := info.Sys().(*syscall.Stat_t)
	return metadata{info, changeTime(sys), sys.Ino}, nil
}
