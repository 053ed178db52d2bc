package runapi_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/cloudrun/runapi"
	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

func ExampleClient_HoldPolicy() {
	const name = "projects/example-app/locations/europe-west1/services/api"
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.Put(name, `{"uid": "5f0c"}`); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	client, err := runapi.NewClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}
	client.Settle = time.Millisecond // keep the default for Google
	held, err := client.HoldPolicy(ctx, name, func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Grant("roles/run.invoker", iampolicy.Condition{}, iampolicy.MustParseMember("group:ops@example.com")), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(held.UID, held.Diff)
	// Output: 5f0c + bindings["roles/run.invoker"].members: "group:ops@example.com"
}

func ExampleClient_UpdateFunction() {
	const name = "projects/example-app/locations/europe-west1/functions/hello"
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.Put(name, `{"name": "`+name+`", "serviceConfig": {"serviceAccountEmail": "runner@example.com"}}`); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	client, err := runapi.NewClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}
	live, err := client.GetFunction(ctx, cloudrun.V2, name)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := function.PlanUpdate(live, live.WithEnv(map[string]string{"MODE": "live"}))
	if err != nil {
		log.Fatal(err)
	}
	stored, err := client.UpdateFunction(ctx, plan)
	fmt.Println(stored.Env(), stored.ServiceAccount(), err)
	// Output: map[MODE:live] runner@example.com <nil>
}
