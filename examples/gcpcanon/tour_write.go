package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
)

// safeWrite has many goroutines edit one policy at once, and returns what came of it. The
// policy is in a fake that runs inside this process, so nothing is sent anywhere.
func safeWrite(ctx context.Context) (string, error) {
	const project, writerCount = "projects/example-app", 100
	fake := gcptest.New(gcptest.Faults{})
	if err := fake.PutPolicy(project, `{}`); err != nil {
		return "", err
	}
	client, err := iamapi.NewClient(ctx, fake.Options()...)
	if err != nil {
		return "", err
	}

	results := make([]gcpcanon.WriteResult[iampolicy.Policy], writerCount)
	failures := make([]error, writerCount)
	var writers sync.WaitGroup
	for i := range writerCount {
		member := iampolicy.MustParseMember(fmt.Sprintf("user:dev%d@example.com", i))
		writers.Go(func() {
			results[i], failures[i] = client.Update(ctx, project, func(p iampolicy.Policy) (iampolicy.Policy, error) {
				return p.Grant("roles/browser", iampolicy.Condition{}, member), nil
			})
		})
	}
	writers.Wait()
	if err := errors.Join(failures...); err != nil {
		return "", err
	}

	stored, err := client.Get(ctx, project)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("# In Go, %d goroutines each add a member to one policy in a fake Google, with iamapi.Client.Update.\n"+
		"The policy then has %d members, and each writer gets its own diff, such as:\n%s\n",
		writerCount, len(stored.Grants()), results[0].Diff), nil
}
