package function

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil/schematest"
)

func TestShapeHasEveryFieldOfTheAPI(t *testing.T) {
	v1Shape, v2Shape := shapeOfEachVersion()
	schematest.Discovery(t, "cloudfunctions/v1", "CloudFunction", v1Shape)
	schematest.Discovery(t, "cloudfunctions/v2", "Function", v2Shape)
}

func TestRulesAreDocumented(t *testing.T) {
	schematest.Rules(t, "function", rules())
}
