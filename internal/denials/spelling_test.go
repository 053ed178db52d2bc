package denials_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// converted returns the result of a conversion, or "none" if it gives neither a text nor true.
func converted(text string, isConverted bool) string {
	if !isConverted {
		return "none" + text
	}
	return text
}

func TestWhatTheNameOfAPrincipalShows(t *testing.T) {
	const customers = "principalSet://goog/cloudIdentityCustomerId/"
	for _, c := range []struct {
		text, member             string
		isKnown, isGroupOrDomain bool
	}{
		{denials.Everyone, "allUsers", true, false},
		{principals["Ana"], "user:Ana@example.com", true, false},
		{principals["robot"], "serviceAccount:robot@p.iam.gserviceaccount.com", true, false},
		{principals["ops"], "group:ops@example.com", true, true},
		{principals["gone"], "deleted:group:gone@example.com?uid=1", true, false},
		{principals["team"], principals["team"], true, false},
		{"deleted:" + principals["sam"], "deleted:" + principals["sam"], true, false},
		{principals["accounts"], principals["accounts"], true, false},
		{principals["agents"], "none", true, false},
		{customers + "C01", "none", true, true},
		{customers, "none", false, true},
		{accounts + "User", "none", false, false},
		{accounts + "MyServiceAccount", "none", false, false},
		{"principalSet://example.com/type/ServiceAccount", "none", false, false},
		{"principalSet://goog/group/ops", "none", false, false},
		{"ana@example.com", "none", false, false},
		{"x" + principals["customer"], "none", false, false},
		{"x" + principals["agents"], "none", false, false},
		{principals["agents"] + "s", "none", false, false},
		{"e" + principals["sam"], "none", false, false},
		{"group:ops@example.com", "none", false, false},
		{"", "none", false, false},
	} {
		got := []any{c.text, converted(denials.MemberOf(c.text)), denials.IsKnownPrincipal(c.text), denials.IsGroupOrDomain(c.text)}
		testutil.Equal(t, got, []any{c.text, c.member, c.isKnown, c.isGroupOrDomain})
		if c.member != "none" {
			testutil.Equal(t, converted(denials.PrincipalOf(c.member)), c.text)
		}
	}
	for _, member := range []string{"", "user:ana", "allAuthenticatedUsers", "domain:a@example.com", principals["agents"]} {
		testutil.Equal(t, converted(denials.PrincipalOf(member)), "none")
	}
}

func TestOnlyTheAddressOfAPrincipalLosesItsCapitals(t *testing.T) {
	for text, want := range map[string]string{
		principals["Ana"]: principals["ana"],
		principals["Ops"]: principals["ops"],
		strings.Replace(principals["robot"], "robot", "Robot", 1): principals["robot"],
		principals["sam"] + "S":                                   principals["sam"] + "S",
		principals["customer"]:                                    principals["customer"],
		principals["agents"]:                                      principals["agents"],
	} {
		testutil.Equal(t, denials.PrincipalKey(text), want)
	}
}

func TestWhatTheNameOfAPermissionShows(t *testing.T) {
	for want, texts := range map[string][]string{
		"permission listed":       {"iam.googleapis.com/roles.get", "iam.googleapis.com/azAZ09_.azAZ09_"},
		"permission group listed": {"iam.googleapis.com/roles.*", "iap.googleapis.com/*.*"},
		"permission group":        {"iam.googleapis.com/*.*", "iap.googleapis.com/*.get", "new.googleapis.com/a.*"},
		"permission":              {"new.googleapis.com/a.get", "IAM.googleapis.com/roles.get", "iam.example.com/roles.get", "iam.googleapis.com.evil/roles.get"},
		"": {
			"", "iam.googleapis.com", "iam/roles.get", "iam.roles.get", "*.googleapis.com/roles.get", " iam.googleapis.com/roles.get",
			"iam.googleapis.com/roles", "iam.googleapis.com/.get", "iam.googleapis.com/roles.", "iam.googleapis.com/roles.get*",
			"iam.googleapis.com/roles.get.all", "iam.googleapis.com/a-b.get",
			// These characters stand next to the letters and digits.
			"a.b/c./", "a.b/c.:", "a.b/c.@", "a.b/c.[", "a.b/c.`", "a.b/c.{",
		},
	} {
		for _, text := range texts {
			got := []bool{denials.IsPermission(text), denials.IsGroup(text), denials.MayBeListed(text)}
			if wanted := []bool{want != "", strings.Contains(want, "group"), strings.Contains(want, "listed")}; !slices.Equal(got, wanted) {
				t.Errorf("%q: got %v, want %v", text, got, wanted)
			}
		}
	}
}

func TestIrregularPermissionsConvertBothWaysAndTheirNeighboursAsUsual(t *testing.T) {
	spellings := map[string]string{
		"resourcemanager.folders.move":                          "cloudresourcemanager/folders.move",
		"bigquery.connections.use":                              "bigqueryconnection/connections.use",
		"bigquery.connectionsLog.get":                           "bigquery/connectionsLog.get",
		"bigquery.myconnections.get":                            "bigquery/myconnections.get",
		"bigquery.dataPolicies.get":                             "bigquerydatapolicy/dataPolicies.get",
		"bigquery.transfers.get":                                "bigquerydatatransfer/transfers.get",
		"connectors.connections.get":                            "connectors/connections.get",
		"serviceusage.apiKeys.revert":                           "apikeys/apiKeys.revert",
		"serviceusage.services.use":                             "serviceusage/services.use",
		"apikeys.keys.create":                                   "apikeys/keys.create",
		"lookerstudio.pro.manage":                               "datastudio/pro.manage",
		"datastudio.reports.get":                                "datastudio/reports.get",
		"iam.workloadIdentityPools.createPolicyBinding":         "iam/workloadIdentityPools.createPolicyBinding",
		"iam.googleapis.com/workforcePools.createPolicyBinding": "iam/workforcePools.createPolicyBinding",
		"iap.oauthClients.get":                                  "iap/oauthClients.get",
	}
	for resource := range strings.FieldsSeq(`oauthClientCredentials oauthClients workforcePools workforcePoolSubjects
		workforcePoolProviders workforcePoolProviderKeys workforcePoolProviderScimGroups workforcePoolProviderScimUsers
		workloadIdentityPools workloadIdentityPoolNamespaces workloadIdentityPoolManagedIdentities
		workloadIdentityPoolProviders workloadIdentityPoolProviderKeys workspacePools`) {
		spellings["iam.googleapis.com/"+resource+".get"] = "iam/" + resource + ".get"
	}
	for inRole, permission := range spellings {
		permission = deny("", permission).Permissions[0]
		testutil.Equal(t, converted(denials.PermissionOf(inRole)), permission)
		testutil.Equal(t, converted(denials.InRoles(permission)), inRole)
	}
	for _, text := range []string{"", "iam.googleapis.com/", "iam.roles.*", "iam.googleapis.com/roles.*", "new.a.get", "new.googleapis.com/a.get"} {
		testutil.Equal(t, converted(denials.PermissionOf(text))+" "+converted(denials.InRoles(text)), "none none")
	}
}

func TestOnlyTheDocumentedResourcesOfReservationsAreBigQuerys(t *testing.T) {
	for _, resource := range []string{"bireservations", "capacityCommitments", "reservationAssignments", "reservations"} {
		testutil.Equal(t, converted(denials.InRoles("bigqueryreservation.googleapis.com/"+resource+".get")), "bigquery."+resource+".get")
		testutil.Equal(t, converted(denials.InRoles("compute.googleapis.com/"+resource+".get")), "compute."+resource+".get")
	}
	testutil.Equal(t, converted(denials.InRoles("bigqueryreservation.googleapis.com/tables.get")), "none")
}
