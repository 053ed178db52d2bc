package proof_test

import (
	"math"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// docs/access.md states these limits.
const (
	oneQuestion   = 4_000_000
	questionsFull = 10
)

func TestAQuestionHasFourMillionStepsAndAComparisonForty(t *testing.T) {
	var budget proof.Budget
	for range questionsFull {
		budget.Begin()
		testutil.Equal(t, []bool{budget.Spend(oneQuestion - 1), budget.Spend(1), budget.Exhausted()}, []bool{true, true, false})
		overspent := budget
		testutil.Equal(t, []bool{overspent.Spend(1), overspent.Exhausted(), overspent.Spend(0)}, []bool{false, true, false})
	}
	budget.Begin()
	testutil.Equal(t, []bool{budget.Spend(0), budget.Spend(1)}, []bool{true, false})
	budget.Begin()
	testutil.Equal(t, budget.Exhausted(), true)
}

func TestOneHugeQuestionLeavesStepsForTheOthers(t *testing.T) {
	var budget proof.Budget
	testutil.Equal(t, budget.Spend(math.MaxInt), false)
	for range questionsFull - 2 {
		budget.Begin()
		testutil.Equal(t, budget.Spend(oneQuestion), true)
	}
	budget.Begin()
	testutil.Equal(t, []bool{budget.Spend(oneQuestion - 1), budget.Spend(1)}, []bool{true, false})
}

func TestWhatIsFoundWithTheSidesSwappedIsALoss(t *testing.T) {
	record := proof.Record{Losing: true} // An earlier search leaves it so.
	proof.BothWays(&record, "a", "b", func(old, new string) {
		record.Add(gcpcanon.Witness{Summary: old + " to " + new})
		record.Add(gcpcanon.Witness{Summary: "second"})
		record.Possible(new, "ana", "r", "it depends")
		record.OneWayDoubt(new, "one way")
		record.Doubt(new, "either way")
		record.Doubt(new, "either way") // A repeat is dropped.
	})
	record.Access() // Asking leaves the record as it was.
	access := record.Access()
	testutil.Equal(t, access.Gained(), []gcpcanon.Witness{{Summary: "a to b"}, {Summary: "second"}})
	testutil.Equal(t, access.Lost(), []gcpcanon.Witness{{Summary: "b to a"}, {Summary: "second"}})
	testutil.Equal(t, access.Undecided(), []gcpcanon.Doubt{
		{Path: "b", Cause: "ana may gain r: it depends", Effect: gcpcanon.MayGain},
		{Path: "b", Cause: "one way", Effect: gcpcanon.MayGain},
		{Path: "b", Cause: "either way"},
		{Path: "a", Cause: "ana may lose r: it depends", Effect: gcpcanon.MayLose},
		{Path: "a", Cause: "one way", Effect: gcpcanon.MayLose},
		{Path: "a", Cause: "either way"},
	})
}
