package iampolicy_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/testutil/celtest"
)

const (
	pool      = "://iam.googleapis.com/locations/global/workforcePools/staff"
	wholePool = "principalSet" + pool + "/*"
	subject   = "principal" + pool + "/subject/ana"
	team      = "principalSet" + pool + "/group/team"
	outsider  = "principal" + pool + "2/subject/ana"
	ops       = "group:ops@example.com"
)

// setsHolding says, for each member, which sets its name shows it to be in, apart
// from allUsers.
var setsHolding = map[string][]string{
	"user:ana@example.com": {"allAuthenticatedUsers"}, "user:stranger@example.com": {"allAuthenticatedUsers"},
	subject: {wholePool}, team: {wholePool},
}

// allows is the slow, obvious answer: it tries every binding, with cel-go's own
// evaluator for the conditions.
func allows(oracle *celtest.Oracle, p iampolicy.Policy, r celtest.Request, groups ...string) bool {
	names := slices.Concat([]string{r["member"], "allUsers"}, setsHolding[r["member"]], groups)
	call := celtest.Prepare(r)
	return slices.ContainsFunc(p.Grants(), func(g iampolicy.Grant) bool {
		return string(g.Role) == r["role"] && slices.Contains(names, g.Member.String()) &&
			oracle.Evaluate(g.Condition.Expression, call) == celtest.True
	})
}

// evaluates reports whether Evaluate gives a definite answer, and which.
func evaluates(p iampolicy.Policy, r celtest.Request, groups ...string) (allowed, isDefinite bool) {
	request := iampolicy.RequestFor(gcpcanon.Witness{Request: r})
	request.Groups = iampolicy.MembersOf(groups...)
	verdict := p.Evaluate(request).Verdict
	return verdict == gcpcanon.Yes, verdict != gcpcanon.Depends
}

// confirmWitnesses fails the test unless both cel-go and Evaluate allow each
// request of each witness on its own side only. It returns how many there are.
func confirmWitnesses(t testutil.T, oracle *celtest.Oracle, old, new iampolicy.Policy, access gcpcanon.Access) (count int) {
	t.Helper()
	confirm := func(witnesses []gcpcanon.Witness, p iampolicy.Policy, want bool) {
		for _, w := range witnesses {
			for _, r := range celtest.Combinations(w.Request, w.Extent) {
				count++
				if allowed, isDefinite := evaluates(p, r); allowed != want || !isDefinite || allows(oracle, p, r) != want {
					t.Errorf("%v is no witness for\n%s\nof %s\nand %s", r, access, old, new)
				}
			}
		}
	}
	confirm(access.Gained(), new, true)
	confirm(access.Gained(), old, false)
	confirm(access.Lost(), old, true)
	confirm(access.Lost(), new, false)
	return count / 2
}

func bindingsOf(family celtest.Family) *rapid.Generator[iampolicy.Binding] {
	members := []string{ana.String(), ana.String(), ana.String(), "allUsers", ops, subject, wholePool, team, outsider, "allAuthenticatedUsers"}
	return rapid.Custom(func(t *rapid.T) iampolicy.Binding {
		c := iampolicy.Condition{Title: "t", Expression: family.Conditions(2).Draw(t, "expression")}
		if rapid.IntRange(0, 9).Draw(t, "unconditional") == 9 {
			c = always
		}
		role := rapid.SampledFrom([]iampolicy.Role{"roles/a", "roles/a", "roles/b"}).Draw(t, "role")
		return iampolicy.NewBinding(role, c, iampolicy.MembersOf(rapid.SliceOfN(rapid.SampledFrom(members), 1, 2).Draw(t, "members")...)...)
	})
}

// randomCaller returns a request, and the groups that hold its member.
func randomCaller(family celtest.Family, random *rand.Rand) (r celtest.Request, groups []string) {
	r = family.Request(random)
	r["member"] = []string{ana.String(), ana.String(), "user:stranger@example.com", subject, outsider}[random.IntN(5)]
	r["role"] = []string{"roles/a", "roles/a", "roles/b"}[random.IntN(3)]
	switch {
	case random.IntN(2) == 0 || r["member"] == outsider:
		return r, nil
	case r["member"] == subject:
		return r, []string{team}
	default:
		return r, []string{ops}
	}
}

// checkAgainstOracle returns the share of generated pairs that were decided.
func checkAgainstOracle(t *testing.T, seconds []celtest.Family) float64 {
	oracle, relations := celtest.NewOracle(), map[gcpcanon.Relation]int{}
	var pairs, witnesses int
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		family := celtest.Families[random.IntN(len(celtest.Families))].With(seconds[random.IntN(len(seconds))])
		some := rapid.SliceOfN(bindingsOf(family), 0, 3)
		shared := some.Draw(t, "shared")
		old := iampolicy.New(slices.Concat(shared, some.Draw(t, "old"))...)
		new := iampolicy.New(slices.Concat(shared, some.Draw(t, "new"))...)
		access := old.CompareAccess(new)
		relations[access.Relation()]++
		pairs++
		witnesses += confirmWitnesses(t, oracle, old, new, access)
		nobodyLoses := access.Relation() == gcpcanon.Same || access.Relation() == gcpcanon.Wider
		for i := range 100 {
			r, groups := randomCaller(family, random)
			before, after := allows(oracle, old, r, groups...), allows(oracle, new, r, groups...)
			if after && !before && access.IsSafe() || before && !after && nobodyLoses {
				t.Fatalf("%v in %v contradicts\n%s\nof %s\nand %s", r, groups, access, old, new)
			}
			if i >= 10 {
				continue
			}
			if allowed, isDefinite := evaluates(new, r, groups...); isDefinite && allowed != after {
				t.Fatalf("Evaluate is wrong about %v in %v under %s", r, groups, new)
			}
		}
	})
	t.Logf("%d pairs, %d witnesses: %v", pairs, witnesses, relations)
	return 1 - float64(relations[gcpcanon.Unknown])/float64(pairs)
}

func TestAccessAgreesWithCELsEvaluator(t *testing.T) {
	if decided := checkAgainstOracle(t, celtest.Families); decided < 0.9 {
		t.Errorf("only %.1f%% of the pairs were decided", 100*decided)
	}
}

func TestAccessAgreesWithCELsEvaluatorOnOpaqueCalls(t *testing.T) {
	checkAgainstOracle(t, []celtest.Family{celtest.Opaque})
}
