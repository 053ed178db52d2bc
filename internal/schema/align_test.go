package schema_test

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// alignedText returns what Align makes of prior as JSON, or "" if nothing changed.
func alignedText(model *schema.Model, live schema.Value, prior string) string {
	return string(testutil.Must(model.Align(live, depotFile(prior))).JSON())
}

func TestAlignTouchesOnlyWhatChanged(t *testing.T) {
	for _, c := range []struct{ name, prior, live, want string }{
		{"keys keep their order and spelling, and new ones come last",
			"open: true, max_size: 1, name: a, note: gone", "grade: LOW, maxSize: 2, name: a, open: true, steps: [s]",
			"open: true, max_size: 2, name: a, grade: LOW, steps: [s]"},
		{"an ignored field stays as it was, and is not added",
			"etag: old, name: a, yard: {etag: old}", "etag: new, name: b, status: {code: c}", "etag: old, name: b, yard: {etag: old}"},
		{"a field that says nothing stays", "name: a, maxSize: 9, note: '', tags: [], yard: null, extra: null", "name: b",
			"name: b, maxSize: 9, note: '', tags: [], yard: null, extra: null"},
		{"a default is not added", "name: a", "name: b, maxSize: 9, zones: [main]", "name: b"},
		{"a default does not replace an unset field", "name: a, maxSize: null, zones: []", "name: b, maxSize: 9, zones: [main]",
			"name: b, maxSize: null, zones: []"},
		{"a default replaces another value", "maxSize: 1, zones: [z]", "maxSize: 9, zones: [main]", "maxSize: 9, zones: [main]"},
		{"another value replaces a default", "maxSize: 9, zones: []", "maxSize: 1, zones: [z]", "maxSize: 1, zones: [z]"},
		{"an empty block that counts is removed", "gate: {}, name: a", "name: a", "name: a"},
		{"an empty block that counts replaces null", "gate: null, name: a", "gate: {}, name: a", "gate: {}, name: a"},
		{"null gives way to any value",
			"yard: null, tags: null, steps: null, mounts: null, labels: null", "yard: {key: k}, tags: [a], steps: [s], mounts: [{mountPath: m}], labels: {a: b}",
			"yard: {key: k}, tags: [a], steps: [s], mounts: [{mountPath: m}], labels: {a: b}"},
		{"a key of a map counts even when empty",
			"labels: {z: v, gone: '', stamp: old, b: v}", "labels: {a: '', b: w, z: v, stamp: new}", "labels: {z: v, stamp: old, b: w, a: ''}"},
		{"an ignored key is not added to a map", "labels: {a: v}", "labels: {a: w, stamp: new}", "labels: {a: w}"},
		{"an unknown field is kept, replaced, removed or added whole",
			"name: a, same: {b: 1, a: 2}, edited: {b: 1, a: 2}, retyped: {a: 1}, nulled: 1, gone: null",
			"name: a, same: {a: 2, b: 1}, edited: {a: 3, b: 1}, retyped: [1], nulled: null, added: ''",
			"name: a, same: {b: 1, a: 2}, edited: {a: 3, b: 1}, retyped: [1], nulled: null, added: ''"},

		{"a sequence is aligned by position",
			"crates: [{name: a, image: i}, {name: b, image: j}]", "crates: [{name: a, image: i}, {name: b, image: k}, {name: c, image: l}, {name: d}]",
			"crates: [{name: a, image: i}, {name: b, image: k}, {image: l, name: c}, {name: d}]"},
		{"an entry that live only spells differently stays", "name: a, routes: [{name: b}]", "name: c, routes: [{name: B}]", "name: c, routes: [{name: b}]"},
		{"a changed entry takes live's spelling", "routes: [{name: a}]", "routes: [{name: B}]", "routes: [{name: B}]"},
		{"a sequence takes live's order and length", "steps: [a, b, c]", "steps: [b, a]", "steps: [b, a]"},
		{"a keyed list keeps its order, and new keys come last",
			"mounts: [{source: s, mount_path: z}, {mount_path: gone}, {source: s, mount_path: b}]",
			"mounts: [{mountPath: d}, {mountPath: b, source: t}, {mountPath: a}, {mountPath: z, source: s}]",
			"mounts: [{source: s, mount_path: z}, {source: t, mount_path: b}, {mount_path: d}, {mount_path: a}]"},
		{"entries with one key take live's order",
			"mounts: [{mountPath: a, source: s}, {mountPath: b}, {mountPath: a, source: t}]",
			"mounts: [{mountPath: b}, {mountPath: a, source: t}, {mountPath: a, source: s}, {mountPath: a, source: u}]",
			"mounts: [{mountPath: a, source: t}, {mountPath: b}, {mountPath: a, source: s}, {mountPath: a, source: u}]"},
		{"a key that repeats less often loses its last entry",
			"mounts: [{mountPath: a}, {mountPath: b}, {mountPath: a}]", "mounts: [{mountPath: b}, {mountPath: a}]", "mounts: [{mountPath: a}, {mountPath: b}]"},
		{"a set keeps its order, spelling and repeats", "tags: [Z, gone, b, z, Gone]", "tags: [z, B, New, new, a]", "tags: [Z, b, z, a, New]"},
		{"an edited entry of a set stays in its place",
			"rules: [{to: [z, a], title: t}, {title: s}, {title: gone}]", "rules: [{title: r}, {title: s}, {title: t, to: [a, m, z]}]",
			"rules: [{to: [z, a, m], title: t}, {title: s}, {title: r}]"},
		{"the repeat of an edited entry goes",
			"rules: [{title: t, from: a}, {title: s}, {title: t, from: a}]", "rules: [{title: s}, {title: t, from: b}]", "rules: [{title: t, from: b}, {title: s}]"},
		{"a field without a name is not taken for a joined one",
			"rules: [{title: t, '': 1}, {title: t, '': 1}]", "rules: [{title: t, '': 2}]", "rules: [{title: t, '': 2}]"},

		{"a split entry stays split, and its last part takes what is new",
			"grants: [{role: r, held_by: [D, gone, C]}, {role: q, held_by: [a]}, {role: r, held_by: [lost]}, {role: r, held_by: [B]}]",
			"grants: [{role: q, heldBy: [a]}, {role: r, heldBy: [A, b, C, d, z]}]",
			"grants: [{role: r, held_by: [D, C]}, {role: q, held_by: [a]}, {role: r, held_by: [B, A, z]}]"},
		{"a member that two parts have stays in both",
			"grants: [{role: r, heldBy: [a, gone]}, {role: r, heldBy: [a]}]", "grants: [{role: r, heldBy: [a]}]", "grants: [{role: r, heldBy: [a]}, {role: r, heldBy: [a]}]"},
		{"the last part goes if nothing is left for it",
			"grants: [{role: r, heldBy: [a]}, {role: r, heldBy: [b]}]", "grants: [{role: r, heldBy: [a]}]", "grants: [{role: r, heldBy: [a]}]"},
		{"every part takes an edit to the rest of the entry",
			"grants: [{role: r, heldBy: [b]}, {role: r, heldBy: [a]}]", "grants: [{role: r, when: w, heldBy: [a, b]}]",
			"grants: [{role: r, heldBy: [b], when: w}, {role: r, heldBy: [a], when: w}]"},
		{"every part of a removed entry goes",
			"grants: [{role: r, heldBy: [a]}, {role: q, heldBy: [a]}, {role: r, heldBy: [b]}]", "grants: [{role: q, heldBy: [a]}]", "grants: [{role: q, heldBy: [a]}]"},
		{"what live splits is united",
			"grants: [{role: r, heldBy: [b]}]", "grants: [{role: r, heldBy: [a]}, {role: r, heldBy: [b, c]}, {role: q, heldBy: [d]}, {role: q, heldBy: [e]}]",
			"grants: [{role: r, heldBy: [b, a, c]}, {heldBy: [d, e], role: q}]"},
		{"an entry without members stays", "grants: [{role: z, heldBy: []}, {role: r, heldBy: [a]}]", "grants: [{role: r, heldBy: [b]}]",
			"grants: [{role: z, heldBy: []}, {role: r, heldBy: [b]}]"},
		{"a split entry that keeps only an unknown field is not lost",
			"grants: [{role: r, heldBy: [a], future: 1}, {role: r, heldBy: [b], future: 1}]", "grants: [{role: r, future: 1}]", "grants: [{role: r, future: 1}]"},

		{"Terraform's blocks stay wrapped, and new ones are wrapped",
			"yard: [{key: k, code: c}], gate: [], crates: [], mounts: [], pins: []",
			"yard: {key: k, code: d, lock: {code: e}}, gate: {key: g}, crates: [{probe: {}}], mounts: [{mountPath: m}], pins: [{host: h}], maxSize: 1",
			"yard: [{key: k, code: d, lock: [{code: e}]}], gate: [{key: g}], crates: [{probe: [{}]}], mounts: [{mount_path: m}], pins: [{host: h}], max_size: 1"},
		{"an entry that is wrapped stays so", "mounts: [[{mountPath: a}]], rules: [[{title: t}]]", "mounts: [{mountPath: a, port: p}], rules: [{title: t, from: f}]",
			"mounts: [[{mountPath: a, port: p}]], rules: [[{title: t, from: f}]]"},
		{"Terraform's empty block is filled", "gate: [null]", "gate: {key: k}", "gate: [{key: k}]"},
		{"Terraform's attributes are emptied, but keys and unknown fields are removed",
			"yard: [{key: k}], name: a, tags: [t], future: 1, labels: {a: v, b: v}", "labels: {b: v}", "yard: [], name: null, tags: [], labels: {b: v}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			live := depotOf(c.live)
			testutil.Equal(t, alignedText(depot, live, "{"+c.prior+"}"), depotJSON("{"+c.want+"}"))
			tree := testutil.Must(depot.Align(live, depotFile("{"+c.prior+"}")))
			testutil.Equal(t, testutil.Must(depot.BindOne(doc.FileOf(tree.Clone()))).Changes("", live, nil), nil)
			testutil.Equal(t, alignedText(depot, live, "{"+c.want+"}"), "")
			testutil.Equal(t, live.JSON(), depotOf(c.live).JSON())
		})
	}
}

func TestAlignTakesAnExplicitZeroForNoChange(t *testing.T) {
	live := depotIn(verbatimDepot, "name: b, maxSize: 0, open: false, note: ''")
	testutil.Equal(t, alignedText(verbatimDepot, live, "{name: a, maxSize: 9, open: null}"), depotJSON("{name: b, maxSize: 9, open: null}"))
}

func TestAlignWritesWhatIsNewAsLiveDoes(t *testing.T) {
	model := depotModel(depotShape().Verbatim(), append(depotRules(), schema.Rule{In: "yard", Fields: "key", Is: schema.Default(`"k"`)})...)
	live := depotIn(model, "yard: {code: c, key: k}, grants: [{role: r, heldBy: [a], when: ''}, {role: r, heldBy: [b]}]")
	testutil.Equal(t, alignedText(model, live, "{yard: [{code: c, key: old}], grants: []}"),
		depotJSON("{yard: [{code: c, key: k}], grants: [{held_by: [a, b], role: r, when: ''}]}"))
}

func TestAlignFindsAKeyInAnySpelling(t *testing.T) {
	model := parsingDepot(new([]string))
	live := depotIn(model, "mounts: [{mountPath: a}, {mountPath: b, port: p}]")
	testutil.Equal(t, alignedText(model, live, "{mounts: [{mountPath: B}, {mountPath: a}]}"), depotJSON("{mounts: [{mountPath: B, port: p}, {mountPath: a}]}"))
}

func TestAlignKeepsTheFormOfAListOfDocuments(t *testing.T) {
	// This kind may also come as several YAML documents.
	model := &schema.Model{Kind: detect.Perimeter, Type: depot.Type}
	for _, c := range []struct {
		name, prior string
		live        []string
		want        string
	}{
		{"a bare document stays bare", "{name: a}", []string{"name: a, note: x"}, "{name: a, note: x}"},
		{"a list of one stays a list", "[{name: a}]", []string{"name: a, note: x"}, "[{name: a, note: x}]"},
		{"a bare document gains a second", "{name: b}", []string{"name: a", "name: b"}, "[{name: b}, {name: a}]"},
		{"a bare document is removed", "{name: a}", nil, "[]"},
		{"several documents are removed", "[{name: a}, {name: b}]", nil, "[]"},
		{"an empty list gains a document", "[]", []string{"name: a"}, "[{name: a}]"},
		{"several documents become a list", "name: a\n---\nname: b", []string{"name: b"}, "[{name: b}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var live []schema.Value
			for _, fields := range c.live {
				live = append(live, depotOf(fields))
			}
			testutil.Equal(t, alignedText(model, model.SetOf("name").ListOf(live), c.prior), depotJSON(c.want))
		})
	}
	testutil.Equal(t, alignedText(model, depotOf("name: b"), "[{name: a}]"), depotJSON("[{name: b}]"))
}

func TestAlignKeepsABareListWhileItCanStandForTheDocument(t *testing.T) {
	entry := schema.Object(schema.Fields{"domain role userByEmail": schema.Text})
	model := &schema.Model{Kind: detect.Dataset, Type: schema.Object(schema.Fields{"access": schema.List(entry), "defaultCollation": schema.Text})}
	for live, want := range map[string]string{
		"access: [{userByEmail: b}]":                      "[{user_by_email: b}]",
		"access: [{userByEmail: a}], defaultCollation: c": "{access: [{user_by_email: a}], default_collation: c}",
	} {
		testutil.Equal(t, alignedText(model, depotIn(model, live), "[{user_by_email: a}]"), depotJSON(want))
	}
	testutil.Equal(t, alignedText(model, depotIn(model, "access: [{domain: b}]"), "{access: [{domain: a}]}"), depotJSON("{access: [{domain: b}]}"))
}

func TestAlignMarksADocumentThatGainsAnUnknownField(t *testing.T) {
	model := &schema.Model{Kind: depot.Kind, Type: depot.Type, Mark: doc.ListOf().As("tags")}
	testutil.Equal(t, alignedText(model, depotOf("note: a, future: 1"), "{note: a}"), depotJSON("{note: a, future: 1, tags: []}"))
	live := model.SetOf("name").ListOf([]schema.Value{depotOf("name: a"), depotOf("name: b, future: 1")})
	testutil.Equal(t, alignedText(model, live, "[{name: a}]"), depotJSON("[{name: a}, {future: 1, name: b, tags: []}]"))
}

func TestAlignRefusesAPriorAsBindingDoes(t *testing.T) {
	for prior, cause := range map[string]error{
		"name: {a: b}":                gcpcanon.ErrWrongType,
		"just text":                   gcpcanon.ErrWrongType,
		"{name: a}\n---\n{name: b}":   gcpcanon.ErrTrailingData,
		"[{name: a}, {name: {a: b}}]": gcpcanon.ErrWrongType,
	} {
		_, err := depot.Align(depotOf("name: a"), depotFile(prior))
		testutil.Fails(t, err, cause)
		testutil.Equal(t, fmt.Sprint(err), fmt.Sprint(testutil.ErrorOf(depot.BindAll(depotFile(prior)))))
	}
}
