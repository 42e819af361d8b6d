package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rigger/internal/folders"
	"rigger/internal/fsys"
	"rigger/internal/problem"
	"rigger/internal/shell"
	"rigger/manifest"
)

// maxEditedFile is the largest file that rigger will edit.
const maxEditedFile = 128 << 20

// A disk maps the paths of a scope to what is really there, following only the
// links that stay inside. It lists each folder once, and changes nothing.
type disk struct {
	scope  *Scope
	inside []string           // where links may lead
	byPath map[string]*folder // by path in the scope
	byAbs  map[string]*folder
}

// A folder is a real folder, or one that a claim would need.
type folder struct {
	path    string  // in the scope; one of several, if links lead here
	abs     string  // with no links in it
	parent  *folder // if it does not exist
	exists  bool
	entries map[string]fs.FileMode // the type of each thing in it
	blocked *problem.Problem       // why nothing may be read or written here
}

// A place is where a file is, or would be.
type place struct {
	path string // in the scope
	dir  *folder
	name string
}

func (p place) abs() string { return p.dir.child(p.name) }

// kind returns the type of what is at the place.
func (p place) kind() (_ fs.FileMode, exists bool) {
	kind, exists := p.dir.entries[p.name]
	return kind, exists
}

func (f *folder) child(name string) string {
	return strings.TrimSuffix(f.abs, string(filepath.Separator)) + string(filepath.Separator) + name
}

func newDisk(s *Scope, granted []string) *disk {
	d := &disk{scope: s, byPath: map[string]*folder{}, byAbs: map[string]*folder{}}
	d.inside = append([]string{s.Root}, granted...)
	for _, dir := range s.moved {
		if abs, err := filepath.EvalSymlinks(dir); err == nil {
			d.inside = append(d.inside, abs)
		}
	}
	d.byPath[""] = d.existing("", s.Root)
	return d
}

func (d *disk) refuse(code, path, message, remedy string) *problem.Problem {
	return &problem.Problem{Code: code, Status: problem.Refused, Path: d.scope.Display(path), Message: message, Remedy: remedy}
}

func (d *disk) unreadable(path string, err error) *problem.Problem {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return d.refuse(p.Code, path, p.Message, p.Remedy)
	}
	return d.refuse("unreadable", path, "cannot be read: "+problem.From(err)[0].Message, "check its permissions")
}

// existing returns the folder at a real path.
func (d *disk) existing(path, abs string) *folder {
	f := d.byAbs[abs]
	if f == nil {
		f = &folder{path: path, abs: abs, exists: true}
		d.byAbs[abs] = f
		var err error
		if f.entries, err = fsys.List(abs); err != nil {
			f.blocked = d.unreadable(path, err)
		}
	}
	return f
}

// folder returns the folder at a path of the scope; "" is its root.
func (d *disk) folder(path string) *folder {
	f := d.byPath[path]
	if f == nil {
		f = d.enter(d.locate(path))
		d.byPath[path] = f
	}
	return f
}

func (d *disk) enter(at place) *folder {
	kind, exists := at.kind()
	switch {
	case at.dir.blocked != nil:
		return at.dir
	case exists && kind.IsDir():
		return d.existing(at.path, at.abs())
	case exists && kind&fs.ModeSymlink != 0:
		abs, refusal := d.follow(at)
		if refusal != nil {
			return &folder{path: at.path, abs: at.abs(), blocked: refusal}
		}
		if info, err := os.Stat(abs); err == nil && info.IsDir() {
			return d.existing(at.path, abs)
		}
	}
	// Whatever else has the name is in the way only once the folder is to be made.
	f := d.byAbs[at.abs()]
	if f == nil {
		f = &folder{path: at.path, abs: at.abs(), parent: at.dir}
		d.byAbs[f.abs] = f
	}
	return f
}

// parentOf returns the path of the folder that holds a path, and "" at the top.
func (d *disk) parentOf(path string) string {
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		return path[:i]
	}
	for other, dir := range d.scope.moved {
		if dir == filepath.Dir(d.scope.moved[path]) { // .claude.json moves into the folder that stands for .claude
			return other
		}
	}
	return ""
}

// locate returns the place of a path, without following a link at its end.
func (d *disk) locate(path string) place {
	dir := d.parentOf(path)
	elsewhere, moved := d.scope.moved[path]
	if !moved {
		return place{path, d.folder(dir), path[strings.LastIndexByte(path, '/')+1:]}
	}
	parent, name := filepath.Dir(elsewhere), filepath.Base(elsewhere)
	if dir != "" {
		return place{path, d.folder(dir), name}
	}
	abs, err := filepath.EvalSymlinks(parent)
	if err != nil {
		return place{path, &folder{abs: parent, blocked: d.refuse("no-folder", path,
			parent+" does not exist", "create it, or correct the variable that names it")}, name}
	}
	return place{path, d.existing("", abs), name}
}

// locateShared returns the place of a file that rigger shares with the user,
// which may be a link.
func (d *disk) locateShared(path string) (place, *problem.Problem) {
	at := d.locate(path)
	if kind, _ := at.kind(); at.dir.blocked != nil || kind&fs.ModeSymlink == 0 {
		return at, at.dir.blocked
	}
	abs, refusal := d.follow(at)
	if refusal != nil {
		return at, refusal
	}
	at = place{path, d.existing("", filepath.Dir(abs)), filepath.Base(abs)}
	return at, at.dir.blocked
}

// follow returns where the link at a place ends, if rigger may go there.
func (d *disk) follow(link place) (string, *problem.Problem) {
	target, _ := os.Readlink(link.abs())
	if strings.HasPrefix(link.path+"/", ownFolder+"/") && !d.scope.User || strings.HasPrefix(link.path+"/", localFolder+"/") {
		return "", d.refuse("link-refused", link.path, "is a link to "+target+", and rigger's own folder holds no links", "remove the link")
	}
	abs, err := filepath.EvalSymlinks(link.abs())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", d.refuse("link-broken", link.path, "is a link to "+target+", which does not exist", "create what it names, or remove the link")
	case err != nil:
		return "", d.refuse("link-broken", link.path, "is a link to "+target+", which loops or cannot be followed", "correct or remove the link")
	}
	i := slices.IndexFunc(d.inside, func(dir string) bool { return folders.Within(dir, abs) })
	if i < 0 {
		admit := abs
		if info, err := os.Stat(abs); err == nil && !info.IsDir() {
			admit = filepath.Dir(abs)
		}
		return "", d.refuse("link-escapes", link.path, fmt.Sprintf("is a link to %s, outside %s", abs, d.scope.Root),
			"if rigger may write there, add: --allow-link "+shell.Quote(admit))
	}
	parts := strings.Split(manifest.Fold(filepath.ToSlash(abs[len(d.inside[i]):])), "/")
	if slices.Contains(parts, manifest.Fold(".git")) || folders.Within(d.scope.Abs(localFolder), abs) {
		return "", d.refuse("link-refused", link.path, "is a link to "+abs+", among git's or rigger's own records", "remove the link")
	}
	return abs, nil
}

// read returns the content of a shared file, and nil if there is none.
func (d *disk) read(at place) ([]byte, *problem.Problem) {
	kind, exists := at.kind()
	if !exists {
		return nil, nil
	}
	if !kind.IsRegular() {
		return nil, d.refuse("file-type", at.path, "is "+describe(kind)+", where a file is due", "move it away")
	}
	data, err := readLimited(at.abs())
	if err != nil {
		return nil, d.unreadable(at.path, err)
	}
	return data, nil
}

// readLimited reads a regular file that is small enough to edit.
func readLimited(name string) ([]byte, error) {
	data, _, err := fsys.Read(name, nil, maxEditedFile)
	if errors.Is(err, fsys.ErrTooLarge) {
		err = &problem.Problem{
			Code: "limit", Status: problem.Refused, Path: name,
			Message: "is over the limit of 128 MiB for an edited file", Remedy: "make it smaller",
		}
	}
	return data, err
}

func describe(kind fs.FileMode) string {
	switch {
	case kind.IsRegular():
		return "a file"
	case kind.IsDir():
		return "a folder"
	case kind&fs.ModeSymlink != 0:
		return "a link"
	}
	return "a pipe, socket or device"
}
