package rigtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

type snapshotsKey struct{}

func commands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"status":    cmdStatus,
		"snapshot":  cmdSnapshot,
		"unchanged": cmdUnchanged,
		"write":     cmdWrite,
		"append":    cmdAppend,
		"json":      cmdJSON,
		"pick":      cmdPick,
		"publish":   cmdPublish,
		"server":    cmdServer,
	}
}

// status N PROGRAM ARG... runs a program and requires exactly that exit status.
func cmdStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// snapshot DIR remembers the names, modes, links and bytes under a folder.
func cmdSnapshot(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: snapshot DIR")
	}
	tree, err := Snapshot(ts.MkAbs(args[0]))
	ts.Check(err)
	snapshots(ts)[ts.MkAbs(args[0])] = tree
}

// unchanged DIR [OTHER] requires that a folder equals its snapshot, or OTHER's.
func cmdUnchanged(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 1 && len(args) != 2 {
		ts.Fatalf("usage: unchanged DIR [OTHER]")
	}
	before, ok := snapshots(ts)[ts.MkAbs(args[len(args)-1])]
	if !ok {
		ts.Fatalf("no snapshot of %s", args[len(args)-1])
	}
	now, err := Snapshot(ts.MkAbs(args[0]))
	ts.Check(err)
	if diff := before.Diff(now); (diff != "") != neg {
		ts.Fatalf("changed: %t, want %t\n%s", !neg, neg, diff)
	}
}

func snapshots(ts *testscript.TestScript) map[string]Tree {
	trees, _ := ts.Value(snapshotsKey{}).(map[string]Tree)
	return trees
}

// write FILE TEXT writes exact bytes, spelled with Go's escapes, making folders as needed.
func cmdWrite(ts *testscript.TestScript, neg bool, args []string) { put(ts, neg, args, os.O_TRUNC) }

// append FILE TEXT is write, at the end of the file.
func cmdAppend(ts *testscript.TestScript, neg bool, args []string) { put(ts, neg, args, os.O_APPEND) }

func put(ts *testscript.TestScript, neg bool, args []string, flag int) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: write|append FILE TEXT")
	}
	var data []byte
	for text := args[1]; text != ""; {
		r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
		ts.Check(err)
		if text = rest; multibyte {
			data = append(data, string(r)...)
		} else {
			data = append(data, byte(r))
		}
	}
	name := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o755))
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	ts.Check(err)
	_, err = f.Write(data)
	ts.Check(errors.Join(err, f.Close()))
}

// json FILE PATH VALUE requires that FILE (or stdout) is JSON with that value at a gjson path.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH VALUE")
	}
	text := ts.ReadFile(args[0])
	if !gjson.Valid(text) {
		ts.Fatalf("%s is not JSON:\n%s", args[0], text)
	}
	if got := gjson.Get(text, args[1]).String(); (got == args[2]) == neg {
		ts.Fatalf("%s is %q, compared with %q, in:\n%s", args[1], got, args[2], text)
	}
}

// pick VARIABLE FILE PATH sets a variable to the value at a gjson path of a JSON file.
func cmdPick(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: pick VARIABLE FILE PATH")
	}
	value := gjson.Get(ts.ReadFile(args[1]), args[2])
	if !value.Exists() {
		ts.Fatalf("%s has nothing at %s", args[1], args[2])
	}
	ts.Setenv(args[0], value.String())
}
