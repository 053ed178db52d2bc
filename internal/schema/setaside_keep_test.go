package schema_test

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func keptInDepot(paths, desired, live string) (schema.Value, error) {
	return depotIn(verbatimDepot, desired).KeepSetAside(depotIn(verbatimDepot, live), option.Apply(depotIgnoring(paths)))
}

func TestAWriteKeepsTheLiveValuesThatAreSetAside(t *testing.T) {
	for _, c := range []struct{ name, paths, desired, live, want string }{
		{"a field is replaced, added or removed", "name note maxSize", "maxSize: 1, name: mine, open: false", "grade: LOW, name: a, note: b", "name: a, note: b, open: false"},
		{"keys of a map", `labels["a/*"]`, "labels: {a/mine: v, b: mine}", "labels: {a/theirs: v, b: v, c: v}", "labels: {a/theirs: v, b: mine}"},
		{"a block is added for its kept field", "yard.lock.code", "", "yard: {key: k, lock: {code: c}}", "yard: {lock: {code: c}}"},
		{"no empty block or list is added", `yard.code crates["a"]`, "", "crates: [{name: b}], yard: {key: k}", ""},
		{"desired's own block stays when it is left empty", "yard.code", "yard: {code: mine}", "", "yard: {}"},
		{"an optional block that is added keeps its values", "gate.key", "gate: {key: mine}", "", "gate: {key: mine}"},
		{"an optional block that is removed takes its values along", "gate.key", "", "gate: {key: k}", ""},
		{"an optional block that stays", "gate.key", "gate: {code: c, key: mine}", "gate: {key: k}", "gate: {code: c, key: k}"},
		{"nothing below a scalar or inside any value", "name.a extra.a", "extra: [1], name: mine", "extra: {a: 1}, name: a", "extra: [1], name: mine"},

		{"named entries stay at their live positions", `crates["s"] crates["t"]`,
			"crates: [{name: t, image: mine}, {name: c}, {name: b}, {name: a}]", "crates: [{name: a}, {name: s}, {name: b}, {name: t}]",
			"crates: [{name: c}, {name: s}, {name: b}, {name: t}, {name: a}]"},
		{"a named entry outlives the rest of its list", `crates["s"]`, "", "crates: [{name: a}, {name: s}]", "crates: [{name: s}]"},
		{"a named entry that only desired has is not written", `crates["s"]`, "crates: [{name: s}, {name: a}]", "", "crates: [{name: a}]"},
		{"an entry is picked by its default name", `routes["main"]`, "routes: [{name: '', tag: mine}, {name: b}]", "routes: [{tag: t}]", "routes: [{tag: t}, {name: b}]"},
		{"and by its name in any spelling", `routes["a"].tag`,
			"routes: [{name: A, share: s, tag: mine}, {name: b}]", "routes: [{name: b}, {name: a, tag: t}]", "routes: [{name: A, share: s, tag: t}, {name: b}]"},

		{"an absent list is its default, and is spelled out to hold a value", "routes.tag", "", "routes: [{share: all, tag: t}]", "routes: [{share: all, tag: t}]"},
		{"so is an empty one", "routes.tag", "routes: []", "routes: [{share: half, tag: t}]", "routes: [{share: all, tag: t}]"},
		{"a default with nothing to hold stays absent", "routes.tag", "", "routes: [{share: half}]", ""},
		{"or empty", "routes.tag", "routes: []", "routes: [{share: half}]", "routes: []"},
		{"live's absent list is its default too", "routes.share", "routes: [{share: half, tag: t}]", "", "routes: [{share: all, tag: t}]"},

		{"unchanged entries are found without a name", "crates.image",
			"crates: [{port: q}, {port: p, image: mine}]", "crates: [{port: p, image: i}, {port: q, image: j}]", "crates: [{image: j, port: q}, {image: i, port: p}]"},
		{"entries that are alike pair in order, and a further one is new", "crates.image",
			"crates: [{}, {}, {image: mine}]", "crates: [{image: i}, {image: j}]", "crates: [{image: i}, {image: j}, {image: mine}]"},
		{"edited entries are found by name", "crates.image",
			"crates: [{name: b, port: q}, {port: same}, {name: a, port: p}]", "crates: [{port: same, image: h}, {name: a, image: i}, {name: b, image: j}]",
			"crates: [{image: j, name: b, port: q}, {image: h, port: same}, {image: i, name: a, port: p}]"},
		{"a field of one entry only", `crates["b"].image`,
			"crates: [{name: a, image: mine}, {name: b, image: mine}]", "crates: [{name: a, image: i}, {name: b, image: j}]", "crates: [{image: mine, name: a}, {image: j, name: b}]"},
		{"the only entry of a sequence is the same one, though renamed", `crates["a"].image`,
			"crates: [{name: b, image: mine}]", "crates: [{name: a, image: i}]", "crates: [{image: i, name: b}]"},
		{"the only entry of a sequence is unchanged or found by name", "crates.image boxes.image",
			"boxes: [{name: a, port: p}], crates: [{}]", "boxes: [{name: a, image: i}], crates: [{image: j}]", "boxes: [{image: i, name: a, port: p}], crates: [{image: j}]"},
		{"an entry is replaced by two with other names", "crates.image",
			"crates: [{name: b, image: mine}, {name: c}]", "crates: [{name: a, image: i}]", "crates: [{image: mine, name: b}, {name: c}]"},
		{"two entries are replaced by one with another name", "crates.image",
			"crates: [{name: c}]", "crates: [{name: a, image: i}, {name: b, image: j}]", "crates: [{name: c}]"},
		{"one of two entries is removed", "crates.image", "crates: [{port: q}]", "crates: [{port: p, image: i}, {port: q, image: j}]", "crates: [{image: j, port: q}]"},
		{"the only entry of a set is replaced by one with another title", "rules.from",
			"rules: [{title: b, from: mine}]", "rules: [{title: a, from: f}]", "rules: [{from: mine, title: b}]"},
		{"the only entry of a keyed list is replaced by one with another key", "mounts.source",
			"mounts: [{mountPath: b, source: mine}]", "mounts: [{mountPath: a, source: s}]", "mounts: [{mountPath: b, source: mine}]"},
		{"entries with one key pair in order", "mounts.source",
			"mounts: [{mountPath: a}, {mountPath: b}]", "mounts: [{mountPath: a, source: s}, {mountPath: a, source: t}, {mountPath: b}]", "mounts: [{mountPath: a, source: s}, {mountPath: b}]"},
		{"entries that share a name differ only in what is set aside", `mounts["a"].source`,
			"mounts: [{mountPath: a, port: p}, {mountPath: a}]", "mounts: [{mountPath: a, port: p, source: s}, {mountPath: a, source: t}]",
			"mounts: [{mountPath: a, port: p, source: s}, {mountPath: a, source: t}]"},
		{"an entry with nothing to keep may be edited without a name", "rules.from", "rules: [{to: [b]}]", "rules: [{to: [a]}]", "rules: [{to: [b]}]"},

		{"an entry of a set is unchanged in any spelling", "rules.from", "rules: [{to: [B, a]}]", "rules: [{from: f, to: [A, b]}]", "rules: [{from: f, to: [A, b]}]"},
		{"one entry of a set stands for all that differ only in what is set aside", "pins.port",
			"pins: [{host: h}, {host: g}, {host: h, port: mine}]", "pins: [{host: g, port: p}, {host: h, port: q}, {host: h, port: r}]",
			"pins: [{host: h, port: q}, {host: h, port: r}, {host: g, port: p}]"},
		{"an untitled entry is added beside unchanged ones", "rules.from",
			"rules: [{to: [a]}, {to: [b]}, {to: [c]}]", "rules: [{from: f, to: [a]}, {from: g, to: [a]}, {from: h, to: [b]}]",
			"rules: [{from: f, to: [a]}, {from: g, to: [a]}, {from: h, to: [b]}, {to: [c]}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			kept, err := keptInDepot(c.paths, c.desired, c.live)
			testutil.Fails(t, err, nil)
			depotHas(t, kept, c.want)
		})
	}
}

func TestAWriteIsRefusedIfAnEntryMayHaveBeenEditedOrReplaced(t *testing.T) {
	for _, c := range []struct{ name, desired, live, entry string }{
		{"neither has a title", "{to: [b]}", "{from: f}", `{"from":"f"}`},
		{"the live one has none", "{title: a}", "{from: f}", `{"from":"f"}`},
		{"a desired one has none", "{title: b}, {to: [b]}", "{title: a, from: f}", `{"from":"f","title":"a"}`},
		{"a desired one that comes first has none", "{to: [b]}, {title: b}", "{title: a, from: f}", `{"from":"f","title":"a"}`},
		{"two desired ones have its title", "{title: a, to: [a]}, {title: a, to: [b]}", "{title: a, from: f}", `{"from":"f","title":"a"}`},
		{"the first with values to keep is named", "{to: [b]}", "{title: a}, {title: b, from: f}, {title: c, from: f}", `{"from":"f","title":"b"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			kept, err := keptInDepot("rules.from", "rules: ["+c.desired+"]", "rules: ["+c.live+"]")
			testutil.Fails(t, err, gcpcanon.ErrConflict)
			testutil.Equal(t, fmt.Sprint(err), gcpcanon.ErrConflict.Error()+": the live entry `"+c.entry+"` has values that are set aside, "+
				"and it is unclear which desired entry should keep them; give each entry a name or title of its own, or add and remove entries in separate writes")
			testutil.Equal(t, kept.Exists(), false)
		})
	}
	// A path may pick the entry by name, and a later list that is clear undoes no refusal.
	_, err := keptInDepot(`mounts["a"].source rules.from`, "mounts: [{port: p}], rules: [{title: a}]", "mounts: [{mountPath: a, source: s}], rules: [{title: a}]")
	testutil.Fails(t, err, gcpcanon.ErrConflict)
	// Only a sequence of one entry on both sides is beyond doubt.
	for desired, live := range map[string]string{"{port: p}, {port: q}": "{image: i}", "{port: p}": "{image: i}, {image: j}"} {
		testutil.Fails(t, testutil.ErrorOf(keptInDepot("crates.image", "crates: ["+desired+"]", "crates: ["+live+"]")), gcpcanon.ErrConflict)
	}
}

func TestAnEntryIsUnchangedIfABlockHeldOnlyWhatIsSetAside(t *testing.T) {
	model := depotModel(depotShape(), schema.Rule{Fields: "crates", Is: schema.Set()})
	desired, live := depotIn(model, "crates: [{port: p}, {port: q}]"), depotIn(model, "crates: [{port: p, probe: {code: c}}]")
	depotHas(t, testutil.Must(desired.KeepSetAside(live, option.Apply(depotIgnoring("crates.probe.code")))), "crates: [{port: p, probe: {code: c}}, {port: q}]")
}

// The canonical form drops a zero, so no comparison can pick an entry by it.
func TestAWritePicksNoEntryByAZeroKey(t *testing.T) {
	slots := schema.List(schema.Object(schema.Fields{"number": schema.Int, "note": schema.Text}))
	model := depotModel(schema.Object(schema.Fields{"slots": slots}).Verbatim(), schema.Rule{Fields: "slots", Is: schema.Keyed("number")})
	desired, live := depotIn(model, "slots: [{number: 0, note: mine}, {number: 1, note: mine}]"), depotIn(model, "slots: [{number: 0}, {number: 1}]")
	kept := testutil.Must(desired.KeepSetAside(live, option.Apply(depotIgnoring(`slots["0"] slots["1"]`))))
	depotHas(t, kept, "slots: [{note: mine, number: 0}, {number: 1}]")
}

func TestAnEntryIsUnchangedUnderTheCallersOptions(t *testing.T) {
	opts := append(depotIgnoring("rules.from"), gcpcanon.IgnoreUnknownFields())
	kept, err := depotOf("rules: [{to: [a]}]").KeepSetAside(depotOf("rules: [{from: f, future: 1, to: [a]}]"), option.Apply(opts))
	testutil.Fails(t, err, nil)
	depotHas(t, kept, "rules: [{from: f, future: 1, to: [a]}]")
}

func TestDesiredIsNotCopiedIfNoPathIsSetAside(t *testing.T) {
	desired := depotOf("name: a")
	testutil.Equal(t, testutil.Must(desired.KeepSetAside(depotOf("name: b"), new(option.Settings))) == desired, true)
}

func TestKeepingChangesNeitherSideAndKeepsDesiredsLines(t *testing.T) {
	desired, live := depotOf("name: a,\n\nrules: [{title: b}, {title: c, to: [a]}]"), depotOf("rules: [{title: a, to: [a, b]}, {title: c, from: f}]")
	kept := testutil.Must(desired.KeepSetAside(live, option.Apply(depotIgnoring(`rules["a"] rules.from`))))
	depotHas(t, kept, "name: a, rules: [{title: a, to: [a, b]}, {title: b}, {from: f, title: c, to: [a]}]")
	testutil.Equal(t, kept.Get("rules").Raw().Line, desired.Get("rules").Raw().Line)
	depotHas(t, desired, "name: a, rules: [{title: b}, {title: c, to: [a]}]")
	depotHas(t, live, "rules: [{title: a, to: [a, b]}, {from: f, title: c}]")
}
