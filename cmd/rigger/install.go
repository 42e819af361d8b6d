package main

import (
	"context"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/templates"
)

type installOptions struct {
	changeFlags
	hosts                hostList
	products, only, skip []string
}

func newInstallCmd(a *app) *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:   "install [SOURCE...]",
		Short: "Add products, or make the scope match rigger.toml",
		Long: `Add the product in each source, or move an installed one to another ref, range or
set of hosts. A source is a bundled name (parachute, bookmark, crew), a folder or
archive (./kit), github:owner/repo, a git URL, or the https URL of an archive.
//subfolder and then @ref or @range may follow a repository. An installed
product's name stands for its source.

With no source, make the scope match rigger.toml: keep the locked commits, take up
changes in local folders, restore what is missing and remove what is not wanted.

Without --host, a product goes to its recorded hosts, else to those that have a
config folder here or in your home, else to Claude Code.

--only and --skip are recorded too. Each replaces its own earlier list, and an
empty one (--skip '') clears it.`,
		Example: `  rigger install -g parachute
  rigger install ./review-kit --host claude,codex --dry-run
  rigger install github:acme/agents//review-kit@^1.2
  rigger install github:acme/skills --product documents --only skills/pdf
  rigger install --frozen`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.install(cmd.Context(), args, opts)
		},
	}
	opts.bind(cmd)
	opts.bindOffline(cmd)
	opts.bindCompose(cmd)
	opts.hosts.bind(cmd, "add these to the product's hosts")
	flags := cmd.Flags()
	flags.BoolVar(&opts.Frozen, "frozen", false, "install exactly the lock, without writing it, or fail")
	flags.StringSliceVar(&opts.products, "product", nil, "take the product `NAME` from a source that has several")
	flags.StringArrayVar(&opts.only, "only", nil, "install only these `PARTS`: paths in the product, mcp/NAME, hooks, statusline")
	flags.StringArrayVar(&opts.skip, "skip", nil, "leave out these `PARTS`")
	return cmd
}

func (a *app) install(ctx context.Context, sources []string, opts installOptions) error {
	picks := opts.products != nil || opts.only != nil || opts.skip != nil
	switch {
	case opts.Frozen && (len(sources) > 0 || opts.hosts != nil || picks):
		return problem.Usage("--frozen installs exactly the lock, so it takes no source, --host, --product, --only or --skip", "leave out one or the other")
	case picks && len(sources) != 1:
		return problem.Usage("--product, --only and --skip need exactly one source", "name it, as in: rigger install ./kit --only skills/pdf")
	}
	request := resolve.Request{Products: opts.products, Hosts: opts.hosts, Only: splitParts(opts.only), Skip: splitParts(opts.skip), Options: opts.Options}
	return a.change(ctx, opts.changeFlags, commandLine("install", sources), func(r *resolve.Resolver) (install.Goal, error) {
		return r.Install(ctx, sources, request)
	})
}

// splitParts splits patterns at the commas that are not inside a glob's braces.
// An empty value gives a list that is empty but not nil, which clears the recorded one.
func splitParts(values []string) (parts []string) {
	for _, value := range values {
		parts = orEmpty(parts)
		depth, start := 0, 0
		for i, r := range value + "," {
			switch {
			case r == '{':
				depth++
			case r == '}':
				depth--
			case r == ',' && (depth <= 0 || i == len(value)):
				if part := strings.TrimSpace(value[start:i]); part != "" {
					parts = append(parts, part)
				}
				start = i + 1
			}
		}
	}
	return parts
}

func completeSources(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	bundled, _ := fs.ReadDir(templates.FS(), ".")
	for _, entry := range bundled {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), typed) {
			names = append(names, entry.Name())
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
