package iamapi_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	crm "google.golang.org/api/cloudresourcemanager/v1"
	"google.golang.org/api/googleapi"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	project = "projects/example-app"
	writers = 128
	seeded  = `{"future":{"a":1},"auditConfigs":[{"service":"allServices","auditLogConfigs":[{"logType":"DATA_READ","future":true}]}],
		"bindings":[{"role":"roles/a","members":["user:Ana@example.com"],"bindingId":"7","condition":{"title":"t","expression":"a  &&  b"}}]}`
)

var quick = gcpcanon.Backoff{Initial: time.Millisecond, Max: 2 * time.Millisecond}

func setUp(t *testing.T, faults testutil.Faults, backoff gcpcanon.Backoff) (*testutil.Fake, *iamapi.Client) {
	t.Helper()
	fake := testutil.NewFake(t, faults)
	fake.PutPolicy(project, seeded)
	client := must(iamapi.NewClient(t.Context(), fake.Options()...))
	client.Backoff = backoff
	return fake, client
}

func user(i int) iampolicy.Member {
	return iampolicy.MustParseMember(fmt.Sprintf("user:p%d@example.com", i))
}

func grant(i int) func(iampolicy.Policy) (iampolicy.Policy, error) {
	return func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Grant("roles/b", iampolicy.Condition{}, user(i)), nil
	}
}

func TestScenarioParallelGrants(t *testing.T) {
	t.Run("safe", func(t *testing.T) {
		fake, client := setUp(t, testutil.EveryFault(1), gcpcanon.Backoff{Initial: 300 * time.Millisecond, Max: 2 * time.Second, MaxAttempts: 100})
		testutil.InParallel(writers, func(i int) {
			result, err := client.Update(t.Context(), project, grant(i))
			if err != nil || !result.Written || len(result.Diff) != 1 || !result.Stored.Has("roles/b", iampolicy.Condition{}, user(i)) {
				t.Errorf("writer %d: %v, diff %s", i, err, result.Diff)
			}
		})
		want := parse(seeded)
		for i := range writers {
			want = must(grant(i)(want))
		}
		stored := must(iampolicy.Parse(fake.Policy(project)))
		testutil.Is(t, wire(stored.WithEtag("")), wire(want))
		t.Logf("%.2f writes for each success", float64(len(fake.Writes()))/writers)
	})
	t.Run("control: no etag", func(t *testing.T) {
		fake, _ := setUp(t, testutil.Faults{}, quick)
		api := must(crm.NewService(t.Context(), fake.Options()...))
		var read sync.WaitGroup
		read.Add(writers)
		testutil.InParallel(writers, func(i int) {
			policy := must(api.Projects.GetIamPolicy("example-app", &crm.GetIamPolicyRequest{Options: &crm.GetPolicyOptions{RequestedPolicyVersion: 3}}).Do())
			read.Done()
			read.Wait()
			policy.Etag, policy.Bindings = "", append(policy.Bindings, &crm.Binding{Role: "roles/b", Members: []string{user(i).String()}})
			must(api.Projects.SetIamPolicy("example-app", &crm.SetIamPolicyRequest{Policy: policy}).Do())
		})
		stored := fake.Policy(project)
		testutil.Is(t, []any{len(must(iampolicy.Parse(stored)).Members("roles/b")), strings.Contains(string(stored), "bindingId")}, "[1 false]")
	})
}

func TestUpdateSendsVersion3AndTheNarrowestMask(t *testing.T) {
	fake, client := setUp(t, testutil.Faults{Shuffle: true}, quick)
	service := project + "/locations/l/services/api"
	fake.Put(service, `{}`)
	for _, resource := range []string{project, "folders/1", "organizations/2", "projects/example.com:app", service} {
		fake.PutPolicy(resource, seeded)
		for _, c := range []struct {
			mask string
			edit func(iampolicy.Policy) iampolicy.Policy
		}{
			{"", func(p iampolicy.Policy) iampolicy.Policy { return p.WithEtag("") }},
			{"bindings,etag", func(p iampolicy.Policy) iampolicy.Policy { return p.WithBindings().WithVersion(1) }},
			{"bindings,etag,auditConfigs", func(iampolicy.Policy) iampolicy.Policy { return iampolicy.Policy{} }},
		} {
			before := len(fake.Writes())
			result := must(client.Update(t.Context(), resource, func(p iampolicy.Policy) (iampolicy.Policy, error) { return c.edit(p), nil }))
			writes := fake.Writes()[before:]
			testutil.Is(t, []any{result.Written, result.Writes, result.Stored.Diff(must(client.Get(t.Context(), resource)))}, []any{c.mask != "", len(writes), ""})
			if c.mask != "" && !strings.HasSuffix(writes[0].Body, `"version":3},"updateMask":"`+c.mask+`"}`) {
				t.Errorf("%s: want the mask %s in %s", resource, c.mask, writes[0].Body)
			}
		}
		testutil.Is(t, string(must(client.Get(t.Context(), resource)).Canonical()), `{"bindings":[],"future":{"a":1}}`)
	}
}

func TestNamesAreValidatedBeforeAnyRequest(t *testing.T) {
	fake, client := setUp(t, testutil.Faults{}, quick)
	for _, name := range []string{"", "example-app", "projects/", "projects/..", "projects/a/../b", "projects/a?x=1", "projects/a#", "projects/a%2Fb",
		"projects/a:setIamPolicy", "projects/a\n", "buckets/b", "folders/1/x"} {
		testutil.Fails(t, testutil.ErrorOf(client.Update(t.Context(), name, grant(1))), gcpcanon.ErrInvalid)
	}
	testutil.Is(t, fake.Requests(), "[]")
}

// A scriptedStore refuses every write.
type scriptedStore struct {
	policy  string
	refusal error
	writes  int
}

func (s *scriptedStore) Get(context.Context) (iampolicy.Policy, error) { return parse(s.policy), nil }

func (s *scriptedStore) Set(context.Context, iampolicy.Policy, string) (iampolicy.Policy, error) {
	s.writes++
	return iampolicy.Policy{}, s.refusal
}

func TestWhatUpdateRetries(t *testing.T) {
	const policy = `{"etag":"e","bindings":[{"role":"r","members":["serviceAccount:old@x.com"]}]}`
	thrice := gcpcanon.Backoff{Initial: time.Microsecond, MaxAttempts: 3}
	for refusal, writes := range map[*googleapi.Error]int{
		{Code: http.StatusConflict}: 3, {Code: http.StatusPreconditionFailed}: 3, {Code: http.StatusServiceUnavailable}: 3,
		{Code: http.StatusForbidden}: 1, {Code: http.StatusBadRequest}: 1,
		{Code: http.StatusBadRequest, Message: "Service account old@x.com does not exist."}:   3,
		{Code: http.StatusBadRequest, Message: "Service account added@x.com does not exist."}: 1,
	} {
		store := &scriptedStore{policy: policy, refusal: refusal}
		_, err := iamapi.Update(t.Context(), store, thrice, grant(1))
		_, gaveUp := errors.AsType[*gcpcanon.RetryError](err)
		testutil.Is(t, []any{refusal, store.writes, errors.Is(err, refusal), gaveUp}, []any{refusal, writes, true, writes > 1})
	}
	for policy, want := range map[string]error{`{}`: gcpcanon.ErrInvalid, strings.Replace(policy, `"r"`, `"r_withcond_1"`, 1): gcpcanon.ErrHiddenCondition} {
		store := &scriptedStore{policy: policy}
		testutil.Fails(t, testutil.ErrorOf(iamapi.Update(t.Context(), store, thrice, grant(1))), want)
		testutil.Is(t, store.writes, 0)
	}
	mine, edits := &googleapi.Error{Code: http.StatusServiceUnavailable}, 0
	_, err := iamapi.Update(t.Context(), &scriptedStore{policy: policy}, thrice, func(p iampolicy.Policy) (iampolicy.Policy, error) { edits++; return p, mine })
	testutil.Is(t, []any{errors.Is(err, mine), edits}, "[true 1]")
}
