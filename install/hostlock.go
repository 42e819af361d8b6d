package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"rigger/internal/problem"
)

// Claude Code rewrites its state file several times in a run, and holds a lock
// meanwhile: a folder beside the file, which counts as stale after ten seconds.
const (
	claudeState   = ".claude.json"
	hostLockStale = 10 * time.Second
	// hostLockMode marks the folder as rigger's, so that one left by a kill need not be waited out.
	hostLockMode fs.FileMode = 0o500
)

func (s *Scope) hostLock() string { return s.Abs(claudeState) + ".lock" }

// lockHostFiles takes the host's own lock if a step changes the file that it guards.
func (s *Scope) lockHostFiles(ctx context.Context, steps []*step) (unlock func(), err error) {
	if !s.User || !slices.ContainsFunc(steps, func(st *step) bool { return st.Path == claudeState }) {
		return func() {}, nil
	}
	for deadline := time.Now().Add(2 * hostLockStale); time.Now().Before(deadline); {
		err := os.Mkdir(s.hostLock(), hostLockMode)
		if err == nil {
			return sync.OnceFunc(func() { _ = removeIfEmpty(s.hostLock()) }), nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if info, err := os.Lstat(s.hostLock()); err == nil && time.Since(info.ModTime()) > hostLockStale {
			_ = removeIfEmpty(s.hostLock())
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil, &problem.Problem{
		Code: "file-busy", Path: s.hostLock(), Message: "Claude Code does not let go of its lock", Remedy: "close it, or remove the folder, and try again",
	}
}

// clearHostLock removes a host's lock that a killed rigger held. The caller has
// the scope's lock, so no living rigger does.
func (s *Scope) clearHostLock() error {
	if !s.User || runtime.GOOS == "windows" {
		return nil
	}
	if info, err := os.Lstat(s.hostLock()); err == nil && info.IsDir() && info.Mode().Perm() == hostLockMode {
		return removeIfEmpty(s.hostLock())
	}
	return nil
}
