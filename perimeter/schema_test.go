package perimeter

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil/schematest"
)

func TestShapeHasEveryFieldOfTheAPI(t *testing.T) {
	schematest.Discovery(t, "accesscontextmanager/v1", "ServicePerimeter", shape())
}

func TestRulesAreDocumented(t *testing.T) {
	schematest.Rules(t, "perimeter", rules())
}

func TestConstraintsAreDocumented(t *testing.T) {
	schematest.Constraints(t, "perimeter", constraints())
}
