package condition

import (
	"reflect"
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestParseReadsWhatFormatWrites(t *testing.T) {
	for _, c := range []struct {
		attribute, text string
		value           Value
	}{
		{Host, `"a"`, Text(`"a"`)},
		{ResourceName, "12", Text("12")},
		{Host, "", Text("")},
		{AccessLevels, `[""," a","A"]`, List("A", " a", "")},
		{Path, " a\n", Text(" a\n")},
		{LoadBalancingScheme, "INTERNAL", Text("INTERNAL")},
		{DestinationPort, "22", Int(22)},
		{Time, "2031-01-02T03:04:05.000000006Z", Instant(time.Date(2031, 1, 2, 4, 4, 5, 6, time.FixedZone("", 3600)))},
		{ForwardingRule, "true", Bool(true)},
		{AccessLevels, `["a","b","c","d","e","f","g","h","i"]`, List("i", "h", "g", "f", "e", "d", "c", "b", "a", "b")},
		{Tags, `{"a":"x","b":""}`, Map(map[string]string{"b": "", "a": "x"})},
		{"api.a", `"12"`, Text("12")},
		{"api.a", `"null"`, Text("null")},
		{"api.a", `"a\"b"`, Text(`a"b`)},
		{"api.a", "-9223372036854775808", Int(-1 << 63)},
		{"api.a", "false", Bool(false)},
		{"api.a", "[]", List()},
		{"api.a", "{}", Map(nil)},
	} {
		testutil.Equal(t, Format(c.attribute, c.value), c.text)
		if got := Parse(c.attribute, c.text); !reflect.DeepEqual(got, c.value) {
			t.Errorf("%s: %s is read as %#v", c.attribute, c.text, got)
		}
	}
	testutil.Equal(t, Format("api.a", Value{}), "missing")
}

// To read one of these as missing or empty would decide tests that it does not decide.
func TestAValueOfNoKnownTypeIsUnknown(t *testing.T) {
	for attribute, texts := range map[string][]string{
		Time:    {"soon", "2031-01-01"},
		"api.a": {"", "word", "1.5", "[1]", `{"k":1}`, "2031-01-01T00:00:00Z", "null", " null\n", `["a",null]`, `{"k":null}`},
	} {
		for _, text := range texts {
			if got := Parse(attribute, text); got.sort != opaqueSort {
				t.Errorf("%s: %q is read as %q", attribute, text, got)
			}
		}
	}
}

func TestAMapKeepsItsOwnEntries(t *testing.T) {
	entries := map[string]string{"k": "v"}
	value := Map(entries)
	entries["k"] = "w"
	testutil.Equal(t, value.String(), `{"k":"v"}`)
}

func TestATimeWithAnOffsetIsTheSameInstant(t *testing.T) {
	testutil.Equal(t, Parse(Time, "2031-01-01T00:30:00+01:00").String(), "2030-12-31T23:30:00Z")
}
