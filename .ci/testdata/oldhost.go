// This program stands for a provider on an old terraform-plugin-sdk. The script
// .ci/hosts builds it in a module of its own.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	_ "github.com/hashicorp/terraform-plugin-sdk/v2/plugin" // This is what a newer terraform-plugin-go breaks.
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/gcpcanon/gcpcanon/equivalence"
)

var resource = &schema.Resource{Schema: map[string]*schema.Schema{
	"policy_data": {
		Type:             schema.TypeString,
		Required:         true,
		DiffSuppressFunc: equivalence.DiffSuppressFunc[*schema.ResourceData](equivalence.IAMPolicy),
		ValidateFunc:     equivalence.ValidateFunc(equivalence.IAMPolicy),
	},
}}

// plansChange reports whether the SDK plans a change from one list of members
// to another.
func plansChange(stored, configured string) bool {
	const policy = `{"bindings": [{"role": "roles/browser", "members": [%s]}]}`
	state := &terraform.InstanceState{ID: "policy", Attributes: map[string]string{"policy_data": fmt.Sprintf(policy, stored)}}
	config := terraform.NewResourceConfigRaw(map[string]any{"policy_data": fmt.Sprintf(policy, configured)})
	diff, err := resource.Diff(context.Background(), state, config, nil)
	if err != nil {
		log.Fatal(err)
	}
	return !diff.Empty()
}

func main() {
	const ana, ben = `"user:ana@example.com"`, `"user:ben@example.com"`
	if plansChange(ana+","+ben, ben+","+ana) {
		log.Fatal("reordering the members planned a change")
	}
	if !plansChange(ana, ana+","+ben) {
		log.Fatal("adding a member planned no change")
	}
	fmt.Println("A provider on old Terraform modules builds and plans.")
}
