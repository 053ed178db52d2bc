package schema

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestSortingByBytesAgreesWithAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "a", "b", "ab", "\x00", "\xff", "é", "storage.objects."}
	for round := range 200 {
		nodes := make([]doc.Node, 1+random.IntN(300))
		for i := range nodes {
			// The line tells equal texts apart.
			nodes[i] = doc.Node{Kind: doc.String, Line: int32(i)}
			for range random.IntN(5) {
				nodes[i].Text += pieces[random.IntN(len(pieces))]
			}
			// Texts that are prefixes of each other split off one at a time.
			if round%4 == 0 {
				nodes[i].Text = strings.Repeat("a", random.IntN(100)) + nodes[i].Text
			}
		}
		want := slices.Clone(nodes)
		slices.SortStableFunc(want, func(a, b doc.Node) int { return strings.Compare(a.Text, b.Text) })
		sortTexts(nodes)
		if !slices.EqualFunc(nodes, want, func(a, b doc.Node) bool { return a.Line == b.Line }) {
			testutil.Equal(t, nodes, want)
		}
	}
}

// Each pass reads every text that is left, so their number must not grow with that of the texts.
func TestSortingByBytesMakesALimitedNumberOfPasses(t *testing.T) {
	for size, want := range map[int]uint16{8: 0, 9: 1, 20: 12, 200: 32} {
		// After a shared prefix, which costs no pass, text i splits off in pass i+1 with the byte i.
		texts, order := make([]string, size), make([]int32, size)
		for i := range texts {
			texts[i] = "storage.objects." + strings.Repeat("\xff", i) + string([]byte{byte(i)})
			order[i] = int32(i)
		}
		s := textSorter{texts: texts, spare: make([]int32, size), bytes: make([]uint16, size)}
		s.sort(order, 0, 0)
		// The last pass has left one more than the byte of its first text.
		testutil.Equal(t, s.bytes[0], want)
	}
}
