package denials_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestSurelyHoldsForAllOfAMemberAndPlainlyForThoseInNoOtherSet(t *testing.T) {
	for _, c := range []struct {
		who, what       string
		surely, plainly bool
	}{
		{"ben ana", get, true, true},
		{"all -ben", get, true, true},
		{"all -ops", get, false, true},
		{"Ana", get, false, true},
		{"ana", "iam/roles.*", false, true},
		{"all -ben -Ana -sam", get, false, false},
		{"all -Ana", get, false, false},
		{"ops", get, false, false},
		{"ana", "iam/roles.list", false, false},
	} {
		prover := newProver()
		list := denials.NewList([]rule{when(inProd, deny(c.who, c.what)), when(inTest, deny("ana", get))})
		permissions := gcpcanon.NewPermissions(getInRoles)
		part := list.Divide(new(denials.Spellings), member("ana"), permissions, permissions)[0]
		surely, plainly := denials.AnyApplies(prover, part.Surely), denials.AnyApplies(prover, slices.Concat(part.Surely, part.Plainly))
		second := prover.Not(prover.False(inTest))
		want := map[bool]*condition.Formula{false: second, true: prover.Any(prover.Not(prover.False(inProd)), second)}
		if surely != want[c.surely] || plainly != want[c.plainly] {
			t.Errorf("%s, denied %s: want surely %v and plainly %v", c.who, c.what, c.surely, c.plainly)
		}
	}
}

func TestTheRulesThatOverlapComeOnceEachAndInOrder(t *testing.T) {
	list := denials.NewList([]rule{
		deny("sam ben", "run/jobs.run"), deny("pool", "iam/roles.get iam/roles.list"), deny("all", "run/jobs.* iam/roles.*"),
		deny("ops -ana", "iap/a.get -run/jobs.run"), deny("Ana", "dns/a.get"),
	})
	for entries, want := range map[string][]string{
		"iam/keys.get -dns/a.get": nil, "iam/roles.get": {"pool", "all"}, "iam/*.list": {"pool", "all"}, "iam/*.delete": {"all"},
		"new/a.b dns/*.* run/jobs.get": {"all", "Ana"}, "run/jobs.*": {"sam ben", "all"}, "run/a.*": nil,
	} {
		testutil.Equal(t, paths(list.Overlapping([]rule{deny("", entries)})), want)
	}
	testutil.Equal(t, denials.NewList(nil).Overlapping(each("ana")), nil)
}

// drawWords returns a few of the words, and perhaps one more as an exception.
func drawWords(random *rand.Rand, words []string) string {
	draw := func() string { return words[random.IntN(len(words))] }
	text := draw() + " " + draw()
	if random.IntN(2) == 0 {
		text += " -" + draw()
	}
	return text
}

// One list answers for every member and every set of permissions, so that what it remembers
// is tested too.
func TestDivideAgreesWithAskingAboutEachPermission(t *testing.T) {
	whos := strings.Fields("all all ana Ana ben ops robot accounts pool sam team web pod uid1 customer exAna")
	whats := strings.Fields("iam/roles.get iam/roles.list iam/roles.* iam/*.get iap/*.* iap/a.get run/jobs.run new/a.get odd")
	role := gcpcanon.NewPermissions(getInRoles, "iam.roles.list", "iam.keys.get", "iap.a.get", "iap.b.set", "run.jobs.run", "new.a.get", "dns.a.get", "odd")
	some := role.Without(gcpcanon.NewPermissions("iam.roles.list", "iap.a.get"))
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		rules := make([]rule, random.IntN(5))
		for i := range rules {
			expression := []string{"", inProd, inTest}[random.IntN(3)]
			rules[i] = when(expression, deny(drawWords(random, whos), drawWords(random, whats)))
		}
		list := denials.NewList(rules)
		for _, name := range append(slices.Sorted(maps.Keys(principals)), "domain:example.com") {
			checkParts(t, list, member(name), role, role)
			checkParts(t, list, member(name), some, role)
			checkParts(t, list, member(name), some, some)
		}
	}
}

func checkParts(t *testing.T, list *denials.List, who gcpcanon.Principal, permissions, ofRole gcpcanon.Permissions) {
	t.Helper()
	prover := newProver()
	parts := list.Divide(new(denials.Spellings), who, permissions, ofRole)
	for permission := range ofRole.All() {
		var sure, possible []*rule
		for _, denial := range list.Denials(prover, denials.Request{Member: who, Permission: permission}) {
			possible = append(possible, denial.Rule)
			if denial.IsSure {
				sure = append(sure, denial.Rule)
			}
		}
		surely := denials.AnyApplies(prover, sure)
		holding := slices.DeleteFunc(slices.Clone(parts), func(part denials.Part) bool { return !part.Permissions.Has(permission) })
		isWanted := permissions.Has(permission) && surely != prover.All()
		if len(holding) > 1 || isWanted != (len(holding) == 1) {
			t.Fatalf("under %v, %s of %s is in %d parts", list.Rules, permission, who, len(holding))
		}
		if !isWanted {
			continue
		}
		if denials.AnyApplies(prover, holding[0].Surely) != surely {
			t.Fatalf("under %v, %s of %s is surely denied by %v, and its part by %v", list.Rules, permission, who, sure, holding[0].Surely)
		}
		mayBeDenied := denials.AnyApplies(prover, possible)
		if !prover.Gain(mayBeDenied, denials.AnyApplies(prover, holding[0].Plainly)).Never() {
			t.Fatalf("under %v, the part of %s has a rule that cannot deny it to %s", list.Rules, permission, who)
		}
	}
}
