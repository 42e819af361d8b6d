// Package doctor finds out why a host would ignore what is installed. It reads
// each host's settings as that host does, and writes nothing.
//
// Something is a problem if it is off and nobody will say so. It is a warning if
// the host will ask, if someone chose it, or if it depends on how the host is started.
package doctor

import (
	"context"
	"slices"
	"time"

	"rigger/install"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// A Report is the outcome of [Examine].
type Report struct {
	Problems, Warnings problem.List
	Findings           []install.Finding
	Context            []Cost
	Probes             []Probe
}

// An exam is one look at a scope, from one working directory.
type exam struct {
	Report
	*surroundings
	session *install.Session
	faulty  map[string]bool // the files, by absolute path, that verify has already faulted

	runsRigger bool // something installed runs the rigger on PATH
}

// A checkup is the part of an exam that concerns one host.
type checkup struct {
	*exam
	host  surfaces.Host
	parts parts
}

// Examine returns all that verify finds, and what keeps a host that is started in
// the working directory from using the rest. If probeLimit is not zero, it also
// starts each local server, and gives it that long to answer.
func Examine(ctx context.Context, s *install.Session, probeLimit time.Duration) (Report, error) {
	around, err := survey(s.Scope)
	if err != nil {
		return Report{}, err
	}
	verdict := s.Verify()
	e := &exam{Report: Report{Problems: verdict.Problems, Findings: verdict.Findings}, surroundings: around, session: s, faulty: map[string]bool{}}
	for _, f := range verdict.Findings {
		if f.Condition == install.Unreadable || f.Claim.Kind == manifest.KindFile && (f.Condition == install.Missing || f.Condition == install.WrongMode) {
			e.faulty[s.Abs(f.Claim.Path)] = true
		}
	}
	all := partsOf(verdict.Findings, s.User)
	var checkups []*checkup
	for _, host := range surfaces.Hosts() {
		c := &checkup{e, host, all.where(func(p *part) bool { return slices.Contains(p.Claim.Hosts, host.Name) })}
		if len(c.parts) > 0 {
			checkups = append(checkups, c)
			c.checkHost()
		}
	}
	e.checkPrograms(checkups)
	e.checkRuntime(ctx)
	e.checkDeadClaims(all)
	e.checkBothScopes()
	if probeLimit > 0 {
		err = e.probe(ctx, checkups, probeLimit)
	}
	e.Context = e.costs(checkups)
	for _, w := range verdict.Warnings { // some have become problems by now
		if !slices.ContainsFunc(e.Problems, func(p *problem.Problem) bool { return p.Code == w.Code && p.Path == w.Path }) {
			e.Warnings = append(e.Warnings, w)
		}
	}
	return e.Report, err
}

func (c *checkup) checkHost() {
	switch c.host.Name {
	case claude:
		c.checkClaude()
	case gemini:
		c.checkGemini()
	case codex:
		c.checkCodex()
	case copilot:
		c.checkCopilot()
	}
}

// The hosts' names.
const (
	claude  = "claude"
	gemini  = "gemini"
	codex   = "codex"
	copilot = "copilot"
)

// A cause is why some parts are off.
type cause struct {
	code   string
	at     place
	reason string // it follows "HOST goes without PARTS: "
	remedy string
}

// A place is a file as the user knows it, and perhaps a line.
type place struct {
	path string
	line int
}

// fail reports a problem, if it concerns any parts.
func (c *checkup) fail(off parts, why cause) { c.report(&c.Problems, off, why) }

// warn is fail for a warning.
func (c *checkup) warn(off parts, why cause) { c.report(&c.Warnings, off, why) }

func (c *checkup) report(list *problem.List, off parts, why cause) {
	if len(off) > 0 {
		*list = append(*list, &problem.Problem{
			Code: why.code, Path: why.at.path, Line: why.at.line, Product: off.soleProduct(), Host: c.host.Name,
			Message: c.host.Title + " goes without " + off.describe(c.host.Name) + ": " + why.reason, Remedy: why.remedy,
		})
	}
}

// remark warns of something about a host other than that parts are off.
func (c *checkup) remark(product string, why cause) {
	c.Warnings = append(c.Warnings, &problem.Problem{
		Code: why.code, Path: why.at.path, Line: why.at.line, Product: product, Host: c.host.Name, Message: why.reason, Remedy: why.remedy,
	})
}
