package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestEachEditOfADraftChangesOnlyWhatItNames(t *testing.T) {
	source := depotOf("gate: {key: k, future: 1, later: 2}, crates: [{name: c, future: 1}]")
	for _, c := range []struct {
		name, before string
		change       func(draft schema.Value)
		want         string
	}{
		{"Set adds and replaces", "note: a, open: true", func(d schema.Value) {
			d.Set("note", doc.Text("b"))
			d.Set("maxSize", doc.Text("7"))
		}, "maxSize: 7, note: b, open: true"},
		{"Set with no value removes", "grade: LOW, name: a", func(d schema.Value) { d.Set("grade", doc.Text("")) }, "name: a"},
		{"Put copies", "yard: {code: c}", func(d schema.Value) {
			d.Put("yard", source.Get("gate"))
			d.Get("yard", "key").SetText("mine")
		}, "yard: {future: 1, key: mine, later: 2}"},
		{"Put of an absent value removes", "name: a, yard: {code: c}", func(d schema.Value) { d.Put("yard", source.Get("yard")) }, "name: a"},
		{"Ensure keeps what is there", "yard: {key: k}", func(d schema.Value) { d.Ensure("yard", "lock").Set("code", doc.Text("c")) }, "yard: {key: k, lock: {code: c}}"},
		{"PutUnknownFields adds and replaces", "yard: {code: c, future: 0, later: 0, own: 0}", func(d schema.Value) { d.Get("yard").PutUnknownFields(source.Get("gate")) },
			"yard: {code: c, future: 1, later: 2, own: 0}"},
		{"SetTextAt adds the objects on the way", "", func(d schema.Value) { d.SetTextAt([]string{"gate", "lock"}, "code", "c") }, "gate: {lock: {code: c}}"},
		{"a text is set as it is given", "", func(d schema.Value) {
			d.SetTextAt([]string{"labels"}, "a", " A ")
			d.Get("labels").Set("b", doc.Text(""))
		}, "labels: {a: ' A ', b: ''}"},
		{"SetTextAt adds nothing for no text", "", func(d schema.Value) { d.SetTextAt([]string{"gate", "lock"}, "code", "") }, ""},
		{"SetTextAt removes a key for no text", "labels: {a: v, b: v}", func(d schema.Value) { d.SetTextAt([]string{"labels"}, "a", "") }, "labels: {b: v}"},
		{"Append returns the new last entry", "crates: [{name: z}]", func(d schema.Value) {
			d.Append("crates", doc.ObjectOf(doc.Text("a").As("name"))).Set("image", doc.Text("i"))
		}, "crates: [{name: z}, {image: i, name: a}]"},
		{"AppendValue copies, and starts a list", "", func(d schema.Value) { d.AppendValue("crates", source.Items("crates")[0]).Get("name").SetText("mine") },
			"crates: [{future: 1, name: mine}]"},
		{"Delete needs nothing to be there", "etag: e, name: a, note: b", func(d schema.Value) {
			d.Delete("name")
			d.Delete("open")
			d.Get("gate").Delete("key")
		}, "etag: e, note: b"},
		{"DeleteFunc sees entries in order, and may change them", "steps: [a, drop, b, drop, c]", func(d schema.Value) {
			seen := ""
			d.Get("steps").DeleteFunc(func(step schema.Value) bool {
				if step.Str() == "drop" {
					return true
				}
				seen += step.Str()
				step.SetText(seen)
				return false
			})
		}, "steps: [a, ab, abc]"},
		{"DeleteFunc needs no list", "", func(d schema.Value) { d.Get("steps").DeleteFunc(func(schema.Value) bool { return true }) }, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := depotOf(c.before)
			depotHas(t, before.Edit(c.change), c.want)
			testutil.Equal(t, before.JSON(), depotOf(c.before).JSON())
			depotHas(t, source, "crates: [{future: 1, name: c}], gate: {future: 1, key: k, later: 2}")
		})
	}
}

func TestADraftCanBeReadWhileItIsEdited(t *testing.T) {
	depotOf("").Edit(func(draft schema.Value) {
		draft.Set("name", doc.Text("a"))
		draft.Get("name").SetText("b\xff")
		testutil.Equal(t, draft.Str("name"), "b\ufffd")
		testutil.Equal(t, len(draft.UnknownFields()), 0)
	})
}

func TestAnEditKeepsTheLinesOfWhatWasRead(t *testing.T) {
	root := depotOf("name: a,\nnote: b")
	edited := root.Edit(func(draft schema.Value) { draft.Delete("name") })
	testutil.Equal(t, []int32{edited.Raw().Line, edited.Get("note").Raw().Line}, []int32{root.Raw().Line, root.Raw().Line + 1})
}

func TestAnAbsentObjectIsEditedAsAnEmptyOne(t *testing.T) {
	depotHas(t, depotOf("").Get("gate").Edit(func(draft schema.Value) { draft.Set("key", doc.Text("k")) }), "key: k")
}

func TestBuildAndEditFollowTheWireFormOfTheShape(t *testing.T) {
	const fields = "open: false, tags: [b, a]"
	for model, want := range map[*schema.Model]string{depot: "tags: [a, b]", verbatimDepot: fields} {
		depotHas(t, model.Build(depotFile("{" + fields + "}").Roots[0]), want)
		depotHas(t, depotIn(model, "tags: [b]").Edit(func(draft schema.Value) {
			draft.Set("open", doc.False())
			draft.Append("tags", doc.Text("a"))
		}), want)
	}
}

func TestAValueLeavesItsKeyBehind(t *testing.T) {
	testutil.Equal(t, schema.Text.Build(doc.Text("a").As("name")).Key(), "")
	steps := depotOf("name: a").Edit(func(draft schema.Value) { draft.AppendValue("steps", draft.Get("name")) }).Items("steps")
	testutil.Equal(t, steps[0].Key(), "")
	testutil.Equal(t, steps[0].Raw().Field, 0)
}

func TestOnlyADraftCanBeChanged(t *testing.T) {
	root := depotOf("name: a, steps: [a]")
	for name, change := range map[string]func(){
		"Set":                                   func() { root.Set("name", doc.Text("b")) },
		"Ensure":                                func() { root.Ensure("gate") },
		"Append":                                func() { root.Append("steps", doc.Text("b")) },
		"SetText":                               func() { root.Get("name").SetText("b") },
		"PutUnknownFields":                      func() { root.PutUnknownFields(root) },
		"Delete":                                func() { root.Delete("name") },
		"DeleteFunc":                            func() { root.Get("steps").DeleteFunc(func(schema.Value) bool { return true }) },
		"a part that shares the draft's fields": func() { root.Edit(func(draft schema.Value) { draft.Without("steps").Delete("name") }) },
		"after the edit":                        func() { root.Edit(func(schema.Value) {}).Delete("name") },
	} {
		t.Run(name, func(t *testing.T) { testutil.Panics(t, "outside Edit", change) })
	}
	depotHas(t, root, "name: a, steps: [a]")
}

func TestAnEditThatDoesNotFitTheShapePanics(t *testing.T) {
	edit := func(change func(draft schema.Value)) func() { return func() { depotOf("maxSize: 1").Edit(change) } }
	testutil.Panics(t, "does not fit its shape", edit(func(draft schema.Value) { draft.Set("steps", doc.True()) }))
	testutil.Panics(t, `no field "typo"`, func() { depot.At("yard", "lock").Build(doc.ObjectOf(doc.True().As("typo"))) })
	testutil.Panics(t, "int32 was given text", edit(func(draft schema.Value) { draft.Get("maxSize").SetText("2") }))
	testutil.Panics(t, "no entries", edit(func(draft schema.Value) { draft.Get("name").DeleteFunc(nil) }))
}
