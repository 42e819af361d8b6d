package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"rigger/internal/importer"
	"rigger/internal/problem"
	"rigger/internal/terminal"
)

// interactive reports whether there is someone to ask. Questions go to stderr, so
// that a pipe or --json does not answer them.
func (a *app) interactive() bool { return onTerminal(a.in) && onTerminal(a.err) }

// asking keeps two sources that are read at once from asking at once.
var asking sync.Mutex

func (a *app) ask(show func(*printer), question string) string {
	asking.Lock()
	defer asking.Unlock()
	a.progress.clear()
	_ = printTo(a.err, show)
	fmt.Fprint(a.err, question+" ")
	answer, err := bufio.NewReader(a.in).ReadString('\n')
	if err != nil { // Ctrl-D leaves the cursor on the question's line
		fmt.Fprintln(a.err)
	}
	return strings.TrimSpace(answer)
}

func declined() error {
	return &problem.Problem{Code: "declined", Status: problem.Refused, Message: "nothing was changed"}
}

// chooseProducts asks which of a source's products are meant.
func (a *app) chooseProducts(from string, offers []importer.Offer) (names []string, err error) {
	rows := make([][]string, len(offers))
	for i, offer := range offers {
		rows[i] = []string{strconv.Itoa(i + 1), offer.Name, fmt.Sprintf("%.60s", strings.Join(strings.Fields(offer.Description), " "))}
	}
	answer := a.ask(func(p *printer) {
		p.line("%s has %d products:", from, len(offers))
		p.table("  ", nil, rows)
	}, "Which? Give numbers or names:")
	for word := range strings.FieldsSeq(strings.ReplaceAll(answer, ",", " ")) {
		if n, err := strconv.Atoi(word); err == nil && 1 <= n && n <= len(offers) {
			word = offers[n-1].Name
		}
		if !slices.Contains(names, word) {
			names = append(names, word)
		}
	}
	if names == nil {
		return nil, declined()
	}
	return names, nil
}

// A progressLine says what long work is doing, on one line of a terminal.
type progressLine struct {
	mu    sync.Mutex
	w     io.Writer // nil unless something is shown
	shown time.Time
}

func (l *progressLine) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.w != nil {
		fmt.Fprint(l.w, "\r\x1b[K")
		l.w = nil
	}
}

// status shows text on the progress line, or clears it for "".
func (a *app) status(text string) {
	f, ok := a.err.(*os.File)
	if a.progress.clear(); text == "" || a.quiet || !ok || !onTerminal(f) || os.Getenv("TERM") == "dumb" {
		return
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	a.progress.w = f
	fmt.Fprintf(f, "\r\x1b[K%.*s", max(width-1, 20), terminal.Line(text))
}

// countFiles shows how far the writing of files is, once that takes a while.
func (a *app) countFiles(done, total int) {
	const every = 100 * time.Millisecond
	if done == 1 {
		a.progress.shown = time.Now()
	}
	if done%64 == 0 && time.Since(a.progress.shown) > every {
		a.progress.shown = time.Now()
		a.status(fmt.Sprintf("writing %d of %d files", done, total))
	}
}
