package perimeterapi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/perimeterapi"
)

func ExampleClient_Update() {
	const name = "accessPolicies/100/servicePerimeters/analytics"
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.Put(name, `{"title": "analytics"}`); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	client, err := perimeterapi.NewClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}
	result, err := client.Update(ctx, name, func(p perimeter.Perimeter) (perimeter.Perimeter, error) {
		return p.AddRestrictedServices(perimeter.Enforced, "storage.googleapis.com"), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Diff)
	// Output: + status.restrictedServices: "storage.googleapis.com"
}
