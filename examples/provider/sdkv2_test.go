package main

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/gcpcanon/gcpcanon/equivalence"
)

func sdkResource() *schema.Resource {
	attribute := func(subject equivalence.Subject) *schema.Schema {
		return &schema.Schema{
			Type:             schema.TypeString,
			Optional:         true,
			DiffSuppressFunc: equivalence.DiffSuppressFunc[*schema.ResourceData](subject),
			StateFunc:        equivalence.StateFunc(subject),
			ValidateFunc:     equivalence.ValidateFunc(subject),
		}
	}
	return &schema.Resource{Schema: map[string]*schema.Schema{
		"policy":     attribute(equivalence.IAMPolicy),
		"expression": attribute(equivalence.ConditionExpression),
		"secrets":    attribute(equivalence.SecretsAnnotation),
		"rules":      {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Set: equivalence.SetHashFunc(equivalence.IngressRules)},
	}}
}

func TestSDKv2Diff(t *testing.T) {
	r := sdkResource()
	if err := r.InternalValidate(nil, false); err != nil {
		t.Fatal(err)
	}
	const policy = `{"bindings":[{"role":"roles/browser","members":["user:ana@example.com","user:ben@example.com"]}]}`
	for _, c := range []struct {
		key, stored, configured string
		changes                 bool
	}{
		{"policy", policy, `{"bindings":[{"members":["user:ben@example.com","user:Ana@example.com"],"role":"roles/browser"}]}`, false},
		{"policy", policy, strings.Replace(policy, "ben", "eve", 1), true},
		{"policy", `{"bindings":`, `{"bindings": `, true},
		{"expression", `a == "x" && b`, "b &&\n a == 'x'\n", false},
		{"expression", `a == "x"`, `a == "x "`, true},
		{"secrets", "a:projects/1/secrets/a,b:projects/2/secrets/b", "b:projects/2/secrets/b,a:projects/1/secrets/a", false},
		{"secrets", "a:projects/1/secrets/a", "a:projects/2/secrets/a", true},
	} {
		state := &terraform.InstanceState{ID: "x", Attributes: map[string]string{c.key: c.stored, "rules.#": "0"}}
		diff, err := r.Diff(t.Context(), state, terraform.NewResourceConfigRaw(map[string]any{c.key: c.configured}), nil)
		if err != nil || diff.Empty() == c.changes {
			t.Errorf("%s from %q to %q: diff %v, error %v", c.key, c.stored, c.configured, diff, err)
		}
	}
}

func TestSDKv2ValidateAndSet(t *testing.T) {
	r := sdkResource()
	diags := r.Validate(terraform.NewResourceConfigRaw(map[string]any{"policy": `{"bindings":[{"role":"roles/browser","members":["ana@example.com"]}]}`}))
	if !diags.HasError() || !strings.Contains(diags[0].Summary, "invalid-member") {
		t.Errorf("got %v, want invalid-member", diags)
	}
	data := schema.TestResourceDataRaw(t, r.Schema, map[string]any{"rules": []any{
		`{"ingressTo":{"resources":["projects/1","projects/2"]}}`,
		`{"ingress_to":{"resources":["projects/2","projects/1"]}}`,
		`{"ingressTo":{"resources":["projects/1"]}}`,
	}})
	if set, _ := data.Get("rules").(*schema.Set); set.Len() != 2 {
		t.Errorf("the set has %d rules, want 2", set.Len())
	}
}
