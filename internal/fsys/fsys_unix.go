//go:build unix

package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// HasExecBit is whether files on this system can be marked executable.
const HasExecBit = true

// retry repeats a system call that a signal interrupted.
func retry[T any](call func() (T, error)) (T, error) {
	for {
		if result, err := call(); !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}

// open spares the five system calls with which package os tries to add a file to its poller.
func open(name string, flags int, perm fs.FileMode) (int, error) {
	fd, err := retry(func() (int, error) { return unix.Open(name, flags|unix.O_CLOEXEC, uint32(perm)) })
	return fd, about("open", name, err)
}

func about(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func openFolder(dir string) (*os.File, error) {
	fd, err := open(dir, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), dir), nil
}

// Read returns a regular file's content, in buf if it fits, and whether the
// file is executable. It never waits on a pipe.
func Read(name string, buf []byte, limit int64) (data []byte, exec bool, err error) {
	fd, err := open(name, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	switch err := unix.Fstat(fd, &stat); {
	case err != nil:
		return nil, false, about("stat", name, err)
	case stat.Mode&unix.S_IFMT != unix.S_IFREG:
		return nil, false, about("read", name, ErrIrregular)
	case stat.Size > limit:
		return nil, false, about("read", name, ErrTooLarge)
	}
	// With a byte to spare, a read that stops at the size has seen the end.
	data = slices.Grow(buf[:0], int(stat.Size)+1)
	for {
		n, err := retry(func() (int, error) { return unix.Read(fd, data[len(data):cap(data)]) })
		if err != nil {
			return nil, false, about("read", name, err)
		}
		if data = data[:len(data)+n]; n == 0 || int64(len(data)) == stat.Size {
			return data, stat.Mode&0o100 != 0, nil
		}
		data = slices.Grow(data, 1)
	}
}

// Create writes a new file, without syncing it.
func Create(name string, data []byte, perm fs.FileMode) error {
	fd, err := open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, perm)
	if err != nil {
		return err
	}
	for len(data) > 0 && err == nil {
		var n int
		if n, err = retry(func() (int, error) { return unix.Write(fd, data) }); n > 0 {
			data = data[n:]
		} else if err == nil {
			err = io.ErrShortWrite
		}
	}
	if closeErr := unix.Close(fd); err == nil {
		err = closeErr
	}
	return about("write", name, err)
}

// Imitate gives a new file the owner and, as far as it may, the extended
// attributes of the file that it will replace, and then the mode.
func Imitate(name, model string, mode fs.FileMode) error {
	var want, have unix.Stat_t
	if err := errors.Join(unix.Lstat(model, &want), unix.Lstat(name, &have)); err != nil {
		return about("stat", model, err)
	}
	if want.Uid != have.Uid || want.Gid != have.Gid {
		if err := os.Lchown(name, int(want.Uid), int(want.Gid)); err != nil {
			return err
		}
	}
	const longest = 64 << 10 // of a list of names, and of a value
	if size, _ := unix.Llistxattr(model, nil); size > 0 {
		names, value := make([]byte, longest), make([]byte, longest)
		size, _ = unix.Llistxattr(model, names)
		for attr := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
			if n, err := unix.Lgetxattr(model, attr, value); err == nil {
				_ = unix.Lsetxattr(name, attr, value[:n], 0) // some only the system may set
			}
		}
	}
	return os.Chmod(name, mode)
}

// Writable reports whether this user may change a file or folder. What nobody
// may write counts as read-only for root too: someone meant it.
func Writable(name string, info fs.FileInfo) bool {
	return info.Mode()&0o222 != 0 && unix.Access(name, unix.W_OK) == nil
}

// Links returns how many names a file has.
func Links(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}

// Alike reports whether a file made in folder a can be renamed into folder b,
// and will there have the group that it would have had if made in b.
func Alike(a, b string) bool {
	var x, y unix.Stat_t
	return unix.Stat(a, &x) == nil && unix.Stat(b, &y) == nil &&
		x.Dev == y.Dev && x.Gid == y.Gid && x.Mode&unix.S_ISGID == y.Mode&unix.S_ISGID && sameMount(a, b)
}
