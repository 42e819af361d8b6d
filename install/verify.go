package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rigger/internal/fsys"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// A Condition says how the disk compares with a claim.
type Condition string

// The conditions. All but the first three are the codes of problems.
const (
	Intact     Condition = "intact"
	Merged     Condition = "merged" // the product's content joined with the user's, as recorded
	Kept       Condition = "kept"
	Missing    Condition = "missing"
	Edited     Condition = "edited"
	WrongMode  Condition = "wrong-mode"
	Outdated   Condition = "outdated" // as this checkout wrote it, but the lock has moved on
	Leftover   Condition = "leftover" // only the receipt still lists it
	Unreadable Condition = "unreadable"
)

// A Finding is one claim, and what is on disk for it.
type Finding struct {
	Product   string
	Claim     *manifest.Claim
	Condition Condition

	stake  *stake
	ledger *ledger
}

// Content returns what is on disk: a file's bytes, a block's text, or a value as JSON.
func (f Finding) Content() ([]byte, error) { return f.stake.spot.read() }

// Live reports whether the claim has the evidence of an active install behind it.
func (f Finding) Live() bool { return f.ledger.live(f.stake) }

// File returns the real path of the file that holds the claim.
func (f Finding) File() string { return f.stake.spot.at.abs() }

// Inspect compares the claims of the named products, or of all, with the disk.
func (s *Session) Inspect(products ...string) []Finding {
	return newLedger(s, nil, nil).inspect(products)
}

func (l *ledger) inspect(products []string) []Finding {
	var stakes []*stake
	var spots []*spot
	for _, party := range l.parties {
		if len(products) == 0 || slices.Contains(products, party.name) {
			stakes = append(stakes, party.stakes...)
		}
	}
	for _, st := range stakes {
		spots = append(spots, st.spot)
	}
	l.look(spots)
	findings := make([]Finding, 0, len(stakes))
	for _, st := range stakes {
		if condition := st.condition(); condition != "" {
			findings = append(findings, Finding{st.name, cmp.Or(st.lock, st.witness()), condition, st, l})
		}
	}
	return findings
}

// condition is "" for a claim that only the receipt lists, and that left nothing behind.
func (st *stake) condition() Condition {
	s, w := st.spot, st.witness()
	current := w.Digest != "" && st.lock != nil && w.Digest == st.lock.Digest || st.path == surfaces.RuntimePath
	switch {
	case s.refusal != nil:
		return Unreadable
	case st.lock == nil:
		if s.present && w.Tenure == manifest.Owned && !slices.ContainsFunc(s.stakes, func(o *stake) bool { return o.lock != nil }) {
			return Leftover
		}
		return ""
	case w.Tenure == manifest.Kept && !s.holds(w):
		return Kept
	case !s.present:
		return Missing
	case !s.holds(w) && !s.holdsMerged(w):
		return Edited
	case !current && !s.holds(st.lock) || s.otherHome:
		return Outdated
	case fsys.HasExecBit && st.lock.Exec && !s.exec && w.Tenure == manifest.Owned:
		return WrongMode
	case !s.holds(w):
		return Merged
	}
	return Intact
}

// A Verdict is the outcome of [Session.Verify].
type Verdict struct {
	Findings           []Finding
	Problems, Warnings problem.List
}

// Verify compares the disk with the lock, and the lock with rigger.toml. It only reads.
func (s *Session) Verify() Verdict {
	l := newLedger(s, nil, nil)
	v := Verdict{Findings: l.inspect(nil)}
	found := s.Mismatches()
	if s.Interrupted {
		found = append(found, &problem.Problem{
			Code: "interrupted", Path: s.Display(txFolder), Message: "a command was interrupted, and its change is neither finished nor undone",
			Remedy: "run: " + s.Command("install"),
		})
	}
	for _, party := range l.parties {
		if party.locked != nil {
			found = append(found, l.violations(party, &party.locked.Pin, func(st *stake) bool { return st.lock != nil }, onDisk)...)
		}
	}
	for _, f := range v.Findings {
		if p := l.problemOf(f); p != nil {
			found = append(found, p)
		}
	}
	seen := map[problem.Problem]bool{}
	for _, p := range found {
		if once := *p; !seen[once] {
			seen[once], once.Status = true, problem.Failed
			v.Problems = append(v.Problems, &once)
		}
	}
	for _, doc := range l.documents {
		v.Warnings = append(v.Warnings, l.rejections(doc)...)
	}
	return v
}

func (l *ledger) problemOf(f Finding) *problem.Problem {
	var fact string
	remedy := "run: " + l.Command("install")
	switch f.Condition {
	case Intact, Merged, Kept:
		return nil
	case Unreadable:
		return f.stake.spot.refusal
	case Missing:
		fact = "is missing"
	case WrongMode:
		fact = "is no longer executable"
	case Outdated:
		if fact = "is from another version than the lock has"; f.stake.spot.otherHome {
			fact = "has paths in another home folder"
		}
	case Leftover:
		fact = "is left over, and no longer in the lock"
	case Edited:
		fact = "was edited"
		remedy = fmt.Sprintf("see it with %s; accept it with %s, or undo it with --force", l.Command("diff", f.Product), l.Command("install", "--keep"))
	}
	return l.about(f.stake, string(f.Condition), fmt.Sprintf("%s of %s %s", what(f.stake.spot), f.Product, fact), remedy)
}

// Mismatches returns the ways in which the lock is not the answer to rigger.toml.
func (s *Session) Mismatches() problem.List {
	var found problem.List
	add := func(code, path string, line int, product, message string) {
		found = append(found, &problem.Problem{
			Code: code, Status: problem.Refused, Path: s.Display(path), Line: line, Product: product, Message: message,
			Remedy: "to bring the lock up to date, run: " + s.Command("install"),
		})
	}
	if s.Conflicted {
		add("lock-conflict", s.LockPath(), 0, "", "has merge conflicts")
	}
	queue := slices.Sorted(maps.Keys(s.Wanted.Products))
	for _, name := range queue {
		switch want, locked := s.Wanted.Products[name], s.Lock.Products[name]; {
		case locked == nil:
			add("not-locked", s.WantedPath(), want.Line, name, name+" is wanted, but is not in the lock")
		case !locked.Serves(want):
			add("lock-stale", s.WantedPath(), want.Line, name, "the entry of "+name+" has changed since it was locked")
		}
	}
	needed := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		name, locked := queue[0], s.Lock.Products[queue[0]]
		if needed[name] || locked == nil {
			continue
		}
		needed[name] = true
		for _, required := range slices.Sorted(maps.Keys(locked.Requires)) {
			if queue = append(queue, required); s.Lock.Products[required] == nil {
				add("not-locked", s.LockPath(), 0, required, fmt.Sprintf("%s requires %s, which is not in the lock", name, required))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Lock.Products)) {
		if !needed[name] {
			add("not-wanted", s.LockPath(), 0, name, name+" is locked, but nothing in "+wantedName+" wants it")
		}
	}
	return found
}
