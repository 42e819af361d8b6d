package surfaces

import (
	"strings"

	"rigger/internal/shell"
)

// A quoting follows the quotes of a shell command from left to right, so that a
// word can be put in at any point and still mean itself.
type quoting struct {
	open    []byte // what is open, innermost last: a quote, a backquote, '(' or '#'
	last    byte   // the byte before this point; 0 at the start
	escaped bool   // last is a backslash that escapes what follows
}

// inside returns the innermost thing that is open, or 0.
func (q *quoting) inside() byte {
	if len(q.open) == 0 {
		return 0
	}
	return q.open[len(q.open)-1]
}

// pass moves over text.
func (q *quoting) pass(text string) {
	for i := range len(text) {
		q.step(text[i])
	}
}

func (q *quoting) step(c byte) {
	in := q.inside()
	switch {
	case q.escaped:
		q.escaped, c = false, '\\' // an escaped byte separates nothing and starts nothing
	case in == '#' && c == '\n', in == '(' && c == ')', c == in && (c == '\'' || c == '"' || c == '`'):
		q.open = q.open[:len(q.open)-1]
	case in == '\'', in == '#':
	case c == '\\':
		q.escaped = true
	case c == '`', c == '(' && q.last == '$':
		q.open = append(q.open, c)
	case in == '"':
	case c == '\'', c == '"', c == '(', c == '#' && q.atWordStart():
		q.open = append(q.open, c)
	}
	q.last = c
}

func (q *quoting) atWordStart() bool {
	in := q.inside()
	return in != '\'' && in != '"' && (q.last == 0 || strings.IndexByte(" \t\n;&|(<>", q.last) >= 0)
}

// reference spells a parameter expansion, such as $HOME, so that it expands to one word.
func (q *quoting) reference(expansion string) string {
	switch q.inside() {
	case '"':
		return expansion
	case '\'':
		return `'"` + expansion + `"'`
	}
	return `"` + expansion + `"`
}

// literal spells text so that the shell leaves it alone.
func (q *quoting) literal(text string) string {
	switch q.inside() {
	case '"':
		return escapeInDoubleQuotes(text)
	case '\'':
		return strings.ReplaceAll(text, "'", `'\''`)
	}
	return shell.Quote(text)
}

func escapeInDoubleQuotes(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(text)
}

// What hosts turn into a plain "$" as they load their settings: the default of a
// variable that is not set. Copilot, unlike Gemini CLI, wants a valid name.
const (
	geminiDollar  = "${$:-$}"
	copilotDollar = "${RIGGER_NEVER_SET:-$}"
)

// hideVariables respells a shell command for a host that pastes in the value of
// $NAME, ${NAME} and ${NAME:-default} before any shell sees it, with no regard
// for quotes. Afterwards only the shell expands them.
func hideVariables(command, keptDollar string) string {
	var b strings.Builder
	var q quoting
	for i := 0; i < len(command); {
		width, text := 1, command[i:i+1]
		if command[i] == '$' {
			width, text = hideVariable(command[i:], keptDollar, &q)
		}
		b.WriteString(text)
		q.pass(command[i : i+width])
		i += width
	}
	return b.String()
}

// hideVariable returns how many bytes of s, which starts with "$", to replace, and with what.
func hideVariable(s, keptDollar string, q *quoting) (int, string) {
	name, width := shell.LeadingName(s[1:]), 0
	if name != "" {
		width = 1 + len(name)
	} else if inner, _, ok := strings.Cut(s[1:], "}"); ok && strings.HasPrefix(inner, "{") {
		if strings.Contains(inner, ":-") {
			return 1, keptDollar
		}
		if name = shell.LeadingName(inner[1:]); name != "" && name == inner[1:] {
			width = len(name) + len("${}")
		}
	}
	switch {
	case width == 0:
		return 1, "$"
	case q.escaped, q.inside() == '\'', q.last == '$':
		return 1, keptDollar
	}
	return width, "${" + name + "-}" // the same to a shell, and no variable's name to the host
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
