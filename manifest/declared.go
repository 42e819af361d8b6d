package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/semver"

	"rigger/internal/problem"
)

func productKeys() []string {
	return []string{
		"schema", "name", "version", "description", "hosts", "namespace",
		"commands", "skills", "agents", "instructions", "assets", "exclude",
		"mcp", "hooks", "statusline", "requires",
	}
}

// readDeclared returns all that a manifest says of its product, bar the files.
func readDeclared(top value) *Product {
	top.table(productKeys()...)
	p := &Product{
		Name:        top.field("name").required("review-kit"),
		Version:     top.field("version").required("1.0.0"),
		Description: top.field("description").text(),
		Hosts:       top.field("hosts").hosts(),
		namespace:   top.field("namespace").text(),
		Requires:    readWants(top.field("requires")),
	}
	if p.Name != "" {
		checkName(top.field("name"), p.Name)
	}
	if p.namespace != "" && !ValidName(p.namespace) {
		top.field("namespace").reject(quoted(p.namespace)+" is not a valid namespace", "use lower-case letters, digits and inner hyphens")
	}
	if p.Version != "" && !isVersion(p.Version) {
		top.field("version").reject(quoted(p.Version)+" is not a semantic version", `write three numbers, as in "1.2.0" or "2.0.0-rc.1"`)
	}
	if len(p.Hosts) == 0 {
		p.Hosts = HostNames()
	}
	if self := top.field("requires").field(p.Name); self.present() {
		self.reject("the product requires itself", "remove "+self.name)
	}
	for _, v := range top.field("mcp").fields() {
		if v.table("command", "args", "env", "cwd", "url", "type", "headers", "hosts") {
			p.Servers = append(p.Servers, p.readServer(v))
		}
	}
	for _, v := range top.field("hooks").items("a header [[hooks]], in double brackets, above each hook") {
		if v.table("event", "matcher", "command", "timeout", "options", "hosts") {
			p.Hooks = append(p.Hooks, p.readHook(v))
		}
	}
	if v := top.field("statusline"); v.table("command", "hosts") {
		p.StatusLine = &StatusLine{Command: readCommand(v), Hosts: p.readHosts(v), Line: v.line}
	}
	return p
}

func isVersion(version string) bool {
	v := "v" + version
	return semver.IsValid(v) && semver.Canonical(v)+semver.Build(v) == v
}

func readCommand(table value) string {
	v := table.field("command")
	return v.checked(v.required("PROGRAM"))
}

func (p *Product) readHosts(table value) []string {
	v := table.field("hosts")
	hosts := v.hosts()
	p.warnOfUnsupported(v.spot, hosts)
	return hosts
}

func (p *Product) warnOfUnsupported(at spot, hosts []string) {
	for _, host := range hosts {
		if !slices.Contains(p.Hosts, host) {
			at.warn("unsupported-host", host+" is not among the product's hosts, so it never gets this", "add it to hosts in "+ProductFile+", or remove it here")
		}
	}
}

func (p *Product) readServer(v value) Server {
	s := Server{Name: v.key, Hosts: p.readHosts(v), Line: v.line}
	const nameRemedy = "use letters, digits, - and _"
	if strings.TrimSpace(s.Name) == "" || strings.ContainsFunc(s.Name, unicode.IsControl) {
		v.reject(quoted(s.Name)+" is not a valid name for a server", nameRemedy)
	} else if !isBare(s.Name) {
		v.warn("server-name", "some hosts reject a server named "+quoted(s.Name), nameRemedy)
	}
	switch command, url := v.field("command"), v.field("url"); {
	case command.present() && url.present():
		url.reject(v.name+" has both a command and a url", "keep command for a local server, or url for a remote one")
	case command.present():
		rejectKeys(v, "url", "type", "headers")
		s.Command, s.Cwd = readCommand(v), v.field("cwd").template()
		s.Env = readTexts(v.field("env"), func(r rune) bool { return r == '=' })
		for _, arg := range v.field("args").texts() {
			s.Args = append(s.Args, arg.template())
		}
	case url.present():
		rejectKeys(v, "command", "args", "env", "cwd")
		s.URL, s.Type = readURL(url), cmp.Or(v.field("type").oneOf("http", "sse"), "http")
		s.Headers = readTexts(v.field("headers"), func(r rune) bool { return r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) })
	default:
		v.invalid("missing-key", v.name+" has neither a command nor a url", "add command for a local server, or url for a remote one")
	}
	return s
}

func rejectKeys(server value, needed string, keys ...string) {
	for _, key := range keys {
		if v := server.field(key); v.present() {
			v.reject(v.name+" is only for a server with a "+needed, "remove it")
		}
	}
}

func readURL(v value) string {
	url := v.checked(v.required("https://example.com/mcp"))
	scheme, rest, _ := strings.Cut(url, "://")
	isWeb := (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")) && rest != ""
	if url != "" && (!isWeb && !strings.HasPrefix(url, envOpening) || strings.ContainsFunc(url, unicode.IsControl)) {
		v.reject(v.name+" is not a web address", "start it with https:// or http://, on one line")
	}
	return url
}

// readTexts reads a table of templates, whose keys hold no space or forbidden character.
func readTexts(table value, forbidden func(rune) bool) (texts map[string]string) {
	for _, v := range table.fields() {
		if v.key == "" || strings.ContainsFunc(v.key, func(r rune) bool { return r <= ' ' || forbidden(r) }) {
			v.reject(quoted(v.key)+" is not a valid name in "+table.name, "use letters, digits, - and _")
		}
		if texts == nil {
			texts = make(map[string]string)
		}
		texts[v.key] = v.template()
	}
	return texts
}

func (p *Product) readHook(v value) Hook {
	h := Hook{
		Event:   readEvent(v.field("event")),
		Matcher: v.field("matcher").template(),
		Command: readCommand(v),
		Options: readOptions(v.field("options")),
		Hosts:   p.readHosts(v),
		Line:    v.line,
	}
	const longest = 24 * 24 * 60 * 60 // the hosts' timers overflow soon after
	timeout := v.field("timeout")
	if seconds, ok := timeout.integer(); ok && (seconds < 1 || seconds > longest) {
		timeout.reject(fmt.Sprintf("a timeout of %d seconds is out of range", seconds), fmt.Sprintf("give 1 to %d seconds, or remove the key", longest))
	} else {
		h.Timeout = int(seconds)
	}
	return h
}

func readOptions(table value) (options map[string]any) {
	for _, v := range table.fields() {
		switch _, err := json.Marshal(v.raw); {
		case v.key == "type" || v.key == "command" || v.key == "timeout":
			v.reject(v.name+" would replace what rigger writes itself", "remove it; command and timeout go beside options")
		case err != nil:
			v.reject(v.name+" has no form in JSON", "use text, a finite number, true or false")
		}
		if options == nil {
			options = make(map[string]any)
		}
		options[v.key] = v.raw
	}
	return options
}

// knownEvents returns the events of Claude Code's hooks.
func knownEvents() []string {
	return []string{
		"SessionStart", "SessionEnd", "Setup", "UserPromptSubmit", "UserPromptExpansion",
		"PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied",
		"Notification", "Stop", "StopFailure", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact",
		"TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult", "ConfigChange",
		"InstructionsLoaded", "CwdChanged", "FileChanged", "WorktreeCreate", "WorktreeRemove",
	}
}

// readEvent admits an unknown event, which a newer host may have, unless it is
// a slip of the hand.
func readEvent(v value) string {
	event, known := v.required("PostToolUse"), knownEvents()
	if event == "" || slices.Contains(known, event) {
		return event
	}
	message := "unknown event " + quoted(event)
	meant := problem.Closest(event, known)
	wellFormed := 'A' <= event[0] && event[0] <= 'Z' && len(event) <= maxName &&
		!strings.ContainsFunc(event, func(r rune) bool { return !isLetter(r) && !isDigit(r) })
	if !wellFormed || meant != "" && isSlip(strings.ToLower(event), strings.ToLower(meant), 2) {
		v.invalid("unknown-event", message, problem.Suggest(event, known))
		return event
	}
	remedy := "check it against Claude Code's event names"
	if meant != "" {
		remedy += "; the nearest is " + meant
	}
	v.warn("unknown-event", message+"; only a Claude Code that knows it will run this hook", remedy)
	return event
}

// isSlip reports whether a becomes b by adding, dropping or changing so many letters.
func isSlip(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	return edits > 0 && (isSlip(a[1:], b, edits-1) || isSlip(a, b[1:], edits-1) || isSlip(a[1:], b[1:], edits-1))
}
