package charset

import "testing"

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                         "",
		"plain é":                  "plain é",
		"\ufeffa":                  "a",
		"\xff\xfea\x00\xe9\x00":    "aé",
		"\xfe\xff\xd8\x3d\xde\x42": "🙂",
		"a\x00b\x00":               "ab",
		"\x00a\x00b":               "ab",
		"\xff\xfea":                "\xff\xfea",
		"\xff\xfe\x00\x00":         "\xff\xfe\x00\x00",
	} {
		if got, changed := Decode([]byte(data)); string(got) != want || changed != (data != want) {
			t.Errorf("Decode(%q) = %q, %v; want %q", data, got, changed, want)
		}
	}
}
