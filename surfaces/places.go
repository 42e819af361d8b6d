package surfaces

import (
	"path"
	"strings"

	"rigger/internal/edit"
	"rigger/internal/frontmatter"
	"rigger/internal/problem"
	"rigger/manifest"
)

// Permitted reports whether a claim may have this address: a lock can come from
// a stranger, and must not be able to name just any file or key.
func Permitted(user bool, a manifest.Address) bool {
	return featureIn(user, a) != "" && manifest.CheckPath(a.Path) == nil
}

// PermittedFile reports whether some permitted claim, of any kind, can have this path.
func PermittedFile(user bool, path string) bool {
	known := fileFeature(user, path) != "" || holdsBlocks(user, path)
	for i := 0; i < len(hosts) && !known; i++ {
		h := &hosts[i]
		known = h.holdsServers(user, path) || h.holdsHooks(user, path) || path == h.in(user).status
	}
	return known && manifest.CheckPath(path) == nil
}

// Feature names what a claim is part of: "instructions", "commands", "skills",
// "agents", "mcp", "hooks", "statusline", "assets" or "runtime". A command that
// is rendered as a skill is "skills". It is "" for a place that no claim may have.
func Feature(a manifest.Address) string {
	if feature := featureIn(false, a); feature != "" {
		return feature
	}
	return featureIn(true, a)
}

// Provides reports whether a claim gives a host a feature. Hooks and servers may
// also come in a prompt's front matter, or with a plugin inside a skill's folder.
// content is called only for a prompt.
func Provides(a manifest.Address, feature string, content func() []byte) bool {
	own, name := Feature(a), strings.ToLower(a.Path)
	switch {
	case own == feature:
		return true
	case feature != "hooks" && feature != "mcp":
		return false
	case own == "skills" && strings.HasSuffix(name, "/"+PluginManifest):
		return strings.HasPrefix(name, ".claude/")
	case own == "skills" && strings.HasSuffix(name, "/skill.md"), (own == "commands" || own == "agents") && strings.HasSuffix(name, ".md"):
		key := feature
		if feature == "mcp" {
			key = "mcpServers"
		}
		doc := frontmatter.Parse(content())
		field, declared := doc.Get(key)
		return declared && (field.Kind == frontmatter.KindNested || doc.Text(key) != "")
	}
	return false
}

func featureIn(user bool, a manifest.Address) string {
	switch a.Kind {
	case manifest.KindFile:
		if len(a.Key) == 0 {
			return fileFeature(user, a.Path)
		}
	case manifest.KindBlock:
		if len(a.Key) == 1 && isBlockID(a.Key[0]) && holdsBlocks(user, a.Path) {
			return "instructions"
		}
	case manifest.KindEntry, manifest.KindMember:
		for i := range hosts {
			if feature := hosts[i].settingFeature(user, a); feature != "" {
				return feature
			}
		}
	}
	return ""
}

func (h *Host) settingFeature(user bool, a manifest.Address) string {
	under := func(key string) bool { return len(a.Key) == 2 && a.Key[0] == key && a.Key[1] != "" }
	switch {
	case a.Path == "":
	case a.Kind == manifest.KindMember:
		if under("hooks") && h.holdsHooks(user, a.Path) {
			return "hooks"
		}
	case under(h.serversKey) && h.holdsServers(user, a.Path):
		return "mcp"
	case len(a.Key) == 1 && a.Key[0] == "statusLine" && a.Path == h.in(user).status:
		return "statusline"
	}
	return ""
}

func fileFeature(user bool, path string) string {
	if user && path == RuntimePath {
		return "runtime"
	}
	if inSubfolder(productsFolder, path) {
		return "assets"
	}
	for i := range hosts {
		h := &hosts[i]
		in := h.in(user)
		switch {
		case inSubfolder(in.skills, path), h.commandForm.isSkill() && inSubfolder(in.commands, path):
			return "skills"
		case !h.commandForm.isSkill() && stem(in.commands, path, h.commandSuffix()) != "":
			return "commands"
		case isChild(in.agents, path, h.agentSuffix):
			return "agents"
		case isChild(in.rules, path, h.ruleSuffix()):
			return "instructions"
		case h.ownsHookFile && isChild(in.hooks, path, ".json"):
			return "hooks"
		}
	}
	return ""
}

func holdsBlocks(user bool, path string) bool {
	for i := range hosts {
		if path == hosts[i].in(user).instructions {
			return true
		}
	}
	return !user && path == claudeFolderInstructions
}

func (h *Host) holdsServers(user bool, path string) bool {
	return path == h.in(user).servers || !user && h.Name == copilot && path == githubServers
}

func (h *Host) holdsHooks(user bool, path string) bool {
	return !h.ownsHookFile && path == h.in(user).hooks
}

func (h *Host) commandSuffix() string {
	if h.commandForm == tomlCommand {
		return ".toml"
	}
	return ".md"
}

func (h *Host) ruleSuffix() string {
	if h.Name == copilot {
		return ".instructions.md"
	}
	return ".md"
}

func isBlockID(id string) bool {
	product, name, _ := strings.Cut(id, "/")
	return name != "" && manifest.ValidName(product)
}

// stem returns path without its folder and suffix, or "" if it lacks either.
func stem(folder, path, suffix string) string {
	n := len(folder)
	if n == 0 || len(path) <= n+len(suffix) || path[n] != '/' || path[:n] != folder || !strings.HasSuffix(path, suffix) {
		return ""
	}
	return path[n+1 : len(path)-len(suffix)]
}

func isChild(folder, path, suffix string) bool {
	name := stem(folder, path, suffix)
	return name != "" && !strings.Contains(name, "/")
}

func inSubfolder(folder, path string) bool { return strings.Contains(stem(folder, path, ""), "/") }

// Rejects returns a warning for each host that reads the settings file at
// name and would refuse the form that it has.
func Rejects(user bool, name string, d edit.Dialect) []*problem.Problem {
	var warnings []*problem.Problem
	for i := range hosts {
		h := &hosts[i]
		if !h.holdsServers(user, name) && !h.holdsHooks(user, name) {
			continue
		}
		if forms := Refused(h.Name, user, name, d); forms != "" {
			warnings = append(warnings, &problem.Problem{
				Code: "host-rejects-file", Path: name, Host: h.Name,
				Message: h.Title + " does not load this file, because it has " + forms, Remedy: "save it without " + forms,
			})
		}
	}
	return warnings
}

// Refused words those of a file's forms for which a host refuses it, or returns "".
func Refused(host string, user bool, name string, d edit.Dialect) string {
	refused := hostNamed(host).refuses(user, name)
	var forms []string
	if d.Comments && refused.Comments {
		forms = append(forms, "comments")
	}
	if d.TrailingCommas && refused.TrailingCommas {
		forms = append(forms, "trailing commas")
	}
	if d.BOM && refused.BOM {
		forms = append(forms, "a byte order mark")
	}
	return problem.Listed(forms)
}

// refuses returns the forms that keep h from loading one of its settings files.
func (h *Host) refuses(user bool, name string) edit.Dialect {
	switch {
	case h.Name == claude, h.Name == copilot && !user:
		return edit.Dialect{Comments: true, TrailingCommas: true}
	case h.Name == gemini:
		return edit.Dialect{TrailingCommas: true, BOM: true}
	case h.Name == codex && path.Ext(name) == ".json":
		return edit.Dialect{Comments: true, TrailingCommas: true, BOM: true}
	}
	return edit.Dialect{}
}
