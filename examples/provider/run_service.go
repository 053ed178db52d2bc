package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	run "google.golang.org/api/run/v1"

	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/runapi"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/tfvalue"
)

var serviceType = tfvalue.NewType(equivalence.CloudRun)

// serviceResource is a Cloud Run service, given as a v1 document. The region is
// that of the client's endpoint.
type serviceResource struct{ clients }

type serviceModel struct {
	Project  string        `tfsdk:"project"`
	Name     string        `tfsdk:"name"`
	Document tfvalue.Value `tfsdk:"document"`
	UID      types.String  `tfsdk:"uid"`
}

func (m *serviceModel) path() string { return "namespaces/" + m.Project + "/services/" + m.Name }

func (serviceResource) describe() (string, map[string]schema.Attribute) {
	return "run_service", map[string]schema.Attribute{
		"project":  nameAttribute(),
		"name":     nameAttribute(),
		"document": serviceType.Attribute(),
		"uid":      schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
	}
}

func (r serviceResource) write(ctx context.Context, prior, planned *serviceModel) error {
	workload, err := cloudrun.Parse(planned.Document.Bytes())
	if err != nil {
		return err
	}
	service, err := runapi.ToAPI[run.Service](workload)
	if err != nil {
		return err
	}
	if service.Metadata == nil {
		service.Metadata = new(run.ObjectMeta)
	}
	service.Metadata.Name, service.Metadata.Namespace = planned.Name, planned.Project
	if prior == nil {
		service, err = r.knative.Namespaces.Services.Create("namespaces/"+planned.Project, service).Context(ctx).Do()
	} else {
		service, err = r.knative.Namespaces.Services.ReplaceService(planned.path(), service).Context(ctx).Do()
	}
	if err == nil {
		planned.UID = types.StringValue(service.Metadata.Uid)
	}
	return err
}

// read keeps the configured text unless there is drift, since the server adds
// much that the configuration leaves unset.
func (r serviceResource) read(ctx context.Context, state *serviceModel) (bool, error) {
	service, err := r.knative.Namespaces.Services.Get(state.path()).Context(ctx).Do()
	if err != nil {
		return false, err
	}
	live, err := runapi.FromAPI(service)
	if err != nil {
		return false, err
	}
	desired, err := cloudrun.Parse(state.Document.Bytes())
	if err != nil {
		return false, err
	}
	state.UID = types.StringValue(live.UID())
	if len(desired.Drift(live)) == 0 {
		return true, nil
	}
	aligned, err := live.Align(state.Document.Bytes())
	state.Document = serviceType.Value(string(aligned))
	return true, err
}

func (r serviceResource) remove(ctx context.Context, state *serviceModel) error {
	_, err := r.knative.Namespaces.Services.Delete(state.path()).Context(ctx).Do()
	return err
}
