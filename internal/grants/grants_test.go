package grants_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	ana       = "user:ana@example.com"
	ops       = "group:ops@example.com"
	gkePool   = "://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p.svc.id.goog"
	workload  = "principal" + gkePool + "/subject/ns/web/sa/app"
	namespace = "principalSet" + gkePool + "/namespace/web"
	wholePool = "principalSet" + gkePool + "/*"
	legacy    = "serviceAccount:p.svc.id.goog[web/app]"
)

func to(members ...string) []grants.Grant {
	var list []grants.Grant
	for _, member := range members {
		list = append(list, grants.Grant{Member: member, Role: "r", Path: member})
	}
	return list
}

func compare(old, new []grants.Grant) gcpcanon.Access {
	var record proof.Record
	grants.Compare(&record, old, new)
	return record.Access()
}

func TestAddingAMemberBesideASet(t *testing.T) {
	for _, c := range []struct {
		set, member string
		want        gcpcanon.Relation
	}{
		{"allUsers", wholePool, gcpcanon.Same},
		{"allAuthenticatedUsers", ana, gcpcanon.Same},
		{"allAuthenticatedUsers", "allUsers", gcpcanon.Wider},
		{"allAuthenticatedUsers", workload, gcpcanon.Wider},
		{"allAuthenticatedUsers", ops, gcpcanon.Unknown},
		{"allAuthenticatedUsers", legacy, gcpcanon.Unknown},
		{wholePool, workload, gcpcanon.Same},
		{wholePool, namespace, gcpcanon.Same},
		{wholePool, "principal" + gkePool + "2/subject/a", gcpcanon.Wider},
		{namespace, workload, gcpcanon.Same},
		{namespace + "2", workload, gcpcanon.Wider},
		{namespace, wholePool, gcpcanon.Wider},
		{legacy, workload, gcpcanon.Unknown},
		{namespace, legacy, gcpcanon.Unknown},
		{"domain:example.com", ana, gcpcanon.Wider},
		{ops, ana, gcpcanon.Wider},
	} {
		if access := compare(to(c.set), to(c.set, c.member)); access.Relation() != c.want {
			t.Errorf("%s beside %s: want %s, got %s", c.member, c.set, c.want, access)
		}
	}
}

func TestAnUnknownRequirementEqualsOnlyItself(t *testing.T) {
	needing := func(identity string) []grants.Grant {
		return []grants.Grant{{Member: ana, Role: "r", Unknown: grants.Unknown{Phrase: "the weather", Identity: identity}, Path: "here"}}
	}
	testutil.Equal(t, compare(needing("a"), needing("a")).Relation(), gcpcanon.Same)
	testutil.Equal(t, compare(needing("a"), needing("b")).IsSafe(), false)
	testutil.Equal(t, compare(to(ana), needing("a")).IsSafe(), true)
	testutil.Equal(t, compare(nil, needing("a")).Undecided(),
		[]gcpcanon.Doubt{{Path: "here", Cause: ana + " may gain r: it depends on the weather", Effect: gcpcanon.MayGain}})
	// Neighbours in a list share their condition only if all of it is the same.
	testutil.Equal(t, compare(needing("a"), append(needing("a"), to(ops)...)).Relation(), gcpcanon.Wider)
}

func TestAGainHasThePathOfTheAddedGrant(t *testing.T) {
	prover := condition.NewProver(new(proof.Budget))
	list := []grants.Grant{
		{Member: ana, Role: "r", Condition: `request.host == "a"`, Path: "organization"},
		{Member: ana, Role: "r", Condition: `request.host == "b"`, Path: "project"},
	}
	gains := grants.Gains(grants.NewIndex(prover, list[:1]), grants.NewIndex(prover, list))
	testutil.Equal(t, len(gains), 1)
	testutil.Equal(t, gains[0].Path, "project")
}

func TestEvaluateThroughSets(t *testing.T) {
	none := []string{}
	for _, c := range []struct {
		holder, member string
		groups         []string
		want           gcpcanon.Verdict
	}{
		{ops, ana, nil, gcpcanon.Depends},
		{ops, ana, none, gcpcanon.No},
		{ops, ana, []string{ops}, gcpcanon.Yes},
		{"user:ben@example.com", ana, nil, gcpcanon.No},
		{"deleted:" + ops + "?uid=1", ana, nil, gcpcanon.No},
		{"domain:example.com", ana, none, gcpcanon.Depends},
		{"domain:example.org", ana, nil, gcpcanon.Depends},
		{"domain:example.org", ana, none, gcpcanon.No},
		{"domain:example.org", ana, []string{"domain:example.org"}, gcpcanon.Yes},
		{"projectViewer:p", ana, none, gcpcanon.Depends},
		{"allAuthenticatedUsers", ana, nil, gcpcanon.Yes},
		{"allAuthenticatedUsers", workload, []string{ops}, gcpcanon.No},
		{ops, "allUsers", nil, gcpcanon.No},
		{wholePool, workload, nil, gcpcanon.Yes},
		{wholePool, ana, nil, gcpcanon.No},
		{"principalSet" + gkePool + "/attribute.a/b", workload, none, gcpcanon.Depends},
		{"principalSet" + gkePool + "/group/a", workload, none, gcpcanon.No},
		{legacy, workload, none, gcpcanon.Depends},
	} {
		index := grants.NewIndex(condition.NewProver(new(proof.Budget)), to(c.holder))
		decision := index.Evaluate(grants.Request{Member: c.member, Role: "r", Groups: c.groups})
		if decision.Verdict != c.want {
			t.Errorf("%s through %s, in %q: want %s, got %s", c.member, c.holder, c.groups, c.want, decision)
		}
	}
}

func TestGrantsInDoubtCanCoverEveryCaseBetweenThem(t *testing.T) {
	index := grants.NewIndex(condition.NewProver(new(proof.Budget)), []grants.Grant{
		{Member: ana, Role: "r", Condition: `api.getAttribute("a", false)`},
		{Member: ana, Role: "r", Condition: `!api.getAttribute("a", false)`},
	})
	testutil.Equal(t, index.Evaluate(grants.Request{Member: ana, Role: "r"}).Verdict, gcpcanon.Yes)
}
