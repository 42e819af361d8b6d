package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"rigger/internal/authoring"
	"rigger/internal/shell"
)

func newNewCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME",
		Short: "Start a product",
		Long: `Write a working product, with a command, a skill and an instruction, into the
folder NAME. The folder must be new or empty: nothing is ever overwritten.`,
		Example: `  rigger new review-kit
  rigger new products/review-kit`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFolders,
		RunE:              func(_ *cobra.Command, args []string) error { return a.startProduct(args[0]) },
	}
}

func (a *app) startProduct(typed string) error {
	dir, err := filepath.Abs(typed)
	if err != nil {
		return err
	}
	if typed == "" {
		dir = ""
	}
	files, err := authoring.New(dir, typed)
	if err != nil {
		return err
	}
	result := struct {
		report
		Name  string   `json:"name"`
		Path  string   `json:"path"`
		Files []string `json:"files"`
	}{Name: filepath.Base(dir), Path: filepath.ToSlash(filepath.Clean(typed)), Files: files}
	return a.emit(&result, func(p *printer) {
		p.line("%s %s in %s", green.of("Started"), bold.of(result.Name), result.Path)
		for _, file := range files {
			p.line("  %s", file)
		}
		folder := shell.Quote(asSource(typed))
		p.line("Check it with: rigger lint %s", folder)
		p.line("Try it with:   rigger install %s", folder)
	})
}

// asSource spells a folder so that it cannot be taken for a bundled product's name.
func asSource(dir string) string {
	if dir = filepath.Clean(dir); filepath.IsLocal(dir) && dir != "." {
		dir = "./" + dir
	}
	return filepath.ToSlash(dir)
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
