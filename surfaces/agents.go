package surfaces

import (
	"slices"
	"strings"

	"rigger/digest"
	"rigger/internal/frontmatter"
)

func (r *renderer) renderAgents() {
	for i := range r.product.Agents {
		a := &r.product.Agents[i]
		if !allows(a.Hosts, r.host.Name) {
			continue
		}
		doc := r.expandDocument(a.Doc.Without("hosts"), ownText)
		name := firstOf(doc.Text("name"), a.Name)
		if r.host.Name == gemini || r.host.Name == codex {
			name = slug(name)
		}
		if !r.take(agentSpace, name, a.File.Path) || !r.take("agent file", a.Name, a.File.Path) {
			continue
		}
		doc = withText(withText(doc, "name", name), "description", describe(doc, name))
		var content []byte
		var runs []string
		switch r.host.Name {
		case claude:
			content, runs = doc.Bytes(), promptRuns("agent "+name, a.Doc)
		case codex:
			content = r.codexAgent(doc)
		default:
			content = r.markdownAgent(doc)
		}
		r.addFile(r.in.agents+"/"+a.Name+r.host.agentSuffix, content, a.File, runs)
		r.noteTrust("agents")
	}
}

// slug returns name in lower-case letters, digits, "_" and "-".
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !isWord(string(c)) })
	if len(words) == 0 {
		return "agent-" + digest.Bytes([]byte(name)).Hex()[:6]
	}
	return strings.Join(words, "-")
}

// allowedTools returns the tools that an agent may use, and false if it may use any.
func allowedTools(doc frontmatter.Document) (names []string, limited bool) {
	names, denied := toolNames(doc.List("tools")), toolNames(doc.List("disallowedTools"))
	if f, _ := doc.Get("tools"); len(names) == 0 && f.Kind != frontmatter.KindList || slices.Contains(names, "*") {
		if len(denied) == 0 {
			return nil, false
		}
		names = nil
		for i := range tools {
			if t := &tools[i]; !t.secondary {
				names = append(names, t.claude)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(denied, name) }), true
}

// markdownAgent keeps only the keys that the host knows: one more makes Gemini CLI reject the file.
func (r *renderer) markdownAgent(doc frontmatter.Document) []byte {
	r.noteDropped(doc)
	agent := frontmatter.Document{}.With(frontmatter.Text("name", doc.Text("name")), frontmatter.Text("description", doc.Text("description")))
	if allowed, limited := allowedTools(doc); limited {
		var names []string
		for _, name := range allowed {
			if own := agentTool(r.host, name); own != "" {
				names = appendNew(names, own)
			} else {
				r.note(toolsDropped, name)
			}
		}
		agent = agent.With(frontmatter.List("tools", names...))
	}
	body := firstOf(bodyText(doc), doc.Text("description")+"\n")
	if r.host.Name == gemini {
		body = defuseTemplate(body)
	}
	return agent.WithBody([]byte(body)).Bytes()
}

// defuseTemplate breaks up each ${word}, which Gemini CLI takes for a missing
// input of the agent, and then refuses to start it.
func defuseTemplate(text string) string {
	parts := strings.Split(text, "${")
	var b strings.Builder
	b.WriteString(parts[0])
	for _, part := range parts[1:] {
		if word, _, closed := strings.Cut(part, "}"); closed && isWord(word) && !strings.Contains(word, "-") {
			b.WriteString(`$\{` + part)
		} else {
			b.WriteString("${" + part)
		}
	}
	return b.String()
}

// codexAgent has no list of tools to give, so an agent that cannot write gets the read-only sandbox.
func (r *renderer) codexAgent(doc frontmatter.Document) []byte {
	r.noteDropped(doc)
	agent := object{}.with("name", doc.Text("name")).with("description", doc.Text("description"))
	if allowed, limited := allowedTools(doc); limited {
		if slices.ContainsFunc(allowed, mayWrite) {
			r.note(toolsUnlimited, doc.Text("name"))
		} else {
			agent = agent.with("sandbox_mode", "read-only")
		}
	}
	return tomlFile(agent.with("developer_instructions", firstOf(bodyText(doc), doc.Text("description"))))
}

func mayWrite(name string) bool {
	t := findTool(name)
	return t != nil && t.writes
}
