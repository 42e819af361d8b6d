package audit

import (
	"path"
	"slices"
	"strings"
)

// downloads returns the offsets of the commands in shell text that run what was downloaded.
func downloads(text string) (offsets []int) {
	saved := map[string]bool{} // the files and variables that hold a download
	walk(parseShell(text), func(p pipeline, at int) {
		piped := false
		for _, c := range p {
			name, args := c.program()
			source, fromInput := codeSource(name, args)
			switch {
			case piped && fromInput, source == substitution && fetchesAny(c.inner), source != "" && saved[holder(source)],
				name != "" && saved[holder(c.words[len(c.words)-len(args)-1])]:
				offsets = append(offsets, at)
			case c.fetches():
				piped = true
				for _, name := range c.destinations() {
					saved[holder(name)] = true
				}
			case slices.Contains([]string{"sha256sum", "sha512sum", "shasum", "gpg", "gpgv", "cosign", "minisign"}, name):
				clear(saved) // a download that is checked is pinned
			}
		}
	})
	return offsets
}

// holder gives the spellings of a file or a variable one form.
func holder(word string) string {
	return path.Clean(strings.NewReplacer("{", "", "}", "").Replace(word))
}

func isFetcher(name string) bool {
	return slices.Contains([]string{"curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod"}, name)
}

// fetches reports whether a command's output, or what it saves, comes from the network.
func (c command) fetches() bool {
	name, args := c.program()
	if isFetcher(name) {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.ContainsAny(arg, ".$") || strings.Contains(arg, "://") })
	}
	return strings.Contains(name, ".downloadstring") || slices.Contains([]string{"", substitution, "echo", "printf", "cat"}, name) && fetchesAny(c.inner)
}

func fetchesAny(list []pipeline) bool {
	return slices.ContainsFunc(list, func(p pipeline) bool { return slices.ContainsFunc(p, command.fetches) })
}

// destinations returns the files and variables in which a command that fetches leaves its download.
func (c command) destinations() (names []string) {
	name, args := c.program()
	if variable, _, assigns := strings.Cut(c.words[0], "="); assigns && name == "" {
		return []string{"$" + variable}
	}
	isShort := func(arg, letter string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.HasSuffix(arg, letter)
	}
	keepsName := name == "wget" || slices.ContainsFunc(args, func(arg string) bool { return isShort(arg, "O") || isShort(arg, "OL") })
	for i, arg := range args {
		switch {
		case i+1 < len(args) && (isShort(arg, "o") || name == "wget" && isShort(arg, "O") || arg == ">" || arg == "--output" || strings.EqualFold(arg, "-OutFile")):
			names = append(names, args[i+1])
		case len(arg) > 1 && arg[0] == '>':
			names = append(names, arg[1:])
		case keepsName && strings.Contains(arg, "://"):
			names = append(names, path.Base(arg))
		}
	}
	return names
}

// codeSource returns the argument from which a program takes code to run, or
// whether it takes that from its input. It is neither for one that runs no code.
func codeSource(name string, args []string) (source string, fromInput bool) {
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "node", "perl", "ruby", "php", "eval", "source", "iex", "invoke-expression", "iex" + substitution:
	default:
		if !isShell(name) && name != "." {
			return "", false
		}
	}
	if name == "iex"+substitution {
		return substitution, false
	}
	for _, arg := range args {
		switch {
		case arg == "-" || arg == "/dev/stdin" || arg == "-s" && isShell(name):
			return "", true
		case strings.HasPrefix(arg, substitution):
			return substitution, false
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(strings.TrimLeft(arg, "12"), ">"):
			return arg, false
		case strings.HasSuffix(arg, ">"):
			return "", true
		}
	}
	return "", name != "eval"
}

// suggestsDownload reports whether a line of prose, or of another language than
// the shell's, has a command in it that would run a download.
func suggestsDownload(line string) bool {
	if !strings.Contains(line, "://") {
		return false
	}
	lower := strings.ToLower(line)
	if containsAny(lower, "exec(urlopen(", "exec(urllib", "exec(requests.get(", "eval(await fetch(", "eval(await (await fetch(") {
		return true
	}
	if !containsAny(lower, "curl", "wget", "iwr", "irm", "invoke-", "downloadstring") {
		return false
	}
	return downloads(asShell(line)) != nil
}

// asShell sets the commands in a line of prose apart: its quotes and its other words would hide them.
func asShell(line string) string {
	line = strings.NewReplacer(`\|`, "|", "`", " ; ", `("`, " ; ", `('`, " ; ", `"`, " ", "'", " ", "#", " ").Replace(line)
	var b strings.Builder
	piped := false
	for word := range strings.FieldsSeq(line) {
		name := programName(strings.TrimRight(word, ".,:"))
		runsCode := isShell(name) || name == "iex" || name == "eval" || name == "source"
		switch {
		case runsCode && piped:
			word = name + " ;"
		case isFetcher(name), runsCode && !strings.Contains(word, "://"):
			word = "; " + word
		}
		b.WriteString(word + " ")
		piped = strings.HasSuffix(word, "|") || piped && (word == "sudo" || word[0] == '-')
	}
	return b.String()
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// checkSuggestions reports the lines that would run a download, other than those in told.
// With started, a line that hands its command to a shell counts as running it.
func (a *auditor) checkSuggestions(p *passage, started bool, told map[Place]bool) {
	for start, end := 0, 0; start < len(p.text); start = end {
		for line := range strings.Lines(p.text[start:]) {
			if end += len(line); !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) {
				break
			}
		}
		line := p.text[start:end]
		if strings.Contains(line, `\`) {
			line = strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(line)
		}
		if !suggestsDownload(line) || told[p.at(start)] {
			continue
		}
		a.findDownload(p.at(start), line, started && startsProcess(line))
	}
}

// findDownload reports a line that runs a download. It is serious if a host gets there by itself.
func (a *auditor) findDownload(at Place, line string, unasked bool) {
	if shown := excerpt(withoutSecrets(line)); unasked {
		a.find(downloadAndRun, at, "a script that a host starts runs downloaded code: "+shown)
	} else {
		a.find(downloadSuggested, at, "would run downloaded code: "+shown)
	}
}

func startsProcess(line string) bool {
	line = strings.TrimSpace(line)
	return !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "*") &&
		containsAny(line, "system(", "exec(", "execSync(", "spawn(", "spawnSync(", "eval(", "popen(", "subprocess.")
}
