package function_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/cloudrun/function"
)

func ExamplePlanUpdate() {
	live, err := function.Parse([]byte(`
name: projects/example-app/locations/europe-west1/functions/hello
state: ACTIVE
serviceConfig: {serviceAccountEmail: runner@example.com}`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := function.PlanUpdate(live, live.WithEnv(map[string]string{"MODE": "live"}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.UpdateMask(), plan.ActAs)
	// Output: serviceConfig.environmentVariables [runner@example.com]
}
