package install

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rigger/digest"
	"rigger/internal/fsys"
	"rigger/internal/problem"
	"rigger/manifest"
)

// A phase says when in a transaction a step is taken. New files land before the
// settings that name them, and old files go last.
type phase int

const (
	phaseRoom   phase = iota // removals that make room for something new
	phaseAssets              // what hooks run; a whole file may hold hooks too
	phaseFiles               // other whole files
	phaseShared              // settings and instructions
	phaseOldFiles
	phaseOldAssets
	phaseWanted
	phaseLock
	phaseReceipt
)

// A step is one rename: it creates, replaces or removes a file, or a whole
// folder that is new or in the way. The journal has the exported fields.
type step struct {
	Path   string        `json:"path"`
	Old    digest.Digest `json:"old,omitempty"`    // of what is there, if anything
	New    digest.Digest `json:"new,omitempty"`    // of what will be
	Shared bool          `json:"shared,omitempty"` // the path may be a link
	Room   bool          `json:"room,omitempty"`   // a later step reuses the name
	Beside bool          `json:"beside,omitempty"` // staged beside its target, which is on another file system

	phase          phase
	target         string // absolute
	staged, backup string // where the new thing waits, and where the old one goes
	files          []newFile
}

// A newFile is content for the transaction to write.
type newFile struct {
	data    []byte
	digest  digest.Digest
	perm    fs.FileMode // of a file that replaces none
	setExec bool        // perm also says whether one that does is executable
	model   string      // the file whose mode and owner to take, if not the one replaced

	path  string // in the scope
	below string // the step's folder, if it is one, with its leading separator
	phase phase
}

// A transaction collects steps, and checks that each can be taken.
type transaction struct {
	disk   *disk
	report func(*problem.Problem)
	steps  []*step
	prune  []string // folders to remove afterwards if they are empty

	made     map[*folder]bool
	trees    map[*folder]*step             // by the outermost folder that they make
	removals map[string]*step              // by target
	names    map[*folder]map[string]string // by folded name: what is there, or will be
	writable map[*folder]bool
}

func newTransaction(d *disk, report func(*problem.Problem)) *transaction {
	return &transaction{
		disk: d, report: report, made: map[*folder]bool{}, trees: map[*folder]*step{}, removals: map[string]*step{},
		names: map[*folder]map[string]string{}, writable: map[*folder]bool{},
	}
}

func (t *transaction) add(at place, phase phase) *step {
	t.checkFolder(at)
	st := &step{Path: at.path, Shared: phase == phaseShared || phase == phaseWanted || phase == phaseLock, phase: phase, target: at.abs()}
	t.steps = append(t.steps, st)
	return st
}

func (t *transaction) remove(at place, old digest.Digest, phase phase) {
	st := t.add(at, phase)
	st.Old, t.removals[st.target] = old, st
}

// put writes a file over the one with digest old, or where there is none.
func (t *transaction) put(at place, old digest.Digest, file newFile, phase phase) {
	file.path, file.phase = at.path, phase
	if old == "" {
		t.reserve(at, false)
	}
	if !t.isNew(at.dir) {
		st := t.add(at, phase)
		if st.Old, st.New, st.files = old, file.digest, []newFile{file}; old != "" {
			t.checkFile(at, st.Shared)
		}
		return
	}
	// A new folder is filled out of sight, and then arrives in one rename.
	top := at.dir
	for t.make(top); t.isNew(top.parent); t.make(top) {
		top = top.parent
	}
	st := t.trees[top]
	if st == nil {
		st = t.add(top.place(), phase)
		t.trees[top] = st
	}
	file.below = at.abs()[len(top.abs):]
	st.files, st.phase = append(st.files, file), max(st.phase, phase)
}

func (f *folder) place() place { return place{f.path, f.parent, filepath.Base(f.abs)} }

// isNew reports whether the transaction must make a folder. Its own come first, by other means.
func (t *transaction) isNew(f *folder) bool {
	if f.exists || f.path != ownFolder && f.path != localFolder {
		return !f.exists
	}
	t.reserve(f.place(), true)
	return false
}

func (t *transaction) make(f *folder) {
	if !t.made[f] {
		t.made[f] = true
		t.reserve(f.place(), true)
	}
}

// reserve takes a name for something new. It must be free on every file system,
// those that ignore letter case and Unicode form included.
func (t *transaction) reserve(at place, isFolder bool) {
	names := t.names[at.dir]
	if names == nil {
		names = make(map[string]string, len(at.dir.entries))
		for name := range at.dir.entries {
			names[manifest.Fold(name)] = name
		}
		t.names[at.dir] = names
	}
	folded, spelled := manifest.Fold(at.name), at.name
	if isFolder {
		spelled += "/"
	}
	taken, ok := names[folded]
	if names[folded] = spelled; !ok || isFolder && taken == spelled {
		return
	}
	other := place{path.Join(path.Dir(at.path), taken), at.dir, taken}
	kind, onDisk := other.kind()
	switch {
	case onDisk && t.makeRoom(other):
	case onDisk && taken == at.name && isFolder:
		t.report(t.disk.refuse("file-type", at.path, "is "+describe(kind)+", where a folder is due", "move it away"))
	case onDisk && taken == at.name:
		t.report(t.disk.refuse("file-type", at.path, "is "+describe(kind)+", where a file is due", "move it away"))
	default:
		t.report(t.disk.refuse("collision", at.path,
			fmt.Sprintf("collides with %s: some file systems cannot tell the names apart", t.disk.scope.Display(other.path)),
			"rename one of them, or leave this part out with --skip"))
	}
}

// makeRoom takes the removal of what is at a place first, if all of it is being removed anyway.
func (t *transaction) makeRoom(at place) bool {
	if st := t.removals[at.abs()]; st != nil {
		st.phase, st.Room = phaseRoom, true
		return true
	}
	var inside []*step
	err := filepath.WalkDir(at.abs(), func(name string, entry fs.DirEntry, err error) error {
		if st := t.removals[name]; st != nil {
			inside = append(inside, st)
		} else if err == nil && !entry.IsDir() {
			return fs.ErrExist
		}
		return err
	})
	if err != nil || inside == nil {
		return false
	}
	t.steps = slices.DeleteFunc(t.steps, func(st *step) bool { return slices.Contains(inside, st) })
	st := t.add(at, phaseRoom)
	st.Old, st.Room = digestAt(st.target), true
	return true
}

func (t *transaction) checkFolder(at place) {
	dir := at.dir
	for !dir.exists && dir.parent != nil {
		dir = dir.parent
	}
	if t.writable[dir] {
		return
	}
	t.writable[dir] = true
	if info, err := os.Stat(dir.abs); err == nil && !fsys.Writable(dir.abs, info) {
		t.report(t.disk.refuse("read-only", at.path, "is in the folder "+dir.abs+", which is not writable", "make that folder writable"))
	}
}

func (t *transaction) checkFile(at place, shared bool) {
	switch info, err := os.Lstat(at.abs()); {
	case err != nil: // the commit will find that it changed
	case !fsys.Writable(at.abs(), info):
		t.report(t.disk.refuse("read-only", at.path, "is not writable", "make it writable, if rigger may change it"))
	case shared && fsys.Links(info) > 1:
		t.report(t.disk.refuse("hard-link", at.path, "has a second name, a hard link, which would be left with the old content",
			"make one of the two a symbolic link, or a copy"))
	}
}

// order puts the steps in the order in which they are taken, and completes them.
func (t *transaction) order() {
	slices.SortStableFunc(t.steps, func(a, b *step) int { return int(a.phase - b.phase) })
	for _, st := range t.trees {
		files := make(map[string]digest.Digest, len(st.files))
		for _, file := range st.files {
			files[filepath.ToSlash(file.below)] = file.digest
		}
		st.New = treeDigest(files)
	}
	slices.SortFunc(t.prune, func(a, b string) int { return strings.Compare(b, a) }) // innermost first
}
