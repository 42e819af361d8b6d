package manifest_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"rigger/internal/problem"
	"rigger/manifest"
)

const head = "name = \"kit\"\nversion = \"1.0.0\"\n"

// A tree gives the content of files by path. "-> target" is a link, and a file
// that starts with #! is executable.
type tree map[string]string

func (files tree) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for path, content := range files {
		fsys[path] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			fsys[path] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if strings.HasPrefix(content, "#!") {
			fsys[path].Mode = 0o755
		}
	}
	return fsys
}

func (files tree) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for path, file := range files.fs() {
		path = filepath.Join(dir, path)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && file.Mode == fs.ModeSymlink {
			err = os.Symlink(string(file.Data), path)
		} else if err == nil {
			err = os.WriteFile(path, file.Data, file.Mode)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (files tree) load(t *testing.T) *manifest.Product {
	t.Helper()
	p, err := manifest.Load(files.fs(), ".", "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func paths(files []manifest.File) string {
	var all []string
	for _, f := range files {
		all = append(all, f.Path)
	}
	return strings.Join(all, " ")
}

// parts sums up what a product would install.
func parts(p *manifest.Product) string {
	var all []string
	for i, prompts := range [][]manifest.Prompt{p.Commands, p.Agents, p.Instructions} {
		for _, prompt := range prompts {
			all = append(all, []string{"/", "@", "#"}[i]+prompt.Name)
		}
	}
	for _, s := range p.Skills {
		var inside []string
		for _, f := range s.Files {
			inside = append(inside, s.Rel(f))
		}
		all = append(all, s.Name+"("+strings.Join(inside, " ")+")")
	}
	for _, s := range p.Servers {
		all = append(all, "mcp:"+s.Name)
	}
	for _, h := range p.Hooks {
		all = append(all, "on:"+h.Event)
	}
	if p.StatusLine != nil {
		all = append(all, "statusline")
	}
	return strings.TrimSpace(strings.Join(all, " ") + " " + paths(p.Assets))
}

// expect checks that list has one problem for each of want, in order. Each is
// "PATH:LINE CODE", then optionally " | " and a part of the message or remedy.
func expect(t *testing.T, list problem.List, want ...string) {
	t.Helper()
	var got []string
	ok := len(list) == len(want)
	for i, p := range list {
		place, words := fmt.Sprintf("%s:%d %s", p.Path, p.Line, p.Code), p.Message+"; "+p.Remedy
		got = append(got, place+" | "+words)
		if ok {
			wantPlace, wantWords, _ := strings.Cut(want[i], " | ")
			ok = place == wantPlace && strings.Contains(words, wantWords) && p.Remedy != ""
		}
	}
	if !ok {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func expectError(t *testing.T, err error, status problem.Status, want ...string) {
	t.Helper()
	expect(t, problem.From(err), want...)
	equal(t, "status", problem.From(err).Status(), status)
}

func TestGlobsSelectAndNameParts(t *testing.T) {
	files := tree{
		"commands/a.md": "", "commands/a/b.md": "", "commands/c.draft.md": "", "commands/notes.txt": "",
		"agents/r.agent.md": "", "agents/deep/x.md": "",
		"instructions/my style.md": "", "instructions/go/vet.instructions.md": "",
		"skills/pdf/SKILL.md": "", "skills/pdf/in/SKILL.md": "", "skills/pdf/.git/config": "", "skills/pdf/.rigger/x": "",
		"skills/pdf-x/SKILL.md": "", "skills/stray.zip": "", "skills/empty/README.md": "", "skills/group/deep/SKILL.md": "",
		"assets/.hidden": "", "assets/[id].js": "", "README.md": "",
	}
	const none = "commands = []\nagents = []\ninstructions = []\nskills = []\nassets = []\n"
	with := func(line string) string {
		key, _, _ := strings.Cut(line, " ")
		return strings.Replace(none, key+" = []", line, 1)
	}
	for _, c := range []struct{ manifest, want string }{
		{"", "/a /a:b /c.draft @r #my-style pdf-x(SKILL.md) pdf(SKILL.md in/SKILL.md) assets/.hidden assets/[id].js"},
		{`exclude = ["**/*.draft.md", "skills/*/in", "skills/pdf-x/SKILL.md", "assets/**"]`, "/a /a:b @r #my-style pdf(SKILL.md)"},
		{with(`commands = ["commands/*"]`), "/a /c.draft"},
		{with(`commands = ["./commands/"]`), "/a /a:b /c.draft"},
		{with(`commands = ["commands/a/b.md", "README.md"]`), "/README /b"},
		{with(`commands = ["commands/a/*.md", "commands/**/b.md"]`), "/b"},
		{with(`commands = ["{commands/a,agents/deep}/*.md"]`), "/agents:deep:x /commands:a:b"},
		{with(`agents = ["agents/**"]`), "@x @r"},
		{with(`instructions = ["instructions/**/*.md"]`), "#go-vet #my-style"},
		{with(`skills = ["**"]`), "deep(SKILL.md) pdf-x(SKILL.md) pdf(SKILL.md in/SKILL.md)"},
		{with(`skills = ["skills/*/*/SKILL.md"]`), "deep(SKILL.md) in(SKILL.md)"},
		{with(`assets = ["assets/[id].js", "skills/pdf"]`), "assets/[id].js skills/pdf/SKILL.md skills/pdf/in/SKILL.md"},
		{with(`assets = ['assets/\[id\].js', "*"]`), "README.md assets/[id].js"},
	} {
		files["product.toml"] = head + c.manifest
		p := files.load(t)
		equal(t, c.manifest, parts(p), c.want)
		expect(t, p.Warnings)
	}
}

func TestAProductsOwnFolderCanBeASkill(t *testing.T) {
	files := tree{"product.toml": head + `skills = ["."]`, "SKILL.md": "---\nname: pdf\n---\n", "agents/grader.md": "", ".git/HEAD": ""}
	equal(t, "named by its front matter", parts(files.load(t)), "pdf(SKILL.md agents/grader.md)")
	files["SKILL.md"] = "---\nname: ../x\n---\n"
	equal(t, "named after the product", parts(files.load(t)), "kit(SKILL.md agents/grader.md)")
}

func TestDigestCoversTheManifestAndWhatItSelects(t *testing.T) {
	files := tree{"product.toml": head, "commands/a.md": "one\r\n", "assets/b.bin": "\x00\r\n", "assets/run": "#!/bin/sh\n", "README.md": "x"}
	p := files.load(t)
	line := func(content, path string) string {
		return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(content)), path)
	}
	list := line("\x00\r\n", "assets/b.bin") + line("#!/bin/sh\n", "assets/run") + line("one\n", "commands/a.md") + line(head, "product.toml")
	equal(t, "digest", string(p.Digest), fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(list))))
	equal(t, "modes", []bool{p.Assets[0].Exec, p.Assets[1].Exec}, []bool{false, true})
	equal(t, "content", string(p.Commands[0].File.Data), "one\r\n")
}

func TestFrontMatterNarrowsHostsAndPaths(t *testing.T) {
	p := tree{
		"product.toml":      head,
		"commands/a.md":     "---\nhosts: codex, claude\n---\nbody",
		"instructions/b.md": "---\npaths: **/*.{c,h}, Makefile\n---\n",
	}.load(t)
	equal(t, "hosts", p.Commands[0].Hosts, []string{"claude", "codex"})
	equal(t, "body", string(p.Commands[0].Doc.Body()), "body")
	equal(t, "paths", p.Instructions[0].Paths, []string{"**/*.{c,h}", "Makefile"})
	equal(t, "no hosts", p.Instructions[0].Hosts, nil)
}

func TestDoubtfulContentIsLoadedWithWarnings(t *testing.T) {
	p, err := manifest.Load(tree{
		"product.toml":      head + "hosts = [\"claude\"]\nagents = [\n  \"agnets\",\n]\n",
		"commands/a.md":     "---\nhosts: [codex]\ndescription: Use when: asked\n---\n${rigger:host}\n${rigger:rot}\n",
		"instructions/b.md": "${rigger:root}\n${rigger:command:a}\n",
		"skills/c/skill.md": "",
	}.fs(), ".", "https://example.com/kit/")
	if err != nil {
		t.Fatal(err)
	}
	const at = "https://example.com/kit/"
	expect(t, p.Warnings,
		at+"commands/a.md:2 unsupported-host | codex",
		at+"commands/a.md:3 front-matter | description",
		at+"commands/a.md:6 unknown-placeholder | did you mean ${rigger:root}?",
		at+"instructions/b.md:2 unknown-placeholder | hosts share",
		at+`product.toml:5 no-match | "agnets"`,
		at+"skills/c/skill.md:0 not-a-skill",
	)
	expect(t, tree{"product.toml": head}.load(t).Warnings, "product.toml:0 empty-product")
}

func TestFaultyPartsAreReportedTogether(t *testing.T) {
	_, err := manifest.Load(tree{
		"product.toml":  head + "commands = [\"a/*\", \"b/*\"]\nskills = [\"a/*\", \"b/*\"]\nagents = [\"agents/**\"]\ncolour = 1",
		"a/Go.md":       "",
		"b/go.md":       "---\nhosts: [claud]\n---\n",
		"b/..md":        "",
		"a/s/SKILL.md":  "",
		"b/s/SKILL.md":  "",
		"agents/p.md":   "---\nname: same\n---\n",
		"agents/q.md":   "---\nname: same\n---\n",
		"agents/x/p.md": "---\nname: other\nhosts:\n  claude: true\n---\n",
	}.fs(), ".", "")
	expectError(t, err, problem.Invalid,
		"agents/q.md:0 duplicate-name | agents/p.md",
		"agents/x/p.md:0 duplicate-name | agents/p.md",
		"agents/x/p.md:3 wrong-type",
		"b/..md:0 invalid-name",
		"b/go.md:0 duplicate-name | a/Go.md",
		"b/go.md:2 invalid-value | did you mean claude?",
		"b/s/SKILL.md:0 duplicate-name | a/s/SKILL.md",
		"product.toml:6 unknown-key",
	)
}

func TestUnsafePathsAreRefused(t *testing.T) {
	_, err := manifest.Load(tree{
		"product.toml":   head + `agents = ["../agents/*.md"]`,
		"assets/A/x":     "",
		"assets/a/y":     "",
		"assets/aux.c":   "",
		"assets/e\u0301": "",
		"assets/\u00e9":  "",
		"unselected:":    "",
	}.fs(), ".", "")
	expectError(t, err, problem.Refused,
		"assets/a:0 path-clash | assets/A",
		"assets/aux.c:0 unsafe-path | Windows",
		"assets/\u00e9:0 path-clash",
		"product.toml:3 unsafe-path | leads out",
	)
}

func TestAMissingManifestIsNamed(t *testing.T) {
	for _, dir := range []string{".", "absent", "file"} {
		_, err := manifest.Load(tree{"file": ""}.fs(), dir, "kit")
		expectError(t, err, problem.Invalid, "kit/product.toml:0 no-manifest")
	}
}

// A spy records the folders that are listed, and fails the test if a file other
// than the manifest is read. Each file claims the given size.
type spy struct {
	fstest.MapFS
	t      *testing.T
	listed *[]string
	size   int64
}

type sized struct {
	fs.FileInfo
	size int64
}

func (s sized) Size() int64 { return s.size }

func (s spy) ReadDir(name string) ([]fs.DirEntry, error) {
	*s.listed = append(*s.listed, name)
	entries, err := s.MapFS.ReadDir(name)
	for i, entry := range entries {
		info, _ := entry.Info()
		entries[i] = fs.FileInfoToDirEntry(sized{info, s.size})
	}
	return entries, err
}

func (s spy) ReadFile(name string) ([]byte, error) {
	if name != "product.toml" {
		s.t.Fatalf("%s was read", name)
	}
	return s.MapFS.ReadFile(name)
}

func TestFoldersThatNoGlobReachesAreNotListed(t *testing.T) {
	var listed []string
	files := tree{
		"product.toml": head + `exclude = ["assets/big"]`, "node_modules/a/b": "", "agents/deep/a.md": "",
		"skills/not/deep/a": "", "assets/big/a": "", "assets/.git/a": "",
	}
	if _, err := manifest.Load(spy{files.fs(), t, &listed, 0}, ".", ""); err != nil {
		t.Fatal(err)
	}
	slices.Sort(listed)
	equal(t, "listed", listed, []string{".", "agents", "assets", "skills", "skills/not"})
}

func TestLimitsAreRefusedBeforeContentIsRead(t *testing.T) {
	many := tree{"product.toml": head}
	for i := range 100_000 {
		many[fmt.Sprint("assets/", i)] = ""
	}
	for _, c := range []struct {
		files tree
		size  int64
		want  string
	}{
		{tree{"product.toml": head + strings.Repeat("#", 1<<20)}, 0, "kit/product.toml:0 limit | 1 MiB"},
		{tree{"product.toml": head, "assets/a": "", "assets/b": ""}, 1 << 29, "kit:0 limit | 1 GiB"},
		{tree{"product.toml": head, "assets/a": "", "assets/b": ""}, 1 << 62, "kit:0 limit | 1 GiB"},
		{tree{"product.toml": head, "assets/" + strings.Repeat("a/", 256) + "b": ""}, 0, "kit/assets:0 limit | 256"},
		{many, 0, "kit:0 limit | 100,000 files"},
	} {
		_, err := manifest.Load(spy{c.files.fs(), t, new([]string), c.size}, ".", "kit")
		expectError(t, err, problem.Refused, c.want)
	}
}

// BenchmarkLoad loads 2,000 files of 3 KB in 200 skills, beside its floor.
func BenchmarkLoad(b *testing.B) {
	files := tree{"product.toml": head}
	text := strings.Repeat("A line of text in a skill.\n", 113)
	for i := range 200 {
		files[fmt.Sprintf("skills/s%d/SKILL.md", i)] = fmt.Sprintf("---\nname: s%d\ndescription: Does thing %d well.\n---\n", i, i) + text
		for j := range 9 {
			files[fmt.Sprintf("skills/s%d/notes%d.md", i, j)] = text
		}
	}
	fsys := os.DirFS(files.write(b))
	b.Run("load", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if p, err := manifest.Load(fsys, ".", ""); err != nil || len(p.Files) != len(files) {
				b.Fatal(err)
			}
		}
	})
	b.Run("read and hash", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				data, err := fs.ReadFile(fsys, path)
				sha256.Sum256(data)
				return err
			})
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
