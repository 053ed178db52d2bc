package combine_test

import (
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"

	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/perimeterapi"
)

// The package is tested through the clients that are built on it, in virtual
// time. A bubble of testing/synctest also fails if a goroutine outlives it.

const (
	project                = "projects/example-app"
	role    iampolicy.Role = "roles/browser"
)

var perimeterNames = []string{"accessPolicies/1/servicePerimeters/a", "accessPolicies/1/servicePerimeters/b"}

type policyEdit = func(iampolicy.Policy) (iampolicy.Policy, error)

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func inVirtualTime(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func newFake(faults gcptest.Faults) *gcptest.Fake {
	fake := gcptest.New(faults)
	must(0, fake.PutPolicy(project, `{}`))
	for _, name := range perimeterNames {
		must(0, fake.Put(name, `{"title":"`+name+`"}`))
	}
	return fake
}

func policyClient(t *testing.T, fake *gcptest.Fake) *iamapi.Client {
	client := must(iamapi.NewClient(t.Context(), fake.Options()...))
	client.Logger = slog.New(slog.DiscardHandler)
	return client
}

func perimeterClient(t *testing.T, fake *gcptest.Fake) *perimeterapi.Client {
	client := must(perimeterapi.NewClient(t.Context(), fake.Options()...))
	client.Logger = slog.New(slog.DiscardHandler)
	return client
}

func user(i int) iampolicy.Member { return iampolicy.MustParseMember(fmt.Sprintf("user:p%d@x.com", i)) }

func grant(i int) policyEdit {
	return func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Grant(role, iampolicy.Condition{}, user(i)), nil
	}
}

func revoke(i int) policyEdit {
	return func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Revoke(role, iampolicy.Condition{}, user(i)), nil
	}
}

func isGranted(fake *gcptest.Fake, i int) bool {
	return must(iampolicy.Parse(fake.Policy(project))).Has(role, iampolicy.Condition{}, user(i))
}

func protect(i int) func(perimeter.Perimeter) (perimeter.Perimeter, error) {
	return func(p perimeter.Perimeter) (perimeter.Perimeter, error) {
		return p.AddResources(perimeter.Enforced, fmt.Sprint("projects/", i)), nil
	}
}
