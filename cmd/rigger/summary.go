package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"rigger/install"
	"rigger/internal/resolve"
	"rigger/manifest"
	"rigger/surfaces"
)

// An outcome is what a command did to one product.
type outcome struct {
	Name     string   `json:"name"`
	Action   string   `json:"action"` // installed, upgraded, changed, removed or unchanged
	Version  string   `json:"version"`
	Previous string   `json:"previous,omitempty"`
	Source   string   `json:"source"`
	Commit   string   `json:"commit,omitempty"`
	Hosts    []string `json:"hosts"`

	before, after *manifest.Locked
	changes       []install.Change
}

func outcomes(goal install.Goal, before *manifest.Lock, plan *install.Plan) []outcome {
	changes := map[string][]install.Change{}
	for rest := plan.Changes; len(rest) > 0; { // they come product by product
		n := slices.IndexFunc(rest, func(c install.Change) bool { return c.Product != rest[0].Product })
		if n < 0 {
			n = len(rest)
		}
		changes[rest[0].Product], rest = rest[:n], rest[n:]
	}
	var all []outcome
	for _, name := range slices.Concat(sortedKeys(goal.Put), goal.Remove) {
		o := outcome{Name: name, Action: "unchanged", before: before.Products[name], after: plan.Lock.Products[name], changes: changes[name], Hosts: []string{}}
		switch {
		case o.after == nil:
			o.Action = "removed"
		case o.before == nil:
			o.Action = "installed"
		case o.before.Digest != o.after.Digest:
			o.Action, o.Previous = "upgraded", o.before.Version
		case o.changes != nil || !reflect.DeepEqual(o.before.Pin, o.after.Pin):
			o.Action = "changed"
		}
		for _, record := range []*manifest.Locked{o.before, o.after} {
			if record != nil {
				o.Version, o.Source, o.Commit, o.Hosts = record.Version, record.Source, record.Commit, orEmpty(record.Hosts)
			}
		}
		all = append(all, o)
	}
	return all
}

func (r *changeReport) print(p *printer) {
	for _, o := range r.Products {
		o.print(p, r)
	}
	if len(r.Products) == 0 && r.recordsChange {
		p.line("Only rigger's own records change.")
	} else if len(r.Products) == 0 {
		p.line("Nothing to do.")
	}
	if !r.asked {
		printRuns(p, r.Runs)
	}
	printDiffs(p, r.Diffs)
	if r.DryRun {
		p.line("%s", bold.of("This was a dry run: nothing was changed."))
	}
}

func (o outcome) print(p *printer, r *changeReport) {
	if o.Action == "unchanged" {
		p.line("%s %s is up to date.", bold.of(o.Name), o.Version)
		return
	}
	verb, version := strings.ToUpper(o.Action[:1])+o.Action[1:], o.Version
	if o.Action == "upgraded" && o.Previous != o.Version {
		version = o.Previous + " -> " + version
		if semver.Compare("v"+o.Previous, "v"+o.Version) > 0 {
			verb = "Downgraded"
		}
	}
	if r.DryRun {
		verb = "Would have " + strings.ToLower(verb)
	}
	p.line("%s %s %s %s", green.of(verb), bold.of(o.Name), version, dim.of(o.origin()))
	var rows [][]string
	for _, host := range surfaces.Hosts() {
		if text := o.onHost(host.Name); text != "" {
			rows = append(rows, []string{host.Title, text})
		}
	}
	p.table("  ", nil, rows)

	const mostListed = 12
	listed := o.changes
	if routine := o.Action == "installed" || o.Action == "removed" || len(listed) > mostListed; routine && !r.DryRun {
		listed = slices.DeleteFunc(slices.Clone(listed), func(c install.Change) bool {
			return slices.Contains([]string{"add", "update", "remove", "release"}, c.Action)
		})
		listed = listed[:min(len(listed), mostListed)]
	}
	for _, c := range listed {
		p.line("    %s %s", dim.of(fmt.Sprintf("%-7s", c.Action)), manifest.Address{Path: r.session.Display(c.Path), Key: c.Key})
	}
}

func (o outcome) origin() string {
	switch {
	case o.after == nil || o.Source == o.Name:
		return ""
	case o.before != nil && o.before.Commit != "" && o.Commit != "" && o.before.Commit != o.Commit:
		return fmt.Sprintf("(%s, %s -> %s)", o.Source, resolve.ShortCommit(o.before.Commit), resolve.ShortCommit(o.Commit))
	case o.Commit != "":
		return fmt.Sprintf("(%s, %s)", o.Source, resolve.ShortCommit(o.Commit))
	}
	return "(" + o.Source + ")"
}

// onHost says what a host got or lost: its contents if it is new to the product, else the number of changes.
func (o outcome) onHost(host string) string {
	has := func(record *manifest.Locked) bool { return record != nil && slices.Contains(record.Hosts, host) }
	switch {
	case has(o.after) && !has(o.before):
		return contents(o.after.Claims, host)
	case has(o.before) && o.after == nil:
		return contents(o.before.Claims, host)
	case has(o.before) && !has(o.after):
		return "removed"
	}
	tally := map[string]int{}
	for _, c := range o.changes {
		if slices.Contains(c.Hosts, host) {
			tally[c.Action]++
		}
	}
	var parts []string
	for _, action := range [][2]string{{"add", "added"}, {"update", "updated"}, {"merge", "merged"}, {"compose", "composed"}, {"remove", "removed"}, {"restore", "restored"}, {"keep", "kept"}} {
		if n := tally[action[0]]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, action[1]))
		}
	}
	return strings.Join(parts, ", ")
}

// contents words what claims give one host.
func contents(claims []manifest.Claim, host string) string {
	tally, skill := map[string]int{}, "\x00"
	for i := range claims {
		c := &claims[i]
		if !slices.Contains(c.Hosts, host) || strings.HasPrefix(c.Path, skill) {
			continue
		}
		feature := surfaces.Feature(c.Address)
		if tally[feature]++; feature == "skills" { // a skill's files are together, in .HOST/skills/NAME/
			skill = strings.Join(strings.SplitN(c.Path, "/", 4)[:3], "/") + "/"
		}
	}
	var parts []string
	for _, kind := range [][2]string{{"commands", "command"}, {"skills", "skill"}, {"agents", "agent"}, {"mcp", "MCP server"}, {"assets", "asset"}} {
		if n := tally[kind[0]]; n > 0 {
			parts = append(parts, count(n, kind[1]))
		}
	}
	for _, kind := range [][2]string{{"instructions", "instructions"}, {"hooks", "hooks"}, {"statusline", "status line"}} {
		if tally[kind[0]] > 0 {
			parts = append(parts, kind[1])
		}
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}

func printRuns(p *printer, runs []install.Run) {
	plain := strings.NewReplacer("${rigger:bin}", "rigger", "${rigger:host}", "HOST")
	for i, run := range runs {
		if i == 0 || runs[i-1].Product != run.Product {
			p.line("%s %s", bold.of(run.Product), yellow.of("runs code:"))
		}
		p.line("  %s", plain.Replace(run.What))
	}
}
