package surfaces

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"rigger/internal/problem"
	"rigger/internal/shell"
)

// Compose returns the user's statusLine value with a command that shows both
// their line and the product's, through "rigger compose". Their other keys stay,
// and where rigger is missing their command runs alone.
func Compose(user bool, theirs, ours []byte) ([]byte, error) {
	theirCommand, ourCommand := statusCommand(theirs), statusCommand(ours)
	if theirCommand == "" || ourCommand == "" {
		return nil, &problem.Problem{
			Code: "cannot-compose", Status: problem.Refused,
			Message: "only status lines that run a command can be composed",
			Remedy:  "keep yours with --keep, or replace it with --force",
		}
	}
	if _, already, ok := Decompose(theirs); ok && already == ourCommand {
		return theirs, nil
	}
	// sjson takes more care of a value that has no space around it.
	value := gjson.GetBytes(theirs, "@ugly").Raw
	return sjson.SetRawBytes([]byte(value), "command", jsonString(composed(user, theirCommand, ourCommand)))
}

// Decompose returns the two commands in a value that [Compose] made.
func Decompose(value []byte) (theirCommand, ourCommand string, ok bool) {
	command := statusCommand(value)
	for _, user := range [...]bool{false, true} {
		if rest, found := strings.CutPrefix(command, composePrefix(user)); found {
			theirs, rest := cutQuoted(rest)
			ours, _ := cutQuoted(strings.TrimPrefix(rest, " "))
			if command == composed(user, theirs, ours) {
				return theirs, ours, true
			}
		}
	}
	return "", "", false
}

func statusCommand(value []byte) string {
	if !gjson.ValidBytes(value) {
		return ""
	}
	return gjson.GetBytes(value, "command").Str
}

func composePrefix(user bool) string {
	return binTest(user) + " && exec " + binWord(user) + " compose "
}

func composed(user bool, theirs, ours string) string {
	return composePrefix(user) + shell.Quote(theirs) + " " + shell.Quote(ours) + "; " + theirs
}

// cutQuoted undoes [shell.Quote] on the first word of s.
func cutQuoted(s string) (word, rest string) {
	var b strings.Builder
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\'':
			quoted = !quoted
		case !quoted && (c == ' ' || c == ';'):
			return b.String(), s[i:]
		case !quoted && c == '\\' && i+1 < len(s):
			i++
			b.WriteByte(s[i])
		default:
			b.WriteByte(c)
		}
	}
	return b.String(), ""
}
