package conformance

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"rigger/internal/shell"
)

// A terminal is a host's interface, running in a tmux server of its own.
type terminal struct {
	s      *sandbox
	socket string
}

func (s *sandbox) open(d driver) *terminal {
	s.t.Helper()
	term := &terminal{s, filepath.Join(s.base, "tmux")}
	words := []string{"exec"}
	for _, word := range d.interactive(s) {
		words = append(words, shell.Quote(word))
	}
	term.tmux("new-session", "-d", "-x", "140", "-y", "50", "-c", s.dir, strings.Join(words, " "))
	s.t.Cleanup(term.close)
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.s.t.Helper()
	return term.s.mustRun(append([]string{"tmux", "-u", "-S", term.socket, "-f", "/dev/null"}, args...)...)
}

// close ends the host, and waits for it to go.
func (term *terminal) close() {
	pid, err := term.s.run("tmux", "-S", term.socket, "display-message", "-p", "#{pane_pid}")
	if err != nil {
		return // it has ended
	}
	term.tmux("kill-server")
	eventually(10*time.Second, func() bool {
		_, err := filepath.EvalSymlinks("/proc/" + strings.TrimSpace(pid) + "/cwd")
		return err != nil
	})
}

func (term *terminal) screen() string { return term.tmux("capture-pane", "-p") }

// await waits until text is on the screen.
func (term *terminal) await(text string) {
	term.s.t.Helper()
	term.until(strconv.Quote(text), func(screen string) bool { return strings.Contains(screen, text) })
}

func (term *terminal) until(what string, shows func(screen string) bool) {
	term.s.t.Helper()
	if !eventually(patience, func() bool { return shows(term.screen()) }) {
		term.s.t.Fatalf("%s never appeared on the screen:\n%s", what, term.screen())
	}
}

// enter types text without sending it.
func (term *terminal) enter(text string) {
	term.s.t.Helper()
	term.tmux("send-keys", "-l", "--", text)
	time.Sleep(time.Second) // a key that follows at once counts as part of a paste
}

// send types a prompt, and waits for the model to make the calls and answer.
func (term *terminal) send(prompt string, calls ...call) turn {
	term.s.t.Helper()
	return term.s.observe(calls, func() string {
		before := term.screen()
		term.enter(prompt)
		term.until("the prompt", func(screen string) bool { return strings.Count(screen, prompt) > strings.Count(before, prompt) })
		term.tmux("send-keys", "Enter")
		term.until("the answer", func(screen string) bool { // and not that of an earlier turn
			requests, _ := term.s.model.seen()
			return len(requests) > len(calls) && strings.LastIndex(screen, answer) > strings.LastIndex(screen, prompt)
		})
		return term.screen()
	})
}

func eventually(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}
