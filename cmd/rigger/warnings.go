package main

import (
	"fmt"
	"slices"
	"strings"

	"rigger/internal/problem"
	"rigger/surfaces"
)

// condense folds the warnings that every install of a real package brings, one
// for each host and cause, so that those which need a deed stand out. It is for
// people; JSON keeps them apart.
func condense(warnings problem.List) problem.List {
	var rest, mended, dropped, limits, trust problem.List
	for _, w := range warnings {
		switch {
		case w.Code == "front-matter":
			mended = append(mended, w)
		case w.Code == "import-dropped":
			dropped = append(dropped, w)
		case surfaces.IsLimit(w):
			limits = append(limits, w)
		case surfaces.AwaitsTrust(w) != "":
			trust = append(trust, w)
		default:
			rest = append(rest, w)
		}
	}
	return slices.Concat(foldMended(mended), foldLosses(append(dropped, limits...)), foldTrust(trust), rest)
}

func foldMended(warnings problem.List) problem.List {
	const mostListed = 3
	if len(warnings) <= mostListed {
		return warnings
	}
	return problem.List{{
		Code: "front-matter", Remedy: "--json lists them; so does rigger lint, in the source's folder",
		Message: fmt.Sprintf("front matter that a host would reject or misread was mended in %d places", len(warnings)),
	}}
}

// foldLosses gives each product one warning of what it loses on the way to its
// hosts, and many products one together.
func foldLosses(warnings problem.List) (folded problem.List) {
	const mostListed = 5
	products, losses := groupBy(warnings, func(w *problem.Problem) string { return w.Product })
	if len(products) > mostListed {
		return problem.List{{
			Remedy:  "to see what one of them loses, run: rigger show NAME",
			Message: fmt.Sprintf("not every host gets all of %s and %d more products", strings.Join(products[:mostListed-1], ", "), len(products)-mostListed+1),
		}}
	}
	for _, product := range products {
		lines := []string{"not every host gets all of " + product + ":"}
		facts, alike := groupBy(losses[product], func(w *problem.Problem) string { return strings.Replace(w.Message, hostTitle(w.Host), "", 1) })
		for _, fact := range facts {
			line := alike[fact][0].Message
			var others []string
			for _, w := range alike[fact][1:] {
				others = append(others, hostTitle(w.Host))
			}
			if others != nil {
				line += " (likewise " + strings.Join(others, ", ") + ")"
			}
			lines = append(lines, line)
		}
		folded = append(folded, &problem.Problem{Message: strings.Join(lines, "\n")})
	}
	return folded
}

// foldTrust says once what each host will ask about.
func foldTrust(warnings problem.List) problem.List {
	if warnings == nil {
		return nil
	}
	lines := []string{"some of this stays off until you start the host and agree to its questions:"}
	_, asks := groupBy(warnings, func(w *problem.Problem) string { return w.Host })
	for _, host := range surfaces.Hosts() {
		if things, _ := groupBy(asks[host.Name], surfaces.AwaitsTrust); things != nil {
			slices.Sort(things)
			lines = append(lines, host.Title+" asks about "+strings.Join(things, " and "))
		}
	}
	return problem.List{{Message: strings.Join(lines, "\n")}}
}

// groupBy returns the keys in the order in which they first occur, and each one's warnings.
func groupBy(warnings problem.List, key func(*problem.Problem) string) (keys []string, groups map[string]problem.List) {
	groups = map[string]problem.List{}
	for _, w := range warnings {
		k := key(w)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], w)
	}
	return keys, groups
}

func hostTitle(name string) string {
	for _, host := range surfaces.Hosts() {
		if host.Name == name {
			return host.Title
		}
	}
	return name
}
