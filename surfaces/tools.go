package surfaces

import (
	"regexp"
	"slices"
	"strings"
)

// A tool is one of Claude Code's tools, with what the other hosts call it. An
// empty name is a tool that the host lacks.
type tool struct {
	claude       string
	gemini       string
	codex        string
	copilot      string // in a hook's matcher
	copilotAgent string // in an agent's list of tools
	writes       bool
	secondary    bool // an old name or a special tool, which an agent has only if it asks
}

var tools = [...]tool{
	{claude: "Read", gemini: "read_file", copilot: "Read", copilotAgent: "read"},
	{claude: "NotebookRead", gemini: "read_file", copilot: "Read", copilotAgent: "read", secondary: true},
	{claude: "LS", gemini: "list_directory", copilotAgent: "read", secondary: true},
	{claude: "Glob", gemini: "glob", copilot: "Glob", copilotAgent: "search"},
	{claude: "Grep", gemini: "grep_search", copilot: "Grep", copilotAgent: "search"},
	{claude: "Edit", gemini: "replace", codex: "apply_patch", copilot: "Edit", copilotAgent: "edit", writes: true},
	{claude: "MultiEdit", gemini: "replace", codex: "apply_patch", copilot: "Edit", copilotAgent: "edit", writes: true, secondary: true},
	{claude: "Write", gemini: "write_file", codex: "apply_patch", copilot: "Write", copilotAgent: "edit", writes: true},
	{claude: "NotebookEdit", writes: true, secondary: true},
	{claude: "Bash", gemini: "run_shell_command", codex: "Bash", copilot: "Bash", copilotAgent: "execute", writes: true},
	{claude: "WebFetch", gemini: "web_fetch", copilot: "WebFetch", copilotAgent: "web"},
	{claude: "WebSearch", gemini: "google_web_search", copilot: "WebSearch", copilotAgent: "web"},
	{claude: "TodoWrite", gemini: "write_todos", copilot: "TodoWrite", copilotAgent: "todo"},
	{claude: "Agent", gemini: "invoke_agent", copilot: "Agent", copilotAgent: "agent"},
	{claude: "Task", gemini: "invoke_agent", copilot: "Agent", copilotAgent: "agent", secondary: true},
	{claude: "Skill", gemini: "activate_skill", secondary: true},
	{claude: "AskUserQuestion", gemini: "ask_user", copilot: "AskUserQuestion", secondary: true},
	{claude: "EnterPlanMode", gemini: "enter_plan_mode", secondary: true},
	{claude: "ExitPlanMode", gemini: "exit_plan_mode", secondary: true},
}

const mcpPrefix = "mcp__"

func (t *tool) inMatcher(h *Host) string {
	switch h.Name {
	case gemini:
		return t.gemini
	case codex:
		return t.codex
	}
	return t.copilot
}

func (t *tool) inAgent(h *Host) string {
	if h.Name == gemini {
		return t.gemini
	}
	return t.copilotAgent
}

func findTool(name string) *tool {
	for i := range tools {
		if tools[i].claude == name {
			return &tools[i]
		}
	}
	return nil
}

// toolNames returns the tools in front matter's rules, such as "Read, Bash(git log, git diff)".
func toolNames(rules []string) []string {
	var names []string
	for _, rule := range rules {
		depth := 0
		for name := range strings.FieldsFuncSeq(rule, func(r rune) bool {
			switch r {
			case '(':
				depth++
			case ')':
				depth = max(depth-1, 0)
				return true
			}
			return depth > 0 || strings.ContainsRune(", \t\n[]\"'", r)
		}) {
			names = appendNew(names, name)
		}
	}
	return names
}

// agentTool returns h's name for a tool in an agent's list, or "".
func agentTool(h *Host, name string) string {
	if t := findTool(name); t != nil {
		return t.inAgent(h)
	}
	rest, ok := strings.CutPrefix(name, mcpPrefix)
	if !ok {
		return ""
	}
	server, tool, _ := strings.Cut(rest, "__")
	if tool == "" {
		tool = "*"
	}
	switch {
	case !isWord(server) || server[0] == '_' || tool != "*" && (!isWord(tool) || strings.Trim(tool, "_") == ""):
		return ""
	case h.Name == gemini:
		return "mcp_" + server + "_" + tool
	}
	return server + "/" + tool
}

// toolMatcher returns the matcher with which h picks the same tools, or "" if it has none of them.
func toolMatcher(h *Host, matcher string) string {
	var names []string
	for i := range tools {
		if name := tools[i].inMatcher(h); name != "" && matches(matcher, tools[i].claude) {
			names = appendNew(names, name)
		}
	}
	for _, choice := range choices(matcher) {
		if rest, ok := strings.CutPrefix(choice, mcpPrefix); ok {
			names = appendNew(names, mcpMatcher(h, rest, isList(matcher)))
		} else if isWord(choice) && findTool(choice) == nil && h.ownsTool(choice) {
			names = appendNew(names, choice)
		}
	}
	joined := strings.Join(names, "|")
	if h.Name == gemini && joined != "" { // it searches for the pattern, so "replace" would match in any name
		return "^(" + joined + ")$"
	}
	return joined
}

// ownsTool reports whether name is already h's word for a tool.
func (h *Host) ownsTool(name string) bool {
	return slices.ContainsFunc(tools[:], func(t tool) bool { return t.inMatcher(h) == name })
}

// mcpMatcher respells a pattern for the tools of MCP servers, given without its prefix.
func mcpMatcher(h *Host, pattern string, exact bool) string {
	if !exact && !strings.HasSuffix(pattern, ".*") {
		pattern += ".*"
	}
	switch h.Name {
	case gemini:
		return "mcp_" + strings.Replace(pattern, "__", "_", 1)
	case copilot:
		if pattern == ".*" {
			return ".+-.+" // its own tools have no hyphen
		}
		return strings.Replace(pattern, "__", "-", 1)
	}
	return mcpPrefix + pattern
}

// matches reports whether Claude Code's matcher picks name: plain names match
// exactly, and anything else is a regular expression.
func matches(matcher, name string) bool {
	if isList(matcher) {
		return slices.Contains(choices(matcher), name)
	}
	found, err := regexp.MatchString(matcher, name)
	return err == nil && found
}

func isList(matcher string) bool {
	return !slices.ContainsFunc(strings.Split(matcher, "|"), func(s string) bool { return !isWord(strings.TrimSpace(s)) })
}

// choices splits a matcher at each "|" outside parentheses, and drops anchors
// and a group around the whole.
func choices(matcher string) []string {
	var all []string
	depth, start := 0, 0
	for i, c := range matcher + "|" {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '|' && depth == 0:
			choice := strings.Trim(matcher[start:i], "^$ ")
			if inner, ok := strings.CutPrefix(choice, "("); ok && strings.HasSuffix(inner, ")") {
				all = append(all, choices(strings.TrimPrefix(inner[:len(inner)-1], "?:"))...)
			} else {
				all = append(all, choice)
			}
			start = i + 1
		}
	}
	return all
}

// isWord reports whether s is letters, digits, "_" and "-", and not empty.
func isWord(s string) bool {
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && !isDigit(c) && c != '_' && c != '-' {
			return false
		}
	}
	return s != ""
}

func appendNew(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
