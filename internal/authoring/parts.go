package authoring

import (
	"maps"
	"slices"

	"rigger/internal/frontmatter"
	"rigger/manifest"
)

// A part is one thing that a product holds.
type part struct {
	kind, name string
	selector   string // what --only and --skip call it

	file string // in the product, and the line there
	line int
	doc  frontmatter.Document // of a prompt or skill
	data []byte

	values  []string // of a server, hook or status line: all that may hold a placeholder
	command string   // the one of them that starts with a program

	alone *manifest.Product // the product with this part only
}

// parts returns all of p but its assets.
func parts(p *manifest.Product) (all []part) {
	add := func(one part, fill func(*manifest.Product)) {
		one.alone = &manifest.Product{Name: p.Name, Version: p.Version, Hosts: p.Hosts}
		fill(one.alone)
		all = append(all, one)
	}
	prompt := func(kind string, x manifest.Prompt) part {
		return part{kind: kind, name: x.Name, selector: x.File.Path, file: x.File.Path, line: 1, doc: x.Doc, data: x.File.Data}
	}
	for i, x := range p.Instructions {
		add(prompt("instruction", x), func(q *manifest.Product) { q.Instructions = p.Instructions[i : i+1] })
	}
	for i, x := range p.Commands {
		add(prompt("command", x), func(q *manifest.Product) { q.Commands = p.Commands[i : i+1] })
	}
	for i, x := range p.Skills {
		one := prompt("skill", manifest.Prompt{Name: x.Name, File: x.File, Doc: x.Doc})
		one.selector = x.Dir
		add(one, func(q *manifest.Product) { q.Skills = p.Skills[i : i+1] })
	}
	for i, x := range p.Agents {
		add(prompt("agent", x), func(q *manifest.Product) { q.Agents = p.Agents[i : i+1] })
	}
	declared := func(kind, name, selector string, line int, command string) part {
		return part{kind: kind, name: name, selector: selector, file: manifest.ProductFile, line: line, command: command, values: []string{command}}
	}
	for i, x := range p.Servers {
		one := declared("server", x.Name, "mcp/"+x.Name, x.Line, x.Command)
		one.values = append(append(one.values, x.Cwd, x.URL), x.Args...)
		one.values = append(append(one.values, sortedValues(x.Env)...), sortedValues(x.Headers)...)
		add(one, func(q *manifest.Product) { q.Servers = p.Servers[i : i+1] })
	}
	for i, x := range p.Hooks {
		add(declared("hook", x.Event, "hooks", x.Line, x.Command), func(q *manifest.Product) { q.Hooks = p.Hooks[i : i+1] })
	}
	if x := p.StatusLine; x != nil {
		add(declared("statusline", "", "statusline", x.Line, x.Command), func(q *manifest.Product) { q.StatusLine = x })
	}
	return all
}

func sortedValues(m map[string]string) (values []string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
