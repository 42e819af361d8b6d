// Package folders finds the folders that the environment names.
package folders

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"rigger/internal/problem"
)

// Override returns the folder that an environment variable names. Blank is unset.
func Override(variable string) string {
	dir := os.Getenv(variable)
	if strings.TrimSpace(dir) == "" {
		return ""
	}
	return dir
}

// Home returns the user's home folder.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return "", &problem.Problem{
			Code: "no-home", Status: problem.Invalid,
			Message: "the home folder is not known", Remedy: "set HOME to an absolute path",
		}
	}
	return filepath.Clean(home), nil
}

// State returns rigger's folder for history, backups and markers. It may not exist yet.
func State() (string, error) {
	return own("XDG_STATE_HOME", ".local/state", "Library/Application Support", "state")
}

// Cache returns rigger's folder for downloads. It may not exist yet.
func Cache() (string, error) {
	return own("XDG_CACHE_HOME", ".cache", "Library/Caches", "cache")
}

func own(variable, unix, mac, windows string) (string, error) {
	if dir := Override(variable); filepath.IsAbs(dir) { // XDG says to ignore a relative one
		return filepath.Join(dir, "rigger"), nil
	}
	if dir := Override("LOCALAPPDATA"); runtime.GOOS == "windows" && dir != "" {
		return filepath.Join(dir, "rigger", windows), nil
	}
	home, err := Home()
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, mac, "rigger"), nil
	}
	return filepath.Join(home, unix, "rigger"), nil
}

// Nearest returns the first folder at or above dir that holds one of the names.
func Nearest(dir string, names ...string) (string, bool) {
	for {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir, true
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Within reports whether path is dir or lies below it. It follows no links.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}
