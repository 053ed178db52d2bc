package estate

import (
	"fmt"
	"hash/maphash"
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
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

func TestResourcesComeInBlocksThatDoubleUpToALimit(t *testing.T) {
	var e Estate
	var blocks []int
	for i := range 10_000 {
		isNewBlock := len(e.spare) == 0
		e.Resource(fmt.Sprint(i))
		if isNewBlock {
			blocks = append(blocks, 1+len(e.spare))
		}
	}
	testutil.Equal(t, blocks, []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 4096})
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

func TestADocumentIsTheSameHoweverItIsHeld(t *testing.T) {
	const text = `{"bindings":[{"members":["allUsers"],"role":"roles/a"}]}`
	model := testutil.Must(iampolicy.Parse([]byte(text)))
	type documents = []Document[iampolicy.Policy]
	all := documents{Built("origin", model), Stored[iampolicy.Policy]("origin", text)}
	others := documents{Built("origin", iampolicy.New()), Stored[iampolicy.Policy]("origin", "{}")}
	for _, d := range all {
		testutil.Equal(t, d.Origin, "origin")
		testutil.Equal(t, d.Model(), model)
		testutil.Equal(t, d.Text(), text)
		testutil.Equal(t, writtenAlike(documents{d, d}, all), true)
		for _, other := range others {
			testutil.Equal(t, writtenAlike(documents{d, d}, documents{d, other}), false)
			testutil.Equal(t, writtenAlike(documents{other}, documents{d}), false)
		}
	}
}

func TestASharedDocumentIsNotPrintedToBeCompared(t *testing.T) {
	shared := []Document[iampolicy.Policy]{Built("", iampolicy.New())}
	testutil.Equal(t, testing.AllocsPerRun(1, func() { writtenAlike(shared, shared) }), 0)
}

func TestAStoredDocumentThatDoesNotParseIsNeverReadAsEmpty(t *testing.T) {
	testutil.Panics(t, "gcpcanon: a stored document does not parse: ", func() { Stored[iampolicy.Policy]("", "{").Model() })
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
	withRoom := make([]Document[iampolicy.Policy], 2)
	r := &Resource{Policy: "{}", Attached: &Attached{Policies: withRoom[:1]}}
	testutil.Equal(t, policiesOf(r)[1].Text(), "{}")
	testutil.Equal(t, withRoom[1].Text(), "")
}

func TestAGrantThatMayCoverSeveralMembersIsFoundOnce(t *testing.T) {
	var e Estate
	e.Resource("r").Policy = `{"bindings":[{"role":"roles/a","members":["allUsers","user:a@x.com","user:b@x.com","user:c@x.com"]}]}`
	s := newSide(&e, new(option.Settings), nil)
	members := membersOf([]grants.Grant{{Member: "user:c@x.com"}, {Member: "user:a@x.com"}, {Member: "user:c@x.com"}})
	testutil.Equal(t, members, []string{"user:a@x.com", "user:c@x.com"})
	testutil.Equal(t, s.standingOf("r", s).grantsThatMayCover(members),
		[]grants.Grant{{Member: "allUsers", Role: "roles/a"}, {Member: "user:a@x.com", Role: "roles/a"}, {Member: "user:c@x.com", Role: "roles/a"}})
}

func TestEachProjectWhoseSetsAResourceNamesIsListedOnce(t *testing.T) {
	s := newSide(new(Estate), new(option.Settings), nil)
	r := &Resource{Policy: `["projectViewer:b","projectViewer:a","projectOwner:b","user:projectReaders@x.com"]`}
	testutil.Equal(t, s.convenienceProjects(r), []string{"a", "b"})
}

func TestFollowingYieldsWhatComesAfterEachMarker(t *testing.T) {
	const text = `"x:a","y:b","x:","x:c`
	testutil.Equal(t, slices.Collect(following(text, `"x:`)), []string{"a", "", "c"})
	testutil.Equal(t, slices.Collect(following(text, `"z:`)), nil)
}
