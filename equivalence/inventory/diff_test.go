package inventory_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestDiff(t *testing.T) {
	const service = "//run.googleapis.com/projects/app/locations/l/services/s"
	moved := []string{"projects/1", "folders/2", organization}
	running := func(ancestors []string, image, etag string) string {
		return resource(service, "run.googleapis.com/Service", ancestors, `{"etag":"`+etag+`","template":{"containers":[{"image":"`+image+`"}]}}`)
	}
	old := read(t, append(lines(
		policy(bucket, inProject, binding("roles/a", ana)),
		policy(bucket+"-cut", inProject),
		policy(bucket+"-gone", inProject),
		running(inProject, "app:1", "a"),
		accessLevel("corp", `"regions":["NO"]`),
	), base...)...)
	new := read(t, append(lines(
		policy(bucket, moved, binding("roles/a", ben)),
		truncated(policy(bucket+"-cut", moved)),
		running(moved, "app:2", "b"),
		accessLevel("corp", `"regions":["NO"]`),
		custom(`"includedPermissions":["a.b.get"]`),
		resource("//compute.googleapis.com/projects/app/global/images/i", "compute.googleapis.com/Image", moved, "{}"),
	), base...)...)
	testutil.Equal(t, strings.Split(strings.ReplaceAll(must(old.Diff(t.Context(), new)).String(), ".googleapis.com", ""), "\n"), lines(
		`~ ["//cloudresourcemanager/projects/1"].parent: "//cloudresourcemanager/folders/1" -> "//cloudresourcemanager/folders/2"`,
		`~ ["`+strings.ReplaceAll(service, ".googleapis.com", "")+`"].resource.template.containers.image: "app:1" -> "app:2"`,
		`- ["//storage/data"].iamPolicy.bindings["roles/a"].members: "user:ana@example.com"`,
		`+ ["//storage/data"].iamPolicy.bindings["roles/a"].members: "user:ben@example.com"`,
		`+ ["//storage/data-cut"].unknown: "truncated"`,
		`- ["//storage/data-gone"]: {"parent":"//cloudresourcemanager/projects/1","iamPolicy":{}}`,
		`+ ["organizations/1/roles/custom"]: {"resource":{"includedPermissions":["a.b.get"],"name":"organizations/1/roles/custom"}}`,
	))
	testutil.Equal(t, new.Skipped(), map[string]int{"compute.googleapis.com/Image": 1})
	// What is cut short on both sides may still have changed.
	testutil.Equal(t, len(must(new.Diff(t.Context(), new))), 1)
}

func TestDiffNoticesAnEditOfRulesThatAreNotShown(t *testing.T) {
	at := func(etag string) *inventory.Export {
		return read(t, strings.Replace(denyPolicy("folders/1", ""), `"rules":[]`, `"etag":"`+etag+`"`, 1))
	}
	testutil.Equal(t, len(must(at("1").Diff(t.Context(), at("1")))), 0)
	testutil.Equal(t, len(must(at("1").Diff(t.Context(), at("2")))), 1)
}
