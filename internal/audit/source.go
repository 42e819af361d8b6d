package audit

import (
	"maps"
	"slices"
	"strings"

	"rigger/internal/importer"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// Source audits a product as its source has it.
func Source(p importer.Traced) Report {
	a, parts := newAuditor(p.Name, p.Origin), partsOf(p.Product)
	declared := func(line int) Place { return Place{manifest.ProductFile, line} }
	for _, s := range p.Servers {
		a.server(s, declared(s.Line))
	}
	for _, h := range p.Hooks {
		a.command("hook", h.Event, commandLine(h.Command, texts(h.Options["args"])), declared(h.Line))
	}
	if line := p.StatusLine; line != nil {
		a.command("statusline", "", line.Command, declared(line.Line))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Requires)) {
		a.find(notAudited, declared(p.Requires[name].Line), p.Name+" requires "+name+" from "+withoutSecrets(p.Requires[name].Source))
	}
	a.checkDeclared(p.Product, parts, a.checkEscapes)
	a.checkDeclared(p.Product, parts, a.checkHidden)
	for _, part := range parts {
		f := readFile(Place{part.Path, 1}, part.Data, part.Exec)
		if part.prompt != nil {
			a.prompt(f, part.prompt.Name, part.prompt.Doc)
		}
		a.file(f, part.prompt != nil || part.plugin != "" && a.pluginFile(f, part.plugin, part.rel))
	}
	return a.report()
}

// Hidden returns the findings that stop an install. It looks for no others, and so is much quicker than [Source].
func Hidden(p importer.Traced) problem.List {
	a, parts := newAuditor(p.Name, p.Origin), partsOf(p.Product)
	a.checkDeclared(p.Product, parts, a.checkHidden)
	for _, part := range parts {
		if parsed := part.prompt != nil || part.plugin != ""; mayHide(part.Data, parsed) {
			a.checkInvisible(readFile(Place{part.Path, 1}, part.Data, false), parsed)
		}
	}
	return a.report().Serious
}

// checkDeclared checks the manifest's values as they are once their escapes are read.
func (a *auditor) checkDeclared(p *manifest.Product, parts []part, check func(*passage)) {
	each := func(line int, values ...string) {
		check(valueAt(strings.Join(values, "\n"), Place{manifest.ProductFile, line}))
	}
	each(0, p.Description)
	for _, s := range p.Servers {
		each(s.Line, slices.Concat([]string{s.Command, s.Cwd, s.URL}, s.Args, slices.Sorted(maps.Values(s.Env)), slices.Sorted(maps.Values(s.Headers)))...)
	}
	for _, h := range p.Hooks {
		each(h.Line, append(texts(h.Options), h.Matcher, h.Command)...)
	}
	if line := p.StatusLine; line != nil {
		each(line.Line, line.Command)
	}
	for _, part := range parts { // a model is shown the names of files too
		check(valueAt(part.Path, Place{Path: part.Path}))
	}
}

// A part is a file that would be installed.
type part struct {
	*manifest.File
	prompt      *manifest.Prompt // if it is a command, an agent or a SKILL.md
	plugin, rel string           // the skill, if that is a plugin too, and the path below it
}

// partsOf returns the files of the parts that a product has left after only and skip, each once.
func partsOf(p *manifest.Product) (all []part) {
	seen := make(map[string]bool, len(p.Files))
	add := func(one part) {
		if !seen[one.Path] {
			seen[one.Path], all = true, append(all, one)
		}
	}
	for _, prompts := range [][]manifest.Prompt{p.Commands, p.Agents} {
		for i := range prompts {
			add(part{File: &prompts[i].File, prompt: &prompts[i]})
		}
	}
	for i := range p.Instructions { // their front matter is not installed, and no host runs their text
		add(part{File: &p.Instructions[i].File})
	}
	for _, s := range p.Skills {
		add(part{File: &s.File, prompt: &manifest.Prompt{Name: s.Name, Doc: s.Doc}})
		plugin := ""
		if slices.ContainsFunc(s.Files, func(f manifest.File) bool { return strings.EqualFold(s.Rel(f), surfaces.PluginManifest) }) {
			plugin = s.Name
		}
		for i := range s.Files {
			add(part{File: &s.Files[i], plugin: plugin, rel: s.Rel(s.Files[i])})
		}
	}
	for i := range p.Assets {
		add(part{File: &p.Assets[i]})
	}
	return all
}

// Unread returns the warning about a product that a source lists and that lives elsewhere.
func Unread(where string, names []string) *problem.Problem {
	const most = 3
	listed := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		listed += " and more"
	}
	return &problem.Problem{Code: notAudited, Path: where, Message: "lists products of other repositories: " + listed, Remedy: "to fetch and audit one, add --product NAME"}
}
