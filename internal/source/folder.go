package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"rigger/internal/problem"
)

var errSpecial = errors.New("not a regular file")

func fetchFolder(s Spec) (*Tree, error) {
	info, err := statSource(s)
	if err != nil {
		return nil, err
	}
	if dir, file := filepath.Split(s.Location); info.Mode().IsRegular() && filepath.Ext(file) == ".md" {
		return &Tree{FS: folderFS(filepath.Clean(dir)), Dir: file, Name: filepath.Base(dir)}, nil
	}
	if !info.IsDir() {
		p := badSource("it is neither a folder nor an archive", "name the product's folder, one Markdown file, or a .tar.gz, .tgz or .zip file")
		p.Path = s.Location
		return nil, p
	}
	return &Tree{FS: folderFS(s.Location), Dir: s.dir(), Name: s.name()}, nil
}

func statSource(s Spec) (fs.FileInfo, error) {
	info, err := os.Stat(s.Location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &problem.Problem{
			Code: "missing-source", Path: s.Location, Status: problem.Invalid,
			Message: "there is no such file or folder", Remedy: "check the path",
		}
	}
	return info, err
}

// folderFS is os.DirFS, except that it never opens a FIFO or a device, which
// can block or have effects, and reads small files with fewer system calls.
type folderFS string

// inFolder calls do with the real path of name.
func inFolder[T any](dir folderFS, op, name string, do func(string) (T, error)) (result T, err error) {
	if !validPath(name) || runtime.GOOS == "windows" && (!filepath.IsLocal(name) || strings.Contains(name, `\`)) {
		return result, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	return do(string(dir) + string(filepath.Separator) + filepath.FromSlash(name))
}

func (dir folderFS) Open(name string) (fs.File, error) {
	return inFolder(dir, "open", name, func(path string) (fs.File, error) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "open", Path: path, Err: errSpecial}
		}
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		return f, nil
	})
}

func (dir folderFS) ReadFile(name string) ([]byte, error) {
	return inFolder(dir, "read", name, func(path string) ([]byte, error) {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular():
			return nil, &fs.PathError{Op: "read", Path: path, Err: errSpecial}
		case info.Size() > maxBytes:
			return nil, tooLarge(path)
		}
		return readRegular(path, info.Size())
	})
}

func (dir folderFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return inFolder(dir, "readdir", name, os.ReadDir)
}

func (dir folderFS) Stat(name string) (fs.FileInfo, error) {
	return inFolder(dir, "stat", name, os.Stat)
}

func (dir folderFS) Lstat(name string) (fs.FileInfo, error) {
	return inFolder(dir, "lstat", name, os.Lstat)
}

func (dir folderFS) ReadLink(name string) (string, error) {
	return inFolder(dir, "readlink", name, os.Readlink)
}
