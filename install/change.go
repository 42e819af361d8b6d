package install

import (
	"bytes"
	"slices"
	"strings"

	"rigger/digest"
	"rigger/internal/edit"
	"rigger/surfaces"
)

// changeFiles turns the fates of whole files into steps. Removals come first, as
// they may make room.
func (p *planner) changeFiles() {
	for _, s := range p.spots {
		if s.doc == nil && s.fate == remove {
			p.tx.remove(s.at, s.digest, s.phase(phaseOldAssets, phaseOldFiles))
		}
	}
	for _, s := range p.spots {
		if s.doc != nil || s.fate != write && s.fate != restore {
			continue
		}
		if doc := p.documentAt[spotKey{dir: s.at.dir, name: s.at.name}]; doc != nil {
			p.refuse(s.stakes[0], "collision", "is the same file as "+p.Display(doc.at.path)+", through a link", "remove the link")
		}
		file := newFile{data: s.content, perm: 0o666, model: p.models[s]}
		if s.fate == restore {
			file.digest = digest.File(s.content)
		} else {
			file.digest, file.setExec = s.source.want.Digest, true
			if s.source.standing.Merged != "" {
				file.digest = s.source.standing.Merged
			}
			if s.source.want.Exec {
				file.perm = 0o777
			}
		}
		p.tx.put(s.at, s.digest, file, s.phase(phaseAssets, phaseFiles))
	}
}

// phase picks one phase for a product's assets and the runtime, and another for any other file.
func (s *spot) phase(ofAssets, ofFiles phase) phase {
	if strings.HasPrefix(s.Path, ownFolder+"/") {
		return ofAssets
	}
	return ofFiles
}

// changeDocuments edits each shared file that has a changed or a departing claim.
func (p *planner) changeDocuments() {
	touched := func(s *spot) bool {
		return s.fate != stay || slices.ContainsFunc(s.stakes, (*stake).leaves)
	}
	refused := func(s *spot) bool {
		return len(p.problems) > 0 && (s.refusal != nil || s.fate == write && s.content == nil)
	}
	for _, doc := range p.documents {
		if !slices.ContainsFunc(doc.spots, touched) || slices.ContainsFunc(doc.spots, refused) || !p.check(doc.edit()) {
			continue
		}
		p.warnOfShiftedTrust(doc)
		text, err := doc.finish()
		if !p.check(err) {
			continue
		}
		switch {
		case !doc.created.File || len(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))) > 0:
			text = append([]byte{}, text...)
		case !doc.linked:
			text = nil
		case formatOf(doc.at.path) == edit.JSON: // the link must not dangle, and hosts reject an empty file
			text = []byte("{}\n")
		default:
			text = []byte{}
		}
		p.changeShared(recordFile{doc.at, doc.src}, text, phaseShared)
	}
}

// changeShared gives a file that may be a link new text, or removes it for nil.
func (p *planner) changeShared(file recordFile, text []byte, phase phase) {
	if (text == nil) == (file.data == nil) && bytes.Equal(text, file.data) {
		return
	}
	var old digest.Digest
	if file.data != nil {
		old = digest.File(file.data)
	}
	if text == nil {
		p.tx.remove(file.place, old, phase)
		return
	}
	next := newFile{data: text, digest: digest.File(text), perm: 0o666}
	if file.path == claudeState {
		next.perm = 0o600 // the host will keep credentials in it
	}
	p.tx.put(file.place, old, next, phase)
}

// Edits returns each existing file that the plan rewrites, and each shared file
// that it makes or removes.
func (p *Plan) Edits() []Edit {
	var edits []Edit
	for _, st := range p.tx.steps {
		for _, file := range st.files {
			if file.phase == phaseShared || file.phase == phaseWanted || file.phase <= phaseFiles && st.Old != "" && file.path != surfaces.RuntimePath {
				edits = append(edits, Edit{file.path, st.oldText(), file.data})
			}
		}
		if st.New == "" && (st.phase == phaseShared || st.phase == phaseWanted) {
			edits = append(edits, Edit{st.Path, st.oldText(), nil})
		}
	}
	return edits
}

func (st *step) oldText() []byte {
	if st.Old == "" {
		return nil
	}
	data, _ := readLimited(st.target)
	return data
}
