package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rigger/internal/resolve"
)

// A pastState is one row of history.
type pastState struct {
	Number   int               `json:"number"`
	Time     time.Time         `json:"time"`
	Command  string            `json:"command"`
	Products map[string]string `json:"products"` // versions, by name
	Current  bool              `json:"current"`
}

func newHistoryCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "history",
		Short:   "List the states that rollback can go back to",
		Long:    "List the last 20 states of the scope in this checkout, newest first. A star marks the present one.",
		Example: "  rigger history",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.reading(cmd.Context(), a.history) },
	}
}

func (a *app) history(r *resolve.Resolver) error {
	entries, err := r.History.Entries()
	if err != nil {
		return err
	}
	result := struct {
		report
		States []pastState `json:"states"`
	}{States: []pastState{}}
	current := r.History.Current(entries, r.Session)
	var rows [][]string
	for i, e := range slices.Backward(entries) {
		result.States = append(result.States, pastState{e.Number, e.Time, e.Command, e.Versions, i == current})
		number, products := strconv.Itoa(e.Number), sortedKeys(e.Versions)
		if i == current {
			number += "*"
		}
		for j, name := range products {
			products[j] += " " + e.Versions[name]
		}
		rows = append(rows, []string{number, e.Time.Local().Format("2006-01-02 15:04"), e.Command, strings.Join(products, ", ")})
	}
	return a.emit(&result, func(p *printer) {
		if rows == nil {
			p.line("No history yet.")
			return
		}
		p.table("", []string{"STATE", "TIME", "AFTER", "PRODUCTS"}, rows)
	})
}
