package schema

import (
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// sortFlat is sortNodes by doc.Compare, for many objects. Comparing two of them follows
// pointers all over memory, so it walks each only once, and sorts flat keys.
func sortFlat(nodes []doc.Node) {
	const usualKeySize = 96
	var all strings.Builder
	all.Grow(usualKeySize * len(nodes))
	keys := make([]string, len(nodes))
	var key []byte
	for i := range nodes {
		key = appendSortKey(key[:0], &nodes[i])
		all.Write(key)
		keys[i] = all.String()[all.Len()-len(key):]
	}
	sortByBytes(nodes, keys)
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
