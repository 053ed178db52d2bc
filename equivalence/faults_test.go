package equivalence_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// These tests hold promises about what is written, which equality cannot see.

func TestTheEtagOfARequestStillGuardsTheWrite(t *testing.T) {
	for _, request := range []string{
		`{"policy":{"bindings":[]},"etag":"BwY="}`, `{"policy":{},"etag":"BwY="}`, "etag: BwY=\npolicy: {etag: ''}",
		`{"policy":{"etag":"BwY="},"etag":"BwY="}`, `{"policy":{"etag":"BwY="},"etag":""}`, `{"policy":[{}],"etag":"BwY="}`,
	} {
		testutil.Equal(t, must(iampolicy.Parse([]byte(request))).Etag(), "BwY=")
	}
	for _, p := range must(perimeter.ParseList([]byte(`{"servicePerimeters":[{"name":"a"},{"name":"b"}],"etag":"0a"}`))) {
		testutil.Equal(t, p.Etag(), "0a")
	}
	testutil.Fails(t, testutil.ErrorOf(iampolicy.Parse([]byte(`{"policy":{"etag":"BwX="},"etag":"BwY="}`))), gcpcanon.ErrDuplicateKey)
	testutil.Fails(t, testutil.ErrorOf(iampolicy.Parse([]byte(`{"policy":{},"etag":["BwY="]}`))), gcpcanon.ErrWrongType)
}

func TestAnEditFindsTextThatIsNotUTF8(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte("aA\xff\xc3\xa9\xe2\x80")), 1, 4), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		role, word := iampolicy.Role("roles/"+text.Draw(t, "role")), text.Draw(t, "word")
		member := iampolicy.MembersOf("user:" + text.Draw(t, "user") + "@example.com")[0]
		condition := iampolicy.Condition{Title: word, Description: word, Location: word, Expression: "resource.name == '" + word + "'"}
		granted := iampolicy.Policy{}.Grant(role, condition, member)
		testutil.Equal(t, granted.Has(role, condition, member), true)
		testutil.Equal(t, []int{len(granted.Members(role)), len(granted.Roles(member))}, []int{1, 1})
		testutil.Equal(t, granted.Grant(role, condition, member).String(), granted.String())
		testutil.Equal(t, granted.Revoke(role, condition, member), iampolicy.Policy{})
		testutil.Equal(t, granted.SetMembers(role, condition), iampolicy.Policy{})
		testutil.Equal(t, must(granted.ReplaceCondition(role, condition, iampolicy.Condition{})), iampolicy.Policy{}.Grant(role, iampolicy.Condition{}, member))
		testutil.Equal(t, iampolicy.Policy{}.SetAuditLog(word, iampolicy.DataRead, member).RemoveAuditLog(word, iampolicy.DataRead), iampolicy.Policy{})

		rule := perimeter.NewIngressRule(perimeter.IngressFields{Title: word})
		holder := must(perimeter.Perimeter{}.EnsureRule(perimeter.Enforced, rule))
		for _, selector := range []perimeter.Selector{perimeter.ByTitle(perimeter.Ingress, word), perimeter.ByValue(rule), perimeter.ByFingerprint(rule.Fingerprint())} {
			testutil.Equal(t, must(holder.RemoveRule(perimeter.Enforced, selector)), perimeter.Perimeter{})
		}
	})
}

// gcloud takes a list for replace-all and an object for the rest, and refuses the other.
func TestFormatKeepsAListOfOnePerimeterAList(t *testing.T) {
	for text, opening := range map[string]string{
		`[{"name":"a"}]`: "[", "- name: a": "[", `{"servicePerimeters":[{"name":"a"}]}`: "[", `[]`: "[", `{"name":"a"}`: "{", "---\nname: a": "{",
	} {
		testutil.Equal(t, text+" "+string(must(equivalence.Perimeter.Format([]byte(text)))[:1]), text+" "+opening)
	}
	aligned := must(equivalence.Perimeter.Align([]byte(`[{"name":"a"}]`), []byte(`{"name":"a","title":"t"}`)))
	testutil.Equal(t, string(aligned), `[{"name":"a","title":"t"}]`)
}

// gcloud reads every file as YAML, even one that holds JSON.
func TestFormatReadsTheSameAsYAML(t *testing.T) {
	character := rapid.OneOf(rapid.RuneFrom([]rune(" -.\"\\#:\x7f\u0080\u0085\u009f\u00a0\u2028\u2029\ufeff\ufffe\uffff😀")), rapid.RuneFrom(nil, unicode.Cc))
	rapid.Check(t, func(t *rapid.T) {
		title := rapid.StringOfN(character, 1, 6, -1).Draw(t, "title")
		var read struct{ Title string }
		if err := yaml.Unmarshal(must(perimeter.Perimeter{}.WithTitle(title).Format()), &read); err != nil {
			t.Fatal(err)
		}
		testutil.Equal(t, read.Title, title)
	})
}

func TestAccessReadsBackAsItWasWritten(t *testing.T) {
	old := []byte(`{"bindings":[{"role":"roles/a","members":["allUsers"]}]}`)
	for _, new := range []string{string(old), `{}`, `{"bindings":[{"role":"roles/b","members":["allUsers"]}]}`, `{"bindings":[],"future":1}`} {
		access := must(equivalence.IAMPolicy.CompareAccess(old, []byte(new)))
		var back gcpcanon.Access
		must(0, json.Unmarshal(must(json.Marshal(access)), &back))
		testutil.Equal(t, []any{back.Relation(), back.String()}, []any{access.Relation(), access.String()})
	}
}

// A list is written whole, so an entry that is sent without a field erases it.
func TestWritesKeepUnknownFieldsInsideListEntries(t *testing.T) {
	audit := func(extra, logType string) iampolicy.Policy {
		return must(iampolicy.Parse(fmt.Appendf(nil, `{"bindings":[{"role":"roles/a","members":["allUsers"]%[1]s}],
			"auditConfigs":[{"service":"s"%[1]s,"auditLogConfigs":[{"logType":"ADMIN_READ"%[1]s},{"logType":%[2]q}]}]}`, extra, logType)))
	}
	merged := must(iampolicy.Merge(audit("", "DATA_READ"), audit("", "DATA_WRITE"), audit(`,"future":1`, "DATA_READ")))
	testutil.Equal(t, merged.AuditConfigs(), audit("", "DATA_WRITE").AuditConfigs())
	testutil.Equal(t, strings.Count(merged.String(), `"future":1`), 3)

	secrets := func(extra, version string) function.Function {
		return must(function.Parse(fmt.Appendf(nil, `{"name":"projects/p/locations/l/functions/f","serviceAccountEmail":"a@example.com",
			"secretEnvironmentVariables":[{"key":"A","secret":"a","version":"1"%[1]s},{"key":"B","secret":"b","version":%[2]q%[1]s}],
			"secretVolumes":[{"mountPath":"/s","secret":"s","versions":[{"path":"p","version":%[2]q%[1]s}]%[1]s}]}`, extra, version)))
	}
	plan := must(function.PlanUpdate(secrets(`,"future":1`, "1"), secrets("", "2")))
	equivtest.AssertEqual(t, equivalence.Function, secrets(`,"future":1`, "2"), plan.Body)
	testutil.Equal(t, must(function.PlanUpdate(secrets(`,"future":1`, "1"), secrets("", "1"))).IsEmpty(), true)
}
