package equivalence_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAlignKeepsWhatDidNotChange(t *testing.T) {
	for _, c := range []struct {
		name              string
		kind              equivalence.Kind
		prior, live, want string
	}{
		{"members", equivalence.IAMPolicy,
			`{"version":3,"bindings":[{"role":"z","members":["user:Zoe@x.com","user:gone@x.com","user:ana@x.com"]},{"role":"a","members":[]}]}`,
			`{"etag":"e","bindings":[{"role":"b","members":["allUsers"]},{"members":["user:ana@x.com","user:New@x.com","user:zoe@x.com"],"role":"z"}]}`,
			`{"version":3,"bindings":[{"role":"z","members":["user:Zoe@x.com","user:ana@x.com","user:New@x.com"]},{"role":"a","members":[]},{"members":["allUsers"],"role":"b"}]}`},
		{"split binding", equivalence.IAMPolicy,
			`{"bindings":[{"role":"r","members":["b:2"]},{"role":"r","members":["b:0"]},{"role":"q","members":["b:1"]},{"role":"r","members":["b:1"]}]}`,
			`{"bindings":[{"role":"q","members":["b:1"]},{"role":"r","members":["b:1","b:2","b:3"]}]}`,
			`{"bindings":[{"role":"r","members":["b:2"]},{"role":"q","members":["b:1"]},{"role":"r","members":["b:1","b:3"]}]}`},
		{"condition", equivalence.IAMPolicy,
			`{"bindings":[{"role":"r","members":["b:2","b:1"],"condition":{"title":"t","expression":"b &&\n a == 'x'","description":""}}],"audit_configs":null}`,
			`{"bindings":[{"role":"r","members":["b:1","b:2"],"condition":{"title":"t","expression":"a == \"x\" && b","description":"new"}}]}`,
			`{"bindings":[{"role":"r","members":["b:2","b:1"],"condition":{"title":"t","expression":"b &&\n a == 'x'","description":"new"}}],"audit_configs":null}`},
		{"untitled rule", equivalence.Perimeter,
			`{"status":{"restricted_services":["z","a"],"ingressPolicies":[{"ingressFrom":{"identities":["b:9","b:8"]}},{"title":"a"}]}}`,
			`{"status":{"restrictedServices":["a","m","z"],"ingressPolicies":[{"title":"a"},{"ingressFrom":{"identities":["b:7","b:8","b:9"]}}]}}`,
			`{"status":{"restricted_services":["z","a","m"],"ingressPolicies":[{"ingressFrom":{"identities":["b:9","b:8","b:7"]}},{"title":"a"}]}}`},
		{"one rule stays an object", equivalence.EgressRules,
			"egressTo: {resources: [z, a]}", `[{"egressTo":{"resources":["a","b","z"]}}]`, `{"egressTo":{"resources":["z","a","b"]}}`},
		{"Terraform's blocks stay wrapped, and new ones are wrapped", equivalence.IngressRules,
			`{"title":"t","ingress_from":[{"identity_type":"","identities":["b:2","b:1"],"sources":[]}],"ingress_to":[]}`,
			`{"title":"t","ingressFrom":{"identities":["b:1","b:2"],"sources":[{"pscEndpoint":{"forwardingRule":"f"}}]},"ingressTo":{"operations":[{"serviceName":"s"}]}}`,
			`{"title":"t","ingress_from":[{"identity_type":"","identities":["b:2","b:1"],"sources":[{"psc_endpoint":[{"forwarding_rule":"f"}]}]}],"ingress_to":[{"operations":[{"service_name":"s"}]}]}`},
		{"Terraform's attributes are emptied and not removed", equivalence.IngressRules,
			`[{"title":"t","ingress_from":[{"identity_type":"ANY_IDENTITY","identities":[]}],"ingress_to":[{"resources":["*"]}]},{"title":"u","ingress_from":[null]}]`,
			`[{"title":"t","ingressFrom":{"identities":["b:1"]}},{"title":"u","ingressFrom":{"identityType":"ANY_IDENTITY"}},{"title":"v","ingressTo":{"roles":["r"]}}]`,
			`[{"title":"t","ingress_from":[{"identity_type":null,"identities":["b:1"]}],"ingress_to":[]},{"title":"u","ingress_from":[{"identity_type":"ANY_IDENTITY"}]},{"ingress_to":[{"roles":["r"]}],"title":"v"}]`},
		{"Terraform's bare list", equivalence.Level,
			`[{"regions":["US","DE"],"device_policy":[]}]`,
			`[{"regions":["DE","US"],"devicePolicy":{"requireCorpOwned":true}}]`,
			`[{"regions":["US","DE"],"device_policy":[{"require_corp_owned":true}]}]`},
		{"Terraform's workload, whose maps are not respelled", equivalence.CloudRun,
			`{"template":[{"containers":[{"image":"a","env":[{"name":"A","value":"1"}]}]}],"labels":{"a_b":"1","gone":"1"}}`,
			`{"template":{"containers":[{"image":"a","env":[{"name":"A","value":"1"},{"name":"B","valueSource":{"secretKeyRef":{"secret":"s"}}}]},{"workingDir":"w"}]},"labels":{"a_b":"1","cD":"2"}}`,
			`{"template":[{"containers":[{"image":"a","env":[{"name":"A","value":"1"},{"name":"B","value_source":[{"secret_key_ref":[{"secret":"s"}]}]}]},{"working_dir":"w"}]}],"labels":{"a_b":"1","cD":"2"}}`},
		{"a dataset's other settings stay out of a bare list", equivalence.Dataset,
			`[{"role":"READER","domain":"example.com"}]`,
			`{"location":"EU","access":[{"role":"WRITER","domain":"example.com"}]}`,
			`[{"domain":"example.com","role":"WRITER"}]`},
		{"an export's snake_case has no blocks, and an unknown field is not respelled", equivalence.Perimeter,
			`{"status":{"restricted_services":["z","a"]}}`,
			`{"status":{"restrictedServices":["a","z"],"vpcAccessibleServices":{"enableRestriction":true,"newField":{"aB":1}}}}`,
			`{"status":{"restricted_services":["z","a"],"vpc_accessible_services":{"enable_restriction":true,"newField":{"aB":1}}}}`},
		{"no change", equivalence.EgressRules, "# mine\negressTo: {resources: [z, a]}", `[{"egressTo":{"resources":["a","z"]}}]`, "# mine\negressTo: {resources: [z, a]}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			testutil.Equal(t, string(must(c.kind.Align([]byte(c.prior), []byte(c.live)))), c.want)
		})
	}
	hidden := []byte(`{"bindings":[{"role":"roles/a_withcond_01","members":["allUsers"]}]}`)
	testutil.Fails(t, testutil.ErrorOf(equivalence.IAMPolicy.Align([]byte("{}"), hidden)), gcpcanon.ErrHiddenCondition)
}
