package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAnEffectRefusesAFieldThatItDoesNotSuit(t *testing.T) {
	team := schema.Object(schema.Fields{"sport": schema.Text, "players": schema.Texts})
	fields := schema.Fields{"open": schema.Bool, "tags": schema.Texts, "team": team, "teams": schema.List(team)}
	joined := schema.Rule{Fields: "teams", Is: schema.Joined("players")}
	for _, c := range []struct {
		message string
		rules   []schema.Rule
	}{
		{"only a list has an order, not a bool", []schema.Rule{{Fields: "open", Is: schema.Set()}}},
		{`no field "typo"`, []schema.Rule{{Fields: "teams", Is: schema.Set("sport", "typo")}}},
		{`no field "typo"`, []schema.Rule{{Fields: "teams", Is: schema.Keyed("typo")}}},
		{"only sets can be joined", []schema.Rule{{Fields: "teams", Is: schema.Set()}, joined}},
		{"only sets can be joined", []schema.Rule{{In: "teams", Fields: "players", Is: schema.Set()}, joined}},
		{"only text has a spelling, not a bool", []schema.Rule{{Fields: "open", Is: schema.Spelled("", nil)}}},
		{"only the objects of a list can be rewritten", []schema.Rule{{Fields: "team", Is: schema.Rewritten("", nil)}}},
		{"can be rewritten, not a list", []schema.Rule{{Fields: "tags", Is: schema.Rewritten("", nil)}}},
		{`the default "open is not JSON`, []schema.Rule{{Fields: "open", Is: schema.Default(`"open`)}}},
		{"does not fit its shape", []schema.Rule{{Fields: "open", Is: schema.Default(`7`)}}},
		{`no field "typo"`, []schema.Rule{{Fields: "team", Is: schema.Default(`{"typo":1}`)}}},
	} {
		testutil.Panics(t, c.message, func() { tinyModel(fields, c.rules...) })
	}
}

func TestEachEffectHasANameForTheDocs(t *testing.T) {
	for want, effect := range map[string]schema.Effect{
		"ignored":                          schema.Ignored,
		"descriptive":                      schema.Descriptive,
		"counts when empty":                schema.Present,
		"kept in the wire form when empty": schema.SentEmpty,
		"no drift if unset: any value":     schema.Chosen,
		"no drift if unset: `a`, `b`":      schema.ChosenAs("a", "b"),
		"set":                              schema.Set("a"),
		"unordered, by `a`":                schema.Keyed("a"),
		"joined over `a`":                  schema.Joined("a"),
		"default `7`":                      schema.Default("7"),
		"in lower case":                    schema.Spelled("in lower case", nil),
		"by its target":                    schema.Rewritten("by its target", nil),
	} {
		testutil.Equal(t, effect.Name, want)
	}
}

func TestChosenAsTakesEachListedValueAndNoOther(t *testing.T) {
	model := tinyModel(schema.Fields{"name": schema.Text}, schema.Rule{Fields: "name", Is: schema.ChosenAs("one", "two")})
	for live, want := range map[string]string{"one": "one", "two": "two", "One": "", "twofold": ""} {
		testutil.Equal(t, bind(model, `{}`).Fill(bind(model, "name: "+live)).Str("name"), want)
	}
}

func TestMatchedLeavesTheDeclaredListAlone(t *testing.T) {
	list := schema.List(schema.Text)
	matched := list.Matched(func(*schema.Pairing) []schema.Match { return []schema.Match{{Label: "mine"}} })
	entry := schema.Text.Build(doc.Text("a"))
	testutil.Equal(t, []string{matched.Label(entry), list.Label(entry)}, []string{"mine", ""})
}
