package install

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"rigger/manifest"
	"rigger/surfaces"
)

// withdraw decides about a spot that no moving product wants any more: the
// uninstall column of the ownership table in docs/ownership.md.
func (p *planner) withdraw(s *spot, leavers []*stake) {
	act := func(action string) {
		for _, st := range leavers {
			st.action = action
		}
	}
	if slices.ContainsFunc(s.stakes, func(peer *stake) bool { return !peer.moves() && p.live(peer) }) {
		act("release")
		return
	}
	st := leavers[0]
	mine := s.claimed() && slices.ContainsFunc(leavers, func(st *stake) bool { return st.is(manifest.Owned) })
	switch {
	case !s.present:
		act("release")
	case !mine:
		act("leave")
	case s.intact() || p.composed(s) != nil:
		s.fate = remove
		act("remove")
	case p.mergeIntoSuccessor(s, st):
		act("")
	case p.Force && s.digest != "":
		p.backUp(s, st)
		s.fate = remove
		act("remove")
	default:
		act("leave")
		p.left = append(p.left, s)
		p.warn(st, "edited", fmt.Sprintf("%s was edited since %s was installed, so it stays, and is yours now", what(s), st.name),
			"delete it yourself if you do not need it")
	}
	if s.displaced() && p.giveBack(s, st) {
		act("restore")
	}
}

// forgetDeparted lets go of each product that only the receipt lists and that has
// nothing left here, as after pulling a teammate's uninstall.
func (p *planner) forgetDeparted() {
	remains := func(st *stake) bool {
		s := st.spot
		p.look([]*spot{s})
		inherited := st.is(manifest.Owned) && slices.ContainsFunc(s.stakes, (*stake).inLock)
		return s.refusal != nil || s.displaced() || s.present && s.fate != remove && !inherited
	}
	for _, party := range p.parties {
		if !party.moving && party.locked == nil && !slices.ContainsFunc(party.stakes, remains) {
			party.moving = true
		}
	}
}

// spareNamedAssets keeps the assets that an edited thing, which stays, still names.
func (p *planner) spareNamedAssets() {
	for _, s := range p.left {
		text, err := s.read()
		if err != nil || strings.HasPrefix(s.Path, ownFolder) {
			continue
		}
		for _, owner := range s.stakes {
			for _, st := range namedAssets(owner.party, text) {
				if st.spot.fate == remove {
					st.spot.fate, st.action = stay, "leave"
					p.warn(st, "asset-kept", "stays, because "+p.Display(s.Path)+" still names it", "delete it once nothing uses it")
				}
			}
		}
	}
}

// namedAssets returns a product's stakes in the runtime and the assets that text
// names. Text that names the product's folder and no file in it may use them all.
func namedAssets(p *party, text []byte) []*stake {
	root := assetsFolder + "/" + p.name
	var runtime, named, all []*stake
	for _, st := range p.stakes {
		if st.path == surfaces.RuntimePath && bytes.Contains(text, []byte(st.path)) {
			runtime = append(runtime, st)
		}
		if rest, ok := strings.CutPrefix(st.path, root+"/"); ok && bytes.Contains(text, []byte(root)) {
			if all = append(all, st); bytes.Contains(text, []byte(path.Base(rest))) {
				named = append(named, st)
			}
		}
	}
	if named == nil {
		named = all
	}
	return append(runtime, named...)
}
