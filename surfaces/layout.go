package surfaces

import (
	"bytes"
	"slices"
)

// The facts about a project that bend the table. They are stored in locks, so
// their spelling is fixed.
const (
	// Claude Code is reading AGENTS.md, and a new CLAUDE.md would end that.
	layoutAgentsMD = "agents-md"
	// .claude/CLAUDE.md is the instruction file in use.
	layoutClaudeFolder = "claude-folder"
	// As agents-md for the team, but CLAUDE.local.md turns AGENTS.md off in this checkout.
	layoutClaudeLocal = "claude-local"
	// .github/mcp.json is Copilot's file in use, and a new .mcp.json would hide it.
	layoutGitHubMCP = "github-mcp"
)

// The places that only a bent table uses.
const (
	claudeFolderInstructions = ".claude/CLAUDE.md"
	githubServers            = ".github/mcp.json"
)

// Survey names, in order, the facts about a project that change where things go.
// There are none in the plain case. read returns a file of the project, following
// links, and false if it is absent. earlier are the facts that a product was installed
// with: it does not move back merely because AGENTS.md has gone.
func Survey(read func(path string) ([]byte, bool), earlier ...string) []string {
	exists := func(path string) bool {
		_, ok := read(path)
		return ok
	}
	hasText := func(path string) bool {
		data, _ := read(path)
		return len(bytes.Trim(data, " \t\r\n\ufeff")) > 0
	}
	var facts []string
	switch {
	case hasText("CLAUDE.md"):
	case hasText(claudeFolderInstructions):
		facts = append(facts, layoutClaudeFolder)
	case !hasText("AGENTS.md") && !hasText(".claude/AGENTS.md") && !slices.Contains(earlier, layoutAgentsMD):
	case hasText("CLAUDE.local.md"):
		facts = append(facts, layoutClaudeLocal)
	default:
		facts = append(facts, layoutAgentsMD)
	}
	if exists(githubServers) && !exists(".mcp.json") {
		facts = append(facts, layoutGitHubMCP)
	}
	return facts
}
