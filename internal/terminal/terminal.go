// Package terminal keeps other people's text from acting on a terminal.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s with control characters, direction overrides, tag characters
// and invalid bytes spelled out as Go escapes, so that it prints as one line of
// plain text.
func Line(s string) string { return escape(s, "") }

// Text is [Line] for text that may keep its line breaks and tabs.
func Text(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

func escape(s, keep string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if (acts(r) || r == utf8.RuneError && size == 1) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func acts(r rune) bool {
	return unicode.IsControl(r) ||
		0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069 || 0xe0000 <= r && r <= 0xe007f
}
