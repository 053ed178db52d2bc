package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// A Canonical is a value with everything set aside that the rules and some
// settings allow. Two values are equal exactly when their canonical forms are
// written alike, and only canonical forms can be given to Diff and Mask.
type Canonical struct{ Value }

// Canonical returns the canonical form, which shares with v whatever did not
// change. Nil settings are the default ones.
func (v Value) Canonical(s *option.Settings) Canonical {
	if s == nil {
		s = new(option.Settings)
	}
	if v.node == nil {
		return Canonical{Value{typ: v.typ}}
	}
	return Canonical{Value{typ: v.typ, node: v.typ.canonical(v.node, s)}}
}

func (t *Type) canonical(n *doc.Node, s *option.Settings) *doc.Node {
	return (&canonicaliser{settings: s}).value(t, n)
}

// Fingerprint returns the versioned hash of canonical JSON.
func Fingerprint(canonical []byte) string {
	sum := sha256.Sum256(canonical)
	return "v1-" + hex.EncodeToString(sum[:16])
}

// ShortHash returns a few digits that tell values apart in a path.
func ShortHash(json []byte) string { return Fingerprint(json)[3:11] }

// A canonicaliser copies on write: its methods return the very node that they
// were given unless something in it changes.
type canonicaliser struct {
	settings *option.Settings
}

func (c *canonicaliser) value(t *Type, n *doc.Node) *doc.Node {
	text := n.Text
	switch {
	case t.rewrite != nil:
		// A rewrite leaves alone what it does not understand, so that is dropped first.
		if c.settings.IgnoreUnknownFields && t.hasUnknown(n) {
			n = c.container(t, n)
		}
		return c.container(t, t.rewrite(Value{typ: t, node: n}).node)
	case t.kind >= objectKind:
		return c.container(t, n)
	case t.key != nil:
		text = t.key(text, c.settings)
	case t.kind == durationKind:
		text = durationKey(text)
	}
	if text == n.Text {
		return n
	}
	respelled := *n
	respelled.Text = text
	return &respelled
}

// durationKey drops the zeros with which the server pads a fraction.
func durationKey(text string) string {
	whole, fraction, _ := strings.Cut(strings.TrimSuffix(text, "s"), ".")
	if !strings.HasSuffix(text, "0s") || fraction == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return text
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".") + "s"
}

func (c *canonicaliser) field(t *Type, n *doc.Node) *doc.Node {
	if t.ignored || t.descriptive && c.settings.IgnoreDescriptions {
		return nil
	}
	n = c.value(t, n)
	if t.isZero(n) || t.fallback != nil && doc.Same(n, t.fallback) {
		return nil
	}
	return n
}

func (c *canonicaliser) container(t *Type, n *doc.Node) *doc.Node {
	kids, copied := n.Kids, false
	for i := range n.Kids {
		kid := &n.Kids[i]
		result := kid
		switch kidType := t.of(kid); {
		case kidType == nil:
			if c.settings.IgnoreUnknownFields {
				result = nil
			}
		case t.kind == listKind || kid.Field == 0 && !kidType.ignored:
			result = c.value(kidType, kid)
		default:
			result = c.field(kidType, kid)
		}
		if result != kid && !copied {
			kids, copied = append(make([]doc.Node, 0, len(n.Kids)), n.Kids[:i]...), true
		}
		if copied && result != nil {
			kids = append(kids, *result)
		}
	}
	if t.order != sequence && !t.isArranged(kids) {
		if !copied {
			kids, copied = slices.Clone(kids), true
		}
		kids = c.arrange(t, kids)
	}
	if !copied {
		return n
	}
	changed := *n
	changed.Kids = kids
	return &changed
}

// isArranged reports whether arrange would leave the entries as they are.
func (t *Type) isArranged(entries []doc.Node) bool {
	if t.order == keyed {
		return ascending(entries, t.compareIdentity, 0)
	}
	for i := 0; t.join != "" && i < len(entries); i++ {
		if entries[i].Get(t.join) == nil {
			return false
		}
	}
	return ascending(entries, t.compareIdentity, -1)
}

// arrange sorts entries in place, and removes or joins repeats.
func (c *canonicaliser) arrange(t *Type, entries []doc.Node) []doc.Node {
	sortNodes(entries, t.compareIdentity)
	if t.order == keyed {
		return entries
	}
	joined := entries[:0]
	for rest := entries; len(rest) > 0; {
		size := 1
		for size < len(rest) && t.compareIdentity(&rest[0], &rest[size]) == 0 {
			size++
		}
		entry := rest[0]
		if size > 1 && t.join != "" {
			entry = c.unite(t, rest[:size])
		}
		// An entry whose inner set is absent is dropped, unless it has an unknown
		// field, which might be that set misspelt.
		if t.join == "" || entry.Get(t.join) != nil || t.elem.hasUnknown(&entry) {
			joined = append(joined, entry)
		}
		rest = rest[size:]
	}
	return joined
}

func (c *canonicaliser) unite(t *Type, group []doc.Node) doc.Node {
	entry := group[0]
	var all []doc.Node
	for i := range group {
		if inner := group[i].Get(t.join); inner != nil {
			entry = group[i]
			all = append(all, inner.Kids...)
		}
	}
	if all != nil {
		entry.Kids = slices.Clone(entry.Kids)
		entry.Get(t.join).Kids = c.arrange(t.At(t.join), all)
	}
	return entry
}
