// Bench measures rigger against the floors and peers that its limits are stated in.
//
//	make bench [BENCH='GROUP...']
//
// With no group it runs them all. It exits 1 if a limit is missed.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"rigger/internal/outside"
)

// groups holds each group of benchmarks by name. A group's file adds it.
var groups = map[string]func(*lab) error{}

func main() {
	names, known := os.Args[1:], slices.Sorted(maps.Keys(groups))
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if groups[name] == nil {
			fmt.Fprintf(os.Stderr, "bench: no group %q; there are %v\n", name, known)
			os.Exit(2)
		}
	}
	if err := run(names); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	if err := outside.Isolate(os.Getenv(peersVariable), peers); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rigger-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l, err := newLab(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		fmt.Fprintln(os.Stderr, "measuring", name)
		if err := groups[name](l); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return l.print(os.Stdout)
}
