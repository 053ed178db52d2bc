package denials_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const getInRoles = "iam.roles.get"

// member returns an allow policy's spelling of a short name, and any other text as it is.
func member(name string) string {
	if spelled, hasMember := denials.MemberOf(principals[name]); hasMember {
		return spelled
	}
	return name
}

// expect fails the test unless the one rule denies the request exactly when the formula
// is met, given that the rule applies.
func expect(t *testing.T, prover *condition.Prover, r rule, request denials.Request, matches *condition.Formula) {
	t.Helper()
	rules := []rule{when(inProd, r)}
	applies := prover.Not(prover.False(inProd))
	var want []denials.Denial
	if matches != prover.Any() {
		want = []denials.Denial{{Rule: &rules[0], IsSure: matches == prover.All(), Applies: applies, When: prover.All(matches, applies)}}
	}
	if got := denials.NewIndex(prover, rules).Denials(request); !slices.Equal(got, want) {
		t.Errorf("%v under %v: got %v, want %v", request, r, got, want)
	}
}

func TestAMemberIsSurelyDeniedOnlyWhenNothingIsLeftOpen(t *testing.T) {
	prover := newProver()
	surely, never, none := prover.All(), prover.Any(), []string{}
	// Only how a name starts shows that it is a group, or deleted.
	const noGroup = "principalSet" + staff + "/groupKind/group/group:deleted:a"
	in := func(name string) *condition.Formula {
		return prover.Unknown("whether the member is in "+member(name), member(name))
	}
	for _, c := range []struct {
		who, member string
		groups      []string
		want        *condition.Formula
	}{
		{"ben ana", "ana", nil, surely},
		{"ops ana", "ana", nil, surely},
		{"ben robot accounts pool", "ana", nil, never},
		{"Ana", "ana", nil, in("Ana")},
		{"exAna", "ops", nil, never},
		{"gone", "ana", nil, never},
		{"all", "domain:example.com", nil, surely},
		{"ana", "domain:example.com", []string{member("ops")}, in("ana")},
		{"ana", "ops", nil, in("ana")},
		{"robot", "accounts", nil, in("robot")},
		{"ana", "accounts", nil, never},
		{"accounts", "robot", none, in("accounts")},
		{"customer", "ana", none, in(principals["customer"])},

		{"ops eng", "ana", nil, prover.Any(in("ops"), in("eng"))},
		{"ops", "ana", none, never},
		{"ops", "ana", []string{"domain:example.com", member("eng"), member("ops")}, surely},
		{"ben", "ana", []string{member("ops")}, never},
		{"Ops", "ana", []string{member("ops")}, in("Ops")},

		{"pool", "sam", nil, surely},
		{"pool", "ops", []string{member("team")}, surely},
		{"guests tom", "sam", nil, never},
		{"team", "sam", nil, in("team")},
		{"team", "sam", none, never},
		{"night", "sam", none, in("night")},

		{"web", "pod", nil, surely},
		{"ana", "domain:example.com", []string{member("team")}, in("ana")},
		{"sec", "ana", []string{member("ops")}, never},
		{noGroup, "sam", none, in(noGroup)},
		{"uid1 job", "pod", none, in("uid1")},
		{"uid2 pod", "uid1", none, in("pod")},

		{"all -ana", "ana", nil, never},
		{"all -ben -ana -sam", "ana", nil, never},
		{"all -ben", "ana", nil, surely},
		{"all -ben", "ops", nil, prover.Not(in("ben"))},
		{"ops -eng", "ana", nil, prover.All(in("ops"), prover.Not(in("eng")))},
	} {
		request := denials.Request{Member: member(c.member), Permission: getInRoles, Groups: c.groups}
		expect(t, prover, deny(c.who, get), request, c.want)

		// Naming asks the same about any permission.
		naming := denials.NewIndex(prover, []rule{deny(c.who, "run/jobs.run")}).Naming(request)
		testutil.Equal(t, len(naming) == 1, c.want != never)
	}
	odd := rule{Principals: []string{""}, Permissions: deny("", get).Permissions}
	expect(t, prover, odd, denials.Request{Member: "domain:example.com", Permission: getInRoles}, prover.Unknown(`whether the member is in ""`, ""))
}

func TestAPermissionIsSurelyDeniedOnlyIfItIsNamedAndListed(t *testing.T) {
	prover := newProver()
	surely, never := prover.All(), prover.Any()
	deniable := prover.Unknown("whether iam.googleapis.com/roles.get is a permission that can be denied", "")
	supported := func(entry string) *condition.Formula {
		return prover.Unknown("whether Google supports "+deny("", entry).Permissions[0]+" in a deny policy", "")
	}
	for _, c := range []struct {
		what, permission string
		want             *condition.Formula
	}{
		{"iam/roles.list iam/roles.get", getInRoles, surely},
		{"iam/roles.get iam/roles.*", getInRoles, surely},
		{"iam/roles.list iam/keys.* run/roles.get", getInRoles, never},
		{"iam/roles.*", getInRoles, deniable},
		{"iam/*.* iam/*.get", getInRoles, prover.Any(supported("iam/*.*"), supported("iam/*.get"))},
		{"new/a.get", "new.a.get", supported("new/a.get")},
		{"iam/roles.* -iam/roles.get", getInRoles, never},
		{"iam/roles.get -iam/roles.*", getInRoles, never},
		{"iap/a.get -iap/*.*", "iap.a.get", never},
		{"iap/*.*", "iap.a.get", prover.Unknown("whether iap.googleapis.com/a.get is a permission that can be denied", "")},
		{"iam/roles.get -iam/roles.list", getInRoles, surely},
		{"iam/roles.get -iam/*.get -iam/*.*", getInRoles, prover.Not(prover.Any(supported("iam/*.get"), supported("iam/*.*")))},
		{"iam/roles.*", "iam.roles.*", never},
		{"odd", "odd", never},
	} {
		expect(t, prover, deny("ana", c.what), denials.Request{Member: member("ana"), Permission: c.permission}, c.want)
	}
	blank := rule{Principals: []string{denials.Everyone}, Permissions: []string{""}}
	expect(t, prover, blank, denials.Request{Member: member("ana"), Permission: "odd"}, never)
}

func TestRulesComeOnceEachInTheOrderOfTheList(t *testing.T) {
	rules := []rule{deny("all", "iam/roles.*"), deny("ben", get), deny("ana", "iam/roles.get iam/roles.*"), deny("ops", "run/jobs.run"), deny("eng", get+" no/permission")}
	index, request := denials.NewIndex(newProver(), rules), denials.Request{Member: member("ana"), Permission: getInRoles}
	var denying []*rule
	for _, denial := range index.Denials(request) {
		denying = append(denying, denial.Rule)
	}
	testutil.Equal(t, slices.Equal(denying, []*rule{&rules[0], &rules[2], &rules[4]}), true)
	testutil.Equal(t, slices.Equal(index.Naming(request), []*rule{&rules[0], &rules[2], &rules[3], &rules[4]}), true)
	for permission, want := range map[string]bool{getInRoles: true, "iam.roles.list": true, "run.jobs.run": true, "run.jobs.get": false, "no.googleapis.com/permission": false} {
		testutil.Equal(t, index.IsAbout(permission), want)
	}
}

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
		index := denials.NewIndex(prover, []rule{when(inProd, deny(c.who, c.what)), when(inTest, deny("ana", get))})
		request := denials.Request{Member: member("ana"), Permission: getInRoles}
		second := prover.Not(prover.False(inTest))
		want := map[bool]*condition.Formula{false: second, true: prover.Any(prover.Not(prover.False(inProd)), second)}
		if index.Surely(request) != want[c.surely] || index.Plainly(request) != want[c.plainly] {
			t.Errorf("%s, denied %s: want surely %v and plainly %v", c.who, c.what, c.surely, c.plainly)
		}
	}
}

func TestAFinderPicksEachRuleThatBearsOnAQuestionOnceAndInOrder(t *testing.T) {
	finder := denials.NewFinder([]rule{
		deny("sam ben", "run/jobs.run"), deny("pool", "iam/roles.get iam/roles.list"), deny("all", "run/jobs.* iam/roles.*"),
		deny("ops -ana", "iap/a.get -run/jobs.run"), deny("Ana", "dns/a.get"),
	})
	for members, want := range map[string][]string{
		"":               nil,
		"ana":            {"all", "Ana"},
		"ben":            {"sam ben", "all"},
		"domain:example": {"all"},
		"ops ben sam":    {"sam ben", "pool", "all", "ops -ana"},
	} {
		var list []string
		for name := range strings.FieldsSeq(members) {
			list = append(list, member(name))
		}
		testutil.Equal(t, paths(finder.ForMembers(list)), want)
	}
	testutil.Equal(t, paths(finder.ForServicesOf([]rule{deny("", "iam/keys.get -dns/a.get")})), []string{"pool", "all"})
	testutil.Equal(t, paths(finder.ForServicesOf([]rule{deny("", "new/a.b dns/*.*"), deny("", "run/a.b")})), []string{"sam ben", "all", "Ana"})

	one := denials.NewFinder(each("ana"))
	testutil.Equal(t, slices.Concat(one.ForMembers([]string{member("ana")}), one.ForServicesOf(each("ben"))), each("ana", "ana"))
	testutil.Equal(t, paths(denials.NewFinder(each("Ana", "Ana ben")).ForMembers([]string{member("ana")})), []string{"Ana", "Ana ben"})
}

func TestAFinderReadsEachListOfRulesOnce(t *testing.T) {
	const count = 1000
	finder := denials.NewFinder(slices.Repeat([]rule{deny("all", "iam/a.b run/a.b")}, count))
	members, others := slices.Repeat([]string{member("ops")}, count), slices.Repeat([]rule{deny("all", "iam/a.b run/a.b")}, count)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testutil.Equal(t, []int{len(finder.ForMembers(members)), len(finder.ForServicesOf(others))}, []int{count, count})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > count*count*8 {
		t.Errorf("%d bytes is more than a position for each pair of a rule and a question", used)
	}
}

// Most resources of an organization have no deny rule.
func TestAFinderOfNoRulesDoesNoWork(t *testing.T) {
	members, others := []string{member("ana")}, each("ana")
	testutil.Equal(t, testing.AllocsPerRun(1, func() {
		finder := denials.NewFinder(nil)
		if finder.ForMembers(members) != nil || finder.ForServicesOf(others) != nil {
			t.Error("it found a rule")
		}
	}), 0)
}
