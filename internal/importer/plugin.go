package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rigger/internal/frontmatter"
)

// pluginManifests lists where a plugin's manifest may be. One plugin often has
// several, and the first is the one to believe.
func pluginManifests() []string {
	return []string{
		".claude-plugin/plugin.json", "plugin.json", ".plugin/plugin.json", ".github/plugin/plugin.json",
		".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", ".kimi-plugin/plugin.json",
	}
}

// A plugin is what a manifest and a marketplace's entry say of one; either may be empty.
type plugin struct {
	manifest, entry document
	shared          bool // its folder is the marketplace's, which other entries have too
}

func (t *tree) pluginOffer(dir, name, fallback string) (Offer, error) {
	doc, err := t.readJSON(name)
	return t.offer(dir, pluginFormat(name), doc.object, fallback, func(d *draft) { d.readPlugin(plugin{manifest: doc}) }), err
}

func pluginFormat(manifest string) string {
	switch path.Base(path.Dir(manifest)) {
	case ".claude-plugin":
		return "Claude Code plugin"
	case ".codex-plugin", "plugins":
		return "Codex plugin"
	case ".cursor-plugin":
		return "Cursor plugin"
	case ".kimi-plugin":
		return "Kimi plugin"
	}
	return "Copilot plugin"
}

// lists returns the objects that may list the plugin's parts. The open plugin
// format keeps them under vendors' keys.
func (p plugin) lists() []document {
	lists := []document{p.manifest}
	vendors := p.manifest.object.object("extensions")
	for _, vendor := range vendors.keys() {
		lists = append(lists, document{vendors.object(vendor), p.manifest.path, p.manifest.source})
	}
	return append(lists, p.entry)
}

func (p plugin) names(key string) bool {
	return slices.ContainsFunc(p.lists(), func(list document) bool { return list.has(key) })
}

// usual reports whether the parts of one kind are also looked for in their usual place.
func (p plugin) usual(key string) bool {
	switch {
	case p.shared && slices.ContainsFunc([]string{"skills", "commands", "agents"}, p.entry.has):
		return !p.entry.has(key) && p.entry.object["strict"] != false
	case key == "skills":
		return !p.entry.has(key) || p.entry.object["strict"] != false
	}
	return key == "mcpServers" || !p.names(key)
}

// dialect is the one to assume for hooks that give none away.
func (p plugin) dialect() dialect {
	switch pluginFormat(p.manifest.path) {
	case "Cursor plugin":
		return cursor
	case "Copilot plugin":
		if p.manifest.path != "" {
			return copilot
		}
	}
	return claude
}

func (d *draft) readPlugin(p plugin) {
	d.plugin = cmp.Or(p.manifest.text("name"), p.entry.text("name"), d.name)
	d.namespace = productName(d.plugin)
	d.bareVariables = p.dialect() == copilot
	d.eachPart(p, "skills", d.addSkills)
	if d.isEmpty() && p.usual("skills") && d.isSkill(d.dir) {
		d.addSkill(d.dir)
	}
	d.eachPart(p, "agents", func(name string) { d.addAgents(name, claude) })
	d.addPluginCommands(p)
	for _, key := range []string{"instructions", "prompts"} {
		for _, name := range d.listed(p, key) {
			for _, file := range d.markdownIn(name) {
				d.addCopilotFile(file)
			}
		}
	}
	d.addPluginHooks(p)
	d.addPluginServers(p)
	d.addGeminiTwin(p)
	d.dropPluginExtras(p)
}

// eachPart calls add for each file or folder that holds the parts of one kind.
func (d *draft) eachPart(p plugin, key string, add func(name string)) {
	if p.usual(key) {
		add(path.Join(d.dir, key))
	}
	for _, name := range d.listed(p, key) {
		add(name)
	}
}

// listed returns the paths that the plugin lists under key, as far as they exist.
func (d *draft) listed(p plugin, key string) (names []string) {
	for _, list := range p.lists() {
		for _, typed := range list.texts(key) {
			if name := d.findListed(p, list, typed); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// findListed returns the file that a path in one of the plugin's lists means, or "".
func (d *draft) findListed(p plugin, list document, typed string) string {
	for dir := d.dir; ; dir = path.Dir(dir) {
		name, err := d.locate(list, dir, typed)
		if d.fail(err) {
			return ""
		}
		spellings := []string{name}
		if bare, ok := strings.CutSuffix(name, ".md"); ok {
			spellings = append(spellings, bare+".agent.md", bare+".prompt.md", bare+".instructions.md")
		}
		if found := d.firstOf(".", spellings...); found != "" {
			return found
		}
		// Collections for Copilot list what a build copies in from the top of the repository.
		if dir == "." || p.dialect() != copilot {
			d.note(missing(), typed)
			return ""
		}
	}
}

func (d *draft) addPluginCommands(p plugin) {
	d.eachPart(p, "commands", d.addCommands)
	for _, list := range p.lists() {
		named := list.object.object("commands")
		for _, name := range named.keys() {
			command, to := named.object(name), "commands/"+safeName(name)+".md"
			if content := command.text("content"); content != "" {
				doc := frontmatter.Parse([]byte(content))
				if description := command.text("description"); description != "" {
					doc = doc.With(frontmatter.Text("description", description))
				}
				d.addPrompt(to, list.path, doc.Bytes())
			} else if file := d.findListed(p, list, cmp.Or(command.text("source"), to)); file != "" {
				d.addPrompt(to, file, nil)
			}
		}
	}
}

// addPluginHooks adds the hooks that the plugin names, and else the one file
// that serves best of those that lie in its folder.
func (d *draft) addPluginHooks(p plugin) {
	usual := d.firstOf(d.dir, "hooks/hooks.json", "hooks.json")
	if p.usual("hooks") {
		files := slices.DeleteFunc(d.filesIn(path.Join(d.dir, "hooks"), ".json"), func(name string) bool {
			return !strings.Contains(path.Base(name), "hooks") || name == usual
		})
		if usual != "" {
			files = slices.Insert(files, 0, usual)
		}
		d.addBestHooks(files, p.dialect())
		return
	}
	files := d.listed(p, "hooks")
	if len(files) > 0 && usual != "" && p.dialect() == claude {
		// Claude Code adds the usual file, unless it is only there for another tool.
		if f, ok := d.readHookFile(usual, claude); ok && f.dialect == claude {
			d.addHooks(f)
		}
	}
	for _, name := range files {
		if d.isDir(name) {
			d.addHookFolder(name, p.dialect())
		} else {
			d.addBestHooks([]string{name}, p.dialect())
		}
	}
	for _, list := range p.lists() {
		for _, inline := range list.objects("hooks") {
			d.addHooks(newHookFile(list, inline, p.dialect()))
		}
	}
}

func (d *draft) addPluginServers(p plugin) {
	if name := d.firstOf(d.dir, ".mcp.json", "mcp.json"); name != "" && p.usual("mcpServers") {
		d.addServerFile(name)
	}
	for _, list := range p.lists() {
		for _, typed := range list.texts("mcpServers") {
			if strings.Contains(typed, "://") || path.Ext(typed) == ".mcpb" || path.Ext(typed) == ".dxt" {
				d.drop("bundled servers", path.Base(typed))
			} else if name := d.findListed(p, list, typed); name != "" {
				d.addServerFile(name)
			}
		}
		for _, inline := range list.objects("mcpServers") {
			d.addServers(list, inline)
		}
	}
}

// addGeminiTwin adds what a plugin that is an extension too has only for Gemini CLI.
func (d *draft) addGeminiTwin(p plugin) {
	name := d.firstOf(d.dir, geminiManifest)
	if name == "" || !p.usual("skills") {
		return
	}
	doc, err := d.readJSON(name)
	if d.fail(err) {
		return
	}
	d.addContext(doc, "gemini")
	if d.view.nodes["commands"] == nil {
		if d.addGeminiCommands(path.Join(d.dir, "commands")); d.view.nodes["commands"] != nil {
			d.namespace = "" // their folders are their namespaces
		}
	}
}

func (d *draft) dropPluginExtras(p plugin) {
	for _, extra := range []struct{ kind, key, file string }{
		{"language servers", "lspServers", ".lsp.json"},
		{"output styles", "outputStyles", "output-styles"},
		{"themes", "themes", "themes"},
		{"monitors", "monitors", "monitors"},
		{"channels", "channels", ""},
		{"app connectors", "apps", ".app.json"},
		{"Cursor rules", "rules", ""},
		{"dependencies on other plugins", "dependencies", ""},
		{"Copilot extensions", "extensions", ""},
		{"workflows run by name", "workflows", "workflows"},
		{"the plugin's own settings", "settings", "settings.json"},
		{"programs on the PATH", "", "bin"},
	} {
		for _, list := range p.lists() {
			d.drop(extra.kind, list.texts(extra.key)...)
			if inner := list.object.object(extra.key); extra.key != "extensions" {
				d.drop(extra.kind, inner.keys()...)
			}
			if _, isList := list.object[extra.key].([]any); isList {
				for _, item := range list.objects(extra.key) {
					d.drop(extra.kind, cmp.Or(item.text("name", "server"), extra.key))
				}
			}
		}
		if extra.file != "" && p.usual("agents") && d.exists(path.Join(d.dir, extra.file)) {
			d.drop(extra.kind, extra.file)
		}
	}
}
