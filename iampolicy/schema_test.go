package iampolicy

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil/schematest"
)

func TestShapeHasEveryFieldOfTheAPI(t *testing.T) {
	schematest.Discovery(t, "cloudresourcemanager/v1", "Policy", shape())
	schematest.Discovery(t, "storage/v1", "Policy", shape())
}

func TestRulesAreDocumented(t *testing.T) {
	schematest.Rules(t, "iampolicy", rules())
}

func TestConstraintsAreDocumented(t *testing.T) {
	schematest.Constraints(t, "iampolicy", constraints())
}
