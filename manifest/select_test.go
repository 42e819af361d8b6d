package manifest_test

import (
	"strings"
	"testing"

	"rigger/internal/problem"
	"rigger/manifest"
)

func selectable(t *testing.T) *manifest.Product {
	t.Helper()
	return tree{
		"product.toml": head + `assets = ["hooks/**", "skills/xls/**"]
mcp = { db.command = "db", docs.command = "docs" }
hooks = [{ event = "Stop", command = "${rigger:root}/hooks/run" }]
statusline.command = "line"`,
		"commands/a.md": "---\ndescription: a: b\n---\n", "commands/x/b.md": "see ${rigger:root}", "hooks/run": "",
		"skills/pdf/SKILL.md": "", "skills/pdf/big/a": "", "skills/pdf/c": "", "skills/xls/SKILL.md": "",
	}.load(t)
}

func TestOnlyAndSkipPickParts(t *testing.T) {
	p := selectable(t)
	whole := parts(p)
	for _, c := range []struct{ only, skip, want string }{
		{"", "", whole},
		{"skills/pdf", "", "pdf(SKILL.md big/a c)"},
		{"./skills/x*/", "", "xls(SKILL.md)"},
		{"skills/pdf/c", "", "pdf(SKILL.md c)"},
		{"skills", "skills/pdf/big skills/xls/SKILL.md", "pdf(SKILL.md c)"},
		{"commands/*.md mcp/db statusline", "", "/a mcp:db statusline"},
		{"mcp", "mcp/do*", "mcp:db"},
		{"commands/**", "", "/a /x:b hooks/run skills/xls/SKILL.md"},
		{"hooks", "skills", "on:Stop hooks/run"},
		{"hooks/", "", "hooks/run"},
		{"", "hooks mcp skills commands", "statusline hooks/run"},
	} {
		q, err := p.Select(strings.Fields(c.only), strings.Fields(c.skip))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "only "+c.only+", skip "+c.skip, parts(q), c.want)
		equal(t, "digest", q.Digest, p.Digest)
		equal(t, "files", q.Files, p.Files)
		equal(t, "a warning stays with its part", len(q.Warnings) == 1, strings.HasPrefix(c.want, "/a"))
	}
	equal(t, "the original", parts(p), whole)
}

func TestAPatternThatMatchesNothingGetsASuggestion(t *testing.T) {
	p := selectable(t)
	q, err := p.Select([]string{"mcp", "pdf", "skills/xsl"}, []string{"hook", "something/else"})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, q.Warnings,
		":0 no-match | did you mean skills/pdf?", ":0 no-match | did you mean skills/xls?",
		":0 no-match | did you mean hooks?", ":0 no-match | commands, hooks, mcp, skills, statusline")

	_, err = p.Select([]string{"pdf"}, nil)
	expectError(t, err, problem.Invalid, ":0 nothing-selected | did you mean skills/pdf?")
	_, err = p.Select([]string{"mcp"}, []string{"mcp/*"})
	expectError(t, err, problem.Invalid, ":0 nothing-selected")
	_, err = p.Select(nil, []string{"a["})
	expectError(t, err, problem.Invalid, ":0 invalid-glob")
}
