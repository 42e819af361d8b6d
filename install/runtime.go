package install

import (
	"os"
	"slices"

	"golang.org/x/mod/semver"

	"rigger/digest"
	"rigger/internal/version"
	"rigger/manifest"
	"rigger/surfaces"
)

// The managed runtime is a copy of rigger that user-scope products run. It is a
// claim like any other, but its content is whichever rigger is running, and all
// its holders move together.

// wantRuntime says what the runtime's holders want, and returns its spot if it has one.
func (p *planner) wantRuntime() *spot {
	if !p.User {
		return nil
	}
	address := manifest.Address{Kind: manifest.KindFile, Path: surfaces.RuntimePath}
	for _, party := range p.parties {
		if party.composes() { // it takes rigger to run two status lines
			if st := p.stake(party, address); st.want == nil {
				st.want = &surfaces.Claim{Address: address, Hosts: party.next.Hosts}
			}
		}
	}
	s := p.spot(address)
	if slices.ContainsFunc(s.stakes, func(st *stake) bool { return st.spared }) {
		return nil
	}
	p.look([]*spot{s})
	holders := slices.DeleteFunc(slices.Clone(s.stakes), func(st *stake) bool {
		return st.want == nil && (st.moving || p.Shrink || st.lock == nil)
	})
	if len(holders) == 0 {
		return s
	}
	content, sum := []byte(nil), s.digest
	p.runtimeVersion = p.Receipt.Runtime
	if !s.intact() || !p.Shrink && semver.Compare("v"+p.Receipt.Runtime, "v"+version.Number) <= 0 {
		var err error
		if content, err = readSelf(); !p.check(err) {
			return nil
		}
		sum, p.runtimeVersion = digest.File(content), version.Number
	}
	for _, st := range holders {
		claim := surfaces.Claim{Address: address, Exec: true, Content: content, Digest: sum}
		if st.want != nil {
			claim.Hosts = st.want.Hosts
		} else {
			claim.Hosts = st.lock.Hosts
		}
		st.want = &claim
	}
	p.runtimeDigest = sum
	return s
}

func readSelf() ([]byte, error) {
	// This name still leads to the running program after another has taken its path.
	if data, err := os.ReadFile("/proc/self/exe"); err == nil {
		return data, nil
	}
	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(name)
}

// RuntimeIsOlder reports whether the managed runtime is of an earlier release than this rigger.
func (s *Session) RuntimeIsOlder() bool {
	return s.Receipt.Runtime != "" && semver.Compare("v"+s.Receipt.Runtime, "v"+version.Number) < 0
}
