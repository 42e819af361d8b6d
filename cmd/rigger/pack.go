package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"rigger/digest"
	"rigger/internal/authoring"
	"rigger/internal/problem"
)

type packOptions struct {
	products []string
	output   string
}

func newPackCmd(a *app) *cobra.Command {
	var opts packOptions
	cmd := &cobra.Command{
		Use:   "pack [DIR]",
		Short: "Write a product as a reproducible archive",
		Long: `Write the product in a folder, or in this one, to NAME-VERSION.tar.gz, and print
its digest. The archive holds the manifest and the files that it selects. The
same files give the same bytes, and the archive has the folder's digest.`,
		Example: `  rigger pack
  rigger pack review-kit --output /tmp/review-kit.tar.gz`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.pack(cmd.Context(), append(args, ".")[0], opts)
		},
	}
	cmd.Flags().StringSliceVar(&opts.products, "product", nil, "take the product `NAME` from a folder that has several")
	cmd.Flags().StringVarP(&opts.output, "output", "o", "", "write the archive to `FILE`")
	return cmd
}

func (a *app) pack(ctx context.Context, dir string, opts packOptions) error {
	loader := a.loader(true)
	defer loader.Fetcher.Close()
	list, err := localListing(ctx, loader, dir, opts.products)
	if err != nil {
		return err
	}
	if len(list.Offers) > 1 {
		return problem.Usage("an archive holds one product, and "+dir+" has "+problem.Some(list.Names()), "choose one with --product NAME")
	}
	product, err := list.Offers[0].Load()
	if err != nil {
		return err
	}
	output := cmp.Or(opts.output, authoring.ArchiveName(product))
	archive, err := authoring.Pack(product, output, list.Offers[0].Load)
	if err != nil {
		return err
	}
	result := struct {
		report
		Name          string        `json:"name"`
		Version       string        `json:"version"`
		Digest        digest.Digest `json:"digest"`
		Path          string        `json:"path"`
		ArchiveDigest digest.Digest `json:"archive_digest"`
		Files         int           `json:"files"`
		Bytes         int           `json:"bytes"`
	}{report{Warnings: append(product.Warnings, archive.Warnings...)}, product.Name, product.Version, product.Digest, output, archive.Digest, len(product.Files), archive.Size}
	return a.emit(&result, func(p *printer) {
		p.line("%s %s %s into %s (%s, %s)", green.of("Packed"), bold.of(result.Name), result.Version, output, count(result.Files, "file"), count(result.Bytes, "byte"))
		p.line("%s", result.Digest)
	})
}
