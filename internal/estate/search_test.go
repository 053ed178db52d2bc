package estate

import (
	"math"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	grantOnHost = `{"bindings":[{"role":"roles/a","members":["user:ana@x.com"],"condition":{"expression":"request.host == 'a'"}}]}`
	denyToAll   = `{"rules":[{"denyRule":{"deniedPrincipals":["principalSet://goog/public:all"],"deniedPermissions":["storage.googleapis.com/objects.get"]}}]}`
)

func comparisonOf(old, new *Estate) *comparison {
	settings := &option.Settings{}
	return &comparison{old: newSide(old, settings, nil), new: newSide(new, settings, nil)}
}

// exhaust spends all that a budget has for a whole comparison.
func exhaust(budget *proof.Budget) {
	for budget.Begin(); !budget.Exhausted(); budget.Begin() {
		budget.Spend(math.MaxInt)
	}
}

func TestASearchWithoutBudgetIsInDoubtAndLeavesTheOtherWhole(t *testing.T) {
	var old, new Estate
	old.Resource("r").Attach().Denies = []Document[deny.Policy]{Stored[deny.Policy]("guard", denyToAll)}
	new.Resource("r").Policy = grantOnHost
	var found findings
	searches := comparisonOf(&old, &new).searches(&found, "r")
	exhaust(searches[0].budget)
	searches[0].ownGrants()
	searches[0].ownDenials()

	testutil.Equal(t, found.of("").Access().String(), "unknown\n? user:ana@x.com may gain roles/a: "+proof.OverBudget)
	testutil.Equal(t, found.of("guard").Access().Undecided(), []gcpcanon.Doubt{{Cause: proof.OverBudget, Effect: gcpcanon.MayGain}})
	testutil.Equal(t, searches[1].budget.Exhausted(), false)
}

func TestWhatMovesShareDoesNotDependOnTheBudgetOfTheFirst(t *testing.T) {
	var old, new Estate
	old.Resource("r").Parent = old.Resource("from")
	new.Resource("r").Parent = new.Resource("to")
	new.Resource("to").Policy = grantOnHost
	var found findings
	s := comparisonOf(&old, &new).searches(&found, "r")[0]
	exhaust(s.budget)
	s.inherited("moved")

	// The grant is a proved gain on the new parent, so the move has nothing to add.
	testutil.Equal(t, len(found.entries("r", 0)), 0)
}
