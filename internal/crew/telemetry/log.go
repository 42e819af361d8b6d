package telemetry

import (
	"bytes"
	"cmp"

	"rigger/internal/crew/rollout"
	"rigger/internal/crew/store"
	"rigger/internal/crew/wire"
)

const logPath = store.Local + "/events.jsonl"

// Add appends a normalised event to the log, and reports whether the project keeps one.
func Add(tx *store.Tx, e Event) bool {
	if tx.Config.Records() {
		tx.Append(logPath, wire.Line(e))
	}
	return tx.Config.Records()
}

// Note adds one of Crew's own events about a WorkGroup. It passes the same
// checks as anyone's, and is dropped rather than let it stop the work.
func Note(tx *store.Tx, workgroup string, e Event) {
	e.Schema, e.ObservedAt, e.Runtime, e.Profile = Schema, tx.Now, new("cli"), &tx.Config.Profile
	e.Provider, e.Billed.Source, e.Reasons = cmp.Or(e.Provider, "other"), cmp.Or(e.Billed.Source, "unknown"), wire.List(e.Reasons)
	if workgroup != "" {
		e.TaskID = new(rollout.TaskID(workgroup))
	}
	if e, err := Normalize(wire.Generic(e).(wire.Object)); err == nil {
		Add(tx, e)
	}
}

// Read returns the recorded events, and the number of lines that are not one.
func Read(tx *store.Tx) (events []Event, skipped int, err error) {
	data, err := tx.Read(logPath)
	for line := range bytes.Lines(data) {
		var e Event
		switch err := store.Decode(logPath, line, Schema, &e); {
		case err == nil:
			events = append(events, e)
		case wire.Code(err) == "UNSUPPORTED_SCHEMA":
			return nil, 0, err
		default:
			skipped++
		}
	}
	return events, skipped, err
}

// A Report totals the log by mode.
type Report struct {
	Events  int                `json:"events"`
	Skipped int                `json:"skipped_lines"`
	Modes   map[string]*Totals `json:"modes"` // "unknown" holds the events that have none
}

// Totals keeps the three groups apart, since a smaller context, a smaller bill
// and a better result are three different claims. A total is null if no event
// has the number. Occupancy and audit score are means.
type Totals struct {
	Events  int         `json:"events"`
	Logical wire.Object `json:"logical"`
	Billed  wire.Object `json:"billed"` // amount is by currency
	Outcome wire.Object `json:"outcome"`
}

// Summarize totals the log.
func Summarize(tx *store.Tx) (Report, error) {
	events, skipped, err := Read(tx)
	// A task's bill covers what its workers had already reported.
	hasBill := map[string]bool{}
	for _, e := range events {
		if e.Billed.Source == Authoritative && e.TaskID != nil {
			hasBill[*e.TaskID] = true
		}
	}
	byMode := map[string][]Event{}
	for _, e := range events {
		if e.Billed.Source != Authoritative && hasBill[wire.Or(e.TaskID, "")] {
			e.Billed = Billed{}
		}
		mode := string(wire.Or(e.Mode, "unknown"))
		byMode[mode] = append(byMode[mode], e)
	}
	report := Report{len(events), skipped, map[string]*Totals{}}
	for mode, events := range byMode {
		report.Modes[mode] = total(events)
	}
	return report, err
}

func total(events []Event) *Totals {
	var logical, billed, outcome []any
	amounts := map[string]float64{}
	for _, e := range events {
		b := e.Billed
		if b.Amount != nil {
			amounts[wire.Or(b.Currency, "unknown")] += *b.Amount
		}
		logical, billed, outcome = append(logical, e.Logical), append(billed, b), append(outcome, e.Outcome)
	}
	t := &Totals{len(events), sum(logical), sum(billed), sum(outcome)}
	delete(t.Billed, "currency")
	delete(t.Billed, "accounting_source")
	if len(amounts) > 0 {
		t.Billed["amount"] = amounts
	}
	return t
}

// sum adds up structs of one type key by key. True counts as 1.
func sum(groups []any) wire.Object {
	totals, counts := wire.Object{}, map[string]float64{}
	for _, group := range groups {
		for key, value := range wire.Generic(group).(wire.Object) {
			sofar, _ := totals[key].(float64)
			switch value := value.(type) {
			case float64:
				totals[key] = sofar + value
				counts[key]++
			case bool:
				if totals[key] = sofar; value {
					totals[key] = sofar + 1
				}
			default:
				totals[key] = cmp.Or(totals[key], nil)
			}
		}
	}
	for key := range counts {
		if key == "estimated_context_occupancy" || key == "audit_score" {
			totals[key] = totals[key].(float64) / counts[key]
		}
	}
	return totals
}
