//go:build unix

package source

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// readRegular reads a file that had this size a moment ago. It spares the five
// system calls with which os.Open offers each file to the poller, and leaves
// anything out of the ordinary to os.ReadFile.
func readRegular(path string, size int64) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return os.ReadFile(path)
	}
	defer syscall.Close(fd)
	data := make([]byte, size+1) // a short read shows that the file ends there
	if n, err := syscall.Read(fd, data); err != nil || int64(n) != size {
		return os.ReadFile(path)
	}
	return data[:size:size], nil
}

// runAttended runs cmd. A detached one does not hear the terminal's Ctrl-C, so
// such a signal first ends it, and then takes its course.
func runAttended(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		return cmd.Run()
	}
	signals := make(chan os.Signal, 1)
	for _, s := range [...]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		return err
	case s := <-signals:
		_ = cmd.Cancel()
		<-done
		signal.Stop(signals)
		_ = syscall.Kill(os.Getpid(), s.(syscall.Signal))
		return context.Canceled
	}
}

// detach keeps cmd and its children from the terminal, which ssh would open to
// ask its questions whatever its standard input is.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if os.Getenv("SSH_ASKPASS_REQUIRE") == "" { // else the user has chosen a program to answer
		cmd.Env = append(cmd.Env, "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never")
	}
}
