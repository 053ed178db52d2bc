package detect_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// nested returns an object that holds an empty object at a dotted path.
func nested(path string) string {
	text := "{}"
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		text = fmt.Sprintf(`{%q:%s}`, key, text)
	}
	return text
}

// guessed returns the name of the kind that a text is taken for, or "" if it is refused.
func guessed(t *testing.T, text string) string {
	t.Helper()
	kind, err := detect.Guess(read(text))
	if err != nil {
		testutil.Fails(t, err, gcpcanon.ErrWrongKind)
		return ""
	}
	return kind.Name
}

// Each list holds words, and each word alone must tell its kind.
var marksOfKinds = []struct{ kind, keys, commonKeys, names, types, assetTypes, entryKeys string }{
	{kind: "iam", keys: "bindings auditConfigs", types: "google.iam.v1.Policy"},
	{
		kind: "perimeter",
		keys: `perimeterType useExplicitDryRunSpec
			status.resources status.accessLevels status.restrictedServices status.vpcAccessibleServices status.ingressPolicies status.egressPolicies
			spec.resources spec.accessLevels spec.restrictedServices spec.vpcAccessibleServices spec.ingressPolicies spec.egressPolicies`,
		names:      "accessPolicies/1/servicePerimeters/p servicePerimeters/p",
		types:      "google.identity.accesscontextmanager.v1.ServicePerimeter",
		assetTypes: "identity.accesscontextmanager.googleapis.com/ServicePerimeter accesscontextmanager.googleapis.com/ServicePerimeter",
	},
	{kind: "ingress", keys: "ingressFrom ingressTo"},
	{kind: "egress", keys: "egressFrom egressTo"},
	{
		kind: "cloudrun", keys: "template.containers template.template spec.template.spec", commonKeys: "template spec.template",
		names:      "projects/p/locations/l/services/s projects/p/locations/l/jobs/j projects/p/locations/l/workerPools/w",
		types:      "google.cloud.run.v1.Service google.cloud.run.v2.Job",
		assetTypes: "run.googleapis.com/Service run.googleapis.com/Job run.googleapis.com/WorkerPool",
	},
	{
		kind:       "function",
		keys:       "entryPoint httpsTrigger availableMemoryMb sourceArchiveUrl buildConfig.runtime buildConfig.entryPoint buildConfig.source",
		commonKeys: "runtime eventTrigger serviceAccountEmail serviceConfig",
		names:      "projects/p/locations/l/functions/f", types: "google.cloud.functions.v2beta.Function",
		assetTypes: "cloudfunctions.googleapis.com/CloudFunction cloudfunctions.googleapis.com/Function",
	},
	{
		kind: "level", keys: "basic.conditions basic.combiningFunction custom.expr",
		names: "accessPolicies/1/accessLevels/a", types: "google.identity.accesscontextmanager.v1.AccessLevel",
		assetTypes: "identity.accesscontextmanager.googleapis.com/AccessLevel accesscontextmanager.googleapis.com/AccessLevel",
		entryKeys:  "ipSubnetworks devicePolicy regions requiredAccessLevels vpcNetworkSources negate members",
	},
	{
		kind: "deny", keys: "rules.denyRule",
		names: "policies/a%2Fb/denypolicies/d policies/a/projects/1/denypolicies/d",
		types: "google.iam.v2.Policy google.iam.v2beta.Policy", assetTypes: "iam.googleapis.com/PolicyV2",
	},
	{
		kind: "dataset", keys: "access datasetReference", assetTypes: "bigquery.googleapis.com/Dataset",
		entryKeys: "userByEmail groupByEmail specialGroup iamMember domain view routine dataset",
	},
	{
		kind: "role", keys: "includedPermissions", commonKeys: "stage",
		names: "roles/r projects/p/roles/r organizations/1/roles/r", types: "google.iam.admin.v1.Role", assetTypes: "iam.googleapis.com/Role",
	},
}

func TestEveryMarkTellsItsKindAlone(t *testing.T) {
	withOddName := func(object string) string { return `{"name":"things/t",` + object[1:] }
	var covered []*detect.Kind
	for _, row := range marksOfKinds {
		covered = append(covered, detect.Named(row.kind))
		want := map[string]string{}
		for key := range strings.FieldsSeq(row.keys) {
			want[withOddName(nested(key))] = row.kind
		}
		for key := range strings.FieldsSeq(row.commonKeys) {
			want[nested(key)] = row.kind
			want[withOddName(nested(key))] = ""
		}
		for name := range strings.FieldsSeq(row.names) {
			want[`{"name":"`+name+`"}`] = row.kind
			want[`{"name":"//x.googleapis.com/`+name+`"}`] = row.kind
			want[`{"name":"`+name+`/x"}`] = ""
			want[`{"name":"x`+name+`"}`] = ""
		}
		for typ := range strings.FieldsSeq(row.types) {
			want[`{"@type":"type.googleapis.com/`+typ+`"}`] = row.kind
		}
		for typ := range strings.FieldsSeq(row.assetTypes) {
			want[`{"assetType":"`+typ+`","resource":{"data":{}}}`] = row.kind
		}
		for key := range strings.FieldsSeq(row.entryKeys) {
			want[`[{},`+nested(key)+`]`] = row.kind
		}
		for text, kind := range want {
			if got := guessed(t, text); got != kind {
				t.Errorf("%s was taken for %q, want %q", text, got, kind)
			}
		}
	}
	testutil.Equal(t, slices.Equal(covered, detect.Kinds()), true)
	testutil.Equal(t, detect.Named("bucket") == nil, true)
}

func TestWeakAndConflictingMarks(t *testing.T) {
	for text, want := range map[string]string{
		// A policy that grants nothing has only fields that many resources have.
		`{}`:             "iam",
		`[{"etag":"e"}]`: "iam",
		`{"etag":"e","version":1,"kind":"","resourceId":"b","bindings":null,"auditConfigs":null,"audit_configs":null}`: "iam",
		`{"etag":"e","other":1}`:      "",
		`[{"etag":"e"},{"etag":"f"}]`: "",
		`{"kind":"storage#bucket"}`:   "",
		`[]`:                          "",

		// So has a perimeter with no configuration.
		`{"name":"p","title":"t","description":"d","etag":"e","createTime":"c","updateTime":"u","status":{},"spec":{}}`: "perimeter",
		`{"name":"projects/p","title":"t"}`:  "",
		`{"name":"p"}`:                       "",
		`{"title":"t"}`:                      "",
		`{"name":1,"title":"t"}`:             "",
		`{"name":"a/p","title":"t"}`:         "",
		`{"name":"p","title":"t","other":1}`: "",

		`[{},{"egressTo":{}}]`:                  "egress",
		`[{"role":"r","members":[]}]`:           "",
		`{"name":"policies/denypolicies/d"}`:    "",
		`{"name":"policies/a/b/allowpolicy/d"}`: "",
		`{"access":null,"stage":"GA"}`:          "role",

		// Kubernetes has services and jobs too, so Cloud Run's kinds need its API version.
		`{"kind":"Job"}`:                                             "",
		`{"apiVersion":"run.googleapis.com/v1"}`:                     "cloudrun",
		`{"apiVersion":"run.googleapis.com/v1","kind":"Job"}`:        "cloudrun",
		`{"apiVersion":"run.googleapis.com/v1","kind":"WorkerPool"}`: "cloudrun",
		`{"apiVersion":"run.googleapis.com/v1","kind":"Execution"}`:  "",
		`{"kind":"DenyPolicy","name":"things/t"}`:                    "deny",
		`{"@type":"type.googleapis.com/google.cloud.run.v2.Revision","name":"projects/p/locations/l/services/s/revisions/r"}`: "",

		// Fields outrank a name, unless the name's kind has a field there too.
		`{"name":"roles/r","status":{"resources":[]}}`:                                                "perimeter",
		`{"name":"projects/p/locations/l/functions/f","template":{"containers":[]}}`:                  "cloudrun",
		`{"name":"projects/p/locations/l/functions/f","template":{"containers":[]},"entryPoint":"e"}`: "function",
		`{"name":"projects/p/locations/l/functions/f","entryPoint":"e"}`:                              "function",

		// An asset is named after its resource, but its content tells the kind.
		`{"name":"//iam.googleapis.com/roles/r","assetType":"iam.googleapis.com/Role"}`: "",
		`{"name":"//iam.googleapis.com/roles/r","iamPolicy":{}}`:                        "iam",
		`{"name":"//iam.googleapis.com/roles/r","servicePerimeter":1}`:                  "",
		`{"name":"//iam.googleapis.com/roles/r","accessLevel":{"name":"a"}}`:            "level",
		`{"assetType":"x","includedPermissions":[]}`:                                    "role",
		`{"resource":{"data":{"entryPoint":"e"}}}`:                                      "function",
		`{"assetType":"a.googleapis.com/B","resource":{"data":{"entryPoint":"e"}}}`:     "",
		`{"policy":"text"}`: "",
		`{"roles":[]}`:      "role",
	} {
		if got := guessed(t, text); got != want {
			t.Errorf("%s was taken for %q, want %q", text, got, want)
		}
	}
}

// A model writes its mark beside unknown fields, whatever they are called.
func TestAMarkOutranksEveryOtherField(t *testing.T) {
	const foreign = `"name":"roles/r","@type":"x","kind":"x"`
	for kind, texts := range map[*detect.Kind][]string{
		detect.IAM:       {`"bindings":[],` + foreign, `"bindings":[],"policy":{}`},
		detect.Perimeter: {`"useExplicitDryRunSpec":false,` + foreign},
		detect.Ingress:   {`"ingressFrom":{},` + foreign},
		detect.Egress:    {`"egressFrom":{},` + foreign},
		detect.Level:     {`"basic":{"conditions":[]},` + foreign},
		detect.Role:      {`"includedPermissions":[],` + foreign},
		detect.Config:    {`"resources":[],` + foreign},
		detect.Binding:   {`"members":[],` + foreign},
		detect.Function: {
			`"@type":"` + detect.FunctionV1Type + `","kind":"x","assetType":"x"`,
			`"@type":"` + detect.FunctionV2Type + `","name":"roles/r"`,
		},
		detect.CloudRun: {
			`"@type":"` + detect.RunV2TypePrefix + `Service","kind":"x"`,
			`"@type":"` + detect.RunV2TypePrefix + `Job","name":"roles/r"`,
			`"@type":"` + detect.RunV2TypePrefix + `WorkerPool","assetType":"x"`,
			`"apiVersion":"serving.knative.dev/v1","kind":"Service","name":"roles/r","@type":"x"`,
		},
	} {
		for _, text := range texts {
			if !kind.Takes(&read("{" + text + "}").Roots[0]) {
				t.Errorf("{%s} is not taken for %s", text, kind.Noun)
			}
		}
	}
}

func TestAPartIsTakenByEachOfItsKeys(t *testing.T) {
	for kind, keys := range map[*detect.Kind]string{
		detect.Config:         "resources accessLevels restrictedServices vpcAccessibleServices ingressPolicies egressPolicies",
		detect.Binding:        "role members",
		detect.DenyRule:       "denyRule",
		detect.DatasetEntry:   "role userByEmail view",
		detect.LevelCondition: "regions members",
	} {
		// Without a key of its own, the name would make it another resource.
		testutil.Equal(t, kind.Takes(&read(`{"name":"things/t"}`).Roots[0]), false)
		for key := range strings.FieldsSeq(keys) {
			if _, err := kind.One(read(`{"name":"things/t","` + key + `":[]}`)); err != nil {
				t.Errorf("as %s, an object with %s gave the error %v", kind.Noun, key, err)
			}
		}
	}
}

func TestANameAloneIsAPerimeterOnlyIfItCanBeNothingElse(t *testing.T) {
	for text, isTaken := range map[string]bool{
		`{"name":"things/t"}`:                  true,
		`{"name":"projects/p","title":"t"}`:    true,
		`{"name":"projects/p"}`:                false,
		`{"name":"folders/1"}`:                 false,
		`{"name":"organizations/1"}`:           false,
		`{"name":"/p"}`:                        false,
		`{"name":"roles/r","title":"t"}`:       false,
		`{"name":"things/t","displayName":""}`: false,
	} {
		_, err := detect.Perimeter.One(read(text))
		if (err == nil) != isTaken || err != nil && !errors.Is(err, gcpcanon.ErrWrongKind) {
			t.Errorf("%s gave the error %v", text, err)
		}
	}
	testutil.Fails(t, testutil.ErrorOf(detect.Function.One(read(`{"name":"things/t"}`))), gcpcanon.ErrWrongKind)
}

func TestKindsReturnsACopy(t *testing.T) {
	clear(detect.Kinds())
	testutil.Equal(t, detect.Named("iam") == detect.IAM, true)
}
