package schema_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAnEntryListStoresItsEditsAndNothingElse(t *testing.T) {
	const before = "crates: [{name: c}, {name: b}, {name: a}], name: d"
	named := func(name string) doc.Node { return doc.ObjectOf(doc.Text(name).As("name")) }
	setImage := func(draft schema.Value) { draft.Set("image", doc.Text("i")) }
	for _, c := range []struct {
		name   string
		change func(list *schema.EntryList)
		want   string
	}{
		{"nothing", func(*schema.EntryList) {}, before},
		{"an addition", func(l *schema.EntryList) { l.Append(named("e")) }, "crates: [{name: c}, {name: b}, {name: a}, {name: e}], name: d"},
		{"a repeat", func(l *schema.EntryList) { l.Append(named("a")) }, "crates: [{name: c}, {name: b}, {name: a}, {name: a}], name: d"},
		{"a change", func(l *schema.EntryList) { l.Entries()[1].Change(setImage) }, "crates: [{name: c}, {image: i, name: b}, {name: a}], name: d"},
		{"a removal", func(l *schema.EntryList) { l.Entries()[1].Remove() }, "crates: [{name: c}, {name: a}], name: d"},
		{"entries stay valid while others come and go", func(l *schema.EntryList) {
			entries := l.Entries()
			added := l.AppendValue(entries[0].Value)
			entries[0].Remove()
			entries[1].Remove()
			added.Change(setImage)
		}, "crates: [{name: a}, {image: i, name: c}], name: d"},
		{"the last removal takes the list with it", func(l *schema.EntryList) {
			for _, entry := range l.Entries() {
				entry.Remove()
			}
		}, "name: d"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := depotIn(verbatimDepot, before)
			list := root.EntryList("crates")
			c.change(list)
			testutil.Equal(t, list.IsChanged(), c.want != before)
			depotHas(t, root.Edit(list.Store), c.want)
			depotHas(t, root, before)
		})
	}
}

func TestAnUnchangedEntryListLeavesAnEmptyListInPlace(t *testing.T) {
	root := depotIn(verbatimDepot, "crates: []")
	depotHas(t, root.Edit(root.EntryList("crates").Store), "crates: []")
}
