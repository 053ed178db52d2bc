package schema_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

// A club is a made-up kind that has every type and every effect.
func clubShape() *schema.Type {
	return schema.Object(schema.Fields{
		"name etag note": schema.Text,
		"maxSize":        schema.Int,
		"serial":         schema.Int64,
		"share":          schema.Float,
		"open":           schema.Bool,
		"wait":           schema.Duration,
		"tier":           schema.Enum("NO_TIER", "GOLD", "", "IRON"),
		"steps":          schema.Texts,
		"labels":         schema.TextMap,
		"door hall":      schema.Object(schema.Fields{"code key": schema.Text}),
		"teams":          schema.List(schema.Object(schema.Fields{"sport note": schema.Text, "players": schema.Texts})),
		"vars":           schema.List(schema.Object(schema.Fields{"key value": schema.Text})),
	})
}

func clubRules() []schema.Rule {
	rules := []schema.Rule{
		{Fields: "etag", Is: schema.Ignored},
		{In: "labels", Fields: "stamp", Is: schema.Ignored},
		{In: ". teams", Fields: "note", Is: schema.Descriptive},
		{Fields: "maxSize", Is: schema.Default("9")},
		{Fields: "door", Is: schema.Present},
		{Fields: "teams", Is: schema.Set("sport")},
		{Fields: "teams", Is: schema.Joined("players")},
		{In: "teams", Fields: "players", Is: schema.Set()},
		{In: "teams", Fields: "players", Is: schema.Spelled("lower case", func(text string, _ *option.Settings) string { return strings.ToLower(text) })},
		{Fields: "vars", Is: schema.Keyed("key")},
		{Fields: "name open", Is: schema.Chosen},
		{In: "door hall", Fields: "code", Is: schema.ChosenAs("0000")},
	}
	for i := range rules {
		rules[i].Why = "It is a test."
	}
	return rules
}

var (
	club         = &schema.Model{Kind: &detect.Kind{Noun: "a club"}, Type: clubShape().Ruled(clubRules())}
	verbatimClub = &schema.Model{Kind: club.Kind, Type: clubShape().Verbatim().Ruled(clubRules())}
)

func bind(model *schema.Model, text string) schema.Value {
	return testutil.Must(model.BindOne(testutil.Must(doc.Read([]byte(text)))))
}

type object = map[string]any

func encode(value any) string { return string(testutil.Must(json.Marshal(value))) }

// drawClub chooses among so few values that two clubs are often alike in part.
func drawClub(t *rapid.T) object {
	some := func(draw func() any) any {
		list := []any{}
		for range rapid.IntRange(0, 4).Draw(t, "entries") {
			list = append(list, draw())
		}
		return list
	}
	pick := func(choices ...any) any { return rapid.SampledFrom(choices).Draw(t, "choice") }
	sparse := func(o object) object {
		maps.DeleteFunc(o, func(_ string, value any) bool { return value == nil })
		return o
	}
	return sparse(object{
		"name": "club", "etag": pick(nil, "a", "b"), "note": pick(nil, "", "a"), "maxSize": pick(nil, 0, 9, 10), "future": pick(nil, "", []any{2, 1}),
		"door": pick(nil, object{}, object{"code": ""}), "hall": pick(nil, object{}, object{"code": ""}, object{"code": "1"}),
		"labels": pick(nil, object{"stamp": "1"}, object{"a": ""}), "steps": some(func() any { return pick("a", "b") }),
		"vars": some(func() any { return object{"key": pick("a", "b"), "value": pick("1", "2")} }),
		"teams": some(func() any {
			return sparse(object{"sport": pick("a", "b"), "note": pick(nil, nil, "", "a"), "future": pick(nil, nil, nil, 1),
				"players": some(func() any { return pick("ana", "Ana", "Ben", "cy") })})
		}),
	})
}

// slowMeaning is a slow and obvious version of the canonical form, written for this one shape.
// It copies everything, skips nothing, and holds each set in a map.
func slowMeaning(c object, s *option.Settings) string {
	counted := func(o object) object {
		o = maps.Clone(o)
		maps.DeleteFunc(o, func(key string, value any) bool {
			if key == "future" {
				return s.IgnoreUnknownFields
			}
			return key == "note" && s.IgnoreDescriptions || value == "" || value == 0
		})
		return o
	}
	field := func(o any, key string) any {
		holder, _ := o.(object)
		return holder[key]
	}
	list := func(o any, key string) []any {
		entries, _ := field(o, key).([]any)
		return entries
	}
	meaning := counted(c)
	delete(meaning, "etag")
	if c["maxSize"] == 9 {
		delete(meaning, "maxSize")
	}
	meaning["door"], meaning["hall"], meaning["labels"] = c["door"] != nil, field(c["hall"], "code") == "1", field(c["labels"], "a")
	values := map[string][]any{}
	for _, variable := range list(c, "vars") {
		key := encode(field(variable, "key"))
		values[key] = append(values[key], field(variable, "value"))
	}
	grants := map[string]bool{}
	for _, team := range list(c, "teams") {
		rest, _ := team.(object)
		rest = counted(rest)
		delete(rest, "players")
		if rest["future"] != nil {
			grants[encode(rest)] = true
		}
		for _, player := range list(team, "players") {
			grants[encode(rest)+strings.ToLower(encode(player))] = true
		}
	}
	meaning["vars"], meaning["teams"] = values, grants
	return encode(meaning)
}

// drawClubs returns a club, and one that has a field or two of another.
func drawClubs(t *rapid.T) (a, b object) {
	a, other := drawClub(t), drawClub(t)
	b = maps.Clone(a)
	for range rapid.IntRange(1, 2).Draw(t, "changes") {
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(other))).Draw(t, "field")
		b[key] = other[key]
	}
	for _, key := range []string{"teams", "vars"} {
		if entries, _ := b[key].([]any); rapid.Bool().Draw(t, "shuffle") {
			b[key] = append([]any{}, rapid.Permutation(entries).Draw(t, "order")...)
		}
	}
	return a, b
}

func TestEqualityAgreesWithItsSlowTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawClubs(t)
		for _, model := range []*schema.Model{club, verbatimClub} {
			x, y := bind(model, encode(a)), bind(model, encode(b))
			wire := string(x.JSON())
			for _, opts := range [][]gcpcanon.Option{nil, {gcpcanon.IgnoreDescriptions()}, {gcpcanon.IgnoreUnknownFields()}} {
				s := option.Apply(opts)
				want := slowMeaning(a, s) == slowMeaning(b, s)
				testutil.Equal(t, x.Equal(y, opts), want)
				testutil.Equal(t, x.Canonical(s).Same(y.Canonical(s).Value), want)
				// Changes skips the fields that are written alike, and Diff skips nothing.
				testutil.Equal(t, x.Changes("", y, opts), x.Canonical(s).Diff("", y.Canonical(s)))
				testutil.Equal(t, len(x.Changes("", y, opts)) == 0, want)
				canonical := string(model.CanonicalJSON(x, opts))
				testutil.Equal(t, string(model.CanonicalJSON(bind(model, canonical), opts)), canonical)
			}
			testutil.Equal(t, string(x.JSON()), wire)
		}
	})
}

func TestAlignMeansWhatLiveDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prior, live := drawClubs(t)
		aligned := testutil.Must(club.Align(bind(club, encode(live)), testutil.Must(doc.Read([]byte(encode(prior))))))
		testutil.Equal(t, aligned == nil, slowMeaning(prior, new(option.Settings)) == slowMeaning(live, new(option.Settings)))
		if aligned != nil {
			testutil.Equal(t, bind(club, string(aligned.JSON())).Changes("", bind(club, encode(live)), nil), nil)
		}
	})
}

func TestAMaskedWriteGivesTheNewValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawClubs(t)
		old, new := bind(club, encode(a)), bind(club, encode(b))
		mask := testutil.Must(old.Canonical(nil).Mask(new.Canonical(nil)))
		stored := testutil.ApplyPatch(old.JSON(), new.SparseJSON(mask), mask)
		testutil.Equal(t, bind(club, string(stored)).Changes("", new, nil), nil)
	})
}
