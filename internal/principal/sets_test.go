package principal_test

import (
	"regexp"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	staff    = "iam.googleapis.com/locations/global/workforcePools/staff"
	ci       = "iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci"
	gke      = "iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/app.svc.id.goog"
	agents   = "agents.global.org-1.system.id.goog"
	workload = "/subject/ns/Web/sa/A" // Its capitals show that nothing is folded.
)

func TestPoolSplitsOnlyTheMembersOfAPool(t *testing.T) {
	for member, want := range map[string][2]string{
		"principal://" + staff + "/subject/a/b\nc":      {staff, "subject/a/b\nc"},
		"principalSet://" + ci + "/*":                   {ci, "*"},
		"principal://" + agents + "/resources/a":        {agents, "resources/a"},
		"principalSet://" + ci + "/":                    {},
		"principalSet://" + ci:                          {},
		"principalHierarchy://" + ci + "/*":             {},
		"deleted:principal://" + staff + "/subject/a":   {},
		"principal://example.com/" + agents + "/a":      {},
		"principal://x/principal://" + staff + "/a":     {},
		"principalSet://goog/public:all":                {},
		"principal://iam.googleapis.com/projects/1/a/b": {},
	} {
		pool, rest := principal.Pool(member)
		testutil.Equal(t, [2]string{pool, rest}, want)
	}
}

func TestSetsThatANameAloneShows(t *testing.T) {
	wholeStaff, wholeGKE := []string{"principalSet://" + staff + "/*"}, []string{"principalSet://" + gke + "/*"}
	for member, want := range map[string][]string{
		"principal://" + staff + "/subject/ana":         wholeStaff,
		"principal://" + staff + workload:               wholeStaff,
		"principal://" + staff + "/*":                   wholeStaff,
		"principalSet://" + staff + "/group/ops":        wholeStaff,
		"principal://" + gke + workload:                 {wholeGKE[0], "principalSet://" + gke + "/namespace/Web"},
		"principal://" + gke + workload + "/b":          wholeGKE,
		"principal://" + gke + "/subject/ns/web/sa":     wholeGKE,
		"principal://" + gke + "/group/ns/web/sa/a":     wholeGKE,
		"principal://" + gke + "/subject/pod/web/sa/a":  wholeGKE,
		"principal://" + gke + "/subject/ns/web/pod/a":  wholeGKE,
		"principalSet://" + gke + "/namespace/web":      wholeGKE,
		"principalSet://" + staff + "/group/*":          wholeStaff,
		"principalSet://" + staff + "/*/a":              wholeStaff,
		"principal://" + staff + "/subject/*":           wholeStaff,
		"principal://" + staff + "principalSet:/*":      {"principalSet://" + staff + "principalSet:/*"},
		"principal://" + agents + workload:              {"principalSet://" + agents + "/*"},
		"principal://" + gke + ".a" + workload:          {"principalSet://" + gke + ".a/*"},
		"principalSet://" + staff + "/*":                nil,
		"deleted:principal://" + staff + "/subject/ana": nil,
		"user:ana@example.com":                          nil,
	} {
		testutil.Equal(t, principal.EnclosingSets(member), want)
	}
}

func TestBothNamesOfAGKEWorkloadHaveOneAlias(t *testing.T) {
	const alias = "://iam.googleapis.com/projects/-/locations/global/workloadIdentityPools/app.svc.id.goog"
	for member, want := range map[string]string{
		"serviceAccount:app.svc.id.goog[Web/A]":          "principal" + alias + workload,
		"principal://" + gke + workload:                  "principal" + alias + workload,
		"principalSet://" + gke + "/namespace/web":       "principalSet" + alias + "/namespace/web",
		"deleted:serviceAccount:app.svc.id.goog[web/a]":  "",
		"serviceAccount:app.svc.id.goog[web/a]x":         "",
		"serviceAccount:app.svc.id.goog[web/a/b]":        "",
		"serviceAccount:app.svc.id.goog[web]":            "",
		"serviceAccount:app.hub.id.goog[web/a]":          "",
		"principal://" + ci + "/subject/app.svc.id.goog": "",
		"principal://" + gke + ".example.com" + workload: "",
	} {
		testutil.Equal(t, principal.GKEAlias(member), want)
	}
}

func TestOnlyAGKEWorkloadIsNamedByItsUID(t *testing.T) {
	for member, want := range map[string]bool{
		"principal://" + gke + "/kubernetes.serviceaccount.uid/1": true,
		"principal://" + ci + "/kubernetes.serviceaccount.uid/1":  false,
		"principal://" + gke + workload:                           false,
	} {
		testutil.Equal(t, principal.IsByUID(member), want)
	}
}

var poolSyntax = regexp.MustCompile(`(?s)^principal(?:Set)?://(iam\.googleapis\.com/locations/[^/]+/workforcePools/[^/]+|` +
	`iam\.googleapis\.com/projects/[^/]+/locations/[^/]+/workloadIdentityPools/[^/]+|[^/]+\.system\.id\.goog)/(.+)$`)

func TestPoolAgreesWithARegularExpressionWhateverPartIsReplaced(t *testing.T) {
	for _, whole := range []string{
		"principal://iam.googleapis.com/locations/global/workforcePools/staff/subject/a",
		"principalSet://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/*",
		"principal://agents.global.org-1.system.id.goog/resources/a",
	} {
		for start := range len(whole) {
			for end := start; end <= len(whole); end++ {
				for _, filling := range []string{"", "/", "*", "x"} {
					member := whole[:start] + filling + whole[end:]
					want := []string{"", ""}
					if parts := poolSyntax.FindStringSubmatch(member); parts != nil {
						want = parts[1:]
					}
					if pool, rest := principal.Pool(member); pool != want[0] || rest != want[1] {
						t.Fatalf("%q is split into %q and %q, want %q", member, pool, rest, want)
					}
				}
			}
		}
	}
}
