package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// addServerFile adds the servers of an .mcp.json or one of its relatives.
func (d *draft) addServerFile(name string) {
	doc, err := d.readJSON(name)
	d.fail(err)
	d.addServers(doc, doc.object)
}

// addServers adds the servers in value, with or without a key around them.
func (d *draft) addServers(doc document, value object) {
	for _, wrapper := range []string{"mcpServers", "mcp_servers", "servers"} {
		if value.has(wrapper) {
			value = value.object(wrapper)
			break
		}
	}
	for _, name := range value.without("$schema").keys() {
		d.addServer(doc, name, value.object(name))
	}
}

func (d *draft) addServer(doc document, name string, server object) {
	var entry table
	kind := server.text("type", "transport")
	switch url := server.text("url", "httpUrl", "serverUrl"); {
	case server["disabled"] == true || server["enabled"] == false:
		return
	case server.text("command") != "":
		if missing := d.missingProgram(server); missing != "" {
			d.note(unbuilt(), fmt.Sprintf("%s (%s)", name, missing))
			return
		}
		entry = d.localServer(server)
	case url == "" || kind == "ws" || kind == "websocket":
		d.drop("servers with neither a command nor an HTTP address", name)
		return
	default:
		entry = entry.with("url", d.inServer(url)).with("headers", d.inServerAll(server.object("headers", "http_headers")))
		if kind == "sse" {
			entry = entry.with("type", kind)
		}
	}
	for _, key := range server.without("type", "transport", "command", "args", "env", "cwd", "url", "httpUrl", "serverUrl",
		"headers", "http_headers", "name", "description", "program", "registry", "disabled", "enabled").keys() {
		if key != "tools" || !slices.Equal(server.texts(key), []string{"*"}) {
			d.drop("settings of servers", name+"."+key)
		}
	}
	key := name
	if strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) || name == "" {
		key = productName(name)
	}
	d.servers[key] = section{"[mcp." + key + "]" + entry.String(), doc.at(name)}
}

func (d *draft) localServer(server object) (entry table) {
	var args []string
	for _, arg := range server.texts("args") {
		args = append(args, d.inServer(arg))
	}
	command, cwd, env := d.inServer(server.text("command")), d.inServer(server.text("cwd")), d.inServerAll(server.object("env"))
	if own := path.Join(d.dir, command); cwd == "" && strings.HasPrefix(command, "./") && d.isFile(own) {
		d.keep(d.dir)
		command = d.keep(own)
	}
	if own, ok := d.ownFolder(cwd); ok && server.text("cwd") == cwd && cwd != "" {
		d.keep(d.dir)
		cwd = d.keep(own)
	}
	if cwd == "." {
		cwd = "" // the project, where a server starts anyway
	}
	if d.plugin != "" && cwd == "" && strings.Contains(command+strings.Join(args, ""), assetsRoot) {
		env[claudeRoot] = cmp.Or(env.text(claudeRoot), assetsRoot)
		if d.scriptsUseData() {
			env[claudeData] = cmp.Or(env.text(claudeData), dataRoot)
		}
	}
	return entry.with("command", command).with("args", args).with("env", env).with("cwd", cwd)
}

// missingProgram returns the file of the package that a server would run, if it
// is not there. That is the rule for a build's output in a git repository.
func (d *draft) missingProgram(server object) string {
	inPackage := func(text string) (string, bool) {
		text = strings.ReplaceAll(text, "${/}", "/")
		for v := range variables(text) {
			return path.Join(".", text[v.end:]), v.start == 0 && isRoot(v.name) && !strings.Contains(text[v.end:], "$")
		}
		return "", false
	}
	cwd, anchored := inPackage(server.text("cwd"))
	for i, word := range append([]string{server.text("command"), server.text("program")}, server.texts("args")...) {
		name, ok := inPackage(word)
		if word = strings.ReplaceAll(word, "${/}", "/"); !ok && anchored && strings.Contains(word, "/") && !strings.ContainsAny(word, "$:=@") {
			name, ok = path.Join(cwd, word), !path.IsAbs(word)
		}
		isProgram := i == 0 || slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".jar", ".dll"}, path.Ext(name))
		if ok && isProgram && !d.isFile(path.Join(d.dir, name)) {
			return name
		}
	}
	return ""
}

// inServer translates the variables in one value of a server. Those of the
// environment stay references.
func (d *draft) inServer(text string) string {
	return substitute(text, func(v variable) string {
		if value := d.packageVariable(v, ""); value != "" {
			return value
		}
		name := strings.TrimPrefix(v.name, "env:")
		if input, ok := strings.CutPrefix(name, "input:"); ok {
			name = d.askFor(input)
		} else if option, ok := strings.CutPrefix(name, "user_config."); ok {
			name = d.askFor("CLAUDE_PLUGIN_OPTION_" + option)
		} else if _, secret, ok := strings.Cut(name, "secrets."); ok {
			name = d.askFor(secret) // as in GitHub Actions
		}
		switch {
		case name == "workspacePath", name == "workspaceFolder", name == "CLAUDE_PROJECT_DIR":
			return "."
		case !isIdentifier(name), !v.braced && !d.bareVariables:
			return ""
		}
		return "${env:" + name + v.fallback + "}"
	})
}

func (d *draft) inServerAll(values object) object {
	translated := object{}
	for _, name := range values.keys() {
		translated[name] = d.inServer(values.text(name))
	}
	return translated
}
