package conformance

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rigger/internal/rigtest"
)

const (
	// hostsVariable names the folder that the hosts are installed in, and turns these tests on.
	hostsVariable = "CONFORMANCE_HOSTS"
	// isolatedVariable marks the copy of this program that runs without a network.
	isolatedVariable = "CONFORMANCE_ISOLATED"
)

// The versions that docs/hosts.md describes.
var pinned = map[string]string{
	"@anthropic-ai/claude-code": "2.1.358",
	"@google/gemini-cli":        "0.72.0",
	"@openai/codex":             "0.177.3",
	"@github/copilot":           "1.0.102",
}

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv(hostsVariable) == "":
		os.Exit(m.Run()) // each test skips itself
	case os.Getenv(isolatedVariable) == "":
		if err = installHosts(); err == nil {
			err = rerunIsolated()
		}
	default:
		if err = onlyLoopback(); err == nil {
			rigtest.Main(m)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func modules() string { return filepath.Join(os.Getenv(hostsVariable), "node_modules") }

// installHosts gets the pinned versions from npm, unless they are there already.
func installHosts() error {
	dir := os.Getenv(hostsVariable)
	if !filepath.IsAbs(dir) {
		return fmt.Errorf("%s must be an absolute path", hostsVariable)
	}
	var missing []string
	for name, version := range pinned {
		data, _ := os.ReadFile(filepath.Join(modules(), name, "package.json"))
		if !strings.Contains(string(data), `"version": "`+version+`"`) {
			missing = append(missing, name+"@"+version)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	return runLoudly(exec.Command("npm", append([]string{
		"install", "--prefix", dir, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund",
	}, missing...)...))
}

// rerunIsolated runs the tests in a network namespace that has only a loopback device.
func rerunIsolated() error {
	flags := "-n"
	if os.Getuid() != 0 {
		flags = "-rn"
	}
	const script = `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`
	cmd := exec.Command("unshare", append([]string{flags, "sh", "-c", script, "sh"}, os.Args...)...)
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

func onlyLoopback() error {
	devices, err := net.Interfaces()
	if slices.ContainsFunc(devices, func(d net.Interface) bool { return d.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		return errors.New("refusing to start a host where it can reach a network")
	}
	return err
}
