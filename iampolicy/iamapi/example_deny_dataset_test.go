package iamapi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
)

func ExampleDatasetClient_Update() {
	const name = "projects/example-app/datasets/sales"
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.Put(name, `{"access": [{"role": "OWNER", "specialGroup": "projectOwners"}]}`); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	client, err := iamapi.NewDatasetClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}
	result, err := client.Update(ctx, name, func(list dataset.AccessList) (dataset.AccessList, error) {
		return list.Authorize(dataset.View("example-app", "reports", "monthly")), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stored.Authorized())
	// Output: [view:example-app/reports/monthly]
}

func ExampleDenyClient_Update() {
	const name = "policies/cloudresourcemanager.googleapis.com%2Fprojects%2F111/denypolicies/guard"
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.Put(name, `{}`); err != nil {
		log.Fatal(err)
	}
	noKeys := deny.NewRule(deny.RuleFields{
		Description:       "No keys",
		DeniedPrincipals:  []deny.Principal{deny.Everyone},
		DeniedPermissions: []deny.Permission{"iam.googleapis.com/serviceAccountKeys.create"},
	})

	ctx := context.Background()
	client, err := iamapi.NewDenyClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}
	result, err := client.Update(ctx, name, func(p deny.Policy) (deny.Policy, error) { return p.EnsureRule(noKeys) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Written, result.Stored.HasRule(noKeys))
	// Output: true true
}
