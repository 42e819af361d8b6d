package main

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/history"
	"rigger/internal/problem"
	"rigger/internal/resolve"
)

func newRollbackCmd(a *app) *cobra.Command {
	flags := changeFlags{offline: true}
	cmd := &cobra.Command{
		Use:   "rollback [STATE]",
		Short: "Go back to an earlier state of the scope",
		Long: `Bring the products, rigger.toml's entries and the lock back to a state that history
lists, or to the one before this. It is one transaction, needs no source and no
network. It treats your edits as upgrade does, and does not bring back one that is
gone. What was kept, set aside or composed in that state is so again. The result is
a new state, so a second rollback undoes the first.`,
		Example: `  rigger rollback
  rigger rollback 3 --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), flags, commandLine("rollback", args), func(r *resolve.Resolver) (install.Goal, error) {
				entry, err := pastEntry(r, args)
				if err != nil {
					return install.Goal{}, err
				}
				return r.Rollback(cmd.Context(), entry, flags.Options)
			})
		},
	}
	flags.bind(cmd)
	flags.bindCompose(cmd)
	cmd.Flags().BoolVar(&flags.Merge, "merge", false, "carry your edits into the earlier version")
	return cmd
}

// pastEntry returns the state that args names, or else the newest that is not the present one.
func pastEntry(r *resolve.Resolver, args []string) (history.Entry, error) {
	entries, err := r.History.Entries()
	if err != nil {
		return history.Entry{}, err
	}
	i, missing := len(entries)-1, &problem.Problem{
		Code: "no-such-state", Status: problem.Invalid, Message: "history has no earlier state", Remedy: "to see what it has, run: " + r.Session.Command("history"),
	}
	if len(args) > 0 {
		i = slices.IndexFunc(entries, func(e history.Entry) bool { return strconv.Itoa(e.Number) == args[0] })
		missing.Message = "history has no state " + args[0]
	} else if r.History.Current(entries, r.Session) == i {
		i--
	}
	if len(entries) == 0 && !r.Session.User {
		missing.Remedy = "nothing was changed in this checkout yet; for your own settings, add -g"
	}
	if i < 0 {
		return history.Entry{}, missing
	}
	return entries[i], nil
}
