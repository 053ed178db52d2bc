package iamapi_test

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"google.golang.org/api/storage/v1"

	"github.com/gcpcanon/gcpcanon"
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

// Goroutines that share a client share its writes, and each gets its own diff.
func ExampleClient_Update_crowd() {
	fake := gcptest.New(gcptest.Faults{Latency: 10 * time.Millisecond}) // stands in for Google
	if err := fake.PutPolicy("projects/example-app", `{}`); err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	client, err := iamapi.NewClient(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}

	diffs := make([]gcpcanon.Diff, 200)
	var writers sync.WaitGroup
	for i := range diffs {
		writers.Go(func() {
			member := iampolicy.MustParseMember(fmt.Sprintf("user:dev%d@example.com", i))
			result, err := client.Update(ctx, "projects/example-app", func(p iampolicy.Policy) (iampolicy.Policy, error) {
				return p.Grant("roles/browser", iampolicy.Condition{}, member), nil
			})
			if err != nil {
				log.Fatal(err)
			}
			diffs[i] = result.Diff
		})
	}
	writers.Wait()
	fmt.Println(diffs[7])
	fmt.Println("fewer than 10 writes:", len(fake.Writes()) < 10)
	// Output:
	// + bindings["roles/browser"].members: "user:dev7@example.com"
	// fewer than 10 writes: true
}

func ExampleNewStoreClient() {
	fake := gcptest.New(gcptest.Faults{}) // stands in for Google
	if err := fake.PutPolicy("projects/_/buckets/example-logs", `{}`); err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	service, err := storage.NewService(ctx, fake.Options()...) // no options for Google itself
	if err != nil {
		log.Fatal(err)
	}

	buckets := iamapi.NewStoreClient(func(bucket string) iamapi.Store { return iamapi.NewBucketStore(service, bucket) })
	result, err := buckets.Update(ctx, "example-logs", func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Grant("roles/storage.objectViewer", iampolicy.Condition{}, iampolicy.MustParseMember("group:ops@example.com")), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Diff)
	// Output: + bindings["roles/storage.objectViewer"].members: "group:ops@example.com"
}

func ExampleToAny() {
	policy := iampolicy.Policy{}.SetAuditLog("allServices", iampolicy.DataRead)
	_, err := iamapi.ToAny[storage.Policy](policy)
	fmt.Println(err)
	// Output: conversion would lose a field: *storage.Policy has no place for auditConfigs
}
