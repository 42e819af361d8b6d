package faults

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A kill leaves the page cache intact, so it cannot show a missing sync. The
// order of a clean run's calls can.
func TestSyncsAndRenamesComeInOrder(t *testing.T) {
	needStrace(t)
	few := job{"few files", installed + "echo more >>../kit/commands/same.md", "upgrade", true}
	for _, j := range append(slices.Clone(jobs), few) {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, j)
			if harm := w.disorder(w.record(j.command)); harm != "" {
				t.Error(harm)
			}
		})
	}
}

// disorder says where a power cut could break the protocol. The journal may
// change its name only when all before is on disk, and nothing may follow until
// that name is on disk too. Between the two names, the scope sees only renames.
func (w *world) disorder(calls []call) string {
	unsynced := map[string]bool{} // files, and folders whose names changed
	var phases []string
	var announced bool // the journal's new name is not yet synced
	for _, c := range calls {
		name := filepath.Base(c.path())
		journal := c.is("rename") && (name == "applying.json" || name == "committed.json")
		ours := scaffolding.MatchString(strings.TrimPrefix(c.path(), w.scope()))
		switch {
		case c.name == "syncfs":
			clear(unsynced)
			continue
		case c.name == "fsync":
			delete(unsynced, c.path())
			continue
		case !w.inScope(c.path()) || name == ".claude.json.lock":
			continue
		case (journal || announced) && len(unsynced) > 0:
			return fmt.Sprintf("%s, before these are synced: %s", c, slices.Sorted(maps.Keys(unsynced)))
		case journal:
			phases = append(phases, name)
		case len(phases) == 1 && !c.is("rename"):
			return fmt.Sprintf("%s, where only renames are due", c)
		case len(phases) != 1 && (c.is("rename") || !ours && !strings.Contains(c.line, "AT_REMOVEDIR")):
			return fmt.Sprintf("%s, outside the journal's cover", c)
		}
		announced = journal
		switch {
		case c.is("rename"):
			unsynced[filepath.Dir(c.paths[0])], unsynced[filepath.Dir(c.path())] = true, true
		case c.is("open") || c.is("mkdir") || c.is("link") || c.is("unlink"):
			unsynced[filepath.Dir(c.path())] = true
		default:
			unsynced[c.path()] = true
		}
	}
	if !slices.Equal(phases, []string{"applying.json", "committed.json"}) {
		return fmt.Sprintf("the journal went through %s", phases)
	}
	return ""
}
