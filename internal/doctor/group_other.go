//go:build !unix

package doctor

import (
	"os"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

// endGroup ends only the server itself: there are no process groups.
func endGroup(leader *os.Process, _ bool) { _ = leader.Kill() }
