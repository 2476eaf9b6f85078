package extract

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Nuxt and React Router pack their state as one flat array, in which a number inside an object or an array
// is the index of its value. React Router does the same to keys, as in {"_1":2}.

const (
	// maxPackedValues bounds the array.
	maxPackedValues = 100_000
	// maxUnpackedGrowth bounds the bytes read and written, as a multiple of the packed text's length.
	maxUnpackedGrowth = 6
)

var packedOpenings = []string{`[{"_1":`, `[["ShallowReactive",1]`, `[["Reactive",1]`, `[{"data":1,`, `[{"state":1,`}

// unpackState writes packed state as plain JSON, and charges the budget for it.
func unpackState(text string, budget *int) (unpacked string, isPacked bool) {
	text = strings.TrimSpace(text)
	if !hasAnyPrefix(text, packedOpenings...) {
		return "", false
	}
	u := unpacker{limit: min(*budget, maxUnpackedGrowth*len(text))}
	u.values = make([]string, 0, min(gjson.Get(text, "#").Int(), maxPackedValues))
	u.out.Grow(max(u.limit/2, 0))
	gjson.Parse(text).ForEach(func(_, value gjson.Result) bool {
		u.values = append(u.values, value.Raw)
		return len(u.values) < maxPackedValues
	})
	u.open = make([]bool, len(u.values))
	u.write(0, 0)
	*budget -= u.out.Len()
	return u.out.String(), true
}

// unpacker writes the values of a packed array as plain JSON, until its limit of bytes is spent.
type unpacker struct {
	values []string
	// open marks the values that are being written, since they may refer to themselves.
	open []bool
	out  strings.Builder
	// read counts a value's bytes each time that it is referred to.
	read, limit int
}

func (u *unpacker) isSpent() bool { return u.read+u.out.Len() > u.limit }

func (u *unpacker) has(index int) bool { return 0 <= index && index < len(u.values) }

func (u *unpacker) write(index, depth int) {
	if !u.has(index) || u.open[index] || depth >= maxJSONDepth || u.isSpent() {
		u.out.WriteString("null")
		return
	}
	u.open[index] = true
	u.read += len(u.values[index])
	switch value := gjson.Parse(u.values[index]); {
	case value.IsObject():
		u.writeMembers(value, "{", "}", depth)
	case !value.IsArray():
		u.out.WriteString(value.Raw)
	case value.Get("0").Type == gjson.String:
		u.writeReference(value.Get("1"), depth+1) // A wrapper, such as ["Ref",4].
	default:
		u.writeMembers(value, "[", "]", depth)
	}
	u.open[index] = false
}

func (u *unpacker) writeMembers(container gjson.Result, opening, closing string, depth int) {
	u.out.WriteString(opening)
	separator := ""
	container.ForEach(func(key, member gjson.Result) bool {
		u.out.WriteString(separator)
		separator = ","
		if opening == "{" {
			u.out.WriteString(u.keyOf(key))
			u.out.WriteByte(':')
		}
		u.writeReference(member, depth+1)
		return !u.isSpent()
	})
	u.out.WriteString(closing)
}

func (u *unpacker) keyOf(key gjson.Result) string {
	if number, isIndex := strings.CutPrefix(key.Str, "_"); isIndex {
		if index, err := strconv.Atoi(number); err == nil && u.has(index) {
			return u.values[index]
		}
	}
	return key.Raw
}

// writeReference writes the value whose index a member holds, or null if it holds no index.
func (u *unpacker) writeReference(member gjson.Result, depth int) {
	if member.Type != gjson.Number {
		u.out.WriteString("null")
		return
	}
	u.write(int(member.Int()), depth)
}
