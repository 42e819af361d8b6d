package importer

import (
	"slices"
	"strings"
)

// claudeTools returns Claude Code's names for a tool or set of tools of Copilot,
// VS Code, Cursor or Gemini CLI, and none if it has nothing of the kind.
func claudeTools(name string) []string {
	if tools := builtinTools(name); tools != nil {
		return tools
	}
	if strings.HasPrefix(name, "mcp__") || strings.Contains(name, "(") {
		return []string{name} // Claude Code's already
	}
	if rest, ok := strings.CutPrefix(name, "mcp_"); ok {
		server, tool, _ := strings.Cut(rest, "_")
		return serverTool(server, tool)
	}
	set, tool, ok := strings.Cut(name, "/")
	switch {
	case !ok:
		return nil
	case builtinTools(set) == nil && set != "vscode":
		return serverTool(set, tool)
	case tool == "*":
		return builtinTools(set)
	}
	return builtinTools(tool)
}

func serverTool(server, tool string) []string {
	switch {
	case server == "" || strings.ContainsAny(server+tool, "./ ") || strings.Contains(server, "*"):
		return nil // a VS Code extension's, or every server's
	case tool == "" || tool == "*":
		return []string{"mcp__" + server}
	}
	return []string{"mcp__" + server + "__" + tool}
}

func builtinTools(name string) []string {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "read", "view", "readfile", "readmanyfiles":
		return []string{"Read"}
	case "search", "codebase", "usages":
		return []string{"Read", "Grep", "Glob"}
	case "grep", "rg", "grepsearch", "textsearch", "searchfilecontent":
		return []string{"Grep"}
	case "glob", "filesearch", "listdirectory":
		return []string{"Glob"}
	case "edit", "editfiles":
		return []string{"Edit", "Write"}
	case "replace", "multiedit":
		return []string{"Edit"}
	case "write", "create", "createfile", "writefile":
		return []string{"Write"}
	case "notebookedit", "editnotebook":
		return []string{"NotebookEdit"}
	case "bash", "shell", "execute", "terminal", "terminalcommand", "runcommands", "runinterminal", "runshellcommand":
		return []string{"Bash"}
	case "web":
		return []string{"WebFetch", "WebSearch"}
	case "fetch", "webfetch":
		return []string{"WebFetch"}
	case "websearch", "googlewebsearch":
		return []string{"WebSearch"}
	case "todo", "todos", "todowrite", "writetodos":
		return []string{"TodoWrite"}
	case "agent", "task", "runsubagent", "invokeagent":
		return []string{"Agent"}
	case "skill", "activateskill":
		return []string{"Skill"}
	case "askuser", "askquestions", "askuserquestion":
		return []string{"AskUserQuestion"}
	}
	return nil
}

// claudeMatcher respells the tools in another dialect's matcher, and leaves the
// rest of the pattern alone.
func claudeMatcher(matcher string) string {
	var out strings.Builder
	for matcher != "" {
		end := strings.IndexAny(matcher+"|", "|()^$")
		choice := matcher[:end]
		if rest, ok := strings.CutPrefix(choice, "mcp_"); ok && !strings.HasPrefix(rest, "_") {
			choice = "mcp__" + strings.Replace(rest, "_", "__", 1)
		} else if tools := matchingTools(choice); tools != nil {
			choice = strings.Join(tools, "|")
		}
		next := min(end+1, len(matcher))
		out.WriteString(choice + matcher[end:next])
		matcher = matcher[next:]
	}
	return out.String()
}

// matchingTools returns the tools that one choice of a matcher picks, which may
// be a prefix such as read_.* too.
func matchingTools(choice string) (tools []string) {
	if strings.EqualFold(choice, "edit") {
		return []string{"Edit"} // one tool here, though a set of them in an agent's list
	}
	prefix, ok := strings.CutSuffix(choice, ".*")
	if !ok || prefix == "" {
		return builtinTools(choice)
	}
	for _, name := range []string{"read_file", "write_file", "replace", "run_shell_command", "glob", "grep_search", "web_fetch"} {
		if strings.HasPrefix(name, prefix) {
			tools = appendNew(tools, builtinTools(name)...)
		}
	}
	return tools
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
