package importer

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
	"golang.org/x/text/unicode/norm"

	"rigger/manifest"
)

const maxName = 64

// slug returns the letters and digits of text, in lower case and without
// accents, with one hyphen for each run of anything else.
func slug(text string) string {
	bare := strings.Map(func(r rune) rune {
		switch {
		case r < 0x80 && isAlphanumeric(byte(r)):
			return r
		case 0x300 <= r && r <= 0x36f: // combining accents
			return -1
		}
		return ' '
	}, norm.NFD.String(text))
	return strings.ToLower(strings.Join(strings.Fields(bare), "-"))
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// productName makes a valid name of the first candidate that has a letter or digit.
func productName(candidates ...string) string {
	var name string
	for _, candidate := range candidates {
		name = cmp.Or(name, slug(candidate))
	}
	name = cmp.Or(shorten(name, maxName), "product")
	if !manifest.ValidName(name) {
		name += "-1" // a device's name on Windows
	}
	return name
}

func shorten(name string, length int) string {
	return strings.TrimRight(name[:min(len(name), length)], "-")
}

// A nameSet hands out each name once.
type nameSet map[string]bool

// take returns name, with a number if it was taken before.
func (s nameSet) take(name string) string {
	unique := name
	for n := 2; s[unique]; n++ {
		suffix := "-" + strconv.Itoa(n)
		unique = shorten(name, maxName-len(suffix)) + suffix
	}
	s[unique] = true
	return unique
}

// productVersion returns text as a full semantic version, or 0.0.0 if it is none.
func productVersion(text string) string {
	v := "v" + strings.TrimPrefix(strings.TrimSpace(text), "v")
	if !semver.IsValid(v) {
		return "0.0.0"
	}
	return semver.Canonical(v)[1:] + semver.Build(v)
}

// oneLine returns text with single spaces for its line ends and indentation.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
