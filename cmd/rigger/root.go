package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rigger/internal/problem"
	"rigger/internal/terminal"
	"rigger/internal/version"
)

// streams are where a command reads and writes.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func newRootCmd(s *streams) *cobra.Command {
	root := &cobra.Command{
		Use:           "rigger",
		Short:         "Install the add-ons of AI coding tools, and take them out again to the byte",
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(s.in)
	root.SetOut(s.out)
	root.SetErr(s.err)
	root.AddCommand(productCommands(s)...)
	return root
}

// run carries out one command line and returns the exit status.
func run(args []string, s *streams) int {
	root := newRootCmd(s)
	root.SetArgs(args)
	err := root.ExecuteContext(context.Background())
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	problems := problem.From(err)
	for _, p := range problems {
		fmt.Fprintf(s.err, "error: %s\n  %s\n", terminal.Text(p.Error()), terminal.Text(p.Remedy))
	}
	return int(problems.Status())
}
