package equivtest

import (
	"strings"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
)

// DenyPolicies generates the deny policies of [Documents].
func DenyPolicies() *rapid.Generator[deny.Policy] { return parsed(equivalence.DenyPolicy, deny.Parse) }

var (
	denyPrincipals = []string{
		"principal://goog/subject/ana@example.com", "principal://goog/subject/Ana@Example.com", "principal://goog/subject/zoë@example.com",
		"principalSet://goog/group/ana@example.com", "principalSet://goog/group/ops@example.com",
		"principal://iam.googleapis.com/projects/-/serviceAccounts/loader@example-app.iam.gserviceaccount.com",
		"principalSet://goog/cloudIdentityCustomerId/C01Abc35", "principalSet://iam.googleapis.com/locations/global/workforcePools/staff/*",
		"deleted:principal://goog/subject/ana@example.com?uid=123",
	}
	denyPermissions = []string{
		"iam.googleapis.com/roles.create", "iam.googleapis.com/roles.delete", "iam.googleapis.com/roles.*",
		"cloudresourcemanager.googleapis.com/projects.delete", "pubsub.googleapis.com/*.*", "pubsub.googleapis.com/topics.publish",
		"datamigration.googleapis.com/connectionProfiles.*", "datamigration.googleapis.com/connectionprofiles.*",
	}
)

func (d drawer) denyPolicy() object {
	policy := object{"kind": "DenyPolicy", "rules": d.some(0, 4, d.denyRule)}
	d.sometimes(2, policy, "name", func() any {
		return "policies/cloudresourcemanager.googleapis.com%2F" + d.pick("projects%2F111", "projects%2Fexample-app", "organizations%2F1") + "/denypolicies/guard"
	})
	d.sometimesOf(2, policy, "etag", "MTc3NDU4", "MTgyMzk3")
	d.sometimesOf(2, policy, "displayName", "Guard rails", "café <&>")
	d.sometimes(4, policy, "annotations", func() any { return object{"team": d.pick("security", "")} })
	d.sometimesOf(12, policy, "managingAuthority", "example-authority")
	d.sometimesOf(12, policy, "deleteTime", "2031-01-01T00:00:00Z")
	return d.withFuture(policy)
}

func (d drawer) denyRule() any {
	body := object{
		"deniedPrincipals":  d.picks(1, 3, append([]string{"principalSet://goog/public:all"}, denyPrincipals...)...),
		"deniedPermissions": d.picks(1, 3, denyPermissions...),
	}
	d.sometimes(2, body, "exceptionPrincipals", func() any { return d.picks(1, 2, denyPrincipals...) })
	d.sometimes(3, body, "exceptionPermissions", func() any { return d.picks(1, 2, denyPermissions...) })
	d.sometimes(2, body, "denialCondition", func() any { return d.condition(d.tagExpression()) })
	rule := object{"denyRule": d.withFuture(body)}
	d.sometimesOf(2, rule, "description", "No new roles", "no new roles", "line\nbreak")
	return d.withFuture(rule)
}

func (d drawer) condition(expression string) object {
	condition := object{"title": d.pick("audit", "Audit", "line\nbreak"), "expression": expression}
	d.sometimesOf(3, condition, "description", "yes", "café <&>")
	d.sometimesOf(6, condition, "location", "policy.yaml:12")
	return d.withFuture(condition)
}

func (d drawer) tagExpression() string {
	var operands []string
	for range d.between(1, 2) {
		operands = append(operands, d.pick(
			`resource.matchTag("111/env", "prod")`,
			`!resource.matchTag("111/env", "test")`,
			`resource.hasTagKey("111/env")`,
			`resource.matchTagId("tagKeys/1", "tagValues/2")`))
	}
	return strings.Join(operands, d.pick(" && ", " || "))
}
