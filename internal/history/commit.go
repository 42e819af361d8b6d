package history

import (
	"maps"
	"slices"

	"rigger/install"
	"rigger/surfaces"
)

// Before remembers the state that a goal is about to change, which may have
// come with a clone or a pull. What it replaces is then still on disk.
func (s *Store) Before(session *install.Session, goal install.Goal) error {
	if session.Conflicted {
		return nil
	}
	found := "(as found)"
	if len(session.Lock.Products) == 0 {
		found = "(nothing installed)"
	}
	onDisk := diskContent(func() []install.Finding { return session.Inspect() })
	return s.record(found, session.Wanted.Products, session.Lock, func(name string) []surfaces.Claim {
		if put := goal.Put[name]; put == nil && !slices.Contains(goal.Remove, name) || put != nil && put.Fetch != nil && put.Digest == session.Lock.Products[name].Digest {
			return nil
		}
		return onDisk(name)
	})
}

// After remembers the state that a command has made.
func (s *Store) After(session *install.Session, goal install.Goal, plan *install.Plan, command string) error {
	wanted := maps.Clone(session.Wanted.Products)
	for name, want := range goal.Wants {
		if delete(wanted, name); want != nil {
			wanted[name] = *want
		}
	}
	onDisk := diskContent(func() []install.Finding {
		if session.Reload() != nil {
			return nil
		}
		return session.Inspect()
	})
	return s.record(command, wanted, plan.Lock, func(name string) []surfaces.Claim {
		switch put := goal.Put[name]; {
		case put == nil:
			return nil
		case put.Fetch == nil:
			return put.Claims
		}
		return onDisk(name)
	})
}

// diskContent returns a function that reads a product's intact claims. It inspects once, if at all.
func diskContent(inspect func() []install.Finding) func(product string) []surfaces.Claim {
	var intact map[string][]install.Finding
	return func(product string) (claims []surfaces.Claim) {
		if intact == nil {
			intact = map[string][]install.Finding{}
			for _, f := range inspect() {
				if f.Condition == install.Intact || f.Condition == install.WrongMode {
					intact[f.Product] = append(intact[f.Product], f)
				}
			}
		}
		for _, f := range intact[product] {
			if content, err := f.Content(); err == nil {
				claims = append(claims, surfaces.Claim{Address: f.Claim.Address, Digest: f.Claim.Digest, Content: content})
			}
		}
		return claims
	}
}
