package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rigger/install"
	"rigger/internal/folders"
	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/internal/source"
	"rigger/manifest"
)

// loader returns a reader of sources. The caller closes its Fetcher.
func (a *app) loader(offline bool) resolve.Loader {
	cache, _ := folders.Cache() // only downloads need it, and they say so
	l := resolve.Loader{Fetcher: &source.Fetcher{Cache: cache, Offline: offline, Interactive: a.interactive(), Progress: a.status}}
	if a.interactive() {
		l.Choose = a.chooseProducts
	}
	return l
}

// inScope takes this command's turn on the scope that the flags name, and does work there.
func (a *app) inScope(ctx context.Context, access install.Access, offline bool, work func(*resolve.Resolver) error) error {
	scope, err := install.FindScope(a.global, ".")
	if err != nil {
		return err
	}
	defer a.progress.clear()
	access.Waiting = func() { a.status("waiting for another rigger to finish") }
	session, err := scope.Open(ctx, access)
	if err != nil {
		return err
	}
	defer session.Close()
	r := resolve.New(session, a.loader(offline))
	defer r.Fetcher.Close()
	return work(r)
}

// reading is inScope for a command that changes nothing and needs no network.
func (a *app) reading(ctx context.Context, work func(*resolve.Resolver) error) error {
	return a.inScope(ctx, install.Access{}, true, work)
}

// completeInstalled completes the names of the scope's products.
func (a *app) completeInstalled(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if a.enterFolder() == nil {
		_ = a.reading(cmd.Context(), func(r *resolve.Resolver) error {
			names = slices.DeleteFunc(sortedKeys(r.Session.Lock.Products), func(name string) bool { return slices.Contains(args, name) })
			return nil
		})
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// A hostList is the value of --host.
type hostList []string

func (h *hostList) String() string { return strings.Join(*h, ",") }
func (h *hostList) Type() string   { return "hosts" }

func (h *hostList) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(manifest.HostNames(), name) {
			return problem.Usage("--host: there is no host named \""+name+"\"", problem.Suggest(name, manifest.HostNames()))
		}
		*h = manifest.MergeHosts(*h, []string{name})
	}
	return nil
}

func (h *hostList) bind(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(h, "host", usage+": "+strings.Join(manifest.HostNames(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(manifest.HostNames(), cobra.ShellCompDirectiveNoFileComp))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
