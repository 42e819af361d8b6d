package importer

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"rigger/internal/frontmatter"
	"rigger/manifest"
)

// vacant reports whether the view has nothing at name yet. The same file may be
// found twice; another of the same name is left out.
func (d *draft) vacant(name, from string) bool {
	n := d.view.nodes[name]
	if resolved, _, _ := d.resolve(from); n != nil && n.from != resolved {
		d.drop("parts whose name an earlier one has", d.relative(from))
	}
	return n == nil
}

// addPrompt makes the source's file from a command, agent or instruction at
// name. If text is not nil, it takes the place of the file's.
func (d *draft) addPrompt(name, from string, text []byte) {
	resolved, _, err := d.resolve(from)
	if err != nil {
		d.fail(d.unreadable(from, err))
	} else if d.vacant(name, from) {
		d.view.put(name, resolved, text).respelled = text != nil
		d.prompts = append(d.prompts, name)
	}
}

func (d *draft) readPrompt(name string) (frontmatter.Document, bool) {
	data, err := d.read(name)
	return frontmatter.Parse(plainText(data)), !d.fail(err)
}

// markdownIn returns name if it is a file, and else the Markdown below it that
// is not about the folder itself.
func (d *draft) markdownIn(name string) (files []string) {
	if d.isFile(name) {
		if path.Ext(name) != ".md" {
			return nil
		}
		return []string{name}
	}
	for file := range d.walk(name, isHidden) {
		if path.Ext(file) == ".md" && !strings.EqualFold(path.Base(file), "README.md") {
			files = append(files, file)
		}
	}
	return files
}

// stem returns a prompt's file name without its endings, such as .agent.md.
func stem(name string) string {
	base := strings.TrimSuffix(path.Base(name), path.Ext(name))
	for _, kind := range []string{".agent", ".chatmode", ".prompt", ".instructions", ".context"} {
		base = strings.TrimSuffix(base, kind)
	}
	return safeName(base)
}

// safeName returns a part's name as it is, if every host takes it.
func safeName(name string) string {
	if strings.TrimFunc(name, isNameRune) != "" || manifest.CheckPath(name) != nil || !isAlphanumeric(name[0]) {
		return productName(name)
	}
	return name
}

// commandPath returns the place in the view of the command file, found in dir.
func commandPath(dir, file string) string {
	parts := []string{"commands"}
	if folders, ok := below(dir, path.Dir(file)); ok && folders != "." {
		for folder := range strings.SplitSeq(folders, "/") {
			parts = append(parts, safeName(folder))
		}
	}
	return path.Join(append(parts, stem(file)+".md")...)
}

// addCommands adds the command at name, or those below it.
func (d *draft) addCommands(name string) {
	for _, file := range d.markdownIn(name) {
		if strings.HasSuffix(file, ".prompt.md") {
			d.addCopilotPrompt(commandPath(name, file), file)
		} else {
			d.addPrompt(commandPath(name, file), file, nil)
		}
	}
}

// addAgents adds the agent at name, or those below it.
func (d *draft) addAgents(name string, expected dialect) {
	for _, file := range d.markdownIn(name) {
		written := expected
		if strings.HasSuffix(file, ".agent.md") || strings.HasSuffix(file, ".chatmode.md") {
			written = copilot
		}
		doc, ok := d.readPrompt(file)
		switch {
		case !ok:
		case doc.Text("kind") == "remote":
			d.drop("remote agents", stem(file))
		case written == claude:
			d.addPrompt("agents/"+stem(file)+".md", file, nil)
			d.unprefixed[cmp.Or(doc.Text("name"), stem(file))] = true
		default:
			d.addPrompt("agents/"+stem(file)+".md", file, d.claudeAgent(doc, stem(file)).Bytes())
		}
	}
}

// claudeAgent respells an agent of Copilot or Gemini CLI as Claude Code's.
func (d *draft) claudeAgent(doc frontmatter.Document, fileName string) frontmatter.Document {
	// Copilot's name is a title, and the file's name is the one to invoke.
	title, name := doc.Text("name"), doc.Text("name")
	if name == "" || safeName(name) != strings.ToLower(name) {
		name = productName(fileName)
	}
	d.unprefixed[name] = true
	agent := frontmatter.Document{}.WithBody(doc.Body()).With(
		frontmatter.Text("name", name),
		frontmatter.Text("description", cmp.Or(doc.Text("description"), title, name)))
	for _, f := range doc.Fields() {
		switch f.Key {
		case "name", "description", "display_name", "kind", "target":
		case "tools":
			if tools := doc.List("tools"); !slices.Contains(tools, "*") && (f.Kind != frontmatter.KindText || f.Text != "") {
				agent = agent.With(frontmatter.List("tools", d.agentTools(tools)...))
			}
		case "model":
			if isClaudeModel(f.Text) {
				agent = agent.With(f)
			} else {
				d.drop("models that only one host has", doc.List("model")...)
			}
		case "mcp-servers", "mcp_servers":
			d.drop("the servers inside agents", name)
		case "color", "skills", "disallowedTools", "hosts":
			agent = agent.With(f)
		default:
			d.drop("settings of agents", f.Key)
		}
	}
	return agent
}

func isClaudeModel(model string) bool {
	return slices.Contains([]string{"inherit", "haiku", "sonnet", "opus"}, model)
}

func (d *draft) agentTools(foreign []string) (tools []string) {
	for _, name := range foreign {
		known := claudeTools(name)
		if known == nil {
			d.drop("tools that only one host has", name)
		}
		tools = appendNew(tools, known...)
	}
	if tools == nil {
		return []string{"Read"} // an empty list could be taken for no limit
	}
	return tools
}

// translatePrompts respells what the prompts say about the package itself. It
// comes last, when the names of all parts are known.
func (d *draft) translatePrompts() {
	for _, name := range d.prompts {
		n := d.view.nodes[name]
		data := n.data
		if data == nil {
			var err error
			if data, err = d.read(n.from); d.fail(err) {
				continue
			}
		}
		text := plainText(data)
		if changed := []byte(d.localNames(d.inPrompt(string(text)))); !bytes.Equal(changed, text) {
			n.data = changed
		}
	}
}
