package doctor

import (
	"os"
	"slices"
	"strings"

	"rigger/internal/folders"
)

const githubServers = ".github/mcp.json"

func (c *checkup) checkCopilot() {
	all := layers{c.load(c.user, ".copilot/settings.json")}
	trusted := c.checkCopilotTrust()
	if trusted || !c.session.User {
		all = slices.Insert(all, 0, c.load(c.project, ".github/copilot/settings.local.json"), c.load(c.project, ".github/copilot/settings.json"))
	}
	c.hooksOff(c.parts.of(hooks), all, true, "disableAllHooks")
	c.listedOff(c.parts.of(servers), all, "disabledMcpServers")
	c.listedOff(c.parts.of(skills), all, "disabledSkills")
	c.checkCopilotServers(trusted)
	c.checkNames(copilotRank)
}

func (c *checkup) checkCopilotTrust() (trusted bool) {
	config := c.load(c.user, ".copilot/config.json")
	trusted = os.Getenv("COPILOT_ALLOW_ALL") == "true"
	for _, folder := range config.get("trustedFolders").texts() {
		trusted = trusted || slices.ContainsFunc(c.projectKeys(), func(dir string) bool { return folders.Within(realPath(folder), dir) })
	}
	if !trusted && !c.session.User {
		c.warn(c.parts.of(servers, hooks), cause{
			code: "trust-folder", at: config.at(), reason: "this folder is not trusted", remedy: "start copilot in the project, and have it remember the folder when it asks",
		})
	}
	return trusted
}

func (c *checkup) checkCopilotServers(trusted bool) {
	installed, path := c.parts.of(servers), projectServers
	if !isFile(c.load(c.project, path).abs) {
		path = githubServers
	}
	inUse := c.load(c.project, path)
	flaw := inUse.malformed(copilot, false, path)
	if c.session.User {
		if trusted && flaw == nil {
			c.serversShadowed(installed, inUse, "mcpServers")
		}
		return
	}
	c.reject(installed.in(path), inUse, flaw)
	if path == projectServers {
		c.fail(installed.in(githubServers), cause{
			code: "servers-hidden", at: inUse.at(), reason: "it reads this file instead of " + githubServers,
			remedy: "to move them, run: " + c.session.Command("upgrade", installed.in(githubServers).products()...),
		})
	}
}

// copilotRank has the project win, and in one scope the host's own folder, then .agents, then .claude.
func copilotRank(d definition) int {
	top, _, _ := strings.Cut(d.path, "/")
	return 4*points(!d.user) + 2*points(top == ".github" || top == ".copilot") + points(top == ".agents")
}
