package iamapi_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	iam "google.golang.org/api/iam/v2"
	"google.golang.org/api/option"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	denyParent = "policies/cloudresourcemanager.googleapis.com%2Fprojects%2F111/denypolicies"
	guardName  = denyParent + "/guard.v1"
	guard      = `{"displayName": "Guard", "annotations": {"team": "security", "tier": "1"}, "rules": [
		{"description": "No keys", "denyRule": {"deniedPrincipals": ["principalSet://goog/public:all"],
		 "deniedPermissions": ["iam.googleapis.com/serviceAccountKeys.create"], "future": {"b": 1}}}]}`
)

func fakeWithGuard(t *testing.T, faults gcptest.Faults) *gcptest.Fake {
	t.Helper()
	fake := gcptest.New(faults)
	testutil.Must(0, fake.Put(guardName, guard))
	return fake
}

func denyClient(t *testing.T, opts ...option.ClientOption) *iamapi.DenyClient {
	t.Helper()
	client := testutil.Must(iamapi.NewDenyClient(t.Context(), opts...))
	client.Logger = slog.New(slog.DiscardHandler)
	return client
}

func addException(n int) func(deny.Policy) (deny.Policy, error) {
	return func(p deny.Policy) (deny.Policy, error) {
		return p.AddExceptions("No keys", deny.Principal(fmt.Sprintf("principal://goog/subject/dev%d@example.com", n)))
	}
}

func TestDenyWriteKeepsTheRestAndWaitsForTheOperation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &spy{fake: fakeWithGuard(t, gcptest.Faults{MinOperationTime: 5 * time.Second})}
		client := denyClient(t, server.options()...)
		before := testutil.Must(client.Get(t.Context(), guardName))
		result := testutil.Must(client.Update(t.Context(), guardName, addException(1)))
		testutil.Equal(t, server.write.Method+" "+server.write.URL.EscapedPath(), "PUT /v2/"+guardName)
		testutil.Equal(t, testutil.Must(deny.Parse(server.fake.Get(guardName))), testutil.Must(addException(1)(before)))
		testutil.Equal(t, result.Stored.String(), testutil.Must(deny.Parse(server.fake.Get(guardName))).String())
		testutil.Equal(t, result.Diff.String(), `+ rules["No keys"].denyRule.exceptionPrincipals: "principal://goog/subject/dev1@example.com"`)
		testutil.Equal(t, testutil.Must(client.Update(t.Context(), guardName, addException(1))).Written, false)

		emptied := testutil.Must(client.Update(t.Context(), guardName, func(deny.Policy) (deny.Policy, error) { return deny.New(), nil }))
		testutil.Equal(t, emptied.Stored, before.WithRules().WithDisplayName(""))
	})
}

func TestDenyWritersLoseNothing(t *testing.T) {
	for _, clients := range []int{1, 6, 12} {
		synctest.Test(t, func(t *testing.T) {
			const writers = 48
			faults := gcptest.BadDay(uint64(clients))
			faults.Latency, faults.MaxOperationTime, faults.EtagMovesAtOnce = 200*time.Millisecond, 3*time.Second, clients == 6
			fake := fakeWithGuard(t, faults)
			want := testutil.Must(deny.Parse(fake.Get(guardName)))
			var all []*iamapi.DenyClient
			for range clients {
				all = append(all, denyClient(t, fake.Options()...))
			}
			testutil.InParallel(writers, func(i int) {
				if _, err := all[i%clients].Update(t.Context(), guardName, addException(i)); err != nil {
					t.Error(err)
				}
			})
			for i := range writers {
				want = testutil.Must(addException(i)(want))
			}
			testutil.Equal(t, want.Diff(testutil.Must(deny.Parse(fake.Get(guardName)))), nil)
			t.Logf("%d writers on %d clients sent %d writes", writers, clients, len(fake.Writes()))
			if clients == 1 && len(fake.Writes()) > 5 {
				t.Error("the edits were not combined")
			}
		})
	}
}

func TestDenyWritesThatAreRefusedBeforeTheyAreSent(t *testing.T) {
	fake := fakeWithGuard(t, gcptest.Faults{})
	testutil.Must(0, fake.Put(denyParent+"/gone", `{"deleteTime": "2031-01-01T00:00:00Z"}`))
	client := denyClient(t, fake.Options()...)
	annotate := func(annotations map[string]string) func(deny.Policy) (deny.Policy, error) {
		return func(p deny.Policy) (deny.Policy, error) { return p.WithAnnotations(annotations), nil }
	}
	for _, c := range []struct {
		name string
		edit func(deny.Policy) (deny.Policy, error)
		want error
	}{
		{guardName, annotate(map[string]string{"team": "other", "tier": "1"}), gcpcanon.ErrInvalid},
		{guardName, annotate(map[string]string{"team": "security"}), gcpcanon.ErrInvalid},
		{guardName, annotate(nil), gcpcanon.ErrInvalid},
		{denyParent + "/gone", annotate(nil), gcpcanon.ErrNotFound},
		{denyParent + "/missing", addException(1), gcpcanon.ErrNotFound},
		{denyParent, addException(1), gcpcanon.ErrInvalid},
		{denyParent + "/..", addException(1), gcpcanon.ErrInvalid},
		{strings.ReplaceAll(guardName, "%2F", "/"), addException(1), gcpcanon.ErrInvalid},
	} {
		testutil.Fails(t, testutil.ErrorOf(client.Update(t.Context(), c.name, c.edit)), c.want)
	}
	testutil.Fails(t, testutil.ErrorOf(new(iamapi.DenyClient).Get(t.Context(), guardName)), gcpcanon.ErrInvalid)
	testutil.Equal(t, fake.Writes(), nil)
}

func TestGooglesClientSeesTheFakesDenyPolicyAsDocumented(t *testing.T) {
	policies := testutil.Must(iam.NewService(t.Context(), fakeWithGuard(t, gcptest.Faults{}).Options()...)).Policies
	listed := testutil.Must(policies.ListPolicies(denyParent).Do()).Policies[0]
	testutil.Fails(t, testutil.ErrorOf(iamapi.DenyFromAPI(listed)), gcpcanon.ErrWrongKind)

	read := testutil.Must(policies.Get(listed.Name).Do())
	read.DisplayName, read.Annotations = "Renamed", nil
	started := testutil.Must(policies.Update(read.Name, read).Do())
	testutil.Equal(t, testutil.Must(policies.Operations.Get(started.Name).Do()).Done, true)
	stored := testutil.Must(iamapi.DenyFromAPI(testutil.Must(policies.Get(guardName).Do())))
	testutil.Equal(t, stored.DisplayName()+" "+stored.Annotations()["team"], "Renamed security")
	testutil.Equal(t, strings.Contains(fmt.Sprint(testutil.ErrorOf(policies.Update(read.Name, read).Do())), "409"), true)
}

func TestDenyPoliciesConvertWithoutLossOrRefuse(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		policy := equivtest.DenyPolicies().Draw(rt, "policy")
		plain, plainErr := iamapi.DenyToAPI(policy)
		// Only the protocol buffer has a place for the authority.
		if strings.Contains(policy.String(), "futureField") || strings.Contains(policy.String(), "managingAuthority") {
			testutil.Fails(t, plainErr, gcpcanon.ErrLossy)
			return
		}
		testutil.Equal(rt, testutil.Must(iamapi.DenyFromAPI(testutil.Must(plain, plainErr))).String(), policy.String())
	})
}

func TestAlignDenyKeepsTheOrderOfRules(t *testing.T) {
	rule := func(description string) *iam.GoogleIamV2PolicyRule {
		return &iam.GoogleIamV2PolicyRule{Description: description}
	}
	prior := &iam.GoogleIamV2Policy{Etag: "old", Rules: []*iam.GoogleIamV2PolicyRule{rule("c"), rule("a")}}
	live := &iam.GoogleIamV2Policy{Etag: "new", Rules: []*iam.GoogleIamV2PolicyRule{rule("a"), rule("b"), rule("c")}}
	want := &iam.GoogleIamV2Policy{Etag: "new", Rules: []*iam.GoogleIamV2PolicyRule{rule("c"), rule("a"), rule("b")}}
	testutil.Equal(t, testutil.Must(iamapi.AlignDeny(prior, live)), want)
}
