package doctor

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rigger/internal/edit"
	"rigger/manifest"
)

const (
	claudeSettings = ".claude/settings.json"
	claudeLocal    = ".claude/settings.local.json"
	claudeState    = ".claude.json"
	projectServers = ".mcp.json"
	agentsFile     = "AGENTS.md"
)

func (c *checkup) checkClaude() {
	state := c.load(c.user, claudeState)
	c.reject(c.parts, state, state.malformed(claude, true, claudeState)) // it does not even start
	own := c.load(c.session.Scope, claudeSettings)
	flaw := claudeFlaw(own)
	if c.reject(c.parts.in(claudeSettings), own, flaw); flaw == nil {
		c.reject(c.parts.of(hooks), own, hookWithoutCommand(own))
	}
	all := c.claudeLayers()
	c.hooksOff(c.parts.of(hooks, statusLine), all, true, "disableAllHooks")
	c.checkClaudeStatusLine(all, own)
	c.checkClaudeServers(all, state)
	c.checkAgentsFallback()
	c.checkClaudeSwitches(all)
	c.checkNames(claudeRank)
	c.checkSubfolder(c.parts.in(claudeSettings))
}

// claudeLayers returns the settings that Claude Code accepts.
func (c *checkup) claudeLayers() layers {
	all := layers{c.load(c.project, claudeLocal), c.load(c.project, claudeSettings), c.load(c.user, claudeSettings)}
	if c.main != c.top { // worktrees share the main checkout's own settings
		all = slices.Insert(all, 0, c.loadFile(c.inMain(claudeLocal)))
	}
	return slices.DeleteFunc(all, func(file *settings) bool { return claudeFlaw(file) != nil })
}

// claudeFlaw returns why Claude Code ignores a whole settings file, or nil.
func claudeFlaw(file *settings) *cause {
	if flaw := file.malformed(claude, false, claudeSettings); flaw != nil {
		return flaw
	}
	for _, known := range [...]struct{ key, kind string }{
		{"statusLine", "an object"}, {"permissions", "an object"}, {"env", "an object"}, {"model", "text"},
		{"disableAllHooks", "true or false"}, {"enableAllProjectMcpServers", "true or false"},
		{"enabledMcpjsonServers", "a list"}, {"disabledMcpjsonServers", "a list"},
	} {
		if v := file.get(known.key); v.exists() && v.kind() != known.kind {
			return file.flaw("it rejects this file, in which "+known.key+" is "+v.kind(), "make that "+known.kind+", or remove it", known.key)
		}
	}
	return nil
}

// hookWithoutCommand finds the one kind of bad hook that takes all the file's others with it.
func hookWithoutCommand(file *settings) *cause {
	for _, group := range file.get("hooks", "PreToolUse").list() {
		for _, handler := range group.get("hooks").list() {
			if handler.get("type").text() == "command" && !handler.get("command").exists() {
				return file.flaw("it rejects every hook of this file, since one under PreToolUse has no command", "give that hook a command, or remove it", "hooks", "PreToolUse")
			}
		}
	}
	return nil
}

func (c *checkup) checkClaudeStatusLine(all layers, own *settings) {
	const key = "statusLine"
	line, shown := c.parts.of(statusLine), all.deciding(key)
	if len(line) == 0 || !slices.Contains(all, own) {
		return
	}
	mine := c.load(c.user, claudeSettings)
	switch product := line[0].Product; {
	case shown != own && (shown != mine && !c.session.User || !c.inOtherScope(product, claudeSettings, key)):
		c.warn(line, cause{code: "statusline-hidden", at: shown.at(key), reason: "this status line is shown instead", remedy: "remove statusLine there"})
	case shown == own && !c.session.User && mine.get(key).exists() && slices.Contains(all, mine) && !c.inOtherScope(product, claudeSettings, key):
		c.remark(product, cause{
			code: "statusline-hidden", at: mine.at(key), reason: "the status line of " + product + " hides your own in this project",
			remedy: "to keep yours, run: " + c.session.Command("install", product, "--skip", "statusline"),
		})
	}
}

func (c *checkup) checkClaudeServers(all layers, state *settings) {
	installed, shared := c.parts.of(servers), c.load(c.project, projectServers)
	flaw := shared.malformed(claude, false, projectServers)
	trusted, approvals, answered := false, layers{}, parts{}
	for _, dir := range c.projectKeys() {
		key := []string{"projects", filepath.ToSlash(dir)}
		about := state.get(key...)
		trusted = trusted || about.get("hasTrustDialogAccepted").is(true)
		approvals = append(approvals, &settings{value: about, path: state.path})
		c.serversShadowed(installed, state, append(key, "mcpServers")...)
		c.turnedOff(installed.named(claude, about.get("disabledMcpServers").texts()...), state, "enable it with /mcp in Claude Code", append(key, "disabledMcpServers")...)
	}
	if c.session.User {
		if flaw == nil {
			c.serversShadowed(installed, shared, "mcpServers")
		}
		return
	}
	c.reject(installed, shared, flaw)
	for _, file := range all { // a project cannot approve its own servers until it is trusted
		if trusted || file == c.load(c.user, claudeSettings) {
			approvals = append(approvals, file)
		}
	}
	c.listedOff(installed, approvals, "disabledMcpjsonServers")
	for _, file := range approvals {
		answered = append(answered, installed.named(claude, slices.Concat(file.get("enabledMcpjsonServers").texts(), file.get("disabledMcpjsonServers").texts())...)...)
		if file.get("enableAllProjectMcpServers").is(true) {
			return
		}
	}
	c.warn(installed.where(func(p *part) bool { return !slices.Contains(answered, p) }), cause{
		code: "trust-servers", at: shared.at(), reason: "a project's servers need your approval", remedy: "start claude in the project, and approve when it asks",
	})
}

// checkClaudeSwitches finds the settings that turn off single skills and instruction files.
func (c *checkup) checkClaudeSwitches(all layers) {
	for _, p := range c.parts.of(commands, skills) {
		if key := []string{"skillOverrides", p.name(claude)}; all.get(key...).text() == "off" {
			c.turnedOff(parts{p}, all.deciding(key...), "remove that setting", key...)
		}
	}
	for _, file := range all {
		c.turnedOff(c.parts.of(instructions).where(func(p *part) bool {
			return slices.ContainsFunc(file.get("claudeMdExcludes").texts(), func(pattern string) bool {
				matches, _ := doublestar.Match(pattern, filepath.ToSlash(c.session.Abs(p.Claim.Path)))
				return matches
			})
		}), file, "take the pattern out of that list", "claudeMdExcludes")
	}
}

// checkAgentsFallback covers AGENTS.md, which Claude Code reads only for want of a CLAUDE.md.
func (c *checkup) checkAgentsFallback() {
	if c.session.User {
		return
	}
	fallback, hiders := c.project.Abs(agentsFile), c.claudeFiles()
	if len(hiders) == 0 || slices.ContainsFunc(hiders, func(file string) bool { return sameFile(file, fallback) || imports(file, fallback) }) {
		return
	}
	at := place{path: c.display(hiders[0])}
	rel, _ := filepath.Rel(filepath.Dir(hiders[0]), fallback) // both are absolute
	remedy := "add this line to it: @" + strings.ReplaceAll(filepath.ToSlash(rel), " ", `\ `)
	if !strings.HasPrefix(hiders[0], c.project.Root) {
		remedy = "move it away, or give the project a CLAUDE.md with this line: @" + agentsFile
	}
	c.fail(c.parts.in(agentsFile), cause{code: "instructions-hidden", at: at, reason: "this file keeps it from reading " + agentsFile, remedy: remedy})

	// The other way round: a CLAUDE.md that is there only for products hides what the team wrote later.
	ours := c.parts.in("CLAUDE.md")
	if len(ours) > 0 && len(hiders) == 1 && !c.hasOwnText("CLAUDE.md") && c.hasOwnText(agentsFile) {
		c.remark(ours.soleProduct(), cause{
			code: "instructions-hidden", at: at, remedy: remedy,
			reason: "holds only installed instructions, and keeps Claude Code from reading your " + agentsFile,
		})
	}
}

// claudeFiles returns the instruction files of the project, and of the folders above it, that turn AGENTS.md off.
func (c *checkup) claudeFiles() (files []string) {
	for dir := range upwards(c.project.Root) {
		for _, name := range [...]string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
			file := filepath.Join(dir, name)
			if hasText(read(file)) && (c.user == nil || file != c.user.Abs(".claude/CLAUDE.md")) {
				files = append(files, file)
			}
		}
	}
	return files
}

// imports reports whether an instruction file has an @path to target, outside code.
func imports(file, target string) bool {
	fenced := false
	for line := range bytes.Lines(bytes.TrimPrefix(read(file), []byte(byteOrderMark))) {
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte("```")) {
			fenced = !fenced
		}
		for word := range bytes.FieldsSeq(line) {
			path, ok := strings.CutPrefix(string(word), "@")
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file), path)
			}
			if ok && !fenced && sameFile(path, target) {
				return true
			}
		}
	}
	return false
}

// hasOwnText reports whether an instruction file of the project has text outside the installed blocks.
func (c *checkup) hasOwnText(path string) bool {
	doc, err := edit.Open(edit.Markdown, path, read(c.project.Abs(path)), edit.Scaffold{})
	if err != nil {
		return false
	}
	for _, f := range c.Findings {
		if f.Claim.Path == path && f.Claim.Kind == manifest.KindBlock {
			_ = doc.Delete(edit.At{Key: f.Claim.Key}) // a damaged block counts as text
		}
	}
	rest, _, err := doc.Finish()
	return err == nil && hasText(rest)
}

// claudeRank has a skill win over a command, and then the user's over the project's. With agents the project wins.
func claudeRank(d definition) int {
	switch d.feature {
	case agents:
		return points(!d.user)
	case skills:
		return 2 + points(d.user)
	}
	return points(d.user)
}
