package importer

import (
	"path"
	"strings"
)

// looseOffer offers a folder that has no manifest, by the names of what is in it.
func (t *tree) looseOffer(dir, name string, read func(*draft)) (Offer, bool) {
	probe, format := t.probe(dir, read), "skills"
	switch {
	case probe == nil:
		return Offer{}, false
	case probe.plugin != "":
		format = "Claude Code plugin"
	case len(probe.hooks) > 0 || len(probe.prompts) > probe.skillCount():
		format = "Copilot files"
	}
	return t.offer(dir, format, nil, name, read), true
}

// hookOffers offers each folder in dir that is one of Copilot's hooks.
func (t *tree) hookOffers(dir string) (offers []Offer) {
	entries, _ := t.list(dir) // a folder that cannot be read offers nothing
	for _, e := range entries {
		if isHidden(e.name) || !t.isFile(path.Join(e.name, "hooks.json")) || t.isSkill(e.name) {
			continue
		}
		if o, ok := t.looseOffer(e.name, path.Base(e.name), (*draft).readConventional); ok {
			offers = append(offers, o)
		}
	}
	return offers
}

// probe returns the draft that read makes of dir, or nil if it finds nothing there.
func (t *tree) probe(dir string, read func(*draft)) *draft {
	d := t.newDraft(dir, "probe")
	if read(d); d.isEmpty() && len(d.problems) == 0 {
		return nil
	}
	return d
}

func (d *draft) skillCount() int {
	if skills := d.view.nodes["skills"]; skills != nil {
		return len(skills.children)
	}
	return 0
}

// readConventional reads the folders that have a meaning by their names.
func (d *draft) readConventional() {
	if d.looksLikePlugin() {
		d.readPlugin(plugin{})
	}
	d.relativeHooks = true
	d.addSkills(path.Join(d.dir, "skills"))
	d.addCopilotFiles(d.dir)
	if hooks := d.firstOf(d.dir, "hooks.json"); hooks != "" && d.plugin == "" {
		d.addBestHooks([]string{hooks}, copilot)
	}
	for _, e := range d.entries(path.Join(d.dir, "hooks")) {
		if d.isFile(path.Join(e.name, "hooks.json")) {
			d.drop("hooks in folders of their own, each of which installs as a source", d.relative(e.name))
		}
	}
}

// looksLikePlugin reports whether the folder has parts in Claude Code's forms.
// A plugin needs no manifest.
func (d *draft) looksLikePlugin() bool {
	for _, folder := range []string{"commands", "agents"} {
		for _, name := range d.markdownIn(path.Join(d.dir, folder)) {
			if path.Ext(strings.TrimSuffix(name, ".md")) == "" {
				return true
			}
		}
	}
	// Beside skills alone, an .mcp.json is for working on the repository.
	return d.exists(path.Join(d.dir, "hooks/hooks.json")) ||
		d.exists(path.Join(d.dir, ".mcp.json")) && len(d.findSkills(d.dir, skillDepth)) == 0 && d.firstOf(d.dir, ".github", ".claude") == ""
}

// readScattered reads skills wherever they lie.
func (d *draft) readScattered() { d.addSkills(d.dir) }

// readHostFolders reads what a repository keeps for its own use. It is offered
// only if there is nothing else.
func (d *draft) readHostFolders() {
	for _, host := range []string{".agents", ".claude", ".github", ".gemini", ".codex"} {
		d.addSkills(path.Join(d.dir, host, "skills"))
	}
	github := path.Join(d.dir, ".github")
	d.addCopilotFiles(github)
	d.addAgents(path.Join(github, "agents"), copilot)
	d.relativeHooks = true
	d.addHookFolder(path.Join(github, "hooks"), copilot)
}
