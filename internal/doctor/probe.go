package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"rigger/internal/problem"
	"rigger/internal/secret"
	"rigger/internal/shell"
	"rigger/manifest"
)

// A Probe is the outcome of starting a server as some of its hosts do.
type Probe struct {
	Product string   `json:"product"`
	Server  string   `json:"server"`
	Hosts   []string `json:"hosts"`
	OK      bool     `json:"ok"`
	greeting
}

// A trial is one way of starting a server.
type trial struct {
	Probe
	*launch
	part    *part
	titles  []string
	failure *problem.Problem
}

// grace is how long a server has to end, once its input is closed and again once it is asked to.
const grace = 500 * time.Millisecond

// probe starts every local server once for each way in which its hosts do.
func (e *exam) probe(ctx context.Context, checkups []*checkup, limit time.Duration) error {
	// The servers are in process groups of their own, which the terminal's signals miss.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer adoptOrphans()()
	trials := e.trials(checkups)
	var running sync.WaitGroup
	turns := make(chan struct{}, 4)
	for _, ways := range trials {
		running.Go(func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			for _, t := range ways { // two of one server might fight over a port or a file
				t.run(ctx, limit)
			}
		})
	}
	if running.Wait(); ctx.Err() != nil {
		return &problem.Problem{Code: "cancelled", Message: "interrupted; the servers were stopped"}
	}
	for _, name := range slices.Sorted(maps.Keys(trials)) {
		for _, t := range joinAlike(trials[name]) {
			if e.Probes = append(e.Probes, t.Probe); t.failure != nil {
				t.failure.Path, t.failure.Product = e.session.Display(t.part.Claim.Path), t.Product
				t.failure.Message = fmt.Sprintf("the server %s of %s, started as for %s, %s", t.Server, t.Product, problem.Listed(t.titles), t.failure.Message)
				e.Problems = append(e.Problems, t.failure)
			}
		}
	}
	return nil
}

// trials returns the ways of starting each server, by product and name.
func (e *exam) trials(checkups []*checkup) map[string][]*trial {
	trials := map[string][]*trial{}
	for _, c := range checkups {
		for _, p := range c.parts.of(servers) {
			l := c.launchOf(p)
			denied := slices.ContainsFunc(e.Problems, func(found *problem.Problem) bool { return found.Code == "policy" && found.Product == p.Product })
			if l.argv == nil || denied {
				continue
			}
			key := p.Product + " " + p.name("")
			i := slices.IndexFunc(trials[key], func(t *trial) bool { return slices.Equal(t.argv, l.argv) && t.dir == l.dir && maps.Equal(t.env, l.env) })
			if i < 0 {
				i, trials[key] = len(trials[key]), append(trials[key], &trial{Probe: Probe{Product: p.Product, Server: p.name("")}, launch: l, part: p})
			}
			t := trials[key][i]
			t.Hosts, t.titles = append(t.Hosts, c.host.Name), append(t.titles, c.host.Title)
		}
	}
	return trials
}

// joinAlike makes one of the trials of a server that came out the same.
func joinAlike(ways []*trial) (joined []*trial) {
	for _, t := range ways {
		i := slices.IndexFunc(joined, func(o *trial) bool {
			return o.OK == t.OK && o.greeting == t.greeting && (o.failure == t.failure || o.failure != nil && t.failure != nil && o.failure.Message == t.failure.Message)
		})
		if i < 0 {
			joined = append(joined, t)
		} else {
			joined[i].Hosts, joined[i].titles = manifest.MergeHosts(joined[i].Hosts, t.Hosts), append(joined[i].titles, t.titles...)
		}
	}
	return joined
}

func (t *trial) run(ctx context.Context, limit time.Duration) {
	program, err := findProgram(t.argv[0], t.dir, t.env["PATH"])
	if err != nil || ctx.Err() != nil {
		return // a missing program has its own problem
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var said tail
	cmd := exec.Command(program, t.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = t.dir, t.environ(), &said, grace
	if t.lacksFolder() { // which the system would blame on the program
		err = errors.New("did not start: there is no folder " + t.dir)
	} else if t.greeting, err = converse(ctx, cmd); err == nil {
		t.OK = true
		return
	}
	words := make([]string, len(t.argv))
	for i, word := range t.argv {
		words[i] = shell.Quote(t.redact(word))
	}
	if here, _ := os.Getwd(); !sameFile(here, t.dir) {
		words = append([]string{"cd", shell.Quote(t.redact(t.dir)), "&&"}, words...)
	}
	t.failure = &problem.Problem{Code: "probe-failed", Message: err.Error(), Remedy: "to see why, run: " + strings.Join(words, " ")}
	if errors.Is(err, context.DeadlineExceeded) {
		t.failure.Code, t.failure.Message = "probe-timeout", "did not complete the handshake in "+limit.String()
		t.failure.Remedy = "if it is only slow, as on a first download, raise --timeout; " + t.failure.Remedy
	}
	if last := said.lastLines(); last != "" {
		t.failure.Message += "\n" + last
	}
	t.failure.Message = t.redact(t.failure.Message)
}

// redact keeps the values that a server was given out of a report, where people paste them.
func (t *trial) redact(text string) string {
	const shortest = 6 // anything less would match by chance, and is no secret
	for _, name := range slices.Sorted(maps.Keys(t.passed)) {
		if value := t.passed[name]; len(value) >= shortest {
			text = strings.ReplaceAll(text, value, "${"+name+"}")
		}
	}
	return secret.Redact(text)
}

// converse starts a server, greets it, and ends it with all that it has started.
func converse(ctx context.Context, cmd *exec.Cmd) (g greeting, err error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return g, err
	}
	out, theirs, err := os.Pipe() // unlike StdoutPipe's, it can be read to the end after the server has gone
	if err != nil {
		return g, err
	}
	defer out.Close()
	cmd.Stdout = theirs
	ownGroup(cmd)
	err = cmd.Start()
	if _ = theirs.Close(); err != nil {
		return g, fmt.Errorf("did not start: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // how it ended is in ProcessState
		close(ended)
	}()
	type outcome struct {
		greeting
		err error
	}
	greeted := make(chan outcome, 1)
	go func() {
		g, err := greet(in, out)
		greeted <- outcome{g, err}
	}()
	select {
	case o := <-greeted:
		g, err = o.greeting, o.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	_ = in.Close()
	for _, force := range []bool{false, true} {
		select {
		case <-ended:
		case <-time.After(grace):
		}
		endGroup(cmd.Process, force)
	}
	if <-ended; errors.Is(err, errHungUp) && cmd.ProcessState.Exited() {
		err = fmt.Errorf("ended with status %d before the handshake", cmd.ProcessState.ExitCode())
	}
	return g, err
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const most = 4 << 10
	if *t = append(*t, p...); len(*t) > most { // whole lines go, so that no half of a secret stays
		_, rest, _ := bytes.Cut((*t)[len(*t)-most:], []byte("\n"))
		*t = bytes.Clone(rest)
	}
	return len(p), nil
}

func (t tail) lastLines() string {
	lines := strings.Split(strings.TrimSpace(string(t)), "\n")
	return strings.Join(lines[max(len(lines)-5, 0):], "\n")
}
