package doctor

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rigger/install"
	"rigger/manifest"
	"rigger/surfaces"
)

// A definition is a file that gives a host a command, skill or agent.
type definition struct {
	user      bool
	path, abs string
	feature   string
}

// definitions returns, for each name that a host knows in either scope, the files that define it.
func (s *surroundings) definitions() map[surfaces.Name][]definition {
	if s.defined != nil {
		return s.defined
	}
	s.defined = map[surfaces.Name][]definition{}
	for _, scope := range []*install.Scope{s.project, s.user} {
		if scope == nil {
			continue
		}
		for _, folder := range surfaces.NameFolders(scope.User) {
			feature := path.Base(folder)
			for _, file := range filesOf(scope.Abs(folder), feature) {
				d := definition{scope.User, folder + "/" + file, scope.Abs(folder + "/" + file), feature}
				for _, name := range surfaces.Names(d.user, d.path, func() []byte { return read(d.abs) }) {
					s.defined[name] = append(s.defined[name], d)
				}
			}
		}
	}
	return s.defined
}

func filesOf(folder, feature string) (files []string) {
	if feature == skills {
		files, _ = doublestar.Glob(os.DirFS(folder), "*/SKILL.md")
	} else {
		files, _ = doublestar.Glob(os.DirFS(folder), "**/*.{md,toml}", doublestar.WithNoFollow())
	}
	return files
}

// checkNames finds what the host takes instead of a part. Of the files that define a name, the highest in rank wins.
func (c *checkup) checkNames(rank func(definition) int) {
	own := map[string]string{} // the product that has each file of this scope
	for _, f := range c.Findings {
		own[f.Claim.Path] = f.Product
	}
	var ambiguous parts
	var twins []definition
	for _, p := range c.parts.of(commands, skills, agents) {
		mine := definition{c.session.User, p.Claim.Path, p.File(), p.feature}
		for _, rival := range c.rivals(p) {
			switch sameScope := rival.user == mine.user; {
			case sameScope && own[rival.path] == p.Product, sameFile(rival.abs, mine.abs):
			case c.host.Name == codex && p.feature == skills:
				ambiguous, twins = append(ambiguous, p), append(twins, rival)
			case c.host.Name == gemini && rival.feature != p.feature: // the model still has the skill, and the user the command
			case rank(rival) > rank(mine) && (sameScope || !c.inOtherScope(p.Product, rival.path)):
				c.warn(parts{p}, cause{code: "name-shadowed", at: place{path: c.display(rival.abs)}, reason: "this one has the same name, and wins", remedy: "rename or remove it"})
			}
		}
		c.checkBuiltIn(p)
	}
	c.reportAmbiguous(ambiguous, twins)
}

func (c *checkup) rivals(p *part) []definition {
	for _, name := range p.names() {
		if name.Host == c.host.Name {
			return c.definitions()[name]
		}
	}
	return nil
}

// reportAmbiguous reports each skill with its twin, but a product that is in both scopes only once.
func (c *checkup) reportAmbiguous(ambiguous parts, twins []definition) {
	const reason = "where two skills have one name, it runs neither by that name"
	var doubled parts
	for i, p := range ambiguous {
		if twins[i].user != c.session.User && c.inOtherScope(p.Product, twins[i].path) {
			doubled = append(doubled, p)
		} else {
			c.fail(parts{p}, cause{code: "name-ambiguous", at: place{path: c.display(twins[i].abs)}, reason: reason, remedy: "rename or remove that one"})
		}
	}
	c.fail(doubled, cause{
		code: "name-ambiguous", reason: "they are in both scopes, and " + reason,
		remedy: "run: " + c.session.Command("uninstall", append(doubled.products(), "--host", codex)...),
	})
}

// The commands that these hosts have had for long, and that people rely on.
const (
	claudeBuiltIns = "clear compact config context cost doctor exit help hooks init mcp memory model permissions resume status"
	geminiBuiltIns = "about agents auth bug chat clear compress copy docs editor extensions help hooks init mcp memory model quit resume settings skills stats theme tools vim"
)

func (c *checkup) checkBuiltIn(p *part) {
	name := p.name(c.host.Name)
	why := cause{code: "name-built-in", at: place{path: c.session.Display(p.Claim.Path)}, remedy: "leave it out with --skip, or have it renamed in " + p.Product}
	switch among := func(list string) bool { return slices.Contains(strings.Fields(list), name) }; {
	case c.host.Name == claude && p.feature != agents && among(claudeBuiltIns):
		why.reason = "/" + name + " of " + p.Product + " has the name of one of Claude Code's own commands, and one hides the other"
	case c.host.Name == gemini && p.feature == commands && among(geminiBuiltIns):
		prefix := "workspace."
		if c.session.User {
			prefix = "user."
		}
		why.reason, why.remedy = "/"+name+" is one of Gemini CLI's own commands, so it renames that of "+p.Product, "type /"+prefix+name+"; or "+why.remedy
	default:
		return
	}
	c.remark(p.Product, why)
}

// serversShadowed reports the servers that a file of higher rank also has, under a key.
func (c *checkup) serversShadowed(installed parts, file *settings, key ...string) {
	for _, p := range installed.named(c.host.Name, file.get(key...).keys()...) {
		entry := append(slices.Clip(key), p.name(c.host.Name))
		if !c.inOtherScope(p.Product, file.path, entry...) {
			c.warn(parts{p}, cause{code: "name-shadowed", at: file.at(entry...), reason: "this one has the same name, and wins", remedy: "rename or remove it"})
		}
	}
}

// inOtherScope reports whether a product also has a claim at an address of the scope that is not being examined.
func (s *surroundings) inOtherScope(product, path string, key ...string) bool {
	locked := s.other.Products[product]
	return locked != nil && slices.ContainsFunc(locked.Claims, func(c manifest.Claim) bool {
		return c.Path == path && slices.Equal(c.Key, key) && c.Tenure != manifest.Kept
	})
}

// checkSubfolder reports what a host reads only from the folder that it is started in.
func (c *checkup) checkSubfolder(rootOnly parts) {
	if !c.session.User && c.dir != c.project.Root {
		c.warn(rootOnly, cause{code: "subfolder", reason: "this is a subfolder, and it looks for them only where it is started", remedy: "start it in " + c.project.Root})
	}
}

// projectWins ranks the project's definitions above the user's, provided that the host loads them.
func projectWins(loaded bool) func(definition) int {
	return func(d definition) int { return points(d.user != loaded) }
}

func points(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
