package main

import (
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"
)

// A table holds one row for each limit.
type table struct {
	rows   []string
	missed bool
}

// ratio records that work may take at most limit times as long as a baseline.
// The ratio of CPU times is shown too, since it suffers less on a busy machine.
func (t *table) ratio(work string, got result, baseline string, base result, limit float64) {
	t.add(float64(got.wall) <= limit*float64(base.wall), "%s\t%.3g", compare(work, got, baseline, base), limit)
}

// beside records how work compares with a peer, where no limit is set.
func (t *table) beside(work string, got result, peer string, theirs result) {
	t.rows = append(t.rows, compare(work, got, peer, theirs)+"\t\t")
}

func compare(work string, got result, baseline string, base result) string {
	wall, cpu := float64(got.wall)/float64(base.wall), float64(got.cpu)/float64(base.cpu)
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%.3g\t%.3g", work, millis(got.wall), baseline, millis(base.wall), wall, cpu)
}

// memory records that work may take at most so many megabytes.
func (t *table) memory(work string, got result, limit float64) {
	mb := float64(got.peak) / 1e6
	t.add(0 < mb && mb <= limit, "%s\t%.1f MB\t\t\t\t\t%.0f MB", work, mb, limit)
}

func (t *table) add(met bool, format string, args ...any) {
	verdict := "met"
	if !met {
		verdict, t.missed = "MISSED", true
	}
	t.rows = append(t.rows, fmt.Sprintf(format, args...)+"\t"+verdict)
}

func (t *table) print(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "Work\tMeasured\tAgainst\tIts time\tRatio\tCPU ratio\tLimit\tResult")
	for _, row := range t.rows {
		fmt.Fprintln(out, row)
	}
	if err := out.Flush(); err != nil || !t.missed {
		return err
	}
	return errors.New("a limit was missed")
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
