// Package charset reads text in the encodings that editors save it in.
package charset

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// Decode returns data as UTF-8 without a byte order mark, and whether that
// differs from data. It knows UTF-16 by its mark, or by starting with two ASCII
// characters. Anything else, UTF-32 and cut UTF-16 included, stays as it is.
func Decode(data []byte) (text []byte, changed bool) {
	if text, ok := bytes.CutPrefix(data, []byte("\xef\xbb\xbf")); ok {
		return text, true
	}
	if len(data) < 2 || len(data)%2 != 0 || bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) {
		return data, false
	}
	for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		switch first := order.Uint16(data); {
		case first == 0xfeff:
			return fromUTF16(data[2:], order), true
		case len(data) >= 4 && ascii(first) && ascii(order.Uint16(data[2:])):
			return fromUTF16(data, order), true
		}
	}
	return data, false
}

func ascii(unit uint16) bool { return 0 < unit && unit < 0x80 }

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
