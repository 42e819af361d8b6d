package main

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/merge"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/manifest"
	"rigger/surfaces"
)

// A fileDiff is the difference between two versions of a file, or of a part of one.
type fileDiff struct {
	Product string   `json:"product,omitempty"`
	Path    string   `json:"path"`
	Key     []string `json:"key,omitempty"`
	Diff    string   `json:"diff"` // unified
}

func newDiffCmd(a *app) *cobra.Command {
	var offline bool
	cmd := &cobra.Command{
		Use:   "diff [NAME...]",
		Short: "Show how what you have differs from what was installed",
		Example: `  rigger diff
  rigger diff -g parachute`,
		ValidArgsFunction: a.completeInstalled,
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.inScope(cmd.Context(), install.Access{}, offline, func(r *resolve.Resolver) error { return a.diff(cmd.Context(), r, names) })
		},
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "use only history and the cache")
	return cmd
}

func (a *app) diff(ctx context.Context, r *resolve.Resolver, names []string) error {
	if err := r.Installed(names...); err != nil {
		return err
	}
	result := struct {
		report
		Diffs []fileDiff `json:"diffs"`
	}{Diffs: []fileDiff{}}
	recall := r.Recaller(ctx)
	for _, f := range r.Session.Inspect(names...) {
		if !slices.Contains([]install.Condition{install.Edited, install.Merged, install.Kept, install.Missing}, f.Condition) {
			continue
		}
		path := r.Session.Display(f.Claim.Path)
		installed, known := recall(f.Product, *f.Claim)
		yours, err := f.Content()
		result.Problems = append(result.Problems, problem.From(err)...)
		if !known || f.Claim.Path == surfaces.RuntimePath {
			result.Warnings = append(result.Warnings, &problem.Problem{
				Code: "content-unknown", Path: path, Product: f.Product, Message: "differs, but what was installed is not at hand to compare with",
				Remedy: "make the source of " + f.Product + " reachable, as it is pinned",
			})
			continue
		}
		label := manifest.Address{Path: path, Key: f.Claim.Key}.String()
		text := unified("installed/"+label, "yours/"+label, readable(f.Claim.Kind, installed), readable(f.Claim.Kind, yours))
		result.Diffs = append(result.Diffs, fileDiff{f.Product, f.Claim.Path, f.Claim.Key, text})
	}
	return a.emit(&result, func(p *printer) { printDiffs(p, result.Diffs) })
}

// readable returns content in a form in which only real differences show.
func readable(kind manifest.Kind, content []byte) []byte {
	var value any
	if kind == manifest.KindFile || kind == manifest.KindBlock || json.Unmarshal(content, &value) != nil {
		if rest, marked := bytes.CutPrefix(content, []byte("\uFEFF")); marked {
			content = slices.Concat([]byte("<BOM>"), rest) // no terminal shows it
		}
		return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	_ = enc.Encode(value) // it was JSON a moment ago
	return b.Bytes()
}

func unified(oldLabel, newLabel string, before, after []byte) string {
	if bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		return "Binary files " + oldLabel + " and " + newLabel + " differ\n"
	}
	return merge.Unified(oldLabel, newLabel, string(before), string(after))
}

func diffsOf(scope *install.Scope, edits []install.Edit) (diffs []fileDiff) {
	for _, e := range edits {
		oldLabel, newLabel := "a/"+scope.Display(e.Path), "b/"+scope.Display(e.Path)
		if e.Old == nil {
			oldLabel = "/dev/null"
		} else if e.New == nil {
			newLabel = "/dev/null"
		}
		if text := unified(oldLabel, newLabel, e.Old, e.New); text != "" {
			diffs = append(diffs, fileDiff{Path: e.Path, Diff: text})
		}
	}
	return diffs
}

func printDiffs(p *printer, diffs []fileDiff) {
	for _, d := range diffs {
		for i, line := range slices.Collect(strings.Lines(d.Diff)) {
			var s style
			switch {
			case i < 2:
				s = bold
			case line[0] == '+':
				s = green
			case line[0] == '-':
				s = red
			case line[0] == '@':
				s = cyan
			}
			p.text("", s, line)
		}
	}
}
