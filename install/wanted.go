package install

import (
	"bytes"
	"maps"
	"slices"

	"rigger/internal/edit"
	"rigger/manifest"
)

// changeWanted edits rigger.toml, and returns what rigger has created in it.
func (p *planner) changeWanted() manifest.Created {
	path := p.WantedPath()
	created := joinCreated(p.Lock.Files[path], p.Receipt.Files[path])
	if p.Lock.Products != nil {
		created = p.Lock.Files[path] // the two files travel together
	}
	if !p.HasWanted {
		created = manifest.Created{File: true}
	}
	remaining := maps.Clone(p.Wanted.Products)
	changes := map[string]*manifest.Want{}
	for name, want := range p.Wants {
		old, exists := remaining[name]
		if want == nil && exists || want != nil && !bytes.Equal(wantJSON(*want), wantJSON(old)) {
			changes[name] = want
		}
		if want == nil {
			delete(remaining, name)
		}
	}
	if len(changes) == 0 {
		created.File = created.File && p.HasWanted
		return created
	}
	text, scaffold, err := p.editWanted(created, changes, false)
	if err == nil && created.File && len(remaining) == 0 {
		if rest, _, err := p.editWanted(created, changes, true); err == nil && len(bytes.TrimSpace(rest)) == 0 {
			text = nil
		}
	}
	if p.check(err) {
		file := p.wantedFile
		file.place, _ = p.disk.locateShared(path)
		p.changeShared(file, text, phaseWanted)
	}
	return joinCreated(manifest.Created{File: created.File}, manifest.Created{Containers: scaffold.Made, Spacing: scaffold.Was})
}

// editWanted applies changes to rigger.toml. With bare it drops the schema too,
// to show whether anything of the user's is left.
func (p *planner) editWanted(created manifest.Created, changes map[string]*manifest.Want, bare bool) ([]byte, edit.Scaffold, error) {
	doc, err := edit.Open(edit.TOML, p.Display(p.WantedPath()), p.wantedFile.data, edit.Scaffold{Made: created.Containers, Was: created.Spacing})
	schema := edit.At{Key: []string{"schema"}}
	if err == nil && !p.HasWanted {
		err = doc.Set(schema, []byte("1"))
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		at := edit.At{Key: []string{"products", name}}
		switch {
		case err != nil:
		case changes[name] == nil:
			err = doc.Delete(at)
		default:
			err = doc.Set(at, wantJSON(*changes[name]))
		}
	}
	if err == nil && bare {
		err = doc.Delete(schema)
	}
	if err != nil {
		return nil, edit.Scaffold{}, err
	}
	text, scaffold, err := doc.Finish()
	return append([]byte{}, text...), scaffold, err
}

// wantJSON returns an entry of rigger.toml, with its keys in the order in which people read them.
func wantJSON(w manifest.Want) []byte {
	var fields [][]byte
	text := func(key, value string) {
		if value != "" {
			fields = append(fields, slices.Concat(jsonString(key), []byte(":"), jsonString(value)))
		}
	}
	list := func(key string, values []string) {
		items := make([][]byte, len(values))
		for i, value := range values {
			items[i] = jsonString(value)
		}
		if len(values) > 0 {
			fields = append(fields, slices.Concat(jsonString(key), []byte(":["), bytes.Join(items, []byte(",")), []byte("]")))
		}
	}
	text("source", w.Source)
	text("version", w.Version)
	text("ref", w.Ref)
	list("hosts", w.Hosts)
	list("only", w.Only)
	list("skip", w.Skip)
	text("digest", string(w.Digest))
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}"))
}
