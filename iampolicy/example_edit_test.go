package iampolicy_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// The example of the package grants a role to two people, of whom one has it already.
func Example() {
	policy, err := iampolicy.Parse([]byte(`
bindings:
- role: roles/logging.viewer
  members: [user:Ana@example.com]`))
	if err != nil {
		log.Fatal(err)
	}
	ana := iampolicy.MustParseMember("user:ana@example.com")
	ben := iampolicy.MustParseMember("user:ben@example.com")

	edited := policy.Grant("roles/logging.viewer", iampolicy.Condition{}, ana, ben)
	fmt.Println(policy.Diff(edited))
	fmt.Println("findings:", len(edited.Check()))
	// Output:
	// + bindings["roles/logging.viewer"].members: "user:ben@example.com"
	// findings: 0
}

func ExampleBuilder() {
	var policy iampolicy.Policy
	builder := policy.Builder()
	for _, team := range []string{"data", "ops", "web"} {
		group := iampolicy.MustParseMember("group:" + team + "@example.com")
		builder.Grant("roles/browser", iampolicy.Condition{}, group)
	}
	fmt.Println(builder.Build().Members("roles/browser"))
	// Output: [group:data@example.com group:ops@example.com group:web@example.com]
}

func ExampleBinding_WithRole() {
	policy, err := iampolicy.Parse([]byte("bindings: [{role: roles/viewer, members: [user:ana@example.com], id: b1}]"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.Bindings()[0].WithRole("roles/browser"))
	// Output: {"id":"b1","members":["user:ana@example.com"],"role":"roles/browser"}
}
