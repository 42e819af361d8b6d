package install

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"rigger/internal/edit"
	"rigger/internal/problem"
	"rigger/manifest"
)

// A document is a file that rigger shares with the user: settings or instructions.
type document struct {
	at      place
	paths   []string // all that lead to it
	linked  bool     // one of them is a link
	spots   []*spot
	refusal *problem.Problem

	opened  bool
	src     []byte // nil if there is no file
	editor  edit.Document
	created manifest.Created
}

func (l *ledger) document(name string) *document {
	direct := l.disk.locate(name)
	at, refusal := l.disk.locateShared(name)
	key := spotKey{dir: at.dir, name: at.name}
	doc := l.documentAt[key]
	if doc == nil {
		doc = &document{at: at, refusal: refusal}
		l.documentAt[key], l.documents = doc, append(l.documents, doc)
	}
	if !slices.Contains(doc.paths, name) {
		doc.paths, doc.linked = append(doc.paths, name), doc.linked || direct != at
	}
	return doc
}

func formatOf(name string) edit.Format {
	switch path.Ext(name) {
	case ".json":
		return edit.JSON
	case ".toml":
		return edit.TOML
	}
	return edit.Markdown
}

// open reads a document and looks at its spots.
func (l *ledger) open(doc *document) {
	doc.opened = true
	if doc.refusal == nil {
		doc.src, doc.refusal = l.disk.read(doc.at)
	}
	if doc.refusal == nil && isLinkAsText(doc) {
		doc.refusal = l.disk.refuse("link-as-text", doc.at.path, "is a link to "+string(doc.src)+" that git checked out as plain text",
			"run git config core.symlinks true, and check the file out again")
	}
	if l.parseWith(doc, l.Receipt); doc.refusal == nil {
		l.lookInside(doc)
		// What the lock says was created holds here only if the file came with the lock.
		if slices.ContainsFunc(doc.spots, (*spot).cameWithLock) {
			l.parseWith(doc, l.Lock)
		}
	}
	for _, s := range doc.spots {
		s.seen, s.refusal = true, cmp.Or(doc.refusal, s.refusal)
	}
}

// cameWithLock reports whether the thing is there though this checkout never wrote it.
func (s *spot) cameWithLock() bool {
	return s.present && slices.ContainsFunc(s.stakes, func(st *stake) bool { return st.receipt == nil && st.is(manifest.Owned) })
}

// parseWith makes doc's editor, adding what a record says was created in the file.
func (l *ledger) parseWith(doc *document, record *manifest.Lock) {
	if doc.refusal != nil {
		return
	}
	created := manifest.Created{File: true}
	if doc.src != nil {
		created = doc.created
		for _, name := range doc.paths {
			created = joinCreated(created, record.Files[name])
		}
	}
	if doc.editor != nil && reflect.DeepEqual(created, doc.created) {
		return
	}
	doc.created = created
	var err error
	doc.editor, err = edit.Open(formatOf(doc.at.path), l.Display(doc.at.path), doc.src, edit.Scaffold{Made: created.Containers, Was: created.Spacing})
	if err != nil {
		doc.refusal = problem.From(err)[0]
	}
}

// joinCreated returns all that either record says; a has the last word.
func joinCreated(a, b manifest.Created) manifest.Created {
	joined := manifest.Created{File: a.File || b.File, Containers: slices.Concat(a.Containers, b.Containers)}
	slices.Sort(joined.Containers)
	joined.Containers = slices.Compact(joined.Containers)
	if len(a.Spacing)+len(b.Spacing) > 0 {
		joined.Spacing = map[string]string{}
		maps.Copy(joined.Spacing, b.Spacing)
		maps.Copy(joined.Spacing, a.Spacing)
	}
	return joined
}

// isLinkAsText recognises what git writes for a link where it may not make one:
// the path of a file that exists, and not even a line end.
func isLinkAsText(doc *document) bool {
	if len(doc.src) == 0 || len(doc.src) > 1024 || bytes.ContainsAny(doc.src, "\n\r\x00") {
		return false
	}
	info, err := os.Stat(filepath.Join(doc.at.dir.abs, string(doc.src)))
	return err == nil && info.Mode().IsRegular()
}

func (s *spot) position() edit.At { return edit.At{Key: s.Key, Member: s.member} }

// edit carries out the fates of a document's spots.
func (doc *document) edit() error {
	var gone, added []*spot
	var err error
	for _, s := range doc.spots {
		switch {
		case s.fate == stay || err != nil:
		case s.fate == remove:
			gone = append(gone, s)
		case s.Kind == manifest.KindMember && !s.present:
			added = append(added, s)
		default:
			err = doc.put(s, s.position())
		}
	}
	for _, s := range added {
		// A hook whose command changed takes the place of its old self: Codex trusts hooks by position.
		i := slices.IndexFunc(gone, func(old *spot) bool { return old.succeededBy(s) })
		if i >= 0 {
			s.member, gone[i].fate = gone[i].member, stay
			gone = slices.Delete(gone, i, i+1)
			err = cmp.Or(err, doc.put(s, s.position()))
		} else {
			err = cmp.Or(err, doc.append(s))
		}
	}
	slices.SortStableFunc(gone, func(a, b *spot) int { return b.member - a.member })
	for _, s := range gone {
		err = cmp.Or(err, doc.editor.Delete(s.position()))
	}
	return err
}

// finish returns the document's new text, and notes what rigger has now created in it.
func (doc *document) finish() ([]byte, error) {
	text, scaffold, err := doc.editor.Finish()
	doc.created.Containers, doc.created.Spacing = scaffold.Made, scaffold.Was
	return text, err
}

func (doc *document) put(s *spot, at edit.At) error {
	if s.fate == restore {
		return doc.editor.Restore(at, s.content)
	}
	return doc.editor.Set(at, s.content)
}

func (doc *document) append(s *spot) error {
	if s.fate != restore {
		return doc.editor.Append(s.Key, s.content)
	}
	if err := doc.editor.Append(s.Key, []byte("{}")); err != nil {
		return err
	}
	members, err := doc.editor.Members(s.Key)
	return cmp.Or(err, doc.put(s, edit.At{Key: s.Key, Member: len(members)}))
}

func (s *spot) succeededBy(next *spot) bool {
	return s.Kind == manifest.KindMember && slices.Equal(s.Key, next.Key) && next.source != nil &&
		slices.ContainsFunc(s.stakes, func(st *stake) bool { return st.party == next.source.party })
}
