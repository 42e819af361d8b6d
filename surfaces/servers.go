package surfaces

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rigger/internal/shell"
	"rigger/manifest"
)

func (r *renderer) renderServers() {
	for i := range r.product.Servers {
		s := &r.product.Servers[i]
		if !allows(s.Hosts, r.host.Name) {
			continue
		}
		c := Claim{
			Address: manifest.Address{Kind: manifest.KindEntry, Path: r.in.servers, Key: []string{r.host.serversKey, s.Name}},
			Runs:    []string{serverRuns(s)},
		}
		if r.has(layoutGitHubMCP) && r.host.Name == copilot {
			c.Path = githubServers
		}
		w := serverWriter{r, s, r.serverRoot(s)}
		entry := w.jsonEntry
		if r.host.Name == codex {
			entry = w.codexEntry
		}
		value := entry()
		if value == nil {
			continue
		}
		r.addValue(c, value)
		r.noteTrust("servers")
		if r.host.Name == claude && !r.User {
			r.note(trustServers, s.Name)
		}
	}
}

func serverRuns(s *manifest.Server) string {
	words := []string{"server " + s.Name + ":", cmp.Or(s.URL, s.Command)}
	for _, arg := range s.Args {
		if arg == "" || strings.ContainsAny(arg, " \t\n") {
			arg = shell.Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// serverRoot returns the product's root as the server sees it. In a project that
// is relative, so it depends on the server's working directory.
func (r *renderer) serverRoot(s *manifest.Server) string {
	cwd := strings.Replace(s.Cwd, rootPlaceholder, r.root(), 1)
	if cwd == "" || path.IsAbs(cwd) || strings.Contains(cwd, "$") {
		return r.root()
	}
	rel, err := filepath.Rel(filepath.FromSlash(cwd), filepath.FromSlash(r.root()))
	if err != nil {
		return r.root()
	}
	return filepath.ToSlash(rel)
}

// A serverWriter writes one server's entry for the current host.
type serverWriter struct {
	*renderer
	server       *manifest.Server
	relativeRoot string
}

// expand expands the placeholders in one of the server's values. Where a host
// would expand a bare $NAME that Claude Code leaves alone, dollar replaces the "$".
func (w serverWriter) expand(value, dollar string) string {
	var b strings.Builder
	for p := range pieces(value) {
		switch p.kind {
		case textPiece:
			b.WriteString(w.keepBareVariables(p.text, dollar))
		case envPiece:
			b.WriteString("${" + p.name + p.fallback + "}")
		case hostPiece, commandPiece:
			b.WriteString(w.keepBareVariables(w.named(p), dollar))
		default:
			rel := w.located(p)
			if w.User {
				rel = w.keepBareVariables(w.absolute(rel), dollar)
			} else if p.kind == rootPiece {
				rel = w.relativeRoot
			}
			b.WriteString(rel)
		}
	}
	return b.String()
}

func (w serverWriter) keepBareVariables(text, dollar string) string {
	parts := strings.Split(text, "$")
	for i := 1; i < len(parts); i++ {
		switch bare := shell.LeadingName(parts[i]) != ""; {
		case bare && w.host.expandsOnLoad:
			parts[i] = dollar + parts[i]
		case bare && w.host.Name == copilot:
			w.note(bareVariable, w.server.Name)
			fallthrough
		default:
			parts[i] = "$" + parts[i]
		}
	}
	return strings.Join(parts, "")
}

func (w serverWriter) word(value string) string { return w.expand(value, geminiDollar) }

// variable expands a value of env or headers, which Gemini CLI expands a second
// time as it connects, then with a backslash for an escape.
func (w serverWriter) variable(value string) string { return w.expand(value, `\`+geminiDollar) }

func (w serverWriter) launch() (command string, args []string, cwd string) {
	for _, arg := range w.server.Args {
		args = append(args, w.word(arg))
	}
	fromProject := serverWriter{w.renderer, w.server, w.root()}
	return w.word(w.server.Command), args, fromProject.word(w.server.Cwd)
}

func (w serverWriter) jsonEntry() object {
	s := w.server
	if s.URL != "" {
		return object{}.with("type", cmp.Or(s.Type, "http")).with("url", w.word(s.URL)).with("headers", sortedObject(s.Headers, w.variable))
	}
	command, args, cwd := w.launch()
	if cwd != "" && w.host.Name != gemini { // Claude Code has no key for it, and Copilot may share the entry
		command, args, cwd = "sh", append([]string{"-c", `cd "$0" && exec "$@"`, cwd, command}, args...), ""
	}
	return object{}.with("command", command).with("args", args).with("env", sortedObject(s.Env, w.variable)).with("cwd", cwd)
}

// codexEntry returns nil for a server that Codex cannot express. It expands
// nothing, and has its own keys for the few ways in which a variable can be used.
func (w serverWriter) codexEntry() object {
	s := w.server
	if s.Type == "sse" {
		w.note(noSSE, s.Name)
		return nil
	}
	entry, ok := w.codexRemote()
	if s.URL == "" {
		entry, ok = w.codexLocal()
	}
	if !ok {
		w.note(noVariable, s.Name)
		return nil
	}
	return entry
}

func (w serverWriter) codexLocal() (object, bool) {
	s := w.server
	if usesVariable(s.Command) || usesVariable(s.Cwd) || slices.ContainsFunc(s.Args, usesVariable) {
		return nil, false
	}
	var literal object
	var forwarded []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		switch value := s.Env[name]; {
		case !usesVariable(value):
			literal = append(literal, pair{name, w.word(value)})
		case w.soleVariable(value) == name:
			forwarded = append(forwarded, name)
		default:
			return nil, false
		}
	}
	command, args, cwd := w.launch()
	return object{}.with("command", command).with("args", args).with("env", literal).with("env_vars", forwarded).with("cwd", cwd), true
}

func (w serverWriter) codexRemote() (object, bool) {
	s := w.server
	var literal, forwarded object
	var token string
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		value := s.Headers[name]
		scheme, credential, _ := strings.Cut(value, " ")
		if !usesVariable(value) {
			literal = append(literal, pair{name, w.word(value)})
		} else if variable := w.soleVariable(value); variable != "" {
			forwarded = append(forwarded, pair{name, variable})
		} else if !strings.EqualFold(name, "Authorization") || !strings.EqualFold(scheme, "Bearer") {
			return nil, false
		} else if token = w.soleVariable(credential); token == "" {
			return nil, false
		}
	}
	entry := object{}.with("url", w.word(s.URL)).with("bearer_token_env_var", token)
	return entry.with("http_headers", literal).with("env_http_headers", forwarded), !usesVariable(s.URL)
}

func usesVariable(value string) bool {
	for p := range pieces(value) {
		if p.kind == envPiece {
			return true
		}
	}
	return false
}

// soleVariable returns NAME if value is ${env:NAME} and nothing else.
func (w serverWriter) soleVariable(value string) string {
	p, ok := leadingPlaceholder(value)
	if !ok || p.kind != envPiece || p.text != value {
		return ""
	}
	if len(p.fallback) > len(":-") {
		w.note(noDefault, p.name)
	}
	return p.name
}

// Hides returns the file that a host stops reading once a project has the file at path, or "".
func Hides(path string) string {
	if path == ".mcp.json" {
		return githubServers
	}
	return ""
}
