package deny_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
)

func Example() {
	policy, err := deny.Parse([]byte(`
rules:
- description: No keys
  denyRule:
    deniedPrincipals: ["principalSet://goog/public:all"]
    deniedPermissions: [iam.googleapis.com/serviceAccountKeys.create]`))
	if err != nil {
		log.Fatal(err)
	}
	edited, err := policy.AddExceptions("No keys", "principalSet://goog/group/ops@example.com")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.Diff(edited))
	fmt.Println(policy.CompareAccess(edited))
	// Output:
	// + rules["No keys"].denyRule.exceptionPrincipals: "principalSet://goog/group/ops@example.com"
	// wider
	// + principalSet://goog/group/ops@example.com gains the use of iam.googleapis.com/serviceAccountKeys.create
}

func ExampleNewRule() {
	principal, err := deny.PrincipalOf(iampolicy.MustParseMember("group:interns@example.com"))
	if err != nil {
		log.Fatal(err)
	}
	permission, err := deny.PermissionOf("resourcemanager.projects.delete")
	if err != nil {
		log.Fatal(err)
	}
	policy := deny.New(deny.NewRule(deny.RuleFields{
		DeniedPrincipals:  []deny.Principal{principal},
		DeniedPermissions: []deny.Permission{permission},
	}))
	fmt.Println(deny.New().CompareAccess(policy))
	// Output:
	// narrower
	// - principalSet://goog/group/interns@example.com loses the use of cloudresourcemanager.googleapis.com/projects.delete
}
