package denials_test

import (
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const getInRoles = "iam.roles.get"

// expect fails the test unless the one rule denies the request exactly when the formula
// is met, given that the rule applies.
func expect(t *testing.T, prover *condition.Prover, r rule, request denials.Request, matches *condition.Formula) {
	t.Helper()
	rules := []rule{when(inProd, r)}
	applies := prover.Not(prover.False(inProd))
	var want []denials.Denial
	if matches != prover.Any() {
		want = []denials.Denial{{Rule: &rules[0], IsSure: matches == prover.All(), When: prover.All(matches, applies)}}
	}
	if got := denials.NewList(rules).Denials(prover, request); !slices.Equal(got, want) {
		t.Errorf("%v under %v: got %v, want %v", request, r, got, want)
	}
}

func TestAMemberIsSurelyDeniedOnlyWhenNothingIsLeftOpen(t *testing.T) {
	prover := newProver()
	surely, never, none := prover.All(), prover.Any(), []gcpcanon.Principal{}
	// Only how a name starts shows that it is a group, or deleted.
	const noGroup = "principalSet" + staff + "/groupKind/group/group:deleted:a"
	in := func(name string) *condition.Formula {
		return grants.IsIn(prover, member(name))
	}
	for _, c := range []struct {
		who, member string
		groups      []gcpcanon.Principal
		want        *condition.Formula
	}{
		{"ben ana", "ana", nil, surely},
		{"ops ana", "ana", nil, surely},
		{"ben robot accounts pool", "ana", nil, never},
		{"Ana", "ana", nil, in("Ana")},
		{"exAna", "ops", nil, never},
		{"gone", "ana", nil, never},
		{"all", "domain:example.com", nil, surely},
		{"ana", "domain:example.com", []gcpcanon.Principal{member("ops")}, in("ana")},
		{"ana", "ops", nil, in("ana")},
		{"robot", "accounts", nil, in("robot")},
		{"ana", "accounts", nil, never},
		{"accounts", "robot", none, in("accounts")},
		{"customer", "ana", none, in(principals["customer"])},

		{"ops eng", "ana", nil, prover.Any(in("ops"), in("eng"))},
		{"ops", "ana", none, never},
		{"ops", "ana", []gcpcanon.Principal{"domain:example.com", member("eng"), member("ops")}, surely},
		{"ben", "ana", []gcpcanon.Principal{member("ops")}, never},
		{"Ops", "ana", []gcpcanon.Principal{member("ops")}, in("Ops")},

		{"pool", "sam", nil, surely},
		{"pool", "ops", []gcpcanon.Principal{member("team")}, surely},
		{"guests tom", "sam", nil, never},
		{"team", "sam", nil, in("team")},
		{"team", "sam", none, never},
		{"night", "sam", none, in("night")},

		{"web", "pod", nil, surely},
		{"ana", "domain:example.com", []gcpcanon.Principal{member("team")}, in("ana")},
		{"sec", "ana", []gcpcanon.Principal{member("ops")}, never},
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
	}
	odd := rule{Principals: []string{""}, Permissions: deny("", get).Permissions}
	expect(t, prover, odd, denials.Request{Member: "domain:example.com", Permission: getInRoles}, grants.IsIn(prover, ""))
}

func TestAPermissionIsSurelyDeniedOnlyIfItIsNamedAndListed(t *testing.T) {
	prover := newProver()
	surely, never := prover.All(), prover.Any()
	deniable := prover.Unknown(gcpcanon.DoubtUndocumented, "whether iam.googleapis.com/roles.get is a permission that can be denied", "")
	supported := func(entry string) *condition.Formula {
		return prover.Unknown(gcpcanon.DoubtUndocumented, "whether Google supports "+deny("", entry).Permissions[0]+" in a deny policy", "")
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
		{"iap/*.*", "iap.a.get", prover.Unknown(gcpcanon.DoubtUndocumented, "whether iap.googleapis.com/a.get is a permission that can be denied", "")},
		{"iam/roles.get -iam/roles.list", getInRoles, surely},
		{"iam/roles.get -iam/*.get -iam/*.*", getInRoles, prover.Not(prover.Any(supported("iam/*.get"), supported("iam/*.*")))},
		{"iam/roles.*", "iam.roles.*", never},
		{"odd", "odd", never},
	} {
		expect(t, prover, deny("ana", c.what), denials.Request{Member: member("ana"), Permission: gcpcanon.Permission(c.permission)}, c.want)
	}
	blank := rule{Principals: []string{principal.Everyone}, Permissions: []string{""}}
	expect(t, prover, blank, denials.Request{Member: member("ana"), Permission: "odd"}, never)
}

func TestRulesComeOnceEachInTheOrderOfTheList(t *testing.T) {
	rules := []rule{deny("all", "iam/roles.*"), deny("ben", get), deny("ana", "iam/roles.get iam/roles.*"), deny("ops", "run/jobs.run"), deny("eng", get+" no/permission")}
	index, request := denials.NewList(rules), denials.Request{Member: member("ana"), Permission: getInRoles}
	var denying []*rule
	for _, denial := range index.Denials(newProver(), request) {
		denying = append(denying, denial.Rule)
	}
	testutil.Equal(t, slices.Equal(denying, []*rule{&rules[0], &rules[2], &rules[4]}), true)
	for permission, want := range map[gcpcanon.Permission]bool{getInRoles: true, "iam.roles.list": true, "run.jobs.run": true, "run.jobs.get": false, "no.googleapis.com/permission": false} {
		testutil.Equal(t, index.IsAbout(permission), want)
	}
}
