package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rigger/internal/problem"
)

// usageProblem words cobra's refusal of a command line.
func usageProblem(cmd *cobra.Command, err error) error {
	message, _, _ := strings.Cut(err.Error(), "\n")
	remedy := "see: " + cmd.CommandPath() + " --help"
	var word string
	_, notCommand := fmt.Sscanf(message, "unknown command %q", &word)
	switch {
	case notCommand == nil && cmd.HasSubCommands():
		if meant := meantCommand(cmd, word); meant != "" {
			remedy = "did you mean " + cmd.CommandPath() + " " + meant + "?"
		}
	case notCommand == nil:
		message = fmt.Sprintf("%s takes no argument, and got %q", cmd.Name(), word)
	case strings.Contains(message, "flag: strconv."):
		message, _, _ = strings.Cut(message, ": strconv.")
	case strings.Contains(message, "arg(s)"):
		message, remedy = "wrong number of arguments", "usage: "+cmd.UseLine()
	}
	return problem.Usage(message, remedy)
}

// meantCommand knows the words of other package managers, and slips of the hand.
func meantCommand(parent *cobra.Command, word string) string {
	if !parent.HasParent() {
		for meant, others := range map[string][]string{
			"install": {"add", "sync"}, "uninstall": {"remove", "rm", "delete"}, "upgrade": {"update"}, "list": {"ls", "status"},
			"new": {"init", "create"}, "show": {"info"}, "rollback": {"undo"}, "--version": {"version"},
		} {
			if slices.Contains(others, word) {
				return meant
			}
		}
	}
	var names []string
	for _, sub := range parent.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return problem.Closest(word, names)
}
