package manifest_test

import (
	"strings"
	"testing"

	"rigger/manifest"
)

func TestCheckPath(t *testing.T) {
	for _, path := range []string{"a", ".claude/a b/it's.md", ".github/.gitignore", "console/com10/null.c", "..a", "日本/می\u200cخواهم"} {
		equal(t, path, manifest.CheckPath(path), nil)
	}
	for _, path := range []string{
		"", "/a", "a/", "a//b", ".", "a/../b", `a\b`, "C:a", "a?", "a\n", "a\x7f", "a\u0085", "a\u202e", "a\xff", "a.", "a /b",
		".git", "a/.GIT/b", "git~1/b", ".g\u200cit/b", "NUL", "a/con.txt", "aux .c", "Lpt9", "com¹", "CONIN$", strings.Repeat("a", 256),
	} {
		if manifest.CheckPath(path) == nil {
			t.Errorf("%q passed", path)
		}
	}
}

func TestValidName(t *testing.T) {
	for name, want := range map[string]bool{
		"a": true, "7-zip": true, strings.Repeat("a", 64): true, strings.Repeat("a", 65): false,
		"": false, "-a": false, "a-": false, "A": false, "a_b": false, "a.b": false, "a/b": false, "é": false, "nul": false,
	} {
		equal(t, name, manifest.ValidName(name), want)
	}
}

func TestFoldIgnoresCaseAndUnicodeForm(t *testing.T) {
	equal(t, "form", manifest.Fold("E\u0301.MD"), manifest.Fold("\u00e9.md"))
	equal(t, "final sigma", manifest.Fold("ς"), manifest.Fold("Σ"))
	equal(t, "an accent counts", manifest.Fold("é") == manifest.Fold("e"), false)
}
