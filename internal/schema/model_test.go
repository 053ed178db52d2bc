package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestBindAllBindsEachDocumentOrNone(t *testing.T) {
	var got []string
	for _, value := range testutil.Must(club.BindAll(fileOfText(`[{"name":"b"},{"max_size":"1"},{}]`))) {
		got = append(got, string(value.JSON()))
	}
	testutil.Equal(t, got, []string{`{"name":"b"}`, `{"maxSize":1}`, `{}`})
	for text, cause := range map[string]error{`[{"name":"b"},{"name":1}]`: gcpcanon.ErrWrongType, `[{"name":"b"},null]`: gcpcanon.ErrNullEntry} {
		values, err := club.BindAll(fileOfText(text))
		testutil.Fails(t, err, cause)
		testutil.Equal(t, len(values), 0)
	}
}

func TestADocumentLeavesTheKeyOfItsEnvelopeBehind(t *testing.T) {
	model := tinyModel(schema.Fields{"bindings": schema.Texts})
	model.Kind = detect.IAM
	value := bind(model, `{"policy":{"bindings":["a"]}}`)
	testutil.Equal(t, []string{value.Key(), string(value.JSON())}, []string{"", `{"bindings":["a"]}`})
}

func TestADocumentNeedsAKeyThatIsNearlyAField(t *testing.T) {
	model := tinyModel(schema.Fields{"name title": schema.Text})
	for text, want := range map[string]bool{
		`{}`: true, `{"name":"n"}`: true, `{"future":1,"title":"t"}`: true, `{"future":1,"titel":"t"}`: true, `{"future":"name"}`: false,
	} {
		_, err := model.BindOne(fileOfText(text))
		testutil.Equal(t, err == nil, want)
	}
}

func TestAValueReadsBackIfBothItsShapeAndItsKindTakeIt(t *testing.T) {
	for text, want := range map[string]bool{
		`{"etag":"e","name":"n"}`:            true,
		`{"etag":"e","future":1,"later":2}`:  false,
		`{"etag":"e","future":1}`:            false,
		`{"etag":"e","name":"projects/one"}`: false,
	} {
		file := fileOfText(text)
		value := testutil.Must(club.Bind(detect.Document{Root: &file.Roots[0]}))
		testutil.Equal(t, club.ReadsBack(value.Without("etag")), want)
	}
}

func TestTheMarkIsWrittenOnlyWhereADocumentCouldPassForAnother(t *testing.T) {
	model := tinyModel(schema.Fields{"name description": schema.Text, "useExplicitDryRunSpec": schema.Bool})
	model.Kind, model.Mark = detect.Perimeter, doc.False().As("useExplicitDryRunSpec")
	var values []schema.Value
	var wants []string
	for _, c := range []struct{ text, want string }{
		{`{"description":"d"}`, `{"description":"d"}`},
		{`{"name":"accessPolicies/1/servicePerimeters/p"}`, `{"name":"accessPolicies/1/servicePerimeters/p"}`},
		{`{"name":"projects/p"}`, `{"name":"projects/p","useExplicitDryRunSpec":false}`},
		{`{"description":"d","future":1,"zone":2}`, `{"description":"d","future":1,"useExplicitDryRunSpec":false,"zone":2}`},
		{`{"future":1,"useExplicitDryRunSpec":true}`, `{"future":1,"useExplicitDryRunSpec":true}`},
	} {
		// The object gets spare room, in which a careless insertion would move its fields.
		file := fileOfText(c.text)
		value := testutil.Must(model.Bind(detect.Document{Root: &file.Roots[0]}))
		value.Raw().Kids = slices.Grow(value.Raw().Kids, 1)
		testutil.Equal(t, string(model.JSON(value)), c.want)
		testutil.Equal(t, string(value.JSON()), c.text)
		testutil.Equal(t, string(bind(model, c.want).JSON()), c.text)
		values, wants = append(values, value), append(wants, c.want)
	}
	list := schema.List(model.Type).ListOf(values)
	testutil.Equal(t, string(model.ListJSON(list)), "["+strings.Join(wants, ",")+"]")

	model.Mark = doc.False().As("typo")
	testutil.Panics(t, `no field "typo"`, func() { model.JSON(values[0]) })
}

func TestCanonicalJSONFollowsTheOptionsAndHasTheMark(t *testing.T) {
	model := &schema.Model{Type: club.Type, Kind: club.Kind, Mark: doc.False().As("open")}
	value := bind(model, `{"etag":"e","future":1,"name":"n","note":"n","steps":["a"]}`)
	ignoreSteps := func(s *option.Settings) { s.Paths = []option.Path{{{Name: "steps"}}} }
	opts := []gcpcanon.Option{gcpcanon.IgnoreDescriptions(), ignoreSteps}
	testutil.Equal(t, string(model.CanonicalJSON(value, opts)), `{"future":1,"name":"n","open":false}`)
}

func TestAKindThatNamesAnotherCallsForTheMark(t *testing.T) {
	model := tinyModel(schema.Fields{"kind": schema.Text, "useExplicitDryRunSpec": schema.Bool})
	model.Kind, model.Mark = detect.Perimeter, doc.False().As("useExplicitDryRunSpec")
	value := model.Build(doc.ObjectOf(doc.Text("compute#disk").As("kind")))
	testutil.Equal(t, string(model.JSON(value)), `{"kind":"compute#disk","useExplicitDryRunSpec":false}`)
}

func TestAFingerprintHasTheMarkOnlyBesideAnUnknownFieldThatCounts(t *testing.T) {
	model := &schema.Model{Type: depot.Type, Kind: detect.Perimeter, Mark: doc.False().As("open")}
	for _, c := range []struct {
		name, fields string
		opts         []gcpcanon.Option
		hashed       string
	}{
		{"the canonical form", "etag: e, tags: [B, a]", nil, "tags: [a, b]"},
		{"without what is set aside", "maxSize: 1, note: a", depotIgnoring("note"), "maxSize: 1"},
		{"an odd name", "name: projects/p", nil, "name: projects/p"},
		{"an unknown field", "future: 1, tags: [a]", nil, "future: 1, open: false, tags: [a]"},
		{"an unknown field beside the marked one", "future: 1, open: true", nil, "future: 1, open: true"},
		{"an unknown field that is set aside", "future: 1, note: a", []gcpcanon.Option{gcpcanon.IgnoreUnknownFields()}, "note: a"},
		{"an unknown field further down", "yard: {future: 1}", nil, "yard: {future: 1}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			value := testutil.Must(model.Bind(detect.Document{Root: &depotFile("{" + c.fields + "}").Roots[0]}))
			testutil.Equal(t, model.Fingerprint(value, c.opts), schema.Fingerprint([]byte(depotJSON("{"+c.hashed+"}"))))
		})
	}
}

func TestRebindForgetsTheFirstShapeAndLeavesItsValueAlone(t *testing.T) {
	value := bind(club, "name: 010\ndoor: {key: k}")
	rebound := testutil.Must(tinyModel(schema.Fields{"name": schema.Int}).Rebind(value))
	// The name has become text, so it is not read as YAML's octal.
	testutil.Equal(t, string(rebound.JSON()), `{"door":{"key":"k"},"name":10}`)
	testutil.Equal(t, rebound.Find("door").Str("key"), "k")
	testutil.Equal(t, len(rebound.Find("door").Items()), 1)
	testutil.Equal(t, len(rebound.UnknownFields()), 1)
	testutil.Equal(t, string(value.JSON()), `{"door":{"key":"k"},"name":"010"}`)
}
