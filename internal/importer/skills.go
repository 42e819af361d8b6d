package importer

import (
	"cmp"
	"path"
	"strings"

	"rigger/internal/frontmatter"
	"rigger/manifest"
)

const (
	skillFile  = "SKILL.md"
	skillDepth = 3 // as in skills/TOPIC/NAME
)

func (t *tree) isSkill(dir string) bool { return t.exists(path.Join(dir, skillFile)) }

// findSkills returns dir if it is a skill, and else the skills at most depth
// folders below it. A SKILL.md inside a skill is only one of its files.
func (d *draft) findSkills(dir string, depth int) (skills []string) {
	if d.isSkill(dir) {
		return []string{dir}
	}
	if depth == 0 {
		return nil
	}
	// Collections sort their skills into skills/.curated and the like.
	hiddenToo := path.Base(dir) == "skills"
	for _, e := range d.entries(dir) {
		switch {
		case isLitter(e.name), path.Base(e.name) == "node_modules", isHidden(e.name) && !hiddenToo:
		case e.err != nil && hiddenToo:
			d.fail(d.unreadable(e.name, e.err))
		case e.err == nil && e.mode.IsDir():
			skills = append(skills, d.findSkills(e.name, depth-1)...)
		}
	}
	return skills
}

// addSkills adds the skill or skills at dir.
func (d *draft) addSkills(dir string) {
	for _, skill := range d.findSkills(dir, skillDepth) {
		d.addSkill(skill)
	}
}

func (d *draft) addSkill(dir string) {
	name, skip := path.Base(dir), isLitter
	if dir == d.dir {
		// The folder's name is the user's choice, and it may be a whole repository.
		name = productName(d.skillDocument(dir).Text("name"), d.name)
		skip = func(name string) bool {
			return isLitter(name) || path.Base(name) == ".github"
		}
	} else if manifest.CheckPath(name) != nil || strings.ContainsAny(name, " ") || isHidden(name) {
		name = productName(name)
	}
	main := path.Join("skills", name, skillFile)
	if !d.vacant(main, path.Join(dir, skillFile)) {
		return
	}
	d.skills = append(d.skills, dir)
	for file, e := range d.walk(dir, skip) {
		if e.err != nil {
			d.fail(d.unreadable(file, e.err))
			continue
		}
		rest, _ := below(dir, file)
		d.view.put(path.Join("skills", name, rest), e.real, nil)
	}
	if n := d.view.nodes[main]; n != nil && !n.IsDir() {
		d.prompts = append(d.prompts, main)
		d.unprefixed[name] = true
	}
}

// skillDocument reads a SKILL.md; one that cannot be read fails when it is loaded.
func (t *tree) skillDocument(dir string) frontmatter.Document {
	data, _ := t.read(path.Join(dir, skillFile))
	return frontmatter.Parse(data)
}

func (t *tree) skillOffer(dir, fallback string) Offer {
	doc := t.skillDocument(dir)
	return t.offer(dir, "skill", object{
		"name":        doc.Text("name"),
		"description": doc.Text("description"),
		"version":     cmp.Or(doc.Text("version"), metadataVersion(doc)),
	}, fallback, func(d *draft) { d.addSkill(dir) })
}

func metadataVersion(doc frontmatter.Document) string {
	var metadata struct{ Version string }
	if f, ok := doc.Get("metadata"); !ok || f.Decode(&metadata) != nil {
		return ""
	}
	return metadata.Version
}
