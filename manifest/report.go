package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rigger/internal/problem"
)

// The limits on a product.
const (
	maxManifest = 1 << 20
	maxFiles    = 100_000
	maxBytes    = 1 << 30
	maxNesting  = 256
	maxValues   = 50_000 // keys and values in a manifest
	maxChoices  = 4096   // alternatives in all its globs, each of which is tried on every file
)

// These keep a file of garbage from filling the screen.
const (
	maxProblems = 100
	maxWarnings = 1000
)

// A report collects all that is wrong, so that one run shows everything.
type report struct {
	problems, warnings problem.List
	omitted            int
	choices            float64 // in the globs read so far
}

// A spot is a file, as messages name it, and a line in it or 0.
type spot struct {
	*report
	path string
	line int
}

func (s spot) problem(status problem.Status, code, message, remedy string) *problem.Problem {
	return &problem.Problem{Code: code, Path: s.path, Line: s.line, Message: message, Remedy: remedy, Status: status}
}

func (s spot) invalid(code, message, remedy string) {
	s.add(s.problem(problem.Invalid, code, message, remedy))
}

func (s spot) refuse(code, message, remedy string) {
	s.add(s.problem(problem.Refused, code, message, remedy))
}

func (s spot) warn(code, message, remedy string) {
	if len(s.warnings) < maxWarnings {
		s.warnings = append(s.warnings, s.problem(0, code, message, remedy))
	}
}

func (s spot) onLine(line int) spot {
	s.line = line
	return s
}

func (r *report) add(p *problem.Problem) {
	if len(r.problems) == maxProblems {
		r.omitted++
		return
	}
	r.problems = append(r.problems, p)
}

// err returns the problems in the order of their places, or nil.
func (r *report) err() error {
	sortByPlace(r.problems)
	if r.omitted == 0 {
		return r.problems.Err()
	}
	return append(r.problems, &problem.Problem{
		Code: "more-problems", Status: r.problems.Status(),
		Message: fmt.Sprintf("and %d more problems", r.omitted), Remedy: "mend these first, then try again",
	})
}

func sortByPlace(list problem.List) {
	slices.SortStableFunc(list, func(a, b *problem.Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line)
	})
}

// shown returns how messages name a path in the product at where, which may be a URL.
func shown(where, path string) string {
	switch {
	case where == "" || where == ".":
		return path
	case path == ".":
		return where
	}
	return strings.TrimSuffix(where, "/") + "/" + path
}

// quoted returns a user's text for a message: in quotes, harmless and short.
func quoted(text string) string { return fmt.Sprintf("%q", shortened(text)) }

func shortened(text string) string {
	const longest = 120
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}
