package charset

import "strings"

// Slip returns the remedy for what copying or an editor has likely done to a line that does not parse, or "".
func Slip(line string) string {
	switch {
	case strings.HasPrefix(line, "```"):
		return "delete the ``` lines, which belong to the page that this was copied from"
	case strings.ContainsAny(line, "“”‘’"):
		return "replace the curly quotes with straight ones"
	case strings.ContainsAny(line, "\u00a0\u200b\ufeff\u3000"):
		return "retype the line: it holds a no-break space or an invisible character"
	case strings.Contains(strings.TrimRight(line, "\r\n"), "\r"):
		return "save the file with LF or CRLF line ends"
	}
	return ""
}
