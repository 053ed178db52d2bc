package combine_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/api/googleapi"

	"github.com/gcpcanon/gcpcanon"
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

func protect(i int) func(perimeter.Perimeter) (perimeter.Perimeter, error) {
	return func(p perimeter.Perimeter) (perimeter.Perimeter, error) {
		return p.AddResources(perimeter.Enforced, fmt.Sprint("projects/", i)), nil
	}
}

// granted returns which of the first count users hold the role.
func granted(fake *gcptest.Fake, count int) []int {
	stored := must(iampolicy.Parse(fake.Policy(project)))
	var holders []int
	for i := range count {
		if stored.Has(role, iampolicy.Condition{}, user(i)) {
			holders = append(holders, i)
		}
	}
	return holders
}

func protected(fake *gcptest.Fake, name string) []string {
	return must(perimeter.Parse(fake.Get(name))).Config(perimeter.Enforced).Resources()
}

type outcome struct {
	gcpcanon.WriteResult[iampolicy.Policy]
	err error
}

// together makes one call for each edit, in order and at the same virtual instant.
func together(t *testing.T, client *iamapi.Client, edits ...policyEdit) []outcome {
	outcomes := make([]outcome, len(edits))
	var calls sync.WaitGroup
	for i, edit := range edits {
		calls.Go(func() { outcomes[i].WriteResult, outcomes[i].err = client.Update(t.Context(), project, edit) })
		synctest.Wait()
	}
	calls.Wait()
	return outcomes
}

func grants(count int) []policyEdit {
	edits := make([]policyEdit, count)
	for i := range edits {
		edits[i] = grant(i)
	}
	return edits
}

// failed returns the indexes of the calls that gave an error.
func failed(outcomes []outcome) []int {
	var indexes []int
	for i, o := range outcomes {
		if o.err != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// failFirst answers err to the first count requests that match.
func failFirst(fake *gcptest.Fake, count int64, matches func(gcptest.Request) bool, err error) {
	var seen atomic.Int64
	fake.Intercept(func(r gcptest.Request) error {
		if matches(r) && seen.Add(1) <= count {
			return err
		}
		return nil
	})
}

const always = math.MaxInt64

func isPoll(r gcptest.Request) bool { return strings.Contains(r.Path, "/operations/") }
func isRead(r gcptest.Request) bool { return !r.IsWrite() && !isPoll(r) }

func answer(status int) error {
	return &googleapi.Error{Code: status, Message: http.StatusText(status)}
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return refusal.Code
	}
	return 0
}

func within(t *testing.T, start time.Time, limit time.Duration) {
	t.Helper()
	if took := time.Since(start); took > limit {
		t.Errorf("it took %v, want at most %v", took, limit)
	}
}
