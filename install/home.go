package install

import (
	"bytes"
	"path/filepath"
	"slices"

	"rigger/manifest"
)

// withoutHome takes the home folder out of a server entry's absolute paths, so
// that one lock holds in every home.
func withoutHome(value []byte, home string) []byte {
	for _, assets := range []string{filepath.Join(home, assetsFolder), filepath.ToSlash(home) + "/" + assetsFolder} {
		value = bytes.ReplaceAll(value, bytes.Trim(jsonString(assets), `"`), []byte("~/"+assetsFolder))
	}
	return value
}

// recognizeCopy tells a server entry that rigger wrote in another home folder,
// and that came here with the user's dotfiles, from an edited one.
func (l *ledger) recognizeCopy(s *spot) {
	if !l.User || s.Kind != manifest.KindEntry || s.knows(s.digest) {
		return
	}
	before, _, found := bytes.Cut(s.value, []byte("/"+assetsFolder+"/"))
	if !found {
		return
	}
	// The path need not start its string, as in --config=/home/ann/….
	const longestPath = 4096
	before = before[max(bytes.LastIndexByte(before, '"')+1, len(before)-longestPath):]
	for i, c := range before {
		if c != '/' {
			continue
		}
		d := l.DigestOf(s.Address, withoutHome(s.value, string(before[i:])))
		if slices.ContainsFunc(s.stakes, func(st *stake) bool { return st.records(d) && st.is(manifest.Owned) }) {
			s.digest, s.otherHome = d, true
			return
		}
	}
}
