package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"github.com/tidwall/sjson"
)

// A change is an edit as it was asked for, kept for the check in Finish.
type change struct {
	key    []string
	member int
	value  *datum // nil deletes
	tidy   bool   // deletes only an empty container
}

// checkJSON has other code than the editor's read both texts, and confirms
// that they differ by the changes and nothing else.
func checkJSON(before, after []byte, changes []change) error {
	was, ok := readWithGJSON(before)
	if !ok {
		return errors.New("the original does not parse")
	}
	is, ok := readWithGJSON(after)
	if !ok {
		return errors.New("the result does not parse")
	}
	return compareJSON(was, is, changes, nil)
}

func readWithGJSON(src []byte) (gjson.Result, bool) {
	text := view(src)
	valid := gjson.Valid(text)
	if !valid {
		text = view(jsonc.ToJSON(src))
		valid = isBlank(text) || gjson.Valid(text)
	}
	return gjson.Parse(strings.Trim(text, whitespace)), valid
}

// compareJSON descends to the values that were changed, so that sjson rewrites
// those and not the whole file for each change.
func compareJSON(was, is gjson.Result, changes []change, key []string) error {
	below := map[string][]change{}
	for _, c := range changes {
		if len(c.key) > len(key) {
			below[c.key[len(key)]] = append(below[c.key[len(key)]], c)
		} else if !c.tidy {
			return replayJSON(was, is, changes, key)
		}
	}
	wasRest, wasChanged := splitMembers(was, below)
	isRest, isChanged := splitMembers(is, below)
	if !slices.Equal(wasRest, isRest) {
		return fmt.Errorf("other values in %s changed", describe(key))
	}
	for name, changes := range below {
		if err := compareJSON(wasChanged[name], isChanged[name], changes, append(slices.Clip(key), name)); err != nil {
			return err
		}
	}
	return nil
}

// splitMembers returns the text of the members that are not to change, and the
// others by name.
func splitMembers(object gjson.Result, changing map[string][]change) (rest []string, changed map[string]gjson.Result) {
	changed = map[string]gjson.Result{}
	for key, value := range object.ForEach {
		if _, seen := changed[key.Str]; changing[key.Str] != nil && !seen {
			changed[key.Str] = value
		} else {
			rest = append(rest, key.Raw, value.Raw)
		}
	}
	return rest, changed
}

func replayJSON(was, is gjson.Result, changes []change, key []string) (err error) {
	text := "{}"
	if was.Exists() {
		text = `{"v":` + was.Raw + "}"
	}
	for len(changes) > 0 && err == nil {
		text, changes, err = replayNext(text, changes, len(key))
	}
	want := gjson.Get(text, "v")
	if err == nil && (want.Exists() != is.Exists() || want.Exists() && !datumOf(want).equal(datumOf(is))) {
		err = fmt.Errorf("%s is not as it was set", describe(key))
	}
	return err
}

// replayNext applies the first change, or the first series of changes to one
// list, and returns the changes that remain.
func replayNext(text string, changes []change, depth int) (_ string, rest []change, err error) {
	c, rest := changes[0], changes[1:]
	get, set := "v", "v"
	for _, name := range c.key[depth:] {
		get += "." + gjson.Escape(name)
		set += ".:" + gjson.Escape(name)
	}
	switch current := datumOf(gjson.Get(text, get)); {
	case c.member > 0:
		list := &datum{opener: '[', members: current.members}
		for rest = changes; len(rest) > 0 && rest[0].member > 0 && slices.Equal(rest[0].key, c.key); rest = rest[1:] {
			list.members = rest[0].applyTo(list.members)
		}
		text, err = sjson.SetRaw(text, set, list.compactJSON())
	case c.value != nil:
		text, err = sjson.SetRaw(text, set, c.value.compactJSON())
	case !c.tidy || len(current.members) == 0:
		text, err = sjson.Delete(text, set)
	}
	return text, rest, err
}

func (c change) applyTo(members []*datum) []*datum {
	from, to := min(c.member-1, len(members)), min(c.member, len(members))
	if c.value == nil {
		return slices.Delete(members, from, to)
	}
	return slices.Replace(members, from, to, c.value)
}
