//go:build !unix

package compose

import "os/exec"

// cancelWholeGroup keeps the default, which ends only the shell: there are no process groups.
func cancelWholeGroup(*exec.Cmd) {}
