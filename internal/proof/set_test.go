package proof_test

import (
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
