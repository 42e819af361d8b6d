package merge

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestGitAppliesAUnifiedDiff(t *testing.T) {
	random, file := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "f")
	for range 100 {
		var sides [2]strings.Builder
		for range random.IntN(40) {
			line, only := string(rune('a'+random.IntN(9)))+"\n", random.IntN(12)
			for i := range sides {
				if only > 1 || only == i {
					sides[i].WriteString(line)
				}
			}
		}
		before, after := sides[0].String()+"z"[:random.IntN(2)], sides[1].String()+"z"[:random.IntN(2)]
		patch := Unified("a/f", "b/f", before, after)
		if (patch == "") != (before == after) {
			t.Fatalf("%q and %q give:\n%s", before, after, patch)
		}
		if err := os.WriteFile(file, []byte(before), 0o644); err != nil {
			t.Fatal(err)
		}
		apply := exec.Command("git", "apply")
		apply.Dir, apply.Stdin, apply.Env = filepath.Dir(file), strings.NewReader(patch), []string{"GIT_CONFIG_NOSYSTEM=1"}
		said, _ := apply.CombinedOutput() // the file shows how it went
		if got, _ := os.ReadFile(file); string(got) != after {
			t.Fatalf("got %q, want %q, from:\n%s%s", got, after, patch, said)
		}
	}
}
