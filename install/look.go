package install

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rigger/digest"
	"rigger/internal/edit"
	"rigger/internal/fsys"
	"rigger/internal/problem"
	"rigger/manifest"
	"rigger/surfaces"
)

// maxClaimedFile is the size above which a file cannot be any product's.
const maxClaimedFile = 1 << 30

// look finds out what is on disk at the spots. It always hashes: times lie.
func (l *ledger) look(spots []*spot) {
	var files []*spot
	for _, s := range spots {
		switch {
		case s.seen:
		case s.doc != nil:
			l.open(s.doc)
		default:
			kind, exists := s.at.kind()
			if s.seen, s.present = true, exists; exists && kind.IsRegular() {
				files = append(files, s)
			}
		}
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(files), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			var buf []byte
			for i := next.Add(1); i <= int64(len(files)); i = next.Add(1) {
				buf = l.hash(files[i-1], buf)
			}
		})
	}
	workers.Wait()
}

func (l *ledger) hash(s *spot, buf []byte) []byte {
	data, exec, err := fsys.Read(s.at.abs(), buf, maxClaimedFile)
	if err != nil {
		if !errors.Is(err, fsys.ErrTooLarge) {
			s.refusal = l.disk.unreadable(s.Path, err)
		}
		return buf
	}
	s.digest, s.exec = digest.File(data), exec
	return data
}

// read returns what is at a spot that has been looked at.
func (s *spot) read() ([]byte, error) {
	if s.doc != nil || s.digest == "" {
		return s.value, nil
	}
	data, _, err := fsys.Read(s.at.abs(), nil, maxClaimedFile)
	return data, err
}

// lookInside finds out what a document has at each of its spots.
func (l *ledger) lookInside(doc *document) {
	lists := map[string][]*spot{}
	for _, s := range doc.spots {
		if s.Kind == manifest.KindMember {
			key := strings.Join(s.Key, "\x00")
			lists[key] = append(lists[key], s)
			continue
		}
		value, found, err := doc.editor.Get(edit.At{Key: s.Key})
		if err != nil {
			s.refusal = problem.From(err)[0]
		} else if found {
			s.present, s.value, s.digest = true, value, l.DigestOf(s.Address, value)
			l.recognizeCopy(s)
		}
	}
	for _, spots := range lists {
		members, err := doc.editor.Members(spots[0].Key)
		if err != nil {
			for _, s := range spots {
				s.refusal = problem.From(err)[0]
			}
		}
		l.findMembers(spots, members)
	}
}

// findMembers tells which member of one list is which spot's. Hosts drop any
// mark that rigger might leave, so a member is known by its command.
func (l *ledger) findMembers(spots []*spot, members [][]byte) {
	byCommand, matchers := map[string][]int{}, make([]string, len(members))
	for i, member := range members {
		var commands []string
		commands, matchers[i] = surfaces.MemberIdentity(member)
		for _, command := range commands {
			byCommand[command] = append(byCommand[command], i)
		}
	}
	taken := make([]bool, len(members))
	for _, fits := range []func(s *spot, i int) bool{
		func(s *spot, i int) bool { return s.knows(l.DigestOf(s.Address, members[i])) },
		func(s *spot, i int) bool { return matchers[i] == s.Matcher },
		// What is left may be rigger's, with a matcher that the user changed.
		func(s *spot, i int) bool {
			return !taken[i] && slices.ContainsFunc(s.stakes, func(st *stake) bool { return st.receipt != nil })
		},
	} {
		for _, s := range spots {
			for _, i := range byCommand[s.Command] {
				if !s.present && fits(s, i) {
					s.present, s.member, s.value, s.digest = true, i+1, members[i], l.DigestOf(s.Address, members[i])
					taken[i] = true
				}
			}
		}
	}
}

// knows reports whether any stake wants or records that digest, or has it from a teammate's merge.
func (s *spot) knows(d digest.Digest) bool {
	return slices.ContainsFunc(s.stakes, func(st *stake) bool {
		return st.want != nil && st.want.Digest == d || st.records(d) || st.lock != nil && st.lock.Merged == d
	})
}

// records reports whether the product had that content at some time that is on record.
func (st *stake) records(d digest.Digest) bool {
	return slices.ContainsFunc([]*manifest.Claim{st.receipt, st.lock, st.rival}, func(c *manifest.Claim) bool { return c != nil && c.Digest == d })
}
