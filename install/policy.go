package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// CheckSource returns an error unless the policy in rigger.toml admits a source.
func (s *Session) CheckSource(source string) error {
	globs := s.Wanted.Policy.Sources
	if globs == nil || slices.ContainsFunc(globs, func(glob string) bool { return admits(glob, source) }) {
		return nil
	}
	return s.policyProblem("", fmt.Sprintf("the policy does not admit the source %s", source), "add it to sources under [policy], if it should")
}

// admits reports whether a glob matches a source, or the repository or archive of which that is a subfolder.
func admits(glob, source string) bool {
	if glob == "**" {
		return true
	}
	if climbs(source) > climbs(glob) { // a path that climbs out of an admitted folder is not in it
		return false
	}
	repository := source
	if scheme := strings.Index(source, "://") + 1; strings.Contains(source[min(scheme+2, len(source)):], "//") {
		repository = source[:strings.LastIndex(source, "//")]
	}
	return doublestar.MatchUnvalidated(glob, source) || doublestar.MatchUnvalidated(glob, repository)
}

// climbs counts the steps up in a path, in every spelling that a server may take for one.
func climbs(path string) int {
	path = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", ";", "/", "%25", "../").Replace(strings.ToLower(path))
	return strings.Count(path+"/", "../")
}

func (s *Session) policyProblem(product, message, remedy string) *problem.Problem {
	return &problem.Problem{Code: "policy", Status: problem.Refused, Path: s.Display(s.WantedPath()), Product: product, Message: message, Remedy: remedy}
}

// violations returns what the policy has against a product. content reads what a stake puts in a file.
func (l *ledger) violations(p *party, pin *manifest.Pin, counts func(*stake) bool, content func(*stake) []byte) problem.List {
	found := problem.From(l.CheckSource(pin.Source))
	for _, refusal := range found {
		refusal.Product = p.name
	}
	var denials problem.List
	skip := slices.Clone(pin.Skip)
	for _, denied := range l.Wanted.Policy.Deny {
		i := slices.IndexFunc(p.stakes, func(st *stake) bool {
			return counts(st) && surfaces.Provides(st.address(), denied, func() []byte { return content(st) })
		})
		if i < 0 {
			continue
		}
		st, part := p.stakes[i], denied
		if surfaces.Feature(st.address()) != denied {
			part = "PATH"
		}
		if !slices.Contains(skip, part) {
			skip = append(skip, part)
		}
		denials = append(denials, l.policyProblem(p.name, fmt.Sprintf("the policy denies %s, which %s has in %s", denied, p.name, l.Display(st.path)), ""))
	}
	for _, denial := range denials { // --skip replaces the recorded list, so only the whole list mends it
		denial.Remedy = fmt.Sprintf("install %s with --skip %s, or change deny under [policy]", p.name, strings.Join(skip, ","))
	}
	return append(found, denials...)
}

// checkPolicy holds all that is put to the policy. A product may always lose
// parts, as long as that brings none back.
func (p *planner) checkPolicy() {
	counts := func(st *stake) bool {
		return st.want != nil && (!p.Shrink || st.spot.fate == write && !st.spot.present)
	}
	for _, party := range p.parties {
		if party.next != nil && (!p.Shrink || slices.ContainsFunc(party.stakes, counts)) {
			p.check(p.violations(party, &party.next.Pin, counts, p.wanted).Err())
		}
	}
}

// wanted returns what a stake wants in a file; from the disk if it is there, which needs no source.
func (p *planner) wanted(st *stake) []byte {
	if st.lacksContent() {
		if p.look([]*spot{st.spot}); st.spot.digest == st.want.Digest {
			return onDisk(st)
		}
	}
	content, _ := p.content(st)
	return content
}

// onDisk returns nothing for a file that cannot be read, which is reported as that.
func onDisk(st *stake) []byte {
	content, _ := st.spot.read()
	return content
}
