package doctor

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rigger/install"
	"rigger/internal/folders"
	"rigger/internal/fsys"
	"rigger/manifest"
	"rigger/surfaces"
)

// maxFile is the most that is read of any one file.
const maxFile = 128 << 20

// surroundings are both scopes as a host sees them, since each can turn the other off.
type surroundings struct {
	dir     string         // where a host would be started, with no links in it
	user    *install.Scope // nil if there is no home folder
	project *install.Scope // nil in the home folder

	top  string // of the git checkout that holds the project, or ""
	main string // the main checkout if that is a linked worktree, and otherwise top

	other   *manifest.Lock // of the scope that is not being examined
	files   map[string]*settings
	defined map[surfaces.Name][]definition
}

func survey(examined *install.Scope) (*surroundings, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &surroundings{dir: dir, other: &manifest.Lock{}, files: map[string]*settings{}}
	other, _ := install.FindScope(!examined.User, dir) // there need not be one
	if s.user, s.project = other, examined; examined.User {
		s.user, s.project = examined, other
	}
	if other != nil {
		if locks, err := manifest.ParseLock(other.LockPath(), read(other.Abs(other.LockPath()))); err == nil {
			s.other = locks[0]
		}
	}
	if s.project != nil {
		s.top, _ = folders.Nearest(s.project.Root, ".git")
		s.main = mainCheckout(s.top)
	}
	return s, nil
}

func mainCheckout(top string) string {
	link, ok := strings.CutPrefix(strings.TrimSpace(string(read(filepath.Join(top, ".git")))), "gitdir: ")
	if top == "" || !ok {
		return top
	}
	if !filepath.IsAbs(link) {
		link = filepath.Join(top, link)
	}
	if worktrees := filepath.Dir(link); filepath.Base(worktrees) == "worktrees" && filepath.Base(filepath.Dir(worktrees)) == ".git" {
		return realPath(filepath.Dir(filepath.Dir(worktrees)))
	}
	return top // a submodule, or the worktree of a bare repository
}

// inMain returns where a path of the project is in the main checkout.
func (s *surroundings) inMain(path string) string {
	return s.main + strings.TrimPrefix(s.project.Abs(path), s.top)
}

// projectKeys returns the folders under which a host may have recorded its answers about the project, nearest first.
func (s *surroundings) projectKeys() []string {
	switch {
	case s.project == nil:
		return nil
	case s.top == "":
		return []string{s.project.Root}
	}
	return slices.Compact([]string{s.project.Root, s.top, s.main})
}

// display returns a file as the user knows it.
func (s *surroundings) display(abs string) string {
	for _, scope := range []*install.Scope{s.project, s.user} {
		if scope == nil || scope == s.project && s.user != nil && folders.Within(scope.Root, s.user.Root) || !folders.Within(scope.Root, abs) {
			continue
		}
		rel, _ := filepath.Rel(scope.Root, abs) // one is within the other
		if scope.User {
			return "~/" + filepath.ToSlash(rel)
		}
		return filepath.ToSlash(rel)
	}
	return abs
}

// upwards yields a folder, and then each that it is in.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

// read returns a regular file's bytes, and nil for whatever a host could not read either.
func read(name string) []byte {
	data, _, _ := fsys.Read(name, nil, maxFile)
	return data
}

func hasText(data []byte) bool { return len(bytes.Trim(data, " \t\r\n\ufeff")) > 0 }

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return filepath.Clean(name)
}
