package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/authoring"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/manifest"
	"rigger/surfaces"
)

type showOptions struct {
	hosts      hostList
	product    string
	only, skip []string
	offline    bool
}

// A shown is the result of show: every product of a source, and the one in question.
type shown struct {
	report
	Source    string                 `json:"source"`
	Commit    string                 `json:"commit,omitempty"`
	Installed bool                   `json:"installed"`
	Products  []offered              `json:"products"`
	Product   *authoring.Description `json:"product"`
}

type offered struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Format      string `json:"format"`
	Source      string `json:"source,omitempty"` // if it lives in another repository
}

func newShowCmd(a *app) *cobra.Command {
	var opts showOptions
	cmd := &cobra.Command{
		Use:   "show SOURCE|NAME",
		Short: "Show what a product holds, what would run, and where it would go",
		Long: `Show the product in a source, or an installed one as it is locked: its parts with
the paths that --only and --skip take, all that would run code, and its places in
each host. For a source with several products, list them. Nothing is changed.`,
		Example: `  rigger show parachute -g
  rigger show github:acme/marketplace
  rigger show github:acme/marketplace --product review-kit --host codex`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), args[0], opts) },
	}
	opts.hosts.bind(cmd, "show these hosts only")
	flags := cmd.Flags()
	flags.StringVar(&opts.product, "product", "", "take the product `NAME` from a source that has several")
	flags.StringArrayVar(&opts.only, "only", nil, "show only these `PARTS`")
	flags.StringArrayVar(&opts.skip, "skip", nil, "leave out these `PARTS`")
	flags.BoolVar(&opts.offline, "offline", false, "use only what is in the cache")
	return cmd
}

func (a *app) show(ctx context.Context, typed string, opts showOptions) error {
	result := &shown{report: report{brief: true}, Products: []offered{}}
	target := surfaces.Target{User: a.global, Hosts: opts.hosts}
	opts.only, opts.skip = splitParts(opts.only), splitParts(opts.skip)
	scope, err := install.FindScope(a.global, ".")
	if err == nil {
		target.Home, target.Layout = scope.Home(), scope.Survey()
	} else if !a.global {
		err = nil // a source can be shown from anywhere, the home folder too
	}
	if scope != nil && manifest.ValidName(typed) && opts.product == "" {
		err = a.inScope(ctx, install.Access{}, opts.offline, func(r *resolve.Resolver) error {
			return result.readInstalled(ctx, r, typed, target, opts)
		})
	}
	if err == nil && !result.Installed {
		loader := a.loader(opts.offline)
		defer loader.Fetcher.Close()
		err = result.readSource(ctx, loader, typed, target, opts)
	}
	if a.progress.clear(); err != nil {
		return err
	}
	return a.emit(result, func(p *printer) {
		if result.Product == nil {
			result.printProducts(p)
			return
		}
		result.printProduct(p)
		printPlaces(p, result.Product.Hosts, scope)
	})
}

// readInstalled describes the product that is installed under name, if one is.
func (s *shown) readInstalled(ctx context.Context, r *resolve.Resolver, name string, target surfaces.Target, opts showOptions) error {
	locked := r.Session.Lock.Products[name]
	if locked == nil {
		return nil
	}
	s.Installed, s.Source, s.Commit = true, locked.Source, locked.Commit
	loaded, err := r.Pinned(ctx, name, &locked.Pin)
	if err != nil {
		cause := problem.From(err)[0]
		s.Product = new(authoring.DescribeLocked(name, locked))
		s.Warnings = problem.List{{
			Code: "source-unavailable", Product: name, Remedy: cause.Remedy,
			Message: "only the places of " + name + " can be shown: " + cause.Error(),
		}}
		return nil
	}
	if target.Layout = locked.Layout; target.Hosts == nil {
		target.Hosts = locked.Hosts
	}
	return s.describe(loaded.Product, locked.Only, locked.Skip, target, opts)
}

func (s *shown) readSource(ctx context.Context, loader resolve.Loader, typed string, target surfaces.Target, opts showOptions) error {
	spec, err := resolve.Locate(typed, ".")
	if err != nil {
		return err
	}
	list, err := loader.List(ctx, spec, opts.product, "")
	if err != nil {
		return err
	}
	if s.Source = spec.String(); spec.Local() {
		s.Source = typed
	}
	for _, o := range list.Offers {
		s.Products = append(s.Products, offered{o.Name, o.Description, o.Format, o.Elsewhere})
	}
	if opts.product == "" && len(list.Offers) > 1 {
		return nil
	}
	picked, err := loader.Pick(ctx, list, strings.Fields(opts.product))
	if err != nil {
		return err
	}
	loaded := picked[0]
	if s.Commit = loaded.Commit; !loaded.Spec.Local() {
		s.Source = loaded.Spec.String()
	}
	if target.Hosts == nil {
		target.Hosts = loaded.Hosts
	}
	return s.describe(loaded.Product, loaded.Only, nil, target, opts)
}

// describe describes those parts of p that the flags name, or else only and skip.
func (s *shown) describe(p *manifest.Product, only, skip []string, target surfaces.Target, opts showOptions) error {
	if opts.only != nil || opts.skip != nil {
		only, skip = opts.only, opts.skip
	}
	p, err := p.Select(only, skip)
	if err != nil {
		return err
	}
	description, warnings, err := authoring.Describe(p, target)
	s.Product, s.Warnings = &description, warnings
	return err
}

func (s *shown) printProducts(p *printer) {
	p.line("%s has %d products:", s.Source, len(s.Products))
	var rows [][]string
	for _, o := range s.Products {
		rows = append(rows, []string{o.Name, shortened(o.Description)})
		if o.Source != "" {
			rows[len(rows)-1][0] += " *"
		}
	}
	p.table("  ", nil, rows)
	if slices.ContainsFunc(s.Products, func(o offered) bool { return o.Source != "" }) {
		p.line("* lives in another repository")
	}
	p.line("To see one, add --product NAME.")
}

func (s *shown) printProduct(p *printer) {
	d, from := s.Product, s.Source
	if s.Commit != "" {
		from += " at " + resolve.ShortCommit(s.Commit)
	}
	if s.Installed {
		from += ", installed"
	}
	p.line("%s %s (%s)", bold.of(d.Name), d.Version, from)
	if d.Description != "" {
		p.line("%s", d.Description)
	}
	p.line("%s", dim.of(string(d.Digest)))

	var holds, requires, runs [][]string
	for _, part := range d.Parts {
		holds = append(holds, []string{part.Kind, part.Name, part.Path, shortened(part.Description)})
	}
	if d.Assets > 0 {
		holds = append(holds, []string{"assets", count(d.Assets, "file")})
	}
	for _, r := range d.Requires {
		requires = append(requires, []string{r.Name, r.Source, r.Version + r.Ref})
	}
	for _, run := range d.Runs {
		runs = append(runs, []string{run})
	}
	printSection(p, bold.of("Holds"), holds)
	printSection(p, bold.of("Requires"), requires)
	printSection(p, yellow.of("Runs code"), runs)
}

func printPlaces(p *printer, hosts []authoring.HostPlaces, scope *install.Scope) {
	for _, host := range surfaces.Hosts() {
		i := slices.IndexFunc(hosts, func(h authoring.HostPlaces) bool { return h.Host == host.Name })
		if i < 0 {
			continue
		}
		var rows [][]string
		for _, f := range hosts[i].Folders() {
			place := f.Path
			if scope != nil {
				place = scope.Display(place)
			}
			if f.Files > 1 {
				place += fmt.Sprintf("/ (%d files)", f.Files)
			}
			rows = append(rows, []string{f.Feature, place})
		}
		if rows == nil {
			rows = [][]string{{"nothing"}}
		}
		printSection(p, bold.of(host.Title), rows)
	}
}

func printSection(p *printer, title styled, rows [][]string) {
	if rows != nil {
		p.line("\n%s", title)
		p.table("  ", nil, rows)
	}
}

// shortened cuts a description to fit beside a name.
func shortened(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return text
}
