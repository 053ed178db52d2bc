package detect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// opened returns the documents of a text as JSON, or the error's message.
func opened(kind *detect.Kind, text string) string {
	documents, err := kind.All(read(text))
	if err != nil {
		return err.Error()
	}
	var texts []string
	for _, d := range documents {
		texts = append(texts, string(d.Root.JSON()))
	}
	return strings.Join(texts, " ")
}

type openCase struct {
	kind       *detect.Kind
	text, want string
}

func runOpenCases(t *testing.T, cases []openCase) {
	t.Helper()
	for _, c := range cases {
		if got := opened(c.kind, c.text); got != c.want {
			t.Errorf("as %s, %s\n gave %s\n want %s", c.kind.Noun, c.text, got, c.want)
		}
	}
}

func TestEnvelopesAreOpened(t *testing.T) {
	runOpenCases(t, []openCase{
		{detect.IAM, `{"policy":{"version":3},"update_mask":"m","resource":"r","etag":"e","other":null,"blank":""}`, `{"version":3,"etag":"e"}`},
		{detect.IAM, `{"policy":{"etag":"e"},"etag":"e"}`, `{"etag":"e"}`},
		{detect.IAM, `{"policy":{"etag":"e"},"etag":""}`, `{"etag":"e"}`},
		// An etag that is no text is passed on, so that binding refuses it.
		{detect.IAM, `{"policy":{},"etag":{}}`, `{"etag":{}}`},
		{detect.Role, `{"role":{"title":"t"},"roleId":"r","parent":"p"}`, `{"title":"t"}`},
		{detect.Role, `{"roles":[{"title":"a"},{"title":"b"}]}`, `{"title":"a"} {"title":"b"}`},
		{detect.Perimeter, `{"servicePerimeters":[{},{}],"parent":"p","etag":"e"}`, `{"etag":"e"} {"etag":"e"}`},
		{detect.Level, `[{"regions":["DE"]}]`, `{"basic":{"conditions":[{"regions":["DE"]}]}}`},
		{detect.Perimeter, "name: a\n---\nname: b\n", `{"name":"a"} {"name":"b"}`},

		// An asset may hold a document both as its own content and as its resource.
		{detect.Perimeter, `{"servicePerimeter":{"name":"a"},"resource":{"data":{"name":"b"}}}`, `{"name":"a"}`},
		{
			detect.Perimeter, `{"assetType":"x","servicePerimeter":{"name":"a"}} {"assetType":"x","servicePerimeter":{"name":"b"}}`,
			`{"name":"a"} {"name":"b"}`,
		},
		// A document's own field can be called as an envelope is.
		{detect.IAM, `{"bindings":[],"policy":{}}`, `{"bindings":[],"policy":{}}`},
		// Rules can have a field that another kind's entries have.
		{detect.Ingress, `[{"ingressTo":{},"members":[]}]`, `{"ingressTo":{},"members":[]}`},
	})
}

func TestARefusalSaysWhatWasFoundAndWhere(t *testing.T) {
	const wrongKind, trailing = "line 1: wrong kind of document: ", "data after the document"
	runOpenCases(t, []openCase{
		{detect.IAM, `{"ingressTo":{}}`, wrongKind + "want an IAM policy, got an ingress rule"},
		{detect.IAM, `[{"regions":[]}]`, wrongKind + "want an IAM policy, got a list from an access level"},
		{detect.IAM, `{"name":"p"}`, wrongKind + `want an IAM policy, got another resource, whose name is "p"`},
		{detect.IAM, `{"kind":"k"}`, wrongKind + `want an IAM policy, got another resource, whose kind is "k"`},
		{detect.IAM, `{"apiVersion":"v"}`, wrongKind + `want an IAM policy, got another resource, whose apiVersion is "v"`},
		{detect.IAM, `{"apiVersion":"v","kind":"k"}`, wrongKind + `want an IAM policy, got another resource, of kind "k" in "v"`},
		{detect.IAM, `{"assetType":"a/b"}`, wrongKind + `want an IAM policy, got an asset of type "a/b" with other content`},
		{detect.IAM, `{"name":1}`, wrongKind + "want an IAM policy, got another resource"},
		{detect.CloudRun, `{"taskGroups":[]}`, wrongKind + "want a Cloud Run workload, got a Batch job"},
		{detect.CloudRun, `{"privatePoolV1Config":{}}`, wrongKind + "want a Cloud Run workload, got a Cloud Build worker pool"},
		{
			detect.Deny, `{"policies":[{"name":"n","uid":"u"}]}`,
			wrongKind + "want a deny policy, got a list of policies, which leaves out their rules; get each policy by its name",
		},
		{detect.IAM, `"text"`, `line 1: wrong type: want an IAM policy, got the text "text"`},
		{detect.IAM, `[{},1]`, `line 1: [1]: wrong type: want an IAM policy, got a number`},
		{detect.Perimeter, `{"servicePerimeters":[1],"etag":"b"}`, "line 1: [0]: wrong type: want a service perimeter, got a number"},
		{detect.Perimeter, `{"servicePerimeters":[1,{"etag":"a"}],"etag":"b"}`, "line 1: etag: repeated key: the request and the document in it have different etags; keep the one that was read last"},

		{detect.IAM, `[{},{"policy":{},"etag":"","version":3}]`, "line 1: [1].version: " + trailing + ": it stands outside policy and would be ignored; move or remove it"},
		{detect.IAM, `[{"policy":{"etag":"a"},"etag":"b"}]`, "line 1: [0].etag: repeated key: the request and the document in it have different etags; keep the one that was read last"},
		{detect.IAM, `[{"policy":{},"iamPolicy":{}}]`, "line 1: [0].iamPolicy: " + trailing + ": it stands outside policy and would be ignored; move or remove it"},
		{detect.Role, `{"roles":[],"next_page_token":"t"}`, "line 1: next_page_token: " + trailing + ": this is one page of a longer list; join the pages"},
		{detect.Role, `{"role":{},"etag":"e"}`, "line 1: etag: " + trailing + ": it stands outside role and would be ignored; move or remove it"},
		{detect.Role, "title: a\n---\ntitle: b", "line 3: " + trailing + ": a second document starts here; keep one in a file"},
		{detect.IAM, "{}\n{\"assetType\":\"a/b\"}", "line 2: " + trailing + ": a second asset starts here; read a whole export with gcpcanon org, or package inventory"},

		{detect.IAM, `{"error":{"code":403,"status":"DENIED","message":"No."}}`, `line 1: saved API error: the call failed with "403 DENIED No."; fetch the document again`},
		{detect.IAM, `{"error":"invalid_grant"}`, `line 1: saved API error: the call failed with "invalid_grant"; fetch the document again`},
	})
}

func TestARefusalBlamesTheLineOfItsCause(t *testing.T) {
	runOpenCases(t, []openCase{
		{
			detect.Perimeter, "servicePerimeter: {}\nservice_perimeter: {}",
			"line 1: servicePerimeter: repeated key: a service perimeter is given twice; keep one",
		},
		{
			detect.IAM, "policy: {}\nversion: 3",
			"line 2: version: data after the document: it stands outside policy and would be ignored; move or remove it",
		},
		{
			detect.IAM, "policy: {etag: a}\netag: b",
			"line 2: etag: repeated key: the request and the document in it have different etags; keep the one that was read last",
		},
		{detect.Role, "- title: a\n- null", "line 2: [1]: null entry: want a role; remove the entry"},
		{detect.Role, "id: 1\nerror: gone", `line 2: saved API error: the call failed with "gone"; fetch the document again`},
	})
	for text, want := range map[string]string{
		"title: a\n---\ntitle: b": "line 3: data after the document: a second document starts here; keep one in a file",
		"- title: a\n- title: b":  "line 1: wrong type: want a role, got a list of 2",
		"[]":                      "line 1: wrong type: want a role, got a list of 0",
	} {
		testutil.Equal(t, fmt.Sprint(testutil.ErrorOf(detect.Role.One(read(text)))), want)
	}
}

func TestEachKindAndLookalikeIsNamedInPlainWords(t *testing.T) {
	var nouns []string
	for _, kind := range append(detect.Kinds(), detect.Config, detect.Binding, detect.DenyRule, detect.DatasetEntry, detect.LevelCondition) {
		nouns = append(nouns, kind.Noun)
	}
	testutil.Equal(t, strings.Join(nouns, ", "), "an IAM policy, a service perimeter, an ingress rule, an egress rule, "+
		"a Cloud Run workload, a function, an access level, a deny policy, a BigQuery dataset, a role, a perimeter's configuration, "+
		"a binding, a rule of a deny policy, an entry of a dataset's access list, a level's condition")

	const refusal = "line 1: wrong kind of document: want a role, got "
	runOpenCases(t, []openCase{
		{detect.Role, `{"name":"n","schedule":"s"}`, refusal + "a Cloud Scheduler job"},
		{detect.Role, `{"resource":"r","assetType":"a/b","policy":{}}`, refusal + "a search result, from which a query drops bindings; read the policy itself"},
		{detect.Role, `{"format_version":"1","terraform_version":"1"}`, refusal + "a Terraform plan or state; judge a plan with gcpcanon plan"},
	})
}

func TestGuessSaysWhetherItFoundAnotherResourceOrNoMark(t *testing.T) {
	for text, want := range map[string]string{
		`{"kind":"k"}`: `this is another resource, whose kind is "k"`,
		`{"other":1}`:  "nothing in an object marks what kind of document it is",
		`"text"`:       `nothing in the text "text" marks what kind of document it is`,
	} {
		testutil.Equal(t, fmt.Sprint(testutil.ErrorOf(detect.Guess(read(text)))), "line 1: wrong kind of document: "+want)
	}
}

func TestADocumentKnowsHowTheFileHeldIt(t *testing.T) {
	type facts struct {
		IsYAML, InList, FromBareList bool
		Line                         int
	}
	for text, want := range map[string]facts{
		`{"title":"t"}`:         {false, false, false, 1},
		`[{"title":"t"}]`:       {false, true, false, 1},
		"title: t":              {true, false, false, 1},
		"- title: t":            {true, true, false, 1},
		"# Two\n- regions: [a]": {true, false, true, 2},
	} {
		for _, d := range append(testutil.Must(detect.Level.All(read(text))), testutil.Must(detect.Level.One(read(text)))) {
			testutil.Equal(t, facts{d.IsYAML, d.InList, d.FromBareList, int(d.Root.Line)}, want)
		}
	}
}

func TestOnlyADocumentThatIsJustItsListHasABareList(t *testing.T) {
	for text, hasOne := range map[string]bool{
		`{"basic":{"conditions":[{"regions":[]}]}}`:                          true,
		`{"basic":{"conditions":[{"regions":[]}]},"title":"t"}`:              false,
		`{"basic":{"conditions":[{"regions":[]}],"combiningFunction":"OR"}}`: false,
		`{"basic":{"other":[{"regions":[]}]}}`:                               false,
		`{"basic":{"conditions":[{}]}}`:                                      false,
	} {
		testutil.Equal(t, detect.Level.BareList(&read(text).Roots[0]) != nil, hasOne)
	}
}
