package surfaces

import (
	"slices"
	"strings"
	"unicode/utf16"

	"rigger/digest"
	"rigger/internal/frontmatter"
	"rigger/manifest"
)

// Codex and Copilot reject a skill that is over these, counted in UTF-16 at worst.
const (
	maxSkillName   = 64
	maxDescription = 1024
)

// Codex ignores disable-model-invocation, and reads this file in the skill instead.
const (
	codexPolicyFile = "agents/openai.yaml"
	codexPolicy     = "policy:\n  allow_implicit_invocation: false\n"
)

// PluginManifest is the file that makes a skill's folder a plugin, which Claude Code loads by itself.
const PluginManifest = ".claude-plugin/plugin.json"

// A preparedSkill has the SKILL.md that every host gets. It is the same for all,
// because people link their skill folders to each other.
type preparedSkill struct {
	*manifest.Skill
	invoked   string // the name in its front matter
	content   []byte
	digest    digest.Digest
	shortened bool
	hasShell  bool
	usesBin   bool
}

func (r *renderer) prepareSkill(s *manifest.Skill) preparedSkill {
	doc := r.expandDocument(s.Doc, sharedText)
	doc, shortened := withSkillFields(doc, firstOf(doc.Text("name"), s.Name))
	content := doc.Bytes()
	return preparedSkill{
		Skill: s, invoked: doc.Text("name"), content: content, digest: fileDigest(content, s.File), shortened: shortened,
		hasShell: len(InlineShell(s.Doc)) > 0, usesBin: contains(s.File.Data, binPlaceholder),
	}
}

// withSkillFields gives doc a name and a description that every host accepts.
func withSkillFields(doc frontmatter.Document, name string) (_ frontmatter.Document, shortened bool) {
	description := describe(doc, name)
	fitName, fitDescription := skillName(name), shorten(description, maxDescription)
	doc = withText(withText(doc, "name", fitName), "description", fitDescription)
	return doc, fitName != name || fitDescription != description
}

// skillName returns name within the limit. A cut one ends in a hash, to stay distinct.
func skillName(name string) string {
	if cut(name, maxSkillName) == name {
		return name
	}
	const hashed = 6
	return cut(name, maxSkillName-hashed-1) + "-" + digest.Bytes([]byte(name)).Hex()[:hashed]
}

func shorten(text string, limit int) string {
	if cut(text, limit) == text {
		return text
	}
	return strings.TrimSpace(cut(text, limit-1)) + "…"
}

// cut returns the start of text that fits in limit UTF-16 units.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i, c := range text {
		if limit -= utf16.RuneLen(c); limit < 0 {
			return text[:i]
		}
	}
	return text
}

func (r *renderer) renderSkills() {
	for i := range r.product.Skills {
		if i == len(r.skills) {
			r.skills = append(r.skills, r.prepareSkill(&r.product.Skills[i]))
		}
		s := &r.skills[i]
		if r.take(commandSpace, r.host.skillInvoked(s.Name, s.invoked), s.Dir) {
			r.renderSkill(s)
		}
	}
}

// skillInvoked returns the name by which h knows a skill.
func (h *Host) skillInvoked(folder, declared string) string {
	switch {
	case h.Name == claude || declared == "":
		return folder
	case h.Name == gemini:
		return strings.ReplaceAll(declared, ":", "-")
	case h.Name == copilot:
		return strings.ReplaceAll(declared, " ", "-")
	}
	return declared
}

func (r *renderer) renderSkill(s *preparedSkill) {
	folder := r.in.skills + "/" + s.Name + "/"
	for _, f := range s.Files {
		rel := s.Rel(f)
		c := Claim{Address: fileAt(folder + rel), Content: f.Data, Exec: f.Exec, Digest: f.Digest}
		switch {
		case f.Path == s.File.Path:
			c.Content, c.Digest, c.Runs = s.content, s.digest, promptRuns("/"+s.Name, s.Doc)
		case r.host.Name == claude && rel == PluginManifest:
			c.Runs = []string{"plugin inside skill " + s.Name}
		}
		r.add(c)
	}
	if s.usesBin && r.User {
		r.needRuntime()
	}
	if s.Doc.Bool(userOnlyKey) {
		r.keepFromModel(s, folder)
	}
	if s.shortened && r.host.commandForm.isSkill() {
		r.note(textShortened, s.Name)
	}
	if r.host.Name != claude {
		r.noteDropped(s.Doc)
		if s.hasShell {
			r.note(shellNotRun, s.Name)
		}
	}
	r.noteTrust("skills")
}

func (r *renderer) keepFromModel(s *preparedSkill, folder string) {
	switch r.host.Name {
	case gemini:
		r.note(alwaysInvocable, s.Name)
	case codex:
		own := slices.IndexFunc(s.Files, func(f manifest.File) bool { return strings.EqualFold(s.Rel(f), codexPolicyFile) })
		if own < 0 {
			r.addFile(folder+codexPolicyFile, []byte(codexPolicy), s.File, nil)
		} else if !contains(s.Files[own].Data, "allow_implicit_invocation") {
			r.note(alwaysInvocable, s.Name)
		}
	}
}
