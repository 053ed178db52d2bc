package schema

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// TestSortNodesIsAStableSort holds each of its ways to sort to the standard library.
// Of two variables with one name the last wins, so stability is part of meaning.
func TestSortNodesIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byKey := func(a, b doc.Node) int { return compareKeys(&a, &b) }
	for _, size := range []int{0, 1, 2, 3, 5, 13, fewNodes - 1, fewNodes, fewNodes + 1, fewNodes + 2, 3 * fewNodes} {
		for range 30 {
			nodes, keys := make([]doc.Node, size), 1+random.IntN(size+1)
			for i := range nodes {
				nodes[i] = doc.Node{Key: strconv.Itoa(random.IntN(keys)), Line: int32(i)}
			}
			slices.SortStableFunc(nodes[:random.IntN(2)*random.IntN(size+1)], byKey)
			want := slices.SortedStableFunc(slices.Values(nodes), byKey)
			sortNodes(nodes, compareKeys)
			if !slices.EqualFunc(nodes, want, func(a, b doc.Node) bool { return a.Line == b.Line }) {
				t.Fatalf("%d nodes with %d keys are not in stable order", size, keys)
			}
		}
	}
}
