// Package digest computes the digests of files, values and trees.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const prefix = "sha256:"

// A Digest is "sha256:" and 64 lower-case hexadecimal digits.
type Digest string

// Hex returns the digits alone.
func (d Digest) Hex() string { return strings.TrimPrefix(string(d), prefix) }

// Valid reports whether d has the form of a digest.
func (d Digest) Valid() bool {
	digits, ok := strings.CutPrefix(string(d), prefix)
	return ok && len(digits) == 2*sha256.Size && !strings.ContainsFunc(digits, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'f')
	})
}

func of(sum []byte) Digest {
	var text [len(prefix) + 2*sha256.Size]byte
	hex.Encode(text[copy(text[:], prefix):], sum)
	return Digest(text[:])
}

// Bytes returns the digest of exactly these bytes.
func Bytes(data []byte) Digest {
	sum := sha256.Sum256(data)
	return of(sum[:])
}

// File returns the digest of a file's content. In text, which is whatever holds
// no NUL, CRLF counts as LF, so that git's line-end conversion changes nothing.
func File(data []byte) Digest {
	crlf := []byte("\r\n")
	if !bytes.Contains(data, crlf) || bytes.IndexByte(data, 0) >= 0 {
		return Bytes(data)
	}
	return Bytes(bytes.ReplaceAll(data, crlf, []byte("\n")))
}

// Value returns the digest of v as JSON with sorted keys and no spaces. v is
// made of what encoding/json decodes into an any.
func Value(v any) (Digest, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return "", err
	}
	return Bytes(bytes.TrimSuffix(b.Bytes(), []byte("\n"))), nil
}

// Tree returns the digest of a set of files, given each one's digest by its
// slash-separated path: that of the lines "HEX  PATH", in byte order of path.
func Tree(files map[string]Digest) Digest {
	h := sha256.New()
	var line []byte
	for _, path := range slices.Sorted(maps.Keys(files)) {
		line = append(line[:0], files[path].Hex()...)
		line = append(append(append(line, "  "...), path...), '\n')
		h.Write(line)
	}
	return of(h.Sum(nil))
}
