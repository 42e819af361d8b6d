package main

import (
	"os"

	"rigger/internal/bookmark"
	"rigger/internal/compose"
	"rigger/internal/parachute"
)

// serveHost answers the calls that hosts make all day, status lines and hooks,
// and reports whether args was one. They come before cobra, whose command tree
// costs more to build than they take to run. They always end with status 0,
// even on a panic, because hosts take 2 as "block the user".
func serveHost(args []string) (served bool) {
	var serve func(args []string)
	var rest []string
	if len(args) > 0 && args[0] == "compose" {
		serve, rest = serveCompose, args[1:]
	} else if len(args) > 1 {
		serve, rest = hostCall(args[0]+" "+args[1]), args[2:]
	}
	if serve == nil || len(args) == 3 && (args[2] == "--help" || args[2] == "-h") {
		return false
	}
	served = true
	defer func() { _ = recover() }()
	serve(rest)
	return served
}

func hostCall(name string) func(args []string) {
	switch name {
	case "parachute statusline":
		return func([]string) { parachute.StatusLine(os.Stdin, os.Stdout) }
	case "parachute hook":
		return func(args []string) { parachute.Hook(args, os.Stdin, os.Stdout) }
	case "bookmark hook":
		return func(args []string) { bookmark.Hook(args, os.Stdin, os.Stdout) }
	}
	return nil
}

// serveCompose is the status line that install --compose writes into settings.
func serveCompose(commands []string) {
	if len(commands) != 2 {
		_, _ = os.Stderr.WriteString("usage: rigger compose FIRST SECOND, where each is a status line's shell command\n")
		return
	}
	compose.Run(commands, os.Stdin, os.Stdout, os.Stderr)
}
