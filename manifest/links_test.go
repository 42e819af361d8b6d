//go:build unix

package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"rigger/internal/problem"
	"rigger/manifest"
)

func TestLinksInsideTheSourceAreFollowed(t *testing.T) {
	dir := tree{
		"kit":                   "-> real/kit",
		"real/kit/product.toml": "-> ../manifest",
		"real/manifest":         head,
		"real/kit/commands":     "-> ../../common/commands",
		"real/kit/skills/s":     "-> ../commands/../skill", // .. starts from where the link ends
		"real/kit/unselected":   "-> /nowhere",
		"common/commands/a.md":  "text",
		"common/skill/SKILL.md": "-> ../commands/a.md",
		"common/skill/run":      "-> ../tool",
		"common/tool":           "#!/bin/sh",
	}.write(t)
	p, err := manifest.Load(os.DirFS(dir), "kit", "")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "parts", parts(p), "/a s(SKILL.md run)")
	equal(t, "content", string(p.Skills[0].File.Data), "text")
	equal(t, "the target's mode", p.Skills[0].Files[1].Exec, true)
}

func TestBadLinksAreRefused(t *testing.T) {
	for _, c := range []struct{ link, target, want string }{
		{"commands/a.md", "../../outside.md", "outside the source"},
		{"commands/a.md", "../../source/inside.md", "outside the source"},
		{"commands/a.md", "../up/outside.md", "outside the source"},
		{"commands/a.md", "/outside.md", "absolute"},
		{"commands/a.md", "gone.md", "leads to nothing"},
		{"commands/a.md", "../inside.md/x", "leads to nothing"},
		{"commands/a.md", "a.md", "loops"},
		{"commands/a.md", "../.git/config", ".git"},
		{"commands/sub", "../..", "outside the source"},
		{"commands", "..", "outside the source"},
		{"assets/a/b", "..", "loops"},
		{"skills/s/SKILL.md", "gone", "leads to nothing"},
		{"product.toml", "../outside.md", "outside the source"},
	} {
		files := tree{"outside.md": "", "source/product.toml": head, "source/inside.md": "", "source/up": "-> ..", "source/.git/config": ""}
		files["source/"+c.link] = "-> " + c.target
		_, err := manifest.Load(os.DirFS(filepath.Join(files.write(t), "source")), ".", "")
		expectError(t, err, problem.Refused, c.link+":0 unsafe-link | "+c.want)
	}
}

func TestABrokenLinkThatIsNotSelectedOnlyWarns(t *testing.T) {
	p := tree{"product.toml": head, "commands/a.md": "", "skills/README.md": "-> gone"}.load(t)
	expect(t, p.Warnings, "skills/README.md:0 unsafe-link")
}

func TestLinksCannotMultiplyFoldersWithoutEnd(t *testing.T) {
	files := tree{"product.toml": head, "assets": "-> d0", "d30/.rigger": ""}
	for i := range 30 {
		files[fmt.Sprintf("d%d/a", i)] = fmt.Sprint("-> ../d", i+1)
		files[fmt.Sprintf("d%d/b", i)] = fmt.Sprint("-> ../d", i+1)
	}
	_, err := manifest.Load(os.DirFS(files.write(t)), ".", "kit")
	expectError(t, err, problem.Refused, "kit:0 limit | 100,000 files")
}

// To open a FIFO would block for ever.
func TestAFIFOIsNeverOpened(t *testing.T) {
	for fifo, refused := range map[string]string{"product.toml": "product.toml", "commands/b.md": "commands/b.md", "pipe": "commands/a.md"} {
		files := tree{"product.toml": head, "commands/a.md": "-> ../pipe", "pipe": ""}
		delete(files, fifo)
		dir := files.write(t)
		if err := unix.Mkfifo(filepath.Join(dir, fifo), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := manifest.Load(os.DirFS(dir), ".", "")
		expectError(t, err, problem.Refused, refused+":0 file-type")
	}
}
