package inventory_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	etl           = "serviceAccount:etl@app.iam.gserviceaccount.com"
	etlByID       = "//iam.googleapis.com/projects/app/serviceAccounts/77"
	tokenCreator  = "roles/iam.serviceAccountTokenCreator"
	yes, no, open = gcpcanon.Yes, gcpcanon.No, gcpcanon.Depends
)

var (
	appProject = resource(theProject, "cloudresourcemanager.googleapis.com/Project", inProject, `{"projectId":"app","projectNumber":"1"}`)
	etlAddress = resource(etlByID, "iam.googleapis.com/ServiceAccount", inProject, `{"email":"etl@app.iam.gserviceaccount.com","uniqueId":"77"}`)
	// etlIsAdmin is a bucket on which the account has a role.
	etlIsAdmin = policy(bucket, inProject, binding("roles/admin", etl))
)

func kindsOf(gaps []inventory.Gap) (kinds []inventory.GapKind) {
	for _, gap := range gaps {
		kinds = append(kinds, gap.Kind)
	}
	return kinds
}

func inOrganization(t *testing.T, assets ...string) *inventory.Export {
	t.Helper()
	return read(t, append(assets, policy(fullName(organization), inProject[2:]))...)
}

func bucketData(data string) string {
	return resource(bucket, "storage.googleapis.com/Bucket", inProject, data)
}

func TestPredefinedRolesAreStepsWithoutACatalogue(t *testing.T) {
	for _, c := range []struct {
		on, role, how string
		want          gcpcanon.Verdict
	}{
		{etlByID, tokenCreator, inventory.ByToken, yes},
		{etlByID, "roles/iam.workloadIdentityUser", inventory.ByWorkloadIdentity, yes},
		{theProject, "roles/editor", inventory.ByKey, yes},
		{etlByID, "roles/iam.serviceAccountAdmin", inventory.ByPolicy, yes},
		{theProject, "roles/resourcemanager.projectIamAdmin", inventory.ByPolicy, yes},
		{etlByID, "roles/resourcemanager.projectIamAdmin", "", no},
		{theProject, "roles/resourcemanager.folderIamAdmin", "", no},
		{etlByID, "roles/iam.serviceAccountUser", inventory.ByActAs, open},
		{etlByID, "roles/iam.serviceAccountOpenIdTokenCreator", inventory.ByIDToken, open},
		{theProject, customRole, inventory.ByUnknownRole, open},
		{theProject, "roles/run.serviceAgent", inventory.ByUnknownRole, open},
		{theProject, "roles/viewer", "", no},
	} {
		export := inOrganization(t, appProject, etlAddress, etlIsAdmin, policy(c.on, inProject, binding(c.role, ana)))
		why := must(export.Why(t.Context(), ana, bucket, "roles/admin"))
		if why.Verdict != c.want || c.want != no && why.Ways[0].Chain[0].How != c.how {
			t.Errorf("%+v: %s", c, why)
		}
	}
}

func TestTheShortestSureChainIsShown(t *testing.T) {
	middle, far := accountIn("", "middle"), accountIn("", "far")
	export := inOrganization(t, appProject, etlAddress, etlIsAdmin,
		policy(etlByID, inProject, binding("roles/iam.serviceAccountUser", ana), binding(tokenCreator, middle)),
		policy(townName(middle), inProject, binding(tokenCreator, far), binding(tokenCreator, ana)),
		policy(townName(far), inProject, binding(tokenCreator, ana)))
	want := []gcpcanon.Step{
		{To: gcpcanon.Principal(middle), How: inventory.ByToken, Role: tokenCreator, On: gcpcanon.Resource(townName(middle))},
		{To: etl, How: inventory.ByToken, Role: tokenCreator, On: gcpcanon.Resource(townName(etl))},
	}
	testutil.Equal(t, must(export.Why(t.Context(), ana, bucket, "roles/admin")).Ways[0].Chain, want)
	holders := must(export.Who(t.Context(), bucket, "roles/admin"))
	testutil.Equal(t, holders.Chain(slices.IndexFunc(holders.Indirect, func(h inventory.IndirectHolder) bool { return h.From == ana })), want)
	holdings := must(export.What(t.Context(), ana))
	testutil.Equal(t, holdings.Chain(holdings.Grants[len(holdings.Grants)-1].Link), want)
}

func TestWhyNamesTheRuleThatBlocksAStep(t *testing.T) {
	denyAllOf := func(permissions ...string) string {
		var rules []string
		for _, permission := range permissions {
			rules = append(rules, ruleOf(townRule{denied: "allUsers", permission: permission}))
		}
		return denyPolicy("folders/1", strings.Join(rules, ","))
	}
	why := func(granted string, denied ...string) inventory.Explanation {
		export := inOrganization(t, appProject, etlAddress, etlIsAdmin, policy(etlByID, inProject, binding(granted, ana)), denyAllOf(denied...))
		return must(export.Why(t.Context(), ana, bucket, "roles/admin"))
	}
	blocked := why("roles/iam.serviceAccountKeyAdmin", createKey)
	testutil.Equal(t, blocked.Verdict, no)
	testutil.Equal(t, blocked.Ways[0].Grant.Denials[0].Permissions, []gcpcanon.Permission{createKey})
	testutil.Equal(t, why(tokenCreator, getToken).Ways[0].Chain[0].How, inventory.BySignature)
	testutil.Equal(t, why("roles/iam.serviceAccountAdmin", getToken, createKey).Verdict, yes)
	testutil.Equal(t, why("roles/iam.serviceAccountAdmin", getToken, createKey, "iam.serviceAccounts.signJwt", "iam.serviceAccounts.signBlob").Verdict, open)
}

func TestWhyIsNotSureOfWhatIsNotShown(t *testing.T) {
	const service = "//run.googleapis.com/projects/app/locations/l/services/s"
	uniform := bucketData(`{"iamConfiguration":{"uniformBucketLevelAccess":{"enabled":true}},"acl":[{"entity":"allUsers","role":"READER"}]}`)
	grantedTo := func(member string) string { return policy(bucket, inProject, binding("roles/admin", member)) }
	for name, c := range map[string]struct {
		assets    []string
		on, asked string
		want      gcpcanon.Verdict
		gap       inventory.GapKind
	}{
		"an account with no address": {lines(etlIsAdmin, policy(etlByID, inProject, binding(tokenCreator, ben))), bucket, "roles/admin", open, inventory.UnnamedAccount},
		"an account elsewhere":       {lines(grantedTo(accountIn("9", "x"))), bucket, "roles/admin", open, inventory.ForeignAccount},
		"a service agent":            {lines(grantedTo("serviceAccount:service-1@gcp-sa-pubsub.iam.gserviceaccount.com")), bucket, "roles/admin", no, ""},
		"a truncated account":        {lines(etlIsAdmin, etlAddress, truncated(policy(etlByID, inProject))), bucket, "roles/admin", open, inventory.PartOfExport},
		"objects with ACLs":          {lines(grantedTo(ben), bucketData(`{}`)), bucket, "storage.objects.get", open, inventory.ObjectACLs},
		"uniform access":             {lines(grantedTo(ben), uniform), bucket, "storage.objects.get", no, ""},
		"a service's policy alone":   {lines(policy(service, inProject)), service, "roles/run.invoker", open, inventory.InvokerCheck},
		"a group":                    {lines(grantedTo(team)), bucket, "roles/admin", open, ""},
		"a domain":                   {lines(grantedTo("domain:example.com")), bucket, "roles/admin", open, ""},
		"another project's viewers":  {lines(grantedTo("projectViewer:other")), bucket, "roles/admin", open, ""},
		"all who sign in":            {lines(grantedTo("allAuthenticatedUsers")), bucket, "roles/admin", yes, ""},
	} {
		why := must(inOrganization(t, c.assets...).Why(t.Context(), ana, c.on, c.asked, byPermissions()))
		if why.Verdict != c.want || c.gap != "" && !slices.Contains(kindsOf(why.Doubts), c.gap) {
			t.Errorf("%s: %s", name, why)
		}
	}
}

func TestSetsThatTheirNamesOpen(t *testing.T) {
	const pool = "iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/"
	const dataset = "//bigquery.googleapis.com/projects/app/datasets/d"
	export := inOrganization(t, appProject, etlAddress,
		policy(theProject, inProject, binding("roles/viewer", ben)),
		resource(dataset, "bigquery.googleapis.com/Dataset", inProject, `{"access":[{"role":"READER","specialGroup":"projectReaders"}]}`),
		policy(bucket, inProject, binding("roles/admin", "principalSet://cloudresourcemanager.googleapis.com/folders/1/type/ServiceAccount")),
		policy(etlByID, inProject, binding("roles/iam.workloadIdentityUser", "principalSet://"+pool+"*")))
	testutil.Equal(t, must(export.Why(t.Context(), "principal://"+pool+"subject/repo", bucket, "roles/admin")).Verdict, yes)
	testutil.Equal(t, must(export.Why(t.Context(), ben, bucket, "roles/admin")).Verdict, no)
	testutil.Equal(t, must(export.Why(t.Context(), ben, dataset, "roles/bigquery.dataViewer")).Verdict, yes)
	testutil.Equal(t, len(must(export.Who(t.Context(), bucket, "roles/admin")).Indirect), 2)
}

func TestWhoSettlesConditionsOnTheResource(t *testing.T) {
	const table, topic = "//bigquery.googleapis.com/projects/app/datasets/d/tables/t", "//pubsub.googleapis.com/projects/app/topics/t"
	const inLogs, get = "resource.name.startsWith('projects/_/buckets/data/objects/logs/')", "storage.objects.get"
	for _, c := range []struct {
		condition, on, asked string
		want                 gcpcanon.Verdict
	}{
		{inLogs, "gs://data", get, open},
		{inLogs, "gs://data", "roles/admin", open},
		{inLogs, "gs://data", "storage.objects.list", no},
		{inLogs, "gs://data/logs/a/objects/b", get, yes},
		{inLogs, "projects/_/buckets/data/objects/logs/a", get, yes},
		{inLogs, "gs://data/other", get, no},
		{inLogs, table, "roles/admin", no},
		{inLogs, topic, "roles/admin", no},
		{inLogs, theProject, get, open},
		{"resource.name.startsWith('projects/_/buckets/data')", "gs://data", "roles/admin", yes},
		{"resource.name == 'projects/_/buckets/data'", "gs://data", "roles/admin", open},
		{"resource.name == 'projects/_/buckets/data'", "gs://data", get, no},
		{"resource.type == 'storage.googleapis.com/Object'", "gs://data", get, yes},
		{"resource.service == 'storage.googleapis.com'", "gs://data", "roles/admin", yes},
		{"resource.service == 'storage.googleapis.com'", table, "roles/admin", no},
		{"resource.service != 'storage.googleapis.com'", topic, "roles/admin", open},
		{"resource.name.startsWith('projects/app/datasets/d/')", table, "roles/admin", yes},
		{"resource.name.startsWith('projects/app/datasets/e/')", table, "roles/admin", no},
		{ifProd, "gs://data", get, no},
		{ifProd, table, "roles/admin", yes},
		{ifProd, theProject, get, open},
		{"resource.matchTagId('tagKeys/1', 'tagValues/dev')", "gs://data", get, open},
	} {
		export := inOrganization(t, appProject, policy(bucket, inProject), policy(table, inProject), policy(topic, inProject),
			tagBinding(theProject, "prod", inProject), tagBinding("//storage.googleapis.com/projects/_/buckets/data", "dev", inProject),
			policy(theProject, inProject, conditional("roles/admin", ana, c.condition)))
		got := no
		for _, holder := range must(export.Who(t.Context(), c.on, c.asked, byPermissions())).Grants {
			got = holder.Verdict
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWhoMarksGrantsThatGiveNothing(t *testing.T) {
	export := inOrganization(t, appProject, strings.Replace(etlAddress, `"uniqueId"`, `"disabled":true,"uniqueId"`, 1), policy(etlByID, inProject, binding(tokenCreator, ben)),
		policy(bucket, inProject, binding("roles/admin", etl), binding("roles/admin", "deleted:"+ben+"?uid=1"), conditional("roles/admin", ana, ifLongAgo)))
	lapses := func(opts ...gcpcanon.Option) (all []inventory.Lapse) {
		holders := must(export.Who(t.Context(), bucket, "roles/admin", opts...))
		testutil.Equal(t, holders.Indirect, nil)
		for _, holder := range holders.Grants {
			all = append(all, holder.Lapse)
		}
		return all
	}
	testutil.Equal(t, lapses(gcpcanon.AsOf(startOf(2030))), []inventory.Lapse{inventory.Deleted, inventory.Disabled, inventory.Expired})
	testutil.Equal(t, lapses(gcpcanon.AsOf(startOf(2019))), []inventory.Lapse{inventory.Deleted, inventory.Disabled, ""})
	testutil.Equal(t, lapses(), []inventory.Lapse{inventory.Deleted, inventory.Disabled, ""})
}

func TestGrantsOfEveryKindAreYieldedAndCount(t *testing.T) {
	const service = "//run.googleapis.com/projects/app/locations/l/services/s"
	export := inOrganization(t, policy(bucket, inProject, conditional("roles/a", "user:Ana@example.com", ifHost)), perimeter(""), accessLevel("office", `"regions":["DE"]`),
		bucketData(`{"acl":[{"entity":"project-viewers-1","role":"READER"},{"entity":"user-etl@app.iam.gserviceaccount.com","role":"OWNER"}],`+
			`"defaultObjectAcl":[{"entity":"allUsers","role":"READER"}]}`),
		resource(service, "run.googleapis.com/Service", inProject, `{"name":"projects/app/locations/l/services/s","invokerIamDisabled":true,"template":{}}`))
	testutil.Equal(t, slices.Collect(export.Grants()), []inventory.Grant{
		{Resource: service, Member: gcpcanon.AllUsers, Role: "roles/run.invoker", Kind: inventory.InvokerCheckOff},
		{Resource: bucket, Member: gcpcanon.AllUsers, Role: "roles/storage.legacyObjectReader", Kind: inventory.DefaultObjectACL},
		{Resource: bucket, Member: "projectViewer:1", Role: "roles/storage.legacyBucketReader", Kind: inventory.BucketACL},
		{Resource: bucket, Member: etl, Role: "roles/storage.legacyBucketOwner", Kind: inventory.BucketACL},
		{Resource: bucket, Member: ana, Role: "roles/a", Condition: ifHost},
	})
	testutil.Equal(t, len(slices.Collect(export.Perimeters())), 1)
	testutil.Equal(t, len(slices.Collect(export.Levels())), 1)
	ancestors, isComplete, err := export.Ancestors("gs://data")
	testutil.Equal(t, fmt.Sprint(ancestors, isComplete, err), fmt.Sprint(lines(theProject, fullName("folders/1"), fullName(organization)), true, nil))

	testutil.Equal(t, must(export.Why(t.Context(), ben, service, "roles/run.invoker")).Verdict, yes)
	request := iampolicy.Request{Member: iampolicy.MustParseMember(ben)}
	testutil.Equal(t, must(export.Evaluate(t.Context(), service, "roles/run.invoker", request)).Verdict, yes)
	testutil.Equal(t, must(export.Evaluate(t.Context(), bucket, "roles/storage.legacyObjectReader", request)).Verdict, open)
	testutil.Equal(t, slices.Contains(kindsOf(must(export.Who(t.Context(), bucket, "roles/b")).Doubts), inventory.OtherGrants), true)
}

func TestAGainShowsItsReachInBothDirections(t *testing.T) {
	compare := func(old, new []string, opts ...gcpcanon.Option) (gains, doubts []string) {
		same := lines(appProject, etlAddress)
		access := must(inOrganization(t, append(old, same...)...).CompareAccess(t.Context(), inOrganization(t, append(new, same...)...), opts...)).Access()
		for _, d := range access.Gains() {
			testutil.Equal(t, d.Origin, access.Gains()[0].Origin)
			gains = append(gains, fmt.Sprint(d.Who, " ", d.Role, " ", len(d.Chain)))
		}
		for _, d := range access.Undecided() {
			doubts = append(doubts, fmt.Sprint(d.Who, " ", d.Role, " ", d.Code))
		}
		return gains, doubts
	}
	entered := policy(etlByID, inProject, binding(tokenCreator, team), binding("roles/iam.serviceAccountUser", ben))
	groups := withGroups(map[string][]string{team: {ana}})
	gains, doubts := compare(lines(entered), lines(entered, etlIsAdmin), groups)
	testutil.Equal(t, gains, lines(etl+" roles/admin 0", team+" roles/admin 1", ana+" roles/admin 2"))
	testutil.Equal(t, doubts, lines(ben+" roles/admin needs-more"))

	gains, doubts = compare(lines(etlIsAdmin), lines(etlIsAdmin, policy(etlByID, inProject, binding(tokenCreator, team))), groups)
	testutil.Equal(t, gains, lines(team+" "+tokenCreator+" 0", team+" roles/admin 1", ana+" "+tokenCreator+" 1", ana+" roles/admin 2"))
	testutil.Equal(t, doubts, nil)

	_, doubts = compare(lines(etlIsAdmin), lines(etlIsAdmin, policy(etlByID, inProject, conditional(tokenCreator, ana, ifHost))))
	testutil.Equal(t, doubts, lines(ana+" roles/admin needs-more"))

	// A role that gains a permission opens the account to its holders.
	held := lines(etlIsAdmin, policy(etlByID, inProject, binding(customRole, ana)))
	gains, _ = compare(append(lines(custom(`"includedPermissions":["a.b.get"]`)), held...), append(lines(custom(`"includedPermissions":["`+getToken+`"]`)), held...))
	testutil.Equal(t, gains, lines(ana+" "+customRole+" 0", ana+" roles/admin 1"))
}

// entangled returns accounts that can all act as one another, or only each as the next.
func entangled(accounts int, isChain bool, newcomers ...string) []string {
	assets := lines(appProject, policy(bucket, inProject, binding("roles/admin", accountIn("", fmt.Sprint("a", accounts)))))
	var bindings []string
	for i := range accounts {
		member, next := accountIn("", fmt.Sprint("a", i)), accountIn("", fmt.Sprint("a", i+1))
		assets = append(assets, policy(townName(next), inProject, binding(tokenCreator, member)))
		if !isChain {
			bindings = append(bindings, binding(tokenCreator, member))
		}
	}
	for _, member := range newcomers {
		bindings = append(bindings, binding("roles/owner", member))
	}
	return append(assets, policy(theProject, inProject, bindings...))
}

func TestAnswersGrowNoFasterThanTheInput(t *testing.T) {
	first := gcpcanon.Principal(accountIn("", "a0"))
	for _, isChain := range []bool{false, true} {
		size := func(accounts int) (bytes int) {
			export := inOrganization(t, entangled(accounts, isChain)...)
			for _, answer := range []fmt.Stringer{
				must(export.Who(t.Context(), bucket, "roles/admin")), must(export.What(t.Context(), first)), must(export.Why(t.Context(), first, bucket, "roles/admin")),
			} {
				bytes += len(answer.String()) + len(must(json.Marshal(answer)))
			}
			return bytes
		}
		testutil.Equal(t, size(400) < 5*size(100), true)
	}
}

func TestADoubtStandsForAReachThatIsTooLargeToList(t *testing.T) {
	const accounts = 400
	var newcomers []string
	for i := range accounts {
		newcomers = append(newcomers, fmt.Sprintf("user:new%d@example.com", i))
	}
	access := must(inOrganization(t, entangled(accounts, false)...).CompareAccess(t.Context(), inOrganization(t, entangled(accounts, false, newcomers...)...))).Access()
	isCovered := map[gcpcanon.Principal]bool{}
	for _, d := range access.Gains() {
		isCovered[d.Who] = isCovered[d.Who] || d.Role == "roles/admin"
	}
	for _, d := range access.Undecided() {
		isCovered[d.Who] = isCovered[d.Who] || d.Code == gcpcanon.DoubtMoreCases && d.Role == "" && d.Resource == ""
	}
	for _, who := range newcomers {
		testutil.Equal(t, isCovered[gcpcanon.Principal(who)], true)
	}
	testutil.Equal(t, len(access.Gains()) < accounts*accounts/2, true)
}

func TestAnAnswerThatAnEarlierReleaseStoredOpens(t *testing.T) {
	var holders inventory.Holders
	err := json.Unmarshal([]byte(`{"resource":"r","of":"roles/a","grants":[{"member":"allUsers","role":"roles/a","grantedOn":"p","dependsOn":["x"],`+
		`"denials":[{"rule":"n","permissions":["a.b.c"],"certain":true}]}],"doubts":["it is truncated"],"notes":["note"]}`), &holders)
	testutil.Equal(t, err, nil)
	testutil.Equal(t, holders, inventory.Holders{
		Resource: "r", Of: "roles/a", Doubts: []inventory.Gap{{Kind: inventory.PartOfExport, Detail: "it is truncated"}}, Notes: lines("note"),
		Grants: []inventory.Holder{{Member: "allUsers", Role: "roles/a", GrantedOn: "p", DependsOn: lines("x"),
			Denials: []inventory.Denial{{Rule: "n", Permissions: []gcpcanon.Permission{"a.b.c"}, Certain: true}}}},
	})
}

func TestAMisspeltMemberIsRefused(t *testing.T) {
	export := inOrganization(t, etlIsAdmin)
	testutil.Fails(t, testutil.ErrorOf(export.What(t.Context(), "ana@example.com")), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(export.Why(t.Context(), "", bucket, "roles/a")), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(new(inventory.Export).What(t.Context(), ana, role.ByPermissions(role.Catalogue{}))), gcpcanon.ErrInvalid)
}

func TestPreventedPublicAccessGivesNothing(t *testing.T) {
	public := policy(bucket, inProject, binding("roles/admin", "allUsers"))
	for setting, want := range map[string]gcpcanon.Verdict{"enforced": no, "inherited": yes} {
		export := inOrganization(t, public, bucketData(`{"iamConfiguration":{"publicAccessPrevention":"`+setting+`"}}`))
		testutil.Equal(t, must(export.Why(t.Context(), ana, bucket, "roles/admin")).Verdict, want)
		testutil.Equal(t, must(export.Evaluate(t.Context(), bucket, "roles/admin", iampolicy.Request{Member: iampolicy.MustParseMember(ana)})).Verdict, want)
		testutil.Equal(t, slices.Collect(export.Grants())[0].IsPrevented, want == no)
	}
}

func TestAScopeOpensGroupsAndTheSetsOfBasicRoles(t *testing.T) {
	export := inOrganization(t, appProject, policy(theProject, inProject, binding("roles/viewer", team), binding("roles/owner", "group:other@example.com")))
	scope := must(export.CompareAccess(t.Context(), export, withGroups(map[string][]string{team: {inner, ben}, inner: {team, ana}}))).Scope()
	for set, want := range map[gcpcanon.Principal]string{
		team:                "[" + inner + " " + ana + " " + ben + "] true",
		"projectViewer:app": "[" + inner + " " + team + " " + ana + " " + ben + "] true",
		"projectOwner:1":    "[group:other@example.com] false",
		"projectOwner:2":    "[] false",
		ana:                 "[] false",
	} {
		members, isComplete := scope.Members(set)
		testutil.Equal(t, fmt.Sprintf("%v %t", members, isComplete), want)
	}
}

func TestATagOnAnAbsentResourceLeavesOpenOnlyWhatItMayBe(t *testing.T) {
	const machine = "//compute.googleapis.com/projects/app/zones/z/instances/"
	export := inOrganization(t, appProject, policy(bucket, inProject), policy(machine+"web", inProject), tagBinding(machine+"123", "prod", inProject),
		policy(theProject, inProject, conditional("roles/admin", ana, ifProd)))
	for on, want := range map[string]gcpcanon.Verdict{bucket: no, machine + "web": open, theProject: open} {
		testutil.Equal(t, must(export.Why(t.Context(), ana, on, "roles/admin")).Verdict, want)
	}
}

func TestOnlyTheFirstDenyRulesAreListedForAnUnknownRole(t *testing.T) {
	var rules, permissions []string
	for i := range 30 {
		permissions = append(permissions, fmt.Sprintf("storage.things%d.get", i))
		rules = append(rules, fmt.Sprintf(`{"denyRule":{"deniedPrincipals":["principalSet://goog/public:all"],"deniedPermissions":["storage.googleapis.com/things%d.get"]}}`, i))
	}
	export := read(t, policy(fullName(organization), lines(organization), binding("roles/a", ana)), denyPolicy(organization, strings.Join(rules, ",")))
	denialsUnder := func(opts ...gcpcanon.Option) int {
		return len(must(export.What(t.Context(), ana, opts...)).Grants[0].Denials)
	}
	known := role.ByPermissions(role.NewCatalogue(role.New("roles/a", permissions...)))
	testutil.Equal(t, []int{denialsUnder(), denialsUnder(known)}, []int{20, 30})
}
