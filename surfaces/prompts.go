package surfaces

import (
	"bytes"
	"iter"
	"strings"

	"rigger/internal/frontmatter"
)

const userOnlyKey = "disable-model-invocation"

func contains(data []byte, text string) bool { return bytes.Contains(data, []byte(text)) }

// firstOf returns text, or fallback if that is blank.
func firstOf(text, fallback string) string {
	if strings.TrimSpace(text) == "" {
		return fallback
	}
	return text
}

// withText sets a field, and keeps its spelling if it already says that.
func withText(doc frontmatter.Document, key, text string) frontmatter.Document {
	if f, ok := doc.Get(key); ok && f.Kind == frontmatter.KindText && f.Text == text {
		return doc
	}
	return doc.With(frontmatter.Text(key, text))
}

// describe returns a prompt's description: its own, the first words of its body, or its name.
func describe(doc frontmatter.Document, name string) string {
	if own := doc.Text("description"); strings.TrimSpace(own) != "" {
		return own
	}
	for line := range bytes.Lines(doc.Body()) {
		text := strings.TrimSpace(strings.TrimLeft(string(line), "# \t"))
		if strings.Trim(text, "-=`") != "" && !strings.HasPrefix(text, "<!--") {
			const brief = 200
			return shorten(text, brief)
		}
	}
	return name
}

// bodyText returns a body with LF line ends, no blank lines around it, and a final newline.
func bodyText(doc frontmatter.Document) string {
	text := strings.TrimRight(strings.ReplaceAll(string(doc.Body()), "\r\n", "\n"), " \t\r\n")
	for {
		line, rest, more := strings.Cut(text, "\n")
		if !more || strings.TrimSpace(line) != "" {
			break
		}
		text = rest
	}
	if text == "" {
		return ""
	}
	return text + "\n"
}

// noteDropped reports the front matter that changes what a prompt does in Claude
// Code, and that the current host does not get.
func (r *renderer) noteDropped(doc frontmatter.Document) {
	for _, f := range doc.Fields() {
		switch f.Key {
		case "model", "effort", "context", "agent", "hooks", "skills", "mcpServers",
			"permissionMode", "maxTurns", "memory", "isolation", "background":
			if f.Text != "inherit" {
				r.note(keysDropped, f.Key)
			}
		}
	}
}

// promptRuns lists what a prompt can run without the user being asked.
func promptRuns(name string, doc frontmatter.Document) []string {
	var runs []string
	for _, f := range doc.Fields() {
		switch f.Key {
		case allowedToolsKey, "permissionMode", "hooks", "mcpServers":
			if value := fieldText(doc, f); value != "" {
				runs = append(runs, f.Key+" of "+name+": "+value)
			}
		}
	}
	return runs
}

func fieldText(doc frontmatter.Document, f frontmatter.Field) string {
	if f.Kind != frontmatter.KindNested {
		return doc.Text(f.Key)
	}
	var value any
	if err := f.Decode(&value); err == nil {
		if text, err := marshal(value); err == nil {
			return string(text)
		}
	}
	return strings.Join(strings.Fields(strings.Trim(string(frontmatter.Document{}.With(f).Bytes()), "-\n")), " ")
}

// A span is a stretch of a prompt's body: text, or a shell command whose output takes its place.
type span struct {
	text    string // as typed
	command string
	fenced  bool
}

// spans splits a body at its inline shell, which is !`command` or a fence opened with "```!".
func spans(body string) iter.Seq[span] {
	return func(yield func(span) bool) {
		start := 0
		for at := 0; at < len(body); {
			i := strings.IndexByte(body[at:], '!')
			if i < 0 {
				break
			}
			at += i
			from, s := shellAt(body, at)
			if s.command == "" || from < start {
				at++
				continue
			}
			if !yield(span{text: body[start:from]}) || !yield(s) {
				return
			}
			start = from + len(s.text)
			at = start
		}
		yield(span{text: body[start:]})
	}
}

// shellAt returns the inline shell that the "!" at body[at] marks, and where it starts.
func shellAt(body string, at int) (int, span) {
	const fence = "```"
	before, after := body[:at], body[at+1:]
	if strings.HasSuffix(before, fence) {
		if command, _, closed := strings.Cut(after, fence); closed {
			from := at - len(fence)
			return from, span{text: body[from : at+1+len(command)+len(fence)], command: strings.TrimSpace(command), fenced: true}
		}
	}
	if rest, ok := strings.CutPrefix(after, "`"); ok && (at == 0 || strings.ContainsAny(before[at-1:], " \t\n")) {
		if command, _, closed := strings.Cut(rest, "`"); closed {
			return at, span{text: body[at : at+len("!``")+len(command)], command: strings.TrimSpace(command)}
		}
	}
	return at, span{}
}

// InlineShell returns the commands in a prompt that a host runs before the model sees it.
func InlineShell(doc frontmatter.Document) []string {
	if !contains(doc.Body(), "!`") && !contains(doc.Body(), "```!") {
		return nil
	}
	var commands []string
	for s := range spans(string(doc.Body())) {
		if s.command != "" {
			commands = append(commands, s.command)
		}
	}
	return commands
}

// asRequest words inline shell for a host that will not run it: the model is asked to.
func (s span) asRequest() string {
	switch {
	case s.command == "":
		return s.text
	case s.fenced:
		return "Run this first, and use its output here:\n\n```sh\n" + s.command + "\n```"
	}
	return "(run `" + s.command + "` first, and use its output here)"
}
