package surfaces

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"rigger/internal/shell"
	"rigger/manifest"
)

// A hookGroup is one member of an event's list. It has several handlers only if
// they differ in nothing that its address could tell them apart by.
type hookGroup struct {
	event, matcher, command string
	handlers                []object
	runs                    string
}

func (r *renderer) renderHooks() {
	var groups []hookGroup
	for i := range r.product.Hooks {
		if h := &r.product.Hooks[i]; allows(h.Hosts, r.host.Name) {
			groups = r.appendHook(groups, h)
		}
	}
	if len(groups) == 0 {
		return
	}
	r.noteTrust("hooks")
	if r.host.ownsHookFile {
		r.renderHookFile(groups)
		return
	}
	for _, g := range groups {
		address := manifest.Address{
			Kind: manifest.KindMember, Path: r.in.hooks, Key: []string{"hooks", g.event}, Command: g.command, Matcher: g.matcher,
		}
		r.addValue(Claim{Address: address, Runs: []string{g.runs}}, object{}.with("matcher", g.matcher).with("hooks", g.handlers))
	}
}

func (r *renderer) appendHook(groups []hookGroup, h *manifest.Hook) []hookGroup {
	event := r.host.event(h.Event)
	if event == "" {
		r.note(noEvent, h.Event)
		return groups
	}
	matchers := r.host.matchers(h.Event, normalMatcher(h.Matcher))
	if len(matchers) == 0 {
		r.note(noMatch, h.Event+" "+h.Matcher)
		return groups
	}
	if r.host.Name == copilot && strings.HasPrefix(event, "Session") && matchers[0] != "" {
		r.note(matcherIgnored, h.Event+" "+h.Matcher)
		matchers = []string{""}
	}
	if event == "PreCompress" && !slices.Equal(matchers, []string{"manual"}) {
		r.note(eagerCompaction, "")
	}
	typed := typedCommand(h)
	command := r.hookCommand(typed)
	handler := r.handler(h, command)
	for _, matcher := range matchers {
		i := slices.IndexFunc(groups, func(g hookGroup) bool { return g.event == event && g.matcher == matcher && g.command == command })
		switch {
		case i < 0:
			groups = append(groups, hookGroup{event, matcher, command, []object{handler}, "hook " + h.Event + ": " + typed})
		case r.host.Name == claude && h.Options["if"] != nil: // each condition needs its own handler
			groups[i].handlers = append(groups[i].handlers, handler)
		}
	}
	return groups
}

// typedCommand returns a hook's command as one shell string. With args, Claude
// Code would start it without a shell, which the guards and other hosts need.
func typedCommand(h *manifest.Hook) string {
	args, ok := h.Options["args"].([]any)
	if !ok {
		return h.Command
	}
	words := []string{shell.Quote(h.Command)}
	for _, arg := range args {
		text, ok := arg.(string)
		if !ok {
			value, _ := marshal(arg) // a number or the like; options are known to encode
			text = string(value)
		}
		words = append(words, shell.Quote(text))
	}
	return strings.ReplaceAll(strings.Join(words, " "), "${CLAUDE_PROJECT_DIR}", `'"$CLAUDE_PROJECT_DIR"'`)
}

func (r *renderer) handler(h *manifest.Hook, command string) object {
	handler := object{{"type", "command"}}
	switch timeout := h.Timeout; r.host.Name {
	case gemini:
		handler = handler.with("command", command).with("timeout", timeout*1000)
	case copilot:
		handler = handler.with("bash", command).with("timeoutSec", timeout)
	case codex:
		if h.Event == "SessionEnd" {
			timeout = min(timeout, 3) // it allows no more, and complains at every start
		}
		fallthrough
	default:
		handler = handler.with("command", command).with("timeout", timeout)
	}
	for _, key := range slices.Sorted(maps.Keys(h.Options)) {
		switch {
		case key == "args", key == "type", key == "command", key == "timeout":
		case r.host.Name == claude:
			handler = append(handler, pair{key, h.Options[key]})
		default:
			r.note(noOptions, key)
		}
	}
	return handler
}

// hookCommand expands a hook's command, behind guards that end it quietly where it
// should not run. Some hosts block the user when a hook's program is missing.
func (r *renderer) hookCommand(typed string) string {
	const askGit = `$(git rev-parse --show-toplevel 2>/dev/null || pwd)`
	var b strings.Builder
	guard := func(test string) { b.WriteString(test + " || exit 0; ") }
	if r.host.Name == claude && !r.User && r.serves(copilot, nil) {
		guard(`[ -z "$COPILOT_CLI" ]`) // Copilot runs Claude Code's project hooks as well as its own
	}
	if strings.Contains(typed, binPlaceholder) {
		guard(binTest(r.User))
	}
	if usesRoot(typed) {
		hasRoot := r.expandShell("[ -d " + rootPlaceholder + " ]")
		if !r.User && r.host.projectDir == "" { // the second try is for a project below its repository's root
			b.WriteString(projectVariable + "=" + askGit + "; " + hasRoot + " || " + projectVariable + "=$PWD; ")
		}
		guard(hasRoot)
	}
	if r.host.projectDir == "" && strings.Contains(typed, "CLAUDE_PROJECT_DIR") { // the other hosts all set it
		b.WriteString(`export CLAUDE_PROJECT_DIR="` + askGit + `"; `)
	}
	b.WriteString(r.expandShell(typed))
	if r.host.expandsOnLoad {
		return hideVariables(b.String(), geminiDollar)
	}
	return b.String()
}

// renderHookFile writes all of a product's hooks into a file of its own.
func (r *renderer) renderHookFile(groups []hookGroup) {
	var events object
	var runs []string
	for _, g := range groups {
		i := slices.IndexFunc(events, func(p pair) bool { return p.key == g.event })
		if i < 0 {
			i, events = len(events), append(events, pair{key: g.event})
		}
		handlers, _ := events[i].value.([]object)
		handlers = append(handlers, slices.Concat(object{}.with("matcher", g.matcher), g.handlers[0]))
		events[i].value = handlers
		runs = appendNew(runs, g.runs)
	}
	compact, _ := marshal(object{{"version", 1}, {"hooks", events}}) // only text and numbers
	var file bytes.Buffer
	_ = json.Indent(&file, append(compact, '\n'), "", "  ")
	r.addFile(r.in.hooks+"/"+r.product.Name+".json", file.Bytes(), manifest.File{Path: manifest.ProductFile}, runs)
}

func (r *renderer) renderStatusLine() {
	line := r.product.StatusLine
	switch {
	case line == nil || !allows(line.Hosts, r.host.Name):
	case r.in.status != "":
		// No guard: a missing program blanks the line and blocks nothing.
		r.addValue(Claim{
			Address: manifest.Address{Kind: manifest.KindEntry, Path: r.in.status, Key: []string{"statusLine"}},
			Runs:    []string{"status line: " + line.Command},
		}, object{{"type", "command"}, {"command", r.statusCommand(line.Command)}})
	case r.host.user.status != "":
		r.note(userStatusLine, "")
	default:
		r.note(noStatusLine, "")
	}
}

// statusCommand expands a status line's command. Before any shell sees it, Copilot
// pastes in variables and a leading "~", unquoted, which splits a home with a space.
func (r *renderer) statusCommand(typed string) string {
	command := r.expandShell(typed)
	if r.host.Name != copilot {
		return command
	}
	if strings.HasPrefix(command, "~") {
		command = "command " + command
	}
	return hideVariables(command, copilotDollar)
}
