package equivalence_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	acm "google.golang.org/api/accesscontextmanager/v1"
	crm "google.golang.org/api/cloudresourcemanager/v1"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
)

func shuffled[T any](random *rand.Rand, list []T) []T {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func member(n int) string {
	if n%2 == 0 {
		return fmt.Sprintf("serviceAccount:worker-%d@example-app.iam.gserviceaccount.com", n)
	}
	return fmt.Sprintf("user:person-%d@example.com", n)
}

// largePolicy has two conditional bindings to every plain one, and three
// bindings to a role. Each seed gives another order and etag.
func largePolicy(seed uint64, bindings, membersEach int) *crm.Policy {
	random := rand.New(rand.NewPCG(seed, 0))
	policy := &crm.Policy{Version: 3, Etag: fmt.Sprint("BwYAAAAAAA", seed, "=")}
	for i := range bindings {
		binding := &crm.Binding{Role: fmt.Sprintf("roles/service%d.viewer", i/3)}
		for j := range membersEach {
			binding.Members = append(binding.Members, member(i*membersEach+j))
		}
		shuffled(random, binding.Members)
		if i%3 != 0 {
			binding.Condition = &crm.Expr{Title: fmt.Sprint("team ", i), Description: "Until the audit ends",
				Expression: fmt.Sprintf(`request.time < timestamp("2031-01-01T00:00:00Z") && resource.name.startsWith("projects/_/buckets/team-%d/")`, i)}
		}
		policy.Bindings = append(policy.Bindings, binding)
	}
	shuffled(random, policy.Bindings)
	return policy
}

// largePerimeter has no titles, and 16 attributes to a rule beside its identities.
func largePerimeter(seed uint64, rules, identities int) *acm.ServicePerimeter {
	random := rand.New(rand.NewPCG(seed, 0))
	config := &acm.ServicePerimeterConfig{RestrictedServices: []string{"bigquery.googleapis.com", "storage.googleapis.com"}}
	for i := range rules {
		from, to := &acm.IngressFrom{}, &acm.IngressTo{}
		for j := range identities {
			from.Identities = append(from.Identities, member(i*identities+j))
		}
		for j := range 4 {
			from.Sources = append(from.Sources, &acm.IngressSource{Resource: fmt.Sprint("projects/", 900000000000+i*4+j)})
			to.Resources = append(to.Resources, fmt.Sprint("projects/", 100000000000+j))
		}
		for _, service := range config.RestrictedServices {
			op := &acm.ApiOperation{ServiceName: service}
			for _, verb := range []string{"get", "list", "create", "delete"} {
				op.MethodSelectors = append(op.MethodSelectors, &acm.MethodSelector{Method: "google.storage.objects." + verb})
			}
			shuffled(random, op.MethodSelectors)
			to.Operations = append(to.Operations, op)
		}
		shuffled(random, from.Identities)
		shuffled(random, from.Sources)
		shuffled(random, to.Resources)
		shuffled(random, to.Operations)
		config.IngressPolicies = append(config.IngressPolicies, &acm.IngressPolicy{IngressFrom: from, IngressTo: to})
	}
	shuffled(random, config.IngressPolicies)
	return &acm.ServicePerimeter{Name: "accessPolicies/1/servicePerimeters/p", Title: "p", Etag: fmt.Sprint(seed), Status: config}
}

// A workload is two equal documents in different orders, a third with one
// change, and the baseline: encoding/json decoding two and comparing nothing.
type workload struct {
	kind         equivalence.Kind
	a, b, edited []byte
	baseline     func()
}

func newWorkload[T any](kind equivalence.Kind, a, b *T, edit func(*T)) workload {
	w := workload{kind: kind, a: must(json.Marshal(a)), b: must(json.Marshal(b))}
	edit(b)
	w.edited = must(json.Marshal(b))
	w.baseline = func() { must(0, errors.Join(json.Unmarshal(w.a, new(T)), json.Unmarshal(w.b, new(T)))) }
	return w
}

func policyWorkload(bindings, membersEach int) workload {
	return newWorkload(equivalence.IAMPolicy, largePolicy(1, bindings, membersEach), largePolicy(2, bindings, membersEach), func(p *crm.Policy) {
		condition := p.Bindings[slices.IndexFunc(p.Bindings, func(b *crm.Binding) bool { return b.Condition != nil })].Condition
		condition.Expression = strings.Replace(condition.Expression, "2031", "2032", 1)
	})
}

func perimeterWorkload(rules int) workload {
	return newWorkload(equivalence.Perimeter, largePerimeter(1, rules, 14), largePerimeter(2, rules, 14), func(p *acm.ServicePerimeter) {
		from := p.Status.IngressPolicies[0].IngressFrom
		from.Identities = append(from.Identities, "user:new@example.com")
	})
}

// beside times work and a baseline in alternating batches, so that a noisy
// machine slows both, and reports the ratios of time and of bytes allocated.
func beside(b *testing.B, unit string, baseline, work func()) {
	b.Helper()
	var spent, allocated [2]float64
	for b.Loop() {
		for i, run := range []func(){baseline, work} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			start, runs := time.Now(), 0.0
			for ; time.Since(start) < 50*time.Millisecond; runs++ {
				run()
			}
			spent[i] += float64(time.Since(start).Nanoseconds()) / runs
			runtime.ReadMemStats(&after)
			allocated[i] += float64(after.TotalAlloc-before.TotalAlloc) / runs
		}
	}
	b.ReportMetric(spent[1]/float64(b.N), "ns/op")
	b.ReportMetric(spent[1]/spent[0], "time/"+unit)
	b.ReportMetric(allocated[1]/allocated[0], "bytes/"+unit)
}

func expect(b *testing.B, ok bool) {
	if !ok {
		b.Helper() // not before the test: it walks the stack
		b.Fatal("wrong answer")
	}
}

func eachWorkload(b *testing.B, workloads map[string]workload, run func(*testing.B, workload)) {
	b.Helper()
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		b.Run(name, func(b *testing.B) { run(b, workloads[name]) })
	}
}

func atTheLimits() map[string]workload {
	return map[string]workload{
		"policy": policyWorkload(150, 10), "perimeter": perimeterWorkload(200),
		"level": levelWorkload(), "role": roleWorkload(), "deny": denyWorkload(500), "dataset": datasetWorkload(1500, 2500),
	}
}

func BenchmarkEqual(b *testing.B) {
	workloads := atTheLimits()
	workloads["policy-x10"], workloads["perimeter-x10"], workloads["policy-small"] = policyWorkload(1500, 10), perimeterWorkload(2000), policyWorkload(5, 3)
	workloads["role-sorted"] = sortedRoleWorkload()
	for _, name := range []string{"policy", "perimeter"} {
		w := workloads[name]
		// Every address differs in case, so nothing can be skipped as identical.
		w.b = bytes.ReplaceAll(w.b, []byte("@example"), []byte("@Example"))
		workloads[name+"-respelled"] = w
	}
	eachWorkload(b, workloads, func(b *testing.B, w workload) {
		beside(b, "B", w.baseline, func() { expect(b, must(w.kind.Equal(w.a, w.b))) })
	})
}

// titledPerimeter has 200 titled rules, each of 12 identities, 4 sources, 5 resources
// and 3 operations of 3 methods. Each team has other content, and each seed gives
// another order.
func titledPerimeter(team int, seed uint64) *acm.ServicePerimeter {
	random := rand.New(rand.NewPCG(seed, uint64(team)))
	config := &acm.ServicePerimeterConfig{RestrictedServices: []string{"bigquery.googleapis.com", "pubsub.googleapis.com", "storage.googleapis.com"}}
	for i := team * 200; i < (team+1)*200; i++ {
		from, to := &acm.IngressFrom{}, &acm.IngressTo{}
		for j := range 12 {
			from.Identities = append(from.Identities, member(i*12+j))
		}
		for j := range 4 {
			from.Sources = append(from.Sources, &acm.IngressSource{Resource: fmt.Sprint("projects/", 900000000000+i*4+j)})
		}
		for j := range 5 {
			to.Resources = append(to.Resources, fmt.Sprint("projects/", 100000000000+i*5+j))
		}
		for _, service := range config.RestrictedServices {
			op := &acm.ApiOperation{ServiceName: service}
			for _, verb := range shuffled(random, []string{"get", "list", "create"}) {
				op.MethodSelectors = append(op.MethodSelectors, &acm.MethodSelector{Method: "google.storage.objects." + verb})
			}
			to.Operations = append(to.Operations, op)
		}
		shuffled(random, from.Identities)
		shuffled(random, from.Sources)
		shuffled(random, to.Resources)
		shuffled(random, to.Operations)
		config.IngressPolicies = append(config.IngressPolicies, &acm.IngressPolicy{Title: fmt.Sprint("rule ", i), IngressFrom: from, IngressTo: to})
	}
	shuffled(random, config.IngressPolicies)
	return &acm.ServicePerimeter{Name: "accessPolicies/1/servicePerimeters/p", Title: "p", Etag: fmt.Sprint(seed), Status: config}
}

// BenchmarkEqualOnFreshDocuments gives each call the next of 32 pairs, so that the
// processor has neither the text in its cache nor the order of the lists by heart.
func BenchmarkEqualOnFreshDocuments(b *testing.B) {
	const pairs = 32
	var policies, perimeters []workload
	for i := range pairs {
		seed := uint64(2 * i)
		policies = append(policies, newWorkload(equivalence.IAMPolicy, largePolicy(seed, 150, 10), largePolicy(seed+1, 150, 10), func(*crm.Policy) {}))
		perimeters = append(perimeters, newWorkload(equivalence.Perimeter, titledPerimeter(i, 1), titledPerimeter(i, 2), func(*acm.ServicePerimeter) {}))
	}
	for _, workloads := range [][]workload{policies, perimeters} {
		b.Run(workloads[0].kind.String(), func(b *testing.B) {
			calls := 0
			next := func() workload {
				calls++
				return workloads[calls%pairs]
			}
			beside(b, "B", func() { next().baseline() }, func() {
				w := next()
				expect(b, must(w.kind.Equal(w.a, w.b)))
			})
		})
	}
}

func BenchmarkEqualOnStructs(b *testing.B) {
	x, y := largePolicy(1, 150, 10), largePolicy(2, 150, 10)
	beside(b, "B", policyWorkload(150, 10).baseline, func() { expect(b, must(iamapi.FromAPI(x)).Equal(must(iamapi.FromAPI(y)))) })
}

func BenchmarkDiff(b *testing.B) {
	eachWorkload(b, atTheLimits(), func(b *testing.B, w workload) {
		beside(b, "B", w.baseline, func() { expect(b, len(must(w.kind.Diff(w.a, w.edited))) == 1) })
	})
}

func BenchmarkCanonical(b *testing.B) {
	eachWorkload(b, atTheLimits(), func(b *testing.B, w workload) {
		beside(b, "B", w.baseline, func() { expect(b, bytes.Equal(must(w.kind.Canonical(w.a)), must(w.kind.Canonical(w.b)))) })
	})
}

func BenchmarkCompareAccess(b *testing.B) {
	eachWorkload(b, atTheLimits(), func(b *testing.B, w workload) {
		beside(b, "Diff", func() { must(w.kind.Diff(w.a, w.edited)) },
			func() { expect(b, must(w.kind.CompareAccess(w.a, w.edited)).Relation() == gcpcanon.Wider) })
	})
}

// everyRuleChanged returns a perimeter of untitled rules, and one in which each
// has gained an identity.
func everyRuleChanged(rules, identities int) (old, new []byte) {
	changed := largePerimeter(2, rules, identities)
	for _, rule := range changed.Status.IngressPolicies {
		rule.IngressFrom.Identities = append(rule.IngressFrom.Identities, "user:new@example.com")
	}
	return must(json.Marshal(largePerimeter(1, rules, identities))), must(json.Marshal(changed))
}

func BenchmarkDiffEveryRuleChanged(b *testing.B) {
	for _, rules := range []int{200, 2000, 20000} {
		b.Run(fmt.Sprint(rules), func(b *testing.B) {
			old, new := everyRuleChanged(rules, 14)
			for b.Loop() {
				expect(b, len(must(equivalence.Perimeter.Diff(old, new))) == rules)
			}
		})
	}
}
