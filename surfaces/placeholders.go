package surfaces

import (
	"iter"
	"path"
	"path/filepath"
	"strings"
)

// A piece is a placeholder, or the text between two.
type piece struct {
	kind     pieceKind
	text     string // as typed
	name     string // of a command or a variable
	fallback string // a variable's ":-default", if it has one
}

type pieceKind int

const (
	textPiece    pieceKind = iota
	rootPiece              // ${rigger:root}
	binPiece               // ${rigger:bin}
	hostPiece              // ${rigger:host}
	commandPiece           // ${rigger:command:NAME}
	envPiece               // ${env:NAME} or ${env:NAME:-default}
)

const (
	placeholderPrefix = "${rigger:"
	rootPlaceholder   = placeholderPrefix + "root}"
	binPlaceholder    = placeholderPrefix + "bin}"
)

// pieces splits s at its placeholders. What only resembles one is text.
func pieces(s string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		start := 0
		for at := 0; ; {
			i := strings.Index(s[at:], "${")
			if i < 0 {
				break
			}
			at += i
			p, ok := leadingPlaceholder(s[at:])
			if !ok {
				at += len("${")
				continue
			}
			if at > start && !yield(piece{text: s[start:at]}) || !yield(p) {
				return
			}
			at += len(p.text)
			start = at
		}
		if start < len(s) {
			yield(piece{text: s[start:]})
		}
	}
}

func leadingPlaceholder(s string) (piece, bool) {
	if !strings.HasPrefix(s, placeholderPrefix) && !strings.HasPrefix(s, "${env:") {
		return piece{}, false
	}
	const longest = 4096
	end := strings.IndexAny(s[:min(len(s), longest)], "}\n")
	if end < 0 || s[end] != '}' {
		return piece{}, false
	}
	p := piece{text: s[:end+1]}
	switch inner := s[len("${"):end]; {
	case p.text == rootPlaceholder:
		p.kind = rootPiece
	case p.text == binPlaceholder:
		p.kind = binPiece
	case inner == "rigger:host":
		p.kind = hostPiece
	case strings.HasPrefix(inner, "rigger:command:"):
		p.kind, p.name = commandPiece, strings.TrimPrefix(inner, "rigger:command:")
		return p, p.name != ""
	case strings.HasPrefix(inner, "env:"):
		p.kind, p.name = envPiece, leadingName(inner[len("env:"):])
		p.fallback = inner[len("env:")+len(p.name):]
		return p, p.name != "" && (p.fallback == "" || strings.HasPrefix(p.fallback, ":-"))
	}
	return p, p.kind != textPiece
}

// binWord is how a shell command in a scope starts rigger.
func binWord(user bool) string {
	if user {
		return "~/" + RuntimePath
	}
	return "rigger"
}

// binTest is a shell command that succeeds if rigger is there, and starts no process.
func binTest(user bool) string {
	if user {
		return "[ -x " + binWord(user) + " ]"
	}
	return "command -v rigger >/dev/null"
}

// located returns the path of a root or bin piece: below the home folder at user
// scope, and in a project below its root or, for rigger itself, on PATH.
func (r *renderer) located(p piece) string {
	switch {
	case p.kind == rootPiece:
		r.usesRoot = true
		return r.root()
	case r.User:
		r.needRuntime()
		return RuntimePath
	}
	return "rigger"
}

func (r *renderer) root() string { return productsFolder + "/" + r.product.Name }

func (r *renderer) absolute(rel string) string { return path.Join(filepath.ToSlash(r.Home), rel) }

// named returns the text of a host or command piece.
func (r *renderer) named(p piece) string {
	if p.kind == hostPiece {
		return r.host.Name
	}
	return r.host.invocation(p.name)
}

// invocation returns what a user types to run a product's command.
func (h *Host) invocation(command string) string {
	if h.commandForm == dollarSkill {
		return "$" + h.commandName(command)
	}
	return "/" + h.commandName(command)
}

func (h *Host) commandName(command string) string {
	if h.commandForm.isSkill() {
		return skillName(strings.ReplaceAll(command, ":", "-"))
	}
	return command
}

// A reach says which placeholders a text may have.
type reach bool

const (
	ownText    reach = false // written for one host
	sharedText reach = true  // the same for all hosts, so only the root and bin expand
)

// expandText expands the placeholders in a prompt. A permission rule and the
// command that it admits go through the same spelling, so they still match.
func (r *renderer) expandText(text string, reach reach) string {
	if !strings.Contains(text, placeholderPrefix) {
		return text
	}
	var b strings.Builder
	for p := range pieces(text) {
		switch {
		case p.kind == rootPiece, p.kind == binPiece:
			b.WriteString(r.pathInText(b.String(), r.located(p)))
		case reach == ownText && (p.kind == hostPiece || p.kind == commandPiece):
			b.WriteString(r.named(p))
		default:
			b.WriteString(p.text)
		}
	}
	return b.String()
}

// pathInText spells a path that follows before. At user scope it starts with "~"
// only where a shell would expand that, since the model may well paste it into one.
func (r *renderer) pathInText(before, rel string) string {
	if !r.User {
		return rel
	}
	line := before[strings.LastIndexAny(before, "\n`")+1:]
	switch {
	case strings.Count(line, `"`)%2 == 1:
		return escapeInDoubleQuotes(r.absolute(rel))
	case line == "" || strings.ContainsAny(line[len(line)-1:], " \t(|;&<>*@"):
		return "~/" + rel
	case strings.HasSuffix(line, "'"):
		return strings.ReplaceAll(r.absolute(rel), "'", `'\''`)
	}
	return new(quoting).literal(r.absolute(rel))
}

// projectVariable holds the project's folder in a hook whose host does not say where that is.
const projectVariable = "rigger_project"

// expandShell expands the placeholders in a shell command, each quoted as its
// place requires, and paths anchored so that the working directory does not matter.
func (r *renderer) expandShell(command string) string {
	var b strings.Builder
	var q quoting
	for p := range pieces(command) {
		text := p.text
		if q.escaped && p.kind != textPiece {
			b.WriteByte('\\') // so that the backslash before it cannot undo our quoting
			q.pass(`\`)
		}
		switch p.kind {
		case rootPiece, binPiece:
			text = r.pathInShell(&q, p)
		case hostPiece, commandPiece:
			text = q.literal(r.named(p))
		case envPiece:
			text = q.reference("${" + p.name + escapeInDoubleQuotes(p.fallback) + "}")
		}
		b.WriteString(text)
		q.pass(text)
	}
	return b.String()
}

func (r *renderer) pathInShell(q *quoting, p piece) string {
	rel := r.located(p)
	switch {
	case r.User && q.atWordStart():
		return "~/" + rel
	case r.User:
		return q.reference("$HOME") + "/" + rel
	case p.kind == binPiece:
		return rel
	case r.host.projectDir == "":
		return q.reference("$"+projectVariable) + "/" + rel
	}
	return q.reference("$"+r.host.projectDir) + "/" + rel
}
