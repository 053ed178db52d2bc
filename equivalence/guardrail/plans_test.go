package guardrail_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/guardrail"
	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// These tests go from a plan to its ruling, since what a finding leaves out, no rule can match.

var someGroups = inventory.WithGroups(testutil.Must(inventory.ReadGroups("groups.csv", strings.NewReader(
	"Group Email,Member Email,Member Type\npartners@example.com,eve@example.org,USER\nstaff@example.com,ana@example.com,USER\n"))))

func kept(address string, value object) object {
	change := created(address, value, nil)
	change["change"] = object{"actions": []string{"no-op"}, "before": value, "after": value}
	return change
}

func inProject(member, role string) object {
	return object{"project": "shop-prod", "role": role, "member": member}
}

func onBucket(bucket, member, role string) object {
	return object{"bucket": bucket, "role": role, "member": member}
}

func judgedPlan(t *testing.T, g guardrail.Guardrails, changes ...object) gcpcanon.Report {
	return testutil.Must(g.Judge(reportOnPlan(t, planOf(changes...), someGroups), someGroups))
}

// wantRulings checks of each rule whether a plan passes it.
func wantRulings(t *testing.T, passes map[string]bool, changes ...object) {
	t.Helper()
	for rule, want := range passes {
		if judged := judgedPlan(t, forbidding(rule), changes...); judged.Passes() != want {
			t.Errorf("under %s, want passing to be %t:\n%s", rule, want, judged)
		}
	}
}

func TestARulingNamesNoSecretMemberOfASet(t *testing.T) {
	viewer := kept("google_project_iam_member.viewer", inProject(eve, "roles/viewer"))
	change, _ := viewer["change"].(object)
	change["before_sensitive"], change["after_sensitive"] = object{"member": true}, object{"member": true}
	for _, set := range []string{"projectViewer:shop-prod", "group:partners@example.com"} {
		for _, rule := range []string{"who: outsider", "who: 'domain:example.org'"} {
			judged := judgedPlan(t, forbidding(rule), viewer, created("google_storage_bucket_iam_member.x", onBucket("b", set, "roles/browser"), nil))
			testutil.Equal(t, judged.Passes(), false)
			shown := fmt.Sprint(judged, judged.Markdown(), string(encoded(judged)), guardrail.Suggest(judged))
			testutil.Equal(t, strings.Contains(shown, "eve@"), false)
			for _, finding := range findingsOf(judged) {
				testutil.Equal(t, finding.Ruling.Breaks, nil)
			}
		}
	}
}

func TestABasicRoleGivesWhatItsSetHolds(t *testing.T) {
	sets := []object{
		kept("google_storage_bucket_iam_member.a", onBucket("a", "projectViewer:shop-prod", "roles/storage.admin")),
		kept("google_storage_bucket_iam_member.b", onBucket("b", "projectViewer:shop-prod", "roles/storage.objectAdmin")),
		kept("google_storage_bucket_iam_member.c", onBucket("c", "projectOwner:shop-prod", "roles/storage.objectUser")),
		kept("google_storage_bucket_iam_member.d", onBucket("d", "projectViewer:shop-dev", "roles/storage.objectUser")),
		kept("google_bigquery_dataset_access.e", inDataset("e", "special_group", "projectReaders")),
	}
	wantRulings(t, map[string]bool{
		"roles: roles/storage.admin": false, "roles: roles/storage.objectAdmin, resources: 'gs://b'": false,
		"roles: roles/bigquery.dataViewer": false, "roles: roles/storage.objectUser": true,
	}, append(sets, created("google_project_iam_member.x", inProject(ana, "roles/viewer"), nil))...)

	joining := doubted(gcpcanon.DoubtJoinsSet, grant(ana, "", "//storage.googleapis.com/a"))
	testutil.Equal(t, outcome(t, forbidding("resources: 'gs://b'"), joining), "may resource")
}

func inDataset(dataset, field, member string) object {
	return object{"project": "shop-prod", "dataset_id": dataset, "role": "READER", field: member}
}

func TestASpecialGroupOfADatasetHoldsThoseOfItsProject(t *testing.T) {
	viewer := kept("google_project_iam_member.viewer", inProject(eve, "roles/viewer"))
	for group, passes := range map[string]bool{"projectReaders": false, "projectOwners": true} {
		wantRulings(t, map[string]bool{"who: outsider": passes}, viewer, created("google_bigquery_dataset_access.x", inDataset("d", "special_group", group), nil))
	}
}

func TestAnEntityOfAnACLIsAMember(t *testing.T) {
	for entity, passes := range map[string]map[string]bool{
		"user-eve@example.org":       {"who: '" + eve + "'": false},
		"user-ana@example.com":       {"who: outsider": true, "who: '" + eve + "'": true},
		"group-partners@example.com": {"who: outsider": false},
		"group-staff@example.com":    {"who: outsider": true},
		"domain-example.com":         {"who: [public, outsider]": true},
		"project-viewers-111":        {"who: [public, outsider]": true},
		"project-viewers-999":        {"who: outsider": false},
	} {
		wantRulings(t, passes, created("google_storage_bucket_access_control.x", object{"bucket": "b", "role": "READER", "entity": entity}, nil))
	}
}

func TestOnlyAnIAMUserOfADatabaseIsWhomItsNameSays(t *testing.T) {
	for _, c := range []struct {
		name, kind string
		isOurs     bool
	}{
		{"ana@example.com", "CLOUD_IAM_USER", true},
		{"ana@example.com", "BUILT_IN", false},
		{"ana@example.com", "", false},
		{"staff@example.com", "CLOUD_IAM_GROUP", true},
		{"partners@example.com", "CLOUD_IAM_GROUP", false},
		{"etl@shop-prod.iam", "CLOUD_IAM_SERVICE_ACCOUNT", true},
		{"etl@other.iam", "CLOUD_IAM_SERVICE_ACCOUNT", false},
	} {
		user := created("google_sql_user.x", object{"instance": "db", "name": c.name, "type": c.kind}, nil)
		wantRulings(t, map[string]bool{"who: outsider": c.isOurs, "who: public": true}, user)
	}
}

func TestWhoeverStandsBehindANewMemberJoinsTheGroup(t *testing.T) {
	const account = "etl@shop-prod.iam.gserviceaccount.com"
	token := kept("google_service_account_iam_member.token", object{
		"service_account_id": "projects/shop-prod/serviceAccounts/" + account, "role": "roles/iam.serviceAccountTokenCreator", "member": eve,
	})
	for address, passes := range map[string]bool{"Partners@example.com": false, account: false, "staff@example.com": true, "ana@example.com": true} {
		joining := created("google_cloud_identity_group_membership.x", object{"group": "groups/1", "preferred_member_key": []object{{"id": address}}}, nil)
		wantRulings(t, map[string]bool{"who: outsider": passes, "who: '" + eve + "'": passes}, token, joining)
	}
}

func TestTheReadersOfAViewGainWhenItIsAuthorized(t *testing.T) {
	view := object{"project": "shop-prod", "dataset_id": "raw", "view": []object{{"project_id": "shop-prod", "dataset_id": "open", "table_id": "v"}}}
	for reader, passes := range map[string]map[string]bool{
		"allAuthenticatedUsers":      {"who: public": false},
		"group:partners@example.com": {"who: public": true, "who: outsider": false},
		"group:staff@example.com":    {"who: [public, outsider]": true},
		"group:unlisted@example.com": {"who: outsider": false},
	} {
		wantRulings(t, passes, kept("google_bigquery_dataset_access.reader", inDataset("open", "iam_member", reader)), created("google_bigquery_dataset_access.x", view, nil))
	}
}

func TestEgressLetsNobodyIn(t *testing.T) {
	rule := func(direction string, destinations ...string) object {
		return object{"network": "default", "direction": direction, "destination_ranges": destinations, "allow": []object{{"protocol": "tcp"}}}
	}
	const address = "google_compute_firewall.x"
	wantRulings(t, map[string]bool{"who: [public, outsider]": true}, created(address, rule("EGRESS", "10.0.0.0/8", "192.0.2.1/32"), nil))
	wantRulings(t, map[string]bool{"who: public": true, "who: outsider": false}, created(address, rule("EGRESS", "0.0.0.0/0"), nil))
	wantRulings(t, map[string]bool{"who: outsider": false}, created(address, rule("EGRESS"), object{"destination_ranges": true}))
	wantRulings(t, map[string]bool{"who: public": false}, created(address, rule("INGRESS", "10.0.0.0/8"), nil))
}

func rulingOnFirstGain(t *testing.T, rule string, plan []byte, opts ...gcpcanon.Option) gcpcanon.Ruling {
	return *testutil.Must(forbidding(rule).Judge(reportOnPlan(t, plan, opts...), opts...)).Access().Gains()[0].Ruling
}

var (
	passing      = gcpcanon.Ruling{}
	someAccounts = gcpcanon.Ruling{MayBreak: []string{"rule"}, Open: []gcpcanon.OpenQuestion{gcpcanon.OpenAccounts}}
	someMembers  = gcpcanon.Ruling{MayBreak: []string{"rule"}, Open: []gcpcanon.OpenQuestion{gcpcanon.OpenMembers}}
)

func TestAnAccountMayHoldAnythingUnlessAnExportShowsIt(t *testing.T) {
	const owners, agent = "roles: roles/owner", "serviceAccount:service-111@gcp-sa-pubsub.iam.gserviceaccount.com"
	onAccount := func(project, member, role string) []byte {
		name := "projects/" + project + "/serviceAccounts/etl@" + project + ".iam.gserviceaccount.com"
		return planOf(created("google_service_account_iam_member.x", object{"service_account_id": name, "role": role, "member": member}, nil))
	}
	onProject := func(member, role string) []byte {
		return planOf(created("google_project_iam_member.x", inProject(member, role), nil))
	}
	export := inventory.WithExport(testutil.Must(inventory.Read(t.Context(), strings.NewReader(`{
		"name": "//cloudresourcemanager.googleapis.com/projects/111", "asset_type": "cloudresourcemanager.googleapis.com/Project",
		"ancestors": ["projects/111", "organizations/1"], "iam_policy": {"bindings": [{"role": "roles/browser", "members": ["`+ben+`"]}]}}`))))
	exported := []gcpcanon.Option{export, gcpcanon.ProjectNumbers(map[string]string{"shop-prod": "111"})}
	for _, c := range []struct {
		name, rule string
		plan       []byte
		opts       []gcpcanon.Option
		want       gcpcanon.Ruling
	}{
		{"a token", owners, onAccount("shop-prod", ana, tokens), nil, someAccounts},
		{"another project", "resources: projects/shop-dev", onAccount("shop-prod", ana, tokens), nil, someAccounts},
		{"every account of a project", owners, onProject(ana, "roles/iam.serviceAccountUser"), nil, someAccounts},
		{"a role of unknown contents", owners, onProject(ana, "projects/shop-prod/roles/ops"), nil, someAccounts},
		{"an account that runs users' code", owners, onProject("serviceAccount:111@cloudbuild.gserviceaccount.com", tokens), nil, someAccounts},
		{"our service agent", owners, onProject(agent, tokens), nil, passing},
		{"a role that gives no way", owners, onAccount("shop-prod", ana, "roles/iam.serviceAccountViewer"), nil, passing},
		{"a resource without accounts", owners, planOf(created("google_storage_bucket_iam_member.x", onBucket("b", ana, "roles/editor"), nil)), nil, passing},
		{"a rule about others", owners + ", who: outsider", onAccount("shop-prod", ana, tokens), nil, passing},
		{"an exception", owners + ", except: '" + ana + "'", onAccount("shop-prod", ana, tokens), nil, passing},
		{"an export of the account's project", owners, onAccount("shop-prod", ana, tokens), exported, passing},
		{"an export without it", owners, onAccount("elsewhere", ana, tokens), exported, someAccounts},
	} {
		t.Run(c.name, func(t *testing.T) { testutil.Equal(t, rulingOnFirstGain(t, c.rule, c.plan, c.opts...), c.want) })
	}
}

func TestEgressFromAPerimeterReachesThoseWhoOwnItsTarget(t *testing.T) {
	for target, passes := range map[string]bool{"projects/111": true, "projects/999": false, "*": false, "s3://bucket": false} {
		to := object{"resources": []string{target}, "operations": []object{{"service_name": "*"}}}
		if strings.HasPrefix(target, "s3:") {
			to = object{"external_resources": to["resources"], "operations": to["operations"]}
		}
		rule := created("google_access_context_manager_service_perimeter_egress_policy.x", object{
			"perimeter": "accessPolicies/1/servicePerimeters/p", "egress_from": []object{{"identities": []string{ana}}}, "egress_to": []object{to},
		}, nil)
		wantRulings(t, map[string]bool{"who: outsider": passes, "who: public": true}, rule)
	}
}

func TestTheReadersOfAViewMayBeGrantedAboveOrInsideItsDataset(t *testing.T) {
	const reader = "roles/bigquery.dataViewer"
	named := object{"project_id": "shop-prod", "dataset_id": "open"}
	view := object{"project": "shop-dev", "dataset_id": "raw", "view": []object{{"project_id": "shop-prod", "dataset_id": "open", "table_id": "v"}}}
	dataset := object{"project": "shop-dev", "dataset_id": "raw", "dataset": []object{{"dataset": []object{named}, "target_types": []string{"VIEWS"}}}}
	onTable := kept("google_bigquery_table_iam_member.r", object{"project": "shop-prod", "dataset_id": "open", "table_id": "w", "role": reader, "member": eve})
	takesInEve := gcpcanon.Ruling{Breaks: []string{"rule"}, Members: []gcpcanon.Principal{eve}, Outsider: true}
	for _, c := range []struct {
		name              string
		grant, authorized object
		want              gcpcanon.Ruling
	}{
		{"its project", kept("google_project_iam_member.r", inProject(eve, reader)), view, takesInEve},
		{"a folder that may hold that", kept("google_folder_iam_member.r", object{"folder": "folders/1", "role": reader, "member": eve}), view, takesInEve},
		{"another project", kept("google_project_iam_member.r", object{"project": "other", "role": reader, "member": eve}), view, passing},
		{"a role that reads no table", kept("google_project_iam_member.r", inProject(eve, "roles/browser")), view, passing},
		{"another table", onTable, view, passing},
		{"a table of an authorized dataset", onTable, dataset, takesInEve},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := planOf(c.grant, created("google_bigquery_dataset_access.x", c.authorized, nil))
			testutil.Equal(t, rulingOnFirstGain(t, "who: outsider", plan, catalogue), c.want)
		})
	}
}

func TestAnAddressThatJoinsAGroupMayBeAGroup(t *testing.T) {
	groups := []gcpcanon.Option{someGroups}
	for _, c := range []struct {
		address, rule string
		opts          []gcpcanon.Option
		want          gcpcanon.Ruling
	}{
		{"team@example.com", "who: outsider", groups, someMembers},
		{"team@example.com", "who: outsider", nil, passing},
		{"team@example.com", "who: '" + eve + "'", nil, someMembers},
		{"team@example.com", "who: 'group:team@example.com'", groups, someMembers},
		{"team@example.com", "who: outsider, except: 'domain:example.com'", groups, someMembers},
		{"team@example.com", "who: outsider, except: 'user:team@example.com'", groups, passing},
		{"team@example.com", "who: public", groups, passing},
		{"ana@example.com", "who: outsider", groups, passing},
		{"boss@gmail.com", "who: outsider", groups, passing},
	} {
		t.Run(c.address+" "+c.rule, func(t *testing.T) {
			joining := created("google_cloud_identity_group_membership.x", object{"group": "groups/1", "preferred_member_key": []object{{"id": c.address}}}, nil)
			testutil.Equal(t, rulingOnFirstGain(t, c.rule, planOf(joining), c.opts...), c.want)
		})
	}
}

func TestViewsAreFollowedToThoseThatReadThemUpToALimit(t *testing.T) {
	authorizing := func(n int) object {
		next := object{"project_id": "shop-prod", "dataset_id": fmt.Sprint("d", n+1), "table_id": "v"}
		return object{"project": "shop-prod", "dataset_id": fmt.Sprint("d", n), "view": []object{next}}
	}
	rulingOnChain := func(length int, lastReader string) gcpcanon.Ruling {
		resources := []object{created("google_bigquery_dataset_access.x", authorizing(0), nil)}
		for n := 1; n < length; n++ {
			resources = append(resources, kept(fmt.Sprint("google_bigquery_dataset_access.v", n), authorizing(n)))
		}
		resources = append(resources, kept("google_bigquery_dataset_access.reader", inDataset(fmt.Sprint("d", length), "iam_member", lastReader)))
		return rulingOnFirstGain(t, "who: public", planOf(resources...))
	}
	testutil.Equal(t, rulingOnChain(200, "allUsers").Breaks, []string{"rule"})
	testutil.Equal(t, new(rulingOnChain(200, "user:ana@example.com")).Fails(), false)
	testutil.Equal(t, rulingOnChain(300, "allUsers").MayBreak, []string{"rule"})

	// If the whole chain is new, what is found of one view must not put a nearer one past the limit.
	resources := []object{kept("google_bigquery_dataset_access.reader", inDataset("d300", "iam_member", "allUsers"))}
	for n := range 300 {
		resources = append(resources, created(fmt.Sprint("google_bigquery_dataset_access.v", n), authorizing(n), nil))
	}
	sure, possible := 0, 0
	for _, gain := range testutil.Must(forbidding("who: public").Judge(reportOnPlan(t, planOf(resources...)))).Access().Gains() {
		sure += len(gain.Ruling.Breaks)
		possible += len(gain.Ruling.MayBreak)
	}
	testutil.Equal(t, []int{sure, possible}, []int{256, 44})
}
