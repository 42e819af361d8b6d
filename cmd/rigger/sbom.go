package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"rigger/internal/problem"
	"rigger/internal/resolve"
	"rigger/internal/sbom"
	"rigger/internal/terminal"
)

func newSBOMCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "sbom",
		Short: "Print the lock as a CycloneDX bill of materials",
		Long: `Print the locked products, with their sources, commits, digests, MCP servers and
dependencies, as CycloneDX 1.6 JSON. It needs no network and nothing installed,
and the same lock gives the same bytes.`,
		Example: "  rigger sbom >add-ons.cdx.json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.reading(cmd.Context(), a.sbom) },
	}
}

func (a *app) sbom(r *resolve.Resolver) error {
	if err := r.Settled(); err != nil {
		return err
	}
	name := filepath.Base(r.Session.Root)
	if r.Session.User {
		name = "user settings"
	}
	result := struct {
		report
		BOM sbom.BOM `json:"bom"`
	}{report{Warnings: r.Session.Mismatches()}, sbom.Of(name, r.Session.Lock, sortedKeys(r.Session.Wanted.Products))}
	if !a.json {
		result.Problems = problem.From(terminal.JSON(a.out, result.BOM, "  "))
	}
	return a.emit(&result, nil)
}
