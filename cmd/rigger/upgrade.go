package main

import (
	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/resolve"
)

func newUpgradeCmd(a *app) *cobra.Command {
	var flags changeFlags
	var hosts hostList
	cmd := &cobra.Command{
		Use:   "upgrade [NAME...]",
		Short: "Move products to what their sources have now",
		Long: `Resolve the sources of the named products, or of all, afresh and move to them,
within each one's ref or range. What they require moves with them.

A file that you edited is a conflict if the new version changes it too. --merge
joins the two; once merged, it is merged again on every upgrade. With --merge, --keep
and --force decide only what cannot be joined.`,
		Example: `  rigger upgrade --dry-run
  rigger upgrade review-kit --merge
  rigger upgrade -g`,
		ValidArgsFunction: a.completeInstalled,
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.change(cmd.Context(), flags, commandLine("upgrade", names), func(r *resolve.Resolver) (install.Goal, error) {
				return r.Upgrade(cmd.Context(), names, resolve.Request{Hosts: hosts, Options: flags.Options})
			})
		},
	}
	flags.bind(cmd)
	flags.bindCompose(cmd)
	flags.bindOffline(cmd)
	hosts.bind(cmd, "add these to the products' hosts")
	cmd.Flags().BoolVar(&flags.Merge, "merge", false, "carry your edits into the new version")
	return cmd
}
