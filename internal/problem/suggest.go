package problem

import (
	"fmt"
	"strings"
)

// Listed words the first few of items.
func Listed(items []string) string {
	const shown = 5
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n > shown+1:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), n-shown)
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Closest returns the known word that typed most likely misspells, or "".
func Closest(typed string, known []string) string {
	const longest = 64 // beyond this it is no typing slip, and the comparison is quadratic
	if len(typed) > longest {
		return ""
	}
	best, least := "", min(len(typed)/3+2, len(typed)) // something of it must be left
	for _, word := range known {
		if d := distance(strings.ToLower(typed), strings.ToLower(word)); d < least {
			best, least = word, d
		}
	}
	return best
}

// Suggest words a remedy for a word that is not among the known ones.
func Suggest(typed string, known []string) string {
	if word := Closest(typed, known); word != "" {
		return "did you mean " + word + "?"
	}
	return "use one of: " + Some(known)
}

// Some lists words, or the first of them if there are too many to read.
func Some(words []string) string {
	const most = 24
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most-4], ", "), len(words)-most+4)
	}
	return strings.Join(words, ", ")
}

// distance is the Levenshtein distance between a and b, in bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
