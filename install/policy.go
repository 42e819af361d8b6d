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
	// A path that climbs out of an admitted folder is not in it.
	climbs := func(glob string) bool { return strings.Count(source+"/", "../") > strings.Count(glob+"/", "../") }
	repository := source
	if scheme := strings.Index(source, "://") + 1; strings.Contains(source[min(scheme+2, len(source)):], "//") {
		repository = source[:strings.LastIndex(source, "//")]
	}
	if globs == nil || slices.ContainsFunc(globs, func(glob string) bool {
		return !climbs(glob) && (doublestar.MatchUnvalidated(glob, source) || doublestar.MatchUnvalidated(glob, repository))
	}) {
		return nil
	}
	return s.policyProblem("", fmt.Sprintf("the policy does not admit the source %s", source), "add it to sources under [policy], if it should")
}

func (s *Session) policyProblem(product, message, remedy string) *problem.Problem {
	return &problem.Problem{Code: "policy", Status: problem.Refused, Path: s.Display(s.WantedPath()), Product: product, Message: message, Remedy: remedy}
}

// violations returns what the policy has against a product.
func (l *ledger) violations(p *party, source string, counts func(*stake) bool) problem.List {
	found := problem.From(l.CheckSource(source))
	for _, denied := range l.Wanted.Policy.Deny {
		i := slices.IndexFunc(p.stakes, func(st *stake) bool { return counts(st) && provides(st.address(), denied) })
		if i >= 0 {
			found = append(found, l.policyProblem(p.name,
				fmt.Sprintf("the policy denies %s, and %s has %s in %s", denied, p.name, what(p.stakes[i].spot), l.Display(p.stakes[i].path)),
				fmt.Sprintf("leave that out with --skip, or take %q out of deny under [policy]", denied)))
		}
	}
	return found
}

// provides reports whether a claim gives a host a feature. A plugin inside a
// skill's folder loads by itself, with whatever hooks and servers it has.
func provides(a manifest.Address, feature string) bool {
	return surfaces.Feature(a) == feature ||
		feature != "statusline" && strings.HasPrefix(a.Path, ".claude/skills/") && strings.HasSuffix(a.Path, "/.claude-plugin/plugin.json")
}

// checkPolicy holds all that is put to the policy, but lets a product lose parts.
func (p *planner) checkPolicy() {
	for _, party := range p.parties {
		if party.next != nil && !p.Shrink {
			p.check(p.violations(party, party.next.Source, func(st *stake) bool { return st.want != nil }).Err())
		}
	}
}
