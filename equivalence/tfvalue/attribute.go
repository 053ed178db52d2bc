package tfvalue

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/gcpcanon/gcpcanon"
)

// Attribute returns a required attribute of this type, with its validator and
// plan modifier. The modifiers given, such as RequiresReplace, run after that.
func (t Type) Attribute(modifiers ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{
		Required:      true,
		CustomType:    t,
		Validators:    []validator.String{t.Validator()},
		PlanModifiers: append([]planmodifier.String{t.PlanModifier()}, modifiers...),
	}
}

// PlanModifier returns a modifier that keeps the text in state when the
// configuration means the same. Put it before RequiresReplace.
func (t Type) PlanModifier() planmodifier.String {
	return keepEquivalent{"Keeps the prior text if the configuration means the same.", t}
}

// Validator returns a validator that reports the findings of Check on the
// configuration: errors fail the plan, and warnings are shown. To choose which is
// which, give [NewType] the options [gcpcanon.WithSeverity] and [gcpcanon.Silence].
func (t Type) Validator() validator.String {
	return checker{"The text must have no finding of error severity.", t}
}

type description string

func (d description) Description(context.Context) string         { return string(d) }
func (d description) MarkdownDescription(context.Context) string { return string(d) }

type keepEquivalent struct {
	description
	typ Type
}

func (m keepEquivalent) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if m.typ.equivalent(req.PlanValue, req.StateValue) {
		resp.PlanValue = req.StateValue
	}
}

type checker struct {
	description
	typ Type
}

func (c checker) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if c.typ.subject == nil || req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	findings, err := c.typ.subject.CheckWith([]byte(req.ConfigValue.ValueString()), c.typ.opts()...)
	if err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, unreadable(c.typ.subject), err.Error())
	}
	for _, finding := range findings {
		if finding.Severity == gcpcanon.SeverityError {
			resp.Diagnostics.AddAttributeError(req.Path, string(finding.Code), finding.String())
		} else {
			resp.Diagnostics.AddAttributeWarning(req.Path, string(finding.Code), finding.String())
		}
	}
}

// RestoreUnchanged empties a plan in which nothing changes but computed
// attributes. The framework marks those unknown before any modifier runs, so an
// etag would stay "known after apply" for a change of spelling. Call it from
// the resource's ModifyPlan.
func RestoreUnchanged(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() {
		return
	}
	restored, err := tftypes.Transform(resp.Plan.Raw, func(path *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		if planned.IsKnown() {
			return planned, nil
		}
		// A value that the configuration itself leaves unknown may really change.
		if configured, ok := valueAt(req.Config.Raw, path); ok && configured.IsNull() {
			if prior, ok := valueAt(req.State.Raw, path); ok {
				return prior, nil
			}
		}
		return planned, nil
	})
	if err == nil && restored.Equal(req.State.Raw) {
		resp.Plan.Raw = req.State.Raw
	}
}

func valueAt(root tftypes.Value, path *tftypes.AttributePath) (tftypes.Value, bool) {
	found, _, err := tftypes.WalkAttributePath(root, path)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}
