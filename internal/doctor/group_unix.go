//go:build unix

package doctor

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup gives cmd a process group, and no terminal to ask questions on.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// endGroup asks a process and all in its group to end, or makes them.
func endGroup(leader *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-leader.Pid, signal) // they may all have gone
}
