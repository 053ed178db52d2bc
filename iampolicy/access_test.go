package iampolicy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAccess(t *testing.T) {
	when := func(expression string) iampolicy.Policy {
		return iampolicy.Policy{}.Grant("r", iampolicy.Condition{Title: "t", Expression: expression}, ana)
	}
	to := func(members ...string) iampolicy.Policy {
		return iampolicy.Policy{}.Grant("r", always, iampolicy.MembersOf(members...)...)
	}
	hidden := iampolicy.Policy{}.Grant("r_withcond_1", always, ana)
	future := parse(`{"bindings":[{"role":"r","members":["user:ana@example.com"],"future":1}]}`)
	for i, c := range []struct {
		old, new iampolicy.Policy
		want     gcpcanon.Relation
	}{
		{to("allUsers"), to("allUsers", "group:a@x.com"), gcpcanon.Same},
		{to("allUsers"), to("allAuthenticatedUsers"), gcpcanon.Narrower},
		{to("allAuthenticatedUsers"), to("user:a@x.com"), gcpcanon.Narrower},
		{to("allAuthenticatedUsers"), to("principal://iam.googleapis.com/p/subject/s"), gcpcanon.Mixed},
		{to("allAuthenticatedUsers"), to("group:a@x.com"), gcpcanon.Unknown},
		{to("domain:x.com"), to("user:a@x.com"), gcpcanon.Mixed},
		{to("user:a@x.com"), to("user:A@x.com").SetAuditLog("s", iampolicy.DataRead), gcpcanon.Same},
		{when(`f() && request.host == "a"`), when(`request.host == 'a' && f() || false`), gcpcanon.Same},
		{when(`f() || request.host == "a"`), when(`f()`), gcpcanon.Unknown},
		{when(`request.time.getHours() > 8`), when(`request.time.getHours() >= 9`), gcpcanon.Same},
		{when(`f() > 8`), when(`f() >= 9`), gcpcanon.Unknown},
		{when(`a ==`), to(ana.String()), gcpcanon.Unknown},
		{hidden, hidden, gcpcanon.Same},
		{hidden, to(ana.String()), gcpcanon.Unknown},
		{future, future.Grant("q", always, ben), gcpcanon.Wider},
		{future, future.Grant("r", always, ana), gcpcanon.Unknown},
		{future, iampolicy.Policy{}, gcpcanon.Unknown},
		{parse(`{"etag":"e","future":1}`), parse(`{"etag":"e","future":2}`), gcpcanon.Unknown},
	} {
		if access := c.old.CompareAccess(c.new); access.Relation() != c.want {
			t.Errorf("case %d: want %s, got %s", i, c.want, access)
		}
	}
}

func TestAccessGivesUpOnInputBuiltToExplode(t *testing.T) {
	// Twelve pigeons in eleven holes: false, but only after trying every way.
	const holes = 11
	var clauses []string
	sits := func(pigeon, hole int) string { return fmt.Sprintf(`resource.hasTagKey("%d/%d")`, pigeon, hole) }
	for pigeon := range holes + 1 {
		var somewhere []string
		for hole := range holes {
			somewhere = append(somewhere, sits(pigeon, hole))
			for other := range pigeon {
				clauses = append(clauses, "!("+sits(pigeon, hole)+" && "+sits(other, hole)+")")
			}
		}
		clauses = append(clauses, "("+strings.Join(somewhere, " || ")+")")
	}
	hard := iampolicy.Policy{}.Grant("r", iampolicy.Condition{Title: "t", Expression: strings.Join(clauses, " && ")}, ana)
	testutil.Equal(t, iampolicy.Policy{}.CompareAccess(hard).String(),
		"unknown\n? bindings[\"r\"]: user:ana@example.com may gain r: too complex to decide within the budget of work")
	testutil.Equal(t, hard.CompareAccess(iampolicy.Policy{}).IsSafe(), true)
}

func TestAccessShowsEveryMemberAndValueThatGains(t *testing.T) {
	hosts := iampolicy.Condition{Title: "hosts", Expression: `request.host in ["wiki", "shop", "mail"]`}
	old := iampolicy.Policy{}.Grant("r", wiki, ana, ben)
	new := iampolicy.Policy{}.Grant("r", hosts, ana, ben, iampolicy.MustParseMember("group:ops@example.com"))
	testutil.Equal(t, old.CompareAccess(new).String(), `wider
+ group:ops@example.com gains r when request.host is "wiki" or "shop" or "mail"
+ user:ana@example.com and user:ben@example.com gain r when request.host is "shop" or "mail"`)
}
