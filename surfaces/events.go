package surfaces

import "slices"

// events has Claude Code's events and what the other hosts call them. Copilot
// gets the capitalised spellings, for which it sends payloads like Claude Code's.
var events = [...]struct{ claude, gemini, codex, copilot string }{
	{"SessionStart", "SessionStart", "SessionStart", "SessionStart"},
	{"SessionEnd", "SessionEnd", "SessionEnd", "SessionEnd"},
	{"UserPromptSubmit", "BeforeAgent", "UserPromptSubmit", "UserPromptSubmit"},
	{"Stop", "AfterAgent", "Stop", "Stop"},
	{"PreToolUse", "BeforeTool", "PreToolUse", "PreToolUse"},
	{"PostToolUse", "AfterTool", "PostToolUse", "PostToolUse"},
	{"PostToolUseFailure", "", "", "PostToolUseFailure"},
	{"PermissionRequest", "", "PermissionRequest", "PermissionRequest"},
	{"PreCompact", "PreCompress", "PreCompact", "PreCompact"},
	{"PostCompact", "", "PostCompact", ""},
	{"SubagentStart", "", "SubagentStart", "SubagentStart"},
	{"SubagentStop", "", "SubagentStop", "SubagentStop"},
	{"Notification", "Notification", "", "notification"},
}

// event returns h's name for one of Claude Code's events, or "".
func (h *Host) event(name string) string {
	if h.Name == claude {
		return name
	}
	for _, e := range events[:] {
		switch {
		case e.claude != name:
		case h.Name == gemini:
			return e.gemini
		case h.Name == codex:
			return e.codex
		default:
			return e.copilot
		}
	}
	return ""
}

// matchers translates a hook's matcher. It returns none if the hook could never
// fire, and several where h needs a group for each choice.
func (h *Host) matchers(event, matcher string) []string {
	if h.Name == claude {
		return []string{matcher}
	}
	if matcher == "" || matcher == ".*" {
		return []string{""}
	}
	switch event {
	case "PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest":
		if own := toolMatcher(h, matcher); own != "" {
			return []string{own}
		}
		return nil
	case "UserPromptSubmit", "Stop": // Claude Code ignores their matchers
		return []string{""}
	}
	known := h.triggers(event)
	if known == nil {
		return []string{matcher}
	}
	var picked []string
	for _, t := range known {
		if matches(matcher, t.claude) {
			picked = appendNew(picked, t.own)
		}
	}
	if len(picked) > 0 && !slices.ContainsFunc(known, func(t trigger) bool { return !slices.Contains(picked, t.own) }) {
		return []string{""}
	}
	return picked
}

// A trigger is a reason for an event, which a matcher can pick.
type trigger struct{ claude, own string }

// triggers returns all of h's reasons for an event, or nil if it takes Claude Code's matcher as it is.
func (h *Host) triggers(event string) []trigger {
	switch h.Name + " " + event {
	case gemini + " SessionStart":
		return []trigger{{"startup", "startup"}, {"resume", "resume"}, {"clear", "clear"}}
	case gemini + " SessionEnd":
		return []trigger{{"clear", "clear"}, {"logout", "logout"}, {"prompt_input_exit", "exit"}, {"other", "other"}}
	case gemini + " PreCompact":
		return []trigger{{"manual", "manual"}, {"auto", "auto"}}
	case gemini + " Notification":
		return []trigger{{"permission_prompt", "ToolPermission"}}
	case copilot + " SessionStart":
		return []trigger{{"startup", "startup"}, {"resume", "resume"}}
	}
	return nil
}
