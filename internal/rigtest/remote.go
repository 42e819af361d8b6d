package rigtest

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// publish DIR [TAG...] commits all of a folder, making it a repository if need
// be, and sets or moves the tags. $COMMIT is then the commit.
func cmdPublish(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: publish DIR [TAG...]")
	}
	git := func(command ...string) { ts.Check(ts.Exec("git", append([]string{"-C", args[0]}, command...)...)) }
	if _, err := os.Stat(ts.MkAbs(args[0] + "/.git")); err != nil {
		git("init", "-q", "-b", "main", "--template=")
		git("config", "uploadpack.allowFilter", "true")
	}
	git("add", "-A")
	git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Publish")
	for _, tag := range args[1:] {
		git("tag", "-f", "-a", "-m", "Release", tag)
	}
	git("rev-parse", "HEAD")
	ts.Setenv("COMMIT", strings.TrimSpace(ts.ReadFile("stdout")))
}

type serverKey struct{}

// server start serves $WORK/served at $SERVER. After that:
//
//	server login USER PASSWORD   admits that user alone
//	server cut                   drops every download halfway
//	server normal                undoes both
//	server idle                  requires that no request came since the last server command
func cmdServer(ts *testscript.TestScript, neg bool, args []string) {
	slot, _ := ts.Value(serverKey{}).(**Server)
	switch command := strings.Join(args, " "); {
	case command == "start":
		*slot = startServer(ts)
	case *slot == nil:
		ts.Fatalf("server start comes first")
	case command == "normal":
		(*slot).Intercept(nil)
	case command == "cut":
		(*slot).Intercept(CutShort)
	case len(args) == 3 && args[0] == "login":
		(*slot).Intercept(RequireLogin(args[1], args[2]))
	case command != "idle":
		ts.Fatalf("usage: server start|normal|cut|idle|login USER PASSWORD")
	case ((*slot).Requests.Load() > 0) != neg:
		ts.Fatalf("the server had %d requests", (*slot).Requests.Load())
	}
	(*slot).Requests.Store(0)
}

func startServer(ts *testscript.TestScript) *Server {
	dir := ts.Getenv("WORK") + "/served"
	ts.Check(os.MkdirAll(dir, 0o755))
	s, err := NewServer(dir)
	ts.Check(err)
	ts.Defer(s.Close)
	for _, variable := range append(s.Env, "SERVER="+s.URL, "SERVER_HOST="+s.Listener.Addr().String()) {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
	return s
}
