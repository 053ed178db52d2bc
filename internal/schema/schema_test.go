package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestBindingSpellsValuesAsTheAPIDoes(t *testing.T) {
	for text, want := range map[string]string{
		`{"max_size":"010","serial":7,"share":"0.50","wait":90}`:            `{"maxSize":10,"serial":"7","share":0.5,"wait":"90s"}`,
		"maxSize: 010\nopen: Yes\nname: 1.10\nfuture: [0x10, 1.10]":         `{"future":[16,1.10],"maxSize":8,"name":"1.10","open":true}`,
		"maxSize: '010'\nfuture: ['0x10']":                                  `{"future":["0x10"],"maxSize":10}`,
		`{"tier":1,"open":false,"maxSize":"","steps":[],"note":null}`:       `{"tier":"GOLD"}`,
		`{"tier":2,"door":[null],"hall":[]}`:                                `{"door":{},"tier":2}`,
		`{"tier":0,"hall":[{"code":"1"}],"labels":{"b_c":"","a":"1"}}`:      `{"hall":{"code":"1"},"labels":{"a":"1","b_c":""}}`,
		`{"steps":["b","a"],"teams":[{"sport":"b"},{"players":["b","a"]}]}`: `{"steps":["b","a"],"teams":[{"players":["a","b"]},{"sport":"b"}]}`,
	} {
		testutil.Equal(t, string(bind(club, text).JSON()), want)
	}
	const asWritten = `{"open":false,"teams":[{"sport":"b"},{"players":["b","a"]}]}`
	testutil.Equal(t, string(bind(verbatimClub, asWritten).JSON()), asWritten)
}

func TestBindingRefusesWhatDoesNotFit(t *testing.T) {
	for text, cause := range map[string]error{
		`{"maxSize":1.5}`: gcpcanon.ErrWrongType, `{"share":"NaN"}`: gcpcanon.ErrWrongType, `{"open":"true"}`: gcpcanon.ErrWrongType,
		`{"tier":true}`: gcpcanon.ErrWrongType, `{"door":[{},{}]}`: gcpcanon.ErrWrongType, `{"labels":[]}`: gcpcanon.ErrWrongType,
		`{"labels":{"a":null}}`: gcpcanon.ErrNullEntry, `{"teams":[null]}`: gcpcanon.ErrNullEntry,
		`{"maxSize":1,"max_size":1}`: gcpcanon.ErrDuplicateKey, `{"MaxSize":1}`: gcpcanon.ErrSyntax, `{"unrelated":1}`: gcpcanon.ErrWrongKind,
	} {
		testutil.Fails(t, testutil.ErrorOf(club.BindOne(testutil.Must(doc.Read([]byte(text))))), cause)
	}
}

func TestDurationsAreComparedWithoutPadding(t *testing.T) {
	for wait, want := range map[string]string{"1.500s": "1.5s", "10.000s": "10s", "10s": "10s", "1.05s": "1.05s", "1.x0s": "1.x0s"} {
		testutil.Equal(t, bind(club, "wait: "+wait).Canonical(nil).Str("wait"), want)
	}
}

func TestASlipInAFieldNamePanicsEvenWhereTheDocumentIsEmpty(t *testing.T) {
	empty := club.View(schema.Tree{})
	edit := func(change func(schema.Value)) func() { return func() { empty.Edit(change) } }
	for _, slip := range []func(){
		func() { empty.Get("door", "typo") },
		func() { empty.Has("typo") },
		func() { empty.Without("typo") },
		func() { empty.With("typo", doc.True()) },
		func() { empty.With("door", doc.ObjectOf(doc.True().As("typo"))) },
		func() { empty.At("").Field("typo") },
		func() { club.At("teams", "typo") },
		func() { club.Evaluating("teams.typo") },
		func() { club.Evaluating("tier=typo") },
		func() { club.Evaluating("name").At("typo") },
		func() { testutil.Must(empty.Canonical(nil).Mask(empty.Canonical(nil), "typo")) },
		edit(func(draft schema.Value) { draft.Ensure("typo") }),
		edit(func(draft schema.Value) { draft.Get("door").Delete("typo") }),
		edit(func(draft schema.Value) { draft.Append("vars", doc.ObjectOf(doc.True().As("typo"))) }),
	} {
		testutil.Panics(t, `"typo"`, slip)
	}
	testutil.Panics(t, "not a scalar", func() { empty.Str("teams") })
	testutil.Panics(t, "no entries", func() { empty.Items("name") })
	testutil.Panics(t, "another shape", func() { empty.WithValue("teams", empty.Get("vars")) })
	testutil.Panics(t, "outside Edit", func() { empty.Delete("name") })
	testutil.Panics(t, "must name each field", func() { club.Evaluating("teams") })
	testutil.Panics(t, "must name each field", func() { club.Evaluating("tier") })
	testutil.Panics(t, "declared twice", func() { schema.Object(schema.Fields{"a b": schema.Text, "a": schema.Text}) })
}

func TestEveryWordOfARuleMustHaveAnEffect(t *testing.T) {
	shapes := []schema.Shape{{Names: "full all", Type: clubShape()}, {Names: "bare all", Type: schema.Object(schema.Fields{"name": schema.Text})}}
	apply := func(rule schema.Rule) []*schema.Type {
		rule.Why = "It is a test."
		return schema.Apply([]schema.Rule{rule}, shapes...)
	}
	for mention, rule := range map[string]schema.Rule{
		`field "typo"`:     {For: "all", Fields: "name typo", Is: schema.Ignored},
		`path "*.typo"`:    {For: "full", In: "door *.typo", Fields: "code", Is: schema.Ignored},
		`path "*.oor"`:     {For: "full", In: "*.oor", Fields: "code", Is: schema.Ignored},
		`shape "bare all"`: {For: "all", Fields: "etag", Is: schema.Ignored},
		`named "typo"`:     {For: "typo", Fields: "name", Is: schema.Ignored},
		"and For":          {Fields: "name", Is: schema.Ignored},
		"only a list":      {For: "all", Fields: "name", Is: schema.Set()},
		`no field "typo"`:  {For: "full", Fields: "vars", Is: schema.Keyed("typo")},
		"only sets":        {For: "full", Fields: "teams", Is: schema.Joined("players")},
		"only text":        {For: "full", Fields: "open", Is: schema.Spelled("", nil)},
	} {
		testutil.Panics(t, mention, func() { apply(rule) })
	}
	// A rule reaches only its own shapes and places, though they share their types.
	ruled := apply(schema.Rule{For: "full", In: ". door", Fields: "name code", Is: schema.Ignored})
	var ignored []bool
	for _, typ := range []*schema.Type{ruled[0].At("name"), ruled[0].At("door", "code"), ruled[0].At("hall", "code"), ruled[1].At("name"), schema.Text} {
		ignored = append(ignored, typ.Describe().Ignored)
	}
	testutil.Equal(t, ignored, []bool{true, true, false, false, false})
}

func TestAProverSkipsWhatItDoesNotList(t *testing.T) {
	evaluated := club.Evaluating("teams.players", "tier=GOLD")
	for text, want := range map[string][]string{
		`{"etag":"e","note":"n","tier":"GOLD","teams":[{"players":["a"],"note":"n"}]}`: nil,
		`{"tier":"IRON","name":"n"}`:                {"name", "tier"},
		`{"teams":[{"sport":"s","future":{}}]}`:     {`teams["s"].future`, `teams["s"].sport`},
		`{"door":{},"steps":["a"],"tier":"SILVER"}`: {"door", "steps", "tier"},
	} {
		var got []string
		for _, place := range evaluated.Skipped(bind(club, text).At("")) {
			got = append(got, place.Path)
		}
		testutil.Equal(t, got, want)
		testutil.Equal(t, evaluated.Skips(bind(club, text)), want != nil)
	}
}

func TestAnEditLeavesItsValueAloneAndEndsInWireOrder(t *testing.T) {
	const before = `{"door":{"code":"1"},"teams":[{"players":["b"],"sport":"b"}]}`
	value := bind(club, before)
	edited := value.Edit(func(draft schema.Value) {
		draft.Items("teams")[0].Append("players", doc.Text("a"))
		draft.Append("teams", doc.ObjectOf(doc.Text("a").As("sport")))
		draft.Put("hall", value.Get("door"))
		draft.Get("hall", "code").SetText("\xff")
		draft.SetTextAt([]string{"door"}, "code", "")
	})
	testutil.Equal(t, string(edited.JSON()), `{"door":{},"hall":{"code":"`+"\ufffd"+`"},"teams":[{"sport":"a"},{"players":["a","b"],"sport":"b"}]}`)
	testutil.Equal(t, string(value.With("name", doc.Text("n")).With("teams", doc.ListOf()).JSON()), `{"door":{"code":"1"},"name":"n"}`)
	testutil.Equal(t, string(value.JSON()), before)
}

func TestFillTakesOnlyWhatTheServerChose(t *testing.T) {
	const live = `{"door":{"code":"0000"},"hall":{"code":"0000","key":"k"},"name":"live","note":"n","open":true}`
	for desired, want := range map[string]string{
		`{}`:                                  `{"hall":{"code":"0000"},"name":"live","open":true}`,
		`{"door":{},"name":"","open":false}`:  `{"door":{"code":"0000"},"hall":{"code":"0000"},"name":"live","open":false}`,
		`{"hall":{"code":"1"},"name":"mine"}`: `{"hall":{"code":"1"},"name":"mine","open":true}`,
	} {
		testutil.Equal(t, string(bind(verbatimClub, desired).Fill(bind(verbatimClub, live)).JSON()), want)
	}
	testutil.Equal(t, string(bind(club, `{}`).Fill(bind(club, `{"hall":{"code":"1"}}`)).JSON()), `{}`)
}

func TestFillPairsEntriesByPositionOnlyInListsOfOneLength(t *testing.T) {
	shape := schema.Object(schema.Fields{"boxes": schema.List(schema.Object(schema.Fields{"image name": schema.Text}))})
	model := &schema.Model{Kind: club.Kind, Type: shape.Ruled([]schema.Rule{{In: "boxes", Fields: "name", Is: schema.Chosen, Why: "It is a test."}})}
	for live, want := range map[string]string{
		"boxes: [{image: a, name: one}]":                        "one",
		"boxes: [{image: b, name: two}, {image: a, name: one}]": "",
	} {
		testutil.Equal(t, bind(model, "boxes: [{image: a}]").Fill(bind(model, live)).Items("boxes")[0].Str("name"), want)
	}
}

func TestKeepUnknownKeepsWhatAWholeListWouldErase(t *testing.T) {
	live := bind(club, `{"future":1,"vars":[{"key":"a","x":1},{"key":"b","x":2,"y":2},{"key":"gone","x":3}]}`)
	kept := bind(club, `{"vars":[{"key":"b","y":"mine"},{"key":"new"},{"key":"a"}]}`).KeepUnknown(live)
	testutil.Equal(t, string(kept.JSON()), `{"vars":[{"key":"b","x":2,"y":"mine"},{"key":"new"},{"key":"a","x":1}]}`)
}

func TestADiffOfAJoinedSetHidesNoUnknownField(t *testing.T) {
	added := bind(club, `{"teams":[{"sport":"a","players":["x"]},{"sport":"b","players":["y"],"future":1}]}`)
	testutil.Equal(t, bind(club, `{}`).Changes("", added, nil).String(),
		`+ teams["a"].players: "x"`+"\n"+`+ teams["b"]: {"future":1,"players":["y"],"sport":"b"}`)
}

func TestAMaskNeverClearsOrMisnamesAnUnknownField(t *testing.T) {
	mask := func(old, new string, whole ...string) ([]string, error) {
		return bind(club, old).Canonical(nil).Mask(bind(club, new).Canonical(nil), whole...)
	}
	testutil.Equal(t, testutil.Must(mask(`{"name":"n","future":1}`, `{"hall":{"key":"k"},"door":{},"newer":1}`)), []string{"door", "hall.key", "name", "newer"})
	testutil.Equal(t, testutil.Must(mask(`{}`, `{"hall":{"key":"k"}}`, "hall")), []string{"hall"})
	testutil.Fails(t, testutil.ErrorOf(mask(`{}`, `{"name":"n","x,teams":1}`)), gcpcanon.ErrInvalid)
}

func TestRebindForgetsTheFirstShape(t *testing.T) {
	other := &schema.Model{Kind: club.Kind, Type: schema.Object(schema.Fields{"name": schema.Text})}
	rebound := testutil.Must(other.Rebind(bind(club, `{"name":"n","door":{"key":"k"}}`)))
	testutil.Equal(t, rebound.Find("door").Str("key"), "k")
	testutil.Equal(t, len(rebound.Find("door").Items()), 1)
}
