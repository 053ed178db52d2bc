package schema

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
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

func TestSortNodesMakesUseOfTheOrderThatItFinds(t *testing.T) {
	const size, depth = 1 << 12, 13
	for name, c := range map[string]struct {
		rank func(i int) int
		most int
	}{
		"in order, with repeats": {func(i int) int { return i / 2 }, size - 1},
		"a few added at the end": {func(i int) int { return i % (size - fewNodes) }, size + fewNodes*depth},
		// Binary insertion would take a search for each node here, and move all the others.
		"reversed": {func(i int) int { return -i }, 3 * size},
	} {
		nodes := make([]doc.Node, size)
		for i := range nodes {
			nodes[i].Line = int32(c.rank(i))
		}
		comparisons := 0
		sortNodes(nodes, func(a, b *doc.Node) int {
			comparisons++
			return cmp.Compare(a.Line, b.Line)
		})
		if comparisons > c.most {
			t.Errorf("%s: got %d comparisons, want at most %d", name, comparisons, c.most)
		}
	}
}

// A sortedSetKind is a kind of set, with a way to draw its entries and a key that gives their order.
type sortedSetKind struct {
	typ  *Type
	draw func() doc.Node
	key  func(doc.Node) string
}

func sortedSetKinds(random *rand.Rand) map[string]sortedSetKind {
	digit := func() doc.Node { return doc.Text(strconv.Itoa(random.IntN(10))) }
	object := func() doc.Node { return doc.ObjectOf(doc.ListOf(digit()).As("a"), digit().As("b"), digit().As("c")) }
	objects := func(sortBy []string, join string) *Type {
		elem := Object(Fields{"a": Texts, "b c": Text})
		return &Type{kind: listKind, elem: elem, traits: traits{order: set, sortBy: sortBy, join: join}}
	}
	by := func(names ...string) func(doc.Node) string {
		return func(n doc.Node) string {
			var key []byte
			for _, name := range names {
				key = n.Get(name).AppendJSON(key)
			}
			return string(key)
		}
	}
	nameOrNumber := func() doc.Node {
		n := digit()
		n.Kind += doc.Kind(random.IntN(2))
		return n
	}
	kindAndText := func(n doc.Node) string { return fmt.Sprintf("%d %s", n.Kind, n.Text) }
	return map[string]sortedSetKind{
		"texts":          {&Type{kind: listKind, elem: Text, traits: traits{order: set}}, digit, kindAndText},
		"enums":          {&Type{kind: listKind, elem: Enum("NONE"), traits: traits{order: set}}, nameOrNumber, kindAndText},
		"objects":        {objects(nil, ""), object, by("a", "b", "c")},
		"sorted objects": {objects([]string{"c", "b"}, ""), object, by("c", "b", "a")},
		"named objects":  {objects([]string{"c"}, ""), object, by("c", "a", "b")},
		"joined objects": {objects(nil, "a"), object, by("b", "c", "a")},
	}
}

func TestASetHasOneOrderWhateverItsLength(t *testing.T) {
	kinds := sortedSetKinds(rand.New(rand.NewPCG(1, 2)))
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		kind := kinds[name]
		for _, size := range []int{0, 5, fewTexts, fewTexts + 1, fewNodes, fewNodes + 1} {
			entries := make([]doc.Node, size)
			var got, want []string
			for i := range entries {
				entries[i] = kind.draw()
				want = append(want, kind.key(entries[i]))
			}
			slices.Sort(want)
			kind.typ.sortSet(entries)
			for _, entry := range entries {
				got = append(got, kind.key(entry))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%d %s come in the order %q", size, name, got)
			}
		}
	}
}

// Each edit binds its document again, so most sets are short or in order already.
func TestASetThatIsShortOrInOrderIsSortedWithoutScratchSpace(t *testing.T) {
	kinds := sortedSetKinds(rand.New(rand.NewPCG(1, 2)))
	for name, short := range map[string]int{"texts": fewTexts, "objects": fewNodes} {
		kind := kinds[name]
		entries := make([]doc.Node, 2*fewNodes)
		for i := range entries {
			entries[i] = kind.draw()
		}
		kind.typ.sortSet(entries)
		least := testing.AllocsPerRun(3, func() { kind.typ.sortSet(nil) })
		testutil.Equal(t, testing.AllocsPerRun(3, func() { kind.typ.sortSet(entries) }), least)
		testutil.Equal(t, testing.AllocsPerRun(3, func() {
			slices.Reverse(entries[:short])
			kind.typ.sortSet(entries[:short])
		}), least)
	}
}
