package frontmatter

import (
	"slices"
	"strings"
)

// mend reads a piece line by line.
func (p *parser) mend(c piece) Field {
	first, rest, _ := strings.Cut(c.value, "\n")
	first = strings.TrimSpace(first)
	typed := strings.TrimSpace(withoutComments(c.value))
	if len(first) <= 2 && first != "" && strings.Trim(first, "+-") == first[:1] && strings.ContainsAny(first, "|>") {
		return Text(c.key, strings.TrimSpace(dedent(rest)))
	}
	if !isProse(c.key) {
		if inner, ok := bracketed(typed); ok {
			return List(c.key, splitItems(strings.ReplaceAll(inner, "\n", " "))...)
		}
		if first == "" {
			if f, ok := p.mendBlock(c.key, rest); ok {
				return f
			}
		}
	}
	return Text(c.key, unquote(fold(typed)))
}

// bracketed returns what is inside text if it is one pair of square brackets.
func bracketed(text string) (string, bool) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth <= 0 {
			if i == 0 || i < len(text)-1 {
				break
			}
			return text[1:i], true
		}
	}
	return "", false
}

// mendBlock reads the lines below a key as a list or a map.
func (p *parser) mendBlock(key, block string) (Field, bool) {
	const deepest = 8 // each level parses its text again
	if p.depth == deepest {
		return Field{}, false
	}
	var source string
	ok := true
	if items := splitBlock(dedent(block)); items == nil {
		source, ok = p.mendMap(block)
	} else if !slices.ContainsFunc(items, startsWithKey) {
		for i, item := range items {
			items[i] = unquote(fold(withoutComments(item)))
		}
		return List(key, items...), true
	} else {
		source = p.mendItems(items)
	}
	source = quote(key) + ":\n" + indent(source)
	root, err := parseYAML(source)
	return Field{Key: key, Kind: KindNested, source: source}, ok && err == nil && isSound(root)
}

func (p *parser) mendMap(block string) (string, bool) {
	inner := parser{depth: p.depth + 1}
	fields, _ := inner.readFields(block, 0)
	var source strings.Builder
	for _, f := range fields {
		source.WriteString(f.source)
	}
	return source.String(), len(fields) > 0
}

func (p *parser) mendItems(items []string) string {
	var source strings.Builder
	for _, item := range items {
		if fields, ok := p.mendMap(item); ok {
			source.WriteString("-" + indent(fields)[1:])
		} else {
			source.WriteString("- " + quote(unquote(fold(item))) + "\n")
		}
	}
	return source.String()
}

// splitBlock returns the items of a block list, with a space for each dash, and
// nil if block is no list.
func splitBlock(block string) (items []string) {
	var starts []int
	at := 0
	for line := range strings.Lines(block) {
		if content := strings.TrimSpace(line); isItem(content) && line[0] != ' ' {
			starts = append(starts, at)
		} else if starts == nil && content != "" && content[0] != '#' {
			return nil
		}
		at += len(line)
	}
	for i, start := range starts {
		end := len(block)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		items = append(items, strings.Replace(block[start:end], "-", " ", 1))
	}
	return items
}

func startsWithKey(item string) bool {
	line, _, _ := strings.Cut(strings.TrimSpace(item), "\n")
	_, _, ok := cutKey(line)
	return ok
}

func indent(lines string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n  ") + "\n"
}

// withoutComments drops the lines that YAML would take for comments at the end of text.
func withoutComments(text string) string {
	for {
		text = strings.TrimRight(text, " \t\n")
		i := strings.LastIndexByte(text, '\n')
		if i < 0 || text[i+1] != '#' {
			return text
		}
		text = text[:i]
	}
}

// fold joins lines as YAML does: with a space, or a line break for a blank one.
func fold(text string) string {
	var b strings.Builder
	gap := ""
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if line = strings.TrimSpace(line); line == "" {
			gap = "\n"
			continue
		}
		b.WriteString(gap + line)
		gap = " "
	}
	return b.String()
}
