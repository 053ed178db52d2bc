package schema

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// Rebuilt is [Value.With] for an object or list that was made anew from Go values,
// which cannot hold unknown fields. It keeps those that the old value had.
func (v Value) Rebuilt(name string, raw doc.Node) Value {
	rebuilt := v.typ.mustField(name).Build(raw)
	return v.WithValue(name, rebuilt.WithUnknownOf(v.Get(name)))
}

// WithUnknownOf returns the value with the unknown fields that old has, at
// every depth. An object or list entry that the value no longer has takes its
// unknown fields with it.
//
// An entry of a list is paired with the old entry whose known fields are equal
// to its own. Failing that, it is paired by the field by which the list is
// sorted, if only one entry on each side has that value there.
func (v Value) WithUnknownOf(old Value) Value {
	v.typ.mustHold(old)
	if !v.Exists() || v.typ.kind < objectKind || !old.HasUnknown() {
		return v
	}
	if v.typ.kind == listKind {
		return v.entriesWithUnknownOf(old)
	}
	merged := *v.node
	merged.Kids = slices.Clone(merged.Kids)
	for i, field := range v.Items() {
		if v.typ.of(field.node) != nil {
			merged.Kids[i].Kids = field.WithUnknownOf(old.Get(field.Key())).node.Kids
		}
	}
	for _, field := range old.UnknownFields() {
		if v.node.Get(field.Key()) == nil {
			merged.Kids = append(merged.Kids, *field.node)
		}
	}
	sortNodes(merged.Kids, compareKeys)
	return Value{typ: v.typ, node: &merged}
}

func (v Value) entriesWithUnknownOf(old Value) Value {
	knownPart := func(entry Value) string {
		return string(entry.Canonical(&option.Settings{IgnoreUnknownFields: true}).JSON())
	}
	unchanged := map[string][]Value{}
	for _, entry := range old.Items() {
		key := knownPart(entry)
		unchanged[key] = append(unchanged[key], entry)
	}
	entries := v.Items()
	partners, isTaken := map[Value]Value{}, map[Value]bool{}
	var edited Pairing
	for _, entry := range entries {
		key := knownPart(entry)
		if len(unchanged[key]) == 0 {
			edited.New = append(edited.New, entry)
			continue
		}
		partner := unchanged[key][0]
		unchanged[key] = unchanged[key][1:]
		isTaken[partner] = true
		// An unchanged entry is taken whole, since part of it may be nothing but unknown fields.
		if partner.HasUnknown() {
			partners[entry] = partner
		}
	}
	edited.Old = slices.DeleteFunc(old.Items(), func(entry Value) bool { return isTaken[entry] })
	edited.By(v.typ.sortLabel)
	for _, match := range edited.matches {
		partners[match.New] = match.New.WithUnknownOf(match.Old)
	}
	for i, entry := range entries {
		if partner, hasPartner := partners[entry]; hasPartner {
			entries[i] = partner
		}
	}
	return v.typ.ListOf(entries)
}
