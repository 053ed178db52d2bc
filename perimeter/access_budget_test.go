package perimeter

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/testutil/prooftest"
)

// The budget can run out at any step of a search. Wherever it does, a wider rule
// must come out as a gain or as a doubt about the budget.
func TestAWiderRuleIsNeverSafeWhereverTheBudgetRunsOut(t *testing.T) {
	allowing := func(identities string) *boundary {
		text := `[{"egressFrom": {"identities": [` + identities + `]}, "egressTo": {"resources": ["*"], "operations": [{"serviceName": "*"}]}}]`
		return testutil.Must(ParseRules[EgressRule]([]byte(text))).boundary(accessSettings(nil))
	}
	old, new := allowing(`"user:ana@example.com"`), allowing(`"user:ana@example.com", "user:ben@example.com"`)
	for left := range 2000 {
		record := proof.Record{Budget: prooftest.BudgetOf(left)}
		compareBoundaries(&record, "", old, new)
		access := record.Access()
		if access.IsSafe() || len(access.Gained()) == 0 && !strings.Contains(access.String(), proof.OverBudget) {
			t.Fatalf("with %d steps left, the answer is: %s", left, access)
		}
		if access.Relation() == gcpcanon.Wider {
			testutil.Equal(t, left > 0, true)
			return
		}
	}
	t.Error("no budget was enough to find the gain")
}
