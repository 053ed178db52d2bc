package principal_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestFaultSaysHowToMendAMember(t *testing.T) {
	const (
		iam     = "principalSet://iam.googleapis.com/"
		subject = "principal://" + staff + "/subject/"
		account = "ci@app.iam.gserviceaccount.com"
	)
	for want, members := range map[string][]string{
		"": {
			"user:!a~@é.com", "user:a@b", "user:a,b@c", "user:a/users/b@c", "user:a:b@c", "user:projects@c", "domain:example.com", "robot:R2", "robot:", "a@b:c",
			"iamMember:user:a@b", "projectOwner:domain:app", subject + "Ana Lima", subject + "a\u00a0b", "principalSet://goog/public:all",
			"serviceAccount:" + account, "deleted:user:" + account, "domain:app.gserviceaccount.com", "user:a@gserviceaccount.com",
			"serviceAccount:app.svc.id.goog[ns/a]", "serviceAccount:app.hub.id.goog[ns/a]", "user:a@app.id.goog",
			"group:app.svc.id.goog:/allAuthenticatedUsers/", "group:app.hub.id.goog:/allAuthenticatedUsers/",
			iam + "projects/1/a", iam + "locations/global/a", iam + "folders/1/a", iam + "organizations/1/a",
			"principalHierarchy://iam.googleapis.com/a", "deleted:" + iam + "a", "iamMember://iam.googleapis.com/a",
			"principal://iam.googleapis.com.example/a", "principal://example.com//iam.googleapis.com/a",
		},
		"it holds a space or an invisible character; remove that": {
			" user:a@b", "user: a@b", "user:a b@c", "user:a@b\x7f", "user:a\x1f@b", "user:a\u200b@b", "user:a\ufffd@b", "user:a\xff@b", "user:a\u00a0@b",
			subject + "Ana ", subject + "Ana\tLima", subject + "Ana\u00a0",
		},
		"it has two types, user: and group:; keep one":                                 {"user:group:a@b", "deleted:user:group:a@b"},
		"it has two types, domain: and domain:; keep one":                              {"domain:domain:example.com"},
		"it has two types, principal: and user:; keep one":                             {"principal:user:a@b"},
		"a domain name must follow domain:":                                            {"domain:", "domain:a@b", "domain:example.com/a", "deleted:domain:"},
		"write it as principal://HOST/PATH":                                            {"principal:", "principal:/host/a", "principal://host"},
		"write it as principalSet://HOST/PATH":                                         {"principalSet:host/a"},
		"an ID must follow projectOwner:":                                              {"projectOwner:"},
		"an ID must follow iamMember:":                                                 {"iamMember:"},
		"its type is misspelt; write user":                                             {"usr:a@b", "deleted:User:a@b"},
		"its type is misspelt; write deleted":                                          {"Deleted:user:a@b"},
		"one email address must follow user:":                                          {"user:", "user:group", "user:@b", "user:a@", "user:a@b@c", "user:a@b,c", "user:a@b;c", "user:app.svc.id.goog[ns/a]"},
		"one email address must follow group:":                                         {"group:app.svc.id.goog[ns/a]", "group:app.svc.id.goog:/allAuthenticatedUsers/a", "group:@b.svc.id.goog:/allAuthenticatedUsers/", "group:a/b.svc.id.goog:/allAuthenticatedUsers/"},
		"one email address must follow serviceAccount:":                                {"serviceAccount:app.svc.id.goog:/allAuthenticatedUsers/", "serviceAccount:app.svc.id.goog[ns/a]b", "serviceAccount:[app.svc.id.goog[ns/a]", "serviceAccount:app.x.id.goog[ns/a]"},
		"write it as TYPE:ID, such as user:, group: or serviceAccount: and an address": {"", "ana", "a@b", "user@", "user", ":a", "allUsers:a", "deleted:"},
		"a resource name stands where the email address belongs; keep only the address": {
			"serviceAccount:projects/-/serviceAccounts/" + account, "group:groups/a@b", "group:groups/1", "user:users/1", "user://host/a@b",
			"user:users/" + account, // The form is judged before the kind of account.
		},
		"the address is a service account's; write serviceAccount: in place of user:":  {"user:" + account, "user:a@.GServiceAccount.com"},
		"the address is a service account's; write serviceAccount: in place of group:": {"group:" + account},
		"name the pool as projects/NUMBER/locations/global/workloadIdentityPools/POOL or locations/global/workforcePools/POOL, " +
			"and follow it with a subject, a group, an attribute or *": {
			iam + "ci/*", "principal://iam.googleapis.com/ci/subject/a", iam + "projects/1/workloadIdentityPools/ci/*", iam + "projects/1/workloadIdentityPools",
			"principal://iam.googleapis.com/principalHierarchy", "principalSet://" + staff,
		},
	} {
		for _, member := range members {
			if got := principal.Fault(member); got != want {
				t.Errorf("Fault(%q) = %q, want %q", member, got, want)
			}
		}
	}
}

func TestEveryTypeIsKnownAndIsOfferedForItsMisspelling(t *testing.T) {
	for rest, types := range map[string]string{
		":a@b":      "user group serviceAccount",
		":b":        "domain projectOwner projectEditor projectViewer iamMember",
		"://host/a": "principal principalSet principalHierarchy",
		"":          "allUsers allAuthenticatedUsers projectOwners projectWriters projectReaders",
	} {
		for typ := range strings.FieldsSeq(types) {
			testutil.Equal(t, principal.Split(typ+rest).Type, typ)
			testutil.Equal(t, principal.Fault(typ+rest), "")
			testutil.Equal(t, principal.Fault(strings.ToUpper(typ)+rest), "its type is misspelt; write "+typ)
		}
	}
}
