package manifest

import "strings"

// A Kind says what part of a file a claim is.
type Kind string

// The kinds of claim.
const (
	KindFile   Kind = "file"   // a whole file
	KindBlock  Kind = "block"  // the text between two markers
	KindEntry  Kind = "entry"  // the value of one key in a settings file
	KindMember Kind = "member" // one element of a list in a settings file
)

// An Address says where a claim is.
type Address struct {
	Kind Kind
	// Path is slash-separated and relative to the scope's root. At user scope it
	// starts with the default name of its host's folder, wherever that really is.
	Path string
	// Key is a block's one ID, an entry's key path, or the key path of a member's list.
	Key []string
	// Command and Matcher tell a member from the others in its list.
	Command, Matcher string
}

// String words the address for a message.
func (a Address) String() string {
	if len(a.Key) == 0 {
		return a.Path
	}
	return a.Path + " (" + strings.Join(a.Key, ".") + ")"
}
