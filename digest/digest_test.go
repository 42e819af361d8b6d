package digest_test

import (
	"testing"

	"rigger/digest"
)

func TestFileReadsCRLFAsLFInTextOnly(t *testing.T) {
	if digest.File([]byte("a\r\nb\r")) != digest.Bytes([]byte("a\nb\r")) {
		t.Error("CRLF in text did not count as LF")
	}
	if binary := []byte("a\r\n\x00"); digest.File(binary) != digest.Bytes(binary) {
		t.Error("a binary file was not hashed as it is")
	}
}

func TestTreeHashesOneLineAFileInByteOrder(t *testing.T) {
	a, b := digest.Bytes([]byte("a")), digest.Bytes([]byte("b"))
	got := digest.Tree(map[string]digest.Digest{"a/x": a, "B": b})
	if want := digest.Bytes([]byte(b.Hex() + "  B\n" + a.Hex() + "  a/x\n")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestValueIsSortedCompactAndUnescaped(t *testing.T) {
	got, err := digest.Value(map[string]any{"b": 1.0, "a": "x && y"})
	if want := digest.Bytes([]byte(`{"a":"x && y","b":1}`)); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestValid(t *testing.T) {
	const empty = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	if got := digest.Bytes(nil); got != empty || !got.Valid() {
		t.Errorf("digest of nothing is %s", got)
	}
	for _, bad := range []digest.Digest{"", "sha256:", digest.Digest(empty[7:]), digest.Digest(empty[:70] + "G")} {
		if bad.Valid() {
			t.Errorf("%q passed as a digest", bad)
		}
	}
}
