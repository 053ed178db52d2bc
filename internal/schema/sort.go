package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// compareIdentity orders the entries of a list whose order is set aside. It
// returns 0 for two that stand for the same entry.
func (t *Type) compareIdentity(a, b *doc.Node) int {
	for _, name := range t.sortBy {
		if order := doc.Compare(a.Get(name), b.Get(name)); order != 0 {
			return order
		}
	}
	switch {
	case t.order == keyed:
		return 0
	case t.join != "":
		return compareApartFrom(t.join, a.Kids, b.Kids)
	}
	return doc.Compare(a, b)
}

// compareApartFrom orders the members of two objects as doc.Compare would without the one with a key.
func compareApartFrom(key string, a, b []doc.Node) int {
	for {
		switch {
		case len(a) > 0 && a[0].Key == key:
			a = a[1:]
		case len(b) > 0 && b[0].Key == key:
			b = b[1:]
		case len(a) == 0 || len(b) == 0:
			return cmp.Compare(len(a), len(b))
		case a[0].Key != b[0].Key:
			return strings.Compare(a[0].Key, b[0].Key)
		case !doc.Same(&a[0], &b[0]):
			return doc.Compare(&a[0], &b[0])
		default:
			a, b = a[1:], b[1:]
		}
	}
}

// wireOrder returns the order of a set in the wire form. It is compareIdentity with
// its ties broken, and a shortcut for texts, which are most of all entries.
func (t *Type) wireOrder() func(a, b *doc.Node) int {
	switch {
	case t.elem.kind == textKind:
		return func(a, b *doc.Node) int { return strings.Compare(a.Text, b.Text) }
	case t.join == "":
		return t.compareIdentity
	}
	return func(a, b *doc.Node) int {
		if order := t.compareIdentity(a, b); order != 0 {
			return order
		}
		return doc.Compare(a, b)
	}
}

// sortSet puts the entries of a set in the order of the wire form.
func (t *Type) sortSet(entries []doc.Node) { sortNodes(entries, t.wireOrder()) }

func compareKeys(a, b *doc.Node) int { return strings.Compare(a.Key, b.Key) }

// sortNodes sorts nodes stably. It sorts their indexes and then moves each node once,
// because nodes are large and hold pointers. Sorting the nodes themselves would add about
// 10 ms to the comparison of two access levels at Google's limits.
func sortNodes(nodes []doc.Node, compare func(a, b *doc.Node) int) {
	if ascending(nodes, compare, 0) {
		return
	}
	const usualLength = 32 // So many indexes stay on the stack.
	order := slices.Grow(make([]int32, 0, usualLength), len(nodes))
	for i := range nodes {
		order = append(order, int32(i))
	}
	slices.SortFunc(order, func(i, j int32) int {
		if order := compare(&nodes[i], &nodes[j]); order != 0 {
			return order
		}
		return int(i - j)
	})
	permute(nodes, order)
}

// permute moves the node at order[i] to i, one cycle at a time. It marks an index
// as done by making it point to itself.
func permute(nodes []doc.Node, order []int32) {
	for start := range order {
		if int(order[start]) == start {
			continue
		}
		first, at := nodes[start], start
		for int(order[at]) != start {
			from := int(order[at])
			nodes[at] = nodes[from]
			order[at] = int32(at)
			at = from
		}
		nodes[at] = first
		order[at] = int32(at)
	}
}

// ascending reports whether no node compares above limit with the next: 0
// allows equal neighbours and -1 does not.
func ascending(nodes []doc.Node, compare func(a, b *doc.Node) int, limit int) bool {
	for i := 1; i < len(nodes); i++ {
		if compare(&nodes[i-1], &nodes[i]) > limit {
			return false
		}
	}
	return true
}
