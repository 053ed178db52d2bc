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
		restA, restB := a.Without(t.join), b.Without(t.join)
		return doc.Compare(&restA, &restB)
	}
	return doc.Compare(a, b)
}

// wireOrder returns compareIdentity made total, with no steps to spare.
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

func compareKeys(a, b *doc.Node) int { return strings.Compare(a.Key, b.Key) }

// sortNodes sorts nodes stably. It sorts their indexes and then moves each node
// once, because nodes are large and hold pointers.
func sortNodes(nodes []doc.Node, compare func(a, b *doc.Node) int) {
	if ascending(nodes, compare, 0) {
		return
	}
	var few [160]int32
	order := few[:0]
	if len(nodes) <= len(few) {
		// Comparing is the cost here, and binary insertion compares least.
		for i := range nodes {
			low, high := 0, i
			for low < high {
				if middle := (low + high) / 2; compare(&nodes[order[middle]], &nodes[i]) <= 0 {
					low = middle + 1
				} else {
					high = middle
				}
			}
			order = append(order, 0)
			copy(order[low+1:], order[low:])
			order[low] = int32(i)
		}
	} else {
		order = make([]int32, len(nodes))
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortFunc(order, func(i, j int32) int { return cmp.Or(compare(&nodes[i], &nodes[j]), int(i-j)) })
	}
	for start := range order {
		if int(order[start]) == start {
			continue
		}
		first, at := nodes[start], start
		for int(order[at]) != start {
			from := int(order[at])
			nodes[at], order[at] = nodes[from], int32(at)
			at = from
		}
		nodes[at], order[at] = first, int32(at)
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
