package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/internal/terminal"
)

const reportSchema = 1

// A report is the part of its result that every command has. A command's own
// fields go in a struct that embeds it.
type report struct {
	Schema   int              `json:"schema"`
	OK       bool             `json:"ok"`
	Changes  []install.Change `json:"changes"`
	Problems problem.List     `json:"problems"`
	Warnings problem.List     `json:"warnings"`

	strict bool // warnings fail the command too
	brief  bool // for people, warnings are condensed
	made   bool // the change is made, so failing to say so must not look as if it was undone
}

func (r *report) common() *report { return r }

// emit prints a result, as JSON or through text, and returns the exit status that it calls for.
func (a *app) emit(result interface{ common() *report }, text func(*printer)) error {
	a.progress.clear()
	r := result.common()
	r.Schema, r.OK = reportSchema, len(r.Problems) == 0 && (!r.strict || len(r.Warnings) == 0)
	r.Changes, r.Problems, r.Warnings = orEmpty(r.Changes), orEmpty(r.Problems.Distinct()), orEmpty(r.Warnings)
	var err error
	if a.json {
		err = terminal.JSON(a.out, result, "")
	} else {
		if text != nil && !a.quiet {
			err = printTo(a.out, text)
		}
		if r.brief {
			r.Warnings = condense(r.Warnings)
		}
		_ = printTo(a.err, func(p *printer) {
			p.problems("warning", yellow, r.Warnings)
			p.problems("error", red, r.Problems)
		})
	}
	switch {
	case r.OK && r.made && err != nil:
		fmt.Fprintln(a.err, "warning: the change is made, but its summary could not be printed:", err)
		return nil
	case r.OK:
		return err
	}
	return exitStatus(r.Problems.Status())
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[S ~[]E, E any](list S) S {
	if list == nil {
		return S{}
	}
	return list
}

// A style is the parameter of a colour escape.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// styled is text that is to be printed in a style.
type styled struct {
	style style
	text  string
}

func (s style) of(text string) styled { return styled{s, text} }

// A printer writes lines for people. Whatever it is given is text: only the printer makes escapes.
type printer struct {
	w      *bufio.Writer
	colour bool
}

func printTo(w io.Writer, text func(*printer)) error {
	p := &printer{bufio.NewWriter(w), onTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	text(p)
	return p.w.Flush()
}

func onTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// line prints one line. Its arguments may be styled.
func (p *printer) line(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		shown[i] = p.show(arg)
	}
	fmt.Fprintln(p.w, strings.TrimRight(fmt.Sprintf(format, shown...), " "))
}

func (p *printer) show(arg any) any {
	switch arg := arg.(type) {
	case int, int64, float64:
		return arg
	case styled:
		if p.colour && arg.text != "" {
			return "\x1b[" + string(arg.style) + "m" + terminal.Line(arg.text) + "\x1b[0m"
		}
		return terminal.Line(arg.text)
	}
	return terminal.Line(fmt.Sprint(arg))
}

// table prints rows in columns, under a header if there is one.
func (p *printer) table(indent string, header []string, rows [][]string) {
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	width := func(cell string) int { return utf8.RuneCountInString(terminal.Line(cell)) }
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for n, row := range rows {
		var text strings.Builder
		for i, cell := range row {
			text.WriteString(cell + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		if cells := strings.TrimRight(text.String(), " "); n == 0 && header != nil {
			p.line("%s%s", indent, dim.of(cells))
		} else {
			p.line("%s%s", indent, cells)
		}
	}
}

// problems prints each fact and its remedy. Of many with one cause, it shows the first few.
func (p *printer) problems(label string, colour style, list problem.List) {
	const mostAlike = 20
	type cause struct{ code, remedy string }
	total, shown := map[cause]int{}, map[cause]int{}
	for _, item := range list {
		total[cause{item.Code, item.Remedy}]++
	}
	for i, item := range list {
		c := cause{item.Code, item.Remedy}
		if shown[c]++; shown[c] > mostAlike {
			continue
		}
		first, rest, _ := strings.Cut(item.Error(), "\n")
		p.line("%s %s", colour.of(label+":"), first)
		for line := range strings.Lines(rest) {
			p.text("    ", "", line)
		}
		if shown[c] == mostAlike && total[c] > mostAlike {
			p.line("  and %d more like it; --json lists them all", total[c]-mostAlike)
		} else if i+1 < len(list) && c == (cause{list[i+1].Code, list[i+1].Remedy}) {
			continue // one remedy serves the run
		}
		if item.Remedy != "" {
			p.line("  %s", dim.of(item.Remedy))
		}
	}
}

// text prints a line of a file, with its tabs.
func (p *printer) text(indent string, s style, line string) {
	line = strings.TrimSuffix(terminal.Text(line), "\n")
	if p.colour && s != "" {
		line = "\x1b[" + string(s) + "m" + line + "\x1b[0m"
	}
	fmt.Fprintln(p.w, indent+line)
}

// count words a number of things.
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
