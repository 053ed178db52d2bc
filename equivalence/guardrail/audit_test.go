package guardrail_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/guardrail"
	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestNoAuditPassesWhileAForbiddenRequestGetsThrough(t *testing.T) {
	opts := modelOptions()
	passing := 0
	rapid.Check(t, func(t *rapid.T) {
		rule, g := drawRule(t)
		bindings := bindingLists.Draw(t, "bindings")
		report := testutil.Must(g.Audit(t.Context(), exportOf(t, bindings), opts...))
		if report.Passes() && letsForbiddenThrough(rule, nil, bindings) {
			t.Fatalf("a forbidden request gets through:\n%s", report)
		}
		if report.Passes() {
			passing++
		}
	})
	testutil.Equal(t, passing > 0, true)
}

func organization(bindings ...object) object {
	return object{
		"name": "//cloudresourcemanager.googleapis.com/organizations/1", "asset_type": "cloudresourcemanager.googleapis.com/Organization",
		"iam_policy": object{"version": 3, "bindings": append(bindings, object{"role": "roles/browser", "members": []string{ana}})},
	}
}

func asset(name, assetType, key string, content object) object {
	if key == "resource" {
		content = object{"data": content}
	}
	return object{"name": name, "asset_type": assetType, key: content, "ancestors": []string{"organizations/1"}}
}

func bucket(key string, content object) object {
	return asset("//storage.googleapis.com/b", "storage.googleapis.com/Bucket", key, content)
}

func audit(t *testing.T, assets ...object) gcpcanon.Report {
	export := testutil.Must(inventory.Read(t.Context(), bytes.NewReader(encoded(assets))))
	return testutil.Must(guardrail.NothingPublic().Audit(t.Context(), export, gcpcanon.AsOf(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))))
}

func TestAnAuditFindsEveryWayToBePublic(t *testing.T) {
	const policies = "accessPolicies/1/"
	public := bucket("iam_policy", object{"bindings": []object{{"role": "roles/storage.objectViewer", "members": []string{"allUsers"}}}})
	firewall := func(source string) object {
		return asset("//compute.googleapis.com/projects/p/global/firewalls/f", "compute.googleapis.com/Firewall", "resource",
			object{"direction": "INGRESS", "sourceRanges": []string{source}, "allowed": []object{{"IPProtocol": "tcp"}}})
	}
	perimeter := func(from object) object {
		from["sources"] = []object{{"accessLevel": "*"}}
		return asset("//accesscontextmanager.googleapis.com/"+policies+"servicePerimeters/p", "accesscontextmanager.googleapis.com/ServicePerimeter", "service_perimeter", object{
			"name": policies + "servicePerimeters/p", "status": object{
				"resources": []string{"projects/1"}, "restrictedServices": []string{"storage.googleapis.com"},
				"ingressPolicies": []object{{"ingressFrom": from, "ingressTo": object{"resources": []string{"*"}, "operations": []object{{"serviceName": "*"}}}}},
			},
		})
	}
	level := func(block string) object {
		return asset("//accesscontextmanager.googleapis.com/"+policies+"accessLevels/l", "accesscontextmanager.googleapis.com/AccessLevel", "access_level",
			object{"name": policies + "accessLevels/l", "basic": object{"conditions": []object{{"ipSubnetworks": []string{block}}}}})
	}
	until := func(year int) object {
		return object{"role": "roles/browser", "members": []string{"allUsers"}, "condition": object{"title": "t", "expression": fmt.Sprintf(`request.time < timestamp("%d-01-01T00:00:00Z")`, year)}}
	}
	for name, c := range map[string]struct {
		assets []object
		passes bool
	}{
		"a grant":            {[]object{organization(), public}, false},
		"that is prevented":  {[]object{organization(), public, bucket("resource", object{"iamConfiguration": object{"publicAccessPrevention": "enforced"}})}, true},
		"that still applies": {[]object{organization(until(2031))}, false},
		"that has expired":   {[]object{organization(until(2029))}, true},
		"an ACL":             {[]object{organization(), bucket("resource", object{"acl": []object{{"entity": "allUsers", "role": "READER"}}})}, false},
		"an invoker check": {[]object{organization(), asset("//run.googleapis.com/projects/p/locations/l/services/s", "run.googleapis.com/Service", "resource",
			object{"name": "projects/p/locations/l/services/s", "invokerIamDisabled": true, "template": object{}})}, false},
		"a firewall":                  {[]object{organization(), firewall("0.0.0.0/0")}, false},
		"a private one":               {[]object{organization(), firewall("10.0.0.0/8")}, true},
		"an identity type":            {[]object{organization(), perimeter(object{"identityType": "ANY_IDENTITY"})}, false},
		"an identity":                 {[]object{organization(), perimeter(object{"identities": []string{eve}})}, true},
		"a level":                     {[]object{organization(), level("0.0.0.0/0")}, false},
		"a narrow one":                {[]object{organization(), level("192.0.2.0/24")}, true},
		"an unknown type":             {[]object{organization(), asset("//new.googleapis.com/w", "new.googleapis.com/Widget", "resource", object{"mode": "A"})}, false},
		"a policy's unknown field":    {[]object{organization(), bucket("iam_policy", object{"version": 3, "etag": "BwY=", "bindings": []object{}, "mode": "A"})}, false},
		"a condition's unknown field": {[]object{organization(object{"role": "roles/browser", "members": []string{ana}, "condition": object{"expression": "true", "mode": "A"}})}, false},
		"no policy in the file":       {[]object{firewall("10.0.0.0/8")}, false},
	} {
		if report := audit(t, c.assets...); report.Passes() != c.passes {
			t.Errorf("%s: want passing to be %t:\n%s", name, c.passes, report)
		}
	}
}

func TestAnAuditWarnsOfGrantsThatGiveNothing(t *testing.T) {
	report := audit(t, organization(), bucket("iam_policy", object{"version": 3, "bindings": []object{
		{"role": "roles/browser", "members": []string{"deleted:user:ben@example.com?uid=1", ana, eve}},
		{"role": "roles/owner", "members": []string{eve}, "condition": object{"title": "t", "expression": `request.time < timestamp("2020-01-01T00:00:00Z")`}},
	}}))
	testutil.Equal(t, report.Passes(), true)
	testutil.Equal(t, findingsOf(report), nil)
	testutil.Equal(t, codesOf(report), []gcpcanon.Code{gcpcanon.CodeDeletedMember, gcpcanon.CodeAlreadyInherited, gcpcanon.CodeConditionExpired})
}

func TestAViewIsAuditedByItsReadersAndNotByItsQuery(t *testing.T) {
	const datasets = "//bigquery.googleapis.com/projects/shop/datasets/"
	dataset := func(id string, entry object) object {
		return asset(datasets+id, "bigquery.googleapis.com/Dataset", "resource", object{"access": []object{entry}})
	}
	project := asset("//cloudresourcemanager.googleapis.com/projects/111", "cloudresourcemanager.googleapis.com/Project", "resource", object{"projectId": "shop", "projectNumber": "111"})
	raw := dataset("raw", object{"view": object{"projectId": "shop", "datasetId": "open", "tableId": "v"}})
	view := asset(datasets+"open/tables/v", "bigquery.googleapis.com/Table", "resource", object{"view": object{"query": "select 1"}})
	testutil.Equal(t, audit(t, organization(), project, raw, view, dataset("open", object{"role": "READER", "iamMember": ana})).Passes(), true)

	var exposed []gcpcanon.Resource
	for _, gain := range audit(t, organization(), project, raw, view, dataset("open", object{"role": "READER", "iamMember": "allUsers"})).Access().Gains() {
		exposed = append(exposed, gain.Resource)
	}
	testutil.Equal(t, exposed, []gcpcanon.Resource{datasets + "open", datasets + "raw"})
}
