package doctor

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/jsonc"

	"rigger/install"
	"rigger/internal/edit"
	"rigger/internal/problem"
	"rigger/surfaces"
)

// A value is anything in a settings file. What is absent or of another type reads as empty.
type value struct{ v any }

const byteOrderMark = "\ufeff"

func decodeJSON(data []byte) (v value) {
	dec := json.NewDecoder(bytes.NewReader(jsonc.ToJSON(bytes.TrimPrefix(data, []byte(byteOrderMark)))))
	dec.UseNumber()
	_ = dec.Decode(&v.v)
	return v
}

func (v value) get(key ...string) value {
	for _, k := range key {
		v = value{as[map[string]any](v)[k]}
	}
	return v
}

func as[T any](v value) T {
	t, _ := v.v.(T)
	return t
}

func (v value) exists() bool   { return v.v != nil }
func (v value) is(b bool) bool { return v.v == any(b) }
func (v value) text() string   { return as[string](v) }
func (v value) keys() []string { return slices.Sorted(maps.Keys(as[map[string]any](v))) }

func (v value) list() (items []value) {
	for _, item := range as[[]any](v) {
		items = append(items, value{item})
	}
	for _, table := range as[[]map[string]any](v) { // of TOML
		items = append(items, value{table})
	}
	return items
}

func (v value) texts() (texts []string) {
	for _, item := range v.list() {
		texts = append(texts, item.text())
	}
	return texts
}

// kind words the type of a value of JSON.
func (v value) kind() string {
	switch v.v.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return "text"
	case bool:
		return "true or false"
	}
	return "a number"
}

// settings are one of a host's files. One that is absent is empty.
type settings struct {
	value
	abs, path string
	src       []byte
	doc       edit.Document    // nil if it does not parse
	broken    *problem.Problem // and then why
}

// load reads the settings at a path of a scope, which may be nil.
func (s *surroundings) load(scope *install.Scope, path string) *settings {
	if scope == nil {
		return &settings{}
	}
	return s.loadFile(scope.Abs(path))
}

func (s *surroundings) loadFile(abs string) *settings {
	if file := s.files[abs]; file != nil {
		return file
	}
	file := &settings{abs: abs, path: s.display(abs), src: read(abs)}
	s.files[abs] = file
	format := edit.JSON
	if filepath.Ext(abs) == ".toml" {
		format = edit.TOML
	}
	switch doc, err := edit.Open(format, file.path, file.src, edit.Scaffold{}); {
	case err != nil:
		file.broken = problem.From(err)[0]
	case format == edit.TOML:
		file.doc = doc
		_ = toml.Unmarshal(bytes.TrimPrefix(file.src, []byte(byteOrderMark)), &file.v) // it has just parsed
	default:
		file.doc, file.value = doc, decodeJSON(file.src)
	}
	return file
}

// at returns the place of a key.
func (f *settings) at(key ...string) place {
	if f.doc == nil || len(key) == 0 {
		return place{path: f.path}
	}
	return place{f.path, f.doc.Line(edit.At{Key: key})}
}

// flaw returns a reason for a host to reject the file.
func (f *settings) flaw(reason, remedy string, key ...string) *cause {
	return &cause{code: "host-rejects-file", at: f.at(key...), reason: reason, remedy: remedy}
}

// malformed returns why a host rejects the file's syntax, or nil. It is judged as the file like, of a scope, would be.
func (f *settings) malformed(host string, user bool, like string) *cause {
	if f.broken != nil {
		why := f.flaw("it cannot read this file: "+f.broken.Message, f.broken.Remedy)
		why.at.line = f.broken.Line
		return why
	}
	if f.doc == nil {
		return nil
	}
	if forms := surfaces.Refused(host, user, like, f.doc.Dialect()); forms != "" {
		return f.flaw("it rejects this file, which has "+forms, "save it without "+forms)
	}
	return nil
}

// reject reports a flaw in a file, if there is one and verify has not, as what turns parts off.
func (c *checkup) reject(off parts, file *settings, flaw *cause) {
	if flaw != nil && (file.broken == nil || !c.faulty[file.abs]) {
		c.fail(off, *flaw)
	}
}

// layers are the settings files that a host merges, with the one that wins first.
type layers []*settings

// deciding returns the file whose value for a key holds, or an empty one.
func (l layers) deciding(key ...string) *settings {
	for _, file := range l {
		if file.get(key...).exists() {
			return file
		}
	}
	return &settings{}
}

func (l layers) get(key ...string) value { return l.deciding(key...).get(key...) }

// hooksOff reports the setting that turns all hooks off, if it has the value that does.
func (c *checkup) hooksOff(off parts, l layers, when bool, key ...string) {
	if file := l.deciding(key...); file.get(key...).is(when) {
		c.fail(off, cause{code: "hooks-disabled", at: file.at(key...), reason: dotted(key) + " turns off every hook", remedy: "remove that setting"})
	}
}

// turnedOff reports a setting with which someone has turned particular parts off.
func (c *checkup) turnedOff(off parts, file *settings, remedy string, key ...string) {
	c.warn(off, cause{code: "turned-off", at: file.at(key...), reason: "turned off by " + dotted(key), remedy: remedy})
}

// listedOff reports the parts that any of the files names in a list.
func (c *checkup) listedOff(among parts, l layers, key ...string) {
	for _, file := range l {
		c.turnedOff(among.named(c.host.Name, file.get(key...).texts()...), file, "take the name out of that list", key...)
	}
}

// dotted words a key path. Of one that goes through a path, the end is enough.
func dotted(key []string) string {
	if slices.ContainsFunc(key, func(k string) bool { return strings.ContainsAny(k, `/\`) }) {
		return key[len(key)-1]
	}
	return strings.Join(key, ".")
}
