package equivalence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAccessOfAssetsInDifferentPlacesIsUndecided(t *testing.T) {
	const policy = `{"bindings":[{"role":"roles/viewer","members":["user:ana@example.com"]}]}`
	asset := func(bucket, folder string) string {
		return fmt.Sprintf(`{"name":"//storage.googleapis.com/%s","asset_type":"storage.googleapis.com/Bucket",`+
			`"ancestors":["projects/1","folders/%s"],"iam_policy":%s}`, bucket, folder, policy)
	}
	for other, want := range map[string]gcpcanon.Relation{
		asset("a", "1"):             gcpcanon.Same,
		policy:                      gcpcanon.Same,
		asset("b", "1"):             gcpcanon.Unknown,
		asset("a", "2"):             gcpcanon.Unknown,
		"[" + asset("a", "2") + "]": gcpcanon.Unknown,
	} {
		access := testutil.Must(equivalence.IAMPolicy.CompareAccess([]byte(asset("a", "1")), []byte(other)))
		testutil.Equal(t, access.Relation(), want)
		testutil.Equal(t, strings.Contains(access.String(), "gcpcanon org access"), want == gcpcanon.Unknown)
	}
}
