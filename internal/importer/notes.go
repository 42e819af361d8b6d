package importer

import (
	"fmt"
	"slices"
	"strings"

	"rigger/internal/problem"
)

// A topic is one warning, about any number of things.
type topic struct{ code, message, remedy string }

func notCarried(what string) topic {
	return topic{"import-dropped", "not carried over: " + what, "if you need them, install the package with the tool that it was written for"}
}

func missing() topic {
	return topic{"import-missing", "named by the package, but not in the source",
		"if they lie elsewhere in the repository, install from its top and choose with --product"}
}

func unbuilt() topic {
	return topic{"import-unbuilt", "servers left out because their program is not in the source",
		"install from a release archive, or build a clone and install that folder"}
}

func needsVariables() topic {
	return topic{"import-settings", "settings that the package's own tool would ask for are read from these variables",
		"set them in the environment of the host"}
}

func inlineShell() topic {
	return topic{"import-inline-shell", "commands that run a shell command first, which Claude Code does only if it is read-only or permitted",
		"allow those shell commands in the host's own permissions"}
}

func foreignPayload(d dialect) topic {
	return topic{"import-hook-dialect", fmt.Sprintf("hooks written for %s get each host's own input, untranslated", d),
		"check that their scripts cope, or leave them out with --skip hooks"}
}

// A note is a topic and the things that it applies to.
type note struct {
	topic
	things []string
}

func (d *draft) note(t topic, things ...string) {
	if len(things) == 0 {
		return
	}
	i := slices.IndexFunc(d.notes, func(n note) bool { return n.topic == t })
	if i < 0 {
		i, d.notes = len(d.notes), append(d.notes, note{topic: t})
	}
	d.notes[i].things = append(d.notes[i].things, things...)
}

// drop notes things of one kind that a product cannot hold.
func (d *draft) drop(kind string, things ...string) { d.note(notCarried(kind), things...) }

func (n note) String() string {
	const most = 8
	things := slices.Compact(slices.Sorted(slices.Values(n.things)))
	if len(things) > most {
		things = append(things[:most-1], fmt.Sprintf("and %d more", len(things)-most+1))
	}
	return n.message + ": " + strings.Join(things, ", ")
}

func (d *draft) warnings() (warnings problem.List) {
	for _, n := range d.notes {
		warnings = append(warnings, &problem.Problem{Code: n.code, Path: d.display(d.dir), Product: d.name, Message: n.String(), Remedy: n.remedy})
	}
	return warnings
}

// nothingToInstall is the error of a package in which no part was left.
func (d *draft) nothingToInstall() *problem.Problem {
	message, remedy := d.name+" holds nothing that rigger can install", "rigger installs commands, skills, agents, instructions, hooks and MCP servers"
	for _, n := range d.notes {
		message, remedy = message+"; "+n.String(), n.remedy
	}
	return d.invalid("import-empty", place{path: d.dir}, message, remedy)
}
