package doctor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rigger/digest"
	"rigger/internal/edit"
	"rigger/internal/folders"
)

const (
	codexConfig  = ".codex/config.toml"
	codexHooks   = ".codex/hooks.json"
	codexServers = "mcp_servers"
	overrideFile = "AGENTS.override.md"
)

func (c *checkup) checkCodex() {
	user, project := c.load(c.user, codexConfig), c.load(c.project, codexConfig)
	c.reject(c.parts, user, user.malformed(codex, true, codexConfig)) // it does not even start
	all := layers{user}
	trusted := c.checkCodexTrust(user)
	if trusted {
		c.reject(c.parts, project, project.malformed(codex, false, codexConfig))
		all = layers{project, user}
	}
	c.hooksOff(c.parts.of(hooks), all, false, "features", "hooks")
	c.checkCodexHooks(user)
	c.checkCodexServers(all)
	c.checkCodexInstructions(all)
	for _, rule := range user.get("skills", "config").list() {
		ruled := c.parts.of(skills).where(func(p *part) bool {
			return rule.get("enabled").is(false) && (rule.get("name").text() == p.name(codex) || sameFile(rule.get("path").text(), p.File()))
		})
		c.turnedOff(ruled, user, "enable it with /skills in Codex", "skills", "config")
	}
	c.checkNames(projectWins(trusted || !c.session.User))
}

// checkCodexTrust goes by the project itself or its repository: trust in a folder above those does not count.
func (c *checkup) checkCodexTrust(config *settings) (trusted bool) {
	level, at := "", config.at()
	for _, dir := range slices.Backward(c.projectKeys()) {
		for _, key := range config.get("projects").keys() {
			if own := config.get("projects", key, "trust_level").text(); own != "" && realPath(key) == dir {
				level, at = own, config.at("projects", key, "trust_level")
			}
		}
	}
	switch {
	case level == "trusted" || c.session.User || config.broken != nil:
	case level == "untrusted":
		c.warn(c.parts.of(instructions, agents, servers, hooks), cause{
			code: "trust-folder", at: at, reason: "this folder is marked as untrusted", remedy: `if you trust it now, set trust_level = "trusted" there`,
		})
	default:
		c.warn(c.parts.of(agents, servers, hooks), cause{
			code: "trust-folder", at: at, reason: "this folder is not trusted", remedy: "start codex in the project, and trust the folder when it asks",
		})
	}
	return level == "trusted"
}

func (c *checkup) checkCodexHooks(config *settings) {
	installed, file := c.parts.of(hooks), c.load(c.session.Scope, codexHooks)
	if !c.session.User && c.main != c.top {
		file = c.loadFile(c.inMain(codexHooks))
	}
	if flaw := codexHooksFlaw(file); flaw != nil {
		c.reject(installed, file, flaw)
		return
	}
	var absent, untrusted, disabled parts
	for _, p := range installed {
		key, hash := codexHookIdentity(file, p)
		switch state := codexHookState(config, file.abs, key); {
		case key == "":
			absent = append(absent, p)
		case state.get("enabled").is(false):
			disabled = append(disabled, p)
		case state.get("trusted_hash").text() != hash:
			untrusted = append(untrusted, p)
		}
	}
	if c.main != c.top {
		c.fail(absent, cause{
			code: "worktree-hooks", at: file.at(), reason: "in a linked worktree it reads the hooks of the main checkout",
			remedy: "install there too, or merge this branch into the one that is checked out there",
		})
	}
	c.turnedOff(disabled, config, "enable them with /hooks in Codex", "hooks", "state")
	c.warn(untrusted, cause{
		code: "trust-hooks", at: file.at(), reason: "a hook that is new, changed or moved must be trusted", remedy: "start codex and accept them, or run /hooks there",
	})
}

func codexHooksFlaw(file *settings) *cause {
	if flaw := file.malformed(codex, false, codexHooks); flaw != nil {
		return flaw
	}
	for _, key := range file.keys() {
		if key != "hooks" && key != "description" {
			return file.flaw("it rejects this file, which has the unknown key "+key, "remove that key", key)
		}
	}
	return nil
}

// codexHookState returns what Codex has recorded about the hook at a position in a file, however that is spelled.
func codexHookState(config *settings, file, position string) value {
	states := config.get("hooks", "state")
	for _, key := range states.keys() {
		if path, ok := strings.CutSuffix(key, position); ok && realPath(filepath.Dir(path)) == realPath(filepath.Dir(file)) && filepath.Base(path) == filepath.Base(file) {
			return states.get(key)
		}
	}
	return value{}
}

// codexHookIdentity returns the position under which Codex records its trust in
// a hook, and the digest that it records. Both are "" if the file lacks the hook.
func codexHookIdentity(file *settings, p *part) (position, hash string) {
	event := snakeCase(p.Claim.Key[1])
	for i, group := range file.get(p.Claim.Key...).list() {
		for j, handler := range group.get("hooks").list() {
			if handler.get("command").text() == p.Claim.Command && group.get("matcher").text() == p.value().get("matcher").text() {
				return fmt.Sprintf(":%s:%d:%d", event, i, j), codexHookHash(event, group, handler)
			}
		}
	}
	return "", ""
}

// codexHookHash digests a hook as Codex does: with its defaults filled in, as compact JSON with sorted keys.
func codexHookHash(event string, group, handler value) string {
	timeout, err := as[json.Number](handler.get("timeout")).Int64()
	switch {
	case event == "session_end":
		timeout = min(max(timeout, 1), 3)
	case err != nil:
		timeout = 600
	}
	hook := map[string]any{"type": "command", "command": handler.get("command").v, "timeout": timeout, "async": handler.get("async").is(true)}
	if message := handler.get("statusMessage"); message.exists() {
		hook["statusMessage"] = message.v
	}
	identity := map[string]any{"event_name": event, "hooks": []any{hook}}
	if matcher := group.get("matcher"); matcher.exists() && event != "stop" && event != "user_prompt_submit" {
		identity["matcher"] = matcher.v
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(identity) // it all came from JSON
	return "sha256:" + digest.Bytes(bytes.TrimSpace(b.Bytes())).Hex()
}

func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// checkCodexServers allows for Codex merging, key by key, the two scopes' tables of one name.
func (c *checkup) checkCodexServers(all layers) {
	other := c.otherScopeOf(all, codexConfig)
	for _, p := range c.parts.of(servers) {
		key := []string{codexServers, p.name(codex)}
		enabled := append(slices.Clip(key), "enabled")
		has := func(l layers, field string) bool { return l.get(codexServers, key[1], field).exists() }
		switch {
		case has(all, "command") && has(all, "url"):
			const reason = "it does not start, because both scopes have a server of this name, one with a command and one with a url"
			c.fail(c.parts, *other.flaw(reason, "rename one of them", key...))
		case all.get(enabled...).is(false):
			c.turnedOff(parts{p}, all.deciding(enabled...), "remove that setting", enabled...)
		case c.session.User && (has(layers{other}, "command") || has(layers{other}, "url")):
			c.serversShadowed(parts{p}, other, codexServers)
		}
	}
}

// otherScopeOf returns the file at a path of the scope that is not being examined, if it is among the layers.
func (c *checkup) otherScopeOf(all layers, path string) *settings {
	scope := c.user
	if c.session.User {
		scope = c.project
	}
	if file := c.load(scope, path); slices.Contains(all, file) {
		return file
	}
	return &settings{}
}

func (c *checkup) checkCodexInstructions(all layers) {
	blocks := c.parts.blocks()
	if len(blocks) == 0 {
		return
	}
	path := blocks[0].Claim.Path // Codex has only one such file in a scope
	file := c.session.Abs(path)
	override := filepath.Join(filepath.Dir(file), overrideFile)
	if isFile(override) && !sameFile(override, file) && (!c.session.User || hasText(read(override))) {
		c.fail(blocks, cause{
			code: "instructions-hidden", at: place{path: c.display(override)}, reason: "it reads this file instead of " + agentsFile,
			remedy: "move its text into " + agentsFile + ", and delete it",
		})
	}
	if c.session.User {
		return
	}
	limit := int64(32 << 10)
	if set := all.get("project_doc_max_bytes"); set.exists() {
		limit = as[int64](set)
	}
	text, above := read(file), c.codexBytesAbove()
	doc, err := edit.Open(edit.Markdown, path, text, edit.Scaffold{})
	if err != nil {
		return
	}
	start := func(p *part) int { return doc.Line(edit.At{Key: p.Claim.Key}) }
	cut := blocks.where(func(p *part) bool {
		return int64(above+endOfLine(text, start(p)+bytes.Count(p.content(), []byte("\n")))) > limit
	})
	if len(cut) > 0 {
		c.fail(cut, cause{
			code: "instructions-cut", at: place{path, start(cut[0])},
			reason: fmt.Sprintf("it reads only the first %d of the project's %d bytes of instructions", limit, above+len(text)),
			remedy: fmt.Sprintf("shorten the text, or set project_doc_max_bytes = %d at the top of %s", 2*(above+len(text)), c.load(c.user, codexConfig).path),
		})
	}
}

// codexBytesAbove returns how much of Codex's limit goes to instructions between the top of the repository and the project.
func (c *checkup) codexBytesAbove() (n int) {
	for dir := range upwards(filepath.Dir(c.project.Root)) {
		if !folders.Within(c.top, dir) {
			break
		}
		file := filepath.Join(dir, overrideFile)
		if !isFile(file) {
			file = filepath.Join(dir, agentsFile)
		}
		n += len(read(file))
	}
	return n
}

// endOfLine returns the offset at which the text of a line ends.
func endOfLine(text []byte, number int) (offset int) {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return offset + len(bytes.TrimRight(line, "\r\n"))
		}
		offset += len(line)
	}
	return offset
}
