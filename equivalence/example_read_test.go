package equivalence_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// A policy is read out of a request, and written in both of its forms.
func Example_forms() {
	request := []byte(`
etag: BwY=
policy:
  bindings:
  - {role: roles/browser, members: [user:ben@example.com]}
  - {role: roles/browser, members: [user:Ana@example.com], condition: []}`)

	policy, err := iampolicy.Parse(request)
	if err != nil {
		log.Fatal(err)
	}
	wire, err := policy.MarshalJSON()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%s\n", wire, policy.Canonical())
	// Output:
	// {"bindings":[{"members":["user:Ana@example.com"],"role":"roles/browser"},{"members":["user:ben@example.com"],"role":"roles/browser"}],"etag":"BwY="}
	// {"bindings":[{"members":["user:ana@example.com","user:ben@example.com"],"role":"roles/browser"}]}
}

func Example_refusal() {
	typed := []byte(`bindings:
- role: roles/browser
  members: allUsers`)

	_, err := equivalence.IAMPolicy.Format(typed)
	fmt.Println(err)
	fmt.Println(errors.Is(err, gcpcanon.ErrWrongType))
	// Output:
	// line 3: bindings[0].members: wrong type: want a list, got "allUsers"
	// true
}
