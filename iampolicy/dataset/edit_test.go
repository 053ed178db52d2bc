package dataset_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// entriesWhere returns, as they are written, the entries that a test picks.
func entriesWhere(list dataset.AccessList, picks func(dataset.Entry) bool) []string {
	var texts []string
	for _, entry := range list.Entries() {
		if picks(entry) {
			texts = append(texts, entry.String())
		}
	}
	return texts
}

func TestEditsOfGrantsAreIdempotentAndLoseNoAuthorizedResource(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := equivtest.AccessLists().Draw(t, "list").Authorize(monthly)
		was := list.String()
		role := rapid.SampledFrom([]iampolicy.Role{"OWNER", dataset.Owner, dataset.Reader, ""}).Draw(t, "role")
		condition := rapid.SampledFrom([]iampolicy.Condition{always, until}).Draw(t, "condition")
		member := rapid.SampledFrom(iampolicy.MembersOf("user:ANA@example.com", "group:ana@example.com", "domain:example.com", "allUsers", "projectOwners")).Draw(t, "member")
		fullRole := dataset.NewGrant(role, condition, member).Role()
		isUnaddressed := func(entry dataset.Entry) bool { return len(entry.Resources()) > 0 || entry.Role() != fullRole }
		for _, c := range []struct {
			edit  func(dataset.AccessList) dataset.AccessList
			holds bool
		}{
			{func(l dataset.AccessList) dataset.AccessList { return l.Grant(role, condition, member, member) }, true},
			{func(l dataset.AccessList) dataset.AccessList { return l.Revoke(role, condition, member) }, false},
			{func(l dataset.AccessList) dataset.AccessList { return l.SetMembers(role, condition, member) }, true},
			{func(l dataset.AccessList) dataset.AccessList { return l.SetMembers(role, condition) }, false},
			{func(l dataset.AccessList) dataset.AccessList {
				return must(l.Grant(role, condition, member).ReplaceCondition(role, condition, later)).Revoke(role, later, member)
			}, false},
		} {
			once := c.edit(list)
			testutil.Equal(t, c.edit(once).String(), once.String())
			testutil.Equal(t, once.Has(role, condition, member), c.holds)
			testutil.Equal(t, entriesWhere(once, isUnaddressed), entriesWhere(list, isUnaddressed))
		}
		testutil.Equal(t, slices.Equal(list.RemoveDeletedMembers().Authorized(), list.Authorized()), true)
		testutil.Equal(t, list.String(), was)
	})
}

func TestEditsOfResourcesAreIdempotentAndLoseNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := equivtest.AccessLists().Draw(t, "list")
		resource := rapid.SampledFrom(append(list.Authorized(), monthly, dataset.Dataset("111", "reports", dataset.Views))).Draw(t, "resource")
		others := slices.DeleteFunc(list.Authorized(), func(other dataset.Resource) bool { return other == resource })
		added, removed := list.Authorize(resource, resource, dataset.Resource{}), list.Deauthorize(resource, dataset.Resource{})
		testutil.Equal(t, added.Authorize(resource).String(), added.String())
		testutil.Equal(t, removed.Deauthorize(resource).String(), removed.String())
		testutil.Equal(t, slices.Equal(removed.Authorized(), others), true)
		testutil.Equal(t, len(added.Authorized()), len(others)+1)
		testutil.Equal(t, added.Grants(), list.Grants())
		testutil.Equal(t, removed.Grants(), list.Grants())
	})
}

func TestRevokeFindsEverySpellingAndOnlyItsCondition(t *testing.T) {
	list := parse(`[{"role": "READER", "userByEmail": "Ana@example.com"}, {"role": "roles/bigquery.dataViewer", "iamMember": "user:ana@example.com"},
		{"role": "READER", "groupByEmail": "ana@example.com"}, {"role": "OWNER", "userByEmail": "deleted:user:ana@example.com?uid=1"}]`).Grant("READER", until, ana)
	testutil.Equal(t, list.Grant(dataset.Reader, always, ana).String(), list.String())
	testutil.Equal(t, list.Roles(ana), []iampolicy.Role{dataset.Reader})
	testutil.Equal(t, list.Revoke(dataset.Reader, always, ana).RemoveDeletedMembers().Grants(), []iampolicy.Grant{
		{Role: dataset.Reader, Member: iampolicy.MustParseMember("group:ana@example.com")},
		{Role: dataset.Reader, Member: ana, Condition: until},
	})
	testutil.Fails(t, testutil.ErrorOf(list.ReplaceCondition(dataset.Writer, until, later)), gcpcanon.ErrNotFound)
}

func TestAnEntryThatMayMeanLessIsNotTakenForHeld(t *testing.T) {
	list := parse(`[{"role": "READER", "userByEmail": "ana@example.com", "conditon": {}},
		{"role": "READER", "groupByEmail": "ops@example.com", "view": {"projectId": "example-app", "datasetId": "reports", "tableId": "monthly"}}]`)
	testutil.Equal(t, list.Has(dataset.Reader, always, ana) || list.Has(dataset.Reader, always, ops), false)
	testutil.Equal(t, list.Grants()[0].Uncertain && list.Grants()[1].Uncertain, true)
	testutil.Equal(t, len(list.Grant(dataset.Reader, always, ana).Entries()), 3)
	emptied := list.SetMembers(dataset.Reader, always)
	testutil.Equal(t, emptied.Grants(), nil)
	testutil.Equal(t, slices.Equal(emptied.Authorized(), []dataset.Resource{monthly}), true)
}

func TestAResourceTellsItsParts(t *testing.T) {
	parts := func(r dataset.Resource) []string {
		return []string{string(r.Type()), r.ProjectID(), r.DatasetID(), r.ID(), string(r.Target()), r.String()}
	}
	testutil.Equal(t, parts(dataset.Routine("p", "d", "a/b")), []string{"routine", "p", "d", "a/b", "", "routine:p/d/a%2Fb"})
	testutil.Equal(t, parts(dataset.Dataset("p", "d", dataset.Views)), []string{"dataset", "p", "d", "", "VIEWS", "dataset:p/d/VIEWS"})
	testutil.Equal(t, parts(dataset.Resource{}), make([]string, 6))
	testutil.Equal(t, dataset.NewAuthorization(dataset.Resource{}).String(), "{}")
}
