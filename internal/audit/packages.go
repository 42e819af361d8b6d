package audit

import (
	"slices"
	"strings"
)

// unpinned returns the packages that a command would fetch at whatever version
// is newest. Outside a server, a bare npx mostly starts a project's own tool, so
// there it takes --yes or a version that is not exact.
func unpinned(c command, isServer bool) (runner string, packages []string) {
	runner, args := c.program()
	for _, words := range [...]string{"npm exec", "npm x", "pnpm dlx", "yarn dlx", "bun x", "pipx run", "uv tool run"} {
		if rest := strings.Fields(words); runner == rest[0] && len(args) >= len(rest)-1 && slices.Equal(args[:len(rest)-1], rest[1:]) {
			runner, args = words, args[len(rest)-1:]
		}
	}
	mayBeLocal := false
	switch runner {
	case "npx", "bunx", "npm exec", "npm x", "bun x":
		mayBeLocal = !isServer && !slices.Contains(args, "-y") && !slices.Contains(args, "--yes")
	case "pnpx", "pnpm dlx", "yarn dlx", "uvx", "pipx run", "uv tool run":
	default:
		return runner, nil
	}
	return runner, slices.DeleteFunc(requested(runner, args), func(spec string) bool {
		return isPinned(spec) || mayBeLocal && !strings.Contains(spec[1:], "@")
	})
}

// requested returns the packages that a runner's arguments name.
func requested(runner string, args []string) (packages []string) {
	named := false // the first operand is then a program of those packages
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		if !strings.HasPrefix(option, "-") {
			if !named {
				packages = append(packages, args[i])
			}
			break
		}
		next := func() string {
			if !joined && i+1 < len(args) {
				i++
				return args[i]
			}
			return value
		}
		switch {
		case option == "--no" || option == "--no-install" || option == "--offline":
			return nil
		case option == "--package" || option == "--from" || option == "--spec" || option == "-p" && !strings.HasPrefix(runner, "uv"):
			packages, named = append(packages, next()), true
		case option == "--with":
			packages = append(packages, next())
		case slices.Contains([]string{"-p", "--python", "--registry", "--index", "--index-url", "--extra-index-url", "--default-index", "--cache", "--prefix", "--directory", "--env-file", "-c"}, option):
			next()
		}
	}
	return slices.DeleteFunc(packages, func(spec string) bool { return spec == "" })
}

// isPinned reports whether a package is named by exact version or by commit, or is not fetched at all.
func isPinned(spec string) bool {
	if strings.ContainsAny(spec[:1], "./~$") || strings.HasPrefix(spec, "file:") {
		return true
	}
	cut := strings.LastIndexAny(spec, "@=#")
	if cut <= 0 {
		return false
	}
	const commitLength = 40
	version := strings.TrimPrefix(spec[cut+1:], "v")
	if len(version) >= commitLength && strings.Trim(version, "0123456789abcdef") == "" {
		return true
	}
	release, _, _ := strings.Cut(version, "-")
	numbers := strings.Split(release, ".")
	if containsAny(spec, "://", "github:", "*") || slices.ContainsFunc(numbers, func(n string) bool { return n == "x" || n == "" }) || numbers[0][0] > '9' || numbers[0][0] < '0' {
		return false
	}
	return strings.HasSuffix(spec[:cut+1], "==") || spec[cut] == '@' && len(numbers) >= 3
}
