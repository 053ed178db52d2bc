package combine_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// Every read shows the policy of two seconds earlier.
var lagging = gcptest.Faults{StaleRead: 1}

func TestAStaleReadIsNoSuccess(t *testing.T) {
	// A short backoff does not wait for reads to catch up, and must be safe too.
	backoffs := map[string]gcpcanon.Backoff{"default": {}, "short": {Initial: time.Millisecond, Max: 50 * time.Millisecond}}
	for name, backoff := range backoffs {
		setUp := func(t *testing.T, faults gcptest.Faults) (*gcptest.Fake, *iamapi.Client) {
			fake := newFake(faults)
			client := policyClient(t, fake)
			client.Backoff = backoff
			return fake, client
		}
		inVirtualTime(t, name+": grant and then revoke", func(t *testing.T) {
			fake, client := setUp(t, lagging)
			must(client.Update(t.Context(), project, grant(0)))
			testutil.Equal(t, must(client.Update(t.Context(), project, revoke(0))).Written, true)
			testutil.Equal(t, granted(fake, 1), nil)
		})
		inVirtualTime(t, name+": the grant's reply was lost", func(t *testing.T) {
			fake, client := setUp(t, gcptest.Faults{LoseReply: 1})
			must(client.Update(t.Context(), project, grant(0)))
			fake.SetFaults(lagging)
			must(iamapi.Update(t.Context(), must(client.Store(project)), backoff, revoke(0)))
			testutil.Equal(t, granted(fake, 1), nil)
		})
		inVirtualTime(t, name+": an edit fails on a read that is two writes old", func(t *testing.T) {
			fake, client := setUp(t, gcptest.Faults{})
			must(client.Update(t.Context(), project, grant(0)))
			must(client.Update(t.Context(), project, grant(1)))
			fake.SetFaults(lagging)
			must(client.Update(t.Context(), project, func(p iampolicy.Policy) (iampolicy.Policy, error) {
				if !p.Has(role, iampolicy.Condition{}, user(0)) {
					return p, gcpcanon.ErrNotFound
				}
				return revoke(0)(p)
			}))
			testutil.Equal(t, granted(fake, 2), []int{1})
		})
		inVirtualTime(t, name+": any series of edits on a bad day", func(t *testing.T) {
			faults := gcptest.BadDay(1)
			faults.StaleRead, faults.LoseReply, faults.Latency = 0.6, 0.3, 100*time.Millisecond
			fake, client := setUp(t, faults)
			random := rand.New(rand.NewPCG(1, 2))
			for range 200 {
				i, grants := random.IntN(2), random.IntN(2) == 0
				edit := revoke(i)
				if grants {
					edit = grant(i)
				}
				must(client.Update(t.Context(), project, edit))
				testutil.Equal(t, slices.Contains(granted(fake, 2), i), grants)
			}
		})
	}

	inVirtualTime(t, "a read that began before the call", func(t *testing.T) {
		fake := newFake(slow)
		client := policyClient(t, fake)
		var first sync.WaitGroup
		first.Go(func() { must(client.Update(t.Context(), project, revoke(1))) })
		time.Sleep(700 * time.Millisecond) // The answer to the first read is on its way.
		must(0, fake.PutPolicy(project, `{"bindings":[{"role":"roles/browser","members":["user:p0@x.com"]}]}`))
		must(client.Update(t.Context(), project, revoke(0)))
		first.Wait()
		testutil.Equal(t, granted(fake, 1), nil)
	})
	inVirtualTime(t, "an abandoned operation is still running", func(t *testing.T) {
		fake := newFake(gcptest.Faults{MinOperationTime: 2 * time.Minute})
		client := perimeterClient(t, fake)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		testutil.Fails(t, testutil.ErrorOf(client.Update(ctx, perimeterNames[0], protect(0))), gcpcanon.ErrUnconfirmed)
		must(client.Update(t.Context(), perimeterNames[0], func(p perimeter.Perimeter) (perimeter.Perimeter, error) {
			return p.RemoveResources(perimeter.Enforced, "projects/0"), nil
		}))
		time.Sleep(time.Hour)
		testutil.Equal(t, protected(fake, perimeterNames[0]), nil)
	})
}

func TestAFreshReadCostsNoWrite(t *testing.T) {
	inVirtualTime(t, "after the client's own write, and after another's", func(t *testing.T) {
		fake := newFake(gcptest.Faults{})
		client, errOwn := policyClient(t, fake), errors.New("the edit's own error")
		for _, writer := range []*iamapi.Client{client, policyClient(t, fake)} {
			must(writer.Update(t.Context(), project, grant(len(fake.Writes()))))
			testutil.Equal(t, must(client.Update(t.Context(), project, grant(0))).Writes, 0)
			_, err := client.Update(t.Context(), project, func(p iampolicy.Policy) (iampolicy.Policy, error) { return p, errOwn })
			testutil.Fails(t, err, errOwn)
		}
		testutil.Equal(t, len(fake.Writes()), 2)
	})
	inVirtualTime(t, "unless another writer undid the client's write, and then once", func(t *testing.T) {
		fake := newFake(gcptest.Faults{})
		client := policyClient(t, fake)
		must(client.Update(t.Context(), project, grant(0)))
		must(0, fake.PutPolicy(project, `{}`))
		for _, writes := range []int{1, 0} {
			result := must(client.Update(t.Context(), project, revoke(0)))
			testutil.Equal(t, result.Writes, writes)
			testutil.Equal(t, result.Written, false)
		}
	})
}

func TestConfirmUnchanged(t *testing.T) {
	for confirm, left := range map[bool][]int{false: {0}, true: nil} {
		inVirtualTime(t, "another client's grant is hidden by a stale read", func(t *testing.T) {
			fake := newFake(lagging)
			must(policyClient(t, fake).Update(t.Context(), project, grant(0)))
			client := policyClient(t, fake)
			client.ConfirmUnchanged = confirm
			must(client.Update(t.Context(), project, revoke(0)))
			testutil.Equal(t, granted(fake, 1), left)
		})
	}
	inVirtualTime(t, "it costs one write, which changes nothing", func(t *testing.T) {
		fake := newFake(gcptest.Faults{})
		client := perimeterClient(t, fake)
		client.ConfirmUnchanged = true
		before := must(perimeter.Parse(fake.Get(perimeterNames[0])))
		result := must(client.Update(t.Context(), perimeterNames[0], func(p perimeter.Perimeter) (perimeter.Perimeter, error) { return p, nil }))
		testutil.Equal(t, result.Written, false)
		testutil.Equal(t, result.Writes, 1)
		testutil.Equal(t, fake.Writes()[0].Mask, "title,etag")
		testutil.Equal(t, must(perimeter.Parse(fake.Get(perimeterNames[0]))), before)
	})
}
