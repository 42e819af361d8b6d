package manifest

import "rigger/digest"

// Wanted is the content of a rigger.toml.
type Wanted struct {
	Products map[string]Want
	Policy   Policy
}

// A Want asks for one product, in rigger.toml or under a product's [requires].
type Want struct {
	Source, Version, Ref string

	Hosts, Only, Skip []string
	Digest            digest.Digest
	Line              int
}

// A Policy limits what a scope may hold.
type Policy struct {
	Sources []string // globs; nil admits any source, and an empty list none
	Deny    []string // of "hooks", "mcp" and "statusline"
}
