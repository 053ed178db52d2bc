package tfplan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
	"github.com/gcpcanon/gcpcanon/equivalence/tfplan"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	robotAddress = "robot@shop.iam.gserviceaccount.com"
	robot        = "serviceAccount:" + robotAddress
	robotDenied  = "principal://iam.googleapis.com/projects/-/serviceAccounts/" + robotAddress
)

func inShop(name, assetType string, pairs ...any) object {
	return with(object{"name": name, "asset_type": assetType, "ancestors": list{"projects/111", "folders/10", "organizations/1"}}, pairs...)
}

func livePolicy(role string, members ...any) object {
	return object{"bindings": list{object{"role": role, "members": members}}}
}

func ofAccessPolicy(key string, document object) object {
	return object{"name": placeNames[atOrg], "asset_type": "cloudresourcemanager.googleapis.com/Organization", "ancestors": list{"organizations/1"}, key: document}
}

// liveShop returns an export in which Ana holds a role on folders/10 and Ben holds it on the project.
func liveShop(t *testing.T, more ...object) gcpcanon.Option {
	o := organization{folder: atFolder10, custom: pair{true, false}}
	o.holders[atFolder10][0], o.holders[atProject][0] = pair{true, false}, pair{false, true}
	return inventory.WithExport(exportOf(t, append(o.assets(), more...)...))
}

func robotAccount(id any) object {
	return object{"project": "shop", "account_id": "robot", "email": robotAddress, "unique_id": id}
}

func TestPlansOnAnExport(t *testing.T) {
	small := func(value object) object { return with(value, "role", "roles/small") }
	const projectMember, projectBinding = "google_project_iam_member.m", "google_project_iam_binding.b"
	const disagrees, unseen = gcpcanon.CodeExportDisagrees, gcpcanon.CodeOverwritesUnseen

	liveRule := object{"ingressFrom": object{"identities": list{ana}, "sources": list{object{"accessLevel": "*"}}},
		"ingressTo": object{"resources": list{"*"}, "operations": list{object{"serviceName": "storage.googleapis.com", "methodSelectors": list{object{"method": "*"}}}}}}
	liveVault := func(pairs ...any) []object {
		status := with(object{"resources": list{one}, "restrictedServices": list{"storage.googleapis.com"}}, pairs...)
		return []object{ofAccessPolicy("service_perimeter", object{"name": vault, "title": "vault", "status": status})}
	}
	liveOffice := ofAccessPolicy("access_level", object{"name": office, "title": "office",
		"basic": object{"combiningFunction": "OR", "conditions": list{object{"members": list{ana}}}}})
	account := []object{
		inShop("//iam.googleapis.com/projects/shop/serviceAccounts/7", "iam.googleapis.com/ServiceAccount",
			"iam_policy", livePolicy("roles/small", "user:zoe@example.com"), "resource", object{"data": object{"email": robotAddress, "uniqueId": "7"}}),
		inShop("//storage.googleapis.com/ledger", "storage.googleapis.com/Bucket", "iam_policy", livePolicy("roles/large", robot)),
	}
	onAccount := func(role, who string) resource {
		return create("google_service_account_iam_member.m", object{"service_account_id": "projects/shop/serviceAccounts/" + robotAddress, "role": role, "member": who})
	}
	sales := []object{inShop("//bigquery.googleapis.com/projects/shop/datasets/sales", "bigquery.googleapis.com/Dataset", "resource", object{"data": object{
		"access": list{object{"role": "READER", "userByEmail": "ben@example.com"}, object{"role": "OWNER", "specialGroup": "projectOwners"}}}})}
	salesValue := object{"project": "shop", "dataset_id": "sales"}
	authorizing := []object{with(sales[0], "resource", object{"data": object{"access": list{
		object{"view": object{"projectId": "shop", "datasetId": "reports", "tableId": "totals"}}}}})}
	newQuery := func(id string) resource {
		view := object{"project": "shop", "dataset_id": "reports", "table_id": id, "view": list{object{"query": "SELECT 1"}}}
		return update("google_bigquery_table.v", view, with(view, "view", list{object{"query": "SELECT 2"}}))
	}
	constraint := []object{{"name": placeNames[atFolder10], "asset_type": "cloudresourcemanager.googleapis.com/Folder", "ancestors": list{"folders/10", "organizations/1"},
		"org_policy": list{object{"constraint": "constraints/iam.disableServiceAccountKeyCreation", "boolean_policy": object{"enforced": true}}}}}
	move := update("google_project.shop", projectValue(atFolder10), projectValue(atFolder20))
	elsewhere := object{"project": "other", "role_id": "r", "permissions": list{"a.b.c"}}

	for _, c := range []struct {
		name, want string
		assets     []object
		resources  []resource
		warning    gcpcanon.Code
		// gain and loss each name one that the report must have, as "WHO ROLE".
		gain, loss string
	}{
		{name: "an inherited grant", want: "same", resources: []resource{create(projectMember, small(member(ana)))}},
		{name: "a binding removes a live member", want: "loss", loss: ben + " roles/small", resources: []resource{create(projectBinding, small(binding(ana)))}},
		{name: "a binding under a condition removes nobody", want: "same", resources: []resource{create(projectBinding, with(small(binding(ana)), "condition", until(2040)))}},
		{name: "a binding with unknown members", want: "doubt", warning: unseen, resources: []resource{create(projectBinding, small(binding(unknown)))}},
		{name: "a revocation", want: "loss", loss: ben + " roles/small", resources: []resource{create("google_project_iam_member_remove.r", small(member(ben)))}},
		{name: "a resource that the export lacks", want: "gain", warning: unseen, resources: []resource{create(projectBinding, with(small(binding(ana)), "project", "other"))}},
		{name: "the state knows that a member is gone", want: "gain", gain: ben + " roles/small", warning: disagrees,
			resources: []resource{update(projectBinding, small(binding()), small(binding(ben)))}},
		{name: "each has a grant that the other denies", want: "gain", gain: ben + " roles/small", warning: disagrees, resources: []resource{
			keep(projectBinding, small(binding())), keep("google_folder_iam_member.m", object{"folder": "10", "role": "roles/small", "member": ben}),
			create("google_pubsub_topic_iam_member.m", with(small(member(ben)), "topic", "orders"))}},
		{name: "a move", want: "loss", loss: ana + " roles/small", resources: []resource{move}},
		{name: "a move from under a constraint", want: "doubt", assets: constraint, resources: []resource{move}},
		{name: "a move to a folder that the export lacks", want: "doubt", resources: []resource{
			keep("google_folder.f", object{"name": "folders/30", "parent": "organizations/1"}), update("google_project.shop", projectValue(atFolder10), projectValue(3))}},
		{name: "a role that nobody holds grows", want: "same",
			resources: []resource{update("google_organization_iam_custom_role.c", customValue(pair{true, false}), customValue(pair{true, true}))}},
		{name: "a role outside the export grows", want: "gain",
			resources: []resource{update("google_project_iam_custom_role.r", elsewhere, with(elsewhere, "permissions", list{"a.b.c", "a.b.d"}))}},
		{name: "an account that the export names by its ID", want: "same", assets: account, resources: []resource{onAccount("roles/small", "user:zoe@example.com")}},
		{name: "what an account holds", want: "gain", gain: ana + " roles/large", assets: account, resources: []resource{onAccount("roles/iam.serviceAccountTokenCreator", ana)}},
		{name: "an account that is newer than the export", want: "gain", warning: disagrees, assets: account, resources: []resource{keep("google_service_account.a", robotAccount("8")),
			create("google_storage_bucket_iam_member.m", object{"bucket": "ledger", "role": "roles/large", "member": robot})}},
		{name: "a dataset's entry", want: "same", assets: sales,
			resources: []resource{create("google_bigquery_dataset_iam_member.m", with(salesValue, "role", "roles/bigquery.dataViewer", "member", ben))}},
		{name: "a dataset that agrees", want: "same", assets: sales, resources: []resource{keep("google_bigquery_dataset.d", with(salesValue, "access",
			list{object{"role": "roles/bigquery.dataViewer", "user_by_email": "ben@example.com"}, object{"role": "OWNER", "special_group": "projectOwners"}}))}},
		{name: "a view that the export authorizes", want: "doubt", assets: authorizing, resources: []resource{newQuery("totals")}},
		{name: "a view that it does not", want: "same", assets: authorizing, resources: []resource{newQuery("drafts")}},
		{name: "a rule that the live perimeter has", want: "same", assets: liveVault("ingressPolicies", list{liveRule}), resources: []resource{create(rule1, rulePart(ana))}},
		{name: "a rule that it lacks", want: "gain", assets: liveVault(), resources: []resource{create(rule1, rulePart(ana))}},
		{name: "a perimeter that agrees", want: "same", assets: liveVault("ingressPolicies", list{liveRule}), resources: []resource{keep(wholePerimeter, perimeterOf(list{one}, ingress(ana)))}},
		{name: "the export's perimeter is the stricter", want: "gain", warning: disagrees, assets: liveVault(),
			resources: []resource{update(wholePerimeter, perimeterOf(list{one}, ingress(ana, ben)), perimeterOf(list{one}, ingress(ana)))}},
		{name: "the state's perimeter is the stricter", want: "gain", warning: disagrees, assets: liveVault("ingressPolicies", list{liveRule}),
			resources: []resource{update(wholePerimeter, perimeterOf(list{one}), perimeterOf(list{one}, ingress(ana)))}},
		{name: "a live perimeter is deleted", want: "gain", assets: liveVault(), resources: []resource{destroy(wholePerimeter, perimeterOf(list{one}))}},
		{name: "a list of all perimeters leaves one out", want: "gain", warning: disagrees, assets: liveVault(), resources: []resource{update(allPerimeters,
			object{"parent": "accessPolicies/1", "service_perimeters": list{}},
			object{"parent": "accessPolicies/1", "service_perimeters": list{with(perimeterOf(list{two}), "name", vault+"2")}})}},
		{name: "a level with a live user", want: "gain", assets: append(liveVault("accessLevels", list{office}), liveOffice),
			resources: []resource{create(acm+"access_level_condition.c", object{"access_level": office, "members": list{ben}})}},
		{name: "someone leaves a group while the export denies one", want: "doubt", assets: []object{denyAsset(atOrg, "g", list{"principalSet://goog/group/temps@example.com"})},
			resources: []resource{destroy("google_cloud_identity_group_membership.m",
				object{"group": "groups/1", "preferred_member_key": list{object{"id": "ana@example.com"}}, "roles": list{object{"name": "MEMBER"}}})}},
	} {
		t.Run(c.name, func(t *testing.T) {
			export := liveShop(t, c.assets...)
			report := judge(t, planOf(c.resources...), export)
			has := func(deltas []gcpcanon.Delta, want string) bool {
				return want == "" || slices.ContainsFunc(deltas, func(d gcpcanon.Delta) bool { return fmt.Sprint(d.Who, " ", d.Role) == want })
			}
			var warning gcpcanon.Code
			for _, w := range report.Warnings() {
				if w.Finding.Code == disagrees || w.Finding.Code == unseen {
					warning = w.Finding.Code
				}
			}
			if verdictOf(report) != c.want || warning != c.warning || !has(report.Access().Gains(), c.gain) || !has(report.Access().Losses(), c.loss) {
				t.Errorf("want %s, the warning %q, the gain %q and the loss %q; got:\n%s", c.want, c.warning, c.gain, c.loss, report)
			}
			again := judge(t, planOf(c.resources...), export)
			if again.String() != report.String() {
				t.Errorf("the plan changed the export, which now gives:\n%s", again)
			}
		})
	}
}

func TestAnExportDoesNotExcuseWhatTerraformFoundToBeGone(t *testing.T) {
	value := with(member(ben), "role", "roles/small")
	plan := planOf(create("google_project_iam_member.m", value))
	if report := judge(t, plan, liveShop(t)); !report.IsSafe() {
		t.Errorf("a grant that is live is a gain:\n%s", report)
	}
	plan["resource_drift"] = planOf(destroy("google_project_iam_member.m", value))["resource_changes"]
	if report := judge(t, plan, liveShop(t)); verdictOf(report) != "gain" {
		t.Errorf("a grant that was revoked is no gain:\n%s", report)
	}
}

func TestSecretsStayWithheldOnAnExport(t *testing.T) {
	before := with(binding(sensitive{"user:hidden@example.com"}), "role", sensitive{"roles/small"})
	report := judge(t, planOf(update("google_project_iam_binding.b", before, with(before, "members", list{sensitive{"user:covert@example.com"}}))), liveShop(t))
	text := report.String() + string(encode(report))
	if report.IsSafe() || len(report.Warnings()) == 0 || strings.Contains(text, "hidden@") || strings.Contains(text, "covert@") || strings.Contains(text, "roles/small") {
		t.Errorf("want a gain and a warning without secrets; got:\n%s", text)
	}
}

func TestTheScopeOfAPlanAnswersFromTheExport(t *testing.T) {
	for folder, resources := range map[int][]resource{
		atFolder10: {create("google_project_iam_member.m", member(ana))},
		atFolder20: {update("google_project.shop", projectValue(atFolder10), projectValue(atFolder20))},
	} {
		scope := judge(t, planOf(resources...), liveShop(t)).Scope()
		holds := func(place int) gcpcanon.Verdict {
			return scope.Holds(gcpcanon.Resource(placeNames[place]), gcpcanon.Resource(placeNames[atTopic]))
		}
		_, number, isOurs := scope.Project("shop")
		_, _, isOtherOurs := scope.Project("other")
		if holds(folder) != gcpcanon.Yes || holds(atFolder10+atFolder20-folder) != gcpcanon.No || number != "111" || !isOurs || isOtherOurs {
			t.Errorf("in folder %d: holds %v, number %q, ours %v and %v", folder, holds(folder), number, isOurs, isOtherOurs)
		}
	}
}

func TestAnExportThatWasNotReadIsRefused(t *testing.T) {
	plan := testutil.Must(tfplan.Parse(encode(planOf(create("google_project_iam_member.m", member(ana))))))
	if _, err := plan.CompareAccess(t.Context(), inventory.WithExport(nil)); !errors.Is(err, gcpcanon.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestADenyRuleDoesNotApplyToAnAccountThatIsMadeAgain(t *testing.T) {
	grant := create("google_project_iam_member.m", with(member(robot), "role", "roles/small"))
	denying := func(who string) resource {
		return keep("google_iam_deny_policy.d", with(denyValue(atProject, list{who}), "parent", "cloudresourcemanager.googleapis.com%2Fprojects%2Fshop"))
	}
	stays, isRemade := keep("google_service_account.a", robotAccount("7")), replace("google_service_account.a", robotAccount("7"), robotAccount(unknown))
	for _, c := range []struct {
		account, rule resource
		gains         bool
	}{{stays, denying(robotDenied), false}, {isRemade, denying(robotDenied), true}, {isRemade, denying("principalSet://goog/public:all"), false}} {
		report := judge(t, planOf(c.account, c.rule, grant), withOrgRoles)
		if slices.ContainsFunc(report.Access().Gains(), func(d gcpcanon.Delta) bool { return d.Who == robot }) != c.gains {
			t.Errorf("want a gain: %v; got:\n%s", c.gains, report)
		}
	}
}

func TestADenyRuleDoesNotStopAChainThroughAnAccountThatIsMadeAgain(t *testing.T) {
	const other = "other@shop.iam.gserviceaccount.com"
	rule := object{"denied_principals": list{robotDenied}, "denied_permissions": list{"iam.googleapis.com/serviceAccountKeys.create"}}
	denying := keep("google_iam_deny_policy.d", object{
		"name": "d", "parent": "cloudresourcemanager.googleapis.com%2Fprojects%2Fshop", "rules": list{object{"deny_rule": list{rule}}},
	})
	keys := keep("google_project_iam_member.keys", with(member(robot), "role", "roles/iam.serviceAccountKeyAdmin"))
	grant := create("google_project_iam_member.m", member("serviceAccount:"+other))
	stays, isRemade := keep("google_service_account.a", robotAccount("7")), replace("google_service_account.a", robotAccount("7"), robotAccount(unknown))
	followsChain := func(account resource) bool {
		gains := judge(t, planOf(account, denying, keys, grant)).Access().Gains()
		return slices.ContainsFunc(gains, func(d gcpcanon.Delta) bool {
			return d.Who == robot && len(d.Chain) == 1 && d.Chain[0].To == "serviceAccount:"+other
		})
	}
	testutil.Equal(t, []bool{followsChain(stays), followsChain(isRemade)}, []bool{false, true})
}
