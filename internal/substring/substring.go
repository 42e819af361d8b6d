// Package substring finds every occurrence of a text in another.
package substring

import (
	"iter"
	"strings"
)

// After yields the offset of each opening in text, and what follows it.
func After(text, opening string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; ; at += len(opening) {
			i := strings.Index(text[at:], opening)
			if at += i; i < 0 || !yield(at, text[at+len(opening):]) {
				return
			}
		}
	}
}
