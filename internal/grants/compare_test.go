package grants_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	ana       = "user:ana@example.com"
	ben       = "user:ben@example.com"
	robot     = "serviceAccount:robot@p.iam.gserviceaccount.com"
	ops       = "group:ops@example.com"
	accounts  = "principalSet://cloudresourcemanager.googleapis.com/projects/1/type/ServiceAccount"
	gkePool   = "://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p.svc.id.goog"
	workload  = "principal" + gkePool + "/subject/ns/web/sa/app"
	namespace = "principalSet" + gkePool + "/namespace/web"
	wholePool = "principalSet" + gkePool + "/*"
	legacy    = "serviceAccount:p.svc.id.goog[web/app]"

	onA, onB = `request.host == "a"`, `request.host == "b"`
)

// grant returns a grant whose path is its condition.
func grant(member, role, expression string) grants.Grant {
	return grants.Grant{Member: member, Role: role, Condition: expression, Path: expression}
}

// inWeather returns a grant that needs something which cannot be evaluated.
func inWeather(member, role, path string) grants.Grant {
	return grants.Grant{Member: member, Role: role, Unknown: grants.Unknown{Phrase: "the weather"}, Path: path}
}

func newProver() *condition.Prover { return condition.NewProver(new(proof.Budget)) }

func lines(each ...string) string { return strings.Join(each, "\n") }

func to(members ...string) []grants.Grant {
	var list []grants.Grant
	for _, member := range members {
		list = append(list, grants.Grant{Member: member, Role: "r", Path: member})
	}
	return list
}

func compare(old, new []grants.Grant) gcpcanon.Access {
	var record proof.Record
	grants.Compare(&record, &option.Settings{}, old, new)
	return record.Access()
}

func TestAddingAMemberBesideASet(t *testing.T) {
	for _, c := range []struct {
		set, member string
		want        gcpcanon.Relation
	}{
		{"allUsers", wholePool, gcpcanon.Same},
		{"allAuthenticatedUsers", ana, gcpcanon.Same},
		{"allAuthenticatedUsers", robot, gcpcanon.Same},
		{"allAuthenticatedUsers", "domain:example.com", gcpcanon.Unknown},
		{"allAuthenticatedUsers", accounts, gcpcanon.Unknown},
		{"allAuthenticatedUsers", "principalSet://agents.global.org-1.system.id.goog/*", gcpcanon.Unknown},
		{"allAuthenticatedUsers", "principalSet://example.com//iam.googleapis.com/a", gcpcanon.Unknown},
		{"allAuthenticatedUsers", wholePool, gcpcanon.Wider},
		{"allAuthenticatedUsers", "allUsers", gcpcanon.Wider},
		{"allAuthenticatedUsers", workload, gcpcanon.Wider},
		{"allAuthenticatedUsers", ops, gcpcanon.Unknown},
		{"allAuthenticatedUsers", legacy, gcpcanon.Unknown},
		{wholePool, workload, gcpcanon.Same},
		{wholePool, namespace, gcpcanon.Same},
		{wholePool, "principal" + gkePool + "2/subject/a", gcpcanon.Wider},
		{namespace, workload, gcpcanon.Same},
		{namespace + "2", workload, gcpcanon.Wider},
		{namespace, wholePool, gcpcanon.Wider},
		{legacy, workload, gcpcanon.Unknown},
		{workload, legacy, gcpcanon.Unknown},
		{namespace, legacy, gcpcanon.Unknown},
		{wholePool, legacy, gcpcanon.Unknown},
		{namespace + "2", legacy, gcpcanon.Wider},
		{legacy, namespace, gcpcanon.Wider},
		{"domain:example.com", ana, gcpcanon.Wider},
		{ops, ana, gcpcanon.Wider},
	} {
		if access := compare(to(c.set), to(c.set, c.member)); access.Relation() != c.want {
			t.Errorf("%s beside %s: want %s, got %s", c.member, c.set, c.want, access)
		}
	}
}

func TestAnUnknownRequirementEqualsOnlyItself(t *testing.T) {
	needing := func(identity string) []grants.Grant {
		return []grants.Grant{{Member: ana, Role: "r", Unknown: grants.Unknown{Phrase: "the weather", Identity: identity}, Path: "here"}}
	}
	testutil.Equal(t, compare(needing("a"), needing("a")).Relation(), gcpcanon.Same)
	testutil.Equal(t, compare(needing("a"), needing("b")).IsSafe(), false)
	testutil.Equal(t, compare(to(ana), needing("a")).IsSafe(), true)
	testutil.Equal(t, compare(nil, needing("a")).Undecided(),
		[]gcpcanon.Doubt{{Path: "here", Cause: ana + " may gain r: it depends on the weather", Effect: gcpcanon.MayGain}})
	// Neighbours in a list share their condition only if all of it is the same.
	testutil.Equal(t, compare(needing("a"), append(needing("a"), to(ops)...)).Relation(), gcpcanon.Wider)
	testutil.Equal(t, compare(needing("a"), append(needing("a"), needing("b")...)).IsSafe(), false)
}

func TestTheWholeAnswerOfAComparison(t *testing.T) {
	type list = []grants.Grant
	for name, c := range map[string]struct {
		old, new list
		want     string
	}{
		"gains and losses are sorted by role and member": {
			list{grant(ben, "z", ""), grant(ana, "z", ""), grant(ana, "y", "")},
			list{grant(ben, "c", ""), grant(robot, "c", ""), grant(ops, "c", ""), grant(ana, "c", ""), grant(ben, "a", ""), grant(ana, "b", "")},
			lines("mixed", "+ "+ben+" gains a", "+ "+ana+" gains b", "+ "+ops+", "+robot+", "+ana+" and "+ben+" gain c",
				"- "+ana+" loses y", "- "+ana+" and "+ben+" lose z"),
		},
		"neighbours keep their own conditions": {
			nil, list{grant(ana, "r", onA), grant(ben, "r", onB), grant(ops, "r", "")},
			lines("wider", "+ "+ops+" gains r", "+ "+ana+` gains r when request.host is "a"`, "+ "+ben+` gains r when request.host is "b"`),
		},
		"a set covers only while its condition holds": {
			list{grant("allUsers", "r", onA)},
			list{grant("allUsers", "r", onA), grant(ana, "r", onA), grant(ben, "r", onB)},
			lines("wider", "+ "+ben+` gains r when request.host is "b"`),
		},
		"a set covers a member who has a grant of their own": {
			list{grant("allUsers", "r", ""), grant(ana, "r", onA)}, list{grant("allUsers", "r", ""), grant(ana, "r", onB)}, "same",
		},
		"fewer grants give more": {
			list{grant(ana, "r", onA), grant(ana, "r", onB)}, list{grant(ana, "r", `request.host in ["a", "b", "c"]`)},
			lines("wider", "+ "+ana+` gains r when request.host is "c"`),
		},
		"a set covers only its own role": {
			list{grant("allUsers", "q", "")}, list{grant("allUsers", "q", ""), grant(ana, "r", "")},
			lines("wider", "+ "+ana+" gains r"),
		},
		"an unknown requirement comes on top of the condition": {
			list{grant(ana, "r", onA)},
			list{grant(ana, "r", onA), {Member: ana, Role: "r", Condition: onA, Unknown: grants.Unknown{Phrase: "the weather"}}},
			"same",
		},
		"and the condition does not replace it": {
			list{{Member: ana, Role: "r", Condition: onA, Unknown: grants.Unknown{Phrase: "the weather"}}}, list{grant(ana, "r", onA)},
			lines("unknown", "? "+onA+": "+ana+" may gain r: it depends on the weather"),
		},
		"members share a doubt only if its path, role and cause agree": {
			nil,
			list{inWeather(ben, "r", "x"), inWeather(ana, "r", "x"), inWeather(ops, "r", "y"), inWeather(ana, "s", "x"),
				{Member: robot, Role: "r", Unknown: grants.Unknown{Phrase: "the tide"}, Path: "x"}},
			lines("unknown",
				"? y: "+ops+" may gain r: it depends on the weather",
				"? x: "+robot+" may gain r: it depends on the tide",
				"? x: "+ana+", "+ben+" may gain r: it depends on the weather",
				"? x: "+ana+" may gain s: it depends on the weather"),
		},
		"odd names are quoted": {
			list{inWeather("a b", "c d", "x")}, list{grant("e f", "g h", "")},
			lines("unknown", `+ "e f" gains "g h"`, `? x: "a b" may lose "c d": it depends on the weather`),
		},
		"allAuthenticatedUsers may cover a group": {
			to("allAuthenticatedUsers"), to("allAuthenticatedUsers", ops),
			lines("unknown", "? "+ops+": "+ops+" may gain r: it depends on whether allAuthenticatedUsers covers the member"),
		},
		"two names may mean one workload": {
			to(legacy), to(legacy, workload),
			lines("unknown", "? "+workload+": "+workload+" may gain r: it depends on whether both ways of naming a GKE workload mean the same one"),
		},
	} {
		t.Run(name, func(t *testing.T) { testutil.Equal(t, compare(c.old, c.new).String(), c.want) })
	}
}

func TestAWitnessHoldsTheMemberTheRoleAndEveryWayToGain(t *testing.T) {
	access := compare([]grants.Grant{grant("a b", "c d", "")}, []grants.Grant{grant(ana, "r", onA+" || "+onB+` || request.path == "/"`)})
	testutil.Equal(t, access.Gained(), []gcpcanon.Witness{
		{
			Summary: ana + ` gains r when request.host is "a" or "b"`, Who: ana,
			Request: map[string]string{"member": ana, "role": "r", "request.host": "a"},
			Extent:  map[string][]string{"request.host": {"a", "b"}},
		},
		{
			Summary: ana + ` gains r when request.path is "/"`, Who: ana,
			Request: map[string]string{"member": ana, "role": "r", "request.path": "/"},
		},
	})
	testutil.Equal(t, access.Lost(), []gcpcanon.Witness{
		{Summary: `"a b" loses "c d"`, Who: `"a b"`, Request: map[string]string{"member": "a b", "role": "c d"}},
	})
}

func TestAGainWithAnExampleAndADoubtIsRecordedAsBoth(t *testing.T) {
	var record proof.Record
	answer := condition.Answer{Examples: []condition.Example{{When: " at noon"}}, Doubt: "there may be more"}
	grants.Record(&record, []grants.Gain{{Member: ana, Role: "a b", Path: "here", Permissions: []string{"x"}, Answer: answer}})
	testutil.Equal(t, record.Access().String(),
		lines("wider", "+ "+ana+` gains 1 permission through "a b" at noon: x`, "? here: "+ana+` may gain "a b": there may be more`))
}

func TestAGainHasThePathOfTheFirstAddedGrant(t *testing.T) {
	const onC = `request.host == "c"`
	for _, c := range []struct {
		old, new []string
		want     string
	}{
		{nil, []string{onA, onB}, onA},
		{[]string{onA}, []string{onA, onB, onC}, onB},
		{[]string{onA}, []string{onB, onA}, onB},
		{[]string{onA, onB}, []string{onB, onA, onC}, onC},
	} {
		prover := newProver()
		indexOf := func(expressions []string) *grants.Index {
			var list []grants.Grant
			for _, expression := range expressions {
				list = append(list, grant(ana, "r", expression))
			}
			return grants.NewIndex(prover, list)
		}
		gains := grants.Gains(indexOf(c.old), indexOf(c.new))
		testutil.Equal(t, len(gains), 1)
		testutil.Equal(t, gains[0].Path, c.want)
	}
}

func TestWhatWasAlreadyHeldIsNoGain(t *testing.T) {
	prover := newProver()
	old := grants.NewIndex(prover, []grants.Grant{grant("allUsers", "x", onA), grant("allUsers", "other", "")})
	new := grants.NewIndex(prover, []grants.Grant{grant(ana, "x", onA), grant(ana, "other", ""), grant(ana, "alike", onA)})
	roles := knowing("x=x", "alike=x")
	testutil.Equal(t, len(grants.Gains(old, new)), 1)
	testutil.Equal(t, len(grants.Gains(old.Knowing(roles), new.Knowing(roles))), 0)
}

func TestAWorkloadIsNotItsOwnOtherName(t *testing.T) {
	prover := newProver()
	testutil.Equal(t, grants.NewIndex(prover, []grants.Grant{grant(workload, "r", onA)}).Holds(workload, "r") == prover.True(onA), true)
}

// Each name is a fact of its own, and few are tried, so that a made-up document
// cannot make every member's formula as long as the list.
func TestAWorkloadIsMatchedWithAtMostFourOtherNames(t *testing.T) {
	var names []string
	for number := range 6 {
		names = append(names, strings.Replace(workload, "/projects/1/", fmt.Sprintf("/projects/%d/", number), 1))
	}
	prover := newProver()
	var want []*condition.Formula
	for _, name := range names[:4] {
		want = append(want, prover.Unknown("whether both ways of naming a GKE workload mean the same one", name))
	}
	index := grants.NewIndex(prover, to(slices.Concat(names[:1], names)...))
	testutil.Equal(t, index.Holds(legacy, "r") == prover.Any(want...), true)
	testutil.Equal(t, index.Names(legacy, "r") == prover.Any(), true)
}
