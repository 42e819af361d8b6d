package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"rigger/internal/edit"
	"rigger/surfaces"
)

func isStatusLine(s *spot) bool { return surfaces.Feature(s.Address) == "statusline" }

// composed returns the user's own status line, if the spot holds it and a product's
// as rigger joined them. Their half stays theirs to edit.
func (p *planner) composed(s *spot) []byte {
	if !isStatusLine(s) || !s.claimed() {
		return nil
	}
	theirCommand, ourCommand, ok := surfaces.Decompose(s.value)
	if !ok || s.merged() == nil && (!s.displaced() || !p.isProductLine(s, ourCommand)) {
		return nil
	}
	theirs, err := sjson.SetRawBytes(s.value, "command", jsonString(theirCommand))
	if err != nil {
		return nil
	}
	return theirs
}

func (p *planner) isProductLine(s *spot, command string) bool {
	return s.knows(p.DigestOf(s.Address, slices.Concat([]byte(`{"type":"command","command":`), jsonString(command), []byte("}"))))
}

// ownLine returns the user's status line if it is to be shown with the product's, and else nil.
func (p *planner) ownLine(s *spot, st *stake) []byte {
	if !isStatusLine(s) {
		return nil
	}
	was, known := p.formerStanding(st)
	wasComposed := was.Displaced && was.Merged != ""
	if theirs := p.composed(s); theirs != nil {
		if drifted := s.merged() == nil; drifted && (p.Frozen || p.forces(st)) || known && was.Displaced && !wasComposed && !p.Compose {
			return nil
		}
		return theirs
	}
	switch command := gjson.GetBytes(s.value, "command").Str; {
	case !p.Compose && (!wasComposed || p.Keep || p.Force):
	case s.intact():
		return asideValue(s, p.displacedAt(s))
	case s.digest == st.want.Digest:
	case s.claimed() && (p.isProductLine(s, command) || strings.Contains(command, " compose '")):
		// It is an edit of what shows the product's line already.
	default:
		if _, _, joined := surfaces.Decompose(s.value); !joined {
			return s.value
		}
	}
	return nil
}

// asideValue returns a displaced status line as JSON, or nil.
func asideValue(s *spot, aside *recordFile) []byte {
	doc, err := edit.Open(edit.JSON, s.Path, nil, edit.Scaffold{})
	if aside == nil || err != nil || doc.Restore(s.position(), aside.data) != nil {
		return nil
	}
	value, _, _ := doc.Get(s.position())
	return value
}

// compose shows the user's status line and the product's, one above the other.
func (p *planner) compose(s *spot, wants []*stake, theirs []byte) {
	st, joined := wants[0], p.composed(s) != nil
	if merged := s.merged(); joined && merged != nil && merged.Digest == st.want.Digest {
		stand(wants, "share", merged.Standing)
		return
	}
	if !joined && !s.intact() {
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
