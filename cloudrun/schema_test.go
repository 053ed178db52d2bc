package cloudrun

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil/schematest"
)

func TestShapeHasEveryFieldOfTheAPI(t *testing.T) {
	v1Service, v1Job, v1WorkerPool := v1Shapes()
	v2Service, v2Job, v2WorkerPool := v2Shapes()
	schematest.Discovery(t, "run/v1", "Service", v1Service)
	schematest.Discovery(t, "run/v1", "Job", v1Job)
	schematest.Discovery(t, "run/v1", "WorkerPool", v1WorkerPool)
	schematest.Discovery(t, "run/v2", "GoogleCloudRunV2Service", v2Service)
	schematest.Discovery(t, "run/v2", "GoogleCloudRunV2Job", v2Job)
	schematest.Discovery(t, "run/v2", "GoogleCloudRunV2WorkerPool", v2WorkerPool)
}

func TestRulesAreDocumented(t *testing.T) {
	schematest.Rules(t, "cloudrun", rules())
}
