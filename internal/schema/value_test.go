package schema_test

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const clubWithEverything = `{"future":{"a":[1]},"hall":{"code":"1"},"labels":{"a":"1","stamp":"2"},"maxSize":7,"open":true,"steps":["b","a"],"zone":0}`

// typedValues returns the type, key and JSON of each value.
func typedValues(values ...schema.Value) []string {
	var lines []string
	for _, value := range values {
		line := value.Type().Describe().Kind + " absent"
		if value.Exists() {
			line = fmt.Sprintf("%s %s=%s", value.Type().Describe().Kind, value.Key(), value.JSON())
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAValueGivesItsPartsWithTheirTypes(t *testing.T) {
	v := bind(club, clubWithEverything)
	testutil.Equal(t, typedValues(v.Get("hall", "code"), v.Get("labels", "a"), v.Get("door", "key"), v.Get("share")),
		[]string{`text code="1"`, `text a="1"`, "text absent", "float absent"})
	testutil.Equal(t, typedValues(v.Find("door"), v.Find("hall", "code"), v.Find("labels", "a"), v.Find("future", "a"), v.Find("hall", "typo"), v.Find("steps", "a")),
		[]string{"object absent", `text code="1"`, `text a="1"`, "any a=[1]", "any absent", "any absent"})
	testutil.Equal(t, typedValues(v.Items("steps")...), []string{`text ="b"`, `text ="a"`})
	testutil.Equal(t, typedValues(v.Items("labels")...), []string{`text a="1"`, `text stamp="2"`})
	testutil.Equal(t, typedValues(v.Items()[:2]...), []string{`any future={"a":[1]}`, `object hall={"code":"1"}`})
	testutil.Equal(t, typedValues(v.Find("future").Items("a")...), []string{"any =1"})
	testutil.Equal(t, typedValues(v.UnknownFields()...), []string{`any future={"a":[1]}`, "any zone=0"})
	testutil.Equal(t, typedValues(v.Get("labels").UnknownFields()...), nil)
	testutil.Equal(t, []string{v.Str("hall", "code"), v.Str("maxSize"), v.Str("open"), v.Str("wait")}, []string{"1", "7", "true", ""})
	testutil.Equal(t, []int{v.Len(), v.Len("hall"), v.Len("labels"), v.Len("steps"), v.Len("teams")}, []int{7, 1, 2, 2, 0})
	testutil.Equal(t, []bool{v.Has(), v.Has("hall", "code"), v.Has("hall", "key")}, []bool{true, true, false})
	testutil.Equal(t, v.Strings("steps"), []string{"b", "a"})
	testutil.Equal(t, v.Items("teams") == nil, true)
}

func TestAValueRefusesAQuestionThatItsTypeCannotAnswer(t *testing.T) {
	empty := club.View(schema.Tree{})
	for message, slip := range map[string]func(){
		"object, not a scalar":                               func() { empty.Str("hall") },
		`["teams"] is a list, not a scalar`:                  func() { empty.Str("teams") },
		`["name"] is a scalar, and has no entries`:           func() { empty.Items("name") },
		`["wait"] is a scalar, and has no entries`:           func() { empty.Len("wait") },
		`["labels"] is not a list of scalars`:                func() { empty.Strings("labels") },
		`["teams"] is not a list of scalars`:                 func() { empty.Strings("teams") },
		`no field "typo"`:                                    func() { empty.Without("name", "typo") },
		"a list of another shape was put in place of a list": func() { empty.WithValue("teams", empty.Get("vars")) },
		"object of another shape was put in place of a text": func() { empty.WithItems("steps", []schema.Value{empty}) },
		"[] is a scalar, and has no entries":                 func() { empty.Get("name").Filter(nil) },
	} {
		testutil.Panics(t, message, slip)
	}
}

func TestAStoredTreeIsViewedAsItWasAndTheZeroTreeAsEmpty(t *testing.T) {
	v := bind(club, clubWithEverything)
	testutil.Equal(t, club.View(v.Tree()) == v, true)
	testutil.Equal(t, club.At("hall").View(v.Get("hall").Tree()) == v.Get("hall"), true)
	testutil.Equal(t, typedValues(club.View(schema.Tree{}), club.At("teams").View(v.Get("teams").Tree())), []string{"object ={}", "list =[]"})
}

func TestValuesAreOrderedAsWrittenWithAnAbsentOneFirst(t *testing.T) {
	var ordered []schema.Value
	for _, text := range []string{`{}`, `{"name":"A"}`, `{"name":"a"}`} {
		ordered = append(ordered, bind(club, text).Get("name"))
	}
	for i, a := range ordered {
		for j, b := range ordered {
			testutil.Equal(t, a.Compare(b), max(-1, min(i-j, 1)))
			testutil.Equal(t, a.Same(b), i == j)
		}
	}
}

func TestAChangedValueIsANewOneInWireOrder(t *testing.T) {
	const before = `{"hall":{"code":"1"},"name":"n","steps":["c","a","b"]}`
	v := bind(club, before)
	steps := v.Items("steps")
	for _, c := range []struct {
		name string
		got  schema.Value
		want string
	}{
		{"without two fields", v.Without("steps", "hall"), `{"name":"n"}`},
		{"an absent object without a field", v.Get("door").Without("code"), `{}`},
		{"an absent object with a field", v.Get("door").With("code", doc.Text("2")), `{"code":"2"}`},
		{"with a first field, empty but present", v.Without("steps").With("door", doc.ObjectOf()), `{"door":{},"hall":{"code":"1"},"name":"n"}`},
		{"with a field that needs binding", v.Without("steps").With("maxSize", doc.Text("3")), `{"hall":{"code":"1"},"maxSize":3,"name":"n"}`},
		{"with a last field", v.Get("hall").WithValue("key", v.Get("name")), `{"code":"1","key":"n"}`},
		{"with a default", v.Without("steps").With("maxSize", doc.Int(9)), `{"hall":{"code":"1"},"maxSize":9,"name":"n"}`},
		{"with another value", v.With("name", doc.Text("m")), `{"hall":{"code":"1"},"name":"m","steps":["c","a","b"]}`},
		{"with an empty and an absent value", v.With("name", doc.Text("")).WithValue("hall", v.Get("door")), `{"steps":["c","a","b"]}`},
		{"with other entries", v.Without("hall").WithItems("steps", []schema.Value{steps[2], steps[1]}), `{"name":"n","steps":["b","a"]}`},
		{"with no entries", v.WithItems("steps", nil), `{"hall":{"code":"1"},"name":"n"}`},
		{"filtered", v.Get("steps").Filter(func(step schema.Value) bool { return step.Str() != "a" }), `["c","b"]`},
		{"an absent list filtered", v.Get("teams").Filter(nil), `[]`},
		{"a set", club.At("teams", "players").ListOf(steps), `["a","b","c"]`},
		{"a keyed list", club.At("vars").ListOf(bind(club, "vars: [{key: b}, {key: a}]").Items("vars")), `[{"key":"b"},{"key":"a"}]`},
		{"a verbatim set", verbatimClub.At("teams", "players").ListOf(steps), `["c","a","b"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			testutil.Equal(t, string(c.got.JSON()), c.want)
			testutil.Equal(t, c.got.HasUnknown(), false)
		})
	}
	testutil.Equal(t, string(v.JSON()), before)
	testutil.Equal(t, typedValues(v.With("serial", doc.Int(1)).Items()[2]), []string{`int64 serial="1"`})
}

func TestAListOfFieldsForgetsTheirKeysAndPointsAtTheFirst(t *testing.T) {
	v := bind(club, "etag: e\nname: b\nnote: a")
	list := club.At("steps").ListOf([]schema.Value{v.Get("name"), v.Get("note")})
	testutil.Equal(t, club.At("steps").ListOf([]schema.Value{v.Get("note")}).Raw().Line, 3)
	testutil.Equal(t, *list.Raw(), doc.Node{Kind: doc.List, Line: 2, Kids: []doc.Node{
		{Kind: doc.String, Text: "b", Line: 2, Bare: true},
		{Kind: doc.String, Text: "a", Line: 3, Bare: true},
	}})
}
