package proof_test

import (
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A set spans several words only in a perimeter of more than 64 rules, which the
// provers' own properties seldom draw.
func TestSetsHoldAcrossWords(t *testing.T) {
	for _, size := range []int{0, 1, 63, 64, 65, 128, 129, 200} {
		full, built := proof.FullSet(size), proof.NewSet(size)
		for i := range size {
			testutil.Equal(t, full.AndNot(built).First(), i)
			built.Add(i)
		}
		inside, outside := full.Overlap(built)
		testutil.Equal(t, []bool{inside, outside, full.And(built).Key() == full.Key()}, []bool{size > 0, false, true})
		testutil.Equal(t, full.AndNot(built).First(), -1)
	}
}

func TestSetOperationsLookAtEveryWordAndChangeNoOperand(t *testing.T) {
	setOf := func(members ...int) proof.Set {
		s := proof.NewSet(130)
		for _, i := range members {
			s.Add(i)
		}
		return s
	}
	testutil.Equal(t, setOf(0, 0, 63, 65, 129), proof.Set{1 | 1<<63, 2, 2})
	testutil.Equal(t, []proof.Set{proof.FullSet(0), proof.FullSet(64), proof.FullSet(66)}, []proof.Set{{}, {1<<64 - 1}, {1<<64 - 1, 3}})
	for name, c := range map[string]struct {
		a, b, both, onlyA []int
	}{
		"both are empty":                   {},
		"only the second has members":      {b: []int{1, 70}},
		"they are equal":                   {a: []int{1, 129}, b: []int{1, 129}, both: []int{1, 129}},
		"one bit in different words":       {a: []int{1}, b: []int{65}, onlyA: []int{1}},
		"they differ in the last word":     {a: []int{1, 128}, b: []int{1, 129}, both: []int{1}, onlyA: []int{128}},
		"they differ in a word's last bit": {a: []int{63, 70}, b: []int{70}, both: []int{70}, onlyA: []int{63}},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := setOf(c.a...), setOf(c.b...)
			testutil.Equal(t, a.And(b), setOf(c.both...))
			testutil.Equal(t, a.AndNot(b), setOf(c.onlyA...))
			inside, outside := a.Overlap(b)
			testutil.Equal(t, []bool{inside, outside}, []bool{c.both != nil, c.onlyA != nil})
			testutil.Equal(t, a.Key() == b.Key(), slices.Equal(c.a, c.b))
			testutil.Equal(t, []proof.Set{a, b}, []proof.Set{setOf(c.a...), setOf(c.b...)})
		})
	}
}
