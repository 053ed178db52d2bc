package levels

import (
	"math"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// spansOfBits returns the set of the points 0 to 4 whose bits are set, in its one spelling.
func spansOfBits(bits int) Spans {
	var s Spans
	for i := range 6 {
		if isIn := bits>>i&1 == 1; isIn != (len(s)%2 == 1) {
			s = append(s, point{0, 0, uint64(i)})
		}
	}
	return s
}

func TestSpansAgreeWithBitSets(t *testing.T) {
	type results struct {
		And, Or, AndNot, United Spans
		Inside, Outside         bool
	}
	for a := range 16 {
		s := spansOfBits(a)
		for i := range 5 {
			testutil.Equal(t, s.has(point{0, 0, uint64(i)}), a>>i&1 == 1)
		}
		for b := range 16 {
			other := spansOfBits(b)
			got := results{And: s.and(other), Or: s.or(other), AndNot: s.AndNot(other), United: Unite([]Spans{s, spansOfBits(16), other})}
			got.Inside, got.Outside = s.Overlap(other)
			testutil.Equal(t, got, results{spansOfBits(a & b), spansOfBits(a | b), spansOfBits(a &^ b), spansOfBits(a | b | 16), a&b != 0, a&^b != 0})
		}
	}
}

func TestFoldTakesNoQuadraticTime(t *testing.T) {
	const rounds = 6
	sets := make([]Spans, 1<<rounds)
	for i := range sets {
		sets[i] = only(namedPoint(2 * i))
	}
	read := 0
	joined := fold(sets, func(a, b Spans) Spans {
		read += len(a) + len(b)
		return a.or(b)
	})
	testutil.Equal(t, read, rounds*len(joined))
}

func TestAStepCarriesAcrossTheWordsOfAPoint(t *testing.T) {
	const full = math.MaxUint64
	testutil.Equal(t, point{6, 1, 1}.plus(63), point{6, 1, 1<<63 + 1})
	testutil.Equal(t, point{6, 1, 1}.plus(64), point{6, 2, 1})
	testutil.Equal(t, point{6, 1, 1}.plus(128), point{7, 1, 1})
	testutil.Equal(t, point{6, 1, full}.plus(0), point{6, 2, 0})
	testutil.Equal(t, point{6, full, full}.plus(0), point{7, 0, 0})
}
