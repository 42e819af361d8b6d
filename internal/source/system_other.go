//go:build !unix

package source

import (
	"os"
	"os/exec"
)

func readRegular(path string, _ int64) ([]byte, error) { return os.ReadFile(path) }

func runAttended(cmd *exec.Cmd) error { return cmd.Run() }

// detach has ssh put its questions to a program that fails, not to the console.
func detach(cmd *exec.Cmd) {
	if os.Getenv("SSH_ASKPASS_REQUIRE") == "" { // else the user has chosen a program to answer
		cmd.Env = append(cmd.Env, "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
	}
}
