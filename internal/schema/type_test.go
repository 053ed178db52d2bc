package schema_test

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAnObjectHasTheFieldsOfEveryGroupInOrder(t *testing.T) {
	shape := schema.Object(schema.Fields{"d b": schema.Text, "e": schema.Int}, schema.Fields{"c a": schema.Bool})
	testutil.Equal(t, shape.FieldNames(), []string{"a", "b", "c", "d", "e"})
	testutil.Panics(t, `gcpcanon: the field "a" is declared twice`, func() {
		schema.Object(schema.Fields{"b a": schema.Text}, schema.Fields{"c a": schema.Text})
	})
}

func TestAnObjectHasAtMost255Fields(t *testing.T) {
	fields := schema.Fields{}
	for i := range 255 {
		fields[fmt.Sprintf("f%03d", i)] = schema.Int
	}
	value := bind(tinyModel(fields), `{"f254":"7"}`)
	testutil.Equal(t, string(value.JSON()), `{"f254":7}`)
	testutil.Equal(t, value.HasUnknown(), false)
	testutil.Panics(t, "more than 255 fields", func() { schema.Object(fields, schema.Fields{"last": schema.Int}) })
}

func TestSnakeCaseStartsAWordAtEachCapital(t *testing.T) {
	for name, want := range map[string]string{"name": "name", "availableMemoryMb": "available_memory_mb", "ipv4Range": "ipv4_range", "podIP": "pod_i_p"} {
		testutil.Equal(t, schema.SnakeCase(name), want)
	}
}

func TestATypeIsFoundByTheNamesOfFields(t *testing.T) {
	shape := schema.Object(schema.Fields{
		"any": schema.Any, "labels": schema.TextMap, "rooms": schema.List(schema.Object(schema.Fields{"open": schema.Bool, "size": schema.Int})),
	})
	for name, c := range map[string]struct{ got, want *schema.Type }{
		"no path":             {shape.At(), shape},
		"through a list":      {shape.At("rooms", "size"), schema.Int},
		"any key of a map":    {shape.At("labels", "key"), schema.Text},
		"any key of Any":      {shape.At("any", "a", "b"), schema.Any},
		"look up a field":     {shape.Lookup("any"), schema.Any},
		"look up in a list":   {shape.At("rooms").Lookup("size"), schema.Int},
		"look up in a map":    {shape.At("labels").Lookup("key"), nil},
		"look up a near miss": {shape.Lookup("Rooms"), nil},
	} {
		if c.got != c.want {
			t.Errorf("%s: got the type %+v, want %+v", name, c.got, c.want)
		}
	}
	testutil.Panics(t, `the shape has no field "typo" in its object with the fields ["open" "size"]`, func() { shape.At("rooms", "typo") })
}

func TestEnumNamesLeaveOutUnusedNumbers(t *testing.T) {
	enum := schema.Enum("NONE", "", "TWO", "ALL")
	testutil.Equal(t, enum.EnumNames(), []string{"NONE", "TWO", "ALL"})
	testutil.Equal(t, enum.Build(doc.Int(2)).Str(), "TWO")
	testutil.Equal(t, schema.NamedEnum("NONE", "ALL").EnumNames(), []string{"NONE", "ALL"})
}

func TestAnObjectThatIgnoresOthersKeepsThemAndNeverComparesThem(t *testing.T) {
	shape := schema.Object(schema.Fields{"name": schema.Text, "hall": schema.Object(schema.Fields{"code": schema.Text})})
	model := &schema.Model{Kind: club.Kind, Type: shape.IgnoringOthers()}
	value := bind(model, `{"name":"n","other":{"b":0,"a":[]},"zero":0,"hall":{"future":1}}`)
	testutil.Equal(t, string(value.JSON()), `{"hall":{"future":1},"name":"n","other":{"a":[],"b":0},"zero":0}`)
	testutil.Equal(t, string(value.Canonical(nil).JSON()), `{"hall":{"future":1},"name":"n"}`)
	testutil.Equal(t, len(value.UnknownFields()), 0)
}
