package estate

import (
	"fmt"
	"hash/maphash"
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAnEstateFindsEachResourceAndKeepsTheirOrder(t *testing.T) {
	var e Estate
	testutil.Equal(t, e.Find("0") == nil, true)
	var added []*Resource
	for i := range 10_000 {
		added = append(added, e.Resource(fmt.Sprint(i)))
	}
	for i, r := range added {
		if name := fmt.Sprint(i); r.Name != name || e.Find(name) != r || e.Resource(name) != r {
			t.Fatalf("%s is not found as it was added", name)
		}
	}
	testutil.Equal(t, e.Find("absent") == nil, true)
	testutil.Equal(t, slices.Equal(e.Resources(), added), true)
}

func TestNamesWithOneHashStayApart(t *testing.T) {
	var e Estate
	first := e.Resource("first")
	// No two names are known to collide, so the first is also filed under two hashes that
	// the second would take.
	hash := maphash.String(e.seed, "second")
	e.positions[hash], e.positions[hash+1] = 0, 0
	testutil.Equal(t, e.Find("second") == nil, true)
	second := e.Resource("second")
	testutil.Equal(t, second.Name, "second")
	testutil.Equal(t, e.Find("first") == first && e.Find("second") == second, true)
	testutil.Equal(t, e.positions[hash+2], 1)
}

func TestRulesThatMovedResourcesShareAreNotChanged(t *testing.T) {
	const ana, gone = "principal://goog/subject/ana@x.com", "deleted:principal://goog/subject/ana@x.com?uid=7"
	withRoom := []string{ana, "room"}
	shared := []denials.Rule{{ExceptionPrincipals: withRoom[:1]}}
	widened := exceptingDeleted(shared, []denials.Rule{{ExceptionPrincipals: []string{gone}}})
	testutil.Equal(t, widened[0].ExceptionPrincipals, []string{ana, gone})
	testutil.Equal(t, shared[0].ExceptionPrincipals, []string{ana})
	testutil.Equal(t, withRoom[1], "room")
}

func TestListingThePoliciesOfAResourceDoesNotWriteToIt(t *testing.T) {
	withRoom := make([]Document, 2)
	r := &Resource{Policy: Pack("{}"), rest: &attached{documents: withRoom[:1]}}
	testutil.Equal(t, string(documentsOf(r)[1].Value().JSON()), "{}")
	testutil.Equal(t, withRoom[1].packed, "")
}
