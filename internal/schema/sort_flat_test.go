package schema

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

func awkwardNode(random *rand.Rand, depth int) doc.Node {
	texts := []string{"", "\x00", "\x00\x00", "\x00\x01", "\x01", "a", "a\x00", "a\x00b", "ab", "\x00a"}
	n := doc.Node{Kind: doc.Kind(random.IntN(4))}
	if n.Kind > doc.List {
		n.Text = texts[random.IntN(len(texts))]
		return n
	}
	for range random.IntN(depth + 1) {
		kid := awkwardNode(random, depth-1)
		if n.Kind == doc.Object {
			kid.Key = texts[random.IntN(len(texts))]
		}
		n.Kids = append(n.Kids, kid)
	}
	return n
}

func TestSortFlatIsAStableSortByCompare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	got := make([]doc.Node, 5000)
	for i := range got {
		got[i] = awkwardNode(random, 3)
		got[i].Line = int32(i)
	}
	want := slices.Clone(got)
	slices.SortStableFunc(want, func(a, b doc.Node) int { return doc.Compare(&a, &b) })
	sortFlat(got)
	for i := range got {
		if got[i].Line != want[i].Line {
			t.Fatalf("at %d stands %s, want %s", i, got[i].JSON(), want[i].JSON())
		}
	}
}
