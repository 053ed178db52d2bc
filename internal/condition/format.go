package condition

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// String returns a string as it is, a timestamp in RFC 3339, and any other value
// as JSON.
func (v Value) String() string {
	switch v.sort {
	case textSort:
		return v.scalar.text
	case intSort:
		return strconv.FormatInt(v.scalar.number, 10)
	case boolSort:
		return strconv.FormatBool(v.scalar == yes)
	case timeSort:
		return v.scalar.time().Format(time.RFC3339Nano)
	case listSort:
		items := slices.AppendSeq([]string{}, maps.Keys(v.entries))
		slices.Sort(items)
		encoded, _ := json.Marshal(items) // Strings always encode.
		return string(encoded)
	case mapSort:
		encoded, _ := json.Marshal(v.entries) // Strings always encode.
		return string(encoded)
	default:
		return "missing"
	}
}

// Format returns an attribute's value as a witness holds it. The value of an API
// attribute is always JSON, since its name does not tell its type.
func Format(attribute string, v Value) string {
	if v.sort == textSort && strings.HasPrefix(attribute, APIPrefix) {
		encoded, _ := json.Marshal(v.scalar.text) // Strings always encode.
		return string(encoded)
	}
	return v.String()
}

// Parse reads what Format writes. For an API attribute it takes a string, a truth
// value, an integer, or a list or map of strings. Anything else gives a value on
// which every test is unknown.
func Parse(attribute, text string) Value {
	if namedAttributes[attribute] == textSort || attribute == LoadBalancingScheme {
		return Text(text)
	}
	if attribute == Time {
		if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
			return Instant(t)
		}
	}
	if v, ok := decode[string](text); ok {
		return Text(v)
	}
	if v, ok := decode[bool](text); ok {
		return Bool(v)
	}
	if v, ok := decode[int64](text); ok {
		return Int(v)
	}
	if v, ok := decode[[]string](text); ok {
		return List(v...)
	}
	if v, ok := decode[map[string]string](text); ok {
		return Map(v)
	}
	return Value{sort: opaqueSort}
}

func decode[T any](text string) (value T, ok bool) {
	err := json.Unmarshal([]byte(text), &value)
	return value, err == nil && !holdsNull(text)
}

// holdsNull reports whether JSON has a null at any depth. json.Unmarshal reads a
// null as an empty value, which a condition can tell from it.
func holdsNull(text string) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if token == nil {
			return true
		}
	}
}
