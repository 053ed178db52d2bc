package inventory_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
)

// FuzzExports holds that whatever reads can be judged, and that two exports in which Diff
// finds nothing have no gain between them.
func FuzzExports(f *testing.F) {
	const dataset = "//bigquery.googleapis.com/projects/app/datasets/d"
	seeds := []string{
		policy(bucket, inProject, conditional(customRole, ana, "'"+levels+"corp' in request.auth.access_levels")),
		policy(theProject, []string{"projects/1", "folders/2", organization}, binding("roles/viewer", ben)),
		denyPolicy("folders/1", denyOnTag),
		custom(`"includedPermissions":["storage.objects.delete"]`),
		accessLevel("corp", `"negate":true,"ip_subnetworks":["203.0.113.0/24"]`),
		perimeter(`"resources":["projects/1"],"access_levels":["` + levels + `corp"]`),
		resource(dataset, "bigquery.googleapis.com/Dataset", inProject, `{"access":[{"role":"READER","specialGroup":"projectReaders"}]}`),
	}
	for i, seed := range seeds {
		f.Add(seed, strings.Join(seeds[i:], "\n"))
	}
	f.Fuzz(func(t *testing.T, oldLines, newLines string) {
		start := strings.Join(base, "\n") + "\n"
		old, oldErr := inventory.Read(t.Context(), strings.NewReader(start+oldLines))
		new, newErr := inventory.Read(t.Context(), strings.NewReader(start+newLines))
		if oldErr != nil || newErr != nil {
			return
		}
		diff := must(old.Diff(t.Context(), new))
		report := must(old.CompareAccess(t.Context(), new, byPermissions()))
		for _, entry := range report.Entries() {
			if len(diff) == 0 && len(entry.Access.Gained()) > 0 {
				t.Errorf("nothing differs, but:\n%s", report)
			}
		}
		must(new.Who(t.Context(), organization, "storage.objects.delete"))
	})
}
