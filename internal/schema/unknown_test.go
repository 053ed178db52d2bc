package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAValueThatIsMadeAnewKeepsTheOldUnknownFields(t *testing.T) {
	for _, c := range []struct{ name, new, old, want string }{
		{"at every depth, and nothing known", "name: b, yard: {lock: {code: c}}", "future: 1, later: 2, note: a, yard: {key: k, lock: {future: 3}}",
			"future: 1, later: 2, name: b, yard: {lock: {code: c, future: 3}}"},
		{"its own unknown fields win", "future: {a: 1}, name: a", "future: {b: 1}, later: 2, name: a", "future: {a: 1}, later: 2, name: a"},
		{"even if they are null", "future: null, name: a", "future: 1, name: a", "future: null, name: a"},
		{"a block that is gone takes them along", "name: a", "gate: {future: 1}", "name: a"},
		{"an unknown value is no field", "grade: LOW, grades: [LOW, HIGH]", "grade: NEW, grades: [NEW, HIGH]", "grade: LOW, grades: [LOW, HIGH]"},
		{"unchanged entries pair in any order", "crates: [{name: new}, {name: b}, {name: a}]", "crates: [{name: a, future: 1}, {name: b, future: 2}, {name: gone, future: 3}]",
			"crates: [{name: new}, {future: 2, name: b}, {future: 1, name: a}]"},
		{"entries that are alike pair in order", "crates: [{}, {}, {}]", "crates: [{future: 1}, {future: 2}]", "crates: [{future: 1}, {future: 2}, {}]"},
		{"an entry with nothing unknown keeps its new spelling", "rules: [{title: a, to: [New]}, {title: b}]", "rules: [{title: a, to: [new]}, {title: b, future: 1}]",
			"rules: [{title: a, to: [New]}, {future: 1, title: b}]"},
		{"edited entries pair by title", "rules: [{title: a, from: f}, {title: b, from: g}]", "rules: [{title: a, future: 1}, {title: b, future: 2}]",
			"rules: [{from: f, future: 1, title: a}, {from: g, future: 2, title: b}]"},
		{"or by key", "mounts: [{mountPath: a, source: s}]", "mounts: [{mountPath: a, future: 1}]", "mounts: [{future: 1, mountPath: a, source: s}]"},
		{"an unchanged entry does not compete for its title", "rules: [{title: a, from: f}, {title: a, from: new}]", "rules: [{title: a, from: f, future: 1}, {title: a, from: old, future: 2}]",
			"rules: [{from: f, future: 1, title: a}, {from: new, future: 2, title: a}]"},
		{"an edited entry without a title does not pair", "rules: [{from: b}]", "rules: [{from: a, future: 1}]", "rules: [{from: b}]"},
		{"nor does one whose title repeats", "rules: [{title: a, from: f}]", "rules: [{title: a, future: 1}, {title: a, future: 2}]", "rules: [{from: f, title: a}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			new, old := depotOf(c.new), depotOf(c.old)
			depotHas(t, new.WithUnknownOf(old), c.want)
			testutil.Equal(t, new.JSON(), depotOf(c.new).JSON())
			testutil.Equal(t, old.JSON(), depotOf(c.old).JSON())
		})
	}
}

func TestAnUnchangedEntryKeepsABlockOfNothingButUnknownFields(t *testing.T) {
	model := depotModel(depotShape())
	depotHas(t, depotIn(model, "crates: [{name: a}]").WithUnknownOf(depotIn(model, "crates: [{name: a, probe: {future: 1}}]")), "crates: [{name: a, probe: {future: 1}}]")
}

func TestAnEntryWhoseDescriptionAloneIsEditedKeepsTheEdit(t *testing.T) {
	rebuilt := bind(club, "teams: [{sport: s, note: new}]").WithUnknownOf(bind(club, "teams: [{sport: s, note: old, future: 1}]"))
	depotHas(t, rebuilt, "teams: [{future: 1, note: new, sport: s}]")
}

func TestAValueIsNotCopiedIfThereIsNothingToKeep(t *testing.T) {
	new := depotOf("name: a")
	testutil.Equal(t, new.WithUnknownOf(depotOf("name: b")) == new, true)
}

func TestRebuiltReplacesOneFieldAndKeepsItsUnknownFields(t *testing.T) {
	root := depotOf("name: a, yard: {code: c, future: 1}")
	depotHas(t, root.Rebuilt("yard", doc.ObjectOf(doc.Text("k").As("key"))), "name: a, yard: {future: 1, key: k}")
	depotHas(t, root.Rebuilt("yard", doc.Node{Kind: doc.Null}), "name: a")
}
