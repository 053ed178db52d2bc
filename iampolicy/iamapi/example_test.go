package iamapi_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/api/storage/v1"

	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
)

func ExampleClient_Update() {
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.PutPolicy("projects/example-app", `{}`); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	client, err := iamapi.NewClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}
	result, err := client.Update(ctx, "projects/example-app", func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Grant("roles/browser", iampolicy.Condition{}, iampolicy.MustParseMember("user:ana@example.com")), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Diff)
	// Output: + bindings["roles/browser"].members: "user:ana@example.com"
}

func ExampleToAny() {
	policy := iampolicy.Policy{}.SetAuditLog("allServices", iampolicy.DataRead)
	_, err := iamapi.ToAny[storage.Policy](policy)
	fmt.Println(err)
	// Output: conversion would lose a field: *storage.Policy has no place for auditConfigs
}
