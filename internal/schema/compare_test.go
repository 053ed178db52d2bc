package schema_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// parsingDepot returns a model whose mounts have a path and a source that are costly
// to compare, as CEL is. The texts that it has parsed are added to parsed.
func parsingDepot(parsed *[]string) *schema.Model {
	parse := func(text string, s *option.Settings) string {
		if s.KeepExpressions {
			return text
		}
		*parsed = append(*parsed, text)
		return strings.ToLower(text)
	}
	return depotModel(depotShape(), append(depotRules(),
		schema.Rule{In: ". mounts", Fields: "name note mountPath source", Is: schema.Spelled("parsed", parse)})...)
}

func TestEqualLooksOnlyAtFieldsThatAreWrittenDifferently(t *testing.T) {
	var parsed []string
	model := parsingDepot(&parsed)
	testutil.Equal(t, depotIn(model, "name: A, note: same").Equal(depotIn(model, "name: a, note: same"), nil), true)
	testutil.Equal(t, parsed, []string{"A", "a"})
}

func TestEqualCheaplyParsesOnlyWhereTextCannotDecide(t *testing.T) {
	for _, c := range []struct {
		name, a, b       string
		opts             []gcpcanon.Option
		isEqual, isCheap bool
	}{
		{"equal as text", "mounts: [{source: a}, {mountPath: b}]", "mounts: [{mountPath: b}, {source: a}]", nil, true, true},
		{"equal as text under an option", "mounts: [{source: a, future: 1}]", "mounts: [{source: a}]", []gcpcanon.Option{gcpcanon.IgnoreUnknownFields()}, true, true},
		{"equal when parsed", "name: A", "name: a", nil, true, false},
		{"equal when parsed under an option", "name: A, note: a", "name: a", []gcpcanon.Option{gcpcanon.IgnoreUnknownFields(), gcpcanon.IgnoreDescriptions()}, true, false},
		{"different", "name: a", "name: b", nil, false, false},
		{"a path picks an entry by its parsed name", "mounts: [{mountPath: A, source: s}]", "mounts: [{mountPath: A}]", depotIgnoring(`mounts["a"]`), true, false},
		{"a path does not pick an entry by its text", "mounts: [{mountPath: A, source: s}]", "mounts: [{mountPath: A}]", depotIgnoring(`mounts["A"]`), false, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			var parsed []string
			model := parsingDepot(&parsed)
			a, b := depotIn(model, c.a), depotIn(model, c.b)
			testutil.Equal(t, a.EqualCheaply(b, c.opts), c.isEqual)
			testutil.Equal(t, len(parsed) == 0, c.isCheap)
			testutil.Equal(t, a.Equal(b, c.opts), c.isEqual)
		})
	}
}

func TestEqualCheaplyDoesNotWriteBehindTheCallersOptions(t *testing.T) {
	opts := make([]gcpcanon.Option, 1)
	depotOf("name: a").EqualCheaply(depotOf("name: a"), opts[:0])
	testutil.Equal(t, opts[0] == nil, true)
}

func TestPartsOfDocumentsCanBeCompared(t *testing.T) {
	for _, c := range []struct{ name, field, old, new, want string }{
		{"a scalar", "name", "name: a", "name: b", `~ at: "a" -> "b"`},
		{"a sequence in another order", "steps", "steps: [a, b]", "steps: [b, a]", `~ at: ["a","b"] -> ["b","a"]`},
		{"a set in another spelling", "tags", "tags: [a, B]", "tags: [A, b]", ""},
		{"an added block", "gate", "", "gate: {}", "+ at: {}"},
		{"a removed block", "gate", "gate: {}", "", "- at: {}"},
		{"no block on either side", "gate", "", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			old, new := depotOf(c.old).Get(c.field), depotOf(c.new).Get(c.field)
			testutil.Equal(t, old.Changes("at", new, nil).String(), c.want)
			testutil.Equal(t, old.Equal(new, nil), c.want == "")
		})
	}
}

func TestPathsAreSetAsideOnBothSidesOfAList(t *testing.T) {
	old, new := depotOf("crates: [{name: a, image: i}]").Get("crates"), depotOf("crates: [{name: a, image: j}]").Get("crates")
	testutil.Equal(t, old.Equal(new, depotIgnoring("image")), true)
}

func TestARewrittenEntryIsComparedWithAllItsFields(t *testing.T) {
	// The port of a pin counts only if the pin has a host.
	model := depotModel(depotShape(), schema.Rule{Fields: "pins", Is: schema.Rewritten("no port without a host", func(pin schema.Value) schema.Value {
		if pin.Has("host") {
			return pin
		}
		return pin.Without("port")
	})})
	pins := depotIn(model, "pins: [{host: h, port: a}, {host: h, port: b}, {port: a}, {port: b}]").Items("pins")
	testutil.Equal(t, pins[0].Equal(pins[1], nil), false)
	testutil.Equal(t, pins[2].Equal(pins[3], nil), true)
}

func TestUnsharedListsWhatOnlyOneSetHas(t *testing.T) {
	unshared := func(a, b, field string) []string {
		var entries []string
		for _, entry := range depotOf(a).Get(field).Unshared(depotOf(b).Get(field)) {
			entries = append(entries, string(entry.JSON()))
		}
		return entries
	}
	testutil.Equal(t, unshared("tags: [a, c, d]", "tags: [b, c, e, f]", "tags"), []string{`"a"`, `"b"`, `"d"`, `"e"`, `"f"`})
	testutil.Equal(t, unshared("tags: [a, b]", "", "tags"), []string{`"a"`, `"b"`})
	testutil.Equal(t, unshared("tags: [a, b]", "tags: [a, b]", "tags"), nil)
	testutil.Equal(t, unshared("grants: [{role: r, heldBy: [b]}]", "grants: [{role: r, heldBy: [a]}]", "grants"),
		[]string{`{"heldBy":["b"],"role":"r"}`, `{"heldBy":["a"],"role":"r"}`})
}

func TestValuesOfTwoShapesAreNeverMixed(t *testing.T) {
	root := depotOf("gate: {code: c}, crates: [{probe: {code: c}}], tags: [a], grades: [LOW]")
	gate, probe := root.Get("gate"), root.Items("crates")[0].Get("probe")
	edit := func(change func(draft schema.Value)) func() { return func() { root.Edit(change) } }
	for name, mix := range map[string]func(){
		"Equal":            func() { gate.Equal(probe, nil) },
		"Unshared":         func() { root.Get("tags").Unshared(root.Get("grades")) },
		"Diff":             func() { gate.Canonical(nil).Diff("", probe.Canonical(nil)) },
		"Mask":             func() { testutil.Must(gate.Canonical(nil).Mask(probe.Canonical(nil))) },
		"Fill":             func() { gate.Fill(probe) },
		"KeepUnknown":      func() { gate.KeepUnknown(probe) },
		"KeepAllUnknown":   func() { gate.KeepAllUnknown(probe) },
		"KeepSetAside":     func() { testutil.Must(gate.KeepSetAside(probe, new(option.Settings))) },
		"WithUnknownOf":    func() { gate.WithUnknownOf(probe) },
		"Put":              edit(func(draft schema.Value) { draft.Put("gate", probe) }),
		"PutUnknownFields": edit(func(draft schema.Value) { draft.PutUnknownFields(probe) }),
		"AppendValue":      edit(func(draft schema.Value) { draft.AppendValue("crates", probe) }),
	} {
		t.Run(name, func(t *testing.T) { testutil.Panics(t, "another shape", mix) })
	}
}
