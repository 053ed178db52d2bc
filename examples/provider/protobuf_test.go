package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	acmpb "cloud.google.com/go/accesscontextmanager/apiv1/accesscontextmanagerpb"
	functionsv1pb "cloud.google.com/go/functions/apiv1/functionspb"
	functionsv2pb "cloud.google.com/go/functions/apiv2/functionspb"
	"cloud.google.com/go/iam"
	"cloud.google.com/go/iam/admin/apiv1/adminpb"
	"cloud.google.com/go/iam/apiv1/iampb"
	denypb "cloud.google.com/go/iam/apiv2/iampb"
	"cloud.google.com/go/run/apiv2/runpb"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/equivalence/pbconv"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// These tests stand here so that the library need not require Google's generated packages.

func message[T any, P pbconv.Message[T]](text string) P {
	decoded := P(new(T))
	must(0, protojson.Unmarshal([]byte(text), decoded))
	return decoded
}

func wantError[T any](t *testing.T, want error) func(T, error) {
	return func(_ T, err error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("got the error %v, want %v", err, want)
		}
	}
}

// checkMessage converts a message both ways, and compares it with one that is only
// respelled and with one that differs. The replacements are pairs of old and new text.
func checkMessage[M pbconv.Model, T any, P pbconv.Message[T]](t *testing.T, text string, respell, change [2]string) {
	original := message[T, P](text)
	t.Run(string(proto.MessageName(original)), func(t *testing.T) {
		var want M
		must(0, json.Unmarshal([]byte(text), &want))
		model := must(pbconv.From[M](original))
		if !cmp.Equal(model, want) {
			t.Errorf("got %v, want %v", model, want)
		}
		if diff := cmp.Diff(original, P(must(pbconv.To[T, P](model))), protocmp.Transform()); diff != "" {
			t.Errorf("the message came back changed:\n%s", diff)
		}
		// The fields of an empty message do not tell what it is.
		must(pbconv.To[T, P](must(pbconv.From[M](P(new(T))))))

		respelled, changed := message[T, P](strings.Replace(text, respell[0], respell[1], 1)), message[T, P](strings.Replace(text, change[0], change[1], 1))
		newer := proto.Clone(original)
		newer.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1))
		wantError[M](t, gcpcanon.ErrLossy)(pbconv.From[M](newer))
		if proto.Equal(original, respelled) != (respell[0] == "") {
			t.Fatalf("%q respells nothing", respell)
		}
		for _, opts := range []cmp.Options{{equivtest.Equate()}, {equivtest.Equate(), protocmp.Transform()}} {
			if diff := cmp.Diff(original, respelled, opts); diff != "" {
				t.Errorf("a respelled message differs:\n%s", diff)
			}
			for _, other := range []proto.Message{changed, newer, P(nil)} {
				if cmp.Diff(original, other, opts) == "" {
					t.Errorf("%v is taken for %v", other, original)
				}
			}
		}
	})
}

const (
	containers    = `"containers":[{"image":"api:1","env":[{"name":"A","value":"1"},{"name":"B","valueSource":{"secretKeyRef":{"secret":"s","version":"3"}}}]}]`
	runService    = `{"name":"projects/p/locations/l/services/s","etag":"e1","template":{"timeout":"1.500s",` + containers + `},"ingress":"INGRESS_TRAFFIC_INTERNAL_ONLY"}`
	ingressJSON   = `{"ingressFrom":{"identities":["user:a@example.com","user:b@example.com"]},"ingressTo":{"resources":["*"]}}`
	egressJSON    = `{"egressFrom":{"identities":["user:a@example.com","user:b@example.com"]},"egressTo":{"resources":["*"]}}`
	configJSON    = `{"resources":["projects/1"],"ingressPolicies":[` + ingressJSON + `]}`
	perimeterJSON = `{"name":"` + perimeterName + `","createTime":"2026-01-02T03:04:05Z","status":` + configJSON + `}`
	bindingJSON   = `{"role":"roles/browser","members":["user:a@example.com","user:b@example.com"]}`
	denyRuleJSON  = `{"denyRule":{"deniedPermissions":["iam.googleapis.com/roles.create","iam.googleapis.com/roles.delete"]}}`
	conditionJSON = `{"members":["user:a@example.com","user:b@example.com"],"devicePolicy":{"osConstraints":[{"osType":"DESKTOP_MAC"}]}}`
	functionV1    = `{"name":"projects/p/locations/l/functions/f","status":"ACTIVE","httpsTrigger":{},"serviceAccountEmail":"a@example.com","availableMemoryMb":512}`
	functionV2    = `{"name":"projects/p/locations/l/functions/f","state":"ACTIVE","serviceConfig":{"serviceAccountEmail":"a@example.com","maxInstanceCount":5}}`
)

func TestEveryMessageConvertsAndCompares(t *testing.T) {
	var none [2]string
	swap := [2]string{`"user:a@example.com","user:b@example.com"`, `"user:b@example.com","user:a@example.com"`}
	member, account := [2]string{"user:b", "user:c"}, [2]string{`"a@`, `"b@`}
	etag, image, state := [2]string{"e1", "e2"}, [2]string{"api:1", "api:2"}, [2]string{"ACTIVE", "UNKNOWN"}
	permission := [2]string{"roles.delete", "roles.update"}

	checkMessage[cloudrun.Workload, runpb.Service](t, runService, etag, image)
	checkMessage[cloudrun.Workload, runpb.Job](t,
		`{"name":"projects/p/locations/l/jobs/j","etag":"e1","template":{"template":{"maxRetries":0,`+containers+`}}}`, etag, [2]string{`"maxRetries":0,`, ""})
	checkMessage[cloudrun.Workload, runpb.WorkerPool](t, `{"name":"projects/p/locations/l/workerPools/w","etag":"e1","template":{`+containers+`}}`, etag, image)
	checkMessage[function.Function, functionsv1pb.CloudFunction](t, functionV1, state, account)
	checkMessage[function.Function, functionsv2pb.Function](t, functionV2, state, account)
	checkMessage[perimeter.Perimeter, acmpb.ServicePerimeter](t, perimeterJSON, swap, member)
	checkMessage[perimeter.Config, acmpb.ServicePerimeterConfig](t, configJSON, swap, member)
	checkMessage[perimeter.IngressRule, acmpb.ServicePerimeterConfig_IngressPolicy](t, ingressJSON, swap, member)
	checkMessage[perimeter.EgressRule, acmpb.ServicePerimeterConfig_EgressPolicy](t, egressJSON, swap, member)
	checkMessage[level.Level, acmpb.AccessLevel](t, `{"basic":{"combiningFunction":"OR","conditions":[`+conditionJSON+`]}}`, swap, member)
	checkMessage[level.Condition, acmpb.Condition](t, conditionJSON, none, member)
	checkMessage[iampolicy.Policy, iampb.Policy](t, `{"etag":"CAE=","bindings":[`+bindingJSON+`]}`, swap, member)
	checkMessage[iampolicy.Binding, iampb.Binding](t, bindingJSON, none, member)
	checkMessage[deny.Policy, denypb.Policy](t, `{"kind":"DenyPolicy","etag":"e1","rules":[`+denyRuleJSON+`]}`, etag, permission)
	checkMessage[deny.Rule, denypb.PolicyRule](t, denyRuleJSON, none, permission)
	checkMessage[role.Role, adminpb.Role](t, `{"etag":"CAE=","includedPermissions":["iam.roles.delete"]}`, [2]string{"CAE", "CAI"}, permission)
}

func TestEquateLooksInsideRequestsAndSlices(t *testing.T) {
	request := func(etag string, validateOnly bool) *runpb.UpdateServiceRequest {
		return &runpb.UpdateServiceRequest{Service: message[runpb.Service](strings.Replace(runService, "e1", etag, 1)), ValidateOnly: validateOnly}
	}
	if !cmp.Equal(request("e1", false), request("e2", false), equivtest.Equate()) || cmp.Equal(request("e1", false), request("e1", true), equivtest.Equate()) {
		t.Error("a request is not compared by its service's meaning and its other fields")
	}
	type rules = []*acmpb.ServicePerimeterConfig_IngressPolicy
	a, b := message[acmpb.ServicePerimeterConfig_IngressPolicy](ingressJSON), message[acmpb.ServicePerimeterConfig_IngressPolicy](`{}`)
	if !cmp.Equal(rules{a, b}, rules{b, a}, equivtest.Equate()) || cmp.Equal(rules{a, b}, rules{a}, equivtest.Equate()) {
		t.Error("rules are not compared as a set")
	}
	equivtest.AssertEqual(t, equivalence.CloudRun, runService, request("e2", false).GetService())
}

func TestAMessageOfAnotherKindOrVersionIsRefused(t *testing.T) {
	service, v2 := must(cloudrun.Parse([]byte(runService))), must(function.Parse([]byte(functionV2)))
	knative := must(cloudrun.New(cloudrun.Fields{API: cloudrun.V1, Kind: cloudrun.Service, Project: "p", ID: "s"}))
	wantError[*runpb.Job](t, gcpcanon.ErrWrongKind)(pbconv.To[runpb.Job](service))
	wantError[*runpb.Service](t, gcpcanon.ErrWrongKind)(pbconv.To[runpb.Service](knative))
	wantError[*functionsv1pb.CloudFunction](t, gcpcanon.ErrWrongKind)(pbconv.To[functionsv1pb.CloudFunction](v2))
	wantError[deny.Policy](t, gcpcanon.ErrWrongKind)(pbconv.From[deny.Policy](new(iampb.Policy)))
}

// checkUpdate requires a mask that the message's own package finds valid.
func checkUpdate[T any, P pbconv.Message[T]](t *testing.T, patch gcpcanon.Patch, wantInBody string, wantMask ...string) {
	t.Helper()
	body, mask, err := pbconv.ToUpdate[T, P](patch)
	if err != nil || !mask.IsValid(P(body)) || !slices.Equal(mask.GetPaths(), wantMask) || !strings.Contains(protojson.Format(P(body)), wantInBody) {
		t.Errorf("got %v with the mask %v and the error %v, want %s with the mask %v", body, mask, err, wantInBody, wantMask)
	}
}

func TestPlansBecomeUpdateRequests(t *testing.T) {
	service := must(pbconv.From[cloudrun.Workload](message[runpb.Service](runService)))
	servicePlan := must(cloudrun.PlanUpdate(service, service.WithServiceAccount("b@example.com")))
	checkUpdate[runpb.Service](t, servicePlan.Patch, `"e1"`, "template")
	if _, _, err := pbconv.ToUpdate[runpb.WorkerPool](servicePlan.Patch); !errors.Is(err, gcpcanon.ErrWrongKind) {
		t.Errorf("a service's plan for a worker pool gave %v", err)
	}

	env := map[string]string{"logLevel": "debug"}
	v1 := must(pbconv.From[function.Function](message[functionsv1pb.CloudFunction](functionV1)))
	checkUpdate[functionsv1pb.CloudFunction](t, must(function.PlanUpdate(v1, v1.WithEnv(env))).Patch, "a@example.com", "environment_variables")
	v2 := must(pbconv.From[function.Function](message[functionsv2pb.Function](functionV2)))
	checkUpdate[functionsv2pb.Function](t, must(function.PlanUpdate(v2, v2.WithEnv(env))).Patch, "logLevel", "service_config.environment_variables")

	office := must(level.Parse([]byte(`{"basic":{"conditions":[` + conditionJSON + `]}}`)))
	either := must(level.Parse([]byte(`{"basic":{"conditions":[` + conditionJSON + `,{"regions":["CH"]}]}}`)))
	checkUpdate[acmpb.AccessLevel](t, must(level.PlanUpdate(office, either)), "CH", "basic.conditions")

	live := must(pbconv.From[perimeter.Perimeter](message[acmpb.ServicePerimeter](perimeterJSON)))
	desired := live.AddRestrictedServices(perimeter.Enforced, "storage.googleapis.com").RemoveResources(perimeter.Enforced, "projects/1")
	checkUpdate[acmpb.ServicePerimeter](t, must(perimeter.PlanUpdate(live, desired)), "storage", "status.resources", "status.restricted_services")

	// This version of the package has neither a perimeter's etag nor a rule's title.
	titled := must(live.EnsureRule(perimeter.Enforced, perimeter.IngressRule{}.WithTitle("t")))
	for _, patch := range []gcpcanon.Patch{must(perimeter.PlanUpdate(live.WithEtag("e"), desired)), must(perimeter.PlanUpdate(live, titled))} {
		if _, _, err := pbconv.ToUpdate[acmpb.ServicePerimeter](patch); !errors.Is(err, gcpcanon.ErrLossy) {
			t.Errorf("the patch %s gave %v", patch.Body, err)
		}
	}
	wantError[*acmpb.ServicePerimeter](t, gcpcanon.ErrLossy)(pbconv.To[acmpb.ServicePerimeter](live.WithEtag("e")))
}

// A policyHolder is what an iam.Handle calls. It holds one policy in memory.
type policyHolder struct{ policy *iampb.Policy }

func (h *policyHolder) Get(context.Context, string) (*iampb.Policy, error) { return h.policy, nil }

func (h *policyHolder) GetWithVersion(context.Context, string, int32) (*iampb.Policy, error) {
	return h.policy, nil
}

func (h *policyHolder) Set(_ context.Context, _ string, policy *iampb.Policy) error {
	h.policy = policy
	return nil
}

func (*policyHolder) Test(context.Context, string, []string) ([]string, error) { return nil, nil }

func TestPolicy3KeepsItsEtag(t *testing.T) {
	holder := &policyHolder{message[iampb.Policy](`{"etag":"CAE=","bindings":[` + bindingJSON + `]}`)}
	handle := iam.InternalNewHandleClient(holder, project).V3()
	until2030 := iampolicy.Condition{Title: "t", Expression: `request.time < timestamp("2030-01-01T00:00:00Z")`}
	ana := iampolicy.MustParseMember("user:ana@example.com")

	read := must(handle.Policy(t.Context()))
	policy := must(iamapi.FromAny(read))
	edited := policy.Grant("roles/viewer", until2030, ana)
	must(0, iamapi.IntoPolicy3(read, edited))
	must(0, handle.SetPolicy(t.Context(), read))
	if stored := must(iamapi.FromAny(holder.policy)); !stored.Equal(edited) || stored.Etag() != "CAE=" {
		t.Errorf("stored %v, want %v", stored, edited)
	}

	wantError[*iam.Policy3](t, gcpcanon.ErrLossy)(iamapi.ToAny[iam.Policy3](edited))
	for _, lossy := range []iampolicy.Policy{policy.WithEtag("CAI="), policy.SetAuditLog("allServices", iampolicy.DataRead),
		must(iampolicy.Parse([]byte(`{"bindings":[{"role":"r","members":["allUsers"],"future":1}]}`)))} {
		wantError[int](t, gcpcanon.ErrLossy)(0, iamapi.IntoPolicy3(read, lossy))
	}
	wantError[int](t, gcpcanon.ErrInvalid)(0, iamapi.IntoPolicy3(holder.policy, policy))
	wantError[int](t, gcpcanon.ErrInvalid)(0, iamapi.IntoPolicy3((*iam.Policy3)(nil), policy))

	reversed := must(iamapi.ToAny[iam.Policy3](edited.WithEtag("")))
	slices.Reverse(reversed.Bindings)
	if !cmp.Equal(read, reversed, equivtest.Equate()) || cmp.Equal(read, new(iam.Policy3), equivtest.Equate()) {
		t.Error("Equate does not compare a Policy3 by meaning")
	}
	aligned := must(iamapi.Align(reversed, read))
	if aligned.Bindings[0].GetRole() != "roles/viewer" || must(iamapi.FromAny(aligned)).Etag() != "CAE=" {
		t.Errorf("aligned to %v", aligned)
	}
}
