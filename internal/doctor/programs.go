package doctor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rigger/internal/problem"
	"rigger/internal/shell"
	"rigger/manifest"
	"rigger/surfaces"
)

// A lack is something that parts of a product need from this machine, and do not find.
type lack struct{ code, product, fact, remedy string }

// lacks gathers who has each lack, so that it is reported once for all hosts.
type lacks struct {
	order []lack
	of    map[lack]parts
}

func (ls *lacks) add(p *part, code, fact, remedy string) {
	l := lack{code, p.Product, fact, remedy}
	if ls.of[l] == nil {
		ls.order = append(ls.order, l)
	}
	ls.of[l] = append(ls.of[l], p)
}

// checkPrograms looks for the programs and variables that servers, hooks and status lines need.
func (e *exam) checkPrograms(checkups []*checkup) {
	found := &lacks{of: map[lack]parts{}}
	for _, c := range checkups {
		for _, p := range c.parts.of(servers) {
			l := c.launchOf(p)
			found.variables(p, l.unset)
			if l.argv != nil {
				e.needFolder(found, p, l)
				e.needProgram(found, p, l.argv[0], l.dir, l.env["PATH"])
			}
		}
		for _, p := range c.parts.of(hooks, statusLine) {
			for _, command := range shellCommands(p) {
				e.checkShell(found, p, command)
			}
		}
	}
	for _, l := range found.order {
		who, list := found.of[l], &e.Problems
		if l.code == "variable-unset" { // it may well be set where the host is started
			list = &e.Warnings
		}
		*list = append(*list, &problem.Problem{
			Code: l.code, Path: e.session.Display(who[0].Claim.Path), Product: l.product,
			Message: l.fact + "; needed by " + who.describe(""), Remedy: l.remedy,
		})
	}
}

func (ls *lacks) variables(p *part, unset []string) {
	for _, name := range unset {
		ls.add(p, "variable-unset", "the variable "+name+" is not set", "before you start the host, run: export "+name+"=...")
	}
}

// shellCommands returns the product's commands in a hook, a file of hooks or a status line.
func shellCommands(p *part) (all []string) {
	switch p.Claim.Kind {
	case manifest.KindMember:
		return []string{p.Claim.Command}
	case manifest.KindEntry:
		if _, ours, composed := surfaces.Decompose(p.content()); composed {
			return []string{ours}
		}
		return []string{p.value().get("command").text()}
	}
	events := p.value().get("hooks")
	for _, event := range events.keys() {
		for _, handler := range events.get(event).list() {
			all = append(all, handler.get("bash").text())
		}
	}
	return all
}

func (e *exam) checkShell(found *lacks, p *part, command string) {
	known := map[string]string{"HOME": e.session.Home()}
	if !e.session.User {
		for _, name := range [...]string{"CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "rigger_project"} {
			known[name] = e.session.Root
		}
	}
	// Behind this guard a hook ends quietly, which is no comfort to someone who wants it to run.
	needs := shell.Scan(strings.Replace(command, "command -v rigger >/dev/null || exit 0;", "rigger;", 1), known)
	for _, program := range needs.Programs {
		e.needProgram(found, p, program, e.startFolder(), os.Getenv("PATH"))
	}
	found.variables(p, slices.DeleteFunc(needs.Variables, func(name string) bool { return os.Getenv(name) != "" || setByHost(name) }))
}

// setByHost reports whether a host or its shell may give a command this variable.
func setByHost(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return name != strings.ToUpper(name) ||
		slices.Contains([]string{"CLAUDE", "CLAUDECODE", "GEMINI", "CODEX", "COPILOT", "COLUMNS", "LINES", "PWD", "PPID", "RANDOM"}, prefix)
}

// needFolder looks for the folder that a server starts in. A user's server may
// name one that only some projects have.
func (e *exam) needFolder(found *lacks, p *part, l *launch) {
	if l.lacksFolder() && !strings.Contains(l.dir, "${") && (l.anchored || !e.session.User) {
		found.add(p, "program-missing", "the folder "+e.display(l.dir)+" does not exist", "make it, or leave that part out with --skip")
	}
}

func (e *exam) needProgram(found *lacks, p *part, program, dir, searchPath string) {
	isPath := filepath.Base(program) != program
	switch {
	case strings.Contains(program, "${"), isPath && e.isFaulty(from(dir, program)): // already reported
		return
	case isPath && e.session.User && !filepath.IsAbs(program): // it is in whichever project
		return
	}
	file, err := findProgram(program, dir, searchPath)
	switch shown := e.display(from(dir, program)); {
	case err == nil:
		e.runsRigger = e.runsRigger || program == "rigger"
		e.needInterpreter(found, p, file, searchPath)
	case program == "rigger":
		self, _ := os.Executable() // without it the remedy is only vaguer
		found.add(p, "runtime-missing", "rigger is not on PATH", "put it there, as with: export PATH="+shell.Quote(filepath.Dir(self))+":$PATH")
	case !isPath:
		found.add(p, "program-missing", program+" is not on PATH", "install it, or add its folder to PATH")
	case isFile(from(dir, program)):
		found.add(p, "program-missing", shown+" is not executable", "run: chmod +x "+shell.Quote(from(dir, program)))
	default:
		found.add(p, "program-missing", shown+" does not exist", "put the program there, or leave that part out with --skip")
	}
}

func (e *exam) isFaulty(file string) bool {
	if rest, ok := strings.CutPrefix(file, e.session.Home()); ok && e.session.User { // the home folder may be a link
		file = e.session.Root + rest
	}
	return e.faulty[file]
}

// needInterpreter looks for the program that a script's first line names.
func (e *exam) needInterpreter(found *lacks, p *part, script, searchPath string) {
	line, ok := bytes.CutPrefix(firstLine(script), []byte("#!"))
	words := strings.Fields(string(line))
	if !ok || len(words) == 0 || !filepath.IsAbs(words[0]) {
		return
	}
	if len(words) == 2 && filepath.Base(words[0]) == "env" {
		words = words[1:]
	}
	shown := e.display(script)
	if _, err := findProgram(words[0], "", searchPath); err != nil {
		found.add(p, "program-missing", fmt.Sprintf("%s, which runs %s, is not installed", words[0], shown), "install it")
	} else if len(words) == 1 && bytes.HasSuffix(line, []byte("\r")) {
		found.add(p, "program-missing", shown+" has Windows line ends, so its first line names no program", "save it with LF, and keep it so with eol=lf in .gitattributes")
	}
}

func firstLine(name string) []byte {
	if !isFile(name) { // a pipe would never open
		return nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 256))
	line, _, _ := bytes.Cut(head, []byte("\n"))
	return line
}

// findProgram is [exec.LookPath] for a process with another folder and PATH.
func findProgram(name, dir, searchPath string) (string, error) {
	if filepath.Base(name) != name {
		return exec.LookPath(from(dir, name))
	}
	for _, folder := range filepath.SplitList(searchPath) {
		if file, err := exec.LookPath(filepath.Join(from(cmp.Or(dir, "/"), folder), name)); err == nil {
			return file, nil
		}
	}
	return "", errors.New(name + " is not on PATH")
}
