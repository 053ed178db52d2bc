package function

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil/schematest"
)

func TestShapeHasEveryFieldOfTheAPI(t *testing.T) {
	schematest.Discovery(t, "cloudfunctions/v1", "CloudFunction", v1Shape)
	schematest.Discovery(t, "cloudfunctions/v2", "Function", v2Shape)
}

func TestRulesApplyAndAreDocumented(t *testing.T) {
	schematest.Rules(t, "function", rules, v1Shape, v2Shape)
}
