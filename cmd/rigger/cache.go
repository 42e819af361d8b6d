package main

import (
	"errors"

	"github.com/spf13/cobra"

	"rigger/internal/folders"
	"rigger/internal/history"
	"rigger/internal/problem"
	"rigger/internal/source"
)

func newCacheCmd(a *app) *cobra.Command {
	var all bool
	clean := &cobra.Command{
		Use:   "clean",
		Short: "Delete downloads, and the history of projects that are gone",
		Long: `Delete every download, and the history of projects that no longer exist. Nothing
that is installed depends on either. Backups of your edits are never deleted.`,
		Example: `  rigger cache clean
  rigger cache clean --history`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.cleanCache(all) },
	}
	clean.Flags().BoolVar(&all, "history", false, "delete the history of every scope too, which rollback needs, and --merge for a local source")
	cmd := &cobra.Command{
		Use:     "cache",
		Short:   "Free the space that downloads and history take",
		Example: "  rigger cache clean",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(clean)
	return cmd
}

func (a *app) cleanCache(allHistory bool) error {
	cache, err := folders.Cache()
	if err != nil {
		return err
	}
	state, err := folders.State()
	if err != nil {
		return err
	}
	downloads, cacheErr := source.Clean(cache)
	past, stateErr := history.Clean(state, allHistory)
	result := struct {
		report
		Freed int64 `json:"freed_bytes"`
	}{report{Problems: problem.From(errors.Join(cacheErr, stateErr))}, downloads + past}
	return a.emit(&result, func(p *printer) { p.line("Freed %.1f MB.", float64(result.Freed)/1e6) })
}
