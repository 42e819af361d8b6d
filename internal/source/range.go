package source

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"rigger/internal/problem"
)

// A versionRange holds a version if all the bounds of one alternative do.
type versionRange [][]bound

// A bound compares with a version in x/mod's spelling, which starts with v.
type bound struct{ operator, version string }

// Satisfies reports whether version lies in a range, which is written as for
// npm: ^ ~ = < <= > >=, wildcards, "1.0 - 2.0", bounds joined by spaces or
// commas, and alternatives joined by ||. A pre-release is in range only if a
// bound names a pre-release of the same version. What is not a version is in no
// range; the error is about the range alone.
func Satisfies(version, versionRange string) (bool, error) {
	r, err := parseRange(versionRange)
	if err != nil {
		return false, err
	}
	return r.holds("v" + strings.TrimPrefix(version, "v")), nil
}

func (r versionRange) holds(version string) bool {
	return semver.IsValid(version) && slices.ContainsFunc(r, func(bounds []bound) bool {
		admitted := semver.Prerelease(version) == ""
		for _, b := range bounds {
			if !b.holds(version) {
				return false
			}
			admitted = admitted || semver.Prerelease(b.version) != "" && release(b.version) == release(version)
		}
		return admitted
	})
}

func (b bound) holds(version string) bool {
	sign := "<=>"[semver.Compare(version, b.version)+1]
	return strings.IndexByte(b.operator, sign) >= 0
}

// release returns version without its pre-release and build.
func release(version string) string {
	version, _, _ = strings.Cut(semver.Canonical(version), "-")
	return version
}

// meansRange tells a range after an @ from a ref. v1.2.0 is a tag and 1234567 a
// commit, while 1.2.0 and 1.x are ranges.
func meansRange(text string) bool {
	if text == "" || strings.ContainsAny(text[:1], "vxX") || isAbbreviation(text) {
		return false
	}
	_, err := parseRange(text)
	return err == nil || strings.ContainsAny(text[:1], "^~=<>*")
}

func parseRange(text string) (versionRange, *problem.Problem) {
	var r versionRange
	for alternative := range strings.SplitSeq(text, "||") {
		bounds, ok := parseAlternative(alternative)
		if !ok {
			return nil, &problem.Problem{
				Code: "bad-range", Status: problem.Invalid,
				Message: fmt.Sprintf("%q is not a version range", text),
				Remedy:  `write one such as "^1.2", "~1.2.3", "1.x" or ">=1.2 <2"`,
			}
		}
		r = append(r, bounds)
	}
	return r, nil
}

func parseAlternative(text string) (bounds []bound, ok bool) {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(words) == 3 && words[1] == "-" {
		words = []string{">=" + words[0], "<=" + words[2]}
	}
	for i := 0; i < len(words); i++ {
		version := strings.TrimLeft(words[i], "^~=<>")
		operator := strings.TrimSuffix(words[i], version)
		if version == "" && i+1 < len(words) { // ">= 1.2"
			i++
			version = words[i]
		}
		p, valid := parsePartial(version)
		more, known := p.bounds(operator)
		if !valid || !known {
			return nil, false
		}
		bounds = append(bounds, more...)
	}
	return bounds, len(words) > 0
}

// A partial is a version whose later numbers may be left open.
type partial struct {
	numbers [3]uint64
	given   int    // how many numbers are not open
	suffix  string // pre-release and build
}

func parsePartial(text string) (p partial, ok bool) {
	text = strings.TrimPrefix(text, "v")
	if i := strings.IndexAny(text, "-+"); i >= 0 {
		text, p.suffix = text[:i], text[i:]
	}
	parts := strings.Split(text, ".")
	if len(parts) > len(p.numbers) {
		return p, false
	}
	for i, part := range parts {
		if part == "x" || part == "X" || part == "*" {
			continue
		}
		n, err := strconv.ParseUint(part, 10, 63)
		if err != nil || i != p.given || len(part) > 1 && part[0] == '0' {
			return p, false
		}
		p.numbers[i] = n
		p.given++
	}
	return p, (p.suffix == "" || p.given == 3) && semver.IsValid(p.first())
}

// first returns the lowest version that p stands for.
func (p partial) first() string {
	return fmt.Sprintf("v%d.%d.%d%s", p.numbers[0], p.numbers[1], p.numbers[2], p.suffix)
}

// after returns the lowest release above all that share p's first n numbers.
func (p partial) after(n int) string {
	var next partial
	copy(next.numbers[:], p.numbers[:n])
	next.numbers[n-1]++
	return next.first()
}

// bounds spells out an operator on p as plain comparisons.
func (p partial) bounds(operator string) ([]bound, bool) {
	below := func(version string) bound { return bound{"<", version + "-0"} } // below its pre-releases too
	fixed := p.given                                                          // how many numbers may not change
	switch operator {
	case "", "=", "==":
		operator = "="
	case "~", "~>":
		fixed = min(p.given, 2)
	case "^":
		if i := slices.IndexFunc(p.numbers[:], func(n uint64) bool { return n > 0 }); i >= 0 {
			fixed = i + 1
		}
	case "<", "<=", ">", ">=":
	default:
		return nil, false
	}
	switch {
	case p.given == 0 && (operator == "<" || operator == ">"):
		return []bound{below("v0.0.0")}, true
	case p.given == 0:
		return nil, true
	case operator == ">=", p.given == 3 && !strings.ContainsAny(operator, "^~"):
		return []bound{{operator, p.first()}}, true
	case operator == ">":
		return []bound{{">=", p.after(fixed)}}, true
	case operator == "<":
		return []bound{below(p.first())}, true
	case operator == "<=":
		return []bound{below(p.after(fixed))}, true
	}
	return []bound{{">=", p.first()}, below(p.after(fixed))}, true
}
