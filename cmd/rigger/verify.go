package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/folders"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/internal/terminal"
)

type verifyOptions struct {
	deep, strict, offline bool
	format                string
}

func newVerifyCmd(a *app) *cobra.Command {
	var opts verifyOptions
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that the disk matches the lock, and the lock rigger.toml",
		Long: `Hash everything that the lock claims, compare the lock with rigger.toml and its
policy, and look for leftovers that only this checkout's receipt lists. It writes
nothing and needs no network, except that --deep fetches what is not in the cache.

Exit status 1 if there is a problem.`,
		Example: `  rigger verify
  rigger verify --deep --strict --format github`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.verify(cmd.Context(), opts) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.deep, "deep", false, "also render the pinned sources again, and compare them with the lock")
	flags.BoolVar(&opts.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&opts.offline, "offline", false, "with --deep, use only what is in the cache")
	flags.StringVar(&opts.format, "format", "text", "text, json, or github for annotations in GitHub Actions")
	return cmd
}

// chooseFormat checks the value of --format, of which json is another way to say --json.
func (a *app) chooseFormat(format string, others ...string) error {
	known := append([]string{"text", "json"}, others...)
	switch {
	case !slices.Contains(known, format):
		return problem.Usage(fmt.Sprintf("--format: there is no format named %q", format), problem.Suggest(format, known))
	case a.json && slices.Contains(others, format):
		return problem.Usage("--json and --format "+format+" are two formats", "give one of them")
	}
	a.json = a.json || format == "json"
	return nil
}

func (a *app) verify(ctx context.Context, opts verifyOptions) error {
	if err := a.chooseFormat(opts.format, "github"); err != nil {
		return err
	}
	var result struct {
		report
		Products int `json:"products"`
		Claims   int `json:"claims"`
	}
	root := ""
	err := a.inScope(ctx, install.Access{}, opts.offline, func(r *resolve.Resolver) error {
		verdict := r.Session.Verify()
		root, result.Products, result.Claims = r.Session.Root, len(r.Session.Lock.Products), len(verdict.Findings)
		result.Problems, result.Warnings = verdict.Problems, verdict.Warnings
		if opts.deep {
			result.Problems = append(result.Problems, r.VerifyDeep(ctx)...)
		}
		return nil
	})
	result.strict, result.Problems = opts.strict, append(result.Problems, problem.From(err)...)
	if opts.format == "github" {
		a.annotate(root, "warning", result.Warnings)
		a.annotate(root, "error", result.Problems)
	}
	return a.emit(&result, func(p *printer) {
		switch {
		case len(result.Problems) > 0:
		case result.Products == 0:
			p.line("Nothing is installed.")
		default:
			p.line("%s %s of %s match the lock.", green.of("Verified:"), count(result.Claims, "claim"), count(result.Products, "product"))
		}
	})
}

// annotate prints problems as the workflow commands of GitHub Actions, whose paths start at the top of the repository.
func (a *app) annotate(root, level string, list problem.List) {
	prefix := ""
	if top, ok := folders.Nearest(root, ".git"); ok && root != "" && !a.global {
		prefix, _ = filepath.Rel(top, root)
	}
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, p := range list {
		where := ""
		if p.Path != "" {
			where = "file=" + property.Replace(terminal.Line(filepath.ToSlash(filepath.Join(prefix, p.Path)))) + ","
		}
		if p.Line > 0 {
			where += fmt.Sprintf("line=%d,", p.Line)
		}
		fmt.Fprintf(a.out, "::%s %stitle=rigger %s::%s\n", level, where, p.Code, data.Replace(terminal.Text(p.Message+"\n"+p.Remedy)))
	}
}
