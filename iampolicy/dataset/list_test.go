package dataset_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(text string) dataset.AccessList { return must(dataset.Parse([]byte(text))) }

var (
	always  iampolicy.Condition
	until   = iampolicy.Condition{Title: "audit", Expression: `request.time < timestamp("2031-01-01T00:00:00Z")`}
	later   = iampolicy.Condition{Title: "audit", Expression: `request.time < timestamp("2032-01-01T00:00:00Z")`}
	ana     = iampolicy.MustParseMember("user:ana@example.com")
	ops     = iampolicy.MustParseMember("group:ops@example.com")
	monthly = dataset.View("example-app", "reports", "monthly")
)

func TestEveryShapeOfOneListIsEqual(t *testing.T) {
	want := dataset.New().Grant(dataset.Owner, always, ops).Authorize(monthly)
	const entries = `[{"role": "OWNER", "groupByEmail": "ops@example.com"}, {"view": {"projectId": "example-app", "datasetId": "reports", "tableId": "monthly"}}]`
	for _, text := range []string{
		entries,
		`{"kind": "bigquery#dataset", "datasetReference": {"datasetId": "sales"}, "labels": {"a": "b"}, "futureSetting": 1, "access": ` + entries + `}`,
		`{"asset_type": "bigquery.googleapis.com/Dataset", "resource": {"data": {"access": ` + entries + `}}}`,
		"- role: roles/bigquery.dataOwner\n  iamMember: group:Ops@example.com\n- view: {projectId: example-app, datasetId: reports, tableId: monthly}\n",
		`{"dataset_id": "sales", "id": "projects/p/datasets/sales", "timeouts": null, "access": [
			{"role": "OWNER", "group_by_email": "ops@example.com", "condition": [], "dataset": [], "domain": null, "iam_member": "", "view": []},
			{"role": "", "routine": [], "view": [{"project_id": "example-app", "dataset_id": "reports", "table_id": "monthly"}]}]}`,
	} {
		testutil.Equal(t, parse(text).Diff(want), nil)
		testutil.Equal(t, parse(text).Fingerprint(), want.Fingerprint())
		testutil.Equal(t, parse(text).Check(), nil)
	}
}

func TestOtherSettingsAreCarriedAlong(t *testing.T) {
	list := parse(`{"location": "EU", "labels": {"env": ""}, "etag": "e", "datasetReference": {"projectId": "p", "datasetId": "d"}, "access": []}`)
	testutil.Equal(t, string(must(list.Grant("READER", always, ana).MarshalJSON())),
		`{"access":[{"role":"READER","userByEmail":"ana@example.com"}],"datasetReference":{"datasetId":"d","projectId":"p"},"etag":"e","labels":{"env":""},"location":"EU"}`)
	testutil.Equal(t, []string{list.ProjectID(), list.DatasetID(), list.Etag(), list.WithEtag("").Etag()}, []string{"p", "d", "e", ""})
	testutil.Fails(t, testutil.ErrorOf(dataset.Parse([]byte(`{"kind": "bigquery#dataset", "acess": []}`))), gcpcanon.ErrSyntax)
}

func TestAListThatIsNotShownIsNotEmpty(t *testing.T) {
	unseen, empty := parse(`{"kind": "bigquery#dataset", "etag": "1"}`), dataset.AccessList{}
	testutil.Equal(t, []bool{unseen.IsKnown(), empty.IsKnown(), unseen.Equal(empty)}, []bool{false, true, false})
	testutil.Equal(t, unseen.Revoke(dataset.Reader, always, ana).Deauthorize(monthly).IsKnown(), false)
	testutil.Equal(t, parse(string(must(unseen.Format()))).IsKnown(), false)
	testutil.Equal(t, parse(string(must(empty.Format()))).IsKnown(), true)
	for _, other := range []dataset.AccessList{empty, empty.Grant(dataset.Reader, always, ana), unseen.WithEtag("2")} {
		testutil.Equal(t, unseen.CompareAccess(other).IsSafe() || other.CompareAccess(unseen).IsSafe(), false)
	}
}

func TestOnlyTheServersDefaultsAreNoDrift(t *testing.T) {
	desired := parse(`{"datasetReference": {"datasetId": "sales"}}`)
	created := parse(`[{"role": "WRITER", "specialGroup": "projectWriters"}, {"role": "OWNER", "specialGroup": "projectOwners"},
		{"role": "OWNER", "userByEmail": "ben@example.com"}, {"role": "READER", "specialGroup": "projectReaders"}]`)
	testutil.Equal(t, desired.Drift(created), nil)
	for _, live := range []dataset.AccessList{created.Grant(dataset.Owner, always, ana), created.Grant(dataset.Reader, always, ana), created.Authorize(monthly), {}} {
		testutil.Equal(t, len(desired.Drift(live)), 1)
	}
	testutil.Equal(t, len(dataset.New().Drift(created)) > 0, true)
}

func TestEachMemberGoesInItsFieldAndReadsBack(t *testing.T) {
	for member, field := range map[string]string{
		"user:Ana@example.com":                       `"userByEmail":"Ana@example.com"`,
		"serviceAccount:a@p.iam.gserviceaccount.com": `"userByEmail":"a@p.iam.gserviceaccount.com"`,
		"group:ops@example.com":                      `"groupByEmail":"ops@example.com"`,
		"domain:example.com":                         `"domain":"example.com"`,
		"projectReaders":                             `"specialGroup":"projectReaders"`,
		"allAuthenticatedUsers":                      `"specialGroup":"allAuthenticatedUsers"`,
		"allUsers":                                   `"iamMember":"allUsers"`,
		"serviceAccount:p.svc.id.goog[ns/sa]":        `"iamMember":"serviceAccount:p.svc.id.goog[ns/sa]"`,
		"deleted:user:ana@example.com?uid=1":         `"iamMember":"deleted:user:ana@example.com?uid=1"`,
	} {
		entry := dataset.NewGrant("READER", until, iampolicy.MembersOf(member)[0])
		if !strings.Contains(entry.String(), field) {
			t.Errorf("%s lacks %s", entry, field)
		}
		read, _ := entry.Member()
		condition, _ := entry.Condition()
		testutil.Equal(t, []string{read.String(), string(entry.Role()), condition.Title}, []string{member, string(dataset.Reader), "audit"})
	}
	viaTerraform := dataset.New().Grant(dataset.Reader, always, iampolicy.MustParseMember("iamMember:allUsers"))
	testutil.Equal(t, viaTerraform.Members("READER"), iampolicy.MembersOf("allUsers"))
}

func TestEntriesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, entry := range equivtest.AccessLists().Draw(t, "list").Entries() {
			var read dataset.Entry
			must(0, json.Unmarshal(must(json.Marshal(entry)), &read))
			testutil.Equal(t, read.String(), entry.String())
			must(0, json.Unmarshal(entry.Canonical(), &read))
			testutil.Equal(t, read.Equal(entry) && read.Fingerprint() == entry.Fingerprint(), true)
		}
	})
}

func TestHiddenConditionsCannotBeWritten(t *testing.T) {
	list := parse(`[{"role": "roles/bigquery.dataViewer_with_conditionalbinding_7a", "userByEmail": "ana@example.com"}]`)
	testutil.Equal(t, list.HasHiddenConditions(), true)
	for _, err := range []error{
		testutil.ErrorOf(list.Format()), testutil.ErrorOf(list.Entries()[0].MarshalJSON()), testutil.ErrorOf(list.Align([]byte(`{"access": []}`))),
	} {
		testutil.Fails(t, err, gcpcanon.ErrHiddenCondition)
	}
}

func TestAlignKeepsABareListBare(t *testing.T) {
	const kept = `{"userByEmail":"Ana@example.com","role":"roles/bigquery.dataViewer"}`
	live := dataset.New().Grant("READER", always, ana).Grant("OWNER", always, ops).WithEtag("e")
	testutil.Equal(t, string(must(live.Align([]byte(`[`+kept+`]`)))), `[`+kept+`,{"groupByEmail":"ops@example.com","role":"OWNER"}]`)
	testutil.Equal(t, string(must(dataset.New().Align([]byte(`[`+kept+`]`)))), `{"access":[]}`)
}

func TestDiffShowsAnEditedConditionAsOneChange(t *testing.T) {
	old := dataset.New().Grant(dataset.Reader, until, ana)
	diff := old.Diff(must(old.ReplaceCondition("READER", until, later)))
	testutil.Equal(t, len(diff), 1)
	testutil.Equal(t, diff[0].Path, `access["user:ana@example.com" as "READER" if "audit"].condition.expression`)
}

func TestADatasetWithItsListElsewhereIsRefused(t *testing.T) {
	const public = "[{role: READER, specialGroup: allAuthenticatedUsers}]"
	for _, field := range []string{"accesses: " + public, "acl: " + public, "spec: {forProvider: {access: " + public + "}}"} {
		testutil.Fails(t, testutil.ErrorOf(dataset.Parse([]byte("{etag: a, "+field+"}"))), gcpcanon.ErrSyntax)
	}
	for _, field := range []string{"tags: [{tagKey: k, tagValue: v}]", "access: [], former: " + public} {
		testutil.Fails(t, testutil.ErrorOf(dataset.Parse([]byte("{etag: a, "+field+"}"))), nil)
	}
}

func TestAddingToAListThatWasNotReadCannotEraseIt(t *testing.T) {
	unseen := parse(`{"kind": "bigquery#dataset", "etag": "1"}`)
	edited := unseen.Grant(dataset.Reader, always, ana).Authorize(monthly).Deauthorize(monthly).WithEtag("2")
	testutil.Fails(t, testutil.ErrorOf(edited.MarshalJSON()), gcpcanon.ErrInvalid)
	testutil.Equal(t, edited.IsKnown(), false)
	testutil.Equal(t, unseen.WithEntries(edited.Entries()...).IsKnown(), true)
	testutil.Equal(t, unseen.WithEtag("").Grant(dataset.Reader, always, ana).IsKnown(), true)
}

func TestAnUnknownFieldThatIsIgnoredDoesNotKeepAnEntryFromBeingRespelled(t *testing.T) {
	odd := parse(`[{"role": "OWNER", "iamMember": "group:ops@example.com", "dataset": {"future": 1}}]`)
	plain := parse(`[{"role": "OWNER", "groupByEmail": "ops@example.com"}]`)
	testutil.Equal(t, []bool{odd.Equal(plain), odd.EqualWith(plain, gcpcanon.IgnoreUnknownFields())}, []bool{false, true})
}
