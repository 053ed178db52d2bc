package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/tfvalue"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

var policyType = tfvalue.NewType(equivalence.IAMPolicy)

// policyResource is the whole IAM policy of a project, folder or organization.
type policyResource struct{ clients }

type policyModel struct {
	Resource   string        `tfsdk:"resource"`
	PolicyData tfvalue.Value `tfsdk:"policy_data"`
	Etag       types.String  `tfsdk:"etag"`
}

func (policyResource) describe() (string, map[string]schema.Attribute) {
	return "iam_policy", map[string]schema.Attribute{
		"resource":    nameAttribute(),
		"policy_data": policyType.Attribute(),
		"etag":        schema.StringAttribute{Computed: true},
	}
}

func (r policyResource) write(ctx context.Context, _, planned *policyModel) error {
	result, err := r.iam.Update(ctx, planned.Resource, replaceWith(planned.PolicyData))
	planned.Etag = types.StringValue(result.Stored.Etag())
	return err
}

func (r policyResource) read(ctx context.Context, state *policyModel) (bool, error) {
	etag, err := r.refreshPolicy(ctx, state.Resource, &state.PolicyData)
	state.Etag = types.StringValue(etag)
	return err == nil, err
}

// remove takes away only the grants that were applied.
func (r policyResource) remove(ctx context.Context, state *policyModel) error {
	return r.withdraw(ctx, state.Resource, state.PolicyData)
}

func replaceWith(data tfvalue.Value) func(iampolicy.Policy) (iampolicy.Policy, error) {
	return func(iampolicy.Policy) (iampolicy.Policy, error) { return iampolicy.Parse(data.Bytes()) }
}

// refreshPolicy stores the live policy in the order and spelling of the prior
// state, so that a plan shows only what really changed.
func (c clients) refreshPolicy(ctx context.Context, resource string, data *tfvalue.Value) (etag string, err error) {
	live, err := c.iam.Get(ctx, resource)
	if err != nil {
		return "", err
	}
	aligned, err := live.Align(data.Bytes())
	*data = policyType.Value(string(aligned))
	return live.Etag(), err
}

func (c clients) withdraw(ctx context.Context, resource string, data tfvalue.Value) error {
	applied, err := iampolicy.Parse(data.Bytes())
	if err != nil {
		return err
	}
	_, err = c.iam.Update(ctx, resource, func(live iampolicy.Policy) (iampolicy.Policy, error) {
		return iampolicy.Merge(applied, iampolicy.Policy{}, live)
	})
	return err
}
