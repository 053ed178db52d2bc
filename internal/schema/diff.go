package schema

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// Diff returns the changes between two canonical forms that stand at path. It
// is empty exactly when they are the same.
func (c Canonical) Diff(path string, new Canonical) gcpcanon.Diff {
	c.typ.mustHold(new.Value)
	var d differ
	d.value(c.typ, path, c.node, new.node)
	return d.changes
}

// Whole returns the one change that turns old into new. Either may be nil.
func Whole(path string, old, new *doc.Node) gcpcanon.Change {
	change := gcpcanon.Change{Op: gcpcanon.Changed, Path: path, Old: old.JSON(), New: new.JSON()}
	if old == nil {
		change.Op = gcpcanon.Added
	} else if new == nil {
		change.Op = gcpcanon.Removed
	}
	return change
}

type differ struct{ changes gcpcanon.Diff }

func (d *differ) whole(path string, old, new *doc.Node) {
	d.changes = append(d.changes, Whole(path, old, new))
}

func (d *differ) value(t *Type, path string, old, new *doc.Node) {
	if doc.Same(old, new) {
		return
	}
	before, oneSided := len(d.changes), old == nil || new == nil
	switch {
	case t == nil || t.kind < objectKind || oneSided && (t.present || t.fallback != nil):
	case t.kind != listKind:
		d.object(t, path, old, new)
	default:
		d.list(t, path, old, new)
	}
	// The values differ, so if nothing inside them was reported they are reported
	// whole. That keeps a faulty Matcher from hiding a change.
	if len(d.changes) == before {
		if t != nil {
			// A side that has no value has the default, if there is one.
			old, new = either(old, t.fallback), either(new, t.fallback)
		}
		d.whole(path, old, new)
	}
}

func (d *differ) object(t *Type, path string, old, new *doc.Node) {
	EachKey(old, new, func(kid, oldKid, newKid *doc.Node) {
		// Most fields are unchanged, and this spares building their paths.
		if !doc.Same(oldKid, newKid) {
			d.value(t.of(kid), doc.Field(path, kid.Key), oldKid, newKid)
		}
	})
}

// EachKey visits every key of two bound objects, either of which may be nil.
// kid is the member of one side or the other.
func EachKey(old, new *doc.Node, visit func(kid, oldKid, newKid *doc.Node)) {
	zip(doc.Pointers(old.Items()), doc.Pointers(new.Items()), compareKeys, func(a, b *doc.Node) {
		visit(either(a, b), a, b)
	})
}

func (d *differ) list(t *Type, path string, old, new *doc.Node) {
	if t.order == sequence && t.match == nil {
		return
	}
	for _, m := range t.matches(old, new) {
		at := doc.Entry(path, m.Label)
		oldEntry, newEntry := m.Old.node, m.New.node
		switch {
		case oldEntry != nil && newEntry != nil:
			d.value(t.elem, at, oldEntry, newEntry)
		case t.join != "" && !m.Entry().HasUnknown():
			// An entry such as a binding means nothing apart from its inner set, so
			// adding or removing it is reported as a change of each member of that
			// set.
			d.value(t.At(t.join), doc.Field(at, t.join), oldEntry.Get(t.join), newEntry.Get(t.join))
		default:
			d.whole(at, oldEntry, newEntry)
		}
	}
}

func either(a, b *doc.Node) *doc.Node {
	if a != nil {
		return a
	}
	return b
}

// zip walks two sorted lists, pairing the entries that compare equal.
func zip(a, b []*doc.Node, compare func(a, b *doc.Node) int, visit func(a, b *doc.Node)) {
	for len(a) > 0 || len(b) > 0 {
		order := len(b) - len(a)
		if len(a) > 0 && len(b) > 0 {
			order = compare(a[0], b[0])
		}
		switch {
		case order < 0:
			visit(a[0], nil)
			a = a[1:]
		case order > 0:
			visit(nil, b[0])
			b = b[1:]
		default:
			visit(a[0], b[0])
			a, b = a[1:], b[1:]
		}
	}
}
