package fsys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// HasExecBit is whether files on this system can be marked executable.
const HasExecBit = false

func openFolder(dir string) (*os.File, error) { return os.Open(dir) }

// Read returns a regular file's content, and whether the file is executable.
func Read(name string, _ []byte, limit int64) (data []byte, exec bool, err error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, false, err
	case !info.Mode().IsRegular():
		return nil, false, &fs.PathError{Op: "read", Path: name, Err: ErrIrregular}
	case info.Size() > limit:
		return nil, false, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	data, err = os.ReadFile(name)
	return data, false, err
}

// Create writes a new file, without syncing it.
func Create(name string, data []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// Imitate gives a new file the mode of the file that it will replace.
func Imitate(name, _ string, mode fs.FileMode) error { return os.Chmod(name, mode) }

// Writable reports whether a file or folder may be changed.
func Writable(_ string, info fs.FileInfo) bool { return info.IsDir() || info.Mode()&0o222 != 0 }

// Links returns how many names a file has, as far as is known.
func Links(fs.FileInfo) int { return 1 }

// Alike reports whether a file made in folder a can be renamed into folder b.
func Alike(a, b string) bool {
	return strings.EqualFold(filepath.VolumeName(a), filepath.VolumeName(b)) && sameMount(a, b)
}
