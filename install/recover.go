package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"rigger/internal/fsys"
	"rigger/internal/problem"
)

// recover brings the scope to the old state or the new one after a kill.
func (s *Session) recover(ctx context.Context) error {
	d := newDisk(s.Scope, s.grants.Folders)
	if blocked := d.folder(txFolder).blocked; blocked != nil {
		return blocked
	}
	if err := s.clearHostLock(); err != nil {
		return err
	}
	if journalPhase(d) == "" {
		return tidyLocalFolder(d)
	}
	j, err := readJournal(d)
	if err != nil {
		return err
	}
	if j.unlockHost, err = s.lockHostFiles(ctx, j.Steps); err != nil {
		return err
	}
	defer j.unlockHost()
	skipped, err := j.resolve()
	if err != nil {
		return err
	}
	outcome := "undone"
	if j.phase == committed {
		outcome = "finished"
	}
	s.Warnings = append(s.Warnings, &problem.Problem{
		Code: "recovered", Message: "an earlier command was interrupted, and is now " + outcome, Remedy: "to check the result, run: " + s.Command("verify"),
	})
	for _, st := range skipped {
		s.Warnings = append(s.Warnings, &problem.Problem{
			Code: "changed-meanwhile", Path: s.Display(st.Path), Message: "changed after the interruption, and is left as it is",
			Remedy: "to bring it in line, run: " + s.Command("install"),
		})
	}
	return nil
}

// resolve ends a transaction that did not run to its end. It goes back, unless
// someone has since changed a file that was already switched: undoing would lose
// their change, so it goes forward. It returns the steps that even that must skip.
func (j *journal) resolve() (skipped []*step, err error) {
	switch {
	case j.phase != applying:
	case slices.ContainsFunc(j.Steps, (*step).builtUpon) && !slices.ContainsFunc(j.Steps, (*step).undone):
		skipped, err = j.goForward()
	default:
		err = j.goBack()
	}
	if err != nil {
		return nil, err
	}
	return skipped, j.finish()
}

func (j *journal) goBack() error {
	for _, st := range slices.Backward(j.Steps) {
		if err := st.undo(); err != nil {
			return err
		}
	}
	return j.settle(discarding)
}

func (j *journal) goForward() (skipped []*step, err error) {
	for _, st := range j.Steps {
		// The old receipt is the proof of what a skipped file still holds.
		if st.taken() || skipped != nil && strings.HasPrefix(st.Path, localFolder) && (st.Path == receiptPath || st.New == "") {
			continue
		}
		if err := st.take(); err != nil {
			if _, changed := errors.AsType[*changedError](j.blame(st, err)); !changed {
				return nil, err
			}
			skipped = append(skipped, st)
		}
	}
	return skipped, j.settle(committed)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// taken reports whether the step was taken, and not undone. The slots say so,
// whatever has happened to the target since.
func (st *step) taken() bool {
	switch {
	case st.Old == "":
		return !exists(st.staged)
	case st.New == "":
		return exists(st.backup)
	case !exists(st.backup):
		return false
	case st.Old != st.New:
		staged := digestAt(st.staged) // after an exchange it is the old file
		return staged == "" || staged == st.Old
	}
	staged, err := os.Lstat(st.staged) // only the mode changes
	backup, _ := os.Lstat(st.backup)
	return err != nil || backup != nil && staged.Mode() == backup.Mode()
}

// undone reports whether the step was undone in a way that cannot be redone.
func (st *step) undone() bool { return st.Old != "" && st.New != "" && !exists(st.backup) }

// builtUpon reports whether the step was taken, and someone has changed its result.
func (st *step) builtUpon() bool { return !st.Room && st.taken() && digestAt(st.target) != st.New }

func (st *step) undo() error {
	switch {
	case !st.taken() || digestAt(st.target) != st.New:
		return nil
	case st.Old == "":
		return fsys.Move(st.target, st.staged)
	case st.New == "":
		return fsys.Move(st.backup, st.target)
	}
	return os.Rename(st.backup, st.target)
}

// finish clears away what a transaction that has ended leaves behind. The journal goes last.
func (j *journal) finish() error {
	for _, st := range j.Steps {
		for _, slot := range []string{st.staged, st.backup} {
			if slot == "" || slot == st.backup && st.Old == "" || slot == st.staged && st.New == "" {
				continue
			}
			if err := os.RemoveAll(slot); err != nil {
				return err
			}
		}
	}
	if j.phase == committed {
		if err := j.prune(); err != nil {
			return err
		}
	}
	return tidyLocalFolder(newDisk(j.disk.scope, j.disk.inside))
}

func (j *journal) prune() error {
	j.unlockHost() // the lock may lie in one of the folders
	d := newDisk(j.disk.scope, j.disk.inside)
	for _, path := range j.Prune {
		if at := d.locate(path); at.dir.blocked == nil && at.dir.entries[at.name].IsDir() {
			if err := removeIfEmpty(at.abs()); err != nil {
				return err
			}
		}
	}
	return nil
}

func removeIfEmpty(dir string) error {
	err := syscall.Rmdir(dir)
	if err == nil || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EBUSY) {
		return nil
	}
	return &fs.PathError{Op: "remove", Path: dir, Err: err}
}

// ignoreAll keeps the local folder out of git, without a line in the project's .gitignore.
const ignoreName, ignoreAll = ".gitignore", "*\n"

func makeLocalFolder(d *disk) error {
	local, perm := d.folder(localFolder).abs, fs.FileMode(0o777)
	if d.scope.User {
		perm = 0o700
	}
	for _, err := range []error{os.Mkdir(filepath.Dir(local), 0o777), os.Mkdir(local, perm)} {
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	ignore := filepath.Join(local, ignoreName)
	if info, err := os.Lstat(ignore); err == nil && info.Size() > 0 {
		return nil
	} else if err == nil {
		_ = os.Remove(ignore) // cut short; Create says if it is still there
	}
	return fsys.Create(ignore, []byte(ignoreAll), 0o666)
}

// tidyLocalFolder removes a transaction's folder, and then rigger's own if nothing else is in them.
func tidyLocalFolder(d *disk) error {
	tx, local, own := d.folder(txFolder), d.folder(localFolder), d.folder(ownFolder)
	if tx.exists {
		if err := os.RemoveAll(tx.abs); err != nil {
			return err
		}
		delete(local.entries, filepath.Base(tx.abs))
	}
	_, ignores := local.entries[ignoreName]
	if len(local.entries) > 1 || len(local.entries) == 1 && !ignores {
		return nil
	}
	if ignores {
		if err := os.Remove(local.child(ignoreName)); err != nil {
			return err
		}
	}
	if local.exists {
		if err := removeIfEmpty(local.abs); err != nil {
			return err
		}
		delete(own.entries, filepath.Base(local.abs))
	}
	if kind, _ := d.locate(ownFolder).kind(); !kind.IsDir() || len(own.entries) > 0 {
		return nil
	}
	return removeIfEmpty(own.abs)
}
