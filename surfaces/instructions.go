package surfaces

import (
	"strings"

	"rigger/digest"
	"rigger/internal/edit"
	"rigger/internal/frontmatter"
	"rigger/manifest"
)

func (r *renderer) renderInstructions() {
	for i := range r.product.Instructions {
		in := &r.product.Instructions[i]
		if !allows(in.Hosts, r.host.Name) {
			continue
		}
		text := r.expandProse(bodyText(in.Doc), sharedText)
		if text == "" || !r.take("instruction", in.Name, in.File.Path) {
			continue
		}
		if len(in.Paths) > 0 && r.in.rules != "" {
			r.addFile(r.rulePath(r.host, in), r.pathRule(in.Paths, text), in.File, nil)
			continue
		}
		if len(in.Paths) > 0 {
			text = "When working on files that match `" + strings.Join(in.Paths, "`, `") + "`:\n\n" + text
		}
		path, isBlock := r.instructionPlace(r.host, in)
		if !isBlock {
			r.addFile(path, frontmatter.Document{}.WithBody([]byte(text)).Bytes(), in.File, nil)
			continue
		}
		content := []byte(edit.CloseFence(text))
		r.add(Claim{
			Address: manifest.Address{Kind: manifest.KindBlock, Path: path, Key: []string{r.product.Name + "/" + in.Name}},
			Content: content, Digest: digest.File(content),
		})
	}
}

func (r *renderer) rulePath(h *Host, in *manifest.Prompt) string {
	return h.in(r.User).rules + "/" + r.product.Name + "-" + in.Name + h.ruleSuffix()
}

func (r *renderer) pathRule(paths []string, text string) []byte {
	field := frontmatter.List("paths", paths...)
	if r.host.Name == copilot {
		field = frontmatter.Text("applyTo", strings.Join(paths, ","))
	}
	return frontmatter.Document{}.With(field).WithBody([]byte(text)).Bytes()
}

// instructionPlace returns where h gets an instruction that always applies: in
// its own file, unless that would turn another off or say the same thing twice.
func (r *renderer) instructionPlace(h *Host, in *manifest.Prompt) (path string, isBlock bool) {
	switch {
	case r.User:
	case h.Name == claude && r.has(layoutClaudeFolder):
		return claudeFolderInstructions, true
	case h.Name == claude && r.has(layoutAgentsMD) && r.serves(codex, in.Hosts):
		return "AGENTS.md", true
	case h.Name == claude && (r.has(layoutAgentsMD) || r.has(layoutClaudeLocal)):
		return r.rulePath(h, in), false
	case h.Name == copilot:
		for _, name := range [...]string{codex, claude, gemini} {
			if !r.serves(name, in.Hosts) {
				continue
			}
			if path, isBlock := r.instructionPlace(hostNamed(name), in); path != claudeFolderInstructions {
				return path, isBlock
			}
		}
	}
	return h.in(r.User).instructions, true
}
