package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"rigger/internal/problem"
	"rigger/internal/rigtest"
	"rigger/manifest"
)

var (
	seeds     = flag.Int("seeds", 24, "how many random stories TestPromises plays")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first")
)

// TestPromises plays random stories of installs, upgrades, edits, clones and
// uninstalls, and holds each step to what rigger promises.
func TestPromises(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			s := newStory(t, seed)
			for range 4 + s.IntN(8) {
				s.step()
			}
			s.finish()
		})
	}
}

// A story is one scope's life. Beside the scope lies its twin, which has the
// same files and edits of the user's, and in which rigger never runs.
type story struct {
	*testing.T
	*rand.Rand
	dir, root, twin string
	user            bool
	team            teamwork
	other           string // the checkout that the team left last
	editing         bool
	crlf            bool // clones convert line ends, as on Windows

	kits   map[string]kit      // as their folders now have them
	wanted map[string][]string // the hosts of each product that was asked for
	notes  []string            // words that the user wrote where the twin cannot follow
	noted  map[string]bool     // the paths that have them
	forced bool                // some notes may have moved to backups
}

// A teamwork says what of a scope goes into git.
type teamwork int

const (
	alone teamwork = iota
	commitsAll
	commitsRecords
)

func newStory(t *testing.T, seed int) *story {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &story{
		T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), dir: dir,
		root: filepath.Join(dir, "first"), twin: filepath.Join(dir, "twin"),
		kits: map[string]kit{}, wanted: map[string][]string{}, noted: map[string]bool{},
	}
	s.check(err)
	s.user, s.editing = s.oneIn(3), s.oneIn(2)
	s.team = pick(s, alone, alone, commitsAll, commitsRecords)
	s.crlf = s.oneIn(4)
	s.check(os.Mkdir(filepath.Join(dir, "home"), 0o755))
	s.furnish()
	for _, name := range kitNames() {
		s.publish(s.newKit(name))
	}
	if s.team != alone {
		s.git(s.root, "init", "-q", "-b", "main")
		s.git(s.root, "add", "-A")
		s.git(s.root, "commit", "-q", "--allow-empty", "-m", "start")
	}
	return s
}

func (s *story) step() {
	names := slices.Sorted(maps.Keys(s.wanted))
	switch n := s.IntN(12); {
	case len(names) == 0 || n < 3:
		s.install()
	case n < 6:
		s.upgrade(names)
	case n < 7:
		s.uninstall(pick(s, names...), nil)
	case n < 8:
		s.uninstall(pick(s, names...), some(s, manifest.HostNames()))
	case s.team != alone && n < 10:
		s.handOver()
	case s.oneIn(4):
		s.loseAFile()
	case len(s.notes) == 0 && s.oneIn(3):
		s.goBackAndForth()
	case s.editing:
		s.edit()
	default:
		s.install()
	}
	s.checkState()
}

func (s *story) install() {
	names, hosts := some(s, kitNames()), some(s, manifest.HostNames())
	names = names[:min(len(names), 1+s.IntN(2))]
	args := []string{"install", "--host", strings.Join(hosts, ",")}
	for _, name := range names {
		args = append(args, "../kits/"+name)
	}
	if len(names) == 1 && names[0] != requiredKit && s.oneIn(3) { // install would give a dependant the rest
		args = append(args, "--skip", pick(s, "hooks", "mcp", "instructions", "commands"))
	}
	if s.change(args...) {
		for _, name := range names {
			s.wanted[name] = manifest.MergeHosts(s.wanted[name], hosts)
		}
	}
}

func (s *story) upgrade(names []string) {
	names = some(s, names)
	before := maps.Clone(s.kits)
	for _, name := range names {
		s.publish(s.nextVersion(before[name]))
	}
	if !s.change(pick(s, []string{"install"}, []string{"upgrade"}, append([]string{"upgrade"}, names...))...) {
		for _, name := range names {
			s.publish(before[name])
		}
	}
}

func (s *story) uninstall(name string, hosts []string) {
	args := []string{"uninstall", name}
	if hosts == nil {
		s.must(args...)
	} else if !s.change(append(args, "--host", strings.Join(hosts, ","))...) {
		return
	}
	s.wanted[name] = slices.DeleteFunc(s.wanted[name], func(host string) bool { return hosts == nil || slices.Contains(hosts, host) })
	if name == requiredKit { // it may have been on more hosts, or stay on them, for another's sake
		wanted, err := manifest.ParseWanted("rigger.toml", []byte(s.read(filepath.Join(filepath.Dir(s.lockPath()), "rigger.toml"))))
		s.check(err)
		s.wanted[name] = wanted.Products[name].Hosts
	}
	if len(s.wanted[name]) == 0 {
		delete(s.wanted, name)
	}
}

// goBackAndForth rolls back twice, which must give the same products at the same versions.
func (s *story) goBackAndForth() {
	if status, codes := s.rigger("rollback"); status != 0 {
		if !allIn(codes, "no-such-state", "conflict", "name-collision") {
			s.Fatalf("exit status %d, for %v", status, codes)
		}
		return
	}
	s.must("verify")
	s.must("rollback")
}

// loseAFile deletes a file that only rigger has written, which install must bring back.
func (s *story) loseAFile() {
	twin := s.snapshot(s.twin)
	paths := slices.DeleteFunc(s.files(), func(path string) bool {
		return twin[path] != "" || s.noted[path] || strings.HasSuffix(path, "rigger.toml")
	})
	if len(paths) == 0 {
		return
	}
	path := pick(s, paths...)
	s.Log("lost", path)
	s.check(os.Remove(s.root + path))
	if _, codes := s.rigger("verify"); !slices.Contains(codes, "missing") {
		s.Fatalf("verify found only %v", codes)
	}
	s.must("install")
}

// change runs a command that may meet a conflict, settles that as a user might,
// and reports whether the command went through.
func (s *story) change(args ...string) bool {
	s.Helper()
	if s.oneIn(4) {
		s.writesNothing(func() { s.rigger(append(args, "--dry-run")...) })
	}
	done := s.attempt(args)
	if !done && !s.oneIn(4) {
		way := pick(s, "--keep", "--force")
		if s.team != alone { // only the checkout that displaced a thing can give it back
			way = "--keep"
		}
		if args[0] != "uninstall" && s.oneIn(3) {
			way = map[string]string{"install": "--compose", "upgrade": "--merge"}[args[0]]
		}
		args, s.forced = append(args, way), s.forced || way == "--force"
		done = s.attempt(args)
	}
	if done && args[0] != "uninstall" {
		s.writesNothing(func() { s.must(args...) })
		if len(s.notes) == 0 && args[0] == "install" && s.oneIn(2) {
			s.must("install")
			s.writesNothing(func() { s.must("install", "--frozen") })
		}
	}
	return done
}

func (s *story) attempt(args []string) bool {
	s.Helper()
	before := s.stamped()
	status, codes := s.rigger(args...)
	if status == 0 {
		return true
	}
	if status != int(problem.Refused) || !allIn(codes, "conflict", "peer-conflict", "name-collision", "merge-conflict", "merge-base-missing") {
		s.Fatalf("exit status %d, for %v", status, codes)
	}
	if diff := before.Diff(s.stamped()); diff != "" {
		s.Fatalf("a refusal changed:\n%s", diff)
	}
	return false
}

// handOver commits, and carries on in a fresh clone or in the previous checkout.
func (s *story) handOver() {
	s.git(s.root, "add", "-A", "--", ".", ":!.rigger/bin")
	if s.team == commitsRecords {
		s.git(s.root, "reset", "-q", "--", ".", ":!*rigger.toml", ":!*rigger.lock")
	}
	s.git(s.root, "commit", "-q", "--allow-empty", "-m", "work")
	s.git(s.root, "reset", "-q")
	if s.other != "" && !s.crlf && s.oneIn(2) {
		s.root, s.other = s.other, s.root
		s.git(s.root, "pull", "-q", "--ff-only", s.other, "main")
	} else {
		clone, err := os.MkdirTemp(s.dir, "clone")
		s.check(err)
		s.check(os.Chmod(clone, 0o755))
		s.root, s.other = clone, s.root
		s.git(s.dir, "clone", "-q", "-c", fmt.Sprint("core.autocrlf=", s.crlf), s.other, s.root)
	}
	for path, entry := range s.snapshot(s.twin) {
		if s.crlf && entry[0] == '-' && !strings.Contains(entry, "\r") {
			s.write(s.twin+path, strings.ReplaceAll(s.read(s.twin+path), "\n", "\r\n"), 0)
		}
	}
	if s.team == commitsRecords || s.user {
		lock := s.read(s.lockPath())
		if s.must("install"); lock != s.read(s.lockPath()) {
			s.Fatalf("a teammate's install changed the lock from\n%s\nto\n%s", lock, s.read(s.lockPath()))
		}
	}
}

// checkState requires that verify finds nothing but the user's edits, that the
// lock has what was asked for, and that no word of the user's is lost.
func (s *story) checkState() {
	if len(s.wanted) > 0 {
		if _, codes := s.rigger("verify"); len(codes) > 0 && (len(s.notes) == 0 || !allIn(codes, "edited")) {
			s.Fatalf("verify found %v", codes)
		}
		locks, err := manifest.ParseLock("lock", []byte(s.read(s.lockPath())))
		s.check(err)
		for name, hosts := range s.wanted {
			locked := locks[0].Products[name]
			if locked == nil || locked.Version != s.kits[name].version() || !allIn(hosts, locked.Hosts...) {
				s.Fatalf("want %s %s on %v, and the lock has %+v", name, s.kits[name].version(), hosts, locked)
			}
		}
	}
	all := fmt.Sprint(s.snapshot(s.root))
	if backups, _ := filepath.Glob(filepath.Join(s.dir, ".state/rigger/scopes/*/backups")); s.forced && backups != nil {
		all += fmt.Sprint(s.snapshot(backups[0]))
	}
	for _, note := range s.notes {
		if !strings.Contains(all, note) {
			s.Fatalf("the user's %s is lost", note)
		}
	}
}

// finish removes everything in some order, and compares the scope with its twin.
func (s *story) finish() {
	names := slices.Sorted(maps.Keys(s.wanted))
	s.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		if len(s.wanted) > 0 && s.oneIn(5) {
			s.must("uninstall", "--all")
			clear(s.wanted)
		} else if s.wanted[name] != nil {
			s.uninstall(name, nil)
		}
		s.checkState()
	}
	want, got := s.snapshot(s.twin), s.snapshot(s.root)
	for path := range s.noted {
		for delete(want, path); path != "/"; path = filepath.Dir(path) {
			if want[path] == "" {
				delete(got, path)
			}
		}
	}
	if diff := want.Diff(got); diff != "" {
		s.Fatalf("with everything removed, the scope differs from its twin:\n%s", diff)
	}
}

func (s *story) lockPath() string {
	if s.user {
		return filepath.Join(s.root, ".rigger", "rigger.lock")
	}
	return filepath.Join(s.root, "rigger.lock")
}

// rigger runs a command, and returns its exit status and the codes of its problems.
func (s *story) rigger(args ...string) (status int, codes []string) {
	s.Helper()
	home := filepath.Join(s.dir, "home")
	if args = append(slices.Clip(args), "--json"); s.user {
		home, args = s.root, append(args, "-g")
	}
	cmd := exec.Command(rigtest.Binary(), args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = s.root, rigtest.Env(home), &stderr
	out, _ := cmd.Output()
	var result struct {
		Problems, Warnings []struct{ Code, Path, Message string }
	}
	if err := json.Unmarshal(out, &result); err != nil {
		s.Fatalf("rigger %v: %v\n%s%s", args, err, out, &stderr)
	}
	s.Logf("rigger %s: %d %v", strings.Join(args, " "), cmd.ProcessState.ExitCode(), result.Problems)
	for _, p := range result.Problems {
		codes = append(codes, p.Code)
	}
	return cmd.ProcessState.ExitCode(), codes
}

func (s *story) must(args ...string) {
	s.Helper()
	if status, _ := s.rigger(args...); status != 0 {
		s.Fatalf("exit status %d", status)
	}
}

func (s *story) git(dir string, args ...string) {
	s.Helper()
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, rigtest.Env(filepath.Join(s.dir, "home"))
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, out)
	}
	s.Log("git", args)
}

func (s *story) writesNothing(run func()) {
	s.Helper()
	before := s.stamped()
	run()
	if diff := before.Diff(s.stamped()); diff != "" {
		s.Fatalf("that should have written nothing, but changed:\n%s", diff)
	}
}

// stamped is a snapshot with times, which show a write of the same bytes too.
func (s *story) stamped() rigtest.Tree {
	tree := s.snapshot(s.root)
	for path := range tree {
		info, err := os.Lstat(s.root + path)
		s.check(err)
		tree[path] = info.ModTime().String() + " " + tree[path]
	}
	return tree
}

func (s *story) snapshot(dir string) rigtest.Tree {
	tree, err := rigtest.Snapshot(dir)
	s.check(err)
	return tree
}

func (s *story) read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func (s *story) write(name, text string, mode fs.FileMode) {
	s.check(os.MkdirAll(filepath.Dir(name), 0o755))
	s.check(os.WriteFile(name, []byte(text), mode))
}

func (s *story) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s *story) oneIn(n int) bool { return s.IntN(n) == 0 }

func pick[T any](s *story, items ...T) T { return items[s.IntN(len(items))] }

// some returns at least one of the items, in any order.
func some(s *story, items []string) []string {
	items = slices.Clone(items)
	s.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:1+s.IntN(len(items))]
}

func allIn(items []string, known ...string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(known, item) })
}
