// Package problem is the one shape of every error and warning that rigger
// reports: where, what is wrong, and what to do about it.
package problem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A Status is the exit status that a problem leads to.
type Status int

// The exit statuses other than success.
const (
	Failed  Status = 1 // a check found problems, or the work failed and was undone
	Invalid Status = 2 // bad usage, or an invalid manifest or lock
	Refused Status = 3 // refused by preflight; nothing changed
)

// A Problem keeps fact and remedy apart, so that they print as two lines or as
// two JSON fields. A warning is a Problem that does not stop the command.
type Problem struct {
	Code    string `json:"code"` // stable, lower case with hyphens
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Product string `json:"product,omitempty"`
	Host    string `json:"host,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	Status  Status `json:"-"` // zero means Failed
}

func (p *Problem) Error() string {
	switch {
	case p.Path == "":
		return p.Message
	case p.Line > 0:
		return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
	}
	return p.Path + ": " + p.Message
}

// A List is several problems, reported at once.
type List []*Problem

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns l as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Distinct returns l without the problems that only repeat an earlier one, as
// when two checks meet the same obstacle.
func (l List) Distinct() List {
	said := map[[2]string]bool{}
	return slices.DeleteFunc(slices.Clone(l), func(p *Problem) bool {
		key := [2]string{p.Error(), p.Remedy}
		repeated := said[key]
		said[key] = true
		return repeated
	})
}

// Status is the exit status for l. Invalid input outranks a refusal, which may
// only be its consequence.
func (l List) Status() Status {
	status := Failed
	for _, p := range l {
		switch p.Status {
		case Invalid:
			return Invalid
		case Refused:
			status = Refused
		}
	}
	return status
}

// From returns the problems that err stands for, and none for nil.
func From(err error) List {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all List
		for _, e := range joined.Unwrap() {
			all = append(all, From(e)...)
		}
		return all
	}
	if l, ok := errors.AsType[List](err); ok {
		return l
	}
	if p, ok := errors.AsType[*Problem](err); ok {
		return List{p}
	}
	const remedy = "check the permissions and the free space there, then try again"
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return List{{Code: "io", Path: e.Path, Message: e.Err.Error(), Remedy: remedy}}
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return List{{Code: "io", Path: e.New, Message: e.Err.Error(), Remedy: remedy}}
	}
	return List{{Code: "failed", Message: err.Error()}}
}

// Usage returns the problem of a command line that makes no sense.
func Usage(message, remedy string) *Problem {
	return &Problem{Code: "usage", Message: message, Remedy: remedy, Status: Invalid}
}
