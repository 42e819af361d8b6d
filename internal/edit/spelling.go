package edit

import (
	"encoding/json"
	"strings"
)

const spellingSchema = 1

// A spelling is the stored source text of a value. Texts are bytes because
// they need not be valid UTF-8.
type spelling struct {
	Schema int    `json:"schema"`
	EOL    string `json:"eol,omitempty"` // the file's, if it had just one kind
	Text   []byte `json:"text"`          // the value

	// TOML only.
	Runs  []run  `json:"runs,omitempty"`  // the lines that define the value
	Outer []byte `json:"outer,omitempty"` // or the inline table whose dotted keys do
}

func (f *file) spell(s spelling) ([]byte, error) {
	s.Schema, s.EOL = spellingSchema, f.soleEOL()
	return json.Marshal(s)
}

// readSpelling decodes a record. If git or an editor has converted the file's
// line ends since, it converts the record's too.
func (f *file) readSpelling(record []byte) (spelling, error) {
	var s spelling
	err := json.Unmarshal(record, &s)
	switch {
	case s.Schema > spellingSchema:
		return s, f.refuse("newer-format", 0, "upgrade rigger", "a newer rigger saved the value that was displaced here")
	case err != nil || s.Schema < 1:
		return s, f.badSpelling()
	}
	if eol := f.soleEOL(); eol != "" && s.EOL != "" && eol != s.EOL {
		convert := func(b []byte) []byte { return []byte(withEOL(string(b), eol)) }
		s.Text, s.Outer = convert(s.Text), convert(s.Outer)
		for i, r := range s.Runs {
			s.Runs[i].Text, s.Runs[i].Blanks = convert(r.Text), convert(r.Blanks)
		}
	}
	return s, nil
}

func (f *file) badSpelling() error {
	return f.refuse("bad-spelling", 0, "put the value back by hand", "the saved copy of a value that was displaced here is damaged")
}

// soleEOL returns the file's line end, or "" if it has none or both kinds.
func (f *file) soleEOL() string {
	all, crlf := strings.Count(f.text, "\n"), strings.Count(f.text, "\r\n")
	if all == 0 || crlf > 0 && crlf < all {
		return ""
	}
	return f.eol
}

func (f *file) absent(key []string) error {
	return f.refuse("absent", 0, "try again", "%s is not there", describe(key))
}
