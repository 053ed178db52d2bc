package pbconv_test

import (
	"fmt"
	"log"

	"cloud.google.com/go/iam/admin/apiv1/adminpb"
	"cloud.google.com/go/iam/apiv1/iampb"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/pbconv"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
)

func ExampleFrom() {
	message := &adminpb.Role{Stage: adminpb.Role_GA, IncludedPermissions: []string{"storage.objects.list", "storage.objects.get"}}
	reader, err := pbconv.From[role.Role](message)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reader)
	// Output: {"includedPermissions":["storage.objects.get","storage.objects.list"],"stage":"GA"}
}

func ExampleTo() {
	policy := iampolicy.Policy{}.Grant("roles/browser", iampolicy.Condition{}, iampolicy.MustParseMember("user:ana@example.com"))
	message, err := pbconv.To[iampb.Policy](policy)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(message.GetBindings()[0].GetMembers())
	// Output: [user:ana@example.com]
}

func ExampleToUpdate() {
	// A patch usually comes from a PlanUpdate.
	patch := gcpcanon.Patch{Body: []byte(`{"includedPermissions": ["storage.objects.get"]}`), Mask: []string{"includedPermissions"}}
	body, mask, err := pbconv.ToUpdate[adminpb.Role](patch)
	if err != nil {
		log.Fatal(err)
	}
	request := &adminpb.UpdateRoleRequest{Name: "projects/example-app/roles/reader", Role: body, UpdateMask: mask}
	fmt.Println(request.GetUpdateMask().GetPaths(), request.GetRole().GetIncludedPermissions())
	// Output: [included_permissions] [storage.objects.get]
}
