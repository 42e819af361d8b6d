package audit

import (
	"path"
	"slices"
	"strings"

	"rigger/internal/shell"
)

// A command is a simple command of a shell, without its quotes.
type command struct {
	words []string   // with a substitution spelled as the constant below
	inner []pipeline // what its substitutions and brackets hold
	at    int
}

type pipeline []command

const (
	substitution = "$()"
	deepest      = 16
)

// A shellReader reads enough of sh, and of PowerShell, to tell what is run from
// what is only quoted. It takes any text.
type shellReader struct {
	text     string
	i, depth int
	heredoc  string // the word that ends the lines that start after this one
}

func parseShell(text string) []pipeline { return (&shellReader{text: text}).list(0) }

func (r *shellReader) skip(prefix string) bool {
	ok := strings.HasPrefix(r.text[r.i:], prefix)
	if ok {
		r.i += len(prefix)
	}
	return ok
}

// list reads commands up to closer, or with 0 to the end.
func (r *shellReader) list(closer byte) (all []pipeline) {
	var pipe pipeline
	var c command
	end := func(piped bool) {
		if c.words == nil {
			return // a pipe goes on over a line break
		}
		if pipe, c = append(pipe, c), (command{}); !piped {
			all, pipe = append(all, pipe), nil
		}
	}
	for r.i < len(r.text) && (closer == 0 || !r.skip(string(closer))) {
		switch {
		case r.skip(" "), r.skip("\t"), r.skip("\r"), r.skip("\\\n"), r.skip("\\\r\n"):
		case r.skip("#"):
			r.restOfLine()
		case r.skip("\n"):
			end(false)
			r.skipHeredoc()
		case r.skip("||"), r.skip("&"), r.skip(";"), r.skip(")"):
			end(false)
		case r.skip("|&"), r.skip("|"):
			end(true)
		case r.skip("<<<"):
		case r.skip("<<"):
			r.skip("-")
			r.i = len(r.text) - len(strings.TrimLeft(r.text[r.i:], " "))
			r.heredoc = r.word(&c, closer)
		default:
			if c.words == nil {
				c.at = r.i
			}
			word := r.word(&c, closer)
			c.words = append(c.words, word)
		}
	}
	if end(false); pipe != nil {
		all = append(all, pipe)
	}
	return all
}

func (r *shellReader) skipHeredoc() {
	for r.heredoc != "" && r.i < len(r.text) {
		if strings.TrimSpace(r.restOfLine()) == r.heredoc {
			r.heredoc = ""
		}
		r.skip("\n")
	}
}

func (r *shellReader) restOfLine() string {
	line, _, _ := strings.Cut(r.text[r.i:], "\n")
	r.i += len(line)
	return line
}

// word reads one word, and adds what it substitutes to c.
func (r *shellReader) word(c *command, closer byte) string {
	var b strings.Builder
	nested := func(closer byte) {
		if b.WriteString(substitution); r.depth < deepest {
			r.depth++
			c.inner = append(c.inner, r.list(closer)...)
			r.depth--
		}
	}
	for quoted := false; r.i < len(r.text); {
		switch next := r.text[r.i]; {
		case !quoted && (closer != 0 && next == closer || strings.IndexByte(" \t\r\n|&;)", next) >= 0):
			return b.String()
		case r.skip(`"`):
			quoted = !quoted
		case !quoted && r.skip("'"):
			literal, _, closed := strings.Cut(r.text[r.i:], "'")
			if r.i += len(literal); closed {
				r.i++
			}
			b.WriteString(literal)
		case r.skip("$("), !quoted && (r.skip("<(") || r.skip("(")):
			nested(')')
		case r.skip("`"):
			nested('`')
		case r.skip(">&"), r.skip("\\\n"):
		default:
			if next == '\\' && r.i+1 < len(r.text) {
				r.i++
			}
			b.WriteByte(r.text[r.i])
			r.i++
		}
	}
	return b.String()
}

// program returns the name of what a command starts, and its arguments. It looks
// past assignments, keywords and the programs that only start another.
func (c command) program() (name string, args []string) {
	for i, word := range c.words {
		name = programName(word)
		switch name {
		case "sudo", "doas", "env", "exec", "command", "nohup", "time", "timeout", "nice", "busybox", "cmd",
			"if", "then", "elif", "else", "while", "until", "do", "{", "!":
			continue
		}
		isOption := i > 0 && (strings.HasPrefix(word, "-") || strings.EqualFold(word, "/c") || strings.Trim(word, "0123456789s") == "" || c.words[i-1] == "-u")
		if variable, _, assigns := strings.Cut(word, "="); !isOption && (!assigns || !isName(variable)) {
			return name, c.words[i+1:]
		}
	}
	return "", nil
}

func programName(word string) string {
	if word == "" {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe"), ".cmd")
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "$shell", "pwsh", "powershell"}, name)
}

// script returns the shell text that a command has as an argument, if it does.
func (c command) script() string {
	name, args := c.program()
	if name == "eval" || name == "iex" || name == "invoke-expression" {
		return strings.Join(args, " ")
	}
	i := slices.IndexFunc(args, func(arg string) bool {
		return strings.EqualFold(arg, "-command") || len(arg) <= len("-euxc") && strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c")
	})
	if i < 0 || !isShell(name) {
		return ""
	}
	return strings.Join(args[i+1:], " ")
}

// walk visits each pipeline in order, also those in substitutions and in the
// arguments of shells, with the offset in the outermost text.
func walk(list []pipeline, visit func(p pipeline, at int)) {
	var descend func(list []pipeline, at, depth int)
	descend = func(list []pipeline, at, depth int) {
		for _, p := range list {
			here := at
			if depth == 0 {
				here = p[0].at
			}
			for _, c := range p {
				descend(c.inner, here, depth)
				if script := c.script(); script != "" && depth < deepest {
					descend(parseShell(script), here, depth+1)
				}
			}
			visit(p, here)
		}
	}
	descend(list, 0, 0)
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}

func isName(s string) bool { return s != "" && shell.LeadingName(s) == s }
