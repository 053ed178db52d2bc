package tfvalue_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/tfvalue"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

var rules = tfvalue.NewType(equivalence.EgressRules)

func TestSemanticEqualityAndThePlanModifier(t *testing.T) {
	loose := tfvalue.NewType(equivalence.EgressRules, gcpcanon.IgnoreDescriptions())
	for _, c := range []struct {
		typ        tfvalue.Type
		prior, new string
		same       bool
	}{
		{rules, `{"title":"a"}`, "- title: a", true}, {rules, `{"title":"a"}`, `{"title":"b"}`, false},
		{loose, `{"title":"a"}`, `{"title":"b"}`, true}, {rules, `{`, `{ `, false}, {tfvalue.Type{}, `{}`, `{ }`, false},
	} {
		prior, new := c.typ.Value(c.prior), c.typ.Value(c.new)
		same, diags := new.StringSemanticEquals(t.Context(), prior)
		resp := planmodifier.StringResponse{PlanValue: new.StringValue}
		c.typ.Attribute().PlanModifiers[0].PlanModifyString(t.Context(), planmodifier.StringRequest{StateValue: prior.StringValue, PlanValue: new.StringValue}, &resp)
		testutil.Equal(t, []bool{same, resp.PlanValue.Equal(prior.StringValue), new.Equal(prior)}, []bool{c.same, c.same, false})
		testutil.Equal(t, len(diags), 0)
	}
	resp := planmodifier.StringResponse{PlanValue: types.StringUnknown()}
	tfvalue.NewType(equivalence.SecretsAnnotation).PlanModifier().PlanModifyString(t.Context(), planmodifier.StringRequest{StateValue: types.StringValue(""), PlanValue: resp.PlanValue}, &resp)
	testutil.Equal(t, resp.PlanValue.IsUnknown(), true)
	testutil.Equal(t, []bool{rules.Equal(loose), rules.Equal(tfvalue.NewType(equivalence.IAMPolicy)), rules.Null().Equal(rules.ValueType(t.Context()))}, []bool{true, false, true})
}

func TestFindingsFailTheConfigurationButNeverARefresh(t *testing.T) {
	policies := tfvalue.NewType(equivalence.IAMPolicy)
	for value, want := range map[tfvalue.Value][]int{
		policies.Value(`{"bindings":[{"role":"roles/a","members":["allUsers","ana@x.com"]}]}`): {1, 1, 0},
		policies.Value(`{`): {1, 0, 1}, policies.Null(): {0, 0, 0}, policies.Unknown(): {0, 0, 0},
	} {
		var config validator.StringResponse
		var state xattr.ValidateAttributeResponse
		policies.Validator().ValidateString(t.Context(), validator.StringRequest{ConfigValue: value.StringValue}, &config)
		value.ValidateAttribute(t.Context(), xattr.ValidateAttributeRequest{}, &state)
		testutil.Equal(t, []int{config.Diagnostics.ErrorsCount(), config.Diagnostics.WarningsCount(), len(state.Diagnostics)}, want)
	}
}

func TestTheTypesOptionsChooseWhatFailsAPlan(t *testing.T) {
	config := types.StringValue(`{"bindings":[{"role":"roles/a","members":["allUsers","ana@x.com"]}]}`)
	for _, c := range []struct {
		option           gcpcanon.Option
		errors, warnings int
	}{
		{gcpcanon.WithSeverity(gcpcanon.CodePublicAccess, gcpcanon.SeverityError), 2, 0},
		{gcpcanon.WithSeverity(gcpcanon.CodeInvalidMember, gcpcanon.SeverityWarning), 0, 2},
		{gcpcanon.Silence(gcpcanon.CodeInvalidMember), 0, 1},
	} {
		var resp validator.StringResponse
		tfvalue.NewType(equivalence.IAMPolicy, c.option).Validator().ValidateString(t.Context(), validator.StringRequest{ConfigValue: config}, &resp)
		testutil.Equal(t, []int{resp.Diagnostics.ErrorsCount(), resp.Diagnostics.WarningsCount()}, []int{c.errors, c.warnings})
	}
}

func TestRestoreUnchanged(t *testing.T) {
	object := func(data, etag any) tftypes.Value {
		return tftypes.NewValue(tftypes.Object{AttributeTypes: map[string]tftypes.Type{"data": tftypes.String, "etag": tftypes.String}},
			map[string]tftypes.Value{"data": tftypes.NewValue(tftypes.String, data), "etag": tftypes.NewValue(tftypes.String, etag)})
	}
	state := object("a", "e")
	for data, restored := range map[any]bool{"a": true, "b": false, tftypes.UnknownValue: false} {
		want := object(data, tftypes.UnknownValue)
		resp := resource.ModifyPlanResponse{Plan: tfsdk.Plan{Raw: want}}
		req := resource.ModifyPlanRequest{Config: tfsdk.Config{Raw: object(data, nil)}, State: tfsdk.State{Raw: state}}
		tfvalue.RestoreUnchanged(req, &resp)
		if restored {
			want = state
		}
		testutil.Equal(t, resp.Plan.Raw, want)
	}
}
