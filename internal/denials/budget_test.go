package denials_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/testutil/prooftest"
)

// The budget can run out at any step of a search. Wherever it does, a lifted
// denial must come out as a gain or as a doubt about the budget.
func TestALiftedDenialIsNeverSafeWhereverTheBudgetRunsOut(t *testing.T) {
	old := denials.Rule{
		Principals:  []string{"principalSet://goog/public:all"},
		Permissions: []string{"iam.googleapis.com/roles.create", "iam.googleapis.com/roles.delete"},
	}
	excepted, conditional, shorter := old, old, old
	excepted.ExceptionPrincipals = []string{"principal://goog/subject/ana@example.com"}
	conditional.Condition = "resource.matchTag('1/env', 'prod')"
	shorter.Permissions = old.Permissions[:1]

	for _, new := range []denials.Rule{excepted, conditional, shorter} {
		relation := gcpcanon.Unknown
		left := 0
		for ; relation == gcpcanon.Unknown && left < 100_000; left += 1 + left/100 {
			record := proof.Record{Budget: prooftest.BudgetOf(left)}
			denials.Compare(&record, []denials.Rule{old}, []denials.Rule{new})
			access := record.Access()
			relation = access.Relation()
			if access.IsSafe() || len(access.Gained()) == 0 && !strings.Contains(access.String(), proof.OverBudget) {
				t.Fatalf("with %d steps left, %v gives: %s", left, new, access)
			}
		}
		testutil.Equal(t, relation, gcpcanon.Wider)
		if left <= 1 {
			t.Errorf("the budget never ran out for %v", new)
		}
	}
}
