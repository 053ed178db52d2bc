package schema_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func canonicalFormsModel() *schema.Model {
	team := schema.Object(schema.Fields{"sport town note": schema.Text, "players": schema.Texts})
	lowerCase := schema.Spelled("lower case", func(text string, s *option.Settings) string {
		if s.KeepExpressions {
			return text
		}
		return strings.ToLower(text)
	})
	townAsSport := schema.Rewritten("a town stands for a sport", func(entry schema.Value) schema.Value {
		if !entry.Has("town") {
			return entry
		}
		return entry.Without("town").With("sport", doc.Text(entry.Str("town")))
	})
	return tinyModel(schema.Fields{
		"name etag note mail": schema.Text, "size": schema.Int, "wait": schema.Duration,
		"tags steps sent": schema.Texts, "labels": schema.TextMap,
		"door hall": team, "plain sorted keyed joined rewritten": schema.List(team),
	},
		schema.Rule{Fields: "etag", Is: schema.Ignored},
		schema.Rule{In: ". door hall joined", Fields: "note", Is: schema.Descriptive},
		schema.Rule{Fields: "size", Is: schema.Default("9")},
		schema.Rule{Fields: "mail", Is: schema.Default(`"nobody"`)},
		schema.Rule{Fields: "mail tags", Is: lowerCase},
		schema.Rule{In: "rewritten keyed", Fields: "sport", Is: lowerCase},
		schema.Rule{Fields: "door", Is: schema.Present},
		schema.Rule{Fields: "sent", Is: schema.SentEmpty},
		schema.Rule{In: "labels", Fields: "stamp", Is: schema.Ignored},
		schema.Rule{In: "labels", Fields: "tier", Is: schema.Default(`"free"`)},
		schema.Rule{Fields: "tags plain", Is: schema.Set()},
		schema.Rule{Fields: "sorted", Is: schema.Set("town", "sport")},
		schema.Rule{Fields: "keyed", Is: schema.Keyed("sport")},
		schema.Rule{In: "joined", Fields: "players", Is: schema.Set()},
		schema.Rule{Fields: "joined", Is: schema.Set("sport")},
		schema.Rule{Fields: "joined", Is: schema.Joined("players")},
		schema.Rule{Fields: "rewritten", Is: townAsSport},
	)
}

func TestTheCanonicalFormSetsAsideOnlyWhatTheRulesAllow(t *testing.T) {
	model := canonicalFormsModel()
	noDescriptions, noUnknown := &option.Settings{IgnoreDescriptions: true}, &option.Settings{IgnoreUnknownFields: true}
	for _, c := range []struct {
		name       string
		settings   *option.Settings
		text, want string
	}{
		{"an ignored field goes, and its neighbours stay", nil, `{"door":{},"etag":"e","future":0,"note":"n"}`, `{"door":{},"future":0,"note":"n"}`},
		{"descriptions go on request, with what they leave empty", noDescriptions, `{"note":"n","door":{"note":"n"},"hall":{"note":"n"},"future":0}`, `{"door":{},"future":0}`},
		{"unknown fields go on request, but no key of a map", noUnknown, `{"future":1,"hall":{"future":1},"labels":{"a":""},"note":"n"}`, `{"labels":{"a":""},"note":"n"}`},
		{"a default goes in any spelling", nil, `{"size":9,"mail":"Nobody"}`, `{}`},
		{"another value stays", nil, `{"size":90,"mail":"Somebody"}`, `{"mail":"somebody","size":90}`},
		{"a spelling sees the settings", &option.Settings{KeepExpressions: true}, `{"mail":"A"}`, `{"mail":"A"}`},
		{"what is only sent empty goes", nil, `{"sent":[]}`, `{}`},
		{"rules reach the keys of a map", nil, `{"labels":{"stamp":"1","tier":"free"}}`, `{}`},
		{"an empty value in a map counts, with or without a rule", nil, `{"labels":{"a":"","tier":""}}`, `{"labels":{"a":"","tier":""}}`},
		{"text that looks like a duration stays", nil, `{"name":"1.50s"}`, `{"name":"1.50s"}`},
		{"a sequence keeps its order, repeats and empty entries", nil, `{"steps":["b","","b"]}`, `{"steps":["b","","b"]}`},
		{"a set is sorted after it is respelled", nil, `{"tags":["C","a","B","b",""]}`, `{"tags":["","a","b","c"]}`},
		{"a set loses its repeats", nil, `{"plain":[{"town":"a"},{},{"town":"a"},{"town":"a"}]}`, `{"plain":[{},{"town":"a"}]}`},
		{"a field with an empty name counts like any other", nil, `{"plain":[{"":[2]},{"":[1]},{"":[2]}]}`, `{"plain":[{"":[1]},{"":[2]}]}`},
		{
			"a set is sorted by each named field, and then by the rest", nil,
			`{"sorted":[{"town":"b"},{"note":"1","sport":"b","town":"a"},{"note":"3","sport":"a","town":"a"},{"note":"2","sport":"a","town":"a"}]}`,
			`{"sorted":[{"note":"2","sport":"a","town":"a"},{"note":"3","sport":"a","town":"a"},{"note":"1","sport":"b","town":"a"},{"town":"b"}]}`,
		},
		{
			"entries with one key keep their order and repeats", nil,
			`{"keyed":[{"sport":"b","town":"2"},{"sport":"a"},{"sport":"B","town":"1"},{"sport":"a"}]}`,
			`{"keyed":[{"sport":"a"},{"sport":"a"},{"sport":"b","town":"2"},{"sport":"b","town":"1"}]}`,
		},
		{"keys are sorted though nothing else changes", nil, `{"keyed":[{"sport":"b"},{"sport":"a"}]}`, `{"keyed":[{"sport":"a"},{"sport":"b"}]}`},
		{
			"entries that differ only in the inner set are joined", nil,
			`{"joined":[{"players":["a","c"]},{"players":["b","c"]},{},{"players":["d"],"town":"t"},{"players":["e"],"sport":"s"}]}`,
			`{"joined":[{"players":["a","b","c"]},{"players":["d"],"town":"t"},{"players":["e"],"sport":"s"}]}`,
		},
		{"any number of them", nil, `{"joined":[{"players":["e"]},{"players":["d"]},{"players":["c"]},{"players":["b"]},{"players":["a"]}]}`, `{"joined":[{"players":["a","b","c","d","e"]}]}`},
		{"entries are joined once their descriptions are gone", noDescriptions, `{"joined":[{"note":"1","players":["b"]},{"note":"2","players":["a"]},{"note":"3"}]}`, `{"joined":[{"players":["a","b"]}]}`},
		{"a first entry without the inner set goes", nil, `{"joined":[{"sport":"a"},{"players":["x"],"sport":"b"}]}`, `{"joined":[{"players":["x"],"sport":"b"}]}`},
		{"a last entry without the inner set goes", nil, `{"joined":[{"players":["x"],"sport":"a"},{"sport":"b"}]}`, `{"joined":[{"players":["x"],"sport":"a"}]}`},
		{"a set of such entries goes", nil, `{"joined":[{"sport":"a"},{"sport":"a"}]}`, `{}`},
		{"an unknown field may be the inner set misspelt", nil, `{"joined":[{"playres":["x"]},{"playres":["x"]}]}`, `{"joined":[{"playres":["x"]}]}`},
		{"an entry with an unknown field is rewritten too", nil, `{"rewritten":[{"future":1,"town":"b"}]}`, `{"rewritten":[{"future":1,"sport":"b"}]}`},
		{"an entry is rewritten before the rules for its fields", nil, `{"rewritten":[{"town":"B"},{"sport":"A"}]}`, `{"rewritten":[{"sport":"b"},{"sport":"a"}]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			value := bind(model, c.text)
			wire := string(value.JSON())
			canonical := value.Canonical(c.settings)
			testutil.Equal(t, string(canonical.JSON()), c.want)
			testutil.Equal(t, string(value.JSON()), wire)
			testutil.Equal(t, string(canonical.Canonical(c.settings).JSON()), c.want)
		})
	}
}

func TestATextThatIsSpelledAsNothingIsAbsent(t *testing.T) {
	trimmed := schema.Spelled("trimmed", func(text string, _ *option.Settings) string { return strings.TrimSpace(text) })
	model := tinyModel(schema.Fields{"name": schema.Text}, schema.Rule{Fields: "name", Is: trimmed})
	testutil.Equal(t, string(bind(model, `{"name":" "}`).Canonical(nil).JSON()), `{}`)
}

func TestAValueThatIsCanonicalAlreadyIsNotCopied(t *testing.T) {
	value := bind(canonicalFormsModel(), `{"wait":"1.5s","tags":["a","b"],"labels":{"a":""},"future":1,"steps":["b","a"],
		"keyed":[{"sport":"a"},{"sport":"a"}],"joined":[{"players":["a"]},{"players":["b"],"sport":"s"}]}`)
	testutil.Equal(t, value.Canonical(nil).Value == value, true)
}

func TestAnAbsentValueStaysAbsentAndKeepsItsType(t *testing.T) {
	absent := bind(club, `{}`).Get("hall")
	testutil.Equal(t, absent.Canonical(nil).Value == absent, true)
}

func TestDurationsAreComparedWithoutPadding(t *testing.T) {
	for wait, want := range map[string]string{
		"1.500s": "1.5s", "10.000s": "10s", "0.0s": "0s", "1234567.890s": "1234567.89s", "10s": "10s", "1.05s": "1.05s",
		"0.000000010s": "0.00000001s", ".50s": ".5s", "100s": "100s",
		// What is no padded duration stays as it is.
		"1.x0s": "1.x0s", "x.10s": "x.10s", "1.50": "1.50", "1.s": "1.s", "1.2.30s": "1.2.30s", "1.0s0s": "1.0s0s", "1.50ss": "1.50ss",
	} {
		testutil.Equal(t, bind(club, "wait: '"+wait+"'").Canonical(nil).Str("wait"), want)
	}
}

func TestAFingerprintIsTheFirstHalfOfASHA256(t *testing.T) {
	// The hash of "abc" is a test vector of FIPS 180.
	testutil.Equal(t, schema.Fingerprint([]byte("abc")), "v1-ba7816bf8f01cfea414140de5dae2223")
	testutil.Equal(t, schema.ShortHash([]byte("abc")), "ba7816bf")
}

func TestAnUnknownFieldDeepInAJoinedEntryIsNeverHidden(t *testing.T) {
	entry := schema.Object(schema.Fields{"members": schema.Texts, "when": schema.Object(schema.Fields{"title": schema.Text})})
	model := tinyModel(schema.Fields{"grants": schema.List(entry)},
		schema.Rule{In: ". grants", Fields: "grants members", Is: schema.Set()},
		schema.Rule{Fields: "grants", Is: schema.Joined("members")},
	)
	for _, entry := range []string{`{"when":{"future":1}}`, `{"members":["a"],"when":{"future":1}}`} {
		testutil.Equal(t, bind(model, `{}`).Changes("", bind(model, `{"grants":[`+entry+`]}`), nil).String(), "+ grants: "+entry)
	}
}
