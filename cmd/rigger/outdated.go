package main

import (
	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/internal/resolve"
)

func newOutdatedCmd(a *app) *cobra.Command {
	var offline bool
	cmd := &cobra.Command{
		Use:   "outdated [NAME...]",
		Short: "List the products whose sources have moved on",
		Long: `Ask each source what it has now, and change nothing. WANTED is what upgrade would
move to; LATEST is the highest release, in the product's range or not.`,
		Example:           "  rigger outdated",
		ValidArgsFunction: a.completeInstalled,
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.inScope(cmd.Context(), install.Access{}, offline, func(r *resolve.Resolver) error {
				return a.printOutdated(r.Outdated(cmd.Context(), names))
			})
		},
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "go by what was last fetched")
	return cmd
}

func (a *app) printOutdated(updates []resolve.Update, err error) error {
	result := struct {
		report
		Products []resolve.Update `json:"products"`
	}{report{Problems: problem.From(err)}, orEmpty(updates)}
	return a.emit(&result, func(p *printer) {
		var rows [][]string
		for _, u := range updates {
			rows = append(rows, []string{u.Name, u.Current, u.Wanted, u.Latest, u.Source})
		}
		if rows != nil {
			p.table("", []string{"NAME", "CURRENT", "WANTED", "LATEST", "SOURCE"}, rows)
		} else if err == nil {
			p.line("Everything is up to date.")
		}
	})
}
