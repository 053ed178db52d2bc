package perimeter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func TestAccessOfRules(t *testing.T) {
	rule := func(from, to string) string { return `{"egressFrom":{` + from + `},"egressTo":{` + to + `}}` }
	const ana, anyone, all = `"identities":["user:a@x.com"]`, `"identityType":"ANY_IDENTITY"`, `"resources":["*"],"operations":[{"serviceName":"*"}]`
	permissions := func(lists ...string) string {
		return rule(ana, `"resources":["*"],"operations":[{"serviceName":"s","methodSelectors":[`+strings.Join(lists, `]},{"serviceName":"s","methodSelectors":[`)+`]}]`)
	}
	for _, c := range []struct {
		old, new string
		want     gcpcanon.Relation
	}{
		{permissions(`{"permission":"p"}`, `{"permission":"q"}`), permissions(`{"permission":"p"},{"permission":"q"}`), gcpcanon.Wider},
		{rule(anyone, all), rule(`"identityType":"ANY_USER_ACCOUNT"`, all) + "," + rule(`"identityType":"ANY_SERVICE_ACCOUNT"`, all), gcpcanon.Narrower},
		{rule(ana+`,"sourceRestriction":1,"sources":[{"resource":"projects/1"}]`, all), rule(ana+`,"sourceRestriction":2,"sources":[{"resource":"projects/1"}]`, all), gcpcanon.Wider},
		{rule(ana, all), rule(ana+`,"sourceRestriction":2`, all), gcpcanon.Same},
		{rule(ana, all), rule(ana, `"externalResources":["s3://b"],"operations":[{"serviceName":"*"}]`), gcpcanon.Unknown},
		{rule(ana, `"resources":["*"],"roles":["a"]`) + "," + rule(ana, `"resources":["*"],"roles":["b"]`), rule(ana, `"resources":["*"],"roles":["a","b"]`), gcpcanon.Unknown},
		{rule(`"identityType":"ANY_USER_ACCOUNT"`, all), rule(`"identities":["principal://h/s"]`, all), gcpcanon.Unknown},
		{rule(anyone+","+ana, all), rule(ana, all), gcpcanon.Unknown},
		{rule(ana, `"resources":["*","projects/1"],"roles":["a"]`), rule(ana, `"resources":["projects/2"],"roles":["a"]`), gcpcanon.Narrower},
		{rule(anyone, all), rule(anyone, all) + "," + rule(ana+`,"future":1`, all), gcpcanon.Unknown},
		{rule(`"identityType":"ANY_ROBOT"`, all), "", gcpcanon.Unknown},
	} {
		rules := func(list string) perimeter.Rules[perimeter.EgressRule] {
			return must(perimeter.ParseRules[perimeter.EgressRule]([]byte("[" + list + "]")))
		}
		if access := rules(c.old).CompareAccess(rules(c.new)); access.Relation() != c.want {
			t.Errorf("%s\n%s\nwant %s, got %s", c.old, c.new, c.want, access)
		}
	}
}

func TestAccessJudgesTheDryRunOnlyOnRequest(t *testing.T) {
	old := holding()
	new := must(old.EnsureRule(dryRun, ruleFor("", users(0, 1))))
	testutil.Equal(t, old.CompareAccess(new).Relation(), gcpcanon.Same)
	testutil.Equal(t, old.CompareAccess(new, gcpcanon.AsIfDryRunEnforced()).Relation(), gcpcanon.Wider)
	testutil.Equal(t, old.CompareAccess(parse(strings.Replace(old.String(), `"resources"`, `"future":1,"resources"`, 1))).Relation(), gcpcanon.Unknown)
}

func TestAccessGivesUpOnInputBuiltToExplode(t *testing.T) {
	// Each old rule leaves out one value of every part, so all of them together
	// cover everything and no two values are treated alike.
	rule := func(without int) perimeter.IngressRule {
		var f perimeter.IngressFields
		for i, user := range users(0, 100) {
			if name := fmt.Sprint("projects/", i); i != without {
				f.From.Identities, f.From.Sources = append(f.From.Identities, user), append(f.From.Sources, perimeter.Source{AccessLevel: name})
				f.To.Resources = append(f.To.Resources, name)
				f.To.Operations = append(f.To.Operations, perimeter.Operation{Service: name, Selectors: []perimeter.MethodSelector{{Method: "m"}}})
			}
		}
		return perimeter.NewIngressRule(f)
	}
	var old []perimeter.IngressRule
	for i := range 100 {
		old = append(old, rule(i))
	}
	access := perimeter.NewRules(old...).CompareAccess(perimeter.NewRules(append(old, rule(-1))...))
	testutil.Equal(t, access.IsSafe(), false)
	testutil.Equal(t, access.Undecided()[0].Cause, "too complex to decide within the budget of work")
}

// These are the parts of the perimeters below, in YAML's flow style.
const (
	guarded    = "resources: [projects/1, projects/2], restrictedServices: [" + bigquery + ", " + storage + "]"
	anyCall    = `operations: [{serviceName: "*"}]`
	anywhere   = `sources: [{accessLevel: "*"}]`
	byAna      = `identities: ["` + ana + `"]`
	byLoader   = `identities: ["` + loader + `"]`
	byAccounts = "identityType: ANY_SERVICE_ACCOUNT"
	toAll      = `resources: ["*"]`
)

func allOf(service string) string {
	return `operations: [{serviceName: "` + service + `", methodSelectors: [{method: "*"}]}]`
}

func in(from, to string) string {
	return ", ingressPolicies: [{title: in, ingressFrom: {" + from + "}, ingressTo: {" + to + "}}]"
}

func out(from, to string) string {
	return ", egressPolicies: [{title: out, egressFrom: {" + from + "}, egressTo: {" + to + "}}]"
}

func enforcing(config string) perimeter.Perimeter { return parse("title: p\nstatus: {" + config + "}") }

func TestAccessOfPerimeters(t *testing.T) {
	const (
		onlyBigQuery = "restrictedServices: [" + bigquery + "], "
		gkeLegacy    = "serviceAccount:app.svc.id.goog[web/default]"
		gkeModern    = "principal://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/app.svc.id.goog/subject/ns/web/sa/default"
	)
	listing := func(identity string) string { return out(`identities: ["`+identity+`"]`, toAll+", "+anyCall) }
	accessible := func(services string) string {
		return ", vpcAccessibleServices: {enableRestriction: true, allowedServices: [" + services + "]}"
	}
	for _, c := range []struct {
		name, old, new string
		want           gcpcanon.Relation
		isSafe         bool
		shows          string
	}{
		{"a missing service becomes any", guarded + out(byAna, toAll+", "+allOf("")), guarded + out(byAna, toAll+", "+anyCall), gcpcanon.Wider, false, "any method of " + bigquery},
		{"a missing method becomes any", guarded + out(byAna, toAll+", operations: [{serviceName: "+storage+`, methodSelectors: [{method: ""}, {method: get}]}]`),
			guarded + out(byAna, toAll+", "+allOf(storage)), gcpcanon.Wider, false, "any method"},
		{"the usual examples are listed", guarded + out(`identities: ["user:someone@example.com"]`, "resources: [projects/900000000001], "+anyCall),
			guarded + out("identityType: ANY_IDENTITY", toAll+", "+anyCall), gcpcanon.Wider, false, "anyone gains egress"},
		{"a service without selectors", guarded, guarded + out(byAna, toAll+", operations: [{serviceName: "+storage+"}]"), gcpcanon.Unknown, false, "without methodSelectors"},
		{"a type covers an account for BigQuery", guarded + out(byAccounts, toAll+", "+allOf(bigquery)), guarded + out(byLoader, toAll+", "+allOf(bigquery)), gcpcanon.Narrower, true, "any service account loses"},
		{"but not for every service", guarded + out(byAccounts, toAll+", "+anyCall), guarded + out(byLoader, toAll+", "+anyCall), gcpcanon.Unknown, false, "signed URL"},
		{"a pool covers its member", guarded + listing(wholePool), guarded + listing(federated), gcpcanon.Narrower, true, wholePool + " loses"},
		{"two spellings of a workload", guarded + listing(gkeLegacy), guarded + listing(gkeModern), gcpcanon.Unknown, false, "another spelling"},
		{"a group is named once", guarded, guarded + listing(team), gcpcanon.Wider, false, "+ " + team + " gains"},
		{"a project joins others", guarded, strings.Replace(guarded, "projects/2", "projects/2, projects/3", 1), gcpcanon.Mixed, false, "gains ingress from projects/3 to projects/1 and projects/2"},
		{"a project that has joined needs no rule", onlyBigQuery + "resources: [projects/1]" + in("identityType: ANY_IDENTITY, sources: [{resource: projects/3}]", toAll+", "+anyCall) + out("identityType: ANY_IDENTITY", "resources: [projects/3], "+anyCall),
			onlyBigQuery + "resources: [projects/1, projects/3]", gcpcanon.Narrower, true, "loses ingress from any source outside to projects/3"},
		{"a folder may hold the project", onlyBigQuery + "resources: [folders/5]", onlyBigQuery + "resources: [folders/5, projects/3]", gcpcanon.Unknown, false, "which folder"},
		{"a folder joins", onlyBigQuery + "resources: [projects/3]", onlyBigQuery + "resources: [folders/5, projects/3]", gcpcanon.Unknown, false, "which folder"},
		{"a folder is fenced in", "", onlyBigQuery + "resources: [folders/5]", gcpcanon.Narrower, true, "to folders/5"},
		{"a wildcard replaces every member", guarded + in(byAna+", "+anywhere, "resources: [projects/1, projects/2], "+anyCall), guarded + in(byAna+", "+anywhere, toAll+", "+anyCall), gcpcanon.Unknown, false, "joins later"},
		{"a target that is not inside", guarded, guarded + in(byAna+", "+anywhere, "resources: [projects/9], "+anyCall), gcpcanon.Same, true, ""},
		{"members are managed elsewhere", onlyBigQuery + "resources: []", onlyBigQuery + "resources: []" + in(byAna+", "+anywhere, "resources: [projects/9], "+anyCall), gcpcanon.Wider, false, "to projects/9"},
		{"no service is restricted", "resources: [projects/1]", "resources: [projects/1]" + listing(ana), gcpcanon.Unknown, false, "restricts no service yet"},
		{"Firestore restricts Datastore", "resources: [projects/1], restrictedServices: [" + firestore + "]", "resources: [projects/1], restrictedServices: [" + firestore + "]" + out(byAna, toAll+", "+allOf(datastore)), gcpcanon.Wider, false, datastore},
		{"a wildcard among the services", guarded, `resources: [projects/1, projects/2], restrictedServices: ["*"]`, gcpcanon.Unknown, false, "among the restricted services"},
		{"an identity leaves a rule with both halves", guarded + out(`identities: ["`+ana+`", "`+loader+`"]`, toAll+", roles: [r], "+anyCall), guarded + out(byAna, toAll+", roles: [r], "+anyCall), gcpcanon.Unknown, true, "may lose"},
		{"a level is added", guarded, guarded + ", accessLevels: [" + office + "]", gcpcanon.Wider, false, "(the perimeter's access level office)"},
		{"a service becomes accessible", guarded + accessible(storage), guarded + accessible("RESTRICTED-SERVICES"), gcpcanon.Wider, false, "a network inside gains calls to " + bigquery},
		{"the token is spelled with an underscore", guarded + accessible("RESTRICTED_SERVICES"), guarded + accessible(storage), gcpcanon.Unknown, false, "hyphen"},
		{"a pattern is added", guarded + accessible(storage), guarded + strings.Replace(accessible(storage), "]}", "], allowedServicePatterns: [{pattern: a}]}", 1), gcpcanon.Unknown, false, "patterns"},
	} {
		t.Run(c.name, func(t *testing.T) {
			access := enforcing(c.old).CompareAccess(enforcing(c.new))
			if access.Relation() != c.want || access.IsSafe() != c.isSafe || !strings.Contains(access.String(), c.shows) {
				t.Errorf("want %s with %q, and safe to be %t; got %s", c.want, c.shows, c.isSafe, access)
			}
		})
	}
}

func TestAccessOfRulesAloneAllowsForEveryService(t *testing.T) {
	rules := func(from string) perimeter.Rules[perimeter.EgressRule] {
		return enforcing(guarded + out(from, toAll+", "+anyCall)).Config(enforced).EgressRules()
	}
	testutil.Equal(t, rules(byAccounts).CompareAccess(rules(byLoader)).IsSafe(), false)
}

func TestAccessKnowsANetworksProjectByItsNumber(t *testing.T) {
	old := enforcing(guarded)
	new := enforcing(strings.Replace(guarded, "projects/2", `projects/2, "`+network+`"`, 1))
	testutil.Equal(t, old.CompareAccess(new).Relation(), gcpcanon.Mixed)
	testutil.Equal(t, old.CompareAccess(new, gcpcanon.ProjectNumbers(map[string]string{"host": "2"})).Relation(), gcpcanon.Same)
}

func TestAccessShortensLongLists(t *testing.T) {
	const many = "resources: [projects/1, projects/2, projects/3, projects/4, projects/5], restrictedServices: [a, b, c, d]"
	old := enforcing(many + in(byAna+", "+anywhere, "resources: [projects/2], "+anyCall))
	access := old.CompareAccess(enforcing(many + in(byAna+", "+anywhere, toAll+", "+anyCall)))
	testutil.Equal(t, access.String(), "wider\n+ "+ana+` gains ingress from any source outside to any project inside (but not projects/2) for any method of every restricted service (the ingress rule "in")`)
	testutil.Equal(t, access.Gained()[0].Extent, map[string][]string{
		"resource": {"projects/1", "projects/3", "projects/4", "projects/5"}, "service": {"a", "b", "c", "d"},
	})
}

func TestAccessOfBridges(t *testing.T) {
	bridge := func(config string) perimeter.Perimeter {
		return parse("perimeterType: PERIMETER_TYPE_BRIDGE\nstatus: {" + config + "}")
	}
	for _, c := range []struct {
		old, new string
		want     gcpcanon.Relation
	}{
		{"", "resources: [projects/1]", gcpcanon.Same},
		{"", "resources: [projects/1, projects/2]", gcpcanon.Wider},
		{"resources: [projects/1, projects/2]", "resources: [projects/1]", gcpcanon.Narrower},
		{"resources: [projects/1, projects/2]", "resources: [projects/1, projects/3]", gcpcanon.Mixed},
		{"", "resources: [folders/5]", gcpcanon.Unknown},
		{"resources: [projects/1]", "resources: [projects/1], accessLevels: [a]", gcpcanon.Unknown},
	} {
		if access := bridge(c.old).CompareAccess(bridge(c.new)); access.Relation() != c.want {
			t.Errorf("{%s} to {%s}: want %s, got %s", c.old, c.new, c.want, access)
		}
	}
	testutil.Equal(t, bridge("resources: [projects/1]").CompareAccess(enforcing("resources: [projects/1]")).IsSafe(), false)
}

func TestAccessOfLists(t *testing.T) {
	a, b, c := enforcing(guarded).WithName("a"), enforcing(guarded).WithName("b"), enforcing(guarded).WithName("c")
	open := enforcing(guarded + out(byAna, toAll+", "+anyCall)).WithName("a")
	for name, row := range map[string]struct {
		old, new perimeter.List
		want     gcpcanon.Relation
	}{
		"created":          {perimeter.List{a}, perimeter.List{a, b}, gcpcanon.Narrower},
		"deleted":          {perimeter.List{a, b}, perimeter.List{a}, gcpcanon.Wider},
		"replaced":         {perimeter.List{a, b}, perimeter.List{a, c}, gcpcanon.Unknown},
		"renamed":          {perimeter.List{a}, perimeter.List{b}, gcpcanon.Unknown},
		"one name, twice":  {perimeter.List{a, a}, perimeter.List{a, open}, gcpcanon.Unknown},
		"twins, unchanged": {perimeter.List{a, open}, perimeter.List{open, a}, gcpcanon.Same},
	} {
		if access := row.old.CompareAccess(row.new); access.Relation() != row.want {
			t.Errorf("%s: want %s, got %s", name, row.want, access)
		}
	}
	gained := perimeter.List{a, b}.CompareAccess(perimeter.List{b, open}).Gained()
	testutil.Equal(t, gained[0].Request["perimeter"], "a")
}

func TestCompareDryRun(t *testing.T) {
	p := enforcing(guarded)
	testutil.Equal(t, p.CompareDryRun().Relation(), gcpcanon.Same)
	testutil.Equal(t, p.WithConfig(dryRun, perimeter.Config{}).CompareDryRun().Relation(), gcpcanon.Wider)

	// Perimeters are paired with their own dry runs, so they need no names.
	tighter := p.AddRestrictedServices(dryRun, "pubsub.googleapis.com")
	testutil.Equal(t, perimeter.List{p, tighter}.CompareDryRun(gcpcanon.AsIfDryRunEnforced()).Relation(), gcpcanon.Narrower)

	unknown := p.WithConfig(dryRun, enforcing(guarded+", future: 1").Config(enforced))
	testutil.Equal(t, unknown.CompareDryRun().Undecided()[0].Path, "spec.future")
}

func TestAccessLevelUses(t *testing.T) {
	const source = "sources: [{accessLevel: office}, {accessLevel: vpn}]"
	p := enforcing(guarded + ", accessLevels: [office]" + in(byAna+", "+anywhere, toAll) + out("future: 1, "+source, toAll))
	testutil.Equal(t, p.AccessLevelUses(), map[string][]string{
		"office": {"status.accessLevels", `status.egressPolicies["out"]`},
		"vpn":    {`status.egressPolicies["out"]`},
	})
	testutil.Equal(t, p.WithConfig(dryRun, perimeter.Config{}).AccessLevelUses(gcpcanon.AsIfDryRunEnforced()), nil)
}
