package role_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
)

func ExampleParse() {
	deployer, err := role.Parse([]byte("name: projects/app/roles/deployer\nincludedPermissions: [run.services.update, run.services.get]"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(deployer.Stage(), deployer.Permissions())
	// Output:
	// ALPHA [run.services.get run.services.update]
}

func ExampleRole_CompareAccess() {
	deployer := role.New("projects/app/roles/deployer", "run.services.get")
	edited := deployer.AddPermissions("run.services.delete")
	fmt.Println(deployer.Diff(edited))
	fmt.Println(deployer.CompareAccess(edited))
	// Output:
	// + includedPermissions: "run.services.delete"
	// wider
	// + every holder of projects/app/roles/deployer gains 1 permission: run.services.delete
}

func ExampleByPermissions() {
	file := strings.NewReader(`
		{"name": "projects/app/roles/admin", "includedPermissions": ["run.services.get", "run.services.update"]}
		{"name": "projects/app/roles/viewer", "includedPermissions": ["run.services.get"]}`)
	ana := iampolicy.MustParseMember("user:ana@example.com")
	old := iampolicy.New().Grant("projects/app/roles/admin", iampolicy.Condition{}, ana)
	new := iampolicy.New().Grant("projects/app/roles/viewer", iampolicy.Condition{}, ana)

	roles, err := role.ReadCatalogue(file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(old.CompareAccess(new).Relation())
	fmt.Println(old.CompareAccess(new, role.ByPermissions(roles)))
	// Output:
	// mixed
	// narrower
	// - user:ana@example.com loses 1 permission through projects/app/roles/admin: run.services.update
}

func ExampleByChangedPermissions() {
	viewer := role.New("projects/app/roles/viewer", "run.services.get")
	policy := iampolicy.New().Grant(viewer.Name(), iampolicy.Condition{}, iampolicy.MustParseMember("group:dev@example.com"))

	before, after := role.NewCatalogue(viewer), role.NewCatalogue(viewer.AddPermissions("run.services.delete"))
	fmt.Println(policy.CompareAccess(policy, role.ByChangedPermissions(before, after)))
	// Output:
	// wider
	// + group:dev@example.com gains 1 permission through projects/app/roles/viewer: run.services.delete
}
