package role_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// corpusFile returns a file from the folder of real documents, which are not ours to ship.
func corpusFile(t *testing.T, path ...string) []byte {
	t.Helper()
	corpus := os.Getenv("GCPCANON_CORPUS")
	if corpus == "" {
		t.Skip("GCPCANON_CORPUS names no folder of real documents")
	}
	return must(os.ReadFile(filepath.Join(corpus, filepath.Join(path...))))
}

// predefined returns Google's predefined roles, one to a line.
func predefined(t *testing.T) []byte {
	t.Helper()
	packed := corpusFile(t, "tables", "predefined-roles.jsonl.gz")
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))
}

func TestEveryPredefinedRoleRoundTripsAndDrawsNoFalseFinding(t *testing.T) {
	for line := range bytes.Lines(predefined(t)) {
		r := must(role.Parse(line))
		testutil.Equal(t, must(role.Parse(must(r.MarshalJSON()))), r)
		if findings := r.Check(); len(findings) > 0 && len(r.Permissions()) > 0 {
			t.Errorf("%s draws %v", r.Name(), findings)
		}
	}
}

func TestPredefinedRolesByPermissions(t *testing.T) {
	roles := role.ByPermissions(must(role.ReadCatalogue(bytes.NewReader(predefined(t)))))
	testutil.Equal(t, holding(ana, "roles/storage.admin").CompareAccess(holding(ana, "roles/storage.objectViewer"), roles).Relation(), gcpcanon.Narrower)
	// The owner of a project reads its objects only through the buckets' own policies.
	gained := holding(ana, "roles/owner").CompareAccess(holding(ana, "roles/storage.objectViewer"), roles).Gained()
	testutil.Equal(t, slices.Contains(permissionsIn(gained), "storage.objects.get"), true)
}

func TestARecordedUpdateChangesOnlyWhatWasSent(t *testing.T) {
	pair := func(name string) []byte { return corpusFile(t, "pairs", "role-"+name+".json") }
	updated := testutil.ApplyPatch(pair("create.returned"), pair("masked-update.sent"), []string{"title", "includedPermissions"})
	testutil.Equal(t, must(role.Parse(updated)).Drift(must(role.Parse(pair("masked-update.returned")))), nil)
}

func TestARecordedListIsACatalogue(t *testing.T) {
	catalogue := must(role.ReadCatalogue(bytes.NewReader(corpusFile(t, "role", "custom-list.json"))))
	testutil.Equal(t, len(catalogue.Roles()), 2)
}
