package schema

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// fewTexts is how many texts it takes for sorting by bytes to be worth its set-up.
const fewTexts = 64

// sortTexts sorts string nodes stably, one byte at a time. Long lists of permissions,
// members and ranges share long prefixes, which a sort by comparisons reads again in
// each comparison.
func sortTexts(nodes []doc.Node) {
	indexes := make([]int32, 2*len(nodes))
	order := indexes[:len(nodes)]
	for i := range order {
		order[i] = int32(i)
	}
	s := textSorter{nodes: nodes, spare: indexes[len(nodes):], bytes: make([]uint16, len(nodes))}
	s.sort(order, 0, 0)
	permute(nodes, order)
}

type textSorter struct {
	nodes []doc.Node
	spare []int32
	bytes []uint16 // This holds one more than the deciding byte of each text, or 0 past its end.
}

// sort orders the indexes of texts that agree in their first known bytes.
func (s *textSorter) sort(order []int32, known, splits int) {
	// Texts that split off one at a time would cost a pass each, so the splits are limited.
	const fewForInsertion, mostSplits = 8, 32
	switch {
	case len(order) <= fewForInsertion:
		s.insertEach(order, known)
		return
	case splits == mostSplits:
		slices.SortStableFunc(order, func(i, j int32) int { return strings.Compare(s.nodes[i].Text[known:], s.nodes[j].Text[known:]) })
		return
	}
	known += s.sharedLength(order, known)
	var ends [257]int32
	least, most := uint16(len(ends)), uint16(0)
	for i, index := range order {
		var b uint16
		if text := s.nodes[index].Text; known < len(text) {
			b = uint16(text[known]) + 1
		}
		s.bytes[i] = b
		ends[b]++
		least, most = min(least, b), max(most, b)
	}
	// Each count becomes the start of its group, and then its end as the group is filled.
	var start int32
	for b := least; b <= most; b++ {
		ends[b], start = start, start+ends[b]
	}
	for i, index := range order {
		s.spare[ends[s.bytes[i]]] = index
		ends[s.bytes[i]]++
	}
	copy(order, s.spare)
	// The texts that have ended are all the same, so they are in order.
	start = ends[0]
	for b := max(least, 1); b <= most; b++ {
		if ends[b]-start > 1 {
			s.sort(order[start:ends[b]], known+1, splits+1)
		}
		start = ends[b]
	}
}

// sharedLength returns how many more bytes all the texts have in common.
func (s *textSorter) sharedLength(order []int32, known int) int {
	shared := s.nodes[order[0]].Text[known:]
	for _, index := range order[1:] {
		text := s.nodes[index].Text[known:]
		if strings.HasPrefix(text, shared) {
			continue
		}
		length := 0
		for length < len(text) && text[length] == shared[length] {
			length++
		}
		if length == 0 {
			return 0
		}
		shared = shared[:length]
	}
	return len(shared)
}

func (s *textSorter) insertEach(order []int32, known int) {
	for i := 1; i < len(order); i++ {
		index, at := order[i], i
		text := s.nodes[index].Text[known:]
		for ; at > 0 && s.nodes[order[at-1]].Text[known:] > text; at-- {
			order[at] = order[at-1]
		}
		order[at] = index
	}
}
