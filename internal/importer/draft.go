package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"rigger/internal/problem"
	"rigger/manifest"
)

// A draft is a product in the making. A reader adds the parts of a package to
// it; load then lays them out as an ordinary product and reads that.
type draft struct {
	*tree
	dir string // the package's folder

	name, version, description string

	plugin        string // a plugin's own name, with which its tool prefixes its parts
	installedAt   string // below HOME, where its tool would put the package
	bareVariables bool   // its tool expands $NAME in a server, not only ${NAME}
	relativeHooks bool   // each hook's scripts are found from the hook's own folder

	view       *view
	prompts    []string        // the files of the view that a model reads
	unprefixed map[string]bool // the names of agents and skills
	namespace  string
	servers    map[string]section
	hooks      []section
	requires   map[string]section
	skills     []string // the folders that are taken whole as skills
	kept       []string // the files and folders to keep as assets
	programs   []string // those of them that a hook runs directly
	usesData   *bool    // nil until scriptsUseData has looked

	notes    []note
	problems problem.List
}

// A section is a table of the generated manifest, and what it was made from.
type section struct {
	text string
	from place
}

func (t *tree) newDraft(dir, name string) *draft {
	return &draft{
		tree: t, dir: dir, name: name, view: newView(t.fsys),
		unprefixed: map[string]bool{}, servers: map[string]section{}, requires: map[string]section{},
	}
}

// fail records err, if there is one, and reports whether there was. Readers go
// on, so that all that is wrong is reported at once.
func (d *draft) fail(err error) bool {
	for _, p := range problem.From(err) {
		if !slices.ContainsFunc(d.problems, func(known *problem.Problem) bool { return *known == *p }) {
			d.problems = append(d.problems, p)
		}
	}
	return err != nil
}

func (d *draft) entries(dir string) []entry {
	entries, err := d.list(dir)
	d.fail(err)
	return entries
}

// filesIn returns the files directly in dir whose names end in suffix.
func (d *draft) filesIn(dir, suffix string) (names []string) {
	for _, e := range d.entries(dir) {
		if !e.mode.IsDir() && strings.HasSuffix(e.name, suffix) && !isHidden(e.name) {
			names = append(names, e.name)
		}
	}
	return names
}

// walk yields all below dir but folders, in order, except where skip says so.
func (d *draft) walk(dir string, skip func(name string) bool) iter.Seq2[string, entry] {
	return func(yield func(string, entry) bool) {
		seen := 0
		var visit func(folder string, depth int) bool
		visit = func(folder string, depth int) bool {
			for _, e := range d.entries(folder) {
				switch seen++; {
				case seen > 2*maxFiles || len(d.view.nodes) > 2*maxFiles || depth > maxDepth: // both count folders too
					message := fmt.Sprintf("the package has more than %d files, or folders %d deep", maxFiles, maxDepth)
					return !d.fail(d.refused("limit", d.dir, message, "install a smaller part of it with //subfolder"))
				case skip(e.name):
				case e.err == nil && e.mode.IsDir():
					if !visit(e.name, depth+1) {
						return false
					}
				case !yield(e.name, e):
					return false
				}
			}
			return true
		}
		visit(dir, 0)
	}
}

func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

// isLitter reports whether name is something that a checkout or a program left
// behind, which would make a folder differ from its repository.
func isLitter(name string) bool {
	base := path.Base(name)
	return isPrivate(base) || base == ".DS_Store" || base == "__pycache__"
}

// isNoAsset also leaves out what is about developing the package. Hosts would
// load its instruction files as the user's.
func isNoAsset(name string) bool {
	switch path.Base(name) {
	case ".github", "CLAUDE.md", "GEMINI.md":
		return true
	}
	return isLitter(name)
}

// keep makes a file or folder of the package an asset, and returns its new path.
func (d *draft) keep(name string) string {
	d.kept = appendNew(d.kept, name)
	rest, _ := below(d.dir, name)
	return path.Join(assetsRoot, rest)
}

func (d *draft) addAssets() {
	add := func(name string, e entry) {
		rest, _ := below(d.dir, name)
		if e.err != nil || !e.mode.IsRegular() || manifest.CheckPath(rest) != nil {
			d.drop("files that lead out of the source or that not every system can hold", rest)
			return
		}
		n := d.view.put(path.Join(assetsFolder, rest), e.real, nil)
		if slices.Contains(d.programs, name) {
			data, _ := d.read(name) // loading reports it
			n.exec = bytes.HasPrefix(data, []byte("#!"))
		}
	}
	for _, name := range d.kept {
		if resolved, mode, err := d.resolve(name); err != nil || !mode.IsDir() {
			add(name, entry{name, resolved, mode, err})
			continue
		}
		for name, e := range d.walk(name, isNoAsset) {
			add(name, e)
		}
	}
}

func (d *draft) isEmpty() bool {
	return len(d.prompts)+len(d.servers)+len(d.hooks)+len(d.requires) == 0
}

func (d *draft) load() (Traced, error) {
	d.translatePrompts()
	d.addAssets()
	if len(d.problems) > 0 {
		return Traced{}, d.problems
	}
	if d.isEmpty() {
		return Traced{}, d.nothingToInstall()
	}
	sections := d.sections()
	var text []byte
	for _, s := range sections {
		text = append(text, s.text+"\n\n"...)
	}
	d.view.put(manifest.ProductFile, "", text[:len(text)-1])

	p, err := manifest.Load(d.view, ".", d.display(d.dir))
	if err != nil {
		return Traced{}, d.relocate(problem.From(err), sections)
	}
	p.Warnings = append(d.relocate(p.Warnings, sections), d.warnings()...)
	return Traced{p, d.relative(d.dir), func(name string, line int) (string, int) { return d.origin(sections, name, line) }, d.inputs(sections)}, nil
}

// inputs returns what was read of the package's folder.
func (d *draft) inputs(sections []section) []string {
	names := slices.Concat(d.skills, d.kept)
	for _, s := range sections[1:] { // the head stands for the folder
		names = append(names, s.from.path)
	}
	for _, n := range d.view.nodes {
		names = append(names, n.from)
	}
	inputs := []string{}
	for _, name := range names {
		if rest, ok := below(d.dir, name); ok && name != "" {
			inputs = append(inputs, rest)
		}
	}
	return inputs
}

func (d *draft) sections() []section {
	head := table{}.
		with("name", d.name).
		with("version", productVersion(d.version)).
		with("description", oneLine(d.description)).
		with("namespace", d.namespace)
	sections := []section{{"schema = 1" + head.String(), place{path: d.dir}}}
	for _, tables := range []map[string]section{d.servers, d.requires} {
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			sections = append(sections, tables[name])
		}
	}
	return append(sections, d.hooks...)
}

// origin returns the file and line of the source behind those of the view.
func (d *draft) origin(sections []section, name string, line int) (string, int) {
	if name == manifest.ProductFile {
		for _, s := range sections {
			if line -= strings.Count(s.text, "\n") + 2; line <= 0 {
				return d.display(s.from.path), s.from.line
			}
		}
	}
	n := d.view.nodes[name]
	if n == nil {
		return d.display(d.dir), 0
	}
	if n.respelled {
		line = 0
	}
	return d.display(cmp.Or(n.from, d.dir)), line
}

// relocate moves problems from the view's files to the source's.
func (d *draft) relocate(problems problem.List, sections []section) problem.List {
	for _, p := range problems {
		if p.Path != "" {
			p.Path, p.Line = d.origin(sections, strings.TrimPrefix(p.Path, d.display(d.dir)+"/"), p.Line)
		}
	}
	return problems
}
