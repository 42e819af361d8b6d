package install

import (
	"slices"

	"rigger/internal/edit"
	"rigger/internal/problem"
	"rigger/surfaces"
)

// advise warns of what a change does to the things around it.
func (p *planner) advise() {
	for _, doc := range p.documents {
		i := slices.IndexFunc(doc.spots, func(s *spot) bool { return s.fate == write })
		if i >= 0 {
			p.plan.Warnings = append(p.plan.Warnings, p.rejections(doc)...)
		}
		for _, s := range doc.spots {
			if s.fate == write && !s.present && isStatusLine(s) && !p.User && userHasStatusLine() {
				p.warn(s.source, "statusline-hidden", "this project's status line hides your own while you work here",
					"to keep yours, add: --skip statusline")
			}
		}
	}
}

// rejections returns a warning for each host that refuses the form that a document has.
func (l *ledger) rejections(doc *document) problem.List {
	if doc.editor == nil || doc.refusal != nil {
		return nil
	}
	warnings := surfaces.Rejects(l.User, doc.at.path, doc.editor.Dialect())
	for _, warning := range warnings {
		warning.Path = l.Display(doc.at.path)
	}
	return warnings
}

func userHasStatusLine() bool {
	const settings = ".claude/settings.json"
	user, err := FindScope(true, "")
	if err != nil {
		return false
	}
	data, _ := readLimited(user.Abs(settings))
	doc, err := edit.Open(edit.JSON, settings, data, edit.Scaffold{})
	if err != nil {
		return false
	}
	_, found, _ := doc.Get(edit.At{Key: []string{"statusLine"}})
	return found
}

// warnOfShiftedTrust says so if the hooks that a document loses are followed by
// others that stay: Codex records its trust in a hook by position.
func (p *planner) warnOfShiftedTrust(doc *document) {
	if doc.at.path != ".codex/hooks.json" {
		return
	}
	for _, s := range doc.spots {
		if s.fate != remove {
			continue
		}
		if rest, _ := doc.editor.Members(s.Key); len(rest) >= s.member {
			p.plan.Warnings = append(p.plan.Warnings, &problem.Problem{
				Code: "trust-shifted", Path: p.Display(doc.at.path), Product: s.stakes[0].name,
				Message: "the hooks that followed the removed one have moved up, and Codex trusts hooks by position",
				Remedy:  "run /hooks in Codex and trust them again",
			})
			return
		}
	}
}
