package level_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(document string) level.Level { return must(level.Parse([]byte(document))) }

func all(conditions string) string { return "basic: {conditions: [" + conditions + "]}" }

func anyOf(conditions string) string {
	return "basic: {combiningFunction: OR, conditions: [" + conditions + "]}"
}

func custom(expression string) string { return "custom: {expr: {expression: '" + expression + "'}}" }

func TestWhatIsSafe(t *testing.T) {
	const (
		twofold = "{negate: true, regions: [US], ipSubnetworks: [203.0.113.0/24]}"
		future  = "{regions: [US], future: 1}"
		inOne   = "name: accessPolicies/1/accessLevels/a\n"
		inTwo   = "name: accessPolicies/2/accessLevels/a\n"
	)
	for _, c := range []struct {
		why, old, new string
		want          gcpcanon.Relation
		isSafe        bool
	}{
		{"a condition with an unknown field can be removed", anyOf(us + "," + future), anyOf(us), gcpcanon.Unknown, true},
		{"but not edited", all(future), all("{regions: [US], future: 2}"), gcpcanon.Unknown, false},
		{"an unchanged one hides no other gain", anyOf(us + "," + future), anyOf(office + "," + us + "," + future), gcpcanon.Unknown, false},
		{"an unknown field beside the conditions may say how they combine",
			"basic: {combine: OR, conditions: [" + us + "]}", "basic: {combine: OR, conditions: [" + us + "," + office + "]}", gcpcanon.Unknown, false},
		{"so may an unknown function", "basic: {combiningFunction: XOR, conditions: [" + us + "]}", all(us), gcpcanon.Unknown, false},
		{"an unknown field at the top", all(us), all(us) + "\nfuture: 1", gcpcanon.Unknown, false},
		{"an unknown system", all("{devicePolicy: {osConstraints: [{osType: 7}]}}"), all("{devicePolicy: {osConstraints: [{osType: IOS}]}}"), gcpcanon.Unknown, false},
		{"a level without conditions is not read as closed", all(us), "title: t", gcpcanon.Unknown, false},
		{"nor as open", "title: t", all(us), gcpcanon.Unknown, false},
		{"an empty condition admits everyone", all(us), all("{regions: []}"), gcpcanon.Wider, false},
		{"a negated empty condition has two readings", all(us), all("{negate: true}"), gcpcanon.Unknown, false},
		{"both basic and custom", all(us), all(us) + "\n" + custom("false"), gcpcanon.Unknown, false},
		{"an unchanged twofold negation stands in no one's way", all(twofold), all(twofold + ", {members: ['user:a@example.com']}"), gcpcanon.Narrower, true},
		{"host bits are not cleared", all(office), all("{ipSubnetworks: [203.0.113.1/24]}"), gcpcanon.Unknown, false},
		{"a mapped block is not an IPv4 one", all("{ipSubnetworks: ['::/0']}"), all("{ipSubnetworks: ['::ffff:0:0/96']}"), gcpcanon.Unknown, false},
		{"a group may hold anyone", all("{members: ['user:a@example.com'], negate: true}"), all("{members: ['group:g@example.com']}"), gcpcanon.Unknown, false},
		{"a region in lower case may be the same", all("{regions: [US], negate: true}"), all("{regions: [us]}"), gcpcanon.Unknown, false},
		{"IPv6 among a network's ranges", all(us), anyOf(us + ", {vpcNetworkSources: [{vpcSubnetwork: {network: " + prod + ", vpcIpSubnetworks: ['::/0']}}]}"), gcpcanon.Unknown, false},
		{"text that is not CEL", custom("true &&"), custom("true ||"), gcpcanon.Unknown, false},
		{"an opaque test can support a proof", custom("f(x)"), custom("f( x ) && levels.a"), gcpcanon.Unknown, true},
		{"an error admits nobody", custom("levels.a || !levels.a"), custom("true"), gcpcanon.Wider, false},
		{"levels.a belongs to the level's policy", inOne + custom("levels.a"), inTwo + custom("levels.a"), gcpcanon.Mixed, false},
		{"also inside an opaque test", inOne + custom("f(levels.a)"), inTwo + custom("f(levels.a)"), gcpcanon.Unknown, false},
		{"a file without a name is in the other's policy", inOne + all("{requiredAccessLevels: ["+vpn+"]}"), custom("levels.vpn"), gcpcanon.Same, true},
		{"a bare list may be combined by OR", "[" + us + "]", "[" + us + "," + office + "]", gcpcanon.Unknown, false},
		{"and is if it is written to such a level", anyOf(us), "[" + us + "," + office + "]", gcpcanon.Unknown, false},
		{"but not if it is written to another", all(us), "[" + us + "," + office + "]", gcpcanon.Narrower, true},
		{"a loss under OR alone is not the same", "[" + us + ", {regions: [US, GB]}]", "[" + us + "]", gcpcanon.Unknown, true},
		{"a smaller list is safe under both", "[{regions: [US, GB]}," + office + "]", "[" + us + "," + office + "]", gcpcanon.Narrower, true},
	} {
		access := parse(c.old).CompareAccess(parse(c.new))
		if access.Relation() != c.want || access.IsSafe() != c.isSafe {
			t.Errorf("%s: want %s, and safe %v; got %s", c.why, c.want, c.isSafe, access)
		}
	}
}

// Each test resembles one that is understood. If the part that is not understood were
// dropped, the test would admit nobody new, and the change would pass as safe.
func TestALookalikeInCELIsNotSafe(t *testing.T) {
	const known = `origin.region_code == "US" || device.os_type == OsType.IOS || inIpRange(origin.ip, ["203.0.113.0/24"])`
	for _, lookalike := range []string{
		`origin.region_code in ["US", other]`,
		`origin.region_code in others`,
		`origin.region_code == "us"`,
		`device.os_type in [OsType.IOS, OsType.FUTURE]`,
		`device.os_type == IOS`,
		`inIpRange(destination.ip, ["203.0.113.0/24"])`,
		`inIpRange(origin.ip, ["203.0.113.0/24", other])`,
		`inIpRange(origin.ip, others)`,
		`inIpRange(origin.ip, ["203.0.113.0/24"], true)`,
	} {
		access := parse(custom(known)).CompareAccess(parse(custom(known + " || " + lookalike)))
		if access.IsSafe() || len(access.Gained()) > 0 {
			t.Errorf("%s: want only a doubt, got %s", lookalike, access)
		}
	}
}

func TestWitnessesInWords(t *testing.T) {
	for _, c := range [][3]string{
		{all("{ipSubnetworks: [203.0.113.64/26]}"), all("{ipSubnetworks: [203.0.113.0/24]}"), "the address is in 203.0.113.0/26 or 203.0.113.128/25"},
		{all("{ipSubnetworks: [203.0.113.0/24]}"), all("{}"), "the address is not in 203.0.113.0/24"},
		{all("{ipSubnetworks: [0.0.0.0/0, '::/0']}"), all("{}"), "the address is undetermined"},
		{all("{ipSubnetworks: [0.0.0.0/0]}"), all("{ipSubnetworks: [0.0.0.0/0, '::/0']}"), "the address is in ::/0"},
		{custom("false"), all("{regions: [US], negate: true}"), "the region is known and not US"},
		{custom("false"), all("{regions: [AD, AE, AF, AG, AI, AL, AM, AO, AQ, AR]}"), "the region is AD or AE or AF or AG or AI or AL or AM or AO or 2 more"},
		{custom(`device.versionAtLeast("10.15.0")`), custom(`device.versionAtLeast("10.9.0")`), "the version is at least 10.9.0 and below 10.15.0"},
		{custom("levels.a && levels.b"), custom("levels.a"), "the level a is granted, and it is not shown that the level b is granted"},
	} {
		gained := parse(c[0]).CompareAccess(parse(c[1])).Gained()
		if len(gained) != 1 || gained[0].Summary != "a request gains the level when "+c[2] {
			t.Errorf("want one gain when %s, got %v", c[2], gained)
		}
	}
}

func TestAWitnessHasOneRequestAndItsExtent(t *testing.T) {
	old := parse(all("{ipSubnetworks: [203.0.113.0/25], regions: [US], members: ['user:a@example.com']}"))
	new := parse(all("{ipSubnetworks: [203.0.113.0/25], regions: [US]}"))
	witness := old.CompareAccess(new).Gained()[0]
	testutil.Equal(t, witness.Request, map[string]string{"ip": "203.0.113.0", "member": "", "region": "US"})
	testutil.Equal(t, witness.Extent, map[string][]string{"ip": {"203.0.113.0/25"}, "member": {""}})
}

func TestManyGainsAreCutShortAndSaySo(t *testing.T) {
	var conditions []string
	for i := range 60 {
		conditions = append(conditions, fmt.Sprintf("{members: ['user:%d@example.com']}", i))
	}
	access := parse(custom("false")).CompareAccess(parse(anyOf(strings.Join(conditions, ","))))
	testutil.Equal(t, access.Relation(), gcpcanon.Wider)
	testutil.Equal(t, len(access.Gained()), 50)
	testutil.Equal(t, len(access.Undecided()), 1)
}

// The expression says that 10 pigeons each have one of 9 holes to themselves. No request
// meets it, and no search by cases can show that quickly.
func TestAHardQuestionEndsInADoubt(t *testing.T) {
	const holes = 9
	var clauses []string
	for pigeon := range holes + 1 {
		var homes []string
		for hole := range holes {
			homes = append(homes, fmt.Sprintf("levels.p%dh%d", pigeon, hole))
			for other := range pigeon {
				clauses = append(clauses, fmt.Sprintf("!(levels.p%dh%d && levels.p%dh%d)", pigeon, hole, other, hole))
			}
		}
		clauses = append(clauses, "("+strings.Join(homes, " || ")+")")
	}
	access := parse(custom("false")).CompareAccess(parse(custom(strings.Join(clauses, " && "))))
	if access.IsSafe() || len(access.Gained()) > 0 || !strings.Contains(access.String(), "budget") {
		t.Errorf("want a doubt about the budget, got %s", access)
	}
}

func TestReferences(t *testing.T) {
	const name = "name: accessPolicies/1/accessLevels/a\n"
	plain, negated, unknown := level.UsePlain, level.UseNegated, level.UseUnknown
	for document, want := range map[string]map[string]level.Use{
		all("{regions: [US]}"): {},
		all("{requiredAccessLevels: [a, b]}, {requiredAccessLevels: [b, c], regions: [US], negate: true}"): {"a": plain, "b": unknown, "c": negated},
		all("{requiredAccessLevels: [a], future: 1}"):                                                      {"a": unknown, level.AnyLevel: unknown},
		name + custom("levels.vpn || !(x && levels.staff)"):                                                {vpn: plain, staff: negated},
		custom("!(x || !levels.a)"):                                                                        {"a": plain},
		custom("levels.a ? levels.b : x == levels.c"):                                                      {"a": unknown, "b": unknown, "c": unknown},
		custom("[1].all(i, .levels.a)"):                                                                    {"a": unknown},
		custom(`levels["a"] && f(levels.b, levels)`):                                                       {"b": unknown, level.AnyLevel: unknown},
		custom(`"a" in request.auth.access_levels`):                                                        {level.AnyLevel: unknown},
		custom("levels.a &&"):                                                                              {level.AnyLevel: unknown},
	} {
		got := map[string]level.Use{}
		for _, reference := range parse(document).References() {
			got[reference.Name] = reference.Use
		}
		testutil.Equal(t, got, want)
	}
}
