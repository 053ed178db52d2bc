package perimeter_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func TestRequestForReadsEveryKeyOfAWitness(t *testing.T) {
	type (
		keys    = map[string]string
		place   = perimeter.Place
		request = perimeter.Request
	)
	for _, c := range []struct {
		name    string
		witness keys
		want    request
	}{
		{"nothing", nil, request{}},
		{"a user in a group", keys{"identity": ana, "identityKind": "user", "group": team},
			request{Identity: iampolicy.MustParseMember(ana), Groups: iampolicy.MembersOf(team)}},
		{"an anonymous caller", keys{"identityKind": "anonymous"}, request{Anonymous: true}},
		{"a source that is taken to be inside", keys{"direction": "egress", "source": "projects/1", "resource": "projects/2", "inside": "source"},
			request{Source: place{Name: "projects/1", Inside: true}, Target: place{Name: "projects/2"}}},
		{"a target that is taken to be inside", keys{"direction": "ingress", "source": "projects/1", "resource": "projects/2", "inside": "resource"},
			request{Source: place{Name: "projects/1"}, Target: place{Name: "projects/2", Inside: true}}},
		{"another cloud", keys{"externalResource": "s3://exports"}, request{Target: place{Name: "s3://exports"}}},
		{"a level as the source", keys{"source": office}, request{Source: place{Name: perimeter.Internet}, AccessLevels: []string{office}}},
		{"a level beside a place", keys{"source": "projects/1", "accessLevel": office}, request{Source: place{Name: "projects/1"}, AccessLevels: []string{office}}},
		{"a level beside a level", keys{"source": office, "accessLevel": office + "2"},
			request{Source: place{Name: perimeter.Internet}, AccessLevels: []string{office, office + "2"}}},
		{"a method", keys{"service": storage, "method": "Get"}, request{Service: storage, Method: "Get"}},
		{"permissions", keys{"permission": "p,q"}, request{Permissions: []string{"p", "q"}}},
		{"a role", keys{"role": "roles/a"}, request{Roles: []iampolicy.Role{"roles/a"}}},
		{"an accessible service", keys{"direction": "inside", "source": "projects/1", "inside": "source"},
			request{Source: place{Name: "projects/1", Inside: true}, Target: place{Name: "projects/1", Inside: true}, FromNetwork: new(true)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.want.Complete, c.want.DistinctNames = true, true
			got := perimeter.RequestFor(gcpcanon.Witness{Request: c.witness})
			testutil.Equal(t, cmp.Diff(c.want, got, cmp.Comparer(func(a, b iampolicy.Member) bool { return a == b })), "")
		})
	}
}

func TestEvaluateLeavesTheRequestAsItWas(t *testing.T) {
	r := perimeter.Request{Service: storage, Source: perimeter.Place{Name: network, Within: []string{"projects/host"}}}
	enforcing(guarded).Evaluate(r, gcpcanon.ProjectNumbers(map[string]string{"host": "1"}))
	testutil.Equal(t, r.Source.Within, []string{"projects/host"})
}
