package schema

import "github.com/gcpcanon/gcpcanon/internal/doc"

// An EntryList is a list that takes many edits, each in a time that does not
// depend on its length. Unlike the entries of a draft, its entries stay valid
// while others come and go, so the caller can keep them in an index.
type EntryList struct {
	name    string
	typ     *Type
	entries []*Entry
	changed bool
}

// An Entry is one entry of an [EntryList].
type Entry struct {
	Value
	list    *EntryList
	removed bool
}

// EntryList returns the list in a field of the object, ready to be edited. The
// object is not changed until [EntryList.Store].
func (v Value) EntryList(name string) *EntryList {
	list := &EntryList{name: name, typ: v.typ.mustField(name)}
	for _, item := range v.Items(name) {
		list.entries = append(list.entries, &Entry{Value: item, list: list})
	}
	return list
}

// Entries returns the entries that have not been removed.
func (l *EntryList) Entries() []*Entry {
	var entries []*Entry
	for _, entry := range l.entries {
		if !entry.removed {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Append adds an entry, which is bound as by [Type.Build].
func (l *EntryList) Append(raw doc.Node) *Entry { return l.AppendValue(l.typ.elem.Build(raw)) }

// AppendValue adds an entry that is bound already.
func (l *EntryList) AppendValue(value Value) *Entry {
	entry := &Entry{Value: value, list: l}
	l.entries = append(l.entries, entry)
	l.changed = true
	return entry
}

// IsChanged reports whether any entry was added, changed or removed.
func (l *EntryList) IsChanged() bool { return l.changed }

// Store writes the list into the draft of an object, if it has changed. A list that
// has lost its last entry is removed.
func (l *EntryList) Store(holder Value) {
	if !l.changed {
		return
	}
	var items []Value
	for _, entry := range l.Entries() {
		items = append(items, entry.Value)
	}
	if len(items) == 0 {
		holder.Delete(l.name)
		return
	}
	holder.Put(l.name, l.typ.ListOf(items))
}

// Change edits the entry as [Value.Edit] does.
func (e *Entry) Change(change func(draft Value)) {
	e.Value = e.Edit(change)
	e.list.changed = true
}

// Remove takes the entry out of its list.
func (e *Entry) Remove() {
	e.removed = true
	e.list.changed = true
}
