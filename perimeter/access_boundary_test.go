package perimeter_test

import (
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

var endKeys = []string{"direction", "source", "resource", "service"}

func membersOf(names ...string) string { return "resources: " + quoted(names...) }

func TestAccessOfMembers(t *testing.T) {
	const one, two, three = "projects/1", "projects/2", "projects/3"
	checkAnswers(t, comparingConfigs(besides("restrictedServices: [a]")), nil, []accessCase{
		{"the last project leaves", membersOf(one), "", `wider
			+ anyone gains ingress from any source outside to projects/1 for any method of a (a change of resources)
			  direction=ingress identity=user:someone@example.com identityKind=user method=AnyService.AnyMethod resource=projects/1 service=a source=internet
			+ anyone gains egress from projects/1 to any project outside for any method of a (a change of resources)
			  direction=egress identity=user:someone@example.com identityKind=user method=AnyService.AnyMethod resource=projects/900000000001 service=a source=projects/1`},
	})
	checkAnswers(t, comparingConfigs(besides("restrictedServices: [a]")), endKeys, []accessCase{
		{"an empty name is no member", membersOf(one), membersOf("", one), "same"},
		{"a project joins others", membersOf(one, two), membersOf(one, two, three), `mixed
			+ anyone gains ingress from projects/3 to projects/1 and projects/2 for any method of a (a change of resources)
			  direction=ingress resource=projects/1|projects/2 service=a source=projects/3
			+ anyone gains egress from projects/1 and projects/2 to projects/3 for any method of a (a change of resources)
			  direction=egress resource=projects/3 service=a source=projects/1|projects/2
			- anyone loses ingress from any source outside to projects/3 for any method of a (a change of resources)
			  direction=ingress resource=projects/3 service=a source=internet
			- anyone loses egress from projects/3 to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=projects/3`},
		{"one project replaces another", membersOf(one), membersOf(two), `mixed
			+ anyone gains ingress from any source outside to projects/1 for any method of a (a change of resources)
			  direction=ingress resource=projects/1 service=a source=internet
			+ anyone gains egress from projects/1 to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=projects/1
			- anyone loses ingress from any source outside to projects/2 for any method of a (a change of resources)
			  direction=ingress resource=projects/2 service=a source=internet
			- anyone loses egress from projects/2 to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=projects/2`},
		{"a project that has joined needs no rule",
			membersOf(one) + in(byAnyone+", sources: [{resource: projects/3}]", toAll+", "+anyCall) + out(byAnyone, "resources: [projects/3], "+anyCall),
			membersOf(one, three), `narrower
			- anyone loses ingress from any source outside to projects/3 for any method of a (a change of resources)
			  direction=ingress resource=projects/3 service=a source=internet
			- anyone loses egress from projects/3 to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=projects/3`},
		{"projects that leave are listed", membersOf(one, two, three, "projects/4"), "", `wider
			+ anyone gains ingress from any source outside to projects/1, projects/2, projects/3 and projects/4 for any method of a (a change of resources)
			  direction=ingress resource=projects/1|projects/2|projects/3|projects/4 service=a source=internet
			+ anyone gains egress from projects/1, projects/2, projects/3 and projects/4 to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=projects/1|projects/2|projects/3|projects/4`},
		{"the last folder leaves", membersOf(folder), "", `wider
			+ anyone gains ingress from any source outside to folders/5 for any method of a (a change of resources)
			  direction=ingress resource=folders/5 service=a source=internet
			+ anyone gains egress from folders/5 to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=folders/5`},
		{"a folder may hold the project", membersOf(folder), membersOf(folder, three), `unknown
			?+ status.resources: anyone may gain ingress from projects/3 to folders/5 and projects/3 for any method of a: the names do not show which folder, project or network holds which
			?+ status.resources: anyone may gain egress from folders/5 and projects/3 to projects/3 for any method of a: the names do not show which folder, project or network holds which
			?- status.resources: anyone may lose ingress from any source outside to projects/3 for any method of a: the names do not show which folder, project or network holds which
			?- status.resources: anyone may lose egress from projects/3 to any project outside and a resource of another cloud for any method of a: the names do not show which folder, project or network holds which`},
		{"a folder joins", membersOf(three), membersOf(folder, three), `unknown
			?+ status.resources: anyone may gain ingress from folders/5 to folders/5 and projects/3 for any method of a: the names do not show which folder, project or network holds which
			?+ status.resources: anyone may gain egress from folders/5 and projects/3 to folders/5 for any method of a: the names do not show which folder, project or network holds which
			?- status.resources: anyone may lose ingress from any source outside to folders/5 for any method of a: the names do not show which folder, project or network holds which
			?- status.resources: anyone may lose egress from folders/5 to any project outside and a resource of another cloud for any method of a: the names do not show which folder, project or network holds which`},
		{"a network joins", membersOf(two), membersOf(two, network), `mixed
			+ anyone gains ingress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/2 for any method of a (a change of resources)
			  direction=ingress resource=projects/2 service=a source=//compute.googleapis.com/projects/host/global/networks/vpc
			- anyone loses egress from //compute.googleapis.com/projects/host/global/networks/vpc to any project outside for any method of a (a change of resources)
			  direction=egress resource=projects/900000000001 service=a source=//compute.googleapis.com/projects/host/global/networks/vpc`},
	})
	checkAnswers(t, comparingConfigs(besides("restrictedServices: [a]"), hostIsTwo), endKeys, []accessCase{
		{"a network of a member joins", membersOf(two), membersOf(two, network), "same"},
	})
	checkAnswers(t, comparingConfigs(besides("")), endKeys, []accessCase{
		{"members do not matter while no service is restricted", membersOf(one), membersOf(two), "same"},
		{"nor do they hide a wider rule", membersOf(one), membersOf(one) + out(byUsers, "resources: [projects/1], "+anyCall), `unknown
			?+ status.egressPolicies["out"]: any user may gain egress from any project inside to projects/1 for any method of any service (but not containerregistry.googleapis.com and notebooks.googleapis.com): the perimeter restricts no service yet`},
	})
}

func TestAProjectThatMayHaveBeenInsideIsNoException(t *testing.T) {
	const members = "restrictedServices: [a], resources: [folders/5, projects/1, projects/2, projects/3"
	access := enforcing(members + "]").CompareAccess(enforcing(members + ", projects/4]" + out(byAna, "resources: [projects/9], "+getOfA)))
	testutil.Equal(t, access.Gained()[0].Summary, ana+` gains egress from any project inside to projects/9 for get of a (the egress rule "out")`)
}

func TestAProjectMayStayInsideThroughTwoFolders(t *testing.T) {
	const rule = byAna + ", sourceRestriction: SOURCE_RESTRICTION_ENABLED, sources: [{resource: projects/8}]"
	access := comparingConfigs(besides("restrictedServices: [a]"))(membersOf(folder), membersOf("folders/6")+out(rule, "resources: [projects/9], "+getOfA))
	want := `?+ status.egressPolicies["out"]: ` + ana + " may gain egress from projects/8 to projects/9 for get of a: the names do not show which folder, project or network holds which"
	if !slices.Contains(answerLines(access), want) {
		t.Errorf("%q is missing from %s", want, access)
	}
}

func TestAProjectThatLeavesBesideANetworkSurelyGains(t *testing.T) {
	access := comparingConfigs(besides("restrictedServices: [a]"))(membersOf("projects/1", network), membersOf(network))
	testutil.Equal(t, access.Gained()[0].Summary, "anyone gains ingress from any source outside to projects/1 for any method of a (a change of resources)")
}

func TestAnExampleOfAnOutsiderIsAMemberOfNeitherSide(t *testing.T) {
	const example = "projects/900000000001"
	access := comparingConfigs(besides("restrictedServices: [a]"))(membersOf(example), "")
	testutil.Equal(t, answerLines(access, "resource")[4], "resource=projects/900000000002")
}

// When one project replaces another, a call between the two changes its direction.
// A rule that is the same on both sides can then allow something new.
func TestAccessJudgesAnUnchangedRuleWhenItsEndsChangeSides(t *testing.T) {
	for rules, want := range map[string]string{
		in(byAna+", sources: [{resource: projects/1}]", "resources: [projects/2], "+getOfA): "+ " + ana +
			` gains egress from projects/1 to projects/2 for get of a (the ingress rule "in")`,
		in("future: 1", "") + out("future: 2", ""): `?+ status.ingressPolicies["in"]: anyone may gain egress from projects/1 to projects/2 for any method of a: ` +
			"a rule has a field or value that this library does not know",
	} {
		access := comparingConfigs(besides("restrictedServices: [a]"+rules))("resources: [projects/1]", "resources: [projects/2]")
		if !slices.Contains(answerLines(access), want) {
			t.Errorf("%q is missing from %s", want, access)
		}
	}
}

func TestAccessOfRestrictedServices(t *testing.T) {
	everyIngress := in(byAnyone+", "+anywhere, toAll+", "+anyCall)
	checkAnswers(t, comparingConfigs(besides("resources: [projects/1]"+everyIngress)), endKeys, []accessCase{
		{"some services are freed", "restrictedServices: [a, b, c, d, e]", "restrictedServices: [e]", `wider
			+ anyone gains egress from projects/1 to any project outside for any method of a, b, c and d (a change of restricted services)
			  direction=egress resource=projects/900000000001 service=a|b|c|d source=projects/1`},
		{"every service is freed", "restrictedServices: [a, b, c, d]", "", `wider
			+ anyone gains egress from projects/1 to any project outside for any method of every restricted service (a change of restricted services)
			  direction=egress resource=projects/900000000001 service=a|b|c|d source=projects/1`},
		{"one service replaces another", "restrictedServices: [a]", "restrictedServices: [b]", `mixed
			+ anyone gains egress from projects/1 to any project outside for any method of a (a change of restricted services)
			  direction=egress resource=projects/900000000001 service=a source=projects/1
			- anyone loses egress from projects/1 to any project outside for any method of b (a change of restricted services)
			  direction=egress resource=projects/900000000001 service=b source=projects/1`},
		{"a rule is not blamed for a freed service", "restrictedServices: [a, b]", "restrictedServices: [b]" + out(byAna, "resources: [projects/9], "+anyCall), `wider
			+ anyone gains egress from projects/1 to any project outside for any method of a (a change of restricted services)
			  direction=egress resource=projects/900000000001 service=a source=projects/1
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of b (the egress rule "out")
			  direction=egress resource=projects/9 service=b source=projects/1`},
		{"a rule for a newly restricted service is no gain", "", "restrictedServices: [a]" + out(byAna, "resources: [projects/9], "+anyCall), `narrower
			- anyone loses egress from projects/1 to any project outside for any method of a, except what a rule or level allows (a change of restricted services)
			  direction=egress resource=projects/900000000001 service=a source=projects/1`},
		{"Datastore was restricted already", "restrictedServices: [a, " + firestore + "]", "restrictedServices: [a, " + datastore + ", " + firestore + "]", "same"},
		{"a wildcard joins the services", "restrictedServices: [a]", `restrictedServices: [a, "*"]`, `unknown
			? status.restrictedServices: Google does not document the effect of "*" among the restricted services`},
		{"a wildcard may keep a service restricted", `restrictedServices: ["*", translate.googleapis.com]`, `restrictedServices: ["*"]` + out(byAna, "resources: [projects/9], "+anyCall), `unknown
			? status.restrictedServices: Google does not document the effect of "*" among the restricted services
			?+ status.restrictedServices: anyone may gain egress from projects/1 to any project outside for any method of translate.googleapis.com: Google does not document the effect of "*" among the restricted services
			?+ status.egressPolicies["out"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of any service: Google does not document the effect of "*" among the restricted services`},
		{"a wildcard takes the place of a service", "restrictedServices: [a]", `restrictedServices: ["*"]`, `unknown
			? status.restrictedServices: Google does not document the effect of "*" among the restricted services
			?+ status.restrictedServices: anyone may gain egress from projects/1 to any project outside for any method of a: Google does not document the effect of "*" among the restricted services`},
		{"a rule changes as the wildcard goes", `restrictedServices: ["*"]`, "restrictedServices: []" + out(byAna, "resources: [projects/9], "+getOfA), `unknown
			? status.restrictedServices: Google does not document the effect of "*" among the restricted services
			?+ status.egressPolicies["out"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a: Google does not document the effect of "*" among the restricted services`},
	})
	checkAnswers(t, comparingConfigs(besides("resources: [projects/1]"+everyIngress+out(byAnyone, toAll+", "+anyCall))), endKeys, []accessCase{
		{"a freed service may reach other clouds", "restrictedServices: [a]", "", `unknown
			?+ status.restrictedServices: anyone may gain egress from projects/1 to a resource of another cloud for any method of a: Google does not document whether "*" covers the resources of other clouds
			?+ status.restrictedServices: anyone may gain egress from a project that joins later to a resource of another cloud for any method of a: "*" covers more than a list of today's members`},
	})
	checkAnswers(t, comparingConfigs(besides("restrictedServices: [a]"+everyIngress+out(byAnyone, toAll+", "+anyCall))), endKeys, []accessCase{
		{"so may a project that leaves", "resources: [projects/1, projects/2]", "resources: [projects/1]", `unknown
			?+ status.resources: anyone may gain egress from projects/2 to a resource of another cloud for any method of a: Google does not document whether "*" covers the resources of other clouds`},
	})
}

func TestAWildcardAsAnExternalResourceProvesNothing(t *testing.T) {
	rules := in(byAnyone+", "+anywhere, toAll+", "+anyCall) + ", egressPolicies: " +
		rulesOf("egressFrom: {"+byAnyone+"}, egressTo: {%s, "+anyCall+"}", toAll+`; externalResources: ["*"]`)
	access := enforcing(oneGuarded + rules).CompareAccess(enforcing("resources: [projects/1]" + rules))
	testutil.Equal(t, access.IsSafe(), false)
}

func TestAccessOfAPerimetersLevels(t *testing.T) {
	const vpn = "accessPolicies/1/accessLevels/vpn"
	checkAnswers(t, comparingConfigs(besides(oneGuarded)), nil, []accessCase{
		{"a level is added", "accessLevels: [" + office + "]", "accessLevels: [" + office + ", " + vpn + "]", `wider
			+ anyone gains ingress from accessPolicies/1/accessLevels/vpn to projects/1 for any method of a (the perimeter's access level vpn)
			  direction=ingress identity=user:someone@example.com identityKind=user method=AnyService.AnyMethod resource=projects/1 service=a source=accessPolicies/1/accessLevels/vpn`},
		{"a level covers a rule", "accessLevels: [" + office + "]", "accessLevels: [" + office + "]" + in(byAna+", sources: ["+fromOffice+"]", toAll+", "+getOfA), "same"},
		{"a wildcard among the levels", "", `accessLevels: ["*"]`, `unknown
			?+ status.accessLevels: anyone may gain ingress from any source outside to projects/1 for any method of a: Google does not document the effect of "*" among a perimeter's access levels`},
	})
}

func TestAccessOfAccessibleServices(t *testing.T) {
	only := func(services ...string) string {
		return "vpcAccessibleServices: {enableRestriction: true, allowedServices: " + quoted(services...) + "}"
	}
	const (
		token, underscored = "RESTRICTED-SERVICES", "RESTRICTED_SERVICES"
		patterned          = "vpcAccessibleServices: {enableRestriction: true, allowedServices: [a], allowedServicePatterns: [{pattern: x}]}"
		switchedOff        = "vpcAccessibleServices: {allowedServicePatterns: [{pattern: x}]}"
	)
	checkAnswers(t, comparingConfigs(besides("resources: [projects/1, projects/2], restrictedServices: [a, b, c d]")), nil, []accessCase{
		{"services are added", only("a"), only("a", "b", "z"), `wider
			+ a network inside gains calls to b and z (accessible services)
			  direction=inside service=b|z source=projects/1|projects/2`},
		{"the token stands for the restricted services", only("a", "z"), only(token), `mixed
			+ a network inside gains calls to b and "c d" (accessible services)
			  direction=inside service=b|c d source=projects/1|projects/2
			- a network inside loses calls to z (accessible services)
			  direction=inside service=z source=projects/1|projects/2`},
		{"a list says what the token does", only("a", "b", "c d"), only(token), "same"},
		{"the restriction is lifted", only("translate.googleapis.com"), "", `wider
			+ a network inside gains calls to any service (accessible services)
			  direction=inside service=service2.googleapis.com source=projects/1|projects/2`},
		{"a list without the restriction", "", "vpcAccessibleServices: {allowedServices: [a]}", "same"},
		{"the underscore may have no effect", only(underscored, "a"), only(token), `unknown
			?+ status.vpcAccessibleServices: a network inside may gain calls to b: the API spells RESTRICTED_SERVICES with a hyphen, so the underscore may have no effect
			?+ status.vpcAccessibleServices: a network inside may gain calls to "c d": the API spells RESTRICTED_SERVICES with a hyphen, so the underscore may have no effect`},
		{"the underscore covers only what is restricted", only(underscored), only(underscored, "z"), `wider
			+ a network inside gains calls to z (accessible services)
			  direction=inside service=z source=projects/1|projects/2`},
		{"the underscore is no service", only("a", "b", "c d"), only("a", "b", "c d", underscored), "same"},
		{"a pattern is added", only("a"), patterned, `unknown
			? status.vpcAccessibleServices.allowedServicePatterns: a field or value that this library does not know is involved in the change
			?+ status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated
			?- status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
		{"a pattern without the restriction", "", switchedOff, `unknown
			? status.vpcAccessibleServices.allowedServicePatterns: a field or value that this library does not know is involved in the change
			?- status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
		{"a wildcard among the accessible services", only("a"), only("*"), `unknown
			?+ status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated
			?- status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
		{"patterns stay as they are", patterned, patterned + out(byAna, "resources: [projects/1], "+getOfA), "same"},
	})

	checkAnswers(t, comparingConfigs(besides(`resources: [projects/1], restrictedServices: ["*", a]`)), nil, []accessCase{
		{"the token may stand for every service", only("z"), only("z", token), `wider
			+ a network inside gains calls to a (accessible services)
			  direction=inside service=a source=projects/1
			?+ status.vpcAccessibleServices: a network inside may gain calls to any service: Google does not document the effect of "*" among the restricted services`},
		{"though every listed one was allowed", only("a"), only(token), `unknown
			?+ status.vpcAccessibleServices: a network inside may gain calls to any service: Google does not document the effect of "*" among the restricted services`},
		{"so it may have allowed a service already", only(token), only(token, "z"), `unknown
			?+ status.vpcAccessibleServices: a network inside may gain calls to z: Google does not document the effect of "*" among the restricted services`},
		{"or all of them", only(underscored), "", `unknown
			?+ status.vpcAccessibleServices: a network inside may gain calls to any service: Google does not document the effect of "*" among the restricted services`},
		{"a wildcard does nothing without the token", only("a"), only("a", "z"), `wider
			+ a network inside gains calls to z (accessible services)
			  direction=inside service=z source=projects/1`},
		{"the underscore may not stand for the wildcard", only("a", underscored), only(token), `unknown
			?+ status.vpcAccessibleServices: a network inside may gain calls to any service: the API spells RESTRICTED_SERVICES with a hyphen, so the underscore may have no effect`},
	})

	// With no service restricted, only the accessible services can change anything.
	checkAnswers(t, comparingConfigs(besides("")), nil, []accessCase{
		{"no member is listed", only("a"), only("a", "b"), `wider
			+ a network inside gains calls to b (accessible services)
			  direction=inside inside=source service=b source=projects/100000000001`},
		{"projects leave", only("a") + ", resources: [projects/1, projects/2, projects/3]", only("a", "b") + ", resources: [projects/2]", `wider
			+ a network in projects/1 and projects/3 gains calls to any service (accessible services)
			  direction=inside service=translate.googleapis.com source=projects/1|projects/3
			+ a network inside gains calls to b (accessible services)
			  direction=inside service=b source=projects/2`},
		{"a network leaves", only("a") + ", " + membersOf(network), only("a"), `wider
			+ a network in //compute.googleapis.com/projects/host/global/networks/vpc gains calls to any service (accessible services)
			  direction=inside service=translate.googleapis.com source=//compute.googleapis.com/projects/host/global/networks/vpc`},
		{"the token stands for an implied service too", only(firestore) + ", restrictedServices: [" + firestore + "]", only(token) + ", restrictedServices: [" + firestore + "]", `wider
			+ a network inside gains calls to datastore.googleapis.com (accessible services)
			  direction=inside inside=source service=datastore.googleapis.com source=projects/100000000001`},
		{"the doubt about a folder comes before that about patterns", patterned + ", resources: [folders/5, projects/1]", patterned + ", resources: [folders/5]", `unknown
			?+ status.vpcAccessibleServices: a network in projects/1 may gain calls to any service: the names do not show which folder, project or network holds which`},
		{"no project stays to gain a service", only("a") + ", resources: [projects/1]", only("a", "b"), `wider
			+ a network in projects/1 gains calls to any service (accessible services)
			  direction=inside service=translate.googleapis.com source=projects/1`},
		{"a project may stay in a folder", only("a") + ", resources: [folders/5, my project]", only("a") + ", resources: [folders/5]", `unknown
			?+ status.vpcAccessibleServices: a network in "my project" may gain calls to any service: the names do not show which folder, project or network holds which`},
		{"a project leaves patterns behind", patterned + ", resources: [projects/1]", "", `unknown
			? status.vpcAccessibleServices.allowedServicePatterns: a field or value that this library does not know is involved in the change
			?+ status.vpcAccessibleServices: a network in projects/1 may gain calls to any service: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
		{"patterns do not limit a target", patterned + ", restrictedServices: [a]", patterned + ", restrictedServices: [a]" + in(byAna+", "+anywhere, membersOf(network)+", "+getOfA), `wider
			+ user:ana@example.com gains ingress from any source outside to //compute.googleapis.com/projects/host/global/networks/vpc for get of a (the ingress rule "in")
			  direction=ingress identity=user:ana@example.com identityKind=user inside=resource method=get resource=//compute.googleapis.com/projects/host/global/networks/vpc service=a source=internet`},
		{"patterns may rest on the restricted services", patterned + ", restrictedServices: [a]", patterned + ", restrictedServices: [a, b]", `unknown
			- anyone loses ingress from any source outside to any project inside for any method of b (a change of restricted services)
			  direction=ingress identity=user:someone@example.com identityKind=user inside=resource method=AnyService.AnyMethod resource=projects/100000000001 service=b source=internet
			- anyone loses egress from any project inside to any project outside for any method of b (a change of restricted services)
			  direction=egress identity=user:someone@example.com identityKind=user inside=source method=AnyService.AnyMethod resource=projects/900000000001 service=b source=projects/100000000001
			?+ status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated
			?- status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
	})

	// Rules let every call cross, so only the patterns can make these differ.
	open := "resources: [projects/1], " + patterned + in(byAnyone+", "+anywhere, toAll+", "+anyCall) + out(byAnyone, toAll+", "+anyCall)
	swapped := comparingConfigs(besides(open))("restrictedServices: [a]", "restrictedServices: [b]")
	testutil.Equal(t, slices.ContainsFunc(swapped.Undecided(), func(d gcpcanon.Doubt) bool { return d.Path == "status.vpcAccessibleServices" }), true)

	const fromTheNetwork = byAna + ", sourceRestriction: SOURCE_RESTRICTION_ENABLED, sources: [" + fromNetwork + "]"
	networkRule, anyRule := out(fromTheNetwork, "resources: [projects/9], "+anyCall), out(byAna, "resources: [projects/9], "+anyCall)
	checkAnswers(t, comparingConfigs(besides(membersOf("projects/1", network)+", restrictedServices: [a, b]")), endKeys, []accessCase{
		{"a rule cannot open a service to a network", only("a"), only("a") + anyRule, `wider
			+ user:ana@example.com gains egress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/9 for any method of a (the egress rule "out")
			  direction=egress resource=projects/9 service=a source=//compute.googleapis.com/projects/host/global/networks/vpc
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of a and b (the egress rule "out")
			  direction=egress resource=projects/9 service=a|b source=projects/1`},
		{"the new side says which are open", only("a"), only("b") + networkRule, `mixed
			+ user:ana@example.com gains egress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/9 for any method of b (the egress rule "out")
			  direction=egress resource=projects/9 service=b source=//compute.googleapis.com/projects/host/global/networks/vpc
			+ a network inside gains calls to b (accessible services)
			  direction=inside service=b source=//compute.googleapis.com/projects/host/global/networks/vpc|projects/1
			- a network inside loses calls to a (accessible services)
			  direction=inside service=a source=//compute.googleapis.com/projects/host/global/networks/vpc|projects/1`},
		{"the underscore may open one", only(underscored), only(underscored) + networkRule, `wider
			+ user:ana@example.com gains egress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/9 for any method of a and b (the egress rule "out")
			  direction=egress resource=projects/9 service=a|b source=//compute.googleapis.com/projects/host/global/networks/vpc`},
		{"patterns leave only the network in doubt", patterned, patterned + anyRule, `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of a and b (the egress rule "out")
			  direction=egress resource=projects/9 service=a|b source=projects/1
			?+ status.egressPolicies["out"]: user:ana@example.com may gain egress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/9 for any method of a and b: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
		{"new patterns may open any service", only("a"), patterned + networkRule, `unknown
			? status.vpcAccessibleServices.allowedServicePatterns: a field or value that this library does not know is involved in the change
			?+ status.egressPolicies["out"]: user:ana@example.com may gain egress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/9 for any method of a and b: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated
			?+ status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated
			?- status.vpcAccessibleServices: service patterns, "*" and unknown fields in vpcAccessibleServices are not evaluated`},
	})
	checkAnswers(t, comparingConfigs(besides(membersOf(folder, network)+", restrictedServices: [a], "+only("z"))), endKeys, []accessCase{
		{"a folder is not shut off with a network", "", anyRule[2:], `wider
			+ user:ana@example.com gains egress from folders/5 to projects/9 for any method of a (the egress rule "out")
			  direction=egress resource=projects/9 service=a source=folders/5`},
	})
	checkAnswers(t, comparingConfigs(besides(membersOf(network)+", "+only("z"))), endKeys, []accessCase{
		{"freeing a service does not open it to a network", "restrictedServices: [a]", "", `unknown
			?+ status.restrictedServices: anyone may gain ingress from any source outside to //compute.googleapis.com/projects/host/global/networks/vpc for any method of a: Google does not document which resources a network protects
			?+ status.restrictedServices: anyone may gain ingress from any source outside to a project that joins later for any method of a: "*" covers more than a list of today's members
			?+ status.restrictedServices: anyone may gain egress from a project that joins later to any project outside and a resource of another cloud for any method of a: "*" covers more than a list of today's members`},
		{"a wildcard may restrict an open service", `restrictedServices: ["*"]`, `restrictedServices: ["*"]` + networkRule, `unknown
			?+ status.egressPolicies["out"]: user:ana@example.com may gain egress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/9 for any method of any service: Google does not document the effect of "*" among the restricted services`},
	})
	checkAnswers(t, comparingConfigs(besides(oneGuarded+", "+only("z"))), endKeys, []accessCase{
		{"a network outside is not limited", "", in(byAna+", sources: ["+fromNetwork+"]", toAll+", "+getOfA)[2:], `wider
			+ user:ana@example.com gains ingress from //compute.googleapis.com/projects/host/global/networks/vpc to projects/1 for get of a (the ingress rule "in")
			  direction=ingress resource=projects/1 service=a source=//compute.googleapis.com/projects/host/global/networks/vpc`},
	})
}

func TestAccessOfBridges(t *testing.T) {
	bridge := func(config string) perimeter.Perimeter {
		return parse("perimeterType: PERIMETER_TYPE_BRIDGE\nstatus: {" + config + "}")
	}
	checkAnswers(t, func(old, new string) gcpcanon.Access { return bridge(old).CompareAccess(bridge(new)) }, nil, []accessCase{
		{"one project is joined to nothing", "", "resources: [projects/1]", "same"},
		{"two are joined to each other", "", "resources: [projects/1, projects/2]", `wider
			+ anyone gains calls between projects/1 and projects/2 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/2 service=translate.googleapis.com source=projects/1`},
		{"several join several", "resources: [projects/1, projects/2]", "resources: [projects/1, projects/2, projects/3, projects/4, projects/5]", `wider
			+ anyone gains calls from projects/3, projects/4 and projects/5 to projects/1 and projects/2 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/1|projects/2 service=translate.googleapis.com source=projects/3|projects/4|projects/5
			+ anyone gains calls from projects/1 and projects/2 to projects/3, projects/4 and projects/5 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/3|projects/4|projects/5 service=translate.googleapis.com source=projects/1|projects/2
			+ anyone gains calls between projects/3, projects/4 and projects/5 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/4|projects/5 service=translate.googleapis.com source=projects/3`},
		{"one is swapped", "resources: [projects/1, projects/2]", "resources: [projects/1, projects/3]", `mixed
			+ anyone gains calls from projects/3 to projects/1 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/1 service=translate.googleapis.com source=projects/3
			+ anyone gains calls from projects/1 to projects/3 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/3 service=translate.googleapis.com source=projects/1
			- anyone loses calls from projects/2 to projects/1 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/1 service=translate.googleapis.com source=projects/2
			- anyone loses calls from projects/1 to projects/2 (the bridge)
			  direction=bridge identity=user:someone@example.com identityKind=user resource=projects/2 service=translate.googleapis.com source=projects/1`},
		{"a bridge lists a folder", "", "resources: [folders/5]", `unknown
			?+ status.resources: a bridge takes only projects by number, and it lists folders/5`},
		{"a bridge keeps an odd name", "resources: [the rest]", "resources: [projects/1, the rest]", `unknown
			?+ status.resources: a bridge takes only projects by number, and it lists "the rest"`},
		{"a bridge lists a network before its projects", "resources: [projects/1]", membersOf(network, "projects/1", "projects/2"), `unknown
			?+ status.resources: a bridge takes only projects by number, and it lists //compute.googleapis.com/projects/host/global/networks/vpc`},
		{"a bridge gets a level", "resources: [projects/1]", "resources: [projects/1], accessLevels: [a]", `unknown
			? status: a bridge takes only resources, and something else changes`},
	})
}
