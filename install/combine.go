package install

import (
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"rigger/internal/merge"
	"rigger/manifest"
	"rigger/surfaces"
)

// merge joins the user's edit with the product's new content. The claim keeps
// the product's digest beside that of the result, so the next upgrade has a base.
func (p *planner) merge(s *spot, wants []*stake) {
	st := wants[0]
	from := s.merged()
	if from == nil {
		from = st.witness()
	}
	ours, err := s.read()
	if !p.check(err) {
		return
	}
	merged := ours
	if from.Digest != st.want.Digest {
		theirs, ok := p.content(st)
		if !ok {
			return
		}
		base, ok := p.recall(st.name, *from)
		if !ok {
			p.refuse(st, "merge-base-missing", what(s)+" was edited, and the version that it started from is no longer at hand",
				"add --keep for yours, or --force for the product's; the edit is then backed up")
			return
		}
		join := merge.Value
		if s.Kind == manifest.KindFile || s.Kind == manifest.KindBlock {
			join = merge.Text
		}
		var conflict string
		if merged, conflict = join(base, ours, theirs); conflict != "" {
			p.refuse(st, "merge-conflict", "your edit of "+what(s)+" clashes with the change in "+st.name+":\n"+strings.TrimRight(conflict, "\n"),
				"settle the clash in your copy and try again; or add --keep for yours, or --force for the product's")
			return
		}
	}
	p.writeCombined(s, wants, merged, s.displaced(), "merge")
}

func (p *planner) recall(product string, c manifest.Claim) ([]byte, bool) {
	if p.Recall == nil {
		return nil, false
	}
	return p.Recall(product, c)
}

func (p *planner) writeCombined(s *spot, wants []*stake, content []byte, displaced bool, action string) {
	standing := manifest.Standing{Merged: p.DigestOf(s.Address, content), Displaced: displaced}
	same := standing.Merged == s.digest
	if standing.Merged == wants[0].want.Digest {
		standing.Merged = ""
	}
	p.write(s, wants, standing)
	choose(wants)
	if s.content = content; same {
		s.fate = stay
	}
	for _, st := range wants {
		st.action = action
	}
}

func isStatusLine(s *spot) bool { return surfaces.Feature(s.Address) == "statusline" }

// composed returns the user's own status line, if the spot holds it and a product's as rigger joined them.
func composed(s *spot) []byte {
	if s.merged() == nil {
		return nil
	}
	return theirHalf(s)
}

func theirHalf(s *spot) []byte {
	if !isStatusLine(s) {
		return nil
	}
	command, _, ok := surfaces.Decompose(s.value)
	if !ok {
		return nil
	}
	theirs, err := sjson.SetRawBytes(s.value, "command", jsonString(command))
	if err != nil {
		return nil
	}
	return theirs
}

func (p *planner) composable(s *spot) bool {
	return composed(s) != nil || p.Compose && isStatusLine(s) && theirHalf(s) == nil
}

// compose shows the user's status line and the product's, one above the other.
func (p *planner) compose(s *spot, wants []*stake) {
	st, theirs := wants[0], composed(s)
	if theirs != nil && s.merged().Digest == st.want.Digest {
		stand(wants, "share", s.merged().Standing)
		return
	}
	if theirs == nil {
		theirs = s.value
		p.displace(s)
	}
	ours, ok := p.content(st)
	if !ok {
		return
	}
	both, err := surfaces.Compose(p.User, theirs, ours)
	if err != nil {
		p.refuse(st, "conflict", "your status line cannot be joined with that of "+st.name+": "+err.Error(), "add --keep or --force instead of --compose")
		return
	}
	p.writeCombined(s, wants, both, true, "compose")
}

// composes reports whether a party's status line is to be joined with the user's.
func (p *party) composes() bool {
	return slices.ContainsFunc(p.stakes, func(st *stake) bool {
		return st.want != nil && st.standing.Merged != "" && st.standing.Displaced && isStatusLine(st.spot)
	})
}
