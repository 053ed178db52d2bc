package schema

import (
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// fill copies into desired, which it may change, the values that the server
// chose in live because desired left them unset.
func (t *Type) fill(desired, live *doc.Node) {
	if t.kind == listKind {
		// Entries correspond only where position counts, or a Matcher pairs them.
		if t.order == sequence && len(desired.Kids) == len(live.Kids) {
			for i := range desired.Kids {
				t.elem.fill(&desired.Kids[i], &live.Kids[i])
			}
		} else if t.order == sequence && t.match != nil {
			for _, m := range t.matches(desired, live) {
				if m.Old != nil && m.New != nil {
					t.elem.fill(m.Old, m.New)
				}
			}
		}
		return
	}
	for i := range live.Kids {
		liveKid := &live.Kids[i]
		if liveKid.Field == 0 {
			continue
		}
		kidType, kid := t.of(liveKid), desired.Get(liveKid.Key)
		switch unset := kid == nil || kidType.isZero(kid) && kidType.kind != boolKind; {
		case unset && kidType.chosen != nil && kidType.chosen(liveKid):
			desired.Set(liveKid.Key, liveKid.Clone())
		case kid != nil:
			kidType.fill(kid, liveKid)
		case !kidType.present && (kidType.kind == objectKind || kidType.kind == mapKind):
			var block doc.Node
			if kidType.fill(&block, liveKid); len(block.Kids) > 0 {
				desired.Set(liveKid.Key, block)
			}
		}
	}
}

// DropIgnored removes from n, in place, the fields that never count. It leaves
// maps alone, since a map is written whole.
func (t *Type) DropIgnored(n *doc.Node) {
	if t == nil || t.kind != objectKind && t.kind != listKind {
		return
	}
	n.DeleteFunc(func(kid *doc.Node) bool { return t.of(kid) != nil && t.of(kid).ignored })
	for i := range n.Kids {
		t.of(&n.Kids[i]).DropIgnored(&n.Kids[i])
	}
}
