package main

import (
	"context"

	"github.com/spf13/cobra"

	"rigger/digest"
	"rigger/internal/problem"
)

func newDigestCmd(a *app) *cobra.Command {
	var product string
	var offline bool
	cmd := &cobra.Command{
		Use:   "digest [SOURCE]",
		Short: "Print the digest of a product's content",
		Long: `Print the digest of the product in a source, or in this folder. As the digest key
of its entry in rigger.toml, it makes rigger refuse any other content.`,
		Example: `  rigger digest
  rigger digest github:acme/agents//review-kit@v1.2.0`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.digest(cmd.Context(), append(args, ".")[0], product, offline)
		},
	}
	cmd.Flags().StringVar(&product, "product", "", "take the product `NAME` from a source that has several")
	cmd.Flags().BoolVar(&offline, "offline", false, "use only what is in the cache")
	return cmd
}

func (a *app) digest(ctx context.Context, from, product string, offline bool) error {
	loader := a.loader(offline)
	defer loader.Fetcher.Close()
	var names []string
	if product != "" {
		names = []string{product}
	}
	loaded, err := loader.Typed(ctx, from, names)
	if a.progress.clear(); err != nil {
		return err
	}
	if len(loaded) != 1 {
		return problem.Usage("a digest is of one product", "choose one")
	}
	result := struct {
		report
		Name    string        `json:"name"`
		Version string        `json:"version"`
		Digest  digest.Digest `json:"digest"`
	}{Name: loaded[0].Name, Version: loaded[0].Version, Digest: loaded[0].Digest}
	return a.emit(&result, func(p *printer) { p.line("%s", result.Digest) })
}
