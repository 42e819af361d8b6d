//go:build unix

package compose

import (
	"os/exec"
	"syscall"
)

// cancelWholeGroup makes the end of cmd's context end all that cmd started.
func cancelWholeGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
