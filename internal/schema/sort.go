package schema

import (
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

// compare is compareIdentity made total, for the wire form.
func (t *Type) compare(a, b *doc.Node) int {
	if order := t.compareIdentity(a, b); order != 0 || t.join == "" {
		return order
	}
	return doc.Compare(a, b)
}

func compareKeys(a, b *doc.Node) int { return strings.Compare(a.Key, b.Key) }

// A sorter sorts nodes stably. It sorts their indexes and then moves each node
// once, because nodes are large and hold pointers.
type sorter struct{ indexes []int32 }

func (s *sorter) sort(nodes []doc.Node, compare func(a, b *doc.Node) int) {
	if ascending(nodes, compare, 0) {
		return
	}
	order := slices.Grow(s.indexes[:0], max(len(nodes), 32))[:len(nodes)]
	s.indexes = order
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		if c := compare(&nodes[i], &nodes[j]); c != 0 {
			return c
		}
		return int(i - j)
	})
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
