package surfaces

import (
	"strings"

	"rigger/internal/frontmatter"
	"rigger/manifest"
)

const (
	allArguments    = "$ARGUMENTS"
	geminiArguments = "{{args}}"
	codexArguments  = "<arguments>"
	positionsNote   = "$0 stands for the first argument, $1 for the second, and so on."
)

func (r *renderer) renderCommands() {
	for i := range r.product.Commands {
		c := &r.product.Commands[i]
		name := r.host.commandName(c.Name)
		if !allows(c.Hosts, r.host.Name) || !r.take(commandSpace, name, c.File.Path) {
			continue
		}
		doc := r.expandDocument(c.Doc.Without("hosts"), ownText)
		path := r.in.commands + "/" + strings.ReplaceAll(name, ":", "/")
		switch r.host.commandForm {
		case markdownCommand:
			r.addFile(path+".md", doc.Bytes(), c.File, promptRuns("/"+c.Name, c.Doc))
		case tomlCommand:
			r.noteDropped(doc)
			prompt, runs := geminiPrompt(bodyText(doc), c)
			file := object{}.with("description", describe(doc, name)).with("prompt", firstOf(prompt, describe(doc, name)))
			r.addFile(path+".toml", tomlFile(file), c.File, runs)
		default:
			r.renderCommandAsSkill(path, name, doc, c)
		}
		r.noteTrust("commands")
	}
}

func (r *renderer) renderCommandAsSkill(folder, name string, doc frontmatter.Document, c *manifest.Prompt) {
	r.noteDropped(doc)
	var b strings.Builder
	for s := range spans(bodyText(doc)) {
		b.WriteString(s.asRequest())
	}
	body := b.String()
	skill := frontmatter.Document{}.With(frontmatter.Text("name", name), frontmatter.Text("description", describe(doc, name)))
	skill, shortened := withSkillFields(skill, name)
	if shortened || len(name) != len(c.Name) {
		r.note(textShortened, c.File.Path)
	}
	if r.host.commandForm == dollarSkill {
		body = codexPrompt(body, r.host.invocation(c.Name))
		if doc.Bool(userOnlyKey) {
			r.addFile(folder+"/"+codexPolicyFile, []byte(codexPolicy), c.File, nil)
		}
	} else {
		skill = skill.With(doc.Only("argument-hint", userOnlyKey, "user-invocable").Fields()...)
	}
	r.addFile(folder+"/SKILL.md", skill.WithBody([]byte(body)).Bytes(), c.File, nil)
}

// codexPrompt tells the model what the arguments are, since Codex substitutes nothing.
func codexPrompt(body, invocation string) string {
	var used argumentUse
	body = strings.Join(used.split(body), codexArguments)
	switch {
	case used.positions:
		return body + "\n" + codexArguments + " is what the user typed after `" + invocation + "`. " + positionsNote + "\n"
	case used.all:
		return body + "\n" + codexArguments + " is what the user typed after `" + invocation + "`.\n"
	}
	return body
}

// geminiPrompt translates a command's body, and lists the shell that it will run.
func geminiPrompt(body string, c *manifest.Prompt) (prompt string, runs []string) {
	var b strings.Builder
	var used argumentUse
	var pending strings.Builder // text is defused whole, since a trigger can straddle two spans
	flush := func() {
		parts := used.split(pending.String())
		for i, part := range parts {
			b.WriteString(defuse(part))
			if i < len(parts)-1 {
				if strings.HasSuffix(part, "!") || strings.HasSuffix(part, "@") {
					b.WriteByte(' ')
				}
				b.WriteString(geminiArguments)
			}
		}
		pending.Reset()
	}
	for s := range spans(body) {
		if s.command == "" || !geminiCanRun(s.command) {
			pending.WriteString(s.asRequest())
			continue
		}
		flush()
		b.WriteString("!{" + s.command + "}")
		runs = append(runs, "inline shell of /"+c.Name+": "+s.command)
	}
	flush()
	if used.positions {
		b.WriteString("\n" + positionsNote + " The arguments: " + geminiArguments + "\n")
	}
	return b.String(), runs
}

// geminiCanRun reports whether a command means the same inside !{…}, which ends
// at the matching brace and takes arguments only as one escaped word.
func geminiCanRun(command string) bool {
	var used argumentUse
	used.split(command)
	return closingBrace("{"+command+"}") == len(command)+1 && used == argumentUse{} && defuse(command) == command
}

// defuse keeps Gemini CLI from acting on text. It has no escape of its own, and a
// backslash before a brace changes nothing in Markdown or in a shell.
func defuse(text string) string {
	for _, trigger := range [...]string{"!{", "@{", geminiArguments} {
		text = strings.ReplaceAll(text, trigger, trigger[:1]+`\`+trigger[1:])
	}
	return text
}

// An argumentUse says how a prompt refers to what was typed after its name.
type argumentUse struct{ all, positions bool }

// split cuts text at each $ARGUMENTS. It respells $ARGUMENTS[N] as $N and leaves
// those for the model, since a $1 may as well belong to awk or be a price.
func (u *argumentUse) split(text string) []string {
	var parts []string
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if !found {
			return append(parts, b.String()+text)
		}
		rest, named := strings.CutPrefix(after, allArguments[1:])
		numbered := after != "" && isDigit(after[0]) && (len(after) == 1 || !isDigit(after[1]))
		index, afterIndex := cutIndex(rest)
		text = after
		switch {
		case strings.HasSuffix(before, `\`) && (named || numbered):
			b.WriteString(before[:len(before)-1] + "$")
		case named && index != "":
			b.WriteString(before + "$" + index)
			u.positions, text = true, afterIndex
		case named:
			parts = append(parts, b.String()+before)
			b.Reset()
			u.all, text = true, rest
		default:
			b.WriteString(before + "$")
			u.positions = u.positions || numbered
		}
	}
}

// cutIndex takes "[N]" off the start of s.
func cutIndex(s string) (index, rest string) {
	inner, ok := strings.CutPrefix(s, "[")
	digits := len(inner) - len(strings.TrimLeft(inner, "0123456789"))
	if !ok || digits == 0 || !strings.HasPrefix(inner[digits:], "]") {
		return "", s
	}
	return inner[:digits], inner[digits+1:]
}

// GeminiShell returns the commands that Gemini CLI runs for the prompt of a command.
func GeminiShell(prompt string) (commands []string) {
	for {
		start := strings.Index(prompt, "!{")
		if start < 0 {
			return commands
		}
		prompt = prompt[start+1:]
		end := closingBrace(prompt)
		if end < 0 {
			return commands
		}
		commands, prompt = append(commands, strings.TrimSpace(prompt[1:end])), prompt[end:]
	}
}
