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
	var live perimeter.IngressRule
	err := live.UnmarshalJSON([]byte(`{"ingressFrom": {"identities":
		["user:ana@example.com", "user:eve@example.com", "user:zoe@example.com"]}}`))
	if err != nil {
		log.Fatal(err)
	}
	state := map[string]any{
		"ingress_from": []any{map[string]any{"identities": []any{"user:Zoe@example.com", "user:ana@example.com"}}},
	}
	attributes, err := tfblock.Flatten(live, state)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(attributes["ingress_from"])
	// Output: [map[identities:[user:Zoe@example.com user:ana@example.com user:eve@example.com]]]
}

func ExampleFlattenRules() {
	live, err := perimeter.ParseRules[perimeter.EgressRule]([]byte(`[
		{"title": "backups", "egressTo": {"resources": ["projects/2"]}},
		{"title": "reports", "egressTo": {"resources": ["projects/1"]}}]`))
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
	// map[egress_to:[map[resources:[projects/1]]] title:reports]
	// map[egress_to:[map[resources:[projects/2]]] title:backups]
}
