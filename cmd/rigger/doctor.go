package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/doctor"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/manifest"
)

type doctorOptions struct {
	strict, fix, probe bool
	timeout            time.Duration
	changeFlags
}

func newDoctorCmd(a *app) *cobra.Command {
	var opts doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a host would ignore what is installed",
		Long: `Report all that verify does, and whatever keeps a host that is started here from
using an intact install: settings that it rejects, trust that it waits for, files
and names that hide others, and missing programs and variables. Also estimate what
each product adds to each host's context.

--fix restores what is missing and removes what is left over. It never touches an
edit, changes the lock or grants trust. Only --probe runs a product's code.

Exit status 1 if there is a problem.`,
		Example: `  rigger doctor
  rigger doctor -g --fix
  rigger doctor --probe --strict --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, flag := range [][2]string{{"dry-run", "fix"}, {"timeout", "probe"}} {
				if on, _ := cmd.Flags().GetBool(flag[1]); !on && cmd.Flags().Changed(flag[0]) {
					return problem.Usage("--"+flag[0]+" means nothing without --"+flag[1], "add --"+flag[1])
				}
			}
			return a.doctor(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&opts.fix, "fix", false, "first mend whatever can be mended with nothing lost")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "with --fix, print what it would do, and change nothing")
	flags.BoolVarP(&opts.yes, "yes", "y", false, "with --fix, do not ask before restoring what runs code")
	flags.BoolVar(&opts.offline, "offline", false, "with --fix, use only what is in the cache")
	flags.BoolVar(&opts.probe, "probe", false, "start each local MCP server, and complete its handshake")
	flags.DurationVar(&opts.timeout, "timeout", 10*time.Second, "with --probe, how long each server may take")
	return cmd
}

// A doctorReport is the result of doctor. Its changes are those of --fix.
type doctorReport struct {
	report
	DryRun   bool           `json:"dry_run"`
	Products int            `json:"products"`
	Claims   int            `json:"claims"`
	Context  []doctor.Cost  `json:"context"`
	Probes   []doctor.Probe `json:"probes"`

	scope *install.Scope
	fixed changeReport
}

func (a *app) doctor(ctx context.Context, opts doctorOptions) error {
	if opts.timeout <= 0 {
		return problem.Usage("--timeout must be more than zero", "give one such as 30s")
	}
	if !opts.probe {
		opts.timeout = 0
	}
	result := &doctorReport{DryRun: opts.dryRun, report: report{strict: opts.strict}}
	var err error
	if opts.fix { // in a turn of its own, so that no probe runs while others are locked out
		access := install.Access{Write: !opts.dryRun}
		err = a.inScope(ctx, access, opts.offline, func(r *resolve.Resolver) error { return a.fix(ctx, r, opts.changeFlags, result) })
	}
	if err == nil {
		err = a.reading(ctx, func(r *resolve.Resolver) error { return a.examine(ctx, r.Session, opts, result) })
	}
	result.Problems = append(result.Problems, problem.From(err)...)
	result.Context, result.Probes = orEmpty(result.Context), orEmpty(result.Probes)
	if err != nil {
		return a.emit(result, nil)
	}
	return a.emit(result, result.print)
}

func (a *app) fix(ctx context.Context, r *resolve.Resolver, f changeFlags, result *doctorReport) (err error) {
	if r.Session.Interrupted { // only in a dry run, which cannot know what recovery would leave
		return nil
	}
	goal, obstacles, ok := r.Mend(ctx)
	if ok {
		err = a.reach(ctx, r, goal, f, "doctor --fix", &result.fixed)
	}
	result.Changes, result.Warnings = result.fixed.Changes, slices.Concat(r.Session.Warnings, obstacles, result.fixed.Warnings)
	return err
}

func (a *app) examine(ctx context.Context, s *install.Session, opts doctorOptions, result *doctorReport) error {
	if opts.probe {
		a.status("starting the servers")
	}
	found, err := doctor.Examine(ctx, s, opts.timeout)
	if !opts.fix || opts.dryRun {
		offerFix(s, found)
	}
	// What the fix met on its way may have been found again.
	again := slices.Concat(found.Problems, found.Warnings)
	result.Warnings = slices.DeleteFunc(result.Warnings, func(w *problem.Problem) bool {
		return slices.ContainsFunc(again, func(p *problem.Problem) bool { return p.Code == w.Code && p.Path == w.Path })
	})
	result.Problems, result.Warnings = found.Problems, append(result.Warnings, found.Warnings...)
	result.scope, result.Products, result.Claims = s.Scope, len(s.Lock.Products), len(found.Findings)
	result.Context, result.Probes = found.Context, found.Probes
	return err
}

// offerFix makes --fix the remedy of the problems that it mends.
func offerFix(s *install.Session, found doctor.Report) {
	type subject struct{ code, product, path string }
	mendable := map[subject]bool{}
	for _, f := range found.Findings {
		if !s.Conflicted && resolve.Mendable(s, f) {
			mendable[subject{string(f.Condition), f.Product, s.Display(f.Claim.Path)}] = true
		}
	}
	for _, p := range found.Problems {
		if p.Code == "interrupted" || mendable[subject{p.Code, p.Product, p.Path}] {
			p.Remedy = "run: " + s.Command("doctor", "--fix")
		}
	}
}

func (r *doctorReport) print(p *printer) {
	r.printFixes(p)
	if r.Products == 0 && len(r.Problems) == 0 {
		p.line("Nothing is installed.")
		if !r.scope.User {
			p.line("%s", dim.of("That is for this project; for your own settings, add -g."))
		}
		return
	}
	r.printContext(p)
	for _, probe := range r.Probes {
		if probe.OK {
			p.line("%s the server %s of %s answers, with %s (%s)", green.of("Probed:"), probe.Server, probe.Product, count(probe.Tools, "tool"), strings.Join(probe.Hosts, ", "))
		}
	}
	tally := count(len(r.Problems), "problem") + " and " + count(len(r.Warnings), "warning")
	switch {
	case len(r.Problems) > 0:
		p.line("%s %s.", red.of("Found"), tally)
	case len(r.Warnings) > 0:
		p.line("%s %s.", yellow.of("Found"), tally)
	default:
		p.line("%s %s of %s match the lock, and nothing turns them off.", green.of("Healthy:"), count(r.Claims, "claim"), count(r.Products, "product"))
	}
}

func (r *doctorReport) printFixes(p *printer) {
	const mostListed = 20
	if len(r.Changes) == 0 {
		return
	}
	verb := "Mended"
	if r.DryRun {
		verb = "Would have mended"
	}
	p.line("%s %s:", green.of(verb), count(len(r.Changes), "claim"))
	for i, c := range r.Changes {
		if i == mostListed && !r.DryRun {
			p.line("  and %d more; --json lists them all", len(r.Changes)-i)
			break
		}
		p.line("  %s %s", dim.of(fmt.Sprintf("%-7s", c.Action)), manifest.Address{Path: r.scope.Display(c.Path), Key: c.Key})
	}
	if !r.fixed.asked {
		printRuns(p, r.fixed.Runs)
	}
	printDiffs(p, r.fixed.Diffs)
}

func (r *doctorReport) printContext(p *printer) {
	if len(r.Context) == 0 {
		return
	}
	rows, partial := make([][]string, len(r.Context)), false
	for i, cost := range r.Context {
		always := strconv.Itoa(cost.Tokens)
		if cost.Unmeasured > 0 {
			always, partial = always+"+", true
		}
		rows[i] = []string{cost.Product, hostTitle(cost.Host), always, strconv.Itoa(cost.OnDemand)}
	}
	p.line("%s", bold.of("Context, in estimated tokens:"))
	p.table("  ", []string{"PRODUCT", "HOST", "EVERY REQUEST", "ON DEMAND"}, rows)
	if partial {
		p.line("  %s", dim.of("+ and its servers' tools; --probe measures those of local servers"))
	}
}
