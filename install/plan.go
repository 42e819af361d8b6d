package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rigger/digest"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// A Plan is all that a command will do. Making one changes nothing.
type Plan struct {
	Changes  []Change
	Runs     []Run // what will run code, and is new or changed
	Warnings problem.List
	Lock     *manifest.Lock // as it will be

	goal    Goal
	tx      *transaction
	backups []backup
}

// A Change is what happens to one claim.
type Change struct {
	// Action is add, update, merge, compose, remove or restore where the disk
	// changes, and share, borrow, keep, release or leave where only the records do.
	Action  string        `json:"action"`
	Product string        `json:"product"`
	Hosts   []string      `json:"hosts"`
	Kind    manifest.Kind `json:"kind"`
	Path    string        `json:"path"`
	Key     []string      `json:"key"`
}

// A Run is one thing of a product that runs code.
type Run struct {
	Product string `json:"product"`
	What    string `json:"what"`
}

// An Edit is the text of a file before and after the plan; nil where there is no file.
type Edit struct {
	Path     string
	Old, New []byte
}

// Empty reports whether the plan writes nothing at all.
func (p *Plan) Empty() bool { return len(p.tx.steps)+len(p.tx.prune) == 0 }

// A planner works out one plan.
type planner struct {
	*ledger
	Goal
	plan     *Plan
	tx       *transaction
	problems problem.List
	reported map[problem.Problem]bool

	fetched        map[*party]*fetched
	left           []*spot          // edited things that stay
	models         map[*spot]string // the files whose mode restored files take
	runtimeDigest  digest.Digest
	runtimeVersion string
}

// Plan returns what it takes to reach a goal, or all the reasons for refusing.
func (s *Session) Plan(goal Goal) (*Plan, error) {
	s.disk = newDisk(s.Scope, s.grants.Folders)
	p := &planner{
		ledger: newLedger(s, goal.Put, goal.Remove), Goal: goal, plan: &Plan{goal: goal},
		reported: map[problem.Problem]bool{}, fetched: map[*party]*fetched{}, models: map[*spot]string{},
	}
	p.tx = newTransaction(s.disk, p.report)
	p.plan.tx = p.tx

	p.spare()
	p.decide()
	p.checkPolicy()
	p.fetchContent()
	p.checkOverlap()
	p.checkNames()
	p.advise()
	p.changeFiles()
	p.changeDocuments()
	if len(p.problems) == 0 {
		p.changeRecords()
	}
	if len(p.problems) > 0 {
		return nil, p.problems
	}
	p.tx.order()
	p.summarize()
	return p.plan, nil
}

// report adds a reason for refusing, once.
func (p *planner) report(reason *problem.Problem) {
	if !p.reported[*reason] {
		p.reported[*reason], p.problems = true, append(p.problems, reason)
	}
}

// check reports err, and whether there was none.
func (p *planner) check(err error) bool {
	for _, reason := range problem.From(err) {
		p.report(reason)
	}
	return err == nil
}

func (p *planner) refuse(st *stake, code, message, remedy string) {
	reason := p.about(st, code, message, remedy)
	reason.Status = problem.Refused
	p.report(reason)
}

func (p *planner) warn(st *stake, code, message, remedy string) {
	p.plan.Warnings = append(p.plan.Warnings, p.about(st, code, message, remedy))
}

// spare takes the stakes that the goal spares out of its hands.
func (p *planner) spare() {
	for _, party := range p.parties {
		for _, st := range party.stakes {
			if p.Spare != nil && party.next != nil && p.Spare(party.name, st.address()) {
				st.want, st.spared = nil, true
			}
		}
	}
}

// decide gives a fate to every spot that the goal has a say about.
func (p *planner) decide() {
	spots := slices.DeleteFunc(slices.Clone(p.spots), func(s *spot) bool {
		return s.Path == surfaces.RuntimePath || !slices.ContainsFunc(s.stakes, (*stake).moves)
	})
	p.look(spots)
	for _, s := range spots {
		p.settle(s)
	}
	if runtime := p.wantRuntime(); runtime != nil {
		p.settle(runtime)
	}
	p.spareNamedAssets()
	p.forgetDeparted()
}

func (p *planner) settle(s *spot) {
	var wants, leavers []*stake
	for _, st := range s.stakes {
		if st.want != nil {
			wants = append(wants, st)
		} else if st.leaves() {
			leavers, st.action = append(leavers, st), "release"
		}
	}
	switch {
	case wants == nil && leavers == nil:
	case s.refusal != nil:
		p.report(s.refusal)
	case wants != nil:
		p.provide(s, wants)
	default:
		p.withdraw(s, leavers)
	}
}

// fetched is the content of a product that came from a record.
type fetched struct {
	claims map[contentKey]*surfaces.Claim
	err    error
}

type contentKey struct {
	path, inner string
	digest      digest.Digest
}

func fetch(product *Product) *fetched {
	claims, err := product.Fetch()
	f := &fetched{claims: make(map[contentKey]*surfaces.Claim, len(claims)), err: err}
	for i, c := range claims {
		f.claims[contentKey{c.Path, innerAddress(c.Address), c.Digest}] = &claims[i]
	}
	return f
}

// fetchContent gets what is to be written, from several sources at once.
func (p *planner) fetchContent() {
	needs := func(st *stake) bool {
		return st.spot.source == st && st.spot.fate == write && st.spot.content == nil
	}
	results := make([]*fetched, len(p.parties))
	var fetchers sync.WaitGroup
	for i, party := range p.parties {
		if results[i] = p.fetched[party]; results[i] == nil && slices.ContainsFunc(party.stakes, func(st *stake) bool { return needs(st) && st.lacksContent() }) {
			fetchers.Go(func() { results[i] = fetch(party.next) })
		}
	}
	fetchers.Wait()
	for i, party := range p.parties {
		p.fetched[party] = results[i]
		for _, st := range party.stakes {
			if needs(st) {
				st.spot.content, _ = p.content(st)
			}
		}
	}
}

func (st *stake) lacksContent() bool { return st.path != surfaces.RuntimePath && st.next.Fetch != nil }

// content returns what a stake wants written, or reports why it cannot be had.
func (p *planner) content(st *stake) ([]byte, bool) {
	if !st.lacksContent() {
		return st.want.Content, true
	}
	if p.fetched[st.party] == nil {
		p.fetched[st.party] = fetch(st.next)
	}
	f := p.fetched[st.party]
	if !p.check(f.err) {
		return nil, false
	}
	claim := f.claims[contentKey{st.path, innerAddress(st.want.Address), st.want.Digest}]
	if claim == nil {
		p.report(&problem.Problem{
			Code: "cannot-reproduce", Status: problem.Refused, Path: p.Display(p.LockPath()), Product: st.name,
			Message: fmt.Sprintf("this rigger cannot make the files that are locked for %s; rigger %s made them", st.name, st.next.Rigger),
			Remedy:  "use that version, or move the lock to this one with: " + p.Command("upgrade", st.name),
		})
		return nil, false
	}
	st.want = claim
	return claim.Content, true
}

// summarize lists the changes, and what in them will run code.
func (p *planner) summarize() {
	for _, party := range p.parties {
		before := len(p.plan.Changes)
		for _, st := range party.stakes {
			if st.action == "" {
				continue
			}
			change := Change{st.action, party.name, nil, st.spot.Kind, st.path, append([]string{}, st.spot.Key...)}
			if st.want != nil {
				change.Hosts = st.want.Hosts
			} else {
				change.Hosts = st.witness().Hosts
			}
			p.plan.Changes = append(p.plan.Changes, change)
		}
		if party.next != nil && (len(p.plan.Changes) > before || party.locked == nil || party.locked.Digest != party.next.Digest) {
			p.plan.Warnings = append(p.plan.Warnings, party.next.Warnings...)
			p.plan.Runs = append(p.plan.Runs, party.newRuns()...)
		}
	}
}

// newRuns returns what will run that did not before. A changed asset changes
// whatever names the product's folder.
func (p *party) newRuns() []Run {
	written := func(st *stake) bool { return st.want != nil && st.spot.fate == write }
	newAsset := slices.ContainsFunc(p.stakes, func(st *stake) bool { return written(st) && strings.HasPrefix(st.path, assetsFolder) })
	var runs []Run
	for _, st := range p.stakes {
		if st.want == nil || st.standing.Tenure != manifest.Owned {
			continue
		}
		for _, what := range st.want.Runs {
			run := Run{p.name, what}
			if (written(st) || newAsset && bytes.Contains(st.want.Content, []byte(assetsFolder))) && !slices.Contains(runs, run) {
				runs = append(runs, run)
			}
		}
	}
	return runs
}

func dotted(key []string) string { return strings.Join(key, ".") }

// jsonString quotes s as people would, with no escapes for HTML.
func jsonString(s string) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return bytes.TrimSpace(b.Bytes())
}
