package conformance

import (
	"path/filepath"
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
	if !eventually(patience, func() bool { return strings.Contains(term.screen(), text) }) {
		term.s.t.Fatalf("%q never appeared on the screen:\n%s", text, term.screen())
	}
}

// send types a prompt and waits for the model's answer.
func (term *terminal) send(prompt string) turn {
	term.s.t.Helper()
	return term.s.observe(nil, func() string {
		term.tmux("send-keys", "-l", "--", prompt)
		term.await(prompt)
		time.Sleep(time.Second) // an Enter that follows at once counts as part of a paste
		term.tmux("send-keys", "Enter")
		term.await(answer)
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
