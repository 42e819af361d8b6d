package audit

import (
	"encoding/json"
	"path"
	"strings"

	"rigger/internal/frontmatter"
	"rigger/manifest"
	"rigger/surfaces"
)

// A Claim is one thing of an installed product, with what a host finds there.
type Claim struct {
	manifest.Address
	Exec    bool
	Content []byte // a file's bytes, a block's text, or a value as JSON
	Shared  []byte // the whole file that holds a block or a value, to find its line
}

// Installed audits a product as hosts read it, edits and all. display words a claim's path.
func Installed(product string, claims []Claim, display func(path string) string) Report {
	a := newAuditor(product, func(path string, line int) (string, int) { return display(path), line })
	plugins := map[string]bool{}
	for _, c := range claims {
		if folder, rel := inSkill(c.Address); strings.EqualFold(rel, surfaces.PluginManifest) {
			plugins[folder] = true
		}
	}
	for _, c := range claims {
		a.checkHidden(valueAt(c.Path, Place{Path: c.Path}))
		switch c.Kind {
		case manifest.KindFile:
			f := readFile(Place{c.Path, 1}, c.Content, c.Exec)
			a.file(f, a.hostFile(f, c.Address, plugins))
		case manifest.KindBlock:
			start := c.placeOf("rigger:begin " + c.Key[0] + " ")
			if start.Line > 0 {
				start.Line++
			}
			a.file(readFile(start, c.Content, false), false)
		default:
			a.value(c)
		}
	}
	return a.report()
}

func (c Claim) placeOf(text string) Place {
	shared := file{passage: passage{text: string(c.Shared), start: Place{c.Path, 1}}}
	if !strings.Contains(shared.text, text) {
		return Place{Path: c.Path}
	}
	return shared.placeOf(text)
}

func (a *auditor) value(c Claim) {
	var value any
	if json.Unmarshal(c.Content, &value) != nil {
		return
	}
	at := c.placeOf(c.Key[len(c.Key)-1])
	for _, text := range texts(value) {
		a.checkHidden(valueAt(text, at))
		a.checkEscapes(valueAt(text, at))
	}
	a.settings(value, c.Key, func(string) Place { return at })
}

// hostFile audits what a host would run of a file, and reports whether a host parses it.
func (a *auditor) hostFile(f *file, address manifest.Address, plugins map[string]bool) bool {
	name := strings.TrimSuffix(path.Base(address.Path), path.Ext(address.Path))
	switch folder, rel := inSkill(address); {
	case rel == "SKILL.md":
		a.prompt(f, path.Base(folder), frontmatter.Parse([]byte(f.text)))
		return true
	case folder != "":
		return plugins[folder] && a.pluginFile(f, path.Base(folder), rel)
	}
	switch feature := surfaces.Feature(address); {
	case feature == "hooks":
		a.settings(f.decoded(), nil, f.placeOf)
	case feature != "commands" && feature != "agents":
		return false
	case f.extension() == ".md":
		a.prompt(f, name, frontmatter.Parse([]byte(f.text)))
	default:
		a.checkSuggestions(&f.passage, false, nil)
		for _, command := range surfaces.GeminiShell(textTable(f.decoded())["prompt"]) {
			a.command("inline-shell", name, command, f.placeOf(command))
		}
	}
	return true
}

// inSkill splits the path of a skill's file, .HOST/skills/NAME/REL, after the name.
func inSkill(a manifest.Address) (folder, rel string) {
	if surfaces.Feature(a) != "skills" {
		return "", ""
	}
	parts := strings.SplitN(a.Path, "/", 4)
	return path.Join(parts[:3]...), parts[3]
}
