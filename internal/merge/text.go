// Package merge carries a user's edits over to a new version of a file or a
// value. It merges only what is plainly independent, and never writes conflict
// markers: on a clash it returns no result and a report.
package merge

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const bom = "\xef\xbb\xbf"

// A text is lines, apart from the way in which an editor saved them.
type text struct {
	lines        []string // each ends in LF
	saved        []string // the same, with the line ends they had
	eol          string
	bom          bool
	unterminated bool
}

func readText(data []byte) text {
	s, marked := strings.CutPrefix(string(data), bom)
	t := text{bom: marked, unterminated: s != "" && !strings.HasSuffix(s, "\n")}
	for line := range strings.Lines(s) {
		content, eol := cutEOL(line)
		t.eol = cmp.Or(t.eol, eol)
		t.lines, t.saved = append(t.lines, content+"\n"), append(t.saved, content+cmp.Or(eol, t.eol, "\n"))
	}
	return t
}

func cutEOL(line string) (content, eol string) {
	content, found := strings.CutSuffix(line, "\n")
	if found {
		content = strings.TrimSuffix(content, "\r")
	}
	return content, line[len(content):]
}

// A hunk is one side's replacement for the base's lines from start to end.
type hunk struct {
	start, end int
	growth     int // how many more lines it has than it replaces
	ours       bool
}

func hunks(base, side text, ours bool) (found []hunk) {
	for _, d := range lcs.DiffLines(base.lines, side.lines) {
		found = append(found, hunk{d.Start, d.End, d.ReplEnd - d.ReplStart - (d.End - d.Start), ours})
	}
	return found
}

// A region is hunks that overlap or touch, as a range of lines in each text.
type region struct{ base, ours, theirs span }

type span struct{ start, end int }

func (s span) of(lines []string) []string { return lines[s.start:s.end] }

func regions(base, ours, theirs text) (found []region) {
	all := append(hunks(base, ours, true), hunks(base, theirs, false)...)
	slices.SortStableFunc(all, func(a, b hunk) int { return a.start - b.start })
	ourShift, theirShift := 0, 0
	for _, h := range all {
		if len(found) == 0 || h.start > found[len(found)-1].base.end {
			found = append(found, region{span{start: h.start}, span{start: h.start + ourShift}, span{start: h.start + theirShift}})
		}
		if h.ours {
			ourShift += h.growth
		} else {
			theirShift += h.growth
		}
		r := &found[len(found)-1]
		r.base.end = max(r.base.end, h.end)
		r.ours.end, r.theirs.end = r.base.end+ourShift, r.base.end+theirShift
	}
	return found
}

// Text merges the changes from base to theirs into ours, the user's copy, whose
// line ends and byte order mark it keeps. Edits that touch are a conflict unless
// they are the same, and so are different edits to binary data.
//
// conflict is "" if the merge is clean, and else shows both sides of each clash.
func Text(base, ours, theirs []byte) (merged []byte, conflict string) {
	switch {
	case bytes.Equal(base, theirs) || bytes.Equal(ours, theirs):
		return ours, ""
	case !isBinary(base) && !isBinary(ours) && !isBinary(theirs):
		return mergeLines(readText(base), readText(ours), readText(theirs))
	case bytes.Equal(base, ours):
		return theirs, ""
	}
	return nil, "both sides changed the file, which is binary or saved as UTF-16"
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

func mergeLines(base, ours, theirs text) ([]byte, string) {
	var (
		lines   []string
		clashes report
		done    int // of our lines
	)
	eol := cmp.Or(ours.eol, theirs.eol, "\n")
	for _, r := range regions(base, ours, theirs) {
		was, yours, next := r.base.of(base.lines), r.ours.of(ours.lines), r.theirs.of(theirs.lines)
		switch {
		case slices.Equal(next, was) || slices.Equal(next, yours):
		case slices.Equal(yours, was):
			lines, done = append(lines, ours.saved[done:r.ours.start]...), r.ours.end
			for _, line := range next {
				lines = append(lines, line[:len(line)-1]+eol)
			}
		default:
			clashes.add(fmt.Sprint("line ", r.ours.start+1), yours, next)
		}
	}
	if clashes.count > 0 {
		return nil, clashes.String()
	}
	out := strings.Join(append(lines, ours.saved[done:]...), "")
	if mergeFlag(base.unterminated, ours.unterminated, theirs.unterminated) {
		out, _ = cutEOL(out)
	}
	if mergeFlag(base.bom, ours.bom, theirs.bom) {
		out = bom + out
	}
	return []byte(out), ""
}

// mergeFlag lets the side that changed a flag win.
func mergeFlag(base, ours, theirs bool) bool {
	if ours != base {
		return ours
	}
	return theirs
}
