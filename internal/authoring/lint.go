package authoring

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"rigger/internal/importer"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// Lint returns the warnings about a product, in the order of their places: those
// from loading it, what each of the hosts cannot take at either scope, and the
// mistakes that would show only in use. err is what stops an install.
// required loads its dependencies, and is called only if they must be looked at.
func Lint(p importer.Traced, hosts []string, required func() ([]*manifest.Product, error)) (warnings problem.List, err error) {
	l := linter{Traced: p, required: sync.OnceValues(required), seen: map[problem.Problem]bool{}}
	for _, w := range p.Warnings {
		l.add(*w)
	}
	var ofParts []string // the codes of the warnings that one part alone brings about
	for _, one := range parts(p.Product) {
		l.checkPart(one)
		found, _ := hostWarnings(one.alone, hosts) // rendering the whole reports any error
		for _, w := range found {
			ofParts = append(ofParts, w.Code)
			if w.Code != "unsupported-host" {
				l.addAt(one.file, one.lineOf(w), *w)
			}
		}
	}
	found, err := hostWarnings(p.Product, hosts)
	for _, w := range found {
		if w.Code == "unsupported-host" || !slices.Contains(ofParts, w.Code) {
			l.addAt(manifest.ProductFile, 0, *w)
		}
	}
	slices.SortStableFunc(l.warnings, func(a, b *problem.Problem) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	return l.warnings, err
}

type linter struct {
	importer.Traced
	required func() ([]*manifest.Product, error)
	warnings problem.List
	seen     map[problem.Problem]bool
}

func (l *linter) warn(file string, line int, code, message, remedy string) {
	l.addAt(file, line, problem.Problem{Code: code, Message: message, Remedy: remedy})
}

// addAt adds a warning about a line of one of the product's files.
func (l *linter) addAt(file string, line int, w problem.Problem) {
	w.Path, w.Line = l.Origin(file, line)
	l.add(w)
}

func (l *linter) add(w problem.Problem) {
	if w.Product = l.Name; !l.seen[w] {
		l.seen[w] = true
		l.warnings = append(l.warnings, &w)
	}
}

// hostWarnings renders p at both scopes. It leaves out what a host asks of every
// product, which no author can mend, and what checkPart says more exactly.
func hostWarnings(p *manifest.Product, hosts []string) (all problem.List, err error) {
	for _, target := range []surfaces.Target{{Hosts: hosts}, {Hosts: hosts, User: true, Home: "/home"}} {
		_, warnings, err := surfaces.Render(p, target)
		if err != nil {
			return all, err
		}
		all = append(all, slices.DeleteFunc(warnings, func(w *problem.Problem) bool {
			return surfaces.AwaitsTrust(w) != "" || w.Code == "no-assets"
		})...)
	}
	return all, nil
}

// lineOf returns the line of the part that a host's warning is about.
func (p part) lineOf(w *problem.Problem) int {
	var key string
	switch w.Code {
	case "tools-dropped", "tools-not-limited":
		key = "tools"
	case "text-shortened":
		key = "description"
	case "shell-not-run":
		return p.lineAt(max(bytes.Index(p.data, []byte("!`")), bytes.Index(p.data, []byte("```!"))))
	}
	words := strings.Fields(strings.ReplaceAll(w.Message, ",", " "))
	for _, f := range p.doc.Fields() {
		if f.Key == key || key == "" && f.Key != "name" && slices.Contains(words, f.Key) {
			return f.Line
		}
	}
	return p.line
}

// lineAt returns the line of an offset in the part's file, or the part's own.
func (p part) lineAt(offset int) int {
	if p.data == nil || offset < 0 {
		return p.line
	}
	return 1 + bytes.Count(p.data[:offset], []byte("\n"))
}
