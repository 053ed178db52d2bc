package tfblock_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon/equivalence/tfblock"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func ExampleExpand() {
	// In a provider, each of these values comes from d.Get.
	rule, err := tfblock.Expand[perimeter.IngressRule](map[string]any{
		"title":        "reports",
		"ingress_from": []any{map[string]any{"identity_type": "", "identities": []any{"user:ana@example.com"}}},
		"ingress_to":   []any{},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rule)
	// Output: {"ingressFrom":{"identities":["user:ana@example.com"]},"title":"reports"}
}

func ExampleFlatten() {
	// Google has sorted the identities and changed a capital, and someone has added Eve.
	var live perimeter.EgressRule
	err := live.UnmarshalJSON([]byte(`{
		"egressFrom": {"identities": ["user:ana@example.com", "user:eve@example.com", "user:zoe@example.com"]},
		"egressTo": {"resources": ["projects/1"], "operations": [{"serviceName": "*"}]}}`))
	if err != nil {
		log.Fatal(err)
	}
	state := map[string]any{
		"egress_from": []any{map[string]any{"identities": []any{"user:Zoe@example.com", "user:ana@example.com"}}},
	}
	attributes, err := tfblock.Flatten(live, state)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(attributes["egress_from"])
	// Output: [map[identities:[user:Zoe@example.com user:ana@example.com user:eve@example.com]]]
}

func ExampleFlattenRules() {
	live, err := perimeter.ParseRules[perimeter.EgressRule]([]byte(`[
		{"title": "backups", "egressFrom": {"identityType": "ANY_SERVICE_ACCOUNT"},
		 "egressTo": {"resources": ["projects/2"], "operations": [{"serviceName": "*"}]}},
		{"title": "reports", "egressFrom": {"identityType": "ANY_USER_ACCOUNT"},
		 "egressTo": {"resources": ["projects/1"], "operations": [{"serviceName": "*"}]}}]`))
	if err != nil {
		log.Fatal(err)
	}
	state := []any{map[string]any{"title": "reports"}, map[string]any{"title": "backups"}}
	blocks, err := tfblock.FlattenRules(live, state)
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range blocks {
		fmt.Println(block)
	}
	// Output:
	// map[egress_from:[map[identity_type:ANY_USER_ACCOUNT]] egress_to:[map[operations:[map[service_name:*]] resources:[projects/1]]] title:reports]
	// map[egress_from:[map[identity_type:ANY_SERVICE_ACCOUNT]] egress_to:[map[operations:[map[service_name:*]] resources:[projects/2]]] title:backups]
}
