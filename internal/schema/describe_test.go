package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestADescriptionSaysWhatAppliesToOneType(t *testing.T) {
	entry := schema.Object(schema.Fields{"key name": schema.Text, "inner": schema.Texts})
	ruled := func(typ *schema.Type, effects ...schema.Effect) *schema.Type {
		var rules []schema.Rule
		for _, effect := range effects {
			rules = append(rules, schema.Rule{Fields: "field", Is: effect})
		}
		return tinyModel(schema.Fields{"field": typ}, rules...).At("field")
	}
	withInnerSet := tinyModel(schema.Fields{"field": schema.List(entry)}, schema.Rule{In: "field", Fields: "inner", Is: schema.Set()}).At("field")
	for _, c := range []struct {
		typ  *schema.Type
		want schema.Description
	}{
		{schema.Any, schema.Description{Kind: "any"}},
		{schema.Text, schema.Description{Kind: "text"}},
		{schema.Int, schema.Description{Kind: "int32"}},
		{schema.Int64, schema.Description{Kind: "int64"}},
		{schema.Float, schema.Description{Kind: "float"}},
		{schema.Bool, schema.Description{Kind: "bool"}},
		{schema.Duration, schema.Description{Kind: "duration"}},
		{schema.TextMap, schema.Description{Kind: "map"}},
		{schema.Enum("A"), schema.Description{Kind: "enum", Numbered: true}},
		{schema.NamedEnum("A"), schema.Description{Kind: "enum"}},
		{entry.IgnoringOthers(), schema.Description{Kind: "object", IgnoresOthers: true}},
		{entry.Verbatim(), schema.Description{Kind: "object", Verbatim: true}},
		{entry.Verbatim().At("inner").Elem(), schema.Description{Kind: "text", Verbatim: true}},
		{entry, schema.Description{Kind: "object"}},
		{ruled(schema.Text, schema.Ignored), schema.Description{Kind: "text", Ignored: true}},
		{ruled(schema.Text, schema.Descriptive), schema.Description{Kind: "text", Descriptive: true}},
		{ruled(schema.Text, schema.Present), schema.Description{Kind: "text", Present: true}},
		{ruled(schema.Text, schema.SentEmpty), schema.Description{Kind: "text", SentEmpty: true}},
		{ruled(schema.Texts, schema.Spelled("folded", nil)).Elem(), schema.Description{Kind: "text", Spelled: "folded"}},
		{ruled(entry, schema.Default(`{"name":"n","key":""}`)), schema.Description{Kind: "object", Default: []byte(`{"key":"","name":"n"}`)}},
		{ruled(schema.List(entry), schema.Keyed("key")), schema.Description{Kind: "list", Keyed: true, SortBy: []string{"key"}}},
		{ruled(withInnerSet, schema.Set("name", "key"), schema.Joined("inner")), schema.Description{Kind: "list", Set: true, SortBy: []string{"name", "key"}, Joined: "inner"}},
		{(&schema.Model{Type: entry}).SetOf("name"), schema.Description{Kind: "list", Set: true, SortBy: []string{"name"}}},
	} {
		testutil.Equal(t, c.typ.Describe(), c.want)
	}
}

func TestASpellingKeyIsTheTextItselfUnlessARuleSaysOtherwise(t *testing.T) {
	model := canonicalFormsModel()
	testutil.Equal(t, model.At("mail").SpellingKey("Ana"), "ana")
	testutil.Equal(t, model.At("name").SpellingKey("Ana"), "Ana")
}
