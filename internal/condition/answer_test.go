package condition

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func (a Answer) lines() string {
	var lines []string
	for _, example := range a.Examples {
		lines = append(lines, strings.TrimPrefix(example.When, " "))
	}
	if a.Doubt != "" {
		lines = append(lines, "? "+a.Doubt)
	}
	return strings.Join(lines, "\n")
}

func TestWhatIsNeverTrue(t *testing.T) {
	for expression, never := range map[string]bool{
		`request.time.getHours("Europe/Berlin") >= 22 && request.time.getHours("Europe/Berlin") < 6`: true,
		`request.time.getHours() > 23`:                                                                       true,
		`request.time.getHours() == 1 && request.time.getHours("+01:00") == 1`:                               true,
		`request.time.getMonth("Asia/Tokyo") == 1 && request.time.getDate("Asia/Tokyo") == 30`:               true,
		`request.time.getMonth() == 1 && request.time.getDate() == 29 && request.time.getFullYear() == 2100`: true,
		`request.time.getFullYear("Asia/Tokyo") == 2031 && request.time < date("2030-12-30")`:                true,
		`request.time.getFullYear("Asia/Tokyo") == 2031 && request.time < date("2031-01-01")`:                false,
		`request.time.getFullYear("America/Adak") == 2030 && request.time >= date("2031-01-01")`:             false,
		// 29 February is a Sunday in 2088, and next in 2128.
		`request.time.getDayOfYear() == 59 && request.time.getDate() == 29 && request.time.getDayOfWeek() == 0 && request.time > date("2088-03-01")`: false,
		// No proof may rest on today's rules of a named zone.
		`request.time.getHours() == 1 && request.time.getHours("Asia/Tokyo") == 1`:                          false,
		`resource.type == "storage.googleapis.com/Bucket" && resource.service == "compute.googleapis.com"`:  true,
		`resource.type == "cloud.googleapis.com/Location" && resource.service == "compute.googleapis.com"`:  false,
		`resource.name.startsWith("projects/a/") && resource.name.extract("projects/{p}/") != "a"`:          true,
		`resource.name.startsWith("projects/a") && resource.name.extract("projects/{p}/") != "a"`:           false,
		`resource.name.startsWith("projects/a") && !resource.name.extract("projects/{p}").startsWith("a")`:  true,
		`resource.name.startsWith("projects/a") && !resource.name.extract("projects/{p}/").startsWith("a")`: false,
		`resource.matchTag("1/env", "a") && resource.matchTag("1/env", "b")`:                                true,
		`destination.port > 65535`: true,
		`f() && !f()`:              true,
		`f() && !g()`:              false,
		`has({}.marker)`:           true,
		`not CEL`:                  false,
	} {
		if p := newProver(); p.Never(p.True(expression)) != never {
			t.Errorf("%s: want never to be %t", expression, never)
		}
	}
}

// Each of these looks like a form that is understood, and means something else or
// differs between evaluators.
func TestWhatIsLeftOpaque(t *testing.T) {
	for _, expression := range []string{
		`(request.time + duration("1h")).getHours("Europe/Berlin") == 9`,
		`(request.time + duration("1s")).getMinutes() == 9`,
		`(request.time + duration("24h")).getDate() == 9`,
		`(request.time - date("2031-01-01")).getHours() == 9`,
		`request.time + duration("2000000h") < date("2031-01-01")`,
		`request.time - date("0001-01-01") > duration("1h")`,
		`duration("1h") - request.time < date("2031-01-01")`,
		`request.time < timestamp("2031-01-01T00:00:00,5Z")`,
		`request.time < timestamp("9999-12-31T23:00:00Z") + duration("2h")`,
		`resource.name in []`,
		`resource.name < "b"`,
		`resource.name.extract("a") == ""`,
		`resource.name.extract("a{x}").extract("b{x}") == ""`,
		`destination.port.extract("{x}") == 22`,
		`request.time.extract("{x}") < date("2031-01-01")`,
		`"a" in request.auth.access_levels.extract("{x}")`,
		`destination.port == 22.0`,
		`api.getAttribute("a", {}) == {"k": "a", "k": "b"}`,
		`api.getAttribute("a", []) == ["a"]`,
		`api.getAttribute(resource.name, "") == "a"`,
		`resource.name in ["a", request.host]`,
		`"a" in resource.name`,
		`"a" in f()`,
		`resource.name["a"] == "b"`,
		`has(resource)`,
		`resource.matchTag("1/env", request.host)`,
		`resource.matchTag("1/env")`,
		`resource.hasTagKey("1/env", "dev")`,
		`resource.lacksTagKey("1/env")`,
		`compute.matchLoadBalancingSchemes([])`,
		`compute.matchLoadBalancingSchemes(["a", request.host])`,
		`compute.matchOtherSchemes(["a"])`,
		`compute.isForwardingRuleCreationOperation("a")`,
		`api.getAttribute("a", "")`,
		`api.getAttribute("a") == "b"`,
		`api.getAttribute("a", {}) == {"k": request.host}`,
		`api.getAttribute("a", []).hasOnly(["a", request.host])`,
		`request.time.getHours(request.host) == 9`,
		`request.time.getHours("UTC", "UTC") == 9`,
		`request.time.getWeek() == 9`,
		`request.time < f()`,
		`request.time < date("2031-01-01") + f()`,
		`has(request.host)`,
	} {
		p := newProver()
		if answer := p.Find(p.True(expression)); len(answer.Examples) > 0 || !strings.Contains(answer.Doubt, "not evaluated") {
			t.Errorf("%s: got %q", expression, answer.lines())
		}
	}
}

func TestAGainInWords(t *testing.T) {
	const (
		roles = `api.getAttribute("roles", [])`
		scope = `api.getAttribute("scope", {})`
	)
	for _, c := range []struct{ old, new, want string }{
		{`request.time < date("2031-01-01")`, `request.time < date("2041-01-01")`,
			`when request.time is 2031-01-01T00:00:00Z (or any time from then and before 2041-01-01T00:00:00Z)`},
		{`request.time.getHours("Europe/Berlin") < 17`, `request.time.getHours("Europe/Berlin") <= 19`,
			`when request.time is 2030-01-07T16:00:00Z (or any time with getHours("Europe/Berlin") at least 17 and at most 19)`},
		{`request.host == "a"`, `request.host in ["a", "b", "c"]`, `when request.host is "b" or "c"`},
		{`false`, `request.host in ["a", "b"] && destination.port in [22, 80]`, `when destination.port is 22 or 80 and request.host is "a" or "b"`},
		{`request.path.startsWith("/a/b")`, `request.path.startsWith("/a/")`,
			`when request.path is "/a/example" (or any value starting with "/a/" and not starting with "/a/b")`},
		{`request.host == "a" || request.host != "a"`, ``, `when request.host is missing`},
		{`false`, `resource.matchTag("1/env", "dev")`, `when resource.tags is {"1/env":"dev"}`},
		{`false`, `resource.hasTagKey("1/env")`, `when resource.tags is {"1/env":"example"} (or any value with "1/env")`},
		{`resource.matchTag("1/env", "dev")`, ``,
			`when resource.tags is {} (or any value with "1/env" absent or other than "dev")`},
		{roles + `.hasOnly(["a"])`, roles + `.hasOnly(["a", "b", "c"])`,
			`when api.roles is ["b"] (or any value with "b" and with nothing but "a", "b", "c") or ["c"] (or any value with "c" and with nothing but "a", "b", "c")`},
		{roles + `.hasOnly(["a"])`, ``, `when api.roles is ["other"] (or any value with an entry that the conditions do not name)`},
		{`false`, scope + ` == {"k": "v"}`, `when api.scope is {"k":"v"}`},
		{`false`, `request.host == "a" || f()`, "when request.host is \"a\"\n? it depends on \"f()\", which is not evaluated"},
		{`false`, `request.time.getHours() == 1 && request.time.getHours("Asia/Tokyo") == 1 && request.time > date("2000-01-01")`,
			`? it depends on the rules of the time zone Asia/Tokyo, which can change`},
		{`false`, `request.host == "a" || request.time.getHours() == 1 && request.time.getHours("Asia/Tokyo") == 1 && request.time > date("2000-01-01")`,
			"when request.host is \"a\"\n? " + moreCases},
	} {
		p := newProver()
		testutil.Equal(t, p.Gain(p.True(c.old), p.True(c.new)).lines(), c.want)
	}
}

// A program that reads only the fields of an example must see every value that its
// sentence names.
func TestAnExampleListsEveryValueThatGains(t *testing.T) {
	for hosts, want := range map[string]map[string][]string{
		`["a", "b"]`:           nil,
		`["a", "b", "c"]`:      {"request.host": {"b", "c"}},
		`["a", "b", "c", "d"]`: {"request.host": {"b", "c", "d"}},
	} {
		p := newProver()
		examples := p.Gain(p.True(`request.host == "a"`), p.True("request.host in "+hosts)).Examples
		if len(examples) != 1 {
			t.Fatalf("%s: want one example, got %v", hosts, examples)
		}
		testutil.Equal(t, examples[0].Request, map[string]string{"request.host": "b"})
		testutil.Equal(t, examples[0].Extent, want)
	}
}

func TestAnUnchangedConditionDoesNotMakeAGainLookSmaller(t *testing.T) {
	p := newProver()
	hours := p.True(`request.time.getHours() >= 9 && request.time.getHours() < 17`)
	answer := p.Gain(hours, p.Any(hours, p.True(`request.host == "a"`)))
	testutil.Equal(t, answer.lines(), `when request.host is "a", unless an unchanged condition is met`)
	testutil.Equal(t, answer.Examples[0].Request, map[string]string{Host: "a", Time: "2030-01-07T00:00:00Z"})
}

func TestAGainTooLargeToShowSaysSo(t *testing.T) {
	for count, want := range map[int]string{mostInstances: "", mostInstances + 1: moreCases} {
		var hosts []string
		for i := range count {
			hosts = append(hosts, fmt.Sprintf(`"h%d"`, i))
		}
		p := newProver()
		answer := p.Find(p.True("request.host in [" + strings.Join(hosts, ", ") + "]"))
		testutil.Equal(t, len(answer.Examples[0].Extent[Host]), mostInstances)
		testutil.Equal(t, answer.Doubt, want)
	}
}

func TestRunningOutOfBudgetProvesNothing(t *testing.T) {
	// Whichever step is the last, the search must not take its end for a proof.
	const expression = `request.time.getHours() == 3 && request.time > date("2031-01-01") && resource.name.extract("a{x}") == "b"`
	probe := newProver()
	size := 1
	for probe.budget.Spend(1000) {
		size += 1000
	}
	for left := -1000; left < 1000; left++ {
		p := newProver()
		p.budget.Spend(size - left)
		f := p.True(expression)
		if s := newSearch(p.budget, Request{}, f); s != nil && (s.provesImpossible(s.goalOf(f, false)) || s.answer(f).Never()) {
			t.Fatalf("proved with %d steps left", left)
		}
	}
}

func TestEvaluateNamesWhatIsMissing(t *testing.T) {
	bucket := map[string]Value{ResourceType: Text("storage.googleapis.com/Bucket")}
	mismatched := map[string]Value{ResourceType: Text("storage.googleapis.com/Bucket"), ResourceService: Text("other")}
	for _, c := range []struct {
		expression string
		values     map[string]Value
		want       gcpcanon.Verdict
		dependsOn  []string
	}{
		{`resource.service == "storage.googleapis.com"`, bucket, gcpcanon.Yes, nil},
		{`resource.type == "a" && request.host == "a" || destination.port == 22`, bucket, gcpcanon.Depends, []string{DestinationPort}},
		{`request.host == "a" && request.host == "b"`, nil, gcpcanon.No, nil},
		{`api.getAttribute("a", "") == "a" || api.getAttribute("a", "") != "a"`, nil, gcpcanon.Yes, nil},
		{`api.getAttribute("a", "") != "a"`, map[string]Value{"api.a": Int(1)}, gcpcanon.Depends, []string{"api.a"}},
		{`resource.type == "storage.googleapis.com/Bucket" && resource.service == "other" && request.host == "a"`, mismatched, gcpcanon.Depends, []string{Host}},
		{`f()`, nil, gcpcanon.Depends, []string{`"f()", which is not evaluated`}},
	} {
		p := newProver()
		verdict, dependsOn := p.Evaluate(p.True(c.expression), Request{Values: c.values})
		testutil.Equal(t, verdict, c.want)
		testutil.Equal(t, dependsOn, c.dependsOn)
	}
}

func TestSinceIncludesItsInstant(t *testing.T) {
	p, end := newProver(), time.Date(2031, 1, 1, 1, 0, 0, 0, time.FixedZone("", 3600))
	testutil.Equal(t, p.Never(p.All(p.True(`request.time < date("2031-01-01")`), p.Since(end))), true)
	testutil.Equal(t, p.Never(p.All(p.True(`request.time <= date("2031-01-01")`), p.Since(end))), false)
}
