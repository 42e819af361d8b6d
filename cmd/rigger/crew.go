package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rigger/internal/crew/store"
	"rigger/internal/crew/wire"
	"rigger/internal/problem"
	"rigger/internal/terminal"
)

// crewCLI builds Crew's commands, and holds the flags that they share.
type crewCLI struct {
	*streams
	json      bool
	workgroup string
}

func newCrewCmd(s *streams) *cobra.Command {
	c := &crewCLI{streams: s}
	cmd := c.group("crew", "Take a goal through specs, test-first building, an independent audit and three gates",
		c.workGroupCmd(), c.specCmd(), c.evidenceCmd(), c.auditCmd(), c.logCmd(), c.workerCmd(), c.leaseCmd(),
		c.configCmd(), c.vaultCmd(), c.eventsCmd(), c.stageCmd(), c.measureCmd())
	cmd.AddCommand(c.decisionCmds()...)
	cmd.Long = cmd.Short + `.

Start with /crew:work GOAL in your AI tool. "rigger crew wg status" always says what to do next.

A request is one JSON object on stdin. A JSON answer is {"ok":true,"operation":…,"result":…},
or {"ok":false,"code":…,"message":…} with exit status 1.`
	cmd.Example = "  rigger crew wg status"
	cmd.PersistentFlags().BoolVar(&c.json, "json", false, "answer in JSON, as the commands that take a request always do")
	return cmd
}

// group returns a command that only holds others.
func (c *crewCLI) group(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Example: children[0].Example, Args: cobra.ArbitraryArgs}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var names []string
		for _, child := range cmd.Commands() {
			if !child.Hidden {
				names = append(names, child.Name())
			}
		}
		return c.answerJSON(cmd, nil, wire.Errorf("UNSUPPORTED_OPERATION", "no such operation; %s", problem.Suggest(args[0], names)))
	}
	cmd.AddCommand(children...)
	return cmd
}

// A crewCall is one run of a command.
type crewCall struct {
	ctx     context.Context
	project *store.Project
	args    []string
	in      io.Reader
}

type crewRun func(crewCall) (any, error)

// operation returns a command for programs, which always answers in JSON.
func (c *crewCLI) operation(use, short, example string, run crewRun) *cobra.Command {
	return crewCommand(use, short, example, c.in, run, c.answerJSON)
}

// command returns a command for people too, which answers in text unless --json is given.
func (c *crewCLI) command(use, short, example string, run crewRun) *cobra.Command {
	return crewCommand(use, short, example, c.in, run, c.answerText)
}

// crewCommand takes the arguments that a command accepts from its use line.
func crewCommand(use, short, example string, in io.Reader, run crewRun, answer func(*cobra.Command, any, error) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "), Args: cobra.ArbitraryArgs}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		most := strings.Count(strings.Replace(use, " -- ", " ", 1), " ")
		if len(args) < most-strings.Count(use, "[") || len(args) > most && !strings.Contains(use, "...") {
			return answer(cmd, nil, wire.Invalid("usage: %s %s; --help shows an example", cmd.Parent().CommandPath(), use))
		}
		project, err := store.Open(".")
		if err != nil {
			return answer(cmd, nil, err)
		}
		result, err := run(crewCall{cmd.Context(), project, args, in})
		return answer(cmd, result, err)
	}
	return cmd
}

// selectable gives a command and those below it the flag that names a WorkGroup.
func (c *crewCLI) selectable(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVar(&c.workgroup, "wg", "", "the WorkGroup's `id`; required when several are active")
	return cmd
}

func (c *crewCLI) answerJSON(cmd *cobra.Command, result any, err error) error {
	_, name, _ := strings.Cut(cmd.CommandPath(), " crew ")
	_, writeErr := c.out.Write(wire.Response(name, result, err))
	if err != nil {
		return exitStatus(problem.Failed)
	}
	return writeErr
}

func (c *crewCLI) answerText(cmd *cobra.Command, result any, err error) error {
	if c.json {
		return c.answerJSON(cmd, result, err)
	}
	if err == nil {
		_, err := io.WriteString(c.out, terminal.Text(crewText(result)))
		return err
	}
	e := wire.Explain(err)
	fmt.Fprint(c.out, terminal.Text(crewText(e.Result)))
	fmt.Fprintf(c.err, "error: %s\n", terminal.Text(e.Error()))
	for _, item := range e.Missing {
		fmt.Fprintf(c.err, "  - %s\n", terminal.Line(item))
	}
	return exitStatus(problem.Failed)
}

// stdin returns the input. On a terminal there is none, since a command that
// silently waits for JSON looks as if it hangs.
func (call crewCall) stdin() io.Reader {
	if f, ok := call.in.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return strings.NewReader("")
	}
	return call.in
}

// request reads the request into the struct that target points to.
func (call crewCall) request(target any) error {
	object, err := wire.Read(call.stdin())
	if err != nil {
		return err
	}
	return wire.Bind(object, target)
}

// arg returns an optional argument.
func (call crewCall) arg(i int) string {
	if i < len(call.args) {
		return call.args[i]
	}
	return ""
}

// stoppable returns a context that ends on a signal, for work that starts
// programs in sessions of their own, which Ctrl-C does not reach.
func (call crewCall) stoppable() (context.Context, func()) {
	return signal.NotifyContext(call.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func (call crewCall) view(read func(*store.Tx) (any, error)) (any, error) {
	return store.View(call.ctx, call.project, read)
}

func (call crewCall) update(plan func(*store.Tx) (any, error)) (any, error) {
	return store.Update(call.ctx, call.project, plan)
}

// withRequest reads the request before run takes any lock, so that a slow pipe holds nobody up.
func withRequest[In any](run func(crewCall, In) (any, error)) crewRun {
	return func(call crewCall) (any, error) {
		var in In
		if err := call.request(&in); err != nil {
			return nil, err
		}
		return run(call, in)
	}
}

// asLead refuses a command to headless workers.
func asLead(run crewRun) crewRun {
	return func(call crewCall) (any, error) {
		if err := call.project.RequireLead(); err != nil {
			return nil, err
		}
		return run(call)
	}
}
