package doctor

import (
	"slices"
	"strings"
	"sync"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// The features of parts, as [surfaces.Feature] names them.
const (
	instructions = "instructions"
	commands     = "commands"
	skills       = "skills"
	agents       = "agents"
	servers      = "mcp"
	hooks        = "hooks"
	statusLine   = "statusline"
)

// A part is something of a product that is on disk, and that a host loads by
// itself. Of a skill that is its SKILL.md.
type part struct {
	install.Finding
	feature string
	content func() []byte
	names   func() []surfaces.Name
}

type parts []*part

func partsOf(findings []install.Finding, user bool) (all parts) {
	for _, f := range findings {
		switch f.Condition {
		case install.Kept, install.Missing, install.Leftover, install.Unreadable:
			continue
		}
		feature := surfaces.Feature(f.Claim.Address)
		if feature == "assets" || feature == "runtime" || feature == skills && !isSkillFile(f.Claim.Path) {
			continue
		}
		p := &part{Finding: f, feature: feature}
		p.content = sync.OnceValue(func() []byte {
			data, _ := f.Content() // verify has just read it; if it is gone now, it is empty
			return data
		})
		p.names = sync.OnceValue(func() []surfaces.Name { return surfaces.Names(user, f.Claim.Path, p.content) })
		all = append(all, p)
	}
	return all
}

// isSkillFile reports whether a path of the skills is .HOST/skills/NAME/SKILL.md.
func isSkillFile(path string) bool {
	return strings.HasSuffix(path, "/SKILL.md") && strings.Count(path, "/") == 3
}

// name returns what a host calls a server, command, skill or agent, and "" for anything else.
func (p *part) name(host string) string {
	if p.feature == servers {
		return p.Claim.Key[1]
	}
	return nameIn(p.names(), host)
}

func nameIn(names []surfaces.Name, host string) string {
	for _, n := range names {
		if n.Host == host {
			return n.Name
		}
	}
	return ""
}

// value returns an entry, a member, or a file of JSON.
func (p *part) value() value { return decodeJSON(p.content()) }

func (ps parts) where(keep func(*part) bool) (kept parts) {
	for _, p := range ps {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

func (ps parts) of(features ...string) parts {
	return ps.where(func(p *part) bool { return slices.Contains(features, p.feature) })
}

func (ps parts) in(path string) parts {
	return ps.where(func(p *part) bool { return p.Claim.Path == path })
}

func (ps parts) blocks() parts {
	return ps.where(func(p *part) bool { return p.Claim.Kind == manifest.KindBlock })
}

func (ps parts) named(host string, names ...string) parts {
	return ps.where(func(p *part) bool { return slices.Contains(names, p.name(host)) })
}

func (ps parts) products() []string {
	return distinct(ps, func(p *part) string { return p.Product })
}

func (ps parts) soleProduct() string {
	if products := ps.products(); len(products) == 1 {
		return products[0]
	}
	return ""
}

// describe words the parts: by name if they are all of one feature that has names.
func (ps parts) describe(host string) string {
	kinds := distinct(ps, func(p *part) string {
		switch p.feature {
		case servers:
			return "servers"
		case statusLine:
			return "status line"
		}
		return p.feature
	})
	what := problem.Listed(kinds)
	if names := distinct(ps, func(p *part) string { return p.name(host) }); len(kinds) == 1 && names[0] != "" {
		if len(names) == 1 {
			what = strings.TrimSuffix(what, "s")
		}
		what += " " + problem.Listed(names)
	}
	return "the " + what + " of " + problem.Listed(ps.products())
}

// distinct returns the different words for the items, sorted.
func distinct[T any](items []T, word func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	slices.Sort(words)
	return slices.Compact(words)
}
