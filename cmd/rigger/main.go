// Rigger installs the add-ons of AI coding tools and takes them out again to the byte.
package main

import (
	"os"
)

func main() {
	args := os.Args[1:]
	if serveHost(args) {
		return
	}
	os.Exit(run(args, &streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}
