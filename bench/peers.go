package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// peersVariable names the folder that the peers are installed in.
	peersVariable = "BENCH_PEERS"
	// isolatedVariable marks the copy of this program that runs without a network.
	isolatedVariable = "BENCH_ISOLATED"
)

// The versions that docs/performance.md gives figures for. They need Node 22.
var peers = map[string]string{
	"rulesync": "17.0.0", "@intellectronica/ruler": "0.3.44", "skills": "1.7.4", "ccstatusline": "2.2.30", "ccusage": "20.0.24",
}

func modules() string { return filepath.Join(os.Getenv(peersVariable), "node_modules") }

func peer(name string, args ...string) []string {
	return append([]string{filepath.Join(modules(), ".bin", name)}, args...)
}

// installPeers gets the pinned versions from npm, unless they are there already.
func installPeers() error {
	dir := os.Getenv(peersVariable)
	if !filepath.IsAbs(dir) {
		return errors.New(peersVariable + " must be an absolute path; make bench sets it")
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		data, _ := os.ReadFile(filepath.Join(modules(), name, "package.json"))
		if !strings.Contains(string(data), `"version": "`+peers[name]+`"`) {
			missing = append(missing, name+"@"+peers[name])
		}
	}
	if missing == nil {
		return nil
	}
	return runLoudly(exec.Command("npm", append([]string{"install", "--prefix", dir, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"}, missing...)...))
}

// rerunIsolated runs this program again where there is no network, so that no peer is timed calling home.
func rerunIsolated() error {
	flags := "-n"
	if os.Getuid() != 0 {
		flags = "-rn"
	}
	cmd := exec.Command("unshare", append([]string{flags}, os.Args...)...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	return runLoudly(cmd)
}

func runLoudly(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd.Args[0], err)
	}
	return nil
}
