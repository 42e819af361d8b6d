package authoring

import (
	"bytes"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"rigger/internal/problem"
	"rigger/internal/secret"
	"rigger/internal/substring"
	"rigger/manifest"
)

const (
	rootOpening    = "${rigger:root}/"
	commandOpening = "${rigger:command:"
)

// checkPart looks for the mistakes that every host would take without a word.
func (l *linter) checkPart(p part) {
	if (p.kind == "skill" || p.kind == "agent") && strings.TrimSpace(p.doc.Text("description")) == "" {
		l.warn(p.file, p.line, "no-description", "the "+p.kind+" has no description, by which a model decides when to use it",
			"add description: to its front matter")
	}
	if name, _ := p.doc.Get("name"); p.kind == "skill" && name.Text != "" && name.Text != p.name {
		l.warn(p.file, name.Line, "skill-name", fmt.Sprintf("the skill is named %q and its folder %q, and hosts differ in which they use", name.Text, p.name),
			"give both the same name")
	}
	for _, text := range append(slices.Clone(p.values), string(p.data)) {
		l.checkCommands(p, text)
		l.checkAssets(p, text)
	}
	if slices.ContainsFunc(p.values, secret.Contains) {
		l.warn(p.file, p.line, "embedded-secret", "the "+p.kind+" seems to hold a secret, which everyone who installs it would get", "write ${env:NAME} in its place")
	}
}

func (l *linter) checkCommands(p part, text string) {
	for at, rest := range substring.After(text, commandOpening) {
		name, _, closed := strings.Cut(rest, "}")
		known := commandNames(l.Product)
		if !closed || slices.Contains(known, name) {
			continue
		}
		required, err := l.required()
		if err != nil {
			cause := problem.From(err)[0]
			l.warn(p.file, p.lineAt(at), "unknown-command", fmt.Sprintf("the product has no command %q, and a dependency cannot be read: %v", name, cause), cause.Remedy)
			continue
		}
		if known = append(known, commandNames(required...)...); slices.Contains(known, name) {
			continue
		}
		message, remedy := fmt.Sprintf("the product has no command %q", name), "add that command, or write its name as plain text"
		if required != nil {
			message += ", nor has any that it requires"
		}
		if meant := problem.Closest(name, known); meant != "" {
			remedy = "did you mean " + meant + "?"
		}
		l.warn(p.file, p.lineAt(at), "unknown-command", message, remedy)
	}
}

func commandNames(products ...*manifest.Product) (names []string) {
	for _, p := range products {
		for _, c := range p.Commands {
			names = append(names, c.Name)
		}
	}
	return names
}

func (l *linter) checkAssets(p part, text string) {
	for at, rest := range substring.After(text, rootOpening) {
		end := strings.IndexAny(rest+" ", " \t\r\n\"'`)],;:|&<>*${[\\")
		name := path.Clean(strings.TrimRight(rest[:end], "."))
		// The path may go on past where it seems to end: in quotes, or with a variable.
		i, exact := slices.BinarySearchFunc(l.Assets, name, func(f manifest.File, name string) int { return strings.Compare(f.Path, name) })
		switch top, _, _ := strings.Cut(name, "/"); {
		case exact && text == p.command && startsCommand(text[:at]):
			l.checkProgram(p, l.Assets[i])
		case name == ".", top == "data", i < len(l.Assets) && strings.HasPrefix(l.Assets[i].Path, name):
		default:
			l.warn(p.file, p.lineAt(at), "missing-asset", name+" is not among the product's assets", "correct the path, or add the file to assets in "+manifest.ProductFile)
		}
	}
}

// startsCommand reports whether a shell takes the word after before for a program.
func startsCommand(before string) bool {
	before = strings.TrimRight(before, " \t\"'")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ";&|(\n")
}

func (l *linter) checkProgram(p part, program manifest.File) {
	if !program.Exec && runtime.GOOS != "windows" {
		l.warn(p.file, p.line, "not-executable", "the "+p.kind+" runs "+program.Path+", which is not executable", "run chmod +x on it, or put its interpreter before it")
	}
	if first, _, _ := bytes.Cut(program.Data, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) && bytes.HasSuffix(first, []byte("\r")) {
		l.warn(program.Path, 1, "script-line-ends", "the script has CRLF line ends, so its #! line names no program", "save it with LF line ends")
	}
}
