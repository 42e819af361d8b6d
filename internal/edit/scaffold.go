package edit

import (
	"maps"
	"slices"
	"strings"
)

// The labels in [Scaffold.Was].
const (
	// With a pointer: the white space in a container that was empty and not
	// written as {} or []. The value is stillThere if none was displaced.
	labelInside = "in"
	// With a pointer: a TOML table that existed, but had no header line.
	labelHeader = "header"
	// A Markdown file had no final newline. With an ID: after that block.
	labelEnd = "end"

	// White space with a line end in it is never displaced. So no line end is
	// ever put back, and a scaffold fits a checkout with either kind.
	stillThere = "\n"
	// maxWas bounds a displaced text, and so what a forged one can add.
	maxWas = 128
)

// A scaffold is a [Scaffold] in use.
type scaffold struct {
	made map[string]bool
	was  map[string]string
}

func readScaffold(from Scaffold) scaffold {
	s := scaffold{made: map[string]bool{}, was: map[string]string{}}
	for _, p := range from.Made {
		if _, ok := parsePointer(p); ok {
			s.made[p] = true
		}
	}
	for label, text := range from.Was {
		if len(text) <= maxWas && isBlank(text) {
			s.was[label] = text
		}
	}
	return s
}

// sweep visits the made containers, inner ones first, and then the labelled
// places. It keeps those for which the visitor reports true.
func (s scaffold) sweep(made func(key []string) bool, was func(label string, key []string) bool) Scaffold {
	var kept Scaffold
	for _, p := range slices.Backward(slices.Sorted(maps.Keys(s.made))) {
		if key, _ := parsePointer(p); made(key) {
			kept.Made = append(kept.Made, p)
		}
	}
	slices.Reverse(kept.Made)
	for _, full := range slices.Sorted(maps.Keys(s.was)) {
		label, _, _ := strings.Cut(full, "/")
		if key, ok := parsePointer(full[len(label):]); ok && was(label, key) {
			if kept.Was == nil {
				kept.Was = map[string]string{}
			}
			kept.Was[full] = s.was[full]
		}
	}
	return kept
}

// noteMade records that the containers key[:from] to key[:to] are new.
func (s scaffold) noteMade(key []string, from, to int) {
	for n := from; n <= to; n++ {
		s.made[pointer(key[:n])] = true
	}
}

// fill adds an item to the container at key, and notes how it was spelled if it
// was empty.
func (s scaffold) fill(key []string, c *container, it *item) {
	if len(c.items) == 0 {
		label := labelInside + pointer(key)
		switch _, space := splitGap(c.tail); {
		case c.tail == "":
			delete(s.was, label)
		case c.displaces():
			s.was[label] = space
		default:
			s.was[label] = stillThere
		}
	}
	c.add(it)
}

// closeUp gives the container at key, if it is empty, the spelling that it had
// before it was filled.
func (s scaffold) closeUp(key []string, c *container) {
	if len(c.items) > 0 {
		return
	}
	label := labelInside + pointer(key)
	space, known := s.was[label]
	delete(s.was, label)
	comments, _ := splitGap(c.tail)
	if (known || comments == "") && !strings.Contains(space, "\n") && !endsInLineComment(comments) {
		c.tail = comments + space
	}
}

// pointer spells a key path as RFC 6901 does.
func pointer(key []string) string {
	var p strings.Builder
	for _, name := range key {
		p.WriteByte('/')
		p.WriteString(strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1"))
	}
	return p.String()
}

func parsePointer(p string) (key []string, ok bool) {
	if p == "" {
		return nil, true
	}
	if p[0] != '/' || strings.Count(p, "/") > maxDepth {
		return nil, false
	}
	for name := range strings.SplitSeq(p[1:], "/") {
		key = append(key, strings.ReplaceAll(strings.ReplaceAll(name, "~1", "/"), "~0", "~"))
	}
	return key, true
}
