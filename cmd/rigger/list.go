package main

import (
	"strings"

	"github.com/spf13/cobra"

	"rigger/digest"
	"rigger/internal/resolve"
)

// A listed is one installed product.
type listed struct {
	Name       string        `json:"name"`
	Version    string        `json:"version"`
	Source     string        `json:"source"`
	Ref        string        `json:"ref,omitempty"`
	Range      string        `json:"range,omitempty"`
	Commit     string        `json:"commit,omitempty"`
	Digest     digest.Digest `json:"digest"`
	Hosts      []string      `json:"hosts"`
	Claims     int           `json:"claims"`
	Wanted     bool          `json:"wanted"` // it has an entry in rigger.toml
	RequiredBy []string      `json:"required_by"`
}

func newListCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the installed products, and why each is there",
		Example: `  rigger list
  rigger list -g --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.reading(cmd.Context(), a.list) },
	}
}

func (a *app) list(r *resolve.Resolver) error {
	result := struct {
		report
		Products []listed `json:"products"`
	}{Products: []listed{}}
	result.Warnings = r.Session.Mismatches()
	dependants := resolve.RequiredBy(r.Session.Lock)
	var rows [][]string
	for _, name := range sortedKeys(r.Session.Lock.Products) {
		p := r.Session.Lock.Products[name]
		_, wanted := r.Session.Wanted.Products[name]
		item := listed{name, p.Version, p.Source, p.Ref, p.Range, p.Commit, p.Digest, orEmpty(p.Hosts), len(p.Claims), wanted, orEmpty(dependants[name])}
		result.Products, rows = append(result.Products, item), append(rows, item.row())
	}
	return a.emit(&result, func(p *printer) {
		if rows == nil {
			p.line("Nothing is installed.")
			return
		}
		p.table("", []string{"NAME", "VERSION", "HOSTS", "SOURCE", "WHY"}, rows)
	})
}

func (l listed) row() []string {
	from := l.Source
	if l.Ref+l.Range != "" && l.Ref != l.Commit {
		from += "@" + l.Ref + l.Range
	}
	if l.Commit != "" {
		from += " (" + resolve.ShortCommit(l.Commit) + ")"
	}
	var why []string
	if l.Wanted {
		why = append(why, "wanted")
	}
	if len(l.RequiredBy) > 0 {
		why = append(why, "required by "+strings.Join(l.RequiredBy, ", "))
	}
	if why == nil {
		why = append(why, "no longer wanted")
	}
	return []string{l.Name, l.Version, strings.Join(l.Hosts, ","), from, strings.Join(why, "; ")}
}
