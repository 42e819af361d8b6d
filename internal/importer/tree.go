package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"rigger/internal/charset"
	"rigger/internal/problem"
)

const (
	maxManifest = 16 << 20 // a marketplace lists hundreds of products
	maxText     = 128 << 20
	maxFiles    = 100_000
	maxDepth    = 256
	maxLinks    = 40
)

// A tree is a source, read so that no path and no link leads out of it.
type tree struct {
	fsys  fs.FS
	top   string // the folder that was asked for
	where string // what messages call top
}

var errEscapes = errors.New("leads out of the source")

// resolve follows the links in name, and returns the real path and its type.
func (t *tree) resolve(name string) (string, fs.FileMode, error) {
	resolved, mode, rest := ".", fs.ModeDir, name
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(resolved, part)
		if !fs.ValidPath(next) || strings.Contains(part, `\`) {
			return "", 0, errEscapes
		}
		info, err := fs.Lstat(t.fsys, next)
		if err != nil {
			return "", 0, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved, mode = next, info.Mode().Type()
			continue
		}
		target, err := fs.ReadLink(t.fsys, next)
		switch links++; {
		case err != nil:
			return "", 0, err
		case isAbsolute(target):
			return "", 0, errEscapes
		case links > maxLinks:
			return "", 0, errors.New("is a loop of links")
		}
		rest = strings.TrimSuffix(target+"/"+rest, "/")
	}
	return resolved, mode, nil
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) || len(name) > 1 && name[1] == ':'
}

// exists is also true of a link that leads out, so that reading it says why it fails.
func (t *tree) exists(name string) bool {
	_, _, err := t.resolve(name)
	return err == nil || errors.Is(err, errEscapes)
}

func (t *tree) isFile(name string) bool {
	_, mode, err := t.resolve(name)
	return err == nil && mode.IsRegular()
}

func (t *tree) isDir(name string) bool {
	_, mode, err := t.resolve(name)
	return err == nil && mode.IsDir()
}

// firstOf returns the first of the names that exists in dir, or "".
func (t *tree) firstOf(dir string, names ...string) string {
	for _, name := range names {
		if name = path.Join(dir, name); t.exists(name) {
			return name
		}
	}
	return ""
}

// An entry is something in a folder, with its links followed.
type entry struct {
	name, real string // both from the top of the source
	mode       fs.FileMode
	err        error // why a link cannot be followed
}

// list returns what is in dir, sorted; nothing if it is no folder.
func (t *tree) list(dir string) ([]entry, error) {
	resolved, mode, err := t.resolve(dir)
	if errors.Is(err, errEscapes) {
		return nil, t.unreadable(dir, err)
	} else if err != nil || !mode.IsDir() {
		return nil, nil
	}
	found, err := fs.ReadDir(t.fsys, resolved)
	if err != nil {
		return nil, t.unreadable(dir, err)
	}
	entries := make([]entry, len(found))
	for i, f := range found {
		e := entry{name: path.Join(dir, f.Name()), real: path.Join(resolved, f.Name()), mode: f.Type()}
		if e.mode&fs.ModeSymlink != 0 {
			e.real, e.mode, e.err = t.resolve(e.real)
			if _, inside := below(e.real, resolved); e.err == nil && inside {
				e.err = errors.New("is a link to a folder that holds it")
			}
		}
		entries[i] = e
	}
	return entries, nil
}

func (t *tree) read(name string) ([]byte, error) { return t.readAtMost(name, maxText) }

func (t *tree) readAtMost(name string, limit int64) ([]byte, error) {
	resolved, mode, err := t.resolve(name)
	if err == nil && !mode.IsRegular() {
		err = errors.New("is not a regular file")
	}
	if err != nil {
		return nil, t.unreadable(name, err)
	}
	f, err := t.fsys.Open(resolved)
	if err != nil {
		return nil, t.unreadable(name, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, t.unreadable(name, err)
	}
	if int64(len(data)) > limit {
		return nil, t.invalid("limit", place{path: name}, fmt.Sprintf("the file is larger than %d MiB", limit>>20), "make it smaller")
	}
	return data, nil
}

// readManifest reads a file that describes a package, as plainText.
func (t *tree) readManifest(name string) ([]byte, error) {
	data, err := t.readAtMost(name, maxManifest)
	return plainText(data), err
}

// plainText returns data as UTF-8 with LF line ends, however it was saved or checked out.
func plainText(data []byte) []byte {
	text, _ := charset.Decode(data)
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// locate returns the path in the source that a manifest in dir means by typed.
func (t *tree) locate(doc document, dir, typed string) (string, error) {
	clean := substitute(strings.ReplaceAll(typed, `\`, "/"), func(v variable) string {
		switch {
		case v.name == "/" || v.name == "pathSeparator":
			return "/"
		case isRoot(v.name):
			return "."
		}
		return ""
	})
	name := path.Join(dir, clean)
	if isAbsolute(clean) || !fs.ValidPath(name) {
		return "", t.invalid("import-escape", doc.at(typed), fmt.Sprintf("the path %q %s", typed, errEscapes),
			"a package may name only its own files; if they lie above this folder, install from the top of the repository")
	}
	return name, nil
}

// below returns the path of name from dir, and whether it is dir or lies inside it.
func below(dir, name string) (string, bool) {
	switch dir {
	case name:
		return ".", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}

// relative returns the path of name from the folder that was asked for.
func (t *tree) relative(name string) string {
	for dir, up := t.top, ""; ; dir, up = path.Dir(dir), up+"../" {
		if rest, ok := below(dir, name); ok {
			return path.Clean(up + rest)
		}
	}
}

// display returns what a message calls a file of the source.
func (t *tree) display(name string) string {
	switch rest := t.relative(name); {
	case t.where == "" || t.where == ".":
		return rest
	case rest == ".":
		return t.where
	default:
		return strings.TrimSuffix(t.where, "/") + "/" + rest
	}
}

func (t *tree) invalid(code string, at place, message, remedy string) *problem.Problem {
	return &problem.Problem{Code: code, Path: t.display(at.path), Line: at.line, Message: message, Remedy: remedy, Status: problem.Invalid}
}

// unreadable words a failure to follow or read name, without this machine's paths.
func (t *tree) unreadable(name string, err error) error {
	if errors.Is(err, errEscapes) {
		return t.invalid("import-escape", place{path: name}, "a link here "+err.Error(), "put the files themselves there, or install from a folder that holds both ends")
	}
	if _, ok := errors.AsType[*problem.Problem](err); ok {
		return err
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return t.invalid("import-unreadable", place{path: name}, err.Error(), "check that it is a readable file of the source")
}
