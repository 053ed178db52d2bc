package detect_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func read(text string) doc.File { return testutil.Must(doc.Read([]byte(text))) }

func TestOneMarkTellsAKindAndTheOthersRefuseIt(t *testing.T) {
	for want, texts := range map[*detect.Kind][]string{
		detect.IAM: {`{"audit_configs":[]}`, `{"kind":"storage#policy"}`, `{"policy":{}}`,
			`{"name":"//run.googleapis.com/projects/p/locations/l/services/s","assetType":"run.googleapis.com/Service","iamPolicy":{}}`},
		detect.Perimeter: {`{"name":"accessPolicies/1/servicePerimeters/p"}`, `{"status":[{"resources":[]}]}`, `{"servicePerimeters":[]}`},
		detect.Ingress:   {`{"ingressTo":{}}`, `[{"ingress_from":{}}]`},
		detect.Egress:    {`{"egressTo":{}}`},
		detect.CloudRun: {`{"name":"//run.googleapis.com/projects/p/locations/l/jobs/j"}`, `{"apiVersion":"serving.knative.dev/v1","kind":"Service"}`,
			`{"assetType":"run.googleapis.com/Job","resource":{"data":{}}}`},
		detect.Function: {`{"name":"projects/p/locations/l/functions/f"}`, `{"runtime":"go"}`, `{"@type":"` + detect.FunctionV2Type + `"}`},
		detect.Level:    {`{"name":"accessPolicies/1/accessLevels/a","title":"t"}`, `{"custom":{"expr":{}}}`, `[{"regions":["DE"]}]`},
		detect.Deny:     {`{"name":"policies/cloudresourcemanager.googleapis.com/projects/1/denypolicies/d","etag":"e"}`, `{"rules":[{"denyRule":{}}]}`},
		detect.Dataset:  {`{"kind":"bigquery#dataset","etag":"e"}`, `{"access":[],"etag":"e"}`, `[{"role":"READER","userByEmail":"a@x.com"}]`},
		detect.Role:     {`{"name":"organizations/1/roles/r","title":"t","etag":"e"}`, `{"includedPermissions":[]}`},
	} {
		for _, text := range texts {
			if got, err := detect.Guess(read(text)); got != want {
				t.Errorf("%s was taken for %v (%v), want %s", text, got, err, want.Noun)
			}
			for _, kind := range detect.Kinds() {
				_, err := kind.All(read(text))
				if kind == want && err != nil || kind != want && !errors.Is(err, gcpcanon.ErrWrongKind) {
					t.Errorf("as %s, %s gave the error %v", kind.Noun, text, err)
				}
			}
		}
	}
}

func TestAnotherResourceIsNamedAndNoKindTakesIt(t *testing.T) {
	for text, mention := range map[string]string{
		`{"apiVersion":"apps/v1","kind":"Deployment","spec":{"template":{"spec":{}}}}`:     `"Deployment"`,
		`{"apiVersion":"v1","kind":"Service","spec":{}}`:                                   `"v1"`,
		`{"kind":"PersistentVolumeClaim","spec":{"resources":{}}}`:                         `"PersistentVolumeClaim"`,
		`{"kind":"storage#bucket","etag":"e"}`:                                             `"storage#bucket"`,
		`{"name":"projects/p/topics/t"}`:                                                   `"projects/p/topics/t"`,
		`{"name":"projects/p/locations/l/services/s/revisions/r"}`:                         "revisions",
		`{"name":"projects/p/locations/l/services/s/"}`:                                    "services/s/",
		`{"name":"apps/a/services/s/versions/v","runtime":"go"}`:                           "apps/a",
		`{"name":"projects/p/locations/l/jobs/j","schedule":"* * * * *"}`:                  "Cloud Scheduler",
		`{"assetType":"storage.googleapis.com/Bucket","resource":{"data":{"etag":"e"}}}`:   "Bucket",
		`{"resource":"//x","assetType":"a/b","policy":{"bindings":[]}}`:                    "search result",
		`{"format_version":"1.2","terraform_version":"1.9.0"}`:                             "Terraform plan",
		`{"@type":"type.googleapis.com/google.longrunning.Operation","description":"any"}`: "Operation",
	} {
		failures := []error{testutil.ErrorOf(detect.Guess(read(text)))}
		for _, kind := range detect.Kinds() {
			failures = append(failures, testutil.ErrorOf(kind.One(read(text))))
		}
		for _, err := range failures {
			if !errors.Is(err, gcpcanon.ErrWrongKind) || !strings.Contains(err.Error(), mention) {
				t.Errorf("%s gave the error %v, want one that says %s", text, err, mention)
			}
		}
	}
}

func TestAMistakeInANameIsLeftToCheck(t *testing.T) {
	for kind, texts := range map[*detect.Kind][]string{
		detect.Perimeter: {`{"name":"a/b"}`, `{"name":"organizations/1/perimeters/p","title":"t"}`, `{"name":"projects/p","status":{"resources":[]}}`},
		detect.Function:  {`{"name":"projects/p/functions/f","entryPoint":"main"}`},
		detect.IAM:       {`{"bindings":[],"name":"roles/a","kind":"other"}`},
	} {
		for _, text := range texts {
			testutil.Equal(t, testutil.ErrorOf(kind.One(read(text))), nil)
		}
	}
}

func TestNothingBesideADocumentIsDroppedInSilence(t *testing.T) {
	for text, cause := range map[string]error{
		`{"servicePerimeters":[{"name":"a"}],"nextPageToken":"x"}`: gcpcanon.ErrTrailingData,
		`{"servicePerimeters":[{"name":"a"}],"other":[]}`:          gcpcanon.ErrTrailingData,
		`{"name":"a"} {"name":"b"}`:                                gcpcanon.ErrTrailingData,
		`{"servicePerimeter":{},"servicePerimeters":[]}`:           gcpcanon.ErrDuplicateKey,
		`{"servicePerimeter":{},"service_perimeter":{}}`:           gcpcanon.ErrDuplicateKey,
		`{"servicePerimeters":[{"etag":"a"}],"etag":"b"}`:          gcpcanon.ErrDuplicateKey,
		`[{"name":"a"},null]`:                                      gcpcanon.ErrNullEntry,
		`[[{"name":"a"}]]`:                                         gcpcanon.ErrWrongType,
		`{"error":{"code":403}}`:                                   gcpcanon.ErrAPIError,
		`{"servicePerimeters":[{"name":"a"}],"nextPageToken":""}`:  nil,
	} {
		if _, err := detect.Perimeter.All(read(text)); !errors.Is(err, cause) {
			t.Errorf("%s gave the error %v, want %v", text, err, cause)
		}
	}
}

func TestTakesChangesNothing(t *testing.T) {
	const request = `{"policy":{},"etag":"e"}`
	root := &read(request).Roots[0]
	testutil.Equal(t, detect.IAM.Takes(root), false)
	testutil.Equal(t, string(root.JSON()), request)
}

func TestNoTwoKindsShareANameOrAType(t *testing.T) {
	owners := map[string]*detect.Kind{}
	for _, kind := range detect.Kinds() {
		testutil.Equal(t, detect.Named(kind.Name) == kind, true)
		for _, typ := range append(append([]string{}, kind.AssetTypes...), kind.Structs...) {
			if owners[typ] != nil {
				t.Errorf("%s belongs to %s and to %s", typ, owners[typ].Name, kind.Name)
			}
			owners[typ] = kind
		}
	}
}
