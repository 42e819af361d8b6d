package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/jsonc"
)

// reformatted returns a file as a host rewrites it: without comments, with its
// keys sorted, and in TOML with a header for every table.
func (s *story) reformatted(text string) string {
	var data map[string]any
	var out []byte
	var err error
	if s.format == TOML {
		s.must(toml.Unmarshal([]byte(text), &data))
		out, err = toml.Marshal(data)
	} else if strict := bytes.TrimSpace(jsonc.ToJSON([]byte(text))); len(strict) > 0 {
		s.must(json.Unmarshal(strict, &data))
		out, err = json.MarshalIndent(data, "", "   ")
	}
	s.must(err)
	return string(out)
}

func TestHostsMayReformatMeanwhile(t *testing.T) {
	eachStory(t, func(s *story) {
		if s.format == Markdown {
			return
		}
		s.text = s.layout()
		want := s.reformatted(s.text)
		s.play(s.claims(), func() { s.text = s.reformatted(s.text) })
		s.save()
		if got := s.reformatted(s.text); strings.TrimSpace(got) != strings.TrimSpace(want) {
			s.must(fmt.Errorf("got  %q\nwant %q", got, want))
		}
	})
}
