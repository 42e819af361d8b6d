package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rigger/digest"
	"rigger/internal/authoring"
	"rigger/internal/importer"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/manifest"
)

type lintOptions struct {
	hosts    hostList
	products []string
	strict   bool
	offline  bool
}

// A linted is one product that could be read.
type linted struct {
	Name    string        `json:"name"`
	Version string        `json:"version"`
	Digest  digest.Digest `json:"digest"`
	Hosts   []string      `json:"hosts"`

	warnings int
}

func newLintCmd(a *app) *cobra.Command {
	var opts lintOptions
	cmd := &cobra.Command{
		Use:   "lint [DIR]",
		Short: "Check a product against each host",
		Long: `Check the products in a folder, or in this one: the manifest, the front matter,
the paths that hooks and prompts name, and what each host cannot take at either
scope. Plugins, marketplaces and the other formats that rigger imports work too.
What a product requires is fetched only if it names a command that it lacks.

Exit status: 0 it can be installed; 1 it cannot, or --strict met a warning;
2 a manifest is invalid.`,
		Example: `  rigger lint
  rigger lint review-kit --host codex --strict`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.lint(cmd.Context(), append(args, ".")[0], opts)
		},
	}
	opts.hosts.bind(cmd, "check against these hosts only")
	cmd.Flags().StringSliceVar(&opts.products, "product", nil, "check only the product `NAME` of a folder that has several")
	cmd.Flags().BoolVar(&opts.strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&opts.offline, "offline", false, "use only what is in the cache")
	return cmd
}

func (a *app) lint(ctx context.Context, dir string, opts lintOptions) error {
	loader := a.loader(opts.offline)
	defer loader.Fetcher.Close()
	list, err := localListing(ctx, loader, dir, opts.products)
	if err != nil {
		list = &resolve.Listing{}
	}
	result := struct {
		report
		Products []linted `json:"products"`
	}{report{Problems: problem.From(err), strict: opts.strict}, []linted{}}
	for _, offer := range list.Offers {
		p, err := list.Load(&offer)
		if err == nil {
			item := linted{Name: p.Name, Version: p.Version, Digest: p.Digest, Hosts: opts.hosts}
			if opts.hosts == nil {
				item.Hosts = p.Hosts
			}
			var warnings problem.List
			warnings, err = authoring.Lint(p.Traced, item.Hosts, func() ([]*manifest.Product, error) { return loader.Required(ctx, p) })
			if result.Warnings, item.warnings = append(result.Warnings, warnings...), len(warnings); err == nil {
				result.Products = append(result.Products, item)
			}
		}
		result.Problems = append(result.Problems, problem.From(err)...)
	}
	for _, p := range result.Problems {
		if p.Status == problem.Refused { // here nothing was asked for that could be refused
			p.Status = problem.Failed
		}
	}
	return a.emit(&result, func(p *printer) {
		for _, item := range result.Products {
			verdict := green.of("clean")
			if item.warnings > 0 {
				verdict = yellow.of(count(item.warnings, "warning"))
			}
			p.line("%s %s for %s: %s", bold.of(item.Name), item.Version, strings.Join(item.Hosts, ", "), verdict)
		}
	})
}

// localListing lists the named products that lie in a folder or archive, or all of them.
func localListing(ctx context.Context, loader resolve.Loader, dir string, names []string) (*resolve.Listing, error) {
	spec, err := resolve.Locate(asSource(dir), ".")
	if err != nil {
		return nil, err
	}
	list, err := loader.List(ctx, spec, "", "")
	if err != nil {
		return nil, err
	}
	list.Offers = slices.DeleteFunc(list.Offers, func(o importer.Offer) bool { return o.Elsewhere != "" })
	if len(list.Offers) == 0 {
		return nil, problem.Usage("every product that "+dir+" lists lives in another repository", "run this in a clone of one of them")
	}
	known := list.Names()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, problem.Usage(dir+" holds no product named "+name, problem.Suggest(name, known))
		}
	}
	list.Offers = slices.DeleteFunc(list.Offers, func(o importer.Offer) bool { return len(names) > 0 && !slices.Contains(names, o.Name) })
	return list, nil
}
