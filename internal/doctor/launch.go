package doctor

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A launch is how one host starts a local server.
type launch struct {
	argv []string
	dir  string
	env  map[string]string // all of it

	anchored bool // dir is the same wherever the host is started

	unset  []string          // the variables that the entry names, and that have no value
	passed map[string]string // and those that have one
}

// launchOf reads a server's entry as the host does. A remote server has no argv.
func (c *checkup) launchOf(server *part) *launch {
	entry := server.value()
	l := &launch{dir: c.startFolder(), env: inherited(c.host.Name), passed: map[string]string{}}
	expand := l.expand
	if c.host.Name == codex { // it expands nothing, and has keys that name variables
		expand = func(text string) string { return text }
		for _, name := range entry.get("env_vars").texts() {
			if value, set := l.lookUp(name); set {
				l.env[name] = value
			}
		}
		for _, header := range entry.get("env_http_headers").keys() {
			l.lookUp(entry.get("env_http_headers", header).text())
		}
		if name := entry.get("bearer_token_env_var").text(); name != "" {
			l.lookUp(name)
		}
	}
	expand(entry.get("url").text())
	for _, header := range entry.get("headers").keys() {
		expand(entry.get("headers", header).text())
	}
	for _, name := range entry.get("env").keys() {
		if l.env[name] = expand(entry.get("env", name).text()); c.host.Name == gemini { // it expands these twice, the second time with an escape
			l.env[name] = strings.ReplaceAll(l.env[name], `\$`, "$")
		}
	}
	if command := entry.get("command").text(); command != "" {
		for _, word := range append([]string{command}, entry.get("args").texts()...) {
			l.argv = append(l.argv, expand(word))
		}
	}
	l.enter(expand(entry.get("cwd").text()))
	if len(l.argv) > 4 && slices.Equal(l.argv[:3], []string{"sh", "-c", `cd "$0" && exec "$@"`}) { // how hosts without cwd get one
		l.enter(l.argv[3])
		l.argv = l.argv[4:]
	}
	return l
}

func (l *launch) enter(dir string) {
	l.dir, l.anchored = from(l.dir, dir), l.anchored || filepath.IsAbs(dir)
}

func (l *launch) lacksFolder() bool {
	info, err := os.Stat(l.dir)
	return err != nil || !info.IsDir()
}

// from returns what a path means in a folder.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// startFolder is where hosts are taken to be started.
func (e *exam) startFolder() string {
	if e.session.User {
		return e.dir
	}
	return e.session.Root
}

func (l *launch) lookUp(name string) (value string, set bool) {
	if value = os.Getenv(name); value == "" {
		l.unset = append(l.unset, name)
	} else {
		l.passed[name] = value
	}
	return value, value != ""
}

// expand replaces ${NAME} and ${NAME:-default}. As with the hosts, one that is not set stays as it is.
func (l *launch) expand(text string) string {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inner, after, closed := strings.Cut(rest, "}")
		if !closed {
			return b.String() + text
		}
		name, value, hasDefault := strings.Cut(inner, ":-")
		if !hasDefault {
			value = "${" + inner + "}"
		}
		if isVariable := name != "" && strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""; isVariable && (!hasDefault || os.Getenv(name) != "") {
			if own, set := l.lookUp(name); set {
				value = own
			}
		}
		b.WriteString(before + value)
		text = after
	}
}

// inherited returns the variables that a host passes to a server unasked.
func inherited(host string) map[string]string {
	env := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	maps.DeleteFunc(env, func(name, _ string) bool {
		switch {
		case host == codex && runtime.GOOS != "windows":
			return !slices.Contains(strings.Fields("HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER"), name)
		case host == gemini:
			return strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_SECRET")
		}
		return false
	})
	return env
}

func (l *launch) environ() []string {
	env := make([]string, 0, len(l.env))
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		env = append(env, name+"="+l.env[name])
	}
	return env
}
