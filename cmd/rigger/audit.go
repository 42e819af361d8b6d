package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/audit"
	"rigger/internal/folders"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/internal/terminal"
	"rigger/manifest"
)

type auditOptions struct {
	products, only, skip []string
	format               string
	strict, offline      bool
}

// An auditReport has serious findings among its problems, and the others among its warnings.
type auditReport struct {
	report
	Products []audited `json:"products"`

	locate func(path string) string // the path that SARIF gives a finding
}

type audited struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Source    string `json:"source"`
	Commit    string `json:"commit,omitempty"`
	Installed bool   `json:"installed"`
	audit.Report
}

func newAuditCmd(a *app) *cobra.Command {
	var opts auditOptions
	cmd := &cobra.Command{
		Use:   "audit [SOURCE|NAME]",
		Short: "List what a product runs and reads, and find what it hides",
		Long: `List all that runs code or reads a variable, and look for hidden characters,
secrets, downloads that are run, and packages with no exact version. Nothing is
run or changed.

A source is audited with all the products in it. An installed product, or with no
argument every one, is audited as it is on disk, with any edits.

Exit status 1 if there is a serious finding.`,
		Example: `  rigger audit github:acme/marketplace --product review-kit
  rigger audit -g
  rigger audit --format sarif >rigger.sarif`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeInstalled,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.audit(cmd.Context(), args, opts) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.products, "product", nil, "audit only the product `NAME` of a source that has several")
	flags.StringArrayVar(&opts.only, "only", nil, "audit only these `PARTS` of a source")
	flags.StringArrayVar(&opts.skip, "skip", nil, "leave out these `PARTS` of a source")
	flags.StringVar(&opts.format, "format", "text", "text, json or sarif")
	flags.BoolVar(&opts.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&opts.offline, "offline", false, "use only what is in the cache")
	return cmd
}

func (a *app) audit(ctx context.Context, args []string, opts auditOptions) error {
	if err := a.chooseFormat(opts.format, "sarif"); err != nil {
		return err
	}
	picks := opts.products != nil || opts.only != nil || opts.skip != nil
	if picks && len(args) == 0 {
		return problem.Usage("--product, --only and --skip need a source", "name it, as in: rigger audit ./kit --only skills/pdf")
	}
	result := &auditReport{report: report{strict: opts.strict}, Products: []audited{}}
	isSource := picks || len(args) > 0 && !manifest.ValidName(args[0])
	var err error
	if !isSource {
		err = a.inScope(ctx, install.Access{}, opts.offline, func(r *resolve.Resolver) error { return result.addInstalled(ctx, r, args) })
		isSource = len(args) > 0 && len(result.Products) == 0 && resolve.IsBundled(args[0])
	}
	if isSource {
		loader := a.loader(opts.offline)
		defer loader.Fetcher.Close()
		err = result.addSource(ctx, loader, args[0], opts)
	}
	result.Problems = append(result.Problems, problem.From(err)...)
	if opts.format != "sarif" {
		return a.emit(result, result.print)
	}
	a.progress.clear()
	if err := terminal.JSON(a.out, audit.SARIF(result.Problems, result.Warnings, result.locate), "  "); err != nil {
		return err
	}
	return a.emit(result, nil)
}

func (r *auditReport) add(product audited) {
	r.Products = append(r.Products, product)
	r.Problems, r.Warnings = append(r.Problems, product.Serious...), append(r.Warnings, product.Warnings...)
}

func (r *auditReport) addInstalled(ctx context.Context, resolver *resolve.Resolver, names []string) error {
	session := resolver.Session
	if err := resolver.Installed(names...); err != nil {
		return err
	}
	r.locate = func(path string) string { return fromRepository(session.Root, path) }
	for _, mismatch := range session.Mismatches() {
		if mismatch.Code == "not-locked" && (len(names) == 0 || names[0] == mismatch.Product) {
			mismatch.Message, mismatch.Status = mismatch.Message+", so it was not audited", problem.Failed
			r.Problems = append(r.Problems, mismatch)
		}
	}
	if len(names) == 0 {
		names = sortedKeys(session.Lock.Products)
	}
	for _, name := range names {
		if locked := session.Lock.Products[name]; locked != nil {
			claims, err := resolver.Present(ctx, name)
			r.add(audited{name, locked.Version, locked.Source, locked.Commit, true, audit.Installed(name, claims, session.Display)})
			r.Problems = append(r.Problems, problem.From(err)...)
		}
	}
	return nil
}

// addSource audits the named products of a source, or all that live in it.
func (r *auditReport) addSource(ctx context.Context, loader resolve.Loader, typed string, opts auditOptions) error {
	spec, err := resolve.Locate(typed, ".")
	if err != nil {
		return err
	}
	hint, names := "", opts.products
	if len(names) == 1 {
		hint = names[0]
	}
	list, err := loader.List(ctx, spec, hint, "")
	if err != nil {
		return err
	}
	if r.locate = func(path string) string { return strings.TrimLeft(strings.TrimPrefix(path, spec.Location), "/") }; spec.Local() {
		r.locate = func(path string) string { return fromRepository(".", path) }
	}
	if names == nil {
		var elsewhere []string
		for _, offer := range list.Offers {
			if offer.Elsewhere == "" {
				names = append(names, offer.Name)
			} else {
				elsewhere = append(elsewhere, offer.Name)
			}
		}
		if elsewhere != nil {
			r.Warnings = append(r.Warnings, audit.Unread(list.Where, elsewhere))
		}
	}
	for _, name := range names { // one that cannot be read does not hide the others
		for _, p := range problem.From(r.addOffer(ctx, loader, list, name, typed, opts)) {
			if p.Code == "import-empty" && opts.products == nil && len(names) > 1 {
				r.Warnings = append(r.Warnings, p)
			} else {
				r.Problems = append(r.Problems, p)
			}
		}
	}
	return nil
}

func (r *auditReport) addOffer(ctx context.Context, loader resolve.Loader, list *resolve.Listing, name, typed string, opts auditOptions) error {
	picked, err := loader.Pick(ctx, list, []string{name})
	if err != nil {
		return err
	}
	loaded, only := picked[0], splitParts(opts.only)
	if only == nil {
		only = loaded.Only
	}
	if loaded.Product, err = loaded.Select(only, splitParts(opts.skip)); err != nil {
		return err
	}
	if !loaded.Spec.Local() {
		typed = loaded.Spec.String()
	}
	r.add(audited{loaded.Name, loaded.Version, typed, loaded.Commit, false, audit.Source(loaded.Traced)})
	return nil
}

// fromRepository returns a path, which starts at dir, from the top of its git repository, as code scanning wants it.
func fromRepository(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		dir, _ = os.UserHomeDir()
		return filepath.Join(dir, rest)
	}
	abs, err := filepath.Abs(filepath.Join(dir, path))
	if top, ok := folders.Nearest(filepath.Dir(abs), ".git"); ok && err == nil && !filepath.IsAbs(path) {
		path, _ = filepath.Rel(top, abs)
	}
	return path
}

func (r *auditReport) print(p *printer) {
	if len(r.Products)+len(r.Problems)+len(r.Warnings) == 0 {
		p.line("Nothing is installed.")
	}
	for i, product := range r.Products {
		if i > 0 {
			p.line("")
		}
		product.print(p)
	}
}

func (product audited) print(p *printer) {
	verdict := green.of("no findings")
	switch serious, warnings := len(product.Serious), len(product.Warnings); {
	case serious > 0:
		verdict = red.of(count(serious, "serious finding") + ", " + count(warnings, "warning"))
	case warnings > 0:
		verdict = yellow.of(count(warnings, "warning"))
	}
	from := product.Source
	if product.Commit != "" {
		from += " at " + resolve.ShortCommit(product.Commit)
	}
	if product.Installed {
		from += ", installed"
	}
	p.line("%s %s (%s): %s", bold.of(product.Name), product.Version, from, verdict)
	if len(product.Runs) == 0 {
		p.line("  Runs no code.")
	}
	for _, run := range product.Runs {
		if run.Command == "" {
			p.line("  %s %s", yellow.of(run.Kind), run.Path)
		} else {
			p.line("  %s %s %s", yellow.of(strings.TrimSpace(run.Kind+" "+run.Name)+":"), run.Command, dim.of("("+run.String()+")"))
		}
	}
	places := map[string][]string{}
	for _, v := range product.Variables {
		places[v.Name] = append(places[v.Name], v.String())
	}
	for _, name := range sortedKeys(places) {
		where := places[name][0]
		if others := len(places[name]) - 1; others > 0 {
			where += " and " + count(others, "more file")
		}
		p.line("  %s %s %s", cyan.of("reads"), name, dim.of("("+where+")"))
	}
}
