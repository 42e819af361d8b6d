package main

// serveHost answers the calls that hosts make all day, status lines and hooks,
// and reports whether args was one. They come before cobra, whose command tree
// costs more to build than they take to run. They always end with status 0,
// even on a panic, because hosts take 2 as "block the user".
func serveHost(args []string) (served bool) {
	if len(args) < 2 {
		return false
	}
	serve := hostCall(args[0] + " " + args[1])
	if serve == nil || len(args) == 3 && (args[2] == "--help" || args[2] == "-h") {
		return false
	}
	served = true
	defer func() { _ = recover() }()
	serve(args[2:])
	return served
}

func hostCall(name string) func(args []string) {
	switch name {
	}
	return nil
}
