package perimeter_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

var operationKeys = []string{"service", "method", "permission", "role"}

// calling returns a list of operations. Each is written as a service, a space and
// its selectors.
func calling(operations ...string) string {
	for i, operation := range operations {
		service, selectors, _ := strings.Cut(operation, " ")
		operations[i] = `{serviceName: "` + service + `", methodSelectors: [` + selectors + "]}"
	}
	return "operations: [" + strings.Join(operations, ", ") + "]"
}

const (
	operationRule = "egressFrom: {" + byAna + "}, egressTo: {resources: [projects/9], %s}"
	anyMethod     = `{method: "*"}`
	needsP        = "{permission: p}"
	needsQ        = "{permission: q}"
	needsPQ       = needsP + ", " + needsQ
)

func restricting(services string) comparer {
	return comparingConfigs(withRules("resources: [projects/1], restrictedServices: ["+services+"], egressPolicies", operationRule))
}

func TestAccessOfOperations(t *testing.T) {
	checkAnswers(t, restricting("a, b"), operationKeys, []accessCase{
		{"methods of one service share a line", calling("a {method: get}"), calling("a {method: get}, {method: put}, {method: list}", "b {method: get}"), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for list and put of a (the egress rule "r1")
			  method=list|put service=a
			+ user:ana@example.com gains egress from projects/1 to projects/9 for get of b (the egress rule "r1")
			  method=get service=b`},
		{"a method and a permission are not one", calling("a {method: p}"), calling("a " + needsP), `mixed
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p of a (the egress rule "r1")
			  permission=p service=a
			- user:ana@example.com loses egress from projects/1 to projects/9 for p of a (the egress rule "r1")
			  method=p service=a`},
		{"a service that is not restricted", "", calling("c {method: get}, " + needsPQ), "same"},
		{"a missing service is none", calling(" " + anyMethod), anyCall, `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of a and b (the egress rule "r1")
			  method=AnyService.AnyMethod service=a|b`},
		{"a missing method is none", calling(`a {method: ""}, {method: get}`), calling("a " + anyMethod), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of a (the egress rule "r1")
			  method=AnyService.AnyMethod service=a`},
		{"any method covers permissions", calling("a " + anyMethod), calling("a " + anyMethod + ", {method: get}, " + needsPQ), "same"},
		{"each service is as good as any", calling("a "+anyMethod, "b "+anyMethod), calling("* " + anyMethod), "same"},
		{"an example is a method that was not listed", calling("a {method: AnyService.AnyMethod}, {method: AnyService.AnyMethod2}"), calling("a " + anyMethod), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of a (the egress rule "r1")
			  method=AnyService.AnyMethod3 service=a`},
		{"permissions must stand in one operation", calling("a "+needsP, "a "+needsQ), calling("a " + needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p and q together of a (the egress rule "r1")
			  permission=p,q service=a`},
		{"and in one rule", calling("a "+needsP) + ";" + calling("a "+needsQ), calling("a " + needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p and q together of a (the egress rule "r1")
			  permission=p,q service=a`},
		{"one operation covers a set among others that list part of it", calling("a {permission: o}, "+needsQ, "a "+needsPQ+", {permission: r}", "a "+needsQ+", {permission: s}"),
			calling("a {permission: o}, "+needsQ, "a "+needsPQ+", {permission: r}", "a "+needsQ+", {permission: s}", "a "+needsPQ), "same"},
		{"a permission that is listed twice stands for no other", calling("a {method: get, permission: p}, "+needsP, "a "+needsQ),
			calling("a {method: get, permission: p}, "+needsP, "a "+needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p and q together of a (the egress rule "r1")
			  permission=p,q service=a`},
		{"a permission alone says enough", calling("a " + needsP), calling("a " + needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for q of a (the egress rule "r1")
			  permission=q service=a`},
		{"two sets of permissions", calling("a "+needsPQ, "a {permission: r}"), calling("a "+needsP+", {permission: r}", "a "+needsQ+", {permission: r}"), `mixed
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p and r together and q and r together of a (the egress rule "r1")
			  permission=p,r|q,r service=a
			- user:ana@example.com loses egress from projects/1 to projects/9 for p and q together of a (the egress rule "r1")
			  permission=p,q service=a`},
		{"so it does after another", calling("a " + needsQ), calling("a {permission: o}", "a "+needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for o and p of a (the egress rule "r1")
			  permission=o|p service=a`},
		{"a set is named once", calling("a "+needsP, "a "+needsQ, "a {method: get}"), calling("a "+needsPQ, "a {method: get}, "+needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p and q together of a (the egress rule "r1")
			  permission=p,q service=a`},
		{"also beside a single permission", calling("a "+needsP, "a "+needsQ, "a {method: get}"), calling("a "+needsPQ, "a {method: get}, "+needsPQ, "a {permission: r}"), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for p and q together and r of a (the egress rule "r1")
			  permission=p,q|r service=a`},
		{"a method beside permissions", calling("a " + needsPQ), calling("a {method: get}, " + needsPQ), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for get of a (the egress rule "r1")
			  method=get service=a`},
		{"a service without selectors", "", calling("a"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of a: Google does not document the effect of a service without methodSelectors`},
		{"it may cover a method", calling("a"), calling("a", "a {method: get}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a: Google does not document the effect of a service without methodSelectors`},
		{"the permission is a wildcard", "", calling(`a {permission: "*"}`), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of a: Google does not document the effect of the permission "*"`},
		{"a selector with both fields", "", calling("a {method: get, permission: p}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a and p of a: Google does not document the effect of a selector with a method and a permission`},
		{"any method beside a permission", calling("a " + needsP), calling("a "+needsP, `a {method: "*", permission: p}`), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of a: Google does not document the effect of a selector with a method and a permission`},
		{"one half may rest on the other", calling("a {method: get, permission: p}"), calling("a {method: get, permission: q}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a and q of a: Google does not document the effect of a selector with a method and a permission
			?- status.egressPolicies["r1"]: user:ana@example.com may lose egress from projects/1 to projects/9 for get of a and p of a: Google does not document the effect of a selector with a method and a permission`},
		{"a sure permission counts after a doubtful one", calling("a {method: get, permission: p}, " + needsP), calling("a {method: get, permission: p}, "+needsP) + ";" + calling("a "+needsP), "same"},
		{"the closer listing gives the cause", calling("a", "a {method: get, permission: p}"), calling("a", "a {method: get, permission: p}", "a {method: get}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a: Google does not document the effect of a selector with a method and a permission`},
		{"a doubtful permission may cover a set", calling("a {method: get, permission: p}, "+needsQ, "a "+needsP), calling("a {method: get, permission: p}, "+needsQ, "a "+needsPQ), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for p and q together of a: Google does not document the effect of a selector with a method and a permission`},
		{"a set is as doubtful as its permissions", calling("a "+needsP, "a "+needsQ, "a {method: get}"), calling("a "+needsP, "a {method: get, permission: p}, "+needsQ), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for p and q together of a: Google does not document the effect of a selector with a method and a permission
			?- status.egressPolicies["r1"]: user:ana@example.com may lose egress from projects/1 to projects/9 for get of a: Google does not document the effect of a selector with a method and a permission`},
		{"selectors under any service", calling("* {method: get}"), calling("* {method: put}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of a and b: Google does not document the effect of selectors under the service "*"
			?- status.egressPolicies["r1"]: user:ana@example.com may lose egress from projects/1 to projects/9 for any method of a and b: Google does not document the effect of selectors under the service "*"`},
		{"a request that cannot be written down", "", calling(`a {permission: "p,q"}`, `b {permission: "p,q"}`), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for p,q of a: evaluating the request does not confirm it
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for p,q of b: evaluating the request does not confirm it`},
		{"a request that reads as an old one", calling("a " + needsPQ), calling("a "+needsPQ, `a {permission: "p,q"}, `+needsPQ), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for p,q of a: evaluating the request does not confirm it`},
	})
	checkAnswers(t, restricting("a, b, c, d, e"), operationKeys, []accessCase{
		{"most services have a short name", calling("c " + anyMethod), anyCall, `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of every restricted service (but not c) (the egress rule "r1")
			  method=AnyService.AnyMethod service=a|b|d|e`},
	})
	checkAnswers(t, restricting("two words"), operationKeys, []accessCase{
		{"odd names are quoted", "", "operations: [{serviceName: two words, methodSelectors: [{method: get it}]}]", `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for "get it" of "two words" (the egress rule "r1")
			  method=get it service=two words`},
	})
	checkAnswers(t, restricting("a, "+firestore), operationKeys, []accessCase{
		{"Firestore restricts Datastore", "", allOf(datastore), `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of datastore.googleapis.com (the egress rule "r1")
			  method=AnyService.AnyMethod service=datastore.googleapis.com`},
	})
	checkAnswers(t, restricting(datastore), operationKeys, []accessCase{
		{"Datastore does not restrict Firestore", "", allOf(firestore), "same"},
	})
}

func TestAccessOfRoles(t *testing.T) {
	const viewer = "roles: [roles/bigquery.dataViewer]"
	checkAnswers(t, restricting("a, "+bigquery), operationKeys, []accessCase{
		{"a role holds in every service", "roles: [x]", "roles: [x, z]", `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for what z allows in a and bigquery.googleapis.com (the egress rule "r1")
			  role=z service=a|bigquery.googleapis.com`},
		{"a predefined role is shown in its own service", "", viewer, `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for what roles/bigquery.dataViewer allows in bigquery.googleapis.com (the egress rule "r1")
			  role=roles/bigquery.dataViewer service=bigquery.googleapis.com`},
		{"a role of a service that is not restricted", "", "roles: [roles/pubsub.viewer]", `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for what roles/pubsub.viewer allows in a and bigquery.googleapis.com (the egress rule "r1")
			  role=roles/pubsub.viewer service=a|bigquery.googleapis.com`},
		{"it may reach further", allOf(bigquery), allOf(bigquery) + ";" + viewer, `unknown
			?+ status.egressPolicies["r2"]: user:ana@example.com may gain egress from projects/1 to projects/9 for what roles/bigquery.dataViewer allows in a: the role may also hold permissions of that service
			?+ status.egressPolicies["r2"]: user:ana@example.com may gain egress from a project that joins later to projects/9 for what roles/bigquery.dataViewer allows in a: "*" covers more than a list of today's members`},
		{"any call covers roles", anyCall, anyCall + "; roles: [x, z]", "same"},
		{"roles are gathered from two rules", "roles: [x]; roles: [z]", "roles: [x, z]", `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for what x and z allow in a and bigquery.googleapis.com: Google does not document whether one call may draw on the roles of several rules
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from a project that joins later to projects/9 for what x and z allow in a and bigquery.googleapis.com: "*" covers more than a list of today's members`},
		{"roles beside operations", "", "roles: [x], " + calling("a "+needsP), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for what x allows in a and bigquery.googleapis.com: Google does not document the effect of roles beside operations
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for p of a: Google does not document the effect of operations beside roles`},
		{"roles and permissions are not needed together", "roles: [x], " + calling("a "+needsP), "roles: [x], " + calling("a {method: get}, "+needsP), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a: Google does not document the effect of operations beside roles`},
		{"operations may rest on the roles", "roles: [x], " + getOfA, "roles: [x, z], " + getOfA, `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for what z allows in a and bigquery.googleapis.com: Google does not document the effect of roles beside operations
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for get of a: Google does not document the effect of operations beside roles
			?- status.egressPolicies["r1"]: user:ana@example.com may lose egress from projects/1 to projects/9 for get of a: Google does not document the effect of operations beside roles`},
		{"a second doubt sets an operation apart", "roles: [x], " + calling("a"), "roles: [x], " + calling(`a {permission: "*"}`), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of a: Google does not document the effect of operations beside roles
			?- status.egressPolicies["r1"]: user:ana@example.com may lose egress from projects/1 to projects/9 for any method of a: Google does not document the effect of operations beside roles`},
		{"so does what it rests on", "roles: [x], " + calling("* {method: get}"), "roles: [x], " + calling("* {method: put}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of a and bigquery.googleapis.com: Google does not document the effect of operations beside roles
			?- status.egressPolicies["r1"]: user:ana@example.com may lose egress from projects/1 to projects/9 for any method of a and bigquery.googleapis.com: Google does not document the effect of operations beside roles`},
	})
}

func TestAccessOfRulesAloneAllowsForEveryService(t *testing.T) {
	alone := func(template string) comparer {
		rules := func(side string) perimeter.Rules[perimeter.EgressRule] {
			return enforcing("egressPolicies: " + rulesOf(template, side)).Config(enforced).EgressRules()
		}
		return func(old, new string) gcpcanon.Access { return rules(old).CompareAccess(rules(new)) }
	}
	checkAnswers(t, alone(operationRule), operationKeys, []accessCase{
		{"any service is one word", "", anyCall, `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for any method of any service (the egress rule "r1")
			  method=AnyService.AnyMethod service=translate.googleapis.com|cloudfunctions.googleapis.com|composer.googleapis.com|containerregistry.googleapis.com|notebooks.googleapis.com|storage.googleapis.com`},
		{"any service has exceptions", allOf(storage), anyCall, `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for any method of any service (but not storage.googleapis.com) (the egress rule "r1")
			  method=AnyService.AnyMethod service=translate.googleapis.com|cloudfunctions.googleapis.com|composer.googleapis.com|containerregistry.googleapis.com|notebooks.googleapis.com`},
		{"an example is a service that was not listed", allOf("translate.googleapis.com"), anyCall, `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for any method of any service (the egress rule "r1")
			  method=AnyService.AnyMethod service=service2.googleapis.com|cloudfunctions.googleapis.com|composer.googleapis.com|containerregistry.googleapis.com|notebooks.googleapis.com|storage.googleapis.com`},
		{"permissions of any service stand together", calling("a "+needsP, "a "+needsQ), calling("a " + needsPQ), `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for p and q together of a (the egress rule "r1")
			  permission=p,q service=a`},
		{"a role names its service", "", "roles: [roles/bigquery.dataViewer]", `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for what roles/bigquery.dataViewer allows in bigquery.googleapis.com (the egress rule "r1")
			  role=roles/bigquery.dataViewer service=bigquery.googleapis.com`},
		{"whatever letters that starts with", "", "roles: [roles/storage.admin]", `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for what roles/storage.admin allows in storage.googleapis.com (the egress rule "r1")
			  role=roles/storage.admin service=storage.googleapis.com`},
		{"other roles name none", "", "roles: [roles/viewer, projects/p/roles/my.role]", `wider
			+ user:ana@example.com gains egress from any project inside to projects/9 for what projects/p/roles/my.role allows in any service (the egress rule "r1")
			  role=projects/p/roles/my.role service=translate.googleapis.com|cloudfunctions.googleapis.com|composer.googleapis.com|containerregistry.googleapis.com|notebooks.googleapis.com|storage.googleapis.com
			+ user:ana@example.com gains egress from any project inside to projects/9 for what roles/viewer allows in any service (the egress rule "r1")
			  role=roles/viewer service=translate.googleapis.com|cloudfunctions.googleapis.com|composer.googleapis.com|containerregistry.googleapis.com|notebooks.googleapis.com|storage.googleapis.com`},
	})
	checkAnswers(t, alone("egressFrom: {%s}, egressTo: {resources: [projects/9], "+anyCall+"}"), nil, []accessCase{
		{"a type covers an account in most services only", byAccounts, byAccounts + ";" + byLoader, `unknown
			?+ egressPolicies["r2"]: serviceAccount:loader@example-app.iam.gserviceaccount.com may gain egress from any project inside to projects/9 for any method of cloudfunctions.googleapis.com: ANY_USER_ACCOUNT and ANY_SERVICE_ACCOUNT cannot allow a deployment from a local machine, and a listed identity can
			?+ egressPolicies["r2"]: serviceAccount:loader@example-app.iam.gserviceaccount.com may gain egress from any project inside to projects/9 for any method of composer.googleapis.com: ANY_USER_ACCOUNT and ANY_SERVICE_ACCOUNT cannot allow use of the Airflow web interface, and a listed identity can
			?+ egressPolicies["r2"]: serviceAccount:loader@example-app.iam.gserviceaccount.com may gain egress from any project inside to projects/9 for any method of containerregistry.googleapis.com: ANY_USER_ACCOUNT and ANY_SERVICE_ACCOUNT cannot allow any call to Container Registry, and a listed identity can
			?+ egressPolicies["r2"]: serviceAccount:loader@example-app.iam.gserviceaccount.com may gain egress from any project inside to projects/9 for any method of notebooks.googleapis.com: ANY_USER_ACCOUNT and ANY_SERVICE_ACCOUNT cannot allow any call to notebooks, and a listed identity can
			?+ egressPolicies["r2"]: serviceAccount:loader@example-app.iam.gserviceaccount.com may gain egress from any project inside to projects/9 for any method of storage.googleapis.com: ANY_USER_ACCOUNT and ANY_SERVICE_ACCOUNT cannot allow a signed URL or a log sink, and a listed identity can`},
		{"five services are not any service", byAccounts + ";" + byUsers, byAccounts + ";" + byUsers + ";" + byUsers + ", " + byLoader, `unknown
			?+ egressPolicies["r3"]: serviceAccount:loader@example-app.iam.gserviceaccount.com may gain egress from any project inside to projects/9 for any method of cloudfunctions.googleapis.com, composer.googleapis.com, containerregistry.googleapis.com, notebooks.googleapis.com and storage.googleapis.com: Google does not document the effect of identities beside identityType`},
		{"a type gains most services", "", byUsers, `wider
			+ any user gains egress from any project inside to projects/9 for any method of any service (but not containerregistry.googleapis.com and notebooks.googleapis.com) (the egress rule "r1")
			  direction=egress identity=user:someone@example.com identityKind=user inside=source method=AnyService.AnyMethod resource=projects/9 service=translate.googleapis.com|cloudfunctions.googleapis.com|composer.googleapis.com|storage.googleapis.com source=projects/100000000001`},
	})
}

// Two listings may say the same, and a doubt about the caller then joins their lines.
func TestAnOperationWithoutAServiceAllowsNothingInRulesAlone(t *testing.T) {
	rules := func(operations ...string) perimeter.Rules[perimeter.EgressRule] {
		return must(perimeter.ParseRules[perimeter.EgressRule]([]byte(rulesOf(operationRule, calling(operations...)))))
	}
	testutil.Equal(t, rules("a "+needsP).CompareAccess(rules("a "+needsP, " "+anyMethod)).String(), "same")
}

func TestAccessSaysAWildcardOnce(t *testing.T) {
	const from = "ingressFrom: {" + byUsers + ", " + byAna + `, sources: [{accessLevel: "*"}, {resource: "*"}]}`
	rules := enforcing("ingressPolicies: [{title: r, " + from + ", ingressTo: {" + toAll + ", " + calling("*", "* {method: get}") + "}}]").Config(enforced).IngressRules()
	doubts := perimeter.Rules[perimeter.IngressRule]{}.CompareAccess(rules).Undecided()
	testutil.Equal(t, doubts[len(doubts)-1].Cause, ana+" may gain ingress from any source outside to any project inside for any method of any service: "+
		"Google does not document the effect of identities beside identityType")
}

func TestAccessWhileNoServiceIsSurelyRestricted(t *testing.T) {
	checkAnswers(t, restricting(""), nil, []accessCase{
		{"no service is restricted", "", calling("a {method: get}, "+needsP, "b "+anyMethod, "c {method: get}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from any project inside to projects/9 for get of a, p of a, any method of b and get of c: the perimeter restricts no service yet`},
		{"a covered rule is no doubt", anyCall, anyCall + ";" + getOfA, "same"},
	})
	checkAnswers(t, restricting(`"*", translate.googleapis.com`), operationKeys, []accessCase{
		{"a service in doubt keeps its own cause", "", calling("* {method: get}"), `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of any service (but not translate.googleapis.com): Google does not document the effect of "*" among the restricted services
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of translate.googleapis.com: Google does not document the effect of selectors under the service "*"`},
		{"a wildcard may restrict any service", "", anyCall, `wider
			+ user:ana@example.com gains egress from projects/1 to projects/9 for any method of translate.googleapis.com (the egress rule "r1")
			  method=AnyService.AnyMethod service=translate.googleapis.com
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of any service (but not translate.googleapis.com): Google does not document the effect of "*" among the restricted services`},
	})
	checkAnswers(t, restricting(`"*", x, `+storage), operationKeys, []accessCase{
		{"a service that is listed and limited is named once", calling("x "+anyMethod, storage+" "+anyMethod), anyCall, `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for any method of any service (but not storage.googleapis.com and x): Google does not document the effect of "*" among the restricted services`},
		{"a role's own service is found among the listed ones", "", "roles: [roles/bigquery.user]", `unknown
			?+ status.egressPolicies["r1"]: user:ana@example.com may gain egress from projects/1 to projects/9 for what roles/bigquery.user allows in bigquery.googleapis.com: Google does not document the effect of "*" among the restricted services`},
	})
}
