package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A lab is a scratch folder with the programs to measure, and the results so far.
type lab struct {
	table
	dir    string
	home   string
	rigger string   // built as "make build" builds it
	empty  string   // a Go program that does nothing, built the same way
	env    []string // a scratch HOME, and PATH
}

func newLab(dir string) (*lab, error) {
	l := &lab{
		dir: dir, home: filepath.Join(dir, "home"), rigger: filepath.Join(dir, "bin", "rigger"), empty: filepath.Join(dir, "bin", "empty"),
		env: []string{"HOME=" + filepath.Join(dir, "home"), "PATH=" + os.Getenv("PATH")},
	}
	source := filepath.Join(dir, "empty.go")
	if err := os.WriteFile(source, []byte("package main\n\nimport \"os\"\n\nfunc main() { os.Exit(0) }\n"), 0o644); err != nil {
		return nil, err
	}
	for target, from := range map[string]string{l.rigger: "rigger/cmd/rigger", l.empty: source} {
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", target, from)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s: %w\n%s", from, err, out)
		}
		// How a file was written decides how it lies in the page cache, and so how
		// fast it starts. Hosts run a copy that was written whole; the linker maps its output.
		data, err := os.ReadFile(target)
		if err = errors.Join(err, os.Remove(target), os.WriteFile(target, data, 0o755)); err != nil {
			return nil, err
		}
	}
	_, err := l.folder("home")
	return l, err
}

// folder makes a folder in the lab, and returns its path.
func (l *lab) folder(name string) (string, error) {
	dir := filepath.Join(l.dir, name)
	return dir, os.MkdirAll(dir, 0o755)
}
