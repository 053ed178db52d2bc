package equivalence_test

import (
	"fmt"
	"strings"
	"testing"

	crm "google.golang.org/api/cloudresourcemanager/v1"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

// hardCondition has Google's limit of 12 logic operators.
func hardCondition(n int) string {
	const hours = `request.time.getHours("Europe/Berlin")`
	const day = `request.time.getDayOfWeek("Europe/Berlin")`
	return strings.Join([]string{
		day + " >= 1", day + " <= 5", hours + " >= 9", hours + " < 17",
		`request.time > timestamp("2030-01-01T00:00:00Z")`, `request.time < timestamp("2031-01-01T00:00:00Z")`,
		`(resource.type == "storage.googleapis.com/Object" || resource.type == "storage.googleapis.com/Bucket")`,
		fmt.Sprintf(`resource.name.startsWith("projects/_/buckets/team-%d/")`, n), `!resource.name.endsWith(".key")`,
		`resource.name.extract("/objects/{folder}/") != "private"`, `resource.matchTag("123456789012/env", "dev")`,
		`api.getAttribute("iam.googleapis.com/modifiedGrantsByRole", []).hasOnly(["roles/a", "roles/b"])`,
	}, " && ")
}

// oneRoleWorkload gives one role to 1,500 members in conditional bindings, and
// extends the hours of one binding. Each member is in as many bindings as stated.
func oneRoleWorkload(bindings, bindingsPerMember int) workload {
	policy := func() *crm.Policy {
		p := &crm.Policy{Version: 3}
		size := 1500 / bindings
		for i := range bindings {
			binding := &crm.Binding{Role: "roles/storage.admin", Condition: &crm.Expr{Title: fmt.Sprint("team ", i), Expression: hardCondition(i)}}
			for j := range size {
				binding.Members = append(binding.Members, member(i/bindingsPerMember*size+j))
			}
			p.Bindings = append(p.Bindings, binding)
		}
		return p
	}
	return newWorkload(equivalence.IAMPolicy, policy(), policy(), func(p *crm.Policy) {
		condition := p.Bindings[0].Condition
		condition.Expression = strings.Replace(condition.Expression, "< 17", "< 18", 1)
	})
}

// These are the shapes within Google's limits that give the prover the most to do.
func BenchmarkCompareAccessOfHardConditions(b *testing.B) {
	workloads := map[string]workload{
		"one-binding":       oneRoleWorkload(1, 1),
		"100-bindings":      oneRoleWorkload(100, 1),
		"20-for-one-member": oneRoleWorkload(100, 20),
	}
	eachWorkload(b, workloads, func(b *testing.B, w workload) {
		beside(b, "Diff", func() { must(w.kind.Diff(w.a, w.edited)) }, func() {
			access := must(w.kind.CompareAccess(w.a, w.edited))
			expect(b, access.Relation() == gcpcanon.Wider && len(access.Undecided()) == 0)
		})
	})
}
