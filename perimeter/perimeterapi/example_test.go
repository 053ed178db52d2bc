package perimeterapi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/perimeterapi"
)

func ExampleClient_Update() {
	const name = "accessPolicies/100/servicePerimeters/analytics"
	fake := testutil.NewFake(nil, testutil.Faults{InMemory: true}) // stands in for Google
	fake.Put(name, `{"title": "analytics"}`)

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
