package perimeter_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func ExamplePerimeter_EnsureRule() {
	live, err := perimeter.Parse([]byte(`
status:
  egressPolicies:
  - egressFrom: {identities: [user:ben@example.com, user:Ana@example.com]}
    egressTo: {resources: [projects/222], roles: [roles/browser]}`))
	if err != nil {
		log.Fatal(err)
	}
	rule := perimeter.NewEgressRule(perimeter.EgressFields{
		From: perimeter.EgressFrom{Identities: iampolicy.MembersOf("user:ana@example.com", "user:ben@example.com")},
		To:   perimeter.EgressTo{Resources: []string{"projects/222"}, Roles: []iampolicy.Role{"roles/browser"}},
	})
	ensured, err := live.EnsureRule(perimeter.Enforced, rule)
	fmt.Println(ensured.Config(perimeter.Enforced).EgressRules().Len(), err)
	// Output: 1 <nil>
}

func ExamplePlanUpdate() {
	live := perimeter.New(perimeter.Fields{Name: "accessPolicies/1/servicePerimeters/p"}).WithEtag("0a1b")
	patch, err := perimeter.PlanUpdate(live, live.AddRestrictedServices(perimeter.Enforced, "storage.googleapis.com"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(patch.UpdateMask())
	fmt.Println(string(patch.Body))
	// Output:
	// status.restrictedServices,etag
	// {"name":"accessPolicies/1/servicePerimeters/p","status":{"restrictedServices":["storage.googleapis.com"]},"etag":"0a1b"}
}

func ExampleParseRules() {
	rules, err := perimeter.ParseRules[perimeter.IngressRule]([]byte(`
- title: console
  ingressFrom: {identityType: ANY_USER_ACCOUNT, sources: [{accessLevel: accessPolicies/1/accessLevels/office}]}
  ingressTo: {resources: [projects/111], roles: [roles/bigquery.user]}`))
	if err != nil {
		log.Fatal(err)
	}
	rule, found := rules.Find(perimeter.ByTitle(perimeter.Ingress, "console"))
	fmt.Println(found, rule.Fields().From.IdentityType)
	// Output: true ANY_USER_ACCOUNT
}
