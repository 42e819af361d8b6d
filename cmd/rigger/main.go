// Rigger installs the add-ons of AI coding tools and takes them out again to the byte.
package main

import (
	"os"
	"runtime"
)

// Every change to the disk is made by the main goroutine. Keeping it on the main
// thread lets the fault sweep name each one, since strace counts calls by thread.
func init() { runtime.LockOSThread() }

func main() {
	args := os.Args[1:]
	if serveHost(args) {
		return
	}
	os.Exit(run(args, &streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}
