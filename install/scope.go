// Package install plans, checks and makes changes to a scope. It is the only
// code that changes claimed files.
//
// A [Session] holds a scope's lock and its records. Given a [Goal], it compares
// what is wanted with what is recorded and what is on disk, and returns a [Plan]
// or every reason for refusing. Committing the plan is one journaled transaction.
package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rigger/digest"
	"rigger/internal/folders"
	"rigger/internal/problem"
	"rigger/surfaces"
)

// Paths in a scope are slash-separated and relative to its root.
const (
	ownFolder    = ".rigger"
	assetsFolder = ownFolder + "/products"
	localFolder  = ownFolder + "/local"
	receiptPath  = localFolder + "/receipt.toml"
	wantedName   = "rigger.toml"
	lockName     = "rigger.lock"
)

// A Scope is a project, or the user's own settings.
type Scope struct {
	User bool
	Root string // absolute, with no links in it

	home  string            // as the environment spells it
	moved map[string]string // where the environment puts a path's first component
}

// FindScope returns the user's scope, or else the project that dir is in.
func FindScope(user bool, dir string) (*Scope, error) {
	home, err := folders.Home()
	if err != nil && user {
		return nil, err
	}
	realHome, err := filepath.EvalSymlinks(home)
	if user {
		return userScope(home, realHome, err)
	}
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	root := projectRoot(dir, realHome)
	if root == realHome {
		return nil, &problem.Problem{
			Code: "home-is-no-project", Status: problem.Invalid, Path: root,
			Message: "the home folder cannot be a project",
			Remedy:  "add -g for your own settings, or run this inside a project",
		}
	}
	if root == filepath.Join(realHome, ownFolder) {
		return nil, problem.Usage("this folder holds the records of the user scope", "add -g")
	}
	return &Scope{Root: root, home: home}, nil
}

func userScope(home, realHome string, err error) (*Scope, error) {
	if err != nil {
		return nil, &problem.Problem{
			Code: "no-home", Status: problem.Invalid, Path: home,
			Message: "the home folder does not exist", Remedy: "create it, or correct HOME",
		}
	}
	s := &Scope{User: true, Root: realHome, home: home, moved: map[string]string{}}
	for name, dir := range surfaces.Folders(folders.Override) {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
		if dir != filepath.Join(home, name) && dir != filepath.Join(realHome, name) {
			s.moved[name] = dir
		}
	}
	return s, nil
}

// projectRoot returns the nearest folder with a rigger.toml as far up as the git
// root, else that root, else dir. A repository of dotfiles in home does not count.
func projectRoot(dir, home string) string {
	top, ok := folders.Nearest(dir, wantedName, ".git")
	for ok && top != dir && onlySeemsARoot(top) {
		below := top
		top, ok = folders.Nearest(filepath.Dir(top), wantedName, ".git")
		ok = ok && top != below
	}
	if !ok || folders.Within(top, home) && folders.Within(home, dir) {
		return dir
	}
	return top
}

// onlySeemsARoot reports whether all that marks dir is an empty .git, which
// sandboxes leave behind and git itself passes over.
func onlySeemsARoot(dir string) bool {
	entries, err := os.ReadDir(filepath.Join(dir, ".git"))
	_, noWanted := os.Lstat(filepath.Join(dir, wantedName))
	return err == nil && len(entries) == 0 && noWanted != nil
}

// WantedPath returns the path of the scope's rigger.toml.
func (s *Scope) WantedPath() string { return s.record(wantedName) }

// LockPath returns the path of the scope's rigger.lock.
func (s *Scope) LockPath() string { return s.record(lockName) }

func (s *Scope) record(name string) string {
	if s.User {
		return ownFolder + "/" + name
	}
	return name
}

// Abs returns where a path of the scope is on this machine. It follows no links.
func (s *Scope) Abs(path string) string {
	first, rest, _ := strings.Cut(path, "/")
	if dir, ok := s.moved[first]; ok {
		return filepath.Join(dir, rest)
	}
	return filepath.Join(s.Root, path)
}

// Display returns a path of the scope as the user knows it.
func (s *Scope) Display(path string) string {
	if !s.User {
		return path
	}
	if first, _, _ := strings.Cut(path, "/"); s.moved[first] != "" {
		return s.Abs(path)
	}
	return "~/" + path
}

// Command returns a rigger command line for this scope, for a remedy.
func (s *Scope) Command(verb string, args ...string) string {
	if s.User {
		verb += " -g"
	}
	return strings.Join(append([]string{"rigger", verb}, args...), " ")
}

// StateFolder returns the folder, outside the scope, for this checkout's
// history, backups and link grants. It may not exist yet.
func (s *Scope) StateFolder() (string, error) {
	state, err := folders.State()
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%.40s-%.16s", filepath.Base(s.Root), digest.Bytes([]byte(s.Root)).Hex())
	return filepath.Join(state, "scopes", name), nil
}

// Survey returns the facts about the scope that bend the host table.
func (s *Scope) Survey(earlier ...string) []string {
	if s.User {
		return nil
	}
	return surfaces.Survey(func(path string) ([]byte, bool) {
		data, err := readLimited(s.Abs(path))
		return data, err == nil
	}, earlier...)
}

// HostsInUse returns the hosts that have a config folder in the scope, else
// those that have one in the home folder, else Claude Code.
func (s *Scope) HostsInUse() []string {
	var hosts []string
	for _, host := range surfaces.Hosts() {
		for _, sign := range host.Signs(s.User) {
			if _, err := os.Lstat(s.Abs(sign)); err == nil {
				hosts = append(hosts, host.Name)
				break
			}
		}
	}
	if len(hosts) > 0 {
		return hosts
	}
	if user, err := FindScope(true, ""); err == nil && !s.User {
		return user.HostsInUse()
	}
	return []string{"claude"}
}

// Home returns the home folder as hosts will know it.
func (s *Scope) Home() string { return s.home }
