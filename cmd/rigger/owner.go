package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/folders"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/manifest"
)

// An ownership is one product's claim at or below a path.
type ownership struct {
	Product   string            `json:"product"`
	Hosts     []string          `json:"hosts"`
	Kind      manifest.Kind     `json:"kind"`
	Path      string            `json:"path"`
	Key       []string          `json:"key"`
	State     manifest.Tenure   `json:"state"`
	Condition install.Condition `json:"condition"`
}

func newOwnerCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "owner PATH",
		Short: "Say which products claim a file, or parts of it",
		Long:  "List the claims on a file, or on anything in a folder. Exit status 1 if there are none.",
		Example: `  rigger owner .mcp.json
  rigger owner -g ~/.claude/settings.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.reading(cmd.Context(), func(r *resolve.Resolver) error { return a.owner(r.Session, args[0]) })
		},
	}
}

func (a *app) owner(session *install.Session, path string) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	result := struct {
		report
		Claims []ownership `json:"claims"`
	}{Claims: []ownership{}}
	var rows [][]string
	abs = withoutLinks(abs)
	for _, f := range session.Inspect() {
		if c := f.Claim; folders.Within(abs, f.File()) {
			result.Claims = append(result.Claims, ownership{f.Product, c.Hosts, c.Kind, c.Path, orEmpty(c.Key), c.Tenure, f.Condition})
			address := manifest.Address{Path: session.Display(c.Path), Key: c.Key}
			rows = append(rows, []string{f.Product, address.String(), strings.Join(c.Hosts, ","), string(c.Tenure), string(f.Condition)})
		}
	}
	if rows == nil {
		unowned := &problem.Problem{Code: "not-owned", Path: path, Message: "no product of this scope claims it", Remedy: "it is yours, or another tool's"}
		if !session.User && !folders.Within(session.Root, abs) {
			unowned.Remedy = "for your own settings, add -g"
		}
		result.Problems = problem.List{unowned}
		return a.emit(&result, nil)
	}
	return a.emit(&result, func(p *printer) { p.table("", []string{"PRODUCT", "CLAIM", "HOSTS", "STATE", "CONDITION"}, rows) })
}

// withoutLinks resolves the links in as much of a path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}
