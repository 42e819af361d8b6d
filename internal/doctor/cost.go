package doctor

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"rigger/internal/frontmatter"
	"rigger/manifest"
)

// A Cost is what one product adds to the context of one host, in estimated tokens.
type Cost struct {
	Product string `json:"product"`
	Host    string `json:"host"`
	// Tokens is what every request carries: the sum of the next three.
	Tokens       int `json:"tokens"`
	Instructions int `json:"instructions"`
	Listings     int `json:"listings"` // the names and descriptions of commands, skills and agents
	Tools        int `json:"tools"`    // of the servers that were probed
	// OnDemand is what is read only when it is used: the rest of commands, skills, agents and rules.
	OnDemand int `json:"on_demand"`
	// Unmeasured counts the servers whose tools are not known.
	Unmeasured int `json:"unmeasured_servers"`
}

// tokens estimates at four bytes each, since the hosts' tokenizers differ and some are not public.
func tokens(size int) int { return (size + 3) / 4 }

func (e *exam) costs(checkups []*checkup) []Cost {
	costs := []Cost{}
	for _, c := range checkups {
		for _, product := range c.parts.products() {
			costs = append(costs, c.cost(product))
		}
	}
	slices.SortStableFunc(costs, func(a, b Cost) int { return cmp.Compare(a.Product, b.Product) })
	return costs
}

func (c *checkup) cost(product string) Cost {
	var always, listed, tools, later, unmeasured int
	for _, p := range c.parts.where(func(p *part) bool { return p.Product == product }) {
		switch p.feature {
		case instructions:
			if c.alwaysReads(p) {
				always += len(p.content()) * c.copiesOf(p)
			} else {
				later += len(p.content())
			}
		case commands, skills, agents:
			listed, later = listed+len(c.listing(p)), later+len(p.content())
		case servers:
			i := slices.IndexFunc(c.Probes, func(probe Probe) bool {
				return probe.OK && probe.Product == product && probe.Server == p.name("") && slices.Contains(probe.Hosts, c.host.Name)
			})
			if i < 0 {
				unmeasured++
			} else if c.host.Name != codex { // it has the model look tools up
				tools += c.Probes[i].size
			}
		}
	}
	cost := Cost{product, c.host.Name, 0, tokens(always), tokens(listed), tokens(tools), tokens(later), unmeasured}
	cost.Tokens = cost.Instructions + cost.Listings + cost.Tools
	return cost
}

// alwaysReads reports whether an instruction is for all files, not only for some.
func (c *checkup) alwaysReads(p *part) bool {
	if p.Claim.Kind == manifest.KindBlock {
		return true
	}
	doc := frontmatter.Parse(p.content())
	return len(doc.List("paths")) == 0 && cmp.Or(doc.Text("applyTo"), "**") == "**"
}

// copiesOf returns how often a host sees a block. Copilot reads the other hosts' files too, bar those that are identical.
func (c *checkup) copiesOf(p *part) int {
	if c.host.Name != copilot || c.session.User || p.Claim.Kind != manifest.KindBlock {
		return 1
	}
	var files [][]byte
	for _, f := range c.Findings {
		if f.Claim.Kind != manifest.KindBlock || f.Claim.Key[0] != p.Claim.Key[0] || strings.HasPrefix(f.Claim.Path, ".claude/") {
			continue
		}
		if text := read(f.File()); text != nil && !slices.ContainsFunc(files, func(seen []byte) bool { return bytes.Equal(seen, text) }) {
			files = append(files, text)
		}
	}
	return len(files)
}

// listing returns about what a host tells the model of a command, skill or agent that is not in use.
func (c *checkup) listing(p *part) string {
	name, doc := p.name(c.host.Name), frontmatter.Parse(p.content())
	switch {
	case c.host.Name == codex && p.feature == agents:
		return name + ": " + c.loadFile(p.File()).get("description").text() + "\n"
	case c.host.Name == codex:
		if bytes.Contains(read(strings.TrimSuffix(p.File(), "SKILL.md")+"agents/openai.yaml"), []byte("allow_implicit_invocation: false")) {
			return ""
		}
		return "- " + name + "\n"
	case c.host.Name == gemini && p.feature == commands, c.host.Name != gemini && doc.Bool("disable-model-invocation"):
		return ""
	case c.host.Name == claude || p.feature == agents:
		return "- " + name + ": " + doc.Text("description") + "\n"
	}
	const markup = "<skill><name></name><description></description><location></location></skill>\n"
	if c.host.Name == gemini {
		return markup + name + doc.Text("description") + p.File()
	}
	return markup + name + doc.Text("description")
}
