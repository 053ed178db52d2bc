package iampolicy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil/celtest"
)

// realConditions returns conditions from Google's documentation and from public
// repositories, which are not ours to ship.
func realConditions(t *testing.T) []iampolicy.Condition {
	t.Helper()
	folder := os.Getenv("GCPCANON_CORPUS")
	if folder == "" {
		t.Skip("GCPCANON_CORPUS names no folder of real documents")
	}
	var conditions []iampolicy.Condition
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(folder, "tables", "conditions.jsonl")))) {
		c := iampolicy.Condition{Title: "real"}
		must(0, json.Unmarshal(line, &c))
		conditions = append(conditions, c)
	}
	if len(conditions) == 0 {
		t.Fatal("the corpus has no conditions")
	}
	return conditions
}

func TestCorpusEditsOfRealConditionsAreDecided(t *testing.T) {
	oracle := celtest.NewOracle()
	none := iampolicy.Policy{}.Grant("roles/browser", always, ben)
	plain := none.Grant("roles/browser", always, ana)
	var edits, decided, witnesses int
	for _, c := range realConditions(t) {
		conditional := none.Grant("roles/browser", c, ana)
		for _, edit := range []struct {
			name       string
			old, new   iampolicy.Policy
			mustBeSafe bool
		}{
			{"adding the binding", none, conditional, false},
			{"removing the binding", conditional, none, true},
			{"dropping the condition", conditional, plain, false},
			{"adding the condition", plain, conditional, true},
		} {
			access := edit.old.CompareAccess(edit.new)
			edits++
			witnesses += confirmWitnesses(t, oracle, edit.old, edit.new, access)
			if access.Relation() != gcpcanon.Unknown {
				decided++
			}
			if len(access.Undecided()) > 0 {
				t.Logf("%s %s: %s", edit.name, c.Expression, access)
			}
			if edit.mustBeSafe && !access.IsSafe() {
				t.Errorf("%s %s is not safe: %s", edit.name, c.Expression, access)
			}
		}
	}
	t.Logf("%d of %d edits are decided, and %d witnesses confirmed", decided, edits, witnesses)
	if 100*decided < 96*edits {
		t.Error("fewer than 96% are decided")
	}
}

// Replacing each condition by each other one puts unrelated tests together, as
// single edits do not.
func TestCorpusReplacementsOfRealConditionsAreDecided(t *testing.T) {
	oracle, conditions := celtest.NewOracle(), realConditions(t)
	var pairs, decided, witnesses int
	for i, first := range conditions {
		old := iampolicy.Policy{}.Grant("roles/browser", first, ana)
		for _, second := range conditions[:i] {
			new := iampolicy.Policy{}.Grant("roles/browser", second, ana)
			access := old.CompareAccess(new)
			pairs++
			witnesses += confirmWitnesses(t, oracle, old, new, access)
			if access.Relation() != gcpcanon.Unknown {
				decided++
			}
		}
	}
	t.Logf("%d of %d pairs are decided, and %d witnesses confirmed", decided, pairs, witnesses)
	if 100*decided < 96*pairs {
		t.Error("fewer than 96% are decided")
	}
}
