package frontmatter

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readField reads a piece as YAML where that gives what its author meant, and
// mends it otherwise.
func (p *parser) readField(c piece) Field {
	if !strings.HasSuffix(c.source, "\n") {
		c.source += "\n"
	}
	if text, ok := simpleText(c); ok {
		return Field{Key: c.key, Text: text, source: c.source}
	}
	f, fault := readYAML(c)
	if fault == "" {
		return f
	}
	f = p.mend(c)
	remedy := "put the value in double quotes, on one line"
	if f.Kind != KindText {
		remedy = "put each value in double quotes, and indent with spaces"
	}
	p.warn(c.line, remedy, "the value of %q %s; it is read as typed", c.key, fault)
	return f
}

// simpleText reads the commonest lines without the cost of a YAML parser.
func simpleText(c piece) (string, bool) {
	text, spaced := strings.CutPrefix(strings.TrimSuffix(c.value, "\n"), " ")
	if !spaced || !isPlain(c.key) {
		return "", false
	}
	if isPlain(text) || (text == "true" || text == "false") && !isProse(c.key) {
		return text, true
	}
	if len(text) < 2 || text[0] != text[len(text)-1] || text[0] != '"' && text[0] != '\'' {
		return "", false
	}
	inner := text[1 : len(text)-1]
	return inner, !strings.Contains(inner, text[:1]) && !strings.Contains(inner, `\`) && isGraphic(inner)
}

// isProse reports whether hosts need the value of key to be a string.
func isProse(key string) bool {
	return key == "name" || key == "description" || key == "argument-hint" || key == "when_to_use"
}

// parseYAML returns the map of one key that source spells.
func parseYAML(source string) (*yaml.Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		return nil, err
	}
	if len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode || len(doc.Content[0].Content) != 2 {
		return nil, errors.New("not one field")
	}
	return doc.Content[0], nil
}

// readYAML returns the field that c spells, or why YAML will not do for it.
func readYAML(c piece) (f Field, fault string) {
	const invalid = "is not valid YAML"
	if c.overruns {
		return f, "goes on in a line that is not indented"
	}
	if !isPrintable(c.source) {
		return f, "holds a control character or is not UTF-8"
	}
	root, err := parseYAML(c.source)
	if err != nil || root.Content[0].Value != c.key || !isSound(root, 0) {
		return f, invalid
	}
	f = Field{Key: c.key, source: c.source}
	value := root.Content[1]
	typed := strings.TrimSpace(c.value)
	if value.Kind == yaml.ScalarNode {
		if value.Tag != "!!null" {
			f.Text = value.Value
		}
		return f, misreading(c.key, typed, value)
	}
	if isProse(c.key) && (value.Style == yaml.FlowStyle || value.Kind == yaml.MappingNode) {
		return f, "is a list or a map in YAML, where hosts need text"
	}
	f.Kind = KindNested
	if value.Kind == yaml.SequenceNode {
		items := make([]string, len(value.Content))
		for i, item := range value.Content {
			if item.Kind != yaml.ScalarNode {
				return f, ""
			}
			items[i] = item.Value
		}
		f.Kind, f.List = KindList, items
	}
	return f, ""
}

// isSound checks what the parser leaves to a decoder, on which hosts would fail:
// a key that occurs twice, a tag of unknown meaning, and too deep a nesting.
func isSound(n *yaml.Node, depth int) bool {
	if depth > maxNesting || n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") {
		return false
	}
	keys := make(map[string]bool)
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			if child.Kind != yaml.ScalarNode || keys[child.Value] {
				return false
			}
			keys[child.Value] = true
		}
		if !isSound(child, depth+1) {
			return false
		}
	}
	return true
}

// misreading says how a valid scalar differs from what was typed, if it does.
func misreading(key, typed string, value *yaml.Node) string {
	if value.Anchor != "" || strings.HasPrefix(typed, "!") && !strings.HasPrefix(typed, "!!str ") {
		return "loses its first word in YAML"
	}
	if value.Style != 0 {
		return ""
	}
	// "# words" is a comment. "#12" and "#ff0000" are not meant as one.
	if _, after, ok := strings.Cut(" "+typed, " #"); ok && after != "" && after[0] > ' ' {
		if isProse(key) || value.Value == "" || '0' <= after[0] && after[0] <= '9' {
			return "ends at the # in YAML"
		}
	}
	if isProse(key) && value.Tag != "!!str" && value.Value != "" ||
		key == "version" && value.Tag == "!!float" && strings.HasSuffix(value.Value, "0") && !strings.HasSuffix(value.Value, ".0") {
		return "is not text in YAML"
	}
	return ""
}

// mend reads a piece line by line.
func (p *parser) mend(c piece) Field {
	first, rest, _ := strings.Cut(c.value, "\n")
	first = strings.TrimSpace(first)
	typed := strings.TrimSpace(c.value)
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
	if items, ok := blockItems(block); ok {
		return List(key, items...), true
	}
	const deepest = 8 // each level parses its text again
	if p.depth == deepest {
		return Field{}, false
	}
	inner := parser{depth: p.depth + 1}
	fields, _ := inner.readFields(block, 0)
	var source strings.Builder
	source.WriteString(quote(key) + ":\n")
	for _, f := range fields {
		for line := range strings.Lines(f.source) {
			source.WriteString("  " + line)
		}
	}
	root, err := parseYAML(source.String())
	return Field{Key: key, Kind: KindNested, source: source.String()}, len(fields) > 0 && err == nil && isSound(root, 0)
}

func blockItems(block string) (items []string, ok bool) {
	for line := range strings.Lines(block) {
		switch line = strings.TrimSpace(line); {
		case isItem(line):
			items = append(items, unquote(strings.TrimSpace(line[1:])))
		case line != "" && line[0] != '#':
			return nil, false
		}
	}
	return items, len(items) > 0
}

// fold joins lines as YAML does: with a space, or a line break for a blank one.
func fold(text string) string {
	var b strings.Builder
	gap := ""
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			gap = "\n"
			continue
		}
		b.WriteString(gap + line)
		gap = " "
	}
	return b.String()
}
