package main

import (
	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/internal/resolve"
)

func newUninstallCmd(a *app) *cobra.Command {
	flags := changeFlags{offline: true}
	var hosts hostList
	var all bool
	cmd := &cobra.Command{
		Use:   "uninstall NAME...",
		Short: "Remove products, and give back the files as they were",
		Long: `Remove products, the dependencies that nothing else needs, and the files, folders
and containers that were made for them. Whatever --force had set aside comes back.

What you edited stays, with a warning; --force backs it up and removes it.`,
		Example: `  rigger uninstall review-kit
  rigger uninstall review-kit --host codex
  rigger uninstall -g --all`,
		ValidArgsFunction: a.completeInstalled,
		RunE: func(cmd *cobra.Command, names []string) error {
			if all == (len(names) > 0) {
				return problem.Usage("uninstall takes either names or --all", "to see the names, run: rigger list")
			}
			return a.change(cmd.Context(), flags, commandLine("uninstall", names), func(r *resolve.Resolver) (install.Goal, error) {
				return r.Uninstall(cmd.Context(), names, hosts, flags.Options)
			})
		},
	}
	flags.bind(cmd)
	cmd.Flag("force").Usage = "remove what you edited too, after a backup"
	cmd.Flag("keep").Usage = "with --host, leave what you have if the other hosts' files must change"
	hosts.bind(cmd, "remove from these hosts only")
	cmd.Flags().BoolVar(&all, "all", false, "remove every product of the scope")
	return cmd
}
