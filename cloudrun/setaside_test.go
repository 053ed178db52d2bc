package cloudrun_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAPathPicksAPortByItsDefaultName(t *testing.T) {
	service := func(image, port string) cloudrun.Workload {
		return parse("name: projects/p/locations/l/services/s\ntemplate: {containers: [{image: " + image + ", ports: [{" + port + "}]}]}")
	}
	theirs := ignoring(`template.containers.ports["http1"].containerPort`)
	live := service("a", "name: http1, containerPort: 9000")
	for _, port := range []string{"containerPort: 7000", "name: http1, containerPort: 7000"} {
		testutil.Equal(t, service("a", port).Diff(live, theirs), nil)
		plan, err := cloudrun.PlanUpdate(live, service("b", port), theirs)
		testutil.Fails(t, err, nil)
		testutil.Equal(t, applied(live, plan).Diff(service("b", "containerPort: 9000")), nil)
	}
	testutil.Equal(t, len(service("a", "name: h2c, containerPort: 7000").Diff(service("a", "name: h2c, containerPort: 9000"), theirs)), 1)
}

// A v1 service is replaced whole, so its body must hold whatever is to stay.
func TestAPlanKeepsWhatLiveHasAddedToTheDefaultTraffic(t *testing.T) {
	service := func(image, traffic string) cloudrun.Workload {
		return parse("apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: s, namespace: p}\n" +
			"spec: {template: {spec: {containers: [{image: " + image + "}]}}, traffic: [" + traffic + "]}")
	}
	for _, added := range []string{"tag: theirs", "future: 1"} {
		traffic := "{latestRevision: true, percent: 100, " + added + "}"
		live := service("a", traffic)
		plan, err := cloudrun.PlanUpdate(live, service("b", ""), ignoring("spec.traffic.tag"))
		testutil.Fails(t, err, nil)
		testutil.Equal(t, applied(live, plan).Diff(service("b", traffic)), nil)
	}
}
