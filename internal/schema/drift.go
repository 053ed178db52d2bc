package schema

import (
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// Fill returns the desired value v with the values that the server chose in live
// because v left them unset.
func (v Value) Fill(live Value) Value {
	v.typ.mustHold(live)
	return v.Edit(func(draft Value) { v.typ.fill(draft.node, live.node) })
}

func (t *Type) fill(desired, live *doc.Node) {
	if t.kind == listKind {
		t.pairInOrder(desired, live, t.elem.fill)
		return
	}
	for _, liveKid := range doc.Pointers(live.Kids) {
		if liveKid.Field == 0 {
			continue
		}
		kidType, kid := t.of(liveKid), desired.Get(liveKid.Key)
		// An explicit false counts as set, because someone chose it. Any other zero
		// value counts as unset.
		isUnset := kid == nil || kidType.isZero(kid) && kidType.kind != boolKind
		switch {
		case isUnset && kidType.chosen != nil && kidType.chosen(Value{typ: kidType, node: liveKid}):
			desired.Set(liveKid.Key, liveKid.Clone())
		case kid != nil:
			kidType.fill(kid, liveKid)
		case !kidType.present && (kidType.kind == objectKind || kidType.kind == mapKind):
			var block doc.Node
			kidType.fill(&block, liveKid)
			if len(block.Kids) > 0 {
				desired.Set(liveKid.Key, block)
			}
		}
	}
}

// pairInOrder visits the entries that correspond in two lists whose order counts. If
// the lists are as long as each other, entries pair by name and the rest by position.
// Otherwise they pair as a Matcher says.
func (t *Type) pairInOrder(desired, live *doc.Node, visit func(desired, live *doc.Node)) {
	switch {
	case t.order != sequence:
	case len(desired.Kids) == len(live.Kids):
		t.pairByNameOrPosition(desired, live, visit)
	case t.match != nil:
		for _, m := range t.matches(desired, live) {
			if m.Old.Exists() && m.New.Exists() {
				visit(m.Old.node, m.New.node)
			}
		}
	}
}

func (t *Type) pairByNameOrPosition(desired, live *doc.Node, visit func(desired, live *doc.Node)) {
	p := t.pairByName(desired, live)
	isPaired := map[*doc.Node]bool{}
	for _, m := range p.matches {
		isPaired[m.Old.node] = true
		isPaired[m.New.node] = true
		visit(m.Old.node, m.New.node)
	}
	for i := range desired.Kids {
		if !isPaired[&desired.Kids[i]] && !isPaired[&live.Kids[i]] {
			visit(&desired.Kids[i], &live.Kids[i])
		}
	}
}

// pairByName pairs the entries of two lists whose name no other entry has.
func (t *Type) pairByName(old, new *doc.Node) *Pairing {
	p := &Pairing{Old: Value{typ: t, node: old}.Items(), New: Value{typ: t, node: new}.Items()}
	p.By(func(entry Value) string { return t.entryName(entry.node) })
	return p
}

// KeepUnknown returns the desired value v with the unknown fields that only live
// has, inside each entry of a list that both have. A list is written whole, so a
// write that left them out would erase them. Outside a list, a mask spares them.
func (v Value) KeepUnknown(live Value) Value {
	v.typ.mustHold(live)
	return v.Edit(func(draft Value) { v.typ.keepUnknown(draft.node, live.node, false) })
}

// KeepAllUnknown is [Value.KeepUnknown] for a write that replaces the whole document.
func (v Value) KeepAllUnknown(live Value) Value {
	v.typ.mustHold(live)
	return v.Edit(func(draft Value) { v.typ.keepUnknown(draft.node, live.node, true) })
}

func (t *Type) keepUnknown(desired, live *doc.Node, isReplaced bool) {
	keepInEntry := func(desired, live *doc.Node) { t.elem.keepUnknown(desired, live, true) }
	switch {
	case t.kind == objectKind:
		var kept []doc.Node
		EachKey(desired, live, func(_, kid, liveKid *doc.Node) {
			switch {
			case liveKid == nil:
			case liveKid.Field == 0 && kid == nil && isReplaced:
				kept = append(kept, liveKid.Clone())
			case liveKid.Field != 0 && kid != nil:
				t.of(liveKid).keepUnknown(kid, liveKid, isReplaced)
			case liveKid.Field != 0 && t.of(liveKid).kind == objectKind && !t.of(liveKid).present:
				// Desired lacks this block because it sets none of its known fields.
				// That is not a request to remove the block, so live's unknown fields
				// in it are kept.
				block := doc.Node{Key: liveKid.Key}
				t.of(liveKid).keepUnknown(&block, liveKid, isReplaced)
				if len(block.Kids) > 0 {
					kept = append(kept, block)
				}
			}
		})
		desired.Kids = append(desired.Kids, kept...)
	case len(t.sortBy) > 0:
		liveList := Value{typ: t, node: live}
		desiredList := Value{typ: t, node: desired}
		p := Pairing{Old: desiredList.Items(), New: liveList.Items()}
		p.By(func(entry Value) string { return string(entry.Get(t.sortBy[0]).JSON()) })
		for _, m := range p.matches {
			keepInEntry(m.Old.node, m.New.node)
		}
	case t.kind == listKind:
		t.pairInOrder(desired, live, keepInEntry)
	}
}

// DropIgnored removes from a draft the fields that never count. It leaves maps
// alone, since a map is written whole.
func (v Value) DropIgnored() {
	if v.typ.kind != objectKind && v.typ.kind != listKind {
		return
	}
	v.DeleteFunc(func(item Value) bool {
		item.DropIgnored()
		return item.typ.ignored
	})
}
