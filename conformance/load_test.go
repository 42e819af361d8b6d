package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rigger/internal/rigtest"
	"rigger/manifest"
)

// An installation is the product "everything", installed and trusted.
type installation struct {
	*sandbox
	host   driver
	user   bool
	shared bool // with other hosts
}

func install(s *sandbox, d driver, user bool, hosts ...string) installation {
	s.t.Helper()
	s.rigger(user, "install", s.everything(), "--yes", "--host", strings.Join(hosts, ","))
	d.trust(s)
	return installation{s, d, user, len(hosts) > 1}
}

// eachHost runs test in a sandbox where a host is set up, for those named or else for all.
func eachHost(t *testing.T, test func(s *sandbox, d driver), only ...string) {
	for _, d := range drivers() {
		if len(only) > 0 && !slices.Contains(only, d.name()) {
			continue
		}
		t.Run(d.name(), func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			d.setUp(s)
			test(s, d)
		})
	}
}

func eachScope(t *testing.T, test func(t *testing.T, user bool)) {
	t.Run("project", func(t *testing.T) { test(t, false) })
	t.Run("user", func(t *testing.T) { test(t, true) })
}

func TestEverySurfaceLoadsAndLeavesCleanly(t *testing.T) {
	eachScope(t, func(t *testing.T, user bool) {
		eachHost(t, func(s *sandbox, d driver) {
			before, err := rigtest.Snapshot(s.project)
			s.must(err)
			in := install(s, d, user, d.name())
			in.checkTurn()
			in.checkCommands()
			in.checkStatusLine()
			s.rigger(user, "verify") // whatever the host has done to its settings by now
			s.rigger(user, "uninstall", "everything")
			in.checkClean(before)
		})
	})
}

// Hosts read each other's files, so here a thing could arrive twice.
func TestNothingDoublesWhenInstalledForAllHosts(t *testing.T) {
	eachScope(t, func(t *testing.T, user bool) {
		eachHost(t, func(s *sandbox, d driver) { install(s, d, user, manifest.HostNames()...).checkTurn() })
	})
}

func TestAnExistingAgentsFileStaysOn(t *testing.T) {
	for name, hosts := range map[string][]string{"shared": {"claude", "codex", "copilot"}, "rules": {"claude", "copilot"}} {
		t.Run(name, func(t *testing.T) {
			eachHost(t, func(s *sandbox, d driver) {
				s.write(filepath.Join(s.project, "AGENTS.md"), "The team uses tabs.\n")
				in := install(s, d, false, hosts...)
				in.wantOnce(s.ask(d, "hello"), "The team uses tabs.", "Always measure twice.")
			}, hosts...)
		})
	}
}

func TestTheFilesInUseStayInUse(t *testing.T) {
	eachHost(t, func(s *sandbox, d driver) {
		s.write(filepath.Join(s.project, ".claude/CLAUDE.md"), "The team uses tabs.\n")
		s.write(filepath.Join(s.project, ".github/mcp.json"), encode(object{"mcpServers": object{"mine": object{"type": "http", "url": s.model.url + "/mcp"}}}))
		in := install(s, d, false, d.name())
		got := s.ask(d, "hello")
		in.wantSent(got, "Always measure twice.", "local_echo")
		if d.name() == "copilot" {
			in.wantSent(got, "mine-remote_echo")
		} else {
			in.wantOnce(got, "The team uses tabs.")
		}
	}, "claude", "copilot")
}

func TestAMovedFolderIsHonoured(t *testing.T) {
	eachHost(t, func(s *sandbox, d driver) {
		for _, variable := range []string{"CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME", "COPILOT_HOME"} {
			dir := filepath.Join(s.base, strings.ToLower(variable))
			s.must(os.Mkdir(dir, 0o755))
			s.setenv(variable + "=" + dir)
		}
		d.setUp(s)
		install(s, d, true, d.name()).checkTurn()
	})
}

// Listing an agent does not show that its prompt and its tools are accepted.
func TestAnAgentStartsWithItsOwnTools(t *testing.T) {
	eachHost(t, func(s *sandbox, d driver) {
		in := install(s, d, true, d.name())
		start := map[string]call{
			"claude":  {"Agent", object{"subagent_type": "inspector", "description": "Look", "prompt": "Look", "run_in_background": false}},
			"gemini":  {"invoke_agent", object{"agent_name": "inspector", "prompt": "Look"}},
			"copilot": {"task", object{"agent_type": "inspector", "name": "look", "description": "Look", "prompt": "Look"}},
		}[d.name()]
		got := s.ask(d, "hello", start)
		i := slices.IndexFunc(got.requests, func(r request) bool { return strings.Contains(r.text, "You inspect code and change nothing.") })
		if i < 0 {
			in.t.Fatalf("the agent never started:\n%s", got.output)
		}
		tools := got.requests[i].tools
		if !slices.ContainsFunc(tools, func(name string) bool { return strings.EqualFold(name, "glob") }) ||
			slices.Contains(tools, d.shell("").tool) || slices.Contains(tools, d.create("").tool) {
			in.t.Errorf("the agent has the tools %q", tools)
		}
	}, "claude", "gemini", "copilot")
}

// Claude Code and Gemini CLI read a project's hooks only when started at its root,
// but Claude Code's then follow the model's cd.
func TestHooksRunFromASubfolder(t *testing.T) {
	eachHost(t, func(s *sandbox, d driver) {
		in := install(s, d, false, d.name())
		sub := filepath.Join(s.project, "sub")
		s.must(os.Mkdir(sub, 0o755))
		if d.name() != "claude" {
			s.dir = sub
		}
		in.checkHooks(s.ask(d, "hello", d.shell("cd sub"), d.create(filepath.Join(sub, "new.txt"))))
	}, "claude", "codex", "copilot")
}

func TestATeammateWithoutRiggerIsNotBlocked(t *testing.T) {
	eachHost(t, func(s *sandbox, d driver) {
		product := filepath.Join(s.base, "gate")
		s.write(filepath.Join(product, "assets/gate.sh"), "exit 2\n")
		s.write(filepath.Join(product, "product.toml"), `name = "gate"
version = "1.0.0"
hooks = [
  { event = "UserPromptSubmit", command = "${rigger:bin} no-such-command" },
  { event = "PreToolUse", command = "sh ${rigger:root}/assets/gate.sh" },
]
`)
		s.rigger(false, "install", product, "--yes", "--host", d.name())
		d.trust(s)
		s.must(os.RemoveAll(filepath.Join(s.project, ".rigger")))
		s.must(os.Remove(filepath.Join(s.home, ".profile")))
		for i, variable := range s.env {
			s.env[i] = strings.Replace(variable, filepath.Dir(rigtest.Binary())+":", "", 1)
		}
		installation{sandbox: s, host: d}.wantSent(s.ask(d, "hello", d.shell("echo it ran | tr a-z A-Z")), "IT RAN")
	})
}

// checkTurn covers all that one conversation shows.
func (in installation) checkTurn() {
	made := filepath.Join(in.project, "new.txt")
	got := in.ask(in.host, "hello", in.host.shell("echo hello"), in.host.create(made))
	in.must(os.Remove(made))
	in.wantNoComplaint(got)
	in.checkHooks(got)
	if in.host.name() == "copilot" && in.shared && !in.user { // it reads the other hosts' files, each of which needs the block
		in.wantSent(got, "Always measure twice.")
	} else {
		in.wantOnce(got, "Always measure twice.")
	}
	in.wantSent(got, "survey", "Reads code and reports what it finds", "local_echo", "remote_echo")
	switch in.host.name() {
	case "claude": // it adds a rule once a matching file is read
		code := filepath.Join(in.project, "main.go")
		in.write(code, "package main\n")
		in.wantUnsent(got, "Run gofmt")
		in.wantOnce(in.ask(in.host, "hello", call{"Read", object{"file_path": code}}), "Run gofmt")
		in.must(os.Remove(code))
	case "copilot": // it names the file, for the model to read
		in.wantSent(got, "everything-go.instructions.md")
	default:
		in.wantOnce(got, "`**/*.go`:\n\nRun gofmt")
	}
	if in.host.name() != "gemini" {
		in.wantUnsent(got, "Tidy the notes", "private/SKILL.md", "- private", "all-version", "all:version")
	}
	if want := `server it's "one" word plain not-a-secret`; !slices.Contains(got.log, want) {
		in.t.Errorf("the local server did not record %q: %q", want, got.log)
	}
	for _, want := range []string{"Authorization: Bearer not-a-secret", "X-Team: blue", "X-Mode: plain"} {
		if !slices.Contains(got.headers, want) {
			in.t.Errorf("the remote server did not get %q: %q", want, got.headers)
		}
	}
}

// checkHooks wants each hook to have fired once, in a turn with one command and one edit.
func (in installation) checkHooks(got turn) {
	in.t.Helper()
	fired := slices.DeleteFunc(slices.Clone(got.log), func(line string) bool { return !strings.HasPrefix(line, "hook ") })
	slices.Sort(fired)
	want := []string{"hook edit", "hook prompt $HOME everything blue", "hook shell", "hook start " + in.host.name(), "hook stop"}
	if !slices.Equal(fired, want) {
		in.t.Errorf("hooks fired:\n got %q\nwant %q\n%s", fired, want, got.output)
	}
}

func (in installation) checkCommands() {
	version := strings.TrimSpace(in.rigger(false, "--version"))
	switch in.host.name() {
	case "claude":
		in.wantSent(in.ask(in.host, "/greet Ada"), "Greet Ada warmly, as claude. Then suggest /all:version.")
		// Its inline shell runs only if allowed-tools matches it.
		in.wantSent(in.ask(in.host, "/all:version"), "Report this version: "+version, "Report this line: everything is in line")
	case "gemini":
		in.wantSent(in.ask(in.host, "/greet Ada"), "Greet Ada warmly, as gemini. Then suggest /all:version.", `""" \n !\{date} @\{upstream} {\{args}}`)
		in.wantSent(in.ask(in.host, "/all:version"), "Report this version: "+version, "Report this line: everything is in line")
	case "codex":
		in.wantSent(in.ask(in.host, "$greet Ada and $all-version"), "Greet <arguments> warmly, as codex. Then suggest $all-version.", "Report this version: (run `")
	case "copilot":
		term := in.open(in.host)
		term.await("/ commands")
		in.wantSent(term.send("/greet Ada"), "Greet Ada warmly, as copilot. Then suggest /all-version.")
		term.close()
	}
}

func (in installation) checkStatusLine() {
	if in.host.name() == "claude" || in.host.name() == "copilot" && in.user {
		term := in.open(in.host)
		term.await("everything is in line")
		term.close()
	}
}

func (in installation) checkClean(before rigtest.Tree) {
	got := in.ask(in.host, "hello")
	in.wantNoComplaint(got)
	in.wantUnsent(got, "Always measure twice.", "gofmt", "survey", "greet", "inspector", "local_echo", "remote_echo")
	if len(got.log)+len(got.headers) > 0 {
		in.t.Errorf("after uninstall, the host ran %q and sent the remote server %q", got.log, got.headers)
	}
	after, err := rigtest.Snapshot(in.project)
	in.must(err)
	if diff := before.Diff(after); diff != "" {
		in.t.Errorf("the project is not as it was:\n%s", diff)
	}
}

func (in installation) wantNoComplaint(got turn) {
	in.t.Helper()
	if complaints := in.host.complaints(got.output); len(complaints) > 0 {
		in.t.Errorf("the host complains:\n%s", strings.Join(complaints, "\n"))
	}
}

func (in installation) wantSent(got turn, texts ...string) {
	in.t.Helper()
	in.wantCount(got, texts, "some", func(n int) bool { return n > 0 })
}

func (in installation) wantOnce(got turn, texts ...string) {
	in.t.Helper()
	in.wantCount(got, texts, "1", func(n int) bool { return n == 1 })
}

func (in installation) wantUnsent(got turn, texts ...string) {
	in.t.Helper()
	in.wantCount(got, texts, "0", func(n int) bool { return n == 0 })
}

func (in installation) wantCount(got turn, texts []string, want string, ok func(int) bool) {
	in.t.Helper()
	for _, text := range texts {
		if n := strings.Count(got.sent, text); !ok(n) {
			in.t.Errorf("the model got %q %d times, want %s", text, n, want)
		}
	}
}
