package equivalence_test

import (
	"fmt"
	"testing"

	acm "google.golang.org/api/accesscontextmanager/v1"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

// BenchmarkPerimeterEdit sets each kind of edit beside Diff. The perimeter has the
// 6,000 attributes that the API allows, 1,000 projects and 200 services.
func BenchmarkPerimeterEdit(b *testing.B) {
	type config = acm.ServicePerimeterConfig
	build := func(seed uint64) *acm.ServicePerimeter {
		p := largePerimeter(seed, 200, 14)
		for i := range 1000 {
			p.Status.Resources = append(p.Status.Resources, fmt.Sprint("projects/", 100000000000+i))
		}
		for i := range 198 {
			p.Status.RestrictedServices = append(p.Status.RestrictedServices, fmt.Sprintf("service%d.googleapis.com", i))
		}
		return p
	}
	workloads := map[string]workload{}
	for name, edit := range map[string]func(*config){
		"identity-added": func(c *config) {
			from := c.IngressPolicies[0].IngressFrom
			from.Identities = append(from.Identities, "user:new@example.com")
		},
		"target-widened":  func(c *config) { c.IngressPolicies[0].IngressTo.Resources = []string{"*"} },
		"rule-removed":    func(c *config) { c.IngressPolicies = c.IngressPolicies[1:] },
		"project-joins":   func(c *config) { c.Resources = append(c.Resources, "projects/42") },
		"service-removed": func(c *config) { c.RestrictedServices = c.RestrictedServices[1:] },
		"level-added":     func(c *config) { c.AccessLevels = []string{"accessPolicies/1/accessLevels/office"} },
	} {
		workloads[name] = newWorkload(equivalence.Perimeter, build(1), build(2), func(p *acm.ServicePerimeter) { edit(p.Status) })
	}
	eachWorkload(b, workloads, func(b *testing.B, w workload) {
		beside(b, "Diff", func() { must(w.kind.Diff(w.a, w.edited)) }, func() {
			access := must(w.kind.CompareAccess(w.a, w.edited))
			expect(b, access.Relation() != gcpcanon.Same && len(access.Undecided()) == 0)
		})
	})
}
