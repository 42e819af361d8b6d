package main

import "github.com/spf13/cobra"

// productCommands returns the commands that hold the bundled products' logic.
func productCommands(s *streams) []*cobra.Command {
	return []*cobra.Command{
		newParachuteCmd(s),
		newBookmarkCmd(s),
		newCrewCmd(s),
	}
}
