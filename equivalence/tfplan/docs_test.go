package tfplan_test

import (
	"os"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/equivalence/tfplan"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestThePageShowsTheTrueReport(t *testing.T) {
	plan := testutil.Must(tfplan.Parse(testutil.Must(os.ReadFile("../../examples/gcpcanon/samples/plan.json"))))
	report := testutil.Must(plan.CompareAccess(t.Context()))
	page := strings.ReplaceAll(string(testutil.Must(os.ReadFile("../../docs/plans.md"))), "\r\n", "\n")
	comment, _, _ := strings.Cut(report.Markdown(), "\n#### Losses")
	for _, printed := range []string{report.String(), comment} {
		if !strings.Contains(page, printed) {
			t.Errorf("docs/plans.md does not show:\n%s", printed)
		}
	}
}
