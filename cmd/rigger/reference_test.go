package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestCommandReferenceIsCurrent(t *testing.T) {
	const page = "../../docs/commands.md"
	want := commandReference()
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/commands.md is stale (%v); run: make docs", err)
	}
}

func commandReference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Made from --help by `make docs`. -->\n")
	for _, cmd := range documentedCommands() {
		level := "##"
		if cmd.HasParent() && cmd.Parent().HasParent() {
			level = "###"
		}
		fmt.Fprintf(&b, "\n%s %s\n\n%s.\n\n```\n", level, cmd.CommandPath(), cmd.Short)
		for i, s := range helpSections(cmd) {
			switch {
			case i == 0:
				b.WriteString(s.text + "\n")
			case s.title == "Description":
				b.WriteString("\n" + s.text + "\n")
			case s.title != "Inherited options":
				b.WriteString("\n" + s.title + ":\n" + s.text + "\n")
			}
		}
		b.WriteString("```\n")
	}
	return b.String()
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range documentedCommands() {
		if cmd.Example == "" && cmd.Name() != "completion" { // which is cobra's own
			t.Errorf("%s has none", cmd.CommandPath())
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	link, punctuation := regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), m[1]))
			headings := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if err != nil || m[2] != "" && !strings.Contains(headings, "#-"+m[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), m[0][1:])
			}
		}
	}
}
