package iampolicy_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/iampolicy"
)

func ExampleParse() {
	policy, err := iampolicy.Parse([]byte("bindings: [{role: roles/browser, members: [user:ana@example.com, group:ops@example.com]}]"))
	if err != nil {
		log.Fatal(err)
	}
	for _, grant := range policy.Grants() {
		fmt.Println(grant.Role, grant.Member.Type(), grant.Member.ID())
	}
	// Output:
	// roles/browser group ops@example.com
	// roles/browser user ana@example.com
}

func ExamplePolicy_Grant() {
	var policy iampolicy.Policy
	low := iampolicy.Condition{Title: "low ports", Expression: "destination.port < 1024"}
	edited := policy.Grant("roles/iap.tunnelResourceAccessor", low, iampolicy.MustParseMember("user:ana@example.com"))
	fmt.Println(policy.Diff(edited))
	// Output:
	// + bindings["roles/iap.tunnelResourceAccessor" if "low ports": "destination.port < 1024"].members: "user:ana@example.com"
}

func ExampleMerge() {
	browsers := func(members ...string) iampolicy.Policy {
		return iampolicy.New(iampolicy.NewBinding("roles/browser", iampolicy.Condition{}, iampolicy.MembersOf(members...)...))
	}
	lastApplied := browsers("user:ana@example.com")
	desired := browsers("user:ben@example.com")
	live := browsers("user:ana@example.com", "group:other-team@example.com")

	merged, err := iampolicy.Merge(lastApplied, desired, live)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(merged.Members("roles/browser"))
	// Output: [group:other-team@example.com user:ben@example.com]
}
