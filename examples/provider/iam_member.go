package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/tfvalue"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// A grant to a deleted account does nothing, so this provider makes the warning an error.
var memberType = tfvalue.NewType(equivalence.Member, gcpcanon.WithSeverity(gcpcanon.CodeDeletedMember, gcpcanon.SeverityError))

// memberResource is one grant in the policy of a project, folder or organization. It
// leaves every other grant alone.
type memberResource struct{ clients }

type memberModel struct {
	Resource string         `tfsdk:"resource"`
	Role     iampolicy.Role `tfsdk:"role"`
	Member   tfvalue.Value  `tfsdk:"member"`
}

func (memberResource) describe() (string, map[string]schema.Attribute) {
	return "iam_member", map[string]schema.Attribute{
		"resource": nameAttribute(),
		"role":     nameAttribute(),
		"member":   memberType.Attribute(stringplanmodifier.RequiresReplace()),
	}
}

func (r memberResource) write(ctx context.Context, _, planned *memberModel) error {
	member, err := iampolicy.ParseMember(planned.Member.ValueString())
	if err != nil {
		return err
	}
	_, err = r.iam.Update(ctx, planned.Resource, func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Grant(planned.Role, iampolicy.Condition{}, member), nil
	})
	return err
}

func (r memberResource) read(ctx context.Context, state *memberModel) (bool, error) {
	member, err := iampolicy.ParseMember(state.Member.ValueString())
	if err != nil {
		return false, err
	}
	live, err := r.iam.Get(ctx, state.Resource)
	return live.Has(state.Role, iampolicy.Condition{}, member), err
}

func (r memberResource) remove(ctx context.Context, state *memberModel) error {
	member, err := iampolicy.ParseMember(state.Member.ValueString())
	if err != nil {
		return err
	}
	_, err = r.iam.Update(ctx, state.Resource, func(p iampolicy.Policy) (iampolicy.Policy, error) {
		return p.Revoke(state.Role, iampolicy.Condition{}, member), nil
	})
	return err
}
