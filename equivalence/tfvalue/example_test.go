package tfvalue_test

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/tfvalue"
)

func ExampleType_Attribute() {
	attributes := map[string]schema.Attribute{
		"policy_data": tfvalue.NewType(equivalence.IAMPolicy).Attribute(),
		"expression":  tfvalue.NewType(equivalence.ConditionExpression).Attribute(stringplanmodifier.RequiresReplace()),
	}
	fmt.Println(attributes["policy_data"].GetType())
	// Output: tfvalue.Type[iam]
}
