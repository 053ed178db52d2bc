package denials_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

type changes map[string]struct {
	old, new []rule
	// want has each gain on a line. It is empty for a proof that nobody is freed.
	want string
}

// check compares each change in one direction, and ignores what is lost.
func (cases changes) check(t *testing.T) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			access := compare(c.old, c.new)
			var got []string
			for _, witness := range access.Gained() {
				got = append(got, witness.Summary)
			}
			for _, doubt := range access.Undecided() {
				if doubt.Effect != gcpcanon.MayLose {
					got = append(got, "? "+doubt.Path+": "+doubt.Cause)
				}
			}
			testutil.Equal(t, short(strings.Join(got, "\n")), c.want)
		})
	}
}

func TestWhoIsFreed(t *testing.T) {
	const gains, gain = " gains the use of " + get, " gain the use of " + get
	const as = " as a member of "
	changes{
		"everyone whom a dropped rule names":       {each("ops ben ana ana"), nil, "ana, ben and ops" + gain},
		"but not its exceptions":                   {each("ana sam ben -ana -pool"), nil, "ben" + gains},
		"nor those whom another rule names":        {each("ana ben ops"), each("ana", "ops"), "ben" + gains},
		"two rules that free one person":           {each("ana", "ana -ben"), nil, "ana" + gains},
		"an exception that the old rule has too":   {each("all -ops"), each("all ana -ops"), ""},
		"an exception inside an old one":           {each("all -pool"), each("all -sam -team"), ""},
		"each new exception":                       {each("all -sec"), each("all -ana -sec -ops"), "ana and ops" + gain},
		"an exception after one that cannot apply": {each("ana"), each("ana -ben -ops"), "ana" + gains + as + "ops"},
		"each set in which someone is freed":       {each("ana ben"), each("all -ops -eng"), "ana and ben" + gain + as + "ops\nana and ben" + gain + as + "eng"},
		"a person is named before a set":           {each("ops"), each("ops -ana"), "ana" + gains + as + "ops"},
		"a set that follows from a name":           {each("pool"), each("pool -sam -team"), "sam and team" + gain},
		"a set that is named first":                {each("team"), each("all -night"), "team" + gains + as + "night"},

		"an exception that only one old rule has": {each("ben -ops", "ana"), each("all -ops"), "ana" + gains + as + "ops"},
		"a deleted subject may be restored":       {each("sam"), each("sam -deleted:" + principals["sam"]), "sam" + gains + as + "deleted:sam"},

		"a user is no other user":                {each("ana"), each("all -ben"), ""},
		"a user is no service account":           {each("ana"), each("all -robot -accounts -agents -pool"), ""},
		"a service account may be in their sets": {each("robot"), each("all -accounts -agents"), "robot" + gains + as + "accounts\nrobot" + gains + as + "agents"},
		"a user may be in a customer":            {each("ana"), each("all -customer"), "ana" + gains + as + "customer"},
		"a pool's subject is no other":           {each("sam"), each("pool -tom"), ""},
		"nobody is in two pools":                 {each("team"), each("all -guests -ana"), ""},
		"a group does not change one's kind":     {each("accounts"), each("all -ops", "all -ana"), ""},
		"a group does not change who one is":     {each("ana"), each("all -ops", "ops -ben"), ""},
		"nor one's kind, further on":             {each("accounts"), each("all -ops", "ops -ana"), ""},
		"a name of an unknown form is a set":     {each("principal://x"), each("all -ana"), "ana" + gains + as + "principal://x"},

		"a workload is in its namespace":        {each("pod"), each("web"), ""},
		"a deleted user is no other user":       {each("ana"), each("all -exAna"), ""},
		"an unknown form of IAM's is a set too": {each("ana"), each("all -principal://iam.example"), "ana" + gains + as + "principal://iam.example"},
		"a workload may have any UID":           {each("pod"), each("all -uid1 -job"), "pod" + gains + as + "uid1"},
		"a UID may be any workload's":           {each("uid1"), each("all -pod -uid2 -sam"), "uid1" + gains + as + "pod"},
		"a workload has one UID":                {each("pod"), each("all -uid1", "all -uid2"), ""},
		"and one name, beside its UID":          {each("pod"), each("all -uid1", "uid1 -job"), ""},

		"an exception of every rule": {
			each("ana"), each("all -ops", "all -eng", "ana -sec"), "ana" + gains + as + "ops, eng and sec",
		},
		"an exception that leads into another rule": {
			each("ana"), each("all -ops", "ops -eng"), "ana" + gains + as + "ops and eng",
		},
		"a second exception, when the first is denied again": {
			each("ana"), each("all -ops -eng", "ops"), "ana" + gains + as + "eng",
		},
		"one way is enough beyond the first exception": {
			each("ana"), each("all -ops", "ops -eng -sec"), "ana" + gains + as + "ops and eng",
		},
		"and so is one way at any depth": {
			each("ana"), each("all -ops", "ops -eng -customer", "eng -sec"), "ana" + gains + as + "ops, eng and sec",
		},
		"each person's own way beyond a shared one": {
			each("ana robot"), each("all -ops", "ops -accounts -customer"),
			"ana" + gains + as + "ops and customer\nrobot" + gains + as + "ops and accounts",
		},
		"a way after one that fails further on": {
			each("ana"), each("all -ops", "ops -eng -sec", "eng"), "ana" + gains + as + "ops and sec",
		},
		"one rule without a way out": {each("ana"), each("all -ops", "ana -ben"), ""},
	}.check(t)
}

func TestWhatIsFreed(t *testing.T) {
	const gains = "ana gains the use of "
	of := func(whats ...string) (rules []rule) {
		for _, what := range whats {
			rules = append(rules, deny("ana", what))
		}
		return rules
	}
	changes{
		"each permission once, in the rule's order": {
			of("run/jobs.run iam/roles.get iam/roles.get iam/roles.list"), of("iam/roles.list"), gains + "run/jobs.run and iam/roles.get",
		},
		"but not the rule's exceptions": {
			of("iam/roles.get run/jobs.run iam/roles.list -iam/roles.get -run/jobs.*"), nil, gains + "iam/roles.list",
		},
		"a new exception":                   {of("iam/roles.*"), of("iam/roles.* -iam/roles.get"), gains + "iam/roles.get"},
		"a new exception that is a group":   {of("iap/tunnels.get"), of("iap/*.* -iap/tunnels.*"), gains + "iap/tunnels.get"},
		"an exception that a rule makes up": {of("iam/roles.*"), of("iam/roles.* -iam/roles.get", "iam/roles.get"), ""},
		"a group is more than its list":     {of("iam/roles.*"), of("iam/roles.get iam/roles.list"), gains + "iam/roles.*"},
		"a group stops at its resource":     {of("iam/roles.get"), of("iam/keys.* run/roles.*"), gains + "iam/roles.get"},
		"a group comes with what is named in it, sorted": {
			of("iap/*.* iap/b.a iap/a.c iap/b.* iap/a.b run/a.a"), of("run/a.a"), gains + "iap/*.*, iap/a.b, iap/a.c, iap/b.* and iap/b.a",
		},
		"each group of a rule": {
			of("iam/b.* iam/a.* run/a.* iam/a.d iam/a.c iam/a.b iam/a.a run/a.d run/a.c run/a.b run/a.a"), nil,
			gains + "iam/b.*, iam/a.*, iam/a.a, iam/a.b, iam/a.c, iam/a.d, run/a.*, run/a.a, run/a.b, run/a.c and run/a.d",
		},
		"a group holds nothing of another resource": {of("iam/roles.*"), of("iam/keys.get iam/roles.* -iam/keys.list"), ""},
		"two groups meet in a permission": {
			of("iap/*.*"), of("iap/*.* -iap/a.* -iap/b.*", "iap/*.* -iap/*.get -iap/*.set", "iap/c.run"), gains + "iap/a.get, iap/b.get, iap/a.set and iap/b.set",
		},
		"only groups meet": {
			of("iap/*.* iap/a.b iap/*.c iap/d.*"), nil, gains + "iap/*.*, iap/*.c, iap/a.b, iap/d.* and iap/d.c",
		},
		"text of another form matches only itself": {of("one two"), of("two iap/*.*"), gains + "one"},
		"a host alone is no permission of its service": {
			[]rule{{Principals: []string{principals["ana"]}, Permissions: []string{"iap.googleapis.com"}}}, of("iap/*.*"), gains + "iap.googleapis.com",
		},
		"a group in an earlier rule than the permission": {
			of(get), []rule{deny("ana", "iam/roles.*"), deny("ben", get), deny("ops", get)}, "",
		},
		"a rule that denies a permission twice": {
			of("iam/roles.get iam/roles.list"), []rule{deny("ben", "iam/roles.get iam/roles.*")}, gains + "iam/roles.get and iam/roles.list",
		},
		"more rules are about the person than about the permission": {
			of(get), append(of("iam/roles.list", "iam/keys.get"), deny("ben", get)), gains + get,
		},
		"permissions that share only their first rule": {
			of("iam/roles.get iam/roles.list"), []rule{deny("ben", "iam/roles.*"), deny("ana", get), deny("ops", "iam/roles.list")}, gains + "iam/roles.list",
		},
		"permissions that other rules deny are told apart": {
			[]rule{deny("ana ben", "iam/roles.get iam/roles.list iam/keys.get")},
			[]rule{deny("ana", "iam/roles.get iam/keys.get"), deny("ben", "iam/roles.list")},
			"ben gains the use of iam/roles.get and iam/keys.get\nana gains the use of iam/roles.list",
		},
	}.check(t)
}

func TestAMalformedExceptionMayExemptAnyPermission(t *testing.T) {
	mayGain := func(exception string) string {
		return "? ana: ana may gain the use of " + get + ": it depends on what Google makes of the exception " + exception + ", which is not a permission of a deny policy"
	}
	but := func(who string, exceptions ...string) []rule {
		r := deny(who, get+" -run/jobs.run")
		r.ExceptionPermissions = append(r.ExceptionPermissions, exceptions...)
		return []rule{r}
	}
	changes{
		"it is spelled as in a role": {each("ana"), but("ana", getInRoles), mayGain(getInRoles)},
		"it is a pattern":            {each("ana"), but("ana", "* *"), mayGain(`"* *"`)},
		"a second one is added":      {but("ana", "a"), but("ana", "a", "b"), mayGain("a")},
		"it stays":                   {but("ana", "a"), but("all", "a"), ""},
		"it stays, and a condition comes": {
			but("ana", "a"), []rule{when(inProd, but("ana", "a")[0])}, mayGain("a"),
		},
		"it goes":               {but("ana", "a", "b"), but("ana", "b"), ""},
		"another rule makes up": {each("ana"), append(but("ana", "a"), each("all")...), ""},
	}.check(t)

	prover := newProver()
	found := denials.NewIndex(prover, but("ana", getInRoles)).Denials(denials.Request{Member: member("ana"), Permission: getInRoles})
	testutil.Equal(t, []bool{found[0].IsSure, found[0].When == prover.All()}, []bool{false, false})
}

func TestWhenSomeoneIsFreed(t *testing.T) {
	const gains = "ana gains the use of " + get
	const onA, notOnA, onB = `request.host == "a"`, `request.host != "a"`, `request.host == "b"`
	ana := deny("ana", get)
	changes{
		"a condition is added":   {each("ana"), []rule{when(notOnA, ana)}, gains + ` when request.host is "a"`},
		"a condition is dropped": {[]rule{when(inProd, ana)}, each("ana"), ""},
		"an error denies":        {each("ana"), []rule{when(onA, ana), when(notOnA, ana)}, ""},
		"people under other conditions": {
			each("ana ben"), []rule{when(notOnA, ana), when(`request.host != "b"`, deny("ben", get))},
			gains + ` when request.host is "a"` + "\nben gains the use of " + get + ` when request.host is "b"`,
		},
		"an exception, while a rule without one does not apply": {
			each("ana"), []rule{when(notOnA, ana), deny("ana -ops", get)}, gains + ` as a member of ops when request.host is "a"`,
		},
		"the same, with the rules in the other order": {
			each("ana"), []rule{deny("ana -ops", get), when(notOnA, ana)}, gains + ` as a member of ops when request.host is "a"`,
		},
		"an exception of the second rule alone": {
			[]rule{when(onB, ana)}, []rule{when(onA, deny("ana -ops", get)), when(onB, deny("ana -eng", get)), deny("ops", get)},
			gains + ` as a member of eng when request.host is "b"`,
		},
		"each way for a condition to be false": {
			each("ana"), []rule{when(notOnA+` && request.path != "/"`, ana)},
			gains + ` when request.host is "a"` + "\n" + gains + ` when request.path is "/"`,
		},
		"the exceptions of a rule are tried in one order only": {
			[]rule{when(onB, ana)}, []rule{when(onA, deny("ana -ops", get)), deny("ana -eng", get), deny("eng -sec", get)},
			gains + ` as a member of ops, eng and sec when request.host is "b"` + "\n" + gains + ` as a member of eng and sec when request.host is "b"`,
		},
		"a second exception counts only while the first is needed": {
			each("ana"), []rule{when(notOnA, deny("ana -ops", get)), deny("ops -eng", get)},
			gains + ` when request.host is "a"` + "\n" +
				gains + ` as a member of ops and eng when request.host is "app.example.com" (or any value other than "a")`,
		},
		"an exception counts only while its rule applies": {
			each("ana"), []rule{when(notOnA, deny("ana -ops", get))},
			gains + ` when request.host is "a"` + "\n" +
				gains + ` as a member of ops when request.host is "app.example.com" (or any value other than "a")`,
		},
		"people under other unknown requirements": {
			each("ana ben"), []rule{needing("the weather", "", ana), needing("the tide", "", deny("ben", get))},
			"? ana ben: ana may gain the use of " + get + ": it depends on the weather\n" +
				"? ana ben: ben may gain the use of " + get + ": it depends on the tide",
		},
		"an unknown requirement is added": {
			each("ben ana"), []rule{needing("the weather", "", deny("all", get))},
			"? ben ana: ana and ben may gain the use of " + get + ": it depends on the weather",
		},
		"it alone stands in the way of an exception": {
			each("ana"), []rule{deny("ana -ops", get), needing("the weather", "", deny("ops", get))},
			"? ana: ana may gain the use of " + get + " as a member of ops: it depends on the weather",
		},
		"it stays": {[]rule{needing("the weather", "1", ana)}, []rule{needing("the weather", "1", deny("all", get))}, ""},
		"it becomes another": {
			[]rule{needing("the weather", "1", ana)}, []rule{needing("the weather", "2", ana)},
			"? ana: ana may gain the use of " + get + ": it depends on the weather",
		},
		"it comes on top of the condition": {[]rule{needing("the weather", "", when(inProd, ana))}, []rule{when(inProd, ana)}, ""},
	}.check(t)
}

func TestAProofHoldsHoweverGoogleReadsWhatItDoesNotDocument(t *testing.T) {
	const (
		onCase   = ": it depends on whether deny policies set aside the case of an address; spell each address one way"
		unlisted = ": it depends on a permission or a group of permissions that Google does not list as one that can be denied"
		mayGain  = "? ana: ana may gain the use of "
	)
	one := func(who, what string) []rule { return []rule{deny(who, what)} }
	changes{
		"an address changes its case": {each("ana"), each("Ana"), mayGain + get + onCase},
		"a service account's does": {
			each("robot"), each(strings.Replace(principals["robot"], "robot", "Robot", 1)), "? robot: robot may gain the use of " + get + onCase,
		},
		"a group's address does": {each("ops"), each("Ops"), "? ops: ops may gain the use of " + get + onCase},
		"an exception does":      {each("all -ana"), each("all -Ana"), "? all -ana: Ana may gain the use of " + get + onCase},
		"every such person is in doubt": {
			each("ana", "ops"), each("Ana Ops"), mayGain + get + onCase + "\n? ops: ops may gain the use of " + get + onCase,
		},
		"an exception frees in any case":       {each("ana"), each("all -Ana"), "ana gains the use of " + get},
		"a witness keeps the rule's capitals":  {each("Ana"), each("all -ana"), "Ana gains the use of " + get},
		"and those of its sets":                {each("ana"), each("ana -Ops"), "ana gains the use of " + get + " as a member of Ops"},
		"the case makes no difference":         {each("ana Ana"), each("all"), ""},
		"a pool holds its members in any case": {each("sam ana Ana"), each("pool ana Ana"), ""},
		"only a later rule has the other case": {each("ben", "ana"), each("ben Ana"), mayGain + get + onCase},
		"the case is named before what else it depends on": {
			each("ana"), []rule{deny("Ana", get), needing("the weather", "", deny("ana", get))}, mayGain + get + onCase,
		},
		"an unlisted entry does not take the blame": {each("ana"), one("Ana", get+" new/a.get"), mayGain + get + onCase},
		"two rules spell an address with capitals":  {each("Ana"), []rule{deny("Ana ben", get), deny("Ana", "run/jobs.run")}, ""},
		"a sure gain is not put in doubt":           {each("ana ben"), each("Ana"), "ben gains the use of " + get},

		"a listed group of a whole service":                 {one("ana", "iap/a.get"), one("ana", "iap/*.*"), ""},
		"an unlisted one":                                   {each("ana"), one("ana", "iam/*.*"), mayGain + get + unlisted},
		"a group of one verb":                               {one("ana", "iap/a.get"), one("ana", "iap/*.get"), mayGain + "iap/a.get" + unlisted},
		"an old exception that may be void":                 {one("ana", "iam/roles.get -iam/*.get"), nil, mayGain + get + unlisted},
		"an unlisted service on both sides":                 {one("ana", "new/a.get"), one("all", "new/a.*"), ""},
		"an unlisted group on both sides":                   {one("ana", "iam/*.*"), one("all", "iam/*.*"), ""},
		"a service may be listed, but not whole":            {one("ana", "new/a.get"), one("ana", "new/*.*"), mayGain + "new/a.get" + unlisted},
		"or not by verb":                                    {one("ana", "new/a.get"), one("ana", "new/*.get"), mayGain + "new/a.get" + unlisted},
		"one form of group may be listed and not the other": {one("ana", "iam/*.get"), one("ana", "iam/*.*"), mayGain + "iam/*.get" + unlisted},
		"neither form may be listed":                        {each("ana"), one("ana", "iam/*.* iam/*.get"), mayGain + get + unlisted},
		"only both doubts together free anyone": {
			each("ana"), []rule{deny("Ana", get), deny("ana", "iam/*.*")}, mayGain + get + unlisted,
		},
	}.check(t)
}

func TestAWitnessHoldsEveryPrincipalPermissionAndSet(t *testing.T) {
	const roles = "iam.googleapis.com/roles."
	ana, ben, ops, eng := principals["ana"], principals["ben"], principals["ops"], principals["eng"]
	const elsewhere = `request.host != "a" && request.host != "b"`
	access := compare(
		[]rule{deny("ben ana", "iam/roles.list iam/roles.get"), deny("ops", "iam/roles.create"), deny("ana ben", "iam/roles.update")},
		[]rule{
			when(elsewhere, deny("all", "iam/roles.list iam/roles.get")), deny("all -eng", "iam/roles.create"), deny("all -ana", "iam/roles.create"),
			{Principals: []string{"a b"}, Permissions: []string{"c d"}},
		},
	)
	testutil.Equal(t, access.Gained(), []gcpcanon.Witness{
		{
			Summary: ana + " and " + ben + " gain the use of " + roles + "list and " + roles + `get when request.host is "a" or "b"`,
			Request: map[string]string{"principal": ana, "permission": roles + "list", "request.host": "a"},
			Extent:  map[string][]string{"principal": {ana, ben}, "permission": {roles + "list", roles + "get"}, "request.host": {"a", "b"}},
		},
		{
			Summary: ana + " gains the use of " + roles + "create as a member of " + ops + " and " + eng, Who: ana,
			Request: map[string]string{"principal": ana, "permission": roles + "create", "sets": ops + " " + eng},
		},
		{
			Summary: ana + " and " + ben + " gain the use of " + roles + "update",
			Request: map[string]string{"principal": ana, "permission": roles + "update"},
			Extent:  map[string][]string{"principal": {ana, ben}},
		},
	})
	lost := access.Lost()
	testutil.Equal(t, lost[len(lost)-1], gcpcanon.Witness{
		Summary: `"a b" loses the use of "c d"`, Who: `"a b"`, Request: map[string]string{"principal": "a b", "permission": "c d"},
	})
}

func TestAGainWithAnExampleAndADoubtIsRecordedAsBoth(t *testing.T) {
	var record proof.Record
	answer := condition.Answer{Examples: []condition.Example{{}}, Doubt: "there may be more"}
	denials.Record(&record, []denials.Gain{{Principals: []string{"a"}, Sets: []string{"s"}, Permissions: []string{"p"}, Path: "here", Answer: answer}})
	testutil.Equal(t, record.Access().String(), "wider\n+ a gains the use of p as a member of s\n? here: a may gain the use of p as a member of s: there may be more")
}

func TestGainsComeOnceForEachClassOfPermissions(t *testing.T) {
	old := deny("ana ben", "iam/roles.get iam/roles.list")
	anyRequest := condition.Answer{Examples: []condition.Example{{}}}
	testutil.Equal(t, gainsWithin(new(proof.Budget), []rule{old}, each("ana")), []denials.Gain{
		{Principals: old.Principals[1:], Permissions: old.Permissions[:1], Path: old.Path, Answer: anyRequest},
		{Principals: old.Principals, Permissions: old.Permissions[1:], Path: old.Path, Answer: anyRequest},
	})
}

func TestAWitnessQuotesOddNamesInItsSummaryOnly(t *testing.T) {
	gain := denials.Gain{Principals: []string{"a"}, Sets: []string{"s t"}, Permissions: []string{"p q", "r s"}}
	testutil.Equal(t, gain.Witness(condition.Example{}, false), gcpcanon.Witness{
		Summary: `a gains the use of "p q" and "r s" as a member of "s t"`, Who: "a",
		Request: map[string]string{"principal": "a", "permission": "p q", "sets": "s t"}, Extent: map[string][]string{"permission": {"p q", "r s"}},
	})
}

func TestAWitnessLeavesItsSharedExampleAsItWas(t *testing.T) {
	example := condition.Example{Request: map[string]string{"request.host": "a"}, Extent: map[string][]string{"request.host": {"a", "b"}}}
	witness := denials.Gain{Principals: []string{"b", "a", "b"}, Permissions: []string{"p", "q"}}.Witness(example, true)
	testutil.Equal(t, witness.Summary, "a and b lose the use of p and q")
	testutil.Equal(t, []int{len(example.Request), len(example.Extent)}, []int{1, 1})
}

func TestOnlyRulesThatAreGoneWordForWordAreSearched(t *testing.T) {
	kept := needing("x", "1", when(inProd, deny("ana -ops", "iam/a.* -iam/a.b")))
	var old []rule
	for path, change := range []func(*rule){
		func(*rule) {},
		func(r *rule) { r.Principals = nil },
		func(r *rule) { r.ExceptionPrincipals = nil },
		func(r *rule) {
			r.Principals, r.ExceptionPrincipals = slices.Concat(r.Principals, r.ExceptionPrincipals), nil
		},
		func(r *rule) { r.Permissions = nil },
		func(r *rule) { r.ExceptionPermissions = nil },
		func(r *rule) { r.Condition = inTest },
		func(r *rule) { r.Unknown.Phrase = "y" },
		func(r *rule) { r.Unknown.Identity = "2" },
		func(r *rule) { r.Unknown.Identity = "2" }, // This repeats the one before.
	} {
		changed := kept
		change(&changed)
		changed.Path = strconv.Itoa(path)
		old = append(old, changed)
	}
	testutil.Equal(t, paths(denials.Without(old, []rule{deny("ben", get), kept})), strings.Fields("1 2 3 4 5 6 7 8"))
}
