package edit

import (
	"fmt"
	"strings"
	"testing"
)

func benchmark(b *testing.B, format Format, text string, steps ...step) {
	src := []byte(text)
	b.ReportAllocs()
	for b.Loop() {
		d, err := Open(format, "file", src, Scaffold{})
		for i := 0; err == nil && i < len(steps); i++ {
			err = steps[i](d)
		}
		if err == nil {
			_, _, err = d.Finish()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkManyProducts shows that the cost of one edit does not grow with
// their number.
func BenchmarkManyProducts(b *testing.B) {
	for format, name := range []string{"JSON", "TOML", "Markdown"} {
		for _, count := range []int{500, 5000} {
			var install, uninstall []step
			for i := range count {
				key := fmt.Sprint("servers/s", i)
				switch Format(format) {
				case JSON:
					install = append(install, push("hooks/Stop", server))
					uninstall = append(uninstall, func(d Document) error { return d.Delete(At{Key: at("hooks/Stop").Key, Member: 1}) })
				case Markdown:
					key = fmt.Sprint(i)
				}
				install, uninstall = append(install, get(key), set(key, server)), append(uninstall, del(key))
			}
			full, _, err := apply(Format(format), "", Scaffold{}, install...)
			if err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprint(name, "/install/", count), func(b *testing.B) { benchmark(b, Format(format), "", install...) })
			b.Run(fmt.Sprint(name, "/uninstall/", count), func(b *testing.B) { benchmark(b, Format(format), full, uninstall...) })
		}
	}
}

func BenchmarkTwentyMegabytes(b *testing.B) {
	project := "    \"/home/someone/project\": {\n      \"history\": [\"" + strings.Repeat("some text ", 16) + "\", 1, true]\n    },\n"
	text := "{\n  \"projects\": {\n" + strings.Repeat(project, 20<<20/len(project)) + "    \"last\": {}\n  }\n}\n"
	b.Run("read", func(b *testing.B) { benchmark(b, JSON, text, get("mcpServers/x")) })
	b.Run("edit", func(b *testing.B) { benchmark(b, JSON, text, set("mcpServers/x", server)) })
}
