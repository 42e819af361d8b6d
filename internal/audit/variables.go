package audit

import (
	"strings"

	"rigger/internal/shell"
	"rigger/internal/substring"
)

// shellVariables lists what shell text reads from the environment: ${env:NAME},
// and each variable in capitals that it does not set from something else.
func (a *auditor) shellVariables(p *passage) {
	own := assigned(p.text)
	for at, rest := range substring.After(p.text, "$") {
		rest, explicit := strings.CutPrefix(strings.TrimPrefix(rest, "{"), "env:")
		if name := shell.LeadingName(rest); name != "" && (explicit || name == strings.ToUpper(name) && !own[name] && !isOfShell(name)) {
			a.reads(name, p.at(at))
		}
	}
}

// assigned returns the variables that a script sets before it reads them.
func assigned(script string) map[string]bool {
	own, seen := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(script) {
		var set []string
		declares := false
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r <= ' ' || r == ';' }) {
			name := shell.LeadingName(word)
			if rest := word[len(name):]; strings.HasPrefix(rest, "=") || declares && rest == "" {
				set = append(set, name)
			}
			declares = word == "for" || word == "read" || word == "local" || declares && (name != "" && name != "in" || word[0] == '-')
			if len(set) > 0 && !strings.Contains(word, "=") { // X=${X:-default} reads X, and X=1; echo $X does not
				for _, name := range set {
					own[name] = own[name] || !seen[name]
				}
				set = nil
			}
			for _, rest := range substring.After(word, "$") {
				seen[shell.LeadingName(strings.TrimPrefix(rest, "{"))] = true
			}
		}
		for _, name := range set {
			own[name] = own[name] || !seen[name]
		}
	}
	return own
}

// isOfShell reports whether the shell, or the host for a prompt, gives a name its value.
func isOfShell(name string) bool {
	switch name {
	case "ARGUMENTS", "_", "IFS", "LINENO", "OPTARG", "OPTIND", "PIPESTATUS", "PPID", "RANDOM", "REPLY", "SECONDS", "FUNCNAME", "NF", "LASTEXITCODE":
		return true
	}
	return strings.HasPrefix(name, "BASH_")
}

// codeVariables lists what a script in another language reads from the environment by name.
func (a *auditor) codeVariables(p *passage) {
	for _, opening := range [...]string{"process.env.", "process.env[", "Bun.env.", "Deno.env.get(", "environ[", "environ.get(", "getenv(", "ENV[", "ENV.fetch(", "$ENV{", "$env:"} {
		for at, rest := range substring.After(p.text, opening) {
			unquoted := strings.TrimLeft(rest, `"'`)
			isLiteral := len(unquoted) < len(rest) || !strings.ContainsAny(opening[len(opening)-1:], "[(")
			if name := shell.LeadingName(unquoted); name != "" && isLiteral {
				a.reads(name, p.at(at))
			}
		}
	}
}
