package surfaces

import (
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"rigger/internal/frontmatter"
)

// The spaces in which names collide. Every host offers skills as commands.
const (
	commandSpace = "command"
	agentSpace   = "agent"
)

// A Name is what a host invokes a thing by. Space is "command", which skills share, or "agent".
type Name struct{ Host, Space, Name string }

// NameFolders returns every folder from which some host reads commands, skills or agents in a scope.
func NameFolders(user bool) []string {
	var folders []string
	for i := range hosts {
		in := hosts[i].in(user)
		folders = slices.Concat(folders, []string{in.commands, in.skills, in.agents}, in.otherSkills, in.otherAgents)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Names returns what the file at path defines, for every host that reads it. It
// calls read at most once, and only for a file that names itself.
func Names(user bool, path string, read func() []byte) []Name {
	isSkill := strings.HasSuffix(path, "/SKILL.md")
	if !isSkill && !strings.Contains(path, "/commands/") && !strings.Contains(path, "/agents/") {
		return nil
	}
	declared := sync.OnceValue(func() string { return declaredName(path, read()) })
	var names []Name
	for i := range hosts {
		h := &hosts[i]
		if name := h.commandAt(user, path); name != "" {
			names = append(names, Name{h.Name, commandSpace, name})
		} else if name := h.agentAt(user, path, declared); name != "" {
			names = append(names, Name{h.Name, agentSpace, name})
		} else if folder := h.skillAt(user, path); folder != "" {
			names = append(names, Name{h.Name, commandSpace, h.skillInvoked(folder, declared())})
		}
	}
	return names
}

func declaredName(path string, data []byte) string {
	if !strings.HasSuffix(path, ".toml") {
		return strings.TrimSpace(frontmatter.Parse(data).Text("name"))
	}
	var agent struct{ Name string }
	_ = toml.Unmarshal(data, &agent) // a file that Codex cannot read defines nothing
	return agent.Name
}

func (h *Host) commandAt(user bool, path string) string {
	in := h.in(user)
	if !h.commandForm.isSkill() {
		return strings.ReplaceAll(stem(in.commands, path, h.commandSuffix()), "/", ":")
	}
	if isChild(in.otherCommands, path, ".md") {
		return stem(in.otherCommands, path, ".md")
	}
	return ""
}

func (h *Host) agentAt(user bool, path string, declared func() string) string {
	in := h.in(user)
	suffix := h.agentSuffix[strings.LastIndexByte(h.agentSuffix, '.'):]
	for _, folder := range append([]string{in.agents}, in.otherAgents...) {
		switch name := stem(folder, path, suffix); {
		case name == "" || h.Name != claude && strings.Contains(name, "/"):
		case h.Name == copilot: // the others skip an agent that has no name
			return firstOf(declared(), strings.TrimSuffix(name, ".agent"))
		default:
			return declared()
		}
	}
	return ""
}

// skillAt returns the name of the folder of the skill whose SKILL.md is at path.
// Some hosts also find one nested in another, but those are parts of a skill, and
// their names recur from one to the next.
func (h *Host) skillAt(user bool, path string) string {
	in := h.in(user)
	folders := append([]string{in.skills}, in.otherSkills...)
	if h.commandForm.isSkill() {
		folders = append(folders, in.commands)
	}
	for _, folder := range folders {
		if isChild(folder, path, "/SKILL.md") {
			return stem(folder, path, "/SKILL.md")
		}
	}
	return ""
}
