package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestADiffNamesTheSmallestPartThatChanged(t *testing.T) {
	for _, c := range []struct {
		name, old, new string
		want           []string
	}{
		{"nothing that is set aside", "etag: a, tags: [A, b], maxSize: 9", "etag: b, tags: [B, a]", nil},
		{"fields in the order of their names", "note: a, name: a, grade: LOW", "open: true, name: b, grade: LOW",
			[]string{`~ name: "a" -> "b"`, `- note: "a"`, `+ open: true`}},
		{"each field of an added block", "", "yard: {key: k, lock: {code: c}}", []string{`+ yard.key: "k"`, `+ yard.lock.code: "c"`}},
		{"a block whose presence counts, whole", "", "gate: {key: k}", []string{`+ gate: {"key":"k"}`}},
		{"a field of such a block that both have", "gate: {}", "gate: {key: k}", []string{`+ gate.key: "k"`}},
		{"keys of a map, quoted where need be", "labels: {a.b: v, c: v}", "labels: {a.b: w, d: ''}",
			[]string{`~ labels["a.b"]: "v" -> "w"`, `- labels.c: "v"`, `+ labels.d: ""`}},
		{"each key of an added map", "", "labels: {a: v, b: w}", []string{`+ labels.a: "v"`, `+ labels.b: "w"`}},
		{"an unknown field, whole", "name: a, edited: {a: 1, b: 1}", "name: a, edited: {a: 2, b: 1}, added: {a: 1}",
			[]string{`+ added: {"a":1}`, `~ edited: {"a":1,"b":1} -> {"a":2,"b":1}`}},
		{"a value of any type, whole", "extra: {a: 1, b: 1}", "extra: {a: 2, b: 1}", []string{`~ extra: {"a":1,"b":1} -> {"a":2,"b":1}`}},
		{"the default in place of an unset field", "", "maxSize: 1, zones: [a, main]", []string{`~ maxSize: 9 -> 1`, `~ zones: ["main"] -> ["a","main"]`}},
		{"no default where both sides have a value", "maxSize: 1, zones: [a]", "maxSize: 2, zones: [a, b]", []string{`~ maxSize: 1 -> 2`, `+ zones: "b"`}},
		{"a sequence, whole", "steps: [a, b]", "steps: [a, c]", []string{`~ steps: ["a","b"] -> ["a","c"]`}},
		{"an added sequence, whole", "", "steps: [a, b]", []string{`+ steps: ["a","b"]`}},
		{"each entry of a set, removals first", "tags: [b, c, z]", "tags: [a, c, d]", []string{`- tags: "b"`, `- tags: "z"`, `+ tags: "a"`, `+ tags: "d"`}},
		{"entries without a name, whole", "pins: [{host: h, port: a}]", "pins: [{host: h, port: b}]",
			[]string{`- pins: {"host":"h","port":"a"}`, `+ pins: {"host":"h","port":"b"}`}},
		{"entries of a set by their titles", "rules: [{title: b, to: [p]}, {title: c}, {title: same}]", "rules: [{title: a}, {title: b, to: [p, q]}, {title: same}]",
			[]string{`+ rules["a"]: {"title":"a"}`, `+ rules["b"].to: "q"`, `- rules["c"]: {"title":"c"}`}},
		{"titles that differ in their capitals, apart", "rules: [{title: a}]", "rules: [{title: A}]", []string{`+ rules["A"]: {"title":"A"}`, `- rules["a"]: {"title":"a"}`}},
		{"untitled entries, whole", "rules: [{from: a}]", "rules: [{from: b}]", []string{`- rules: {"from":"a"}`, `+ rules: {"from":"b"}`}},
		{"entries that share a title, whole", "rules: [{title: t, from: a}, {title: t, from: b}]", "rules: [{title: t, from: c}]",
			[]string{`- rules["t"]: {"from":"a","title":"t"}`, `- rules["t"]: {"from":"b","title":"t"}`, `+ rules["t"]: {"from":"c","title":"t"}`}},
		{"entries of a keyed list by their keys", "mounts: [{mountPath: b, source: s}, {mountPath: a}]", "mounts: [{mountPath: a}, {mountPath: b, source: t}, {mountPath: b}]",
			[]string{`~ mounts["b"].source: "s" -> "t"`, `+ mounts["b"]: {"mountPath":"b"}`}},
		{"each member of a joined entry", "grants: [{role: q, heldBy: [a, b]}]", "grants: [{role: q, heldBy: [b, c]}, {role: r, heldBy: [a, b]}]",
			[]string{`- grants["q"].heldBy: "a"`, `+ grants["q"].heldBy: "c"`, `+ grants["r"].heldBy: "a"`, `+ grants["r"].heldBy: "b"`}},
		{"the rest of a joined entry", "grants: [{role: r, heldBy: [a]}]", "grants: [{role: r, heldBy: [a], when: w}]", []string{`+ grants["r"].when: "w"`}},
		{"a joined entry with an unknown field, whole", "", "grants: [{role: r, heldBy: [a], future: 1}]", []string{`+ grants["r"]: {"future":1,"heldBy":["a"],"role":"r"}`}},
		{"entries as a matcher pairs them", "boxes: [{name: same}, {name: b, image: i}]", "boxes: [{name: a}, {name: same}, {name: b, image: j}]",
			[]string{`+ boxes[a]: {"name":"a"}`, `~ boxes[b].image: "i" -> "j"`}},
		{"a list in which the matcher finds nothing, whole", "boxes: [{name: a}, {name: b}], name: a", "boxes: [{name: b}, {name: a}], name: b",
			[]string{`~ boxes: [{"name":"a"},{"name":"b"}] -> [{"name":"b"},{"name":"a"}]`, `~ name: "a" -> "b"`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			old, new := depotOf(c.old), depotOf(c.new)
			diff := old.Changes("", new, nil)
			testutil.Equal(t, diff.String(), strings.Join(c.want, "\n"))
			testutil.Equal(t, old.Canonical(nil).Diff("", new.Canonical(nil)), diff)

			reversed := map[gcpcanon.Op]gcpcanon.Op{gcpcanon.Added: gcpcanon.Removed, gcpcanon.Removed: gcpcanon.Added, gcpcanon.Changed: gcpcanon.Changed}
			back := new.Changes("", old, nil)
			for i, change := range back {
				back[i] = gcpcanon.Change{Op: reversed[change.Op], Path: change.Path, Old: change.New, New: change.Old}
			}
			byLine := func(a, b gcpcanon.Change) int { return strings.Compare(a.String(), b.String()) }
			testutil.Equal(t, slices.SortedFunc(slices.Values(back), byLine), slices.SortedFunc(slices.Values(diff), byLine))
		})
	}
}

func TestTextsThatAMatcherPairsAreOneChange(t *testing.T) {
	byInitial := schema.Texts.Matched(func(p *schema.Pairing) []schema.Match {
		p.By(func(text schema.Value) string { return text.Str()[:1] })
		return p.Matches(func(m schema.Match) string { return m.Entry().Str()[:1] })
	})
	model := tinyModel(schema.Fields{"names": byInitial})
	testutil.Equal(t, bind(model, "names: [ana, ben]").Changes("", bind(model, "names: [ana, bo]"), nil).String(), `~ names[b]: "ben" -> "bo"`)
}

func TestAWholeChangeSaysWhichSideHasAValue(t *testing.T) {
	one, two := doc.Int(1), doc.Int(2)
	testutil.Equal(t, gcpcanon.Diff{schema.Whole("a", &one, &two), schema.Whole("b", nil, &two), schema.Whole("c", &one, nil)}, gcpcanon.Diff{
		{Op: gcpcanon.Changed, Path: "a", Old: []byte("1"), New: []byte("2")},
		{Op: gcpcanon.Added, Path: "b", New: []byte("2")},
		{Op: gcpcanon.Removed, Path: "c", Old: []byte("1")},
	})
}

func TestEachKeyVisitsTheKeysOfBothSidesInOrder(t *testing.T) {
	var visits []string
	schema.EachKey(depotOf("etag: a, note: b, open: true").Raw(), depotOf("name: c, note: d").Raw(), func(kid, old, new *doc.Node) {
		visits = append(visits, kid.Key+" "+old.Str()+">"+new.Str())
	})
	testutil.Equal(t, visits, []string{"etag a>", "name >c", "note b>d", "open true>"})
}
