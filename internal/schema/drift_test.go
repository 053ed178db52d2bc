package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestFillAddsWhatTheServerChoseAndNothingElse(t *testing.T) {
	for _, c := range []struct{ name, desired, live, want string }{
		{"a chosen field", "", "future: 1, name: a, note: b, open: true", "name: a, open: true"},
		{"an empty text is unset, but false is not", "name: '', open: false", "name: a, open: true", "name: a, open: false"},
		{"a value that is set stays", "name: mine", "name: a", "name: mine"},
		{"a block or map is added for what is chosen in it", "", "labels: {a: b, tier: t}, yard: {key: k, lock: {code: auto}}", "labels: {tier: t}, yard: {lock: {code: auto}}"},
		{"a block with nothing chosen is not added", "", "labels: {a: b}, steps: [a], yard: {code: other}", ""},
		{"a block whose presence counts is not added", "", "gate: {code: auto}", ""},
		{"such a block is filled", "gate: {}", "gate: {code: auto}", "gate: {code: auto}"},
		{"an empty field takes only a value that the server would choose", "yard: {code: ''}", "yard: {code: other}", "yard: {code: ''}"},
		{"an empty value in a map is set", "labels: {tier: ''}", "labels: {tier: t}", "labels: {tier: ''}"},

		{"entries pair by position", "crates: [{image: i}, {image: j}]", "crates: [{name: a}, {name: b}]", "crates: [{image: i, name: a}, {image: j, name: b}]"},
		{"entries pair by name first", "crates: [{name: a}, {name: b}, {}]", "crates: [{name: b, port: q}, {name: a, port: p}, {port: r}]",
			"crates: [{name: a, port: p}, {name: b, port: q}, {port: r}]"},
		{"no entry pairs twice", "crates: [{name: a}, {}]", "crates: [{port: p}, {name: a}]", "crates: [{name: a}, {}]"},
		{"a name that repeats pairs by position", "crates: [{name: a}, {name: a}]", "crates: [{name: a, port: p}, {name: a, port: q}]",
			"crates: [{name: a, port: p}, {name: a, port: q}]"},
		{"lists of one length pair so even with a matcher", "boxes: [{image: i}]", "boxes: [{name: a, image: j}]", "boxes: [{image: i, name: a}]"},
		{"lists of two lengths do not pair", "crates: [{name: a}]", "crates: [{name: a, port: p}, {name: b}]", "crates: [{name: a}]"},
		{"nor do they if desired is the longer", "crates: [{name: a}, {name: b}]", "crates: [{name: a, port: p}]", "crates: [{name: a}, {name: b}]"},
		{"unless the list has a matcher", "boxes: [{name: z}, {name: b}, {image: i}]", "boxes: [{name: a, port: p}, {name: b, port: q}, {name: c, image: i}, {name: d}]",
			"boxes: [{name: z}, {name: b, port: q}, {image: i, name: c}]"},
		{"entries whose order does not count are not filled", "mounts: [{mountPath: a}], pins: [{host: a}]", "mounts: [{mountPath: b, port: p}], pins: [{host: b, port: p}]",
			"mounts: [{mountPath: a}], pins: [{host: a}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			depotHas(t, depotIn(verbatimDepot, c.desired).Fill(depotIn(verbatimDepot, c.live)), c.want)
		})
	}
}

func TestFillTakesAZeroButNotADefaultForUnset(t *testing.T) {
	model := depotModel(depotShape().Verbatim(), append(depotRules(), schema.Rule{Fields: "maxSize grade steps", Is: schema.Chosen})...)
	const chosen = "grade: LOW, maxSize: 1, steps: [a]"
	live := depotIn(model, chosen)
	depotHas(t, depotIn(model, "grade: NO_GRADE, maxSize: 0, steps: []").Fill(live), chosen)
	depotHas(t, depotIn(model, "maxSize: 9").Fill(live), "grade: LOW, maxSize: 9, steps: [a]")
}

func TestAWriteKeepsTheUnknownFieldsThatItWouldErase(t *testing.T) {
	for _, c := range []struct{ name, desired, live, masked, replaced string }{
		{"outside lists", "name: a, yard: {key: k}", "future: 1, later: 2, name: b, yard: {future: 3}",
			"name: a, yard: {key: k}", "future: 1, later: 2, name: a, yard: {future: 3, key: k}"},
		{"desired's own value wins", "future: mine, name: a", "future: 1, name: a", "future: mine, name: a", "future: mine, name: a"},
		{"in a block that desired leaves unset", "", "yard: {key: k, lock: {future: 1}}", "", "yard: {lock: {future: 1}}"},
		{"no empty block is added", "", "yard: {key: k}", "", ""},
		{"not in a block that desired removes", "", "gate: {future: 1}", "", ""},
		{"not in a list that desired removes", "", "crates: [{future: 1}]", "", ""},
		{"a map and a value of any type are desired's alone", "extra: {a: 1}, labels: {a: v}", "extra: {b: 1}, labels: {b: v}",
			"extra: {a: 1}, labels: {a: v}", "extra: {a: 1}, labels: {a: v}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			desired, live := depotIn(verbatimDepot, c.desired), depotIn(verbatimDepot, c.live)
			depotHas(t, desired.KeepUnknown(live), c.masked)
			depotHas(t, desired.KeepAllUnknown(live), c.replaced)
		})
	}
}

func TestAnEntryKeepsTheUnknownFieldsOfItsLiveOne(t *testing.T) {
	for _, c := range []struct{ name, desired, live, want string }{
		{"by key", "mounts: [{mountPath: b}, {mountPath: new}, {mountPath: a}]", "mounts: [{mountPath: a, future: 1}, {mountPath: b, future: 2}, {mountPath: gone, future: 3}]",
			"mounts: [{future: 2, mountPath: b}, {mountPath: new}, {future: 1, mountPath: a}]"},
		{"not by a key that repeats", "mounts: [{mountPath: a}]", "mounts: [{mountPath: a, future: 1}, {mountPath: a, future: 2}]", "mounts: [{mountPath: a}]"},
		{"by name and position, at any depth", "crates: [{name: a}, {name: b}, {probe: {}}]", "crates: [{name: b, future: 2}, {name: a, future: 1}, {probe: {future: 3}}]",
			"crates: [{future: 1, name: a}, {future: 2, name: b}, {probe: {future: 3}}]"},
		{"in the default for which an absent list stands", "", "routes: [{share: half, future: 1}]", "routes: [{future: 1, share: all}]"},
		{"or an empty one", "routes: []", "routes: [{share: all, future: 1}]", "routes: [{future: 1, share: all}]"},
		{"a default with nothing to hold is not spelled out", "zones: []", "maxSize: 1, routes: [{share: half}], zones: [a]", "zones: []"},
		{"not by position in a set", "pins: [{host: a}]", "pins: [{host: b, future: 1}]", "pins: [{host: a}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			desired, live := depotIn(verbatimDepot, c.desired), depotIn(verbatimDepot, c.live)
			depotHas(t, desired.KeepUnknown(live), c.want)
			depotHas(t, desired.KeepAllUnknown(live), c.want)
		})
	}
}

func TestAListOnItsOwnKeepsUnknownFieldsOnlyInItsObjects(t *testing.T) {
	desired, live := depotOf("crates: [{name: a}]").Get("crates"), depotOf("crates: [{name: a, future: 1}]").Get("crates")
	testutil.Equal(t, desired.KeepUnknown(live).JSON(), live.JSON())
	testutil.Equal(t, desired.KeepAllUnknown(live).JSON(), live.JSON())

	model := tinyModel(schema.Fields{"values": schema.List(schema.Any)})
	depotHas(t, bind(model, "values: [{a: 1}]").KeepUnknown(bind(model, "values: [{b: 1}]")), "values: [{a: 1}]")
}

func TestDropIgnoredReachesABlockInABlock(t *testing.T) {
	model := depotModel(depotShape(), schema.Rule{In: "yard.lock", Fields: "code", Is: schema.Ignored})
	depotHas(t, depotIn(model, "yard: {key: k, lock: {code: c}}").Edit(schema.Value.DropIgnored), "yard: {key: k}")
}

func TestDropIgnoredGoesIntoBlocksAndListsButNotMaps(t *testing.T) {
	full := depotOf("etag: e, status: {code: c}, maxSize: 9, note: a, open: true, future: {etag: e}, yard: {etag: e, key: k}, crates: [{etag: e}, {etag: e, name: a}], labels: {stamp: s}")
	depotHas(t, full.Edit(schema.Value.DropIgnored), "crates: [{}, {name: a}], future: {etag: e}, labels: {stamp: s}, maxSize: 9, note: a, open: true, yard: {key: k}")
}
