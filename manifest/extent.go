package manifest

import "bytes"

// An extent says where a TOML text first passes a limit, or -1. The parser needs
// some hundred bytes for each byte of a text like a.a.a, so this comes before it.
type extent struct{ tooDeep, tooMany int }

// measure counts the marks that open a key or a value, outside strings and comments.
func measure(text []byte) extent {
	e := extent{-1, -1}
	var brackets, dots, marks int
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '#':
			comment, _, _ := bytes.Cut(text[i+1:], []byte("\n"))
			i += len(comment)
		case '"', '\'':
			i = endOfString(text, i)
		case '\n':
			dots = 0
		case '[', '{':
			brackets, marks = brackets+1, marks+1
		case ']', '}':
			brackets--
		case '.':
			dots, marks = dots+1, marks+1
		case ',', '=':
			dots, marks = 0, marks+1
		}
		if marks > maxValues && e.tooMany < 0 {
			e.tooMany = i
		}
		if max(brackets, dots) > maxNesting {
			e.tooDeep = i
			break
		}
	}
	return e
}

// endOfString returns the offset of the last byte of the string that starts at start.
func endOfString(text []byte, start int) int {
	quote := text[start : start+1]
	if triple := bytes.Repeat(quote, 3); bytes.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote[0] == '"':
			i++
		case text[i] == '\n' && len(quote) == 1:
			return i - 1 // it is not closed, as the parser will say
		case bytes.HasPrefix(text[i:], quote):
			for i += len(quote) - 1; len(quote) == 3 && i+1 < len(text) && text[i+1] == quote[0]; {
				i++ // a long string may end in quotes of its own
			}
			return i
		}
	}
	return len(text) - 1
}
