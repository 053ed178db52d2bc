package perimeter_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

const analytics = `
status:
  resources: [projects/111]
  restrictedServices: [bigquery.googleapis.com]
  ingressPolicies:
  - title: analysts
    ingressFrom:
      identities: [user:ana@example.com]
      sources: [{accessLevel: "*"}]
    ingressTo:
      resources: ["*"]
      operations: [{serviceName: "*"}]`

func ExamplePerimeter_CompareAccess() {
	old, err := perimeter.Parse([]byte(analytics))
	if err != nil {
		log.Fatal(err)
	}
	access := old.CompareAccess(old.AddResources(perimeter.Enforced, "projects/222"))
	fmt.Println(access.Relation(), access.IsSafe())
	fmt.Println(access.Gained()[0].Summary)
	// Output:
	// mixed false
	// anyone gains ingress from projects/222 to projects/111 for any method of bigquery.googleapis.com, beyond what a rule or level allowed (a change of resources)
}

func ExamplePerimeter_CompareDryRun() {
	p, err := perimeter.Parse([]byte(analytics))
	if err != nil {
		log.Fatal(err)
	}
	p = p.AddRestrictedServices(perimeter.DryRun, "pubsub.googleapis.com")
	fmt.Println(p.CompareDryRun())
	// Output:
	// narrower
	// - anyone loses ingress from any source outside to projects/111 for any method of pubsub.googleapis.com, except what a rule or level allows (a change of restricted services)
	// - anyone loses egress from projects/111 to any project outside for any method of pubsub.googleapis.com (a change of restricted services)
}

func ExamplePerimeter_Evaluate() {
	p, err := perimeter.Parse([]byte(analytics))
	if err != nil {
		log.Fatal(err)
	}
	decision := p.Evaluate(perimeter.Request{
		Identity: iampolicy.MustParseMember("user:ben@example.com"),
		Source:   perimeter.Place{Name: perimeter.Internet},
		Target:   perimeter.Place{Name: "projects/111"},
		Service:  "bigquery.googleapis.com",
	})
	fmt.Println(decision)
	fmt.Println(decision.Verdict == gcpcanon.Yes, decision.Path)
	// Output:
	// no: nothing allows this ingress; the nearest is the ingress rule "analysts", which does not admit the identity user:ben@example.com
	// false status.ingressPolicies["analysts"]
}
