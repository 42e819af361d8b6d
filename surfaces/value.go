package surfaces

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rigger/digest"
	"rigger/manifest"
)

// ValueDigest returns the digest of an entry or member by its meaning. Hosts
// rewrite their own settings, so key order, the spelling of numbers, and the
// defaults that they fill in or drop do not count.
func ValueDigest(a manifest.Address, value []byte) (digest.Digest, error) {
	var v any
	if err := json.Unmarshal(value, &v); err != nil {
		return "", err
	}
	if fields, ok := v.(map[string]any); ok {
		switch {
		case a.Kind == manifest.KindMember:
			if matcher, ok := fields["matcher"].(string); ok && normalMatcher(matcher) == "" {
				delete(fields, "matcher")
			}
		case len(a.Key) == 2:
			maps.DeleteFunc(fields, isServerDefault)
		}
	}
	return digest.Value(v)
}

func isServerDefault(key string, value any) bool {
	switch v := value.(type) {
	case string:
		return key == "type" && (v == "stdio" || v == "local")
	case bool:
		return key == "enabled" && v
	case []any:
		if key == "tools" {
			return len(v) == 1 && v[0] == "*"
		}
		return len(v) == 0 && (key == "args" || key == "env_vars")
	case map[string]any:
		return len(v) == 0 && (key == "env" || strings.HasSuffix(key, "headers"))
	}
	return false
}

// MemberIdentity returns the commands and the matcher of a hook group found on
// disk, spelled as they are in a claim's address.
func MemberIdentity(value []byte) (commands []string, matcher string) {
	group := gjson.ParseBytes(value)
	for _, handler := range group.Get("hooks").Array() {
		if command := handler.Get("command"); command.Type == gjson.String {
			commands = append(commands, command.Str)
		}
	}
	return commands, normalMatcher(group.Get("matcher").Str)
}

func normalMatcher(matcher string) string {
	if matcher == "*" {
		return ""
	}
	return matcher
}

// An object is a JSON object whose keys keep their order.
type object []pair

type pair struct {
	key   string
	value any
}

// with adds a key, unless its value is empty.
func (o object) with(key string, value any) object {
	var empty bool
	switch v := value.(type) {
	case string:
		empty = v == ""
	case int:
		empty = v == 0
	case []string:
		empty = len(v) == 0
	case object:
		empty = len(v) == 0
	}
	if empty {
		return o
	}
	return append(o, pair{key, value})
}

// sortedObject returns m in order of key, with each value passed through f.
func sortedObject(m map[string]string, f func(string) string) object {
	var o object
	for _, key := range slices.Sorted(maps.Keys(m)) {
		o = append(o, pair{key, f(m[key])})
	}
	return o
}

func (o object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, p := range o {
		if i > 0 {
			out = append(out, ',')
		}
		value, err := marshal(p.value)
		if err != nil {
			return nil, err
		}
		out = append(append(append(out, jsonString(p.key)...), ':'), value...)
	}
	return append(out, '}'), nil
}

// marshal returns v as compact JSON that keeps "&&" and ">" readable.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

func jsonString(s string) []byte {
	text, _ := marshal(s) // a string always encodes
	return text
}
