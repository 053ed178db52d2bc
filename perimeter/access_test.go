package perimeter_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	acm "google.golang.org/api/accesscontextmanager/v1"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// A request is one call across the boundary; "" is a value that no rule lists.
// The oracle reads Google's own structs, and shares nothing with the model.
type request struct {
	direction, kind, identity, source, resource, service, method, role string
	permissions                                                        []string
}

func allows(c *acm.ServicePerimeterConfig, r request) bool {
	if r.direction == "inside" {
		v := c.VpcAccessibleServices
		return v == nil || slices.Contains(v.AllowedServices, r.service) ||
			slices.Contains(v.AllowedServices, "RESTRICTED-SERVICES") && slices.Contains(c.RestrictedServices, r.service)
	}
	inside := func(resource string) bool { return slices.Contains(c.Resources, resource) }
	if !slices.Contains(c.RestrictedServices, r.service) {
		return true
	}
	if r.direction == "ingress" {
		return !inside(r.resource) || inside(r.source) || slices.Contains(c.AccessLevels, r.source) ||
			slices.ContainsFunc(c.IngressPolicies, func(p *acm.IngressPolicy) bool {
				return slices.ContainsFunc(p.IngressFrom.Sources, func(s *acm.IngressSource) bool { return r.isFrom(s.AccessLevel + s.Resource) }) &&
					r.isBy(p.IngressFrom.IdentityType, p.IngressFrom.Identities) && r.isTo(p.IngressTo.Resources, p.IngressTo.Operations, p.IngressTo.Roles)
			})
	}
	return inside(r.resource) || strings.HasPrefix(r.source, "projects/") && !inside(r.source) ||
		slices.ContainsFunc(c.EgressPolicies, func(p *acm.EgressPolicy) bool {
			from := p.EgressFrom
			return (from.SourceRestriction == "" || slices.ContainsFunc(from.Sources, func(s *acm.EgressSource) bool { return r.isFrom(s.AccessLevel + s.Resource) })) &&
				r.isBy(from.IdentityType, from.Identities) && r.isTo(p.EgressTo.Resources, p.EgressTo.Operations, p.EgressTo.Roles)
		})
}

func (r request) isFrom(source string) bool { return source == "*" || source == r.source }

func (r request) isBy(typ string, identities []string) bool {
	return typ == "ANY_IDENTITY" || typ == "ANY_USER_ACCOUNT" && r.kind == "user" || typ == "ANY_SERVICE_ACCOUNT" && r.kind == "serviceAccount" ||
		slices.Contains(identities, r.identity)
}

func (r request) isTo(resources []string, operations []*acm.ApiOperation, roles []string) bool {
	return (slices.Contains(resources, "*") || slices.Contains(resources, r.resource)) &&
		(slices.Contains(roles, r.role) || slices.ContainsFunc(operations, func(op *acm.ApiOperation) bool {
			needed, listed := r.permissions, false
			for _, s := range op.MethodSelectors {
				listed = listed || s.Method == "*" || s.Method != "" && s.Method == r.method
				needed = slices.DeleteFunc(slices.Clone(needed), func(p string) bool { return p == s.Permission })
			}
			return op.ServiceName == "*" || op.ServiceName == r.service && (listed || r.permissions != nil && len(needed) == 0)
		}))
}

func everyRequest() (requests []request) {
	for _, service := range []string{"s1", "s2", ""} {
		requests = append(requests, request{direction: "inside", service: service})
		for _, who := range [][2]string{{"user", "user:a@x.com"}, {"user", "group:g@x.com"}, {"user", ""}, {"serviceAccount", "serviceAccount:s@x.com"},
			{"serviceAccount", "group:g@x.com"}, {"serviceAccount", ""}, {"anonymous", ""}} {
			for _, source := range []string{"", "office", "projects/1", "projects/8"} {
				for _, resource := range []string{"", "projects/1", "projects/2", "projects/3", "projects/8", "projects/9"} {
					for _, r := range []request{{}, {method: "get"}, {role: "r"}, {permissions: []string{"p"}}, {permissions: []string{"q"}}, {permissions: []string{"p", "q"}}} {
						r.kind, r.identity, r.source, r.resource, r.service = who[0], who[1], source, resource, service
						for _, r.direction = range []string{"ingress", "egress"} {
							requests = append(requests, r)
						}
					}
				}
			}
		}
	}
	return requests
}

func drawConfig(t *rapid.T, shared map[string]string) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
	rules := func(direction, sources, resources string) string {
		var rules []string
		for range rapid.IntRange(0, 2).Draw(t, "rules") {
			operation := func() string {
				return fmt.Sprintf(`{"serviceName":%q,"methodSelectors":[%s]}`, pick("s1", "s2"), pick(`{"method":"*"}`, `{"method":"get"}`,
					`{"permission":"p"}`, `{"permission":"q"},{"method":"get"}`, `{"permission":"p"},{"permission":"q"}`))
			}
			rules = append(rules, fmt.Sprintf(`{"%sFrom":{%s%s},"%[1]sTo":{"resources":[%[4]s],%s}}`, direction,
				pick(`"identities":["user:a@x.com"]`, `"identities":["user:a@x.com","serviceAccount:s@x.com"]`, `"identities":["group:g@x.com"]`,
					`"identityType":"ANY_IDENTITY"`, `"identityType":"ANY_USER_ACCOUNT"`, `"identityType":"ANY_SERVICE_ACCOUNT"`),
				pick(strings.Split(sources, "|")...), pick(strings.Split(resources, "|")...),
				pick(`"operations":[`+operation()+`]`, `"operations":[`+operation()+`,`+operation()+`]`, `"operations":[{"serviceName":"*"}]`, `"roles":["r"]`)))
		}
		if shared[direction] == "" {
			shared[direction] = strings.Join(rules[:min(len(rules), 1)], "")
		}
		return strings.Trim(strings.Join(append(rules, shared[direction]), ","), ",")
	}
	// Most edits leave these as they are.
	mostly := func(field string, choices ...string) string {
		if _, drawn := shared[field]; !drawn || rapid.IntRange(0, 5).Draw(t, "changes") == 5 {
			shared[field] = pick(choices...)
		}
		return fmt.Sprintf("%q:%s", field, shared[field])
	}
	const restricted = `,"sourceRestriction":"SOURCE_RESTRICTION_ENABLED"`
	return "{" + strings.Join([]string{
		mostly("resources", `["projects/1","projects/2","projects/3"]`, `["projects/1","projects/2"]`),
		mostly("restrictedServices", `["s1","s2"]`, `["s1"]`), mostly("accessLevels", `[]`, `["office"]`),
		mostly("vpcAccessibleServices", `null`, `{"enableRestriction":true,"allowedServices":["s2"]}`, `{"enableRestriction":true,"allowedServices":["RESTRICTED-SERVICES"]}`),
		`"ingressPolicies":[` + rules("ingress", `,"sources":[{"accessLevel":"*"}]|,"sources":[{"accessLevel":"office"}]|,"sources":[{"accessLevel":"office"},{"resource":"projects/8"}]|`,
			`"*"|"projects/1"|"projects/1","projects/2"|`) + `]`,
		`"egressPolicies":[` + rules("egress", `|`+restricted+`|`+restricted+`,"sources":[{"resource":"projects/1"},{"accessLevel":"office"}]`,
			`"*"|"projects/8"|"projects/8","projects/9"`) + `]`,
	}, ",") + "}"
}

func TestAccessAgreesWithBruteForce(t *testing.T) {
	requests, relations, total := everyRequest(), map[gcpcanon.Relation]int{}, 0
	rapid.Check(t, func(t *rapid.T) {
		shared := map[string]string{}
		var configs [2]acm.ServicePerimeterConfig
		var perimeters [2]perimeter.Perimeter
		for i := range configs {
			text := drawConfig(t, shared)
			must(0, json.Unmarshal([]byte(text), &configs[i]))
			perimeters[i] = parse(`{"title":"p","status":` + text + `}`)
		}
		old, new, access := &configs[0], &configs[1], perimeters[0].CompareAccess(perimeters[1])
		relations[access.Relation()]++
		total++
		fail := func(r request) { t.Fatalf("%+v contradicts\n%s\nof %s", r, access, perimeters) }
		if mayGain, mayLose := len(access.Gained()) > 0, len(access.Lost()) > 0; len(access.Undecided()) == 0 {
			for _, r := range requests {
				if before, after := allows(old, r), allows(new, r); after && !before && !mayGain || before && !after && !mayLose {
					fail(r)
				}
			}
		}
		for i, witnesses := range [][]gcpcanon.Witness{access.Lost(), access.Gained()} {
			for _, w := range witnesses {
				f := w.Request
				r := request{f["direction"], f["identityKind"], f["identity"], f["source"], f["resource"], f["service"], f["method"], f["role"], nil}
				if f["permission"] != "" {
					r.permissions = strings.Split(f["permission"], ",")
				}
				if gained := i == 1; allows(new, r) != gained || allows(old, r) == gained {
					fail(r)
				}
			}
		}
		if !slices.Equal(old.Resources, new.Resources) && access.IsSafe() {
			t.Fatalf("a project joined or left, and that is %s", access)
		}
	})
	if t.Logf("%d pairs: %v", total, relations); relations[gcpcanon.Unknown]*20 > total {
		t.Errorf("under 95%% of the pairs were decided")
	}
}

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
		{rule(ana, `"resources":["*","projects/1"],"roles":["a"]`), rule(ana, `"resources":["projects/2"],"roles":["a"]`), gcpcanon.Unknown},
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
	testutil.Is(t, []any{old.CompareAccess(new).Relation(), old.CompareAccess(new, gcpcanon.AsIfDryRunEnforced()).Relation()}, "[same wider]")
	testutil.Is(t, old.CompareAccess(parse(strings.Replace(old.String(), `"resources"`, `"future":1,"resources"`, 1))).Relation(), "unknown")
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
	testutil.Is(t, []any{access.Relation(), access.Undecided()[0].Cause}, "[unknown too complex to decide within the budget of work]")
}
