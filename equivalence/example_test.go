package equivalence_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

func Example() {
	configured := []byte(`
bindings:
- {role: roles/browser, members: [user:ben@example.com]}
- {role: roles/browser, members: [user:ana@example.com]}`)
	live := []byte(`{"etag": "BwY=", "bindings": [{"role": "roles/browser",
		"members": ["user:Ana@example.com", "user:ben@example.com", "user:eve@example.com"]}]}`)

	diff, err := equivalence.IAMPolicy.Diff(configured, live)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(diff)
	// Output:
	// + bindings["roles/browser"].members: "user:eve@example.com"
}

func ExampleDetect() {
	fmt.Println(equivalence.Detect([]byte("bindings: [{role: roles/browser, members: [user:ana@example.com]}]")))
	// Output: iam <nil>
}

func ExampleKind_Equal() {
	a := []byte(`{"bindings": [{"role": "roles/storage.legacyBucketReader", "members": ["projectViewer:example-app"]}]}`)
	b := []byte(`{"bindings": [{"role": "roles/storage.legacyBucketReader", "members": ["projectViewer:111"]}]}`)
	fmt.Println(equivalence.IAMPolicy.Equal(a, b))
	fmt.Println(equivalence.IAMPolicy.Equal(a, b, gcpcanon.ProjectNumbers(map[string]string{"example-app": "111"})))
	// Output:
	// false <nil>
	// true <nil>
}

// A Crossplane controller's Observe asks "is it up to date?".
func ExampleKind_Drift() {
	desired := []byte(`{"template": {"containers": [{"image": "example.com/api:1"}]}}`)
	observed := []byte(`{"name": "projects/p/locations/l/services/api", "uid": "1", "invokerIamDisabled": true,
		"template": {"timeout": "300s", "containers": [{"image": "example.com/api:1", "resources": {"limits": {"cpu": "1000m"}}}]}}`)

	drift, err := equivalence.CloudRun.Drift(desired, observed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ResourceUpToDate:", len(drift) == 0)
	fmt.Println("Diff:", drift)
	// Output:
	// ResourceUpToDate: false
	// Diff: + invokerIamDisabled: true
}

func ExampleKind_Check() {
	findings, err := equivalence.IAMPolicy.Check([]byte(`{"bindings": [{"role": "roles/browser", "conditon": {}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(findings[0])
	// Output: error unknown-field at bindings["roles/browser"].conditon: unknown field "conditon"; did you mean "condition"?
}

func ExampleKind_Canonical() {
	canonical, err := equivalence.IAMPolicy.Canonical([]byte("etag: BwY=\nbindings: [{role: roles/browser, members: [user:Ana@example.com]}]"))
	fmt.Println(string(canonical), err)
	// Output: {"bindings":[{"members":["user:ana@example.com"],"role":"roles/browser"}]} <nil>
}

func ExampleKind_Align() {
	prior := []byte(`{"status": {"resources": ["projects/9", "projects/1"]}}`)
	live := []byte(`{"status": {"resources": ["projects/1", "projects/5", "projects/9"]}}`)
	aligned, err := equivalence.Perimeter.Align(prior, live)
	fmt.Println(string(aligned), err)
	// Output: {"status":{"resources":["projects/9","projects/1","projects/5"]}} <nil>
}

func ExampleKind_CompareAccess() {
	const policy = `bindings:
- role: roles/browser
  members: [user:ana@example.com]
  condition: {title: expiry, expression: request.time < timestamp("%s-01-01T00:00:00Z")}`

	fmt.Println(equivalence.IAMPolicy.CompareAccess(fmt.Appendf(nil, policy, "2031"), fmt.Appendf(nil, policy, "2032")))
	// Output:
	// wider
	// + user:ana@example.com gains roles/browser when request.time is 2031-01-01T00:00:00Z (or any time from then and before 2032-01-01T00:00:00Z) <nil>
}

func ExampleDiffSuppressFunc() {
	type ResourceData struct{} // in a provider, schema.ResourceData of SDKv2

	suppress := equivalence.DiffSuppressFunc[*ResourceData](equivalence.ConditionExpression)
	fmt.Println(suppress("expression", `request.host == "wiki"`, "request.host ==\n  'wiki'\n", nil))
	// Output: true
}
