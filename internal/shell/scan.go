package shell

import "strings"

// Needs are what a shell command cannot do without.
type Needs struct {
	Programs  []string // names to find on PATH, and paths
	Variables []string // those that it reads as ${NAME} or ${NAME-}, and does not set
}

// Scan returns what a command is sure to need. It leaves out whatever depends
// on a condition, and stops at anything that it cannot follow. known has the
// values of variables that may be part of a program's path; HOME stands for "~".
func Scan(command string, known map[string]string) Needs {
	s := scanner{rest: command, known: known, optional: map[string]bool{}}
	for fallback := false; s.rest != "" && !s.lost; {
		words, end := s.command()
		if !s.lost {
			s.note(words, fallback)
		}
		fallback = end == "||"
	}
	return s.Needs
}

type scanner struct {
	Needs
	rest     string
	known    map[string]string
	optional map[string]bool // programs that it has asked for, and variables that it has set
	read     []string        // the variables of the current command
	lost     bool
}

// unknown stands in a word for a value that only the shell will know.
const unknown = "\x00"

const (
	builtIn  = " : [ [[ break continue echo exit false kill let local printf pwd read readonly return set shift test trap true ulimit umask unset wait "
	obscures = " . alias case cd eval for function if pushd source until while "
)

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// note records the needs of one simple command.
func (s *scanner) note(words []string, fallback bool) {
	asks := len(words) > 0 && (words[0] == "[" || words[0] == "[[" || words[0] == "test")
	for _, name := range s.read {
		if s.optional[name] = s.optional[name] || asks; !s.optional[name] && !fallback {
			s.Variables, s.optional[name] = append(s.Variables, name), true
		}
	}
	for i, word := range words {
		name, _, assigns := strings.Cut(word, "=")
		switch {
		case assigns && name != "" && name == LeadingName(name):
			s.optional[name], s.lost = true, s.lost || name == "PATH"
			continue
		case among(" ! { } exec export time ", word), word == "command" && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			continue
		case asks, among(" command hash type which ", word):
			for _, asked := range words[i+1:] {
				s.optional[asked] = true
			}
		case among(obscures, word):
			s.lost = true
		case !fallback && !s.lost && !s.optional[word] && !among(builtIn, word) && word != "" && !strings.ContainsAny(word, unknown+"*?") &&
			(i == 0 || words[i-1] != "export"):
			s.Programs, s.optional[word] = append(s.Programs, word), true
		}
		return
	}
}

// command reads one simple command, less its redirections, and the operator that ends it.
func (s *scanner) command() (words []string, end string) {
	for s.read = nil; ; {
		s.rest = strings.TrimLeft(s.rest, " \t\r")
		switch digits := len(s.rest) - len(strings.TrimLeft(s.rest, "0123456789&")); {
		case s.rest == "" || s.lost:
			return words, ""
		case strings.HasPrefix(s.rest, "\\\n"):
			s.rest = s.rest[2:]
		case s.rest[0] == '#':
			_, s.rest, _ = strings.Cut(s.rest, "\n")
			return words, "\n"
		case s.rest[0] == '(', s.rest[0] == ')', strings.HasPrefix(s.rest[digits:], "<<"):
			s.lost = true
		case strings.HasPrefix(s.rest, "&&"), strings.HasPrefix(s.rest, "||"):
			end, s.rest = s.rest[:2], s.rest[2:]
			return words, end
		case strings.IndexAny(s.rest[digits:], "<>") == 0:
			s.rest = strings.TrimLeft(s.rest[digits:], "<>&| ")
			s.word()
		case strings.IndexAny(s.rest, ";&|\n") == 0:
			end, s.rest = s.rest[:1], s.rest[1:]
			return words, end
		default:
			words = append(words, s.word())
		}
	}
}

// word reads one word, without its quotes.
func (s *scanner) word() string {
	var b strings.Builder
	if strings.HasPrefix(s.rest, "~/") {
		b.WriteString(s.value("HOME"))
		s.rest = s.rest[1:]
	}
	for quote := byte(0); s.rest != ""; {
		c := s.rest[0]
		if quote == 0 && strings.IndexByte(" \t\r\n;&|<>()", c) >= 0 {
			break
		}
		switch s.rest = s.rest[1:]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			b.WriteByte(c)
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '\\' && s.rest != "":
			b.WriteByte(s.rest[0])
			s.rest = s.rest[1:]
		case c == '`':
			_, s.rest, _ = strings.Cut(s.rest, "`")
			b.WriteString(unknown)
		case c == '$':
			b.WriteString(s.expansion())
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// expansion reads what follows a "$".
func (s *scanner) expansion() string {
	if name := LeadingName(s.rest); name != "" {
		s.rest = s.rest[len(name):]
		return s.value(name)
	}
	var inner string
	switch {
	case strings.HasPrefix(s.rest, "{"):
		inner, s.rest, _ = strings.Cut(s.rest[1:], "}")
		if name := strings.TrimSuffix(inner, "-"); name != "" && name == LeadingName(name) {
			s.read = append(s.read, name)
			return s.value(name)
		}
		s.lost = s.lost || strings.Contains(inner, "{")
	case strings.HasPrefix(s.rest, "("):
		inner, s.rest, _ = strings.Cut(s.rest[1:], ")")
		s.lost = s.lost || strings.Contains(inner, "(") || strings.Count(inner, `"`)%2+strings.Count(inner, "'")%2 > 0
	}
	return unknown
}

func (s *scanner) value(name string) string {
	if value, ok := s.known[name]; ok {
		return value
	}
	return unknown
}

// LeadingName returns the name of the variable that its text starts with, or "".
func LeadingName(text string) string {
	for i, c := range text {
		if c != '_' && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (i == 0 || c < '0' || c > '9') {
			return text[:i]
		}
	}
	return text
}
