package equivalence_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func asYAML(doc []byte) []byte {
	var value any
	must(0, json.Unmarshal(doc, &value))
	return must(yaml.Marshal(value))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	savings := map[string]func([]byte) []byte{
		"as it is":    func(doc []byte) []byte { return doc },
		"UTF-8 mark":  func(doc []byte) []byte { return append([]byte("\xef\xbb\xbf"), doc...) },
		"CRLF":        func(doc []byte) []byte { return []byte(strings.ReplaceAll(string(doc), "\n", "\r\n")) },
		"blank lines": func(doc []byte) []byte { return []byte("\n  \n" + string(doc) + "\n \n") },
		"UTF-16LE": func(doc []byte) []byte {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(doc))
		},
		"UTF-16BE": func(doc []byte) []byte {
			return must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(doc))
		},
		"comment": func(doc []byte) []byte { return append([]byte("# café\n---\n"), doc...) },
	}
	// Keys of maps and unknown fields have one spelling.
	keys := regexp.MustCompile(`"[a-z]+[A-Z][A-Za-z]*":`)
	capital := regexp.MustCompile(`[A-Z]`)
	snakeCase := func(key string) string {
		if key == `"logLevel":` || key == `"futureField":` {
			return key
		}
		return strings.ToLower(capital.ReplaceAllString(key, "_$0"))
	}
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		want := string(must(kind.Format(doc)))
		if rapid.Bool().Draw(t, "snake_case") {
			doc = []byte(keys.ReplaceAllStringFunc(string(doc), snakeCase))
		}
		for _, text := range [][]byte{must(json.MarshalIndent(json.RawMessage(doc), "", "  ")), asYAML(doc)} {
			name := rapid.SampledFrom(slices.Sorted(maps.Keys(savings))).Draw(t, "saving")
			if got, err := kind.Format(savings[name](text)); err != nil || string(got) != want {
				t.Fatalf("%s: %v\n%s\n%s", name, err, text, got)
			}
		}
	})
}

func TestFormsThatReadAsCleanJSON(t *testing.T) {
	const policy = `{"bindings":[{"role":"roles/a","members":["user:ana@example.com"],"condition":{"title":"2031.10","expression":"true"}}]}`
	const workload = `{"apiVersion":"serving.knative.dev/v1","kind":"Service","metadata":{"labels":{"on_call":"true"}},
		"spec":{"template":{"spec":{"volumes":[{"name":"v","secret":{"secretName":"s","defaultMode":256,"items":[{"key":"3","path":"p"}]}}]}}}}`
	for _, c := range []struct {
		name        string
		kind        equivalence.Kind
		text, clean string
	}{
		{"bare scalars", equivalence.IAMPolicy, "bindings:\n- {role: roles/a, members: [user:ana@example.com], condition: {title: 2031.10, expression: true}}", policy},
		{"flow style", equivalence.IAMPolicy, "{bindings: [{role: roles/a, members: [user:ana@example.com], condition: {title: '2031.10', expression: 'true'}}]}", policy},
		{"anchors and merges", equivalence.IAMPolicy, "bindings:\n- &a {role: roles/a, members: &m [allUsers]}\n- <<: *a\n  role: roles/b\n- {role: roles/c, members: *m}\n---\n",
			`{"bindings":[{"role":"roles/a","members":["allUsers"]},{"role":"roles/b","members":["allUsers"]},{"role":"roles/c","members":["allUsers"]}]}`},
		{"request", equivalence.IAMPolicy, `{"updateMask":"bindings","policy":` + policy + `}`, policy},
		{"asset", equivalence.IAMPolicy, `[{"name":"//x","asset_type":"x","resource":{"data":{}},"iam_policy":` + policy + `}]`, policy},
		{"Terraform block", equivalence.IAMPolicy, strings.NewReplacer(`"condition":`, `"condition":[`, `"true"}`, `"true","description":""}]`).Replace(policy), policy},
		{"no Terraform block", equivalence.IAMPolicy, `{"bindings":[{"role":"r","members":["m"],"condition":[]}]}`, `{"bindings":[{"role":"r","members":["m"]}]}`},
		{"escapes", equivalence.IAMPolicy, strings.Replace(policy, `"role":"roles/a"`, `"rol\u0065":"roles\/a"`, 1), policy},
		{"perimeter asset", equivalence.Perimeter, `{"assetType":"x","servicePerimeter":{"title":"p","perimeter_type":1}}`, `{"title":"p","perimeterType":"PERIMETER_TYPE_BRIDGE"}`},
		{"named perimeter asset", equivalence.Perimeter, `{"name":"//accesscontextmanager.googleapis.com/accessPolicies/1/servicePerimeters/p","servicePerimeter":{"title":"p"}}`, `{"title":"p"}`},
		{"a service's policy asset", equivalence.IAMPolicy, `{"name":"//run.googleapis.com/projects/p/locations/l/services/s","assetType":"x","iamPolicy":` + policy + `}`, policy},
		{"function asset", equivalence.Function, `{"name":"//cloudfunctions.googleapis.com/projects/p/locations/l/functions/f","resource":{"data":{"runtime":"go"}}}`, `{"runtime":"go"}`},
		{"unknown YAML scalars", equivalence.IAMPolicy, "bindings: []\netag: !!str 1\nx: [.5, 0x10, True, yes, ~]", `{"etag":"1","x":[0.5,16,true,"yes",null]}`},
		{"assets by line", equivalence.Perimeter, `{"asset_type":"x","service_perimeter":{"name":"b"}}` + "\n" + `{"asset_type":"x","service_perimeter":{"name":"a"}}`, `[{"name":"a"},{"name":"b"}]`},
		{"list response", equivalence.Perimeter, `{"servicePerimeters":[{"name":"b"},{"name":"a"}]}`, "---\nname: a\n---\nname: b\n"},
		{"YAML 1.1 flag", equivalence.Perimeter, "useExplicitDryRunSpec: yes", `{"useExplicitDryRunSpec":true}`},
		{"workload asset", equivalence.CloudRun, `{"name":"//run.googleapis.com/projects/p/locations/l/services/s","assetType":"x","resource":{"data":` + workload + `}}`, workload},
		{"octal mode", equivalence.CloudRun, "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {labels: {on_call: true}}\n" +
			"spec: {template: {spec: {volumes: [{name: v, secret: {secret_name: s, default_mode: 0400, items: [{key: 3, path: p}]}}]}}}", workload},
		{"seconds", equivalence.Function, `{"runtime":"go","timeout":90,"availableMemoryMb":"128"}`, `{"runtime":"go","timeout":"90s","availableMemoryMb":128}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			testutil.Equal(t, string(must(c.kind.Format([]byte(c.text)))), string(must(c.kind.Format([]byte(c.clean)))))
			testutil.Equal(t, must(equivalence.Detect([]byte(c.text))), c.kind)
		})
	}
}

func TestRefusalsNameCausePathAndLine(t *testing.T) {
	latin1 := func(text string) string { return must(charmap.ISO8859_1.NewEncoder().String(text)) }
	for _, c := range []struct {
		text    string
		cause   error
		path    string
		line    int
		mention string
	}{
		{"{\n\"bindings\": [\n{\"role\": }]}", gcpcanon.ErrSyntax, "bindings[0].role", 3, "missing value"},
		{"{\"bindings\": [", gcpcanon.ErrSyntax, "bindings", 1, "ends"},
		{"{\"bindings\": [],\n}", gcpcanon.ErrSyntax, "", 1, "no comma"},
		{"{\n// mine\n\"bindings\": []}", gcpcanon.ErrSyntax, "", 2, "no comments"},
		{"// mine\n{}", gcpcanon.ErrSyntax, "", 1, "no comments"},
		{"bindings:\n- role: a\n\tmembers: []", gcpcanon.ErrSyntax, "", 3, "not tabs"},
		{"```yaml\netag: a\n```", gcpcanon.ErrSyntax, "", 1, "Markdown fence"},
		{"etag:\u00a0a\nversion: 1", gcpcanon.ErrSyntax, "", 1, "no-break space"},
		{latin1("{\"etag\":\n\"é\"}"), gcpcanon.ErrSyntax, "etag", 2, "save it as UTF-8"},
		{latin1("etag: é"), gcpcanon.ErrSyntax, "", 0, "save it as UTF-8"},
		{"{\x00}\x00", gcpcanon.ErrSyntax, "", 1, "save it as UTF-8"},
		{"bindings:\n- condition:\n    expression: !resource.hasTagKey('k') || x", gcpcanon.ErrSyntax, "", 3, "in quotes"},
		{"bindings:\n- condition:\n    expression: !a b", gcpcanon.ErrSyntax, "bindings[0].condition.expression", 3, "in quotes"},
		{"bindings:\n- members:\n  - *\n", gcpcanon.ErrSyntax, "", 3, "in quotes"},
		{"bindings:\n- condition:\n    expression: ! (a || b)", gcpcanon.ErrSyntax, "bindings[0].condition.expression", 3, "in quotes"},
		{"bindings:\n- members: !Exclude [a]", gcpcanon.ErrSyntax, "bindings[0].members", 2, "tag"},
		{"bindings:\n- condition: !!null x", gcpcanon.ErrSyntax, "bindings[0].condition", 2, "tag"},
		{`{"policy":{},"binding":[]}`, gcpcanon.ErrTrailingData, "binding", 1, "outside policy"},
		{"bindings:\n- role: {{ role }}", gcpcanon.ErrSyntax, "bindings[0].role", 2, "template"},
		{"bindings:\n- Role: a", gcpcanon.ErrSyntax, "bindings[0].Role", 2, `write "role"`},
		{`{"bindings ": []}`, gcpcanon.ErrSyntax, `["bindings "]`, 1, `write "bindings"`},
		{"etag: a\netag: b", gcpcanon.ErrDuplicateKey, "etag", 2, ""},
		{"{\"auditConfigs\": [],\n\"audit_configs\": null}", gcpcanon.ErrDuplicateKey, "audit_configs", 2, "two spellings"},
		{`{"etag":"a","future":{"x":1,"x":2}}`, gcpcanon.ErrDuplicateKey, "future.x", 1, ""},
		{`{"iamPolicy":{},"iam_policy":{"bindings":[]}}`, gcpcanon.ErrDuplicateKey, "iamPolicy", 1, "twice"},
		{`{"policy":{},"iamPolicy":{"bindings":[]}}`, gcpcanon.ErrTrailingData, "iamPolicy", 1, "outside policy"},
		{"bindings:\n- members:\n  - a\n  -\n", gcpcanon.ErrNullEntry, "bindings[0].members[1]", 4, ""},
		{`{"bindings":[{"members":"allUsers"}]}`, gcpcanon.ErrWrongType, "bindings[0].members", 1, "want a list"},
		{`{"bindings":[{"role":3}]}`, gcpcanon.ErrWrongType, "bindings[0].role", 1, "in quotes"},
		{`{"bindings":[{"condition":[{},{}]}]}`, gcpcanon.ErrWrongType, "bindings[0].condition", 1, "want an object"},
		{"bindings:\n- members:\n  - user: ana@example.com", gcpcanon.ErrWrongType, "bindings[0].members[0]", 3, "space after the colon"},
		{"- bindings:\n  - members:\n    - user: ana@example.com", gcpcanon.ErrWrongType, "[0].bindings[0].members[0]", 3, "space after the colon"},
		{"policy:\n  bindings:\n  - members:\n    - user: ana@example.com", gcpcanon.ErrWrongType, "bindings[0].members[0]", 4, "space after the colon"},
		{"version: three", gcpcanon.ErrWrongType, "version", 1, "whole number"},
		{"[]", gcpcanon.ErrWrongType, "", 1, "list of 0"},
		{"hello", gcpcanon.ErrWrongType, "", 1, `"hello"`},
		{"{}\n{}", gcpcanon.ErrTrailingData, "", 2, ""},
		{"{}\n\nUpdated IAM policy.", gcpcanon.ErrTrailingData, "", 3, "Updated"},
		{"etag: a\n---\netag: b", gcpcanon.ErrTrailingData, "", 3, ""},
		{"", gcpcanon.ErrEmpty, "", 0, ""},
		{"\xef\xbb\xbf# nothing\n---\n", gcpcanon.ErrEmpty, "", 0, ""},
		{"null", gcpcanon.ErrEmpty, "", 0, ""},
		{`{"error":{"code":403,"message":"denied\u001b[2J"}}`, gcpcanon.ErrAPIError, "", 1, `403`},
		{"ERROR: (gcloud.projects.get-iam-policy) NOT_FOUND: not found", gcpcanon.ErrAPIError, "", 1, "not found"},
		{`{"ingressFrom":{}}`, gcpcanon.ErrWrongKind, "", 1, "ingress rule"},
		{"apiVersion: iam.cnrm.cloud.google.com/v1beta1\nkind: IAMPolicy", gcpcanon.ErrWrongKind, "", 1, ""},
		{`{"name":"projects/1","etag":"x"}`, gcpcanon.ErrWrongKind, "", 1, ""},
		{`{"hello":"world"}`, gcpcanon.ErrWrongKind, "", 1, `"hello"`},
	} {
		t.Run(c.text, func(t *testing.T) {
			got, err := equivalence.IAMPolicy.Format([]byte(c.text))
			refusal, ok := errors.AsType[*gcpcanon.ParseError](err)
			if !ok || got != nil || !errors.Is(err, c.cause) || refusal.Path != c.path || c.line != 0 && refusal.Line != c.line ||
				!strings.Contains(err.Error(), c.mention) || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("got %q, %v\nwant %v at %q, line %d, with %q", got, err, c.cause, c.path, c.line, c.mention)
			}
		})
	}
}

func TestEachKindRefusesTheOthers(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		for _, other := range allKinds {
			if _, err := other.Canonical(doc); other != kind && !errors.Is(err, gcpcanon.ErrWrongKind) {
				t.Fatalf("as %s: %v", other, err)
			}
		}
	})
}

func TestUnknownFieldsAreKeptExactly(t *testing.T) {
	const kept = `"future":{"big":12345678901234567890,"list":[2,null,1],"snake_key":{}}`
	doc := fmt.Appendf(nil, `{"bindings":[{"members":["allUsers"],"role":"r"}],%s}`, kept)
	testutil.Equal(t, string(must(equivalence.IAMPolicy.Canonical(doc))), string(doc))
	for old, new := range map[string]string{"890": "891", "2,null,1": "1,null,2", "snake_key": "snakeKey", "{}": "[]"} {
		equivtest.AssertDifferent(t, equivalence.IAMPolicy, doc, strings.Replace(string(doc), old, new, 1))
		equivtest.AssertEqual(t, equivalence.IAMPolicy, doc, strings.Replace(string(doc), old, new, 1), gcpcanon.IgnoreUnknownFields())
	}
}

func TestKinds(t *testing.T) {
	for _, kind := range allKinds {
		testutil.Equal(t, uint8(must(equivalence.ParseKind(kind.String()))), uint8(kind))
	}
	testutil.Fails(t, testutil.ErrorOf(equivalence.ParseKind("IAM")), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(equivalence.Kind(0).Equal([]byte("{}"), []byte("{}"))), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(equivalence.Detect([]byte(`{"title":"which?"}`))), gcpcanon.ErrWrongKind)
	access, err := equivalence.CloudRun.CompareAccess([]byte("{}"), []byte("{}"))
	testutil.Fails(t, err, errors.ErrUnsupported)
	testutil.Equal(t, access.Relation(), gcpcanon.Unknown)
}
