package equivalence_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	acm "google.golang.org/api/accesscontextmanager/v1"
	crm "google.golang.org/api/cloudresourcemanager/v1"
	iamadmin "google.golang.org/api/iam/v1"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
)

// largeLevel has Google's limit of 40 conditions, each with its limit of 200 ranges
// and 200 members. One range in four is IPv6.
func largeLevel(seed uint64) *acm.AccessLevel {
	random := rand.New(rand.NewPCG(seed, 0))
	basic := &acm.BasicLevel{CombiningFunction: "OR"}
	for i := range 40 {
		condition := &acm.Condition{Regions: shuffled(random, []string{"GB", "IE", "US"})}
		for j := range 200 {
			block := fmt.Sprintf("%d.%d.113.0/24", 20+i, j)
			if j%4 == 0 {
				block = fmt.Sprintf("2001:db8:%x:%x::/64", i+1, j+1)
			}
			condition.IpSubnetworks = append(condition.IpSubnetworks, block)
			condition.Members = append(condition.Members, member(i*200+j))
		}
		shuffled(random, condition.IpSubnetworks)
		shuffled(random, condition.Members)
		basic.Conditions = append(basic.Conditions, condition)
	}
	shuffled(random, basic.Conditions)
	return &acm.AccessLevel{Name: "accessPolicies/1/accessLevels/corp", Title: "corp", Basic: basic}
}

// largeRole has Google's limit of 3,000 permissions.
func largeRole(seed uint64) *iamadmin.Role {
	r := &iamadmin.Role{Name: "projects/example-app/roles/large", Stage: "GA", Etag: fmt.Sprint("BwYAAAAAAA", seed, "=")}
	verbs := []string{"create", "delete", "get", "list", "update"}
	for i := range 3000 {
		r.IncludedPermissions = append(r.IncludedPermissions, fmt.Sprintf("service%d.things%d.%s", i/100, i/5%20, verbs[i%5]))
	}
	shuffled(rand.New(rand.NewPCG(seed, 0)), r.IncludedPermissions)
	return r
}

func levelWorkload() workload {
	return newWorkload(equivalence.Level, largeLevel(1), largeLevel(2), func(l *acm.AccessLevel) {
		condition := l.Basic.Conditions[0]
		condition.IpSubnetworks = append(condition.IpSubnetworks, "203.0.113.0/24")
	})
}

func roleWorkload() workload {
	return newWorkload(equivalence.Role, largeRole(1), largeRole(2), func(r *iamadmin.Role) {
		r.IncludedPermissions = append(r.IncludedPermissions, "run.services.delete")
	})
}

// sortedRoleWorkload has both lists in the order in which the server and Terraform give them.
func sortedRoleWorkload() workload {
	a, b := largeRole(1), largeRole(2)
	slices.Sort(a.IncludedPermissions)
	slices.Sort(b.IncludedPermissions)
	return newWorkload(equivalence.Role, a, b, func(*iamadmin.Role) {})
}

// predefinedRoles returns Google's predefined roles, one to a line.
func predefinedRoles(b *testing.B) []byte {
	b.Helper()
	folder := os.Getenv("GCPCANON_CORPUS")
	if folder == "" {
		b.Skip("GCPCANON_CORPUS names no folder of real documents")
	}
	packed := must(os.ReadFile(filepath.Join(folder, "tables", "predefined-roles.jsonl.gz")))
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))
}

func BenchmarkReadCatalogue(b *testing.B) {
	text := predefinedRoles(b)
	decode := func() {
		for line := range bytes.Lines(text) {
			must(0, json.Unmarshal(line, new(iamadmin.Role)))
		}
	}
	beside(b, "B", decode, func() { must(role.ReadCatalogue(bytes.NewReader(text))) })
}

// BenchmarkCompareAccessByPermissions grants one more role in a policy of 1,500 members.
// The hardest such edit makes an owner of an editor, since those are the largest roles.
func BenchmarkCompareAccessByPermissions(b *testing.B) {
	catalogue := must(role.ReadCatalogue(bytes.NewReader(predefinedRoles(b))))
	names := catalogue.Roles()
	policy := func(seed uint64, more ...*crm.Binding) []byte {
		p := largePolicy(seed, 150, 10)
		for _, binding := range p.Bindings {
			var number int
			must(fmt.Sscanf(binding.Role, "roles/service%d", &number))
			binding.Role = string(names[number*len(names)/50])
		}
		editor := &crm.Binding{Role: "roles/editor", Members: []string{member(1)}}
		p.Bindings = slices.Concat(p.Bindings, []*crm.Binding{editor}, more)
		return must(json.Marshal(p))
	}
	for _, granted := range []string{"storage.admin", "owner"} {
		b.Run(granted, func(b *testing.B) {
			old, new := policy(1), policy(2, &crm.Binding{Role: "roles/" + granted, Members: []string{member(1)}})
			beside(b, "Diff", func() { must(equivalence.IAMPolicy.Diff(old, new)) }, func() {
				expect(b, must(equivalence.IAMPolicy.CompareAccess(old, new, role.ByPermissions(catalogue))).Relation() == gcpcanon.Wider)
			})
		})
	}
}
