package source

import (
	"strings"
	"testing"
)

func TestSatisfies(t *testing.T) {
	for _, c := range []struct{ versionRange, in, out string }{
		{"^1.2", "1.2.0 v1.9.9 1.10.0+b", "1.1.9 2.0.0 2.0.0-rc.1 1.3.0-rc.1 latest"},
		{"^0.2.3", "0.2.3 0.2.9", "0.2.2 0.3.0"},
		{"^0.0.3", "0.0.3", "0.0.4"},
		{"^0.0", "0.0.9", "0.1.0"},
		{"^0", "0.9.0", "1.0.0"},
		{"~1.2.3", "1.2.3 1.2.9", "1.2.2 1.3.0"},
		{"~1", "1.9.0", "2.0.0"},
		{"1.2.3", "1.2.3 1.2.3+b", "1.2.4"},
		{"=v1.2", "1.2.7", "1.3.0"},
		{"1.x", "1.0.0 1.9.0", "0.9.0 2.0.0"},
		{"*", "0.0.0 9.0.0", "1.0.0-rc.1"},
		{">1.2", "1.3.0", "1.2.9 1.3.0-rc.1"},
		{">1.2.0", "1.2.1", "1.2.0"},
		{"<=1.2", "1.2.9", "1.3.0"},
		{"<1.2", "1.1.9", "1.2.0 1.2.0-rc.1"},
		{">= 1.2, < 2", "1.2.0 1.9.0", "1.1.0 2.0.0"},
		{"1.2 - 2.3", "1.2.0 2.3.9", "1.1.9 2.4.0"},
		{"^1 || ^3", "1.1.0 3.0.0", "2.0.0"},
		{"^1.2.0-rc.2", "1.2.0-rc.2 1.2.0-rc.10 1.2.0 1.3.0", "1.2.0-rc.1 1.3.0-rc.3"},
		{"<*", "", "0.0.0"},
	} {
		for want, versions := range map[bool]string{true: c.in, false: c.out} {
			for version := range strings.FieldsSeq(versions) {
				if got, err := Satisfies(version, c.versionRange); err != nil || got != want {
					t.Errorf("Satisfies(%s, %s) = %t, %v", version, c.versionRange, got, err)
				}
			}
		}
	}
}

func TestBadRangesAreExplained(t *testing.T) {
	for _, text := range []string{"", "^", "main", "1.2.3.4", "1.x.2", "=>1", "1 ||", "01.2", "1.2-rc", "1.2.3-", "99999999999999999999"} {
		_, err := Satisfies("1.0.0", text)
		wantProblem(t, err, "bad-range", "^1.2")
	}
}

func FuzzSatisfies(f *testing.F) {
	f.Add("1.2.3", "^1.2 || >=3, <4")
	f.Add("1.0.0-rc.1", "1.0.0-rc.0 - 2.x")
	f.Fuzz(func(t *testing.T, version, text string) {
		in, err := Satisfies(version, text)
		if either, _ := Satisfies(version, text+" || <*"); err == nil && either != in {
			t.Fatalf("an empty alternative changes whether %q is in %q", version, text)
		}
	})
}
