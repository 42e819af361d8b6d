package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/internal/source"
)

// changeFlags are the flags of every command that changes a scope.
type changeFlags struct {
	install.Options
	dryRun, yes, offline bool
	allowLinks           []string
}

func (f *changeFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan, with a diff of each edited file, and change nothing")
	flags.BoolVar(&f.Keep, "keep", false, "in a conflict, leave what you have")
	flags.BoolVar(&f.Force, "force", false, "in a conflict, set yours aside and take the product's")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before installing what runs code")
	flags.StringArrayVar(&f.allowLinks, "allow-link", nil, "let links lead into the outside folder `DIR`, from now on")
}

func (f *changeFlags) bindCompose(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.Compose, "compose", false, "keep your status line, and show the product's below it")
}

func (f *changeFlags) bindOffline(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.offline, "offline", false, "use only what is in the cache")
}

// A changeReport is the result of a command that changes a scope.
type changeReport struct {
	report
	DryRun   bool          `json:"dry_run"`
	Products []outcome     `json:"products"`
	Runs     []install.Run `json:"runs"`
	Diffs    []fileDiff    `json:"diffs,omitempty"`

	session       *install.Session
	asked         bool // the runs have been shown
	recordsChange bool
}

// change plans the goal that aim returns and, unless this is a dry run, commits it.
// command is what history will call the result.
func (a *app) change(ctx context.Context, f changeFlags, command string, aim func(*resolve.Resolver) (install.Goal, error)) error {
	if f.Keep && f.Force {
		return problem.Usage("--keep and --force say opposite things", "give one of them")
	}
	return a.inScope(ctx, install.Access{Write: !f.dryRun, AllowLinks: f.allowLinks}, f.offline, func(r *resolve.Resolver) error {
		result := &changeReport{report: report{brief: true}, DryRun: f.dryRun, session: r.Session}
		goal, err := aim(r)
		if err == nil {
			err = a.reach(ctx, r, goal, f, command, result)
		}
		result.Problems, result.Warnings = problem.From(err), slices.Concat(r.Session.Warnings, r.Warnings, result.Warnings)
		result.Products, result.Runs = orEmpty(result.Products), orEmpty(result.Runs)
		if err != nil {
			return a.emit(result, nil)
		}
		return a.emit(result, result.print)
	})
}

// reach takes a scope to a goal, and fills in the result.
func (a *app) reach(ctx context.Context, r *resolve.Resolver, goal install.Goal, f changeFlags, command string, result *changeReport) error {
	if r.Session.Interrupted {
		return &problem.Problem{
			Code: "interrupted", Status: problem.Refused, Message: "an earlier command was interrupted, and a dry run may not finish or undo it",
			Remedy: "run: " + r.Session.Command("install"),
		}
	}
	before := r.Session.Lock
	plan, err := r.Session.Plan(goal)
	if err != nil {
		return err
	}
	if f.dryRun {
		result.Diffs = diffsOf(r.Session.Scope, plan.Edits())
	} else {
		if result.asked = a.interactive() && !f.yes && !f.Frozen && runsForeignCode(plan); result.asked {
			answer := a.ask(func(p *printer) { printRuns(p, plan.Runs) }, "Go ahead? [y/N]")
			if !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
				return declined()
			}
		}
		if plan, err = a.commit(ctx, r, goal, plan, command); err != nil {
			return err
		}
		result.made = true
	}
	result.Changes, result.Runs, result.Warnings = plan.Changes, plan.Runs, plan.Warnings
	result.Products, result.recordsChange = outcomes(goal, before, plan), !plan.Empty()
	return nil
}

func runsForeignCode(plan *install.Plan) bool {
	return slices.ContainsFunc(plan.Runs, func(run install.Run) bool {
		spec, err := source.Parse(plan.Lock.Products[run.Product].Source)
		return err != nil || spec.Kind != source.Bundled
	})
}

// commit carries out a plan, and remembers the states before and after it.
func (a *app) commit(ctx context.Context, r *resolve.Resolver, goal install.Goal, plan *install.Plan, command string) (*install.Plan, error) {
	// From here an interrupt undoes or finishes the work, and leaves none for the next command.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	changes := !plan.Empty()
	var forgotten error
	if changes {
		forgotten = r.History.Before(r.Session, goal)
	}
	plan, err := r.Session.Commit(ctx, plan, a.countFiles)
	if errors.Is(err, context.Canceled) {
		err = &problem.Problem{Code: "cancelled", Message: "interrupted; nothing was changed"}
	}
	if err != nil {
		return nil, err
	}
	if changes && forgotten == nil {
		forgotten = r.History.After(r.Session, goal, plan, command)
	}
	if forgotten == nil {
		forgotten = r.KeepBases(ctx, plan.Lock)
	}
	if forgotten != nil {
		warning := *problem.From(forgotten)[0]
		warning.Code, warning.Message = "history-not-saved", "history was not saved, so rollback and --merge may lack this state: "+warning.Message
		plan.Warnings = append(plan.Warnings, &warning)
	}
	return plan, nil
}

// commandLine words a command for history, with no credentials in it.
func commandLine(verb string, args []string) string {
	words := []string{verb}
	for _, arg := range args {
		if spec, err := source.Parse(arg); err == nil {
			words = append(words, strings.TrimSuffix(spec.String()+"@"+spec.Ref+spec.Range, "@"))
		}
	}
	return strings.Join(words, " ")
}
