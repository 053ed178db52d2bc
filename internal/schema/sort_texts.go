package schema

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// fewTexts is how many texts it takes for sorting by bytes to be worth its set-up.
const fewTexts = 64

// sortTexts sorts string nodes stably.
func sortTexts(nodes []doc.Node) {
	texts := make([]string, len(nodes))
	for i := range nodes {
		texts[i] = nodes[i].Text
	}
	sortByBytes(nodes, texts)
}

// sortByBytes sorts nodes stably by a text for each, one byte at a time. Long lists of
// permissions, members and ranges share long prefixes, which a sort by comparisons reads
// again in each comparison.
func sortByBytes(nodes []doc.Node, texts []string) {
	indexes := make([]int32, 2*len(nodes))
	order := indexes[:len(nodes)]
	for i := range order {
		order[i] = int32(i)
	}
	s := textSorter{texts: texts, spare: indexes[len(nodes):], bytes: make([]uint16, len(nodes))}
	s.sort(order, 0, 0)
	permute(nodes, order)
}

type textSorter struct {
	texts []string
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
		slices.SortStableFunc(order, func(i, j int32) int { return strings.Compare(s.texts[i][known:], s.texts[j][known:]) })
		return
	}
	known += s.sharedLength(order, known)
	var ends [257]int32
	least, most := uint16(len(ends)), uint16(0)
	for i, index := range order {
		var b uint16
		if text := s.texts[index]; known < len(text) {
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
	shared := s.texts[order[0]][known:]
	for _, index := range order[1:] {
		text := s.texts[index][known:]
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
		text := s.texts[index][known:]
		for ; at > 0 && s.texts[order[at-1]][known:] > text; at-- {
			order[at] = order[at-1]
		}
		order[at] = index
	}
}
