package equivtest_test

import (
	"fmt"

	"github.com/google/go-cmp/cmp"
	crm "google.golang.org/api/cloudresourcemanager/v1"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
)

func ExampleEquate() {
	type project struct {
		ID     string
		Policy *crm.Policy
	}
	want := project{"app", &crm.Policy{Bindings: []*crm.Binding{{Role: "roles/browser", Members: []string{"user:ana@example.com", "user:ben@example.com"}}}}}
	got := project{"app", &crm.Policy{Etag: "BwY=", Bindings: []*crm.Binding{{Role: "roles/browser", Members: []string{"user:ben@example.com", "user:Ana@example.com"}}}}}
	fmt.Println(cmp.Equal(want, got), cmp.Equal(want, got, equivtest.Equate()))
	// Output: false true
}

// printer stands in for a *testing.T.
type printer struct{}

func (printer) Helper() {}

func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleAssertEqual() {
	var t printer
	equivtest.AssertEqual(t, equivalence.IAMPolicy, `{}`, &crm.Policy{Bindings: []*crm.Binding{{Role: "roles/browser", Members: []string{"allUsers"}}}})
	// Output:
	// iam documents differ (-want +got):
	// + bindings["roles/browser"].members: "allUsers"
}

func ExampleScrambled() {
	doc := equivtest.Documents(equivalence.Perimeter).Example(1)
	fmt.Println(equivalence.Perimeter.Equal(doc, equivtest.Scrambled(equivalence.Perimeter, doc).Example(1)))
	fmt.Println(equivalence.Perimeter.Equal(doc, equivtest.Changed(equivalence.Perimeter, doc).Example(1)))
	// Output:
	// true <nil>
	// false <nil>
}
