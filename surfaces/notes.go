package surfaces

import (
	"cmp"
	"slices"
	"strings"

	"rigger/internal/problem"
)

// A cause is a reason to warn. Its code is stable. In its message HOST stands for
// the host's title and ITEMS for the things that it concerns.
type cause struct{ code, message, remedy string }

const limitHosts = "the product's author can leave this host out with hosts = [...]"

// What a host cannot take.
var (
	unsupportedHost = cause{"unsupported-host", "ITEMS does not support HOST, which gets nothing", "choose other hosts with --host"}
	noAssets        = cause{"no-assets", "${rigger:root} is used but no assets are installed, so what needs it will not run", "select the product's assets too"}
	nameTaken       = cause{"name-taken", "HOST would know two things by one name; skipped ITEMS", "rename one, or choose with --skip"}
	placeTaken      = cause{"place-taken", "HOST shares a place with something different; the first is kept at ITEMS", "give each its own name"}
	keysDropped     = cause{"keys-dropped", "HOST has no equivalent of the front matter ITEMS", limitHosts}
	toolsDropped    = cause{"tools-dropped", "agents in HOST go without the tools ITEMS", limitHosts}
	toolsUnlimited  = cause{"tools-not-limited", "HOST cannot limit an agent to a list of tools: ITEMS", "rely on its sandbox and approval settings"}
	textShortened   = cause{"text-shortened", "HOST limits a skill's name to 64 characters and its description to 1024; shortened in ITEMS", "shorten it in the product"}
	shellNotRun     = cause{"shell-not-run", "HOST does not run the inline shell in skills: ITEMS", "have the skill ask for the command to be run"}
	alwaysInvocable = cause{"model-can-invoke", "HOST lets the model use any skill, despite disable-model-invocation in ITEMS", limitHosts}
	noEvent         = cause{"hook-event", "HOST has no event ITEMS; those hooks are skipped", limitHosts}
	noMatch         = cause{"hook-matcher", "nothing in HOST matches ITEMS; those hooks are skipped", limitHosts}
	matcherIgnored  = cause{"hook-fires-often", "HOST ignores the matcher of ITEMS, and runs the hook every time", limitHosts}
	noOptions       = cause{"hook-options", "hooks in HOST run without the options ITEMS", limitHosts}
	eagerCompaction = cause{"hook-fires-often", "HOST runs PreCompact hooks before every request, not only before compacting", `give the hook matcher = "manual", or leave this host out with hosts = [...]`}
	noStatusLine    = cause{"no-statusline", "HOST cannot show a status line", limitHosts}
	userStatusLine  = cause{"no-statusline", "HOST shows a status line only at user scope", "install with -g to get it there"}
	noVariable      = cause{"server-variable", "HOST can pass a variable only whole and under its own name; servers skipped: ITEMS", "add the server to it by hand"}
	noDefault       = cause{"server-default", "HOST has no default for an unset variable: ITEMS", "set it before starting the host"}
	noSSE           = cause{"server-sse", "HOST cannot connect over SSE; servers skipped: ITEMS", `use type = "http" if the server offers it`}
	bareVariable    = cause{"server-dollar", "HOST expands a bare $NAME, unlike Claude Code, in the servers: ITEMS", "write ${env:NAME} if that is meant"}
)

// What a host needs trusted. rigger never grants that itself.
var (
	trustFolder  = cause{"trust-folder", "HOST loads a project's ITEMS only in a trusted folder", "start it there and accept its question"}
	trustServers = cause{"trust-servers", "HOST asks before it first starts a project's servers: ITEMS", "start it in the project and approve"}
	trustHooks   = cause{"trust-hooks", "HOST skips new and changed hooks until they are trusted", "start it and accept them, or run /hooks"}
	trustAgents  = cause{"trust-agents", "HOST keeps a project's new and changed agents off until they are acknowledged", "start it in the project and accept them"}
)

// IsLimit reports whether w is about a limit of its host that only the product's
// author can work around.
func IsLimit(w *problem.Problem) bool {
	return w.Remedy == limitHosts || slices.ContainsFunc(
		[]cause{toolsUnlimited, textShortened, shellNotRun, eagerCompaction, noSSE, bareVariable},
		func(c cause) bool { return c.code == w.Code })
}

// AwaitsTrust returns what the host of w will ask the user about, or "" if w is
// another kind of warning.
func AwaitsTrust(w *problem.Problem) string {
	switch w.Code {
	case trustFolder.code:
		return "the folder"
	case trustServers.code:
		return "the servers"
	case trustHooks.code:
		return "the hooks"
	case trustAgents.code:
		return "the agents"
	}
	return ""
}

// A note is one warning in the making.
type note struct {
	cause
	host  *Host // nil if it concerns them all
	items []string
	seen  map[string]bool
}

// note adds item to the current host's warning about c.
func (r *renderer) note(c cause, item string) {
	host := r.host
	if !strings.Contains(c.message, "HOST") {
		host = nil
	}
	i := slices.IndexFunc(r.notes, func(n note) bool { return n.cause == c && n.host == host })
	if i < 0 {
		i, r.notes = len(r.notes), append(r.notes, note{cause: c, host: host, seen: map[string]bool{}})
	}
	if n := &r.notes[i]; !n.seen[item] {
		n.items, n.seen[item] = append(n.items, item), true
	}
}

// noteTrust says what the current host will ask before it loads a feature.
func (r *renderer) noteTrust(feature string) {
	if r.host.Name == codex && feature == "hooks" {
		r.note(trustHooks, "")
	}
	if r.User {
		return
	}
	if slices.Contains(r.host.needTrust, feature) {
		r.note(trustFolder, feature)
	}
	if r.host.Name == gemini && feature == "agents" {
		r.note(trustAgents, "")
	}
}

func (r *renderer) warnings() problem.List {
	var list problem.List
	for _, n := range r.notes {
		host := cmp.Or(n.host, &Host{})
		message := strings.Replace(n.message, "HOST", host.Title, 1)
		list = append(list, &problem.Problem{
			Code: n.code, Product: r.product.Name, Host: host.Name,
			Message: strings.Replace(message, "ITEMS", problem.Listed(n.items), 1), Remedy: n.remedy,
		})
	}
	return list
}
