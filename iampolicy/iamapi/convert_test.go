package iamapi_test

import (
	"encoding/json"
	"testing"

	"cloud.google.com/go/iam/apiv1/iampb"
	crm "google.golang.org/api/cloudresourcemanager/v1"
	crmv3 "google.golang.org/api/cloudresourcemanager/v3"
	compute "google.golang.org/api/compute/v1"
	run "google.golang.org/api/run/v2"
	"google.golang.org/api/storage/v1"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(text string) iampolicy.Policy { return must(iampolicy.Parse([]byte(text))) }

func wire(p iampolicy.Policy) string { return string(must(p.MarshalJSON())) }

func through[T any](p iampolicy.Policy) iampolicy.Policy {
	return must(iamapi.FromAny(must(iamapi.ToAny[T](p))))
}

func TestConversionsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn := equivtest.Policies().Draw(t, "policy")
		p := must(iampolicy.Parse(drawn.Canonical(gcpcanon.IgnoreUnknownFields()))).WithEtag(drawn.Etag())
		for _, back := range []iampolicy.Policy{
			must(iamapi.FromAPI(must(iamapi.ToAPI(p)))), through[crm.Policy](p), through[crmv3.Policy](p),
			through[compute.Policy](p), through[run.GoogleIamV1Policy](p), through[iampb.Policy](p),
		} {
			testutil.Equal(t, wire(back), wire(p))
		}
		if p.AuditConfigs() == nil {
			testutil.Equal(t, wire(through[storage.Policy](p)), wire(p))
		}
	})
}

func TestProtobufKeepsItsAuditConfigs(t *testing.T) {
	message := &iampb.Policy{AuditConfigs: []*iampb.AuditConfig{{Service: "s", AuditLogConfigs: []*iampb.AuditLogConfig{{LogType: iampb.AuditLogConfig_DATA_READ}}}}}
	testutil.Equal(t, must(iamapi.FromAny(message)).AuditConfigs(), []iampolicy.AuditConfig{{Service: "s", Logs: []iampolicy.AuditLog{{Type: iampolicy.DataRead}}}})

	var naive crm.Policy
	must(0, json.Unmarshal(must(json.Marshal(message)), &naive))
	testutil.Equal(t, naive.AuditConfigs, nil)

	message.AuditConfigs[0].ProtoReflect().SetUnknown([]byte{0x78, 1})
	testutil.Fails(t, testutil.ErrorOf(iamapi.FromAny(message)), gcpcanon.ErrLossy)
}

func TestConversionsRefuseToLose(t *testing.T) {
	typo := parse(`{"bindings":[{"role":"r","members":["allUsers"],"conditon":{}}]}`)
	testutil.Fails(t, testutil.ErrorOf(iamapi.ToAPI(typo)), gcpcanon.ErrLossy)
	testutil.Fails(t, testutil.ErrorOf(iamapi.ToAny[iampb.Policy](typo)), gcpcanon.ErrLossy)
	testutil.Fails(t, testutil.ErrorOf(iamapi.ToAny[storage.Policy](iampolicy.Policy{}.SetAuditLog("s", iampolicy.DataRead))), gcpcanon.ErrLossy)
	testutil.Fails(t, testutil.ErrorOf(iamapi.ToAny[iampb.Policy](parse(`{"auditConfigs":[{"auditLogConfigs":[{"logType":"NEW"}]}]}`))), gcpcanon.ErrLossy)
	testutil.Fails(t, testutil.ErrorOf(iamapi.ToAPI(parse(`{"bindings":[{"role":"r_withcond_1","members":["allUsers"]}]}`))), gcpcanon.ErrHiddenCondition)
	testutil.Fails(t, testutil.ErrorOf(iamapi.FromAPI(nil)), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(iamapi.FromAPI(&crm.Policy{Bindings: []*crm.Binding{nil}})), gcpcanon.ErrNullEntry)

	_, conditional := must(iamapi.FromAPI(&crm.Policy{Bindings: []*crm.Binding{{Role: "r", Condition: &crm.Expr{}}}})).Bindings()[0].Condition()
	testutil.Equal(t, conditional, true)
}

func TestAlignOnStructs(t *testing.T) {
	prior := &crm.Policy{Etag: "old", Bindings: []*crm.Binding{{Role: "z", Members: []string{"user:Zoe@x.com", "user:ana@x.com"}}, {Role: "a", Members: []string{"allUsers"}}}}
	live := &crm.Policy{Etag: "new", Version: 1, Bindings: []*crm.Binding{prior.Bindings[1], {Role: "z", Members: []string{"user:ana@x.com", "user:ben@x.com", "user:zoe@x.com"}}}}
	testutil.Equal(t, string(must(json.Marshal(must(iamapi.Align(prior, live))))),
		`{"bindings":[{"members":["user:Zoe@x.com","user:ana@x.com","user:ben@x.com"],"role":"z"},{"members":["allUsers"],"role":"a"}],"etag":"new","version":1}`)
	equivtest.AssertEqual(t, equivalence.IAMPolicy, live, must(iamapi.Align(nil, live)))
}
