package schema

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// sortFlat is sortNodes by doc.Compare, for many objects. Comparing two of them follows
// pointers all over memory, so it walks each only once, and sorts flat keys.
func sortFlat(nodes []doc.Node) {
	const usualKeySize = 96
	keys := make([]byte, 0, usualKeySize*len(nodes))
	starts := make([]int, len(nodes)+1)
	order := make([]int32, len(nodes))
	for i := range nodes {
		keys = appendSortKey(keys, &nodes[i])
		starts[i+1] = len(keys)
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		if byKey := bytes.Compare(keys[starts[i]:starts[i+1]], keys[starts[j]:starts[j+1]]); byKey != 0 {
			return byKey
		}
		return int(i - j)
	})
	permute(nodes, order)
}

// appendSortKey appends bytes that compare as doc.Compare compares the nodes. A 1
// comes before each child and a 0 after the last, so that the shorter list comes first.
func appendSortKey(key []byte, n *doc.Node) []byte {
	key = append(key, byte(n.Kind))
	if n.Kind > doc.List {
		return appendSortText(key, n.Text)
	}
	for i := range n.Kids {
		key = append(key, 1)
		if n.Kind == doc.Object {
			key = appendSortText(key, n.Kids[i].Key)
		}
		key = appendSortKey(key, &n.Kids[i])
	}
	return append(key, 0)
}

// appendSortText ends a text with two zeros. A zero inside it is followed by a 1, so
// that a text comes before any longer one that starts with it.
func appendSortText(key []byte, text string) []byte {
	if strings.IndexByte(text, 0) >= 0 {
		text = strings.ReplaceAll(text, "\x00", "\x00\x01")
	}
	return append(append(key, text...), 0, 0)
}
