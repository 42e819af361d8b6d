package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rigger/digest"
	"rigger/install"
	"rigger/internal/folders"
)

const geminiSettings = ".gemini/settings.json"

func (c *checkup) checkGemini() {
	for _, scope := range []*install.Scope{c.project, c.user} { // with a flaw in either, it does not start
		file := c.load(scope, geminiSettings)
		flaw := file.malformed(gemini, false, geminiSettings)
		if flaw == nil && !file.exists() && isFile(file.abs) {
			flaw = file.flaw("it does not start while this file is empty", "write {} in it, or delete it")
		}
		c.reject(c.parts, file, flaw)
	}
	all := layers{c.load(c.project, geminiSettings), c.load(c.user, geminiSettings)}
	trusted := c.checkGeminiTrust()
	if c.session.User && !trusted {
		all = all[1:]
	}
	if c.session.User && trusted {
		c.serversShadowed(c.parts.of(servers), all[0], "mcpServers")
	}
	c.hooksOff(c.parts.of(hooks), all, false, "hooksConfig", "enabled")
	c.checkGeminiAgents()
	c.checkGeminiSwitches(all)
	byScope := projectWins(trusted || !c.session.User)
	c.checkNames(func(d definition) int { return 2*byScope(d) + points(strings.HasPrefix(d.path, ".agents/")) })
	c.checkSubfolder(c.parts.of(commands, skills, agents, servers, hooks))
}

func (c *checkup) checkGeminiTrust() (trusted bool) {
	if c.project == nil {
		return false
	}
	rules := c.load(c.user, ".gemini/trustedFolders.json")
	if moved := folders.Override("GEMINI_CLI_TRUSTED_FOLDERS_PATH"); moved != "" {
		rules = c.loadFile(moved)
	}
	why := cause{code: "trust-folder", at: rules.at(), reason: "this folder is not trusted", remedy: "start gemini in the project and trust the folder, or run /permissions there"}
	switch variable := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case variable == "false":
		why.at, why.reason, why.remedy = place{}, "GEMINI_CLI_TRUST_WORKSPACE is false", "unset that variable"
	case variable == "true", c.load(c.user, geminiSettings).get("security", "folderTrust", "enabled").is(false), geminiTrusts(rules, c.project.Root):
		return true
	case rules.broken != nil:
		c.reject(c.parts, rules, rules.malformed(gemini, true, ""))
		return false
	}
	if c.session.User {
		c.warn(c.parts.of(servers), why)
	} else {
		c.warn(c.parts, why)
	}
	return false
}

// geminiTrusts applies the longest of the rules that cover dir.
func geminiTrusts(rules *settings, dir string) bool {
	longest := ""
	for _, path := range rules.keys() {
		covered := path
		if rules.get(path).text() == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		if len(path) > len(longest) && folders.Within(realPath(covered), dir) {
			longest = path
		}
	}
	return strings.HasPrefix(rules.get(longest).text(), "TRUST_")
}

// checkGeminiAgents wants each of a project's agents acknowledged, to the byte.
func (c *checkup) checkGeminiAgents() {
	if c.session.User {
		return
	}
	known := c.load(c.user, ".gemini/acknowledgments/agents.json").get(c.project.Root)
	c.warn(c.parts.of(agents).where(func(p *part) bool { return known.get(p.name(gemini)).text() != digest.Bytes(p.content()).Hex() }), cause{
		code: "trust-agents", at: place{path: ".gemini/agents"}, reason: "a project's new and changed agents must be acknowledged",
		remedy: "start gemini in the project, and accept them when it asks",
	})
}

// checkGeminiSwitches finds the settings that turn off single parts, or all of a kind.
func (c *checkup) checkGeminiSwitches(all layers) {
	off := func(ps parts, l layers, key ...string) {
		if l.get(key...).is(false) {
			c.turnedOff(ps, l.deciding(key...), "remove that setting", key...)
		}
	}
	off(c.parts.of(skills), all, "skills", "enabled")
	c.listedOff(c.parts.of(skills), all, "skills", "disabled")
	off(c.parts.of(agents), all, "experimental", "enableAgents")
	for _, p := range c.parts.of(agents) {
		off(parts{p}, all, "agents", "overrides", p.name(gemini), "enabled")
	}
	for _, p := range c.parts.of(servers) {
		off(parts{p}, layers{c.load(c.user, ".gemini/mcp-server-enablement.json")}, strings.ToLower(p.name(gemini)), "enabled")
	}
	c.listedOff(c.parts.of(servers), all, "mcp", "excluded")
	if allowed := all.get("mcp", "allowed").texts(); len(allowed) > 0 {
		left := c.parts.of(servers).where(func(p *part) bool { return !slices.Contains(allowed, p.name(gemini)) })
		c.turnedOff(left, all.deciding("mcp", "allowed"), "add the name to that list", "mcp", "allowed")
	}
	for _, file := range all {
		disabled := file.get("hooksConfig", "disabled").texts()
		listed := c.parts.of(hooks).where(func(p *part) bool { return slices.Contains(disabled, p.Claim.Command) })
		c.turnedOff(listed, file, "run /hooks enable-all in Gemini CLI", "hooksConfig", "disabled")
	}
}
