// Package frontmatter reads the YAML at the top of a Markdown file as people
// really write it, and writes it so that a strict host accepts it.
package frontmatter

import (
	"bytes"
	"slices"
	"strings"
)

// A Document is a Markdown file: its fields, in order, and its body. It never
// changes; the methods that edit it return a copy. The zero value is empty.
type Document struct {
	fields   []Field
	body     []byte
	bodyLine int
	warnings []Warning
	original []byte // the parsed bytes, while they are strict and say the same
}

// A Warning says what Parse had to guess or mend.
type Warning struct {
	Line            int
	Message, Remedy string
}

// Fields returns the fields in order. The caller must not change them.
func (d Document) Fields() []Field { return d.fields }

// Body returns what follows the front matter, as UTF-8 without a byte order
// mark. It shares the parsed bytes.
func (d Document) Body() []byte { return d.body }

// BodyLine returns the line of the parsed file on which the body starts.
func (d Document) BodyLine() int { return max(d.bodyLine, 1) }

// Warnings returns what was wrong with the parsed file.
func (d Document) Warnings() []Warning { return d.warnings }

// Strict reports whether the parsed bytes can be used unchanged: every host
// reads them as Parse did, and no edit has made a difference since.
func (d Document) Strict() bool { return d.original != nil }

// Get returns the field called key.
func (d Document) Get(key string) (Field, bool) {
	if i := d.index(key); i >= 0 {
		return d.fields[i], true
	}
	return Field{}, false
}

// Text returns a field as text, a list joined by commas, and "" if it is absent.
func (d Document) Text(key string) string {
	f, _ := d.Get(key)
	if f.Kind == KindList {
		return strings.Join(f.List, ", ")
	}
	return f.Text
}

// List returns a field as a list, and nil if it is absent. Text is split at the
// commas outside brackets, so "Bash(a, b), *.{c,h}" has two items.
func (d Document) List(key string) []string {
	f, _ := d.Get(key)
	if f.Kind == KindList {
		return f.List
	}
	return splitItems(f.Text)
}

// Bool reports whether a field says true.
func (d Document) Bool(key string) bool { return strings.EqualFold(d.Text(key), "true") }

func (d Document) index(key string) int {
	return slices.IndexFunc(d.fields, func(f Field) bool { return f.Key == key })
}

// With returns d with each field in the place of the one with its key, or last.
func (d Document) With(fields ...Field) Document {
	for _, f := range fields {
		switch i := d.index(f.Key); {
		case i < 0:
			d.fields, d.original = append(slices.Clip(d.fields), f), nil
		case d.fields[i].source != f.source:
			d.fields, d.original = slices.Clone(d.fields), nil
			d.fields[i] = f
		}
	}
	return d
}

// Without returns d without the fields of these keys.
func (d Document) Without(keys ...string) Document {
	return d.drop(func(f Field) bool { return slices.Contains(keys, f.Key) })
}

// Only returns d with no fields but those of these keys.
func (d Document) Only(keys ...string) Document {
	return d.drop(func(f Field) bool { return !slices.Contains(keys, f.Key) })
}

func (d Document) drop(unwanted func(Field) bool) Document {
	if slices.ContainsFunc(d.fields, unwanted) {
		d.fields, d.original = slices.DeleteFunc(slices.Clone(d.fields), unwanted), nil
	}
	return d
}

// WithBody returns d with another body.
func (d Document) WithBody(body []byte) Document {
	if !bytes.Equal(body, d.body) {
		d.body, d.original = body, nil
	}
	return d
}

// Replace returns d with change applied to each text in its fields, at any
// depth, and quoted as the result needs. It leaves the body alone.
func (d Document) Replace(change func(text string) string) Document {
	for _, f := range d.fields {
		if changed, ok := f.replace(change); ok {
			d = d.With(changed)
		}
	}
	return d
}

// Bytes returns the file: the parsed bytes themselves if d is Strict, and
// otherwise valid YAML in which each valid field has its original spelling. Its
// lines end as the body's first does.
func (d Document) Bytes() []byte {
	if d.original != nil {
		return d.original
	}
	if _, _, _, fenced := openingFence(d.body); len(d.fields) == 0 && !fenced {
		return d.body
	}
	head := []byte(fence + "\n")
	for _, f := range d.fields {
		head = append(head, f.source...)
	}
	head = append(head, fence+"\n"...)
	if line, _, ok := bytes.Cut(d.body, []byte("\n")); ok && bytes.HasSuffix(line, []byte("\r")) {
		head = bytes.ReplaceAll(head, []byte("\n"), []byte("\r\n"))
	}
	return append(head, d.body...)
}
