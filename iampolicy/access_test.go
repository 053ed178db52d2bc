package iampolicy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A request is in the form of a witness's. What it lacks is missing.
type request = map[string]string

// An oracle answers with cel-go's own evaluator.
type oracle struct {
	env      *cel.Env
	programs map[string]cel.Program
}

func newOracle() oracle {
	tagTest := func(name, attribute string, arity int) cel.EnvOption {
		args := append([]*cel.Type{cel.DynType}, slices.Repeat([]*cel.Type{cel.StringType}, arity)...)
		return cel.Function(name, cel.MemberOverload(name+"_resource", args, cel.BoolType, cel.FunctionBinding(func(args ...ref.Val) ref.Val {
			resource, _ := args[0].Value().(map[string]any)
			tags, known := resource[attribute].(map[string]string)
			if !known {
				return types.NewErr("no tags")
			}
			value, has := tags[fmt.Sprint(args[1])]
			return types.Bool(has && (arity == 1 || value == fmt.Sprint(args[2])))
		})))
	}
	date := cel.Function("date", cel.Overload("date_string", []*cel.Type{cel.StringType}, cel.TimestampType,
		cel.UnaryBinding(func(day ref.Val) ref.Val {
			return types.String(fmt.Sprint(day, "T00:00:00Z")).ConvertToType(types.TimestampType)
		})))
	return oracle{must(cel.NewEnv(date, tagTest("hasTagKey", "tags", 1), tagTest("matchTag", "tags", 2), tagTest("matchTagId", "tagIds", 2))), map[string]cel.Program{}}
}

func (o oracle) allows(p iampolicy.Policy, r request) bool {
	variables := map[string]map[string]any{"request": {}, "resource": {}, "destination": {}}
	for attribute, text := range r {
		var value any = text
		switch attribute {
		case "member", "role":
			continue
		case "request.time":
			value = must(time.Parse(time.RFC3339Nano, text))
		case "destination.port":
			value = must(strconv.Atoi(text))
		case "resource.tags", "resource.tagIds":
			tags := map[string]string{}
			value = must(tags, json.Unmarshal([]byte(text), &tags))
		case "request.auth.access_levels":
			var levels []string
			must(0, json.Unmarshal([]byte(text), &levels))
			value = map[string]any{"access_levels": levels}
		}
		names := strings.Split(attribute, ".")
		variables[names[0]][names[1]] = value
	}
	for _, binding := range p.Bindings() {
		named := func(m iampolicy.Member) bool { return m.String() == r["member"] || m.String() == "allUsers" }
		if string(binding.Role()) != r["role"] || !slices.ContainsFunc(binding.Members(), named) {
			continue
		}
		c, conditional := binding.Condition()
		if !conditional {
			return true
		}
		if o.programs[c.Expression] == nil {
			tree, issues := o.env.Parse(c.Expression)
			o.programs[c.Expression] = must(o.env.Program(must(tree, issues.Err())))
		}
		// An error is not true, and so grants nothing.
		result, _, _ := o.programs[c.Expression].Eval(map[string]any{"request": variables["request"], "resource": variables["resource"], "destination": variables["destination"]})
		if result == types.True {
			return true
		}
	}
	return false
}

var universe = map[string][]string{
	"member": {"user:ana@example.com", "group:ops@example.com", "user:stranger@example.com"},
	"role":   {"roles/a", "roles/b"},
	"request.time": {"2030-06-01T09:00:00Z", "2030-12-31T23:59:59.999999999Z", "2031-01-01T00:00:00Z", "2031-01-01T00:00:00.000000001Z",
		"2031-01-01T00:00:01Z", "2031-06-01T08:30:00Z", "2032-01-01T00:00:00Z", "2033-01-01T12:00:00Z"},
	"resource.name":              {"", "a", "ab", "aba", "abab", "abb", "b", "ba", "a-b", "ab-", "c"},
	"request.host":               {"wiki", "shop", "other"},
	"destination.port":           {"21", "22", "23", "80", "81"},
	"resource.tags":              {`{}`, `{"env":"prod"}`, `{"env":"test"}`, `{"env":"other"}`},
	"resource.tagIds":            {`{}`, `{"tagKeys/1":"tagValues/2"}`},
	"request.auth.access_levels": {`[]`, `["office"]`, `["vpn"]`, `["office","vpn"]`},
}

func expressions(withOpaque bool, depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
		if depth > 0 && rapid.Bool().Draw(t, "compound") {
			operand := expressions(withOpaque, depth-1)
			return pick("", "", "!") + "(" + operand.Draw(t, "a") + pick(" && ", " || ") + operand.Draw(t, "b") + ")"
		}
		comparison := pick(" < ", " <= ", " > ", " >= ", " == ", " != ")
		instant := pick(`timestamp("2031-01-01T00:00:00Z")`, `timestamp("2031-01-01T01:00:00+01:00")`, `date("2032-01-01")`,
			`timestamp("2031-01-01T00:00:00Z") + duration("1s")`, `date("2031-01-01") - duration("1ns")`)
		text := pick(`"a"`, `"ab"`, `"b"`, `"ba"`, `""`)
		atoms := []string{
			"request.time" + comparison + instant, instant + comparison + "request.time",
			"resource.name.startsWith(" + text + ")", "resource.name.endsWith(" + text + ")", "resource.name" + pick(" == ", " != ") + text,
			`request.host in ["wiki", "shop"]`, `request.host == "wiki"`, "destination.port" + comparison + pick("22", "80"), "destination.port in [22, 80]",
			`resource.hasTagKey("env")`, `resource.matchTag("env", ` + pick(`"prod"`, `"test"`) + ")", `resource.matchTagId("tagKeys/1", "tagValues/2")`,
			pick(`"office"`, `"vpn"`) + " in request.auth.access_levels", pick("true", "false"),
		}
		if withOpaque {
			atoms = append(atoms, "request.time.getHours()"+comparison+pick("8", "9"), `resource.name.contains("b")`, `size(resource.name) > 1`,
				`request.time < timestamp("soon")`, `(request.host == "wiki" ? destination.port == 22 : false)`, `resource.name < "b"`)
		}
		return pick("", "", "!") + "(" + pick(atoms...) + ")"
	})
}

// checkAgainstOracle returns the share of generated pairs that were decided.
func checkAgainstOracle(t *testing.T, withOpaque bool) float64 {
	o, relations := newOracle(), map[gcpcanon.Relation]int{}
	bindings := rapid.Custom(func(t *rapid.T) iampolicy.Binding {
		c := iampolicy.Condition{Title: "t", Expression: expressions(withOpaque, 3).Draw(t, "expression")}
		if rapid.IntRange(0, 9).Draw(t, "unconditional") == 9 {
			c = always
		}
		return iampolicy.NewBinding(rapid.SampledFrom([]iampolicy.Role{"roles/a", "roles/a", "roles/b"}).Draw(t, "role"), c,
			iampolicy.MustParseMember(rapid.SampledFrom([]string{"user:ana@example.com", "user:ana@example.com", "group:ops@example.com", "allUsers"}).Draw(t, "member")))
	})
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfN(bindings, 0, 3)
		shared := some.Draw(t, "shared")
		old, new := iampolicy.New(slices.Concat(shared, some.Draw(t, "old"))...), iampolicy.New(slices.Concat(shared, some.Draw(t, "new"))...)
		access := old.CompareAccess(new)
		relations[access.Relation()]++
		fail := func(r request) { t.Fatalf("%v contradicts\n%s\nof %s\nand %s", r, access, old, new) }
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "requests"), 0))
		for range 100 {
			r := request{}
			for _, attribute := range slices.Sorted(maps.Keys(universe)) {
				if values := universe[attribute]; !strings.Contains(attribute, ".") || random.IntN(5) > 0 {
					r[attribute] = values[random.IntN(len(values))]
				}
			}
			before, after := o.allows(old, r), o.allows(new, r)
			if len(access.Undecided()) == 0 && (after && !before && len(access.Gained()) == 0 || before && !after && len(access.Lost()) == 0) {
				fail(r)
			}
		}
		for i, witnesses := range [][]gcpcanon.Witness{access.Lost(), access.Gained()} {
			for _, w := range witnesses {
				if gained := i == 1; o.allows(new, w.Request) != gained || o.allows(old, w.Request) == gained {
					fail(w.Request)
				}
			}
		}
	})
	total := 0
	for _, count := range relations {
		total += count
	}
	t.Logf("%d pairs: %v", total, relations)
	return 1 - float64(relations[gcpcanon.Unknown])/float64(total)
}

func TestAccessAgreesWithCELsEvaluator(t *testing.T) {
	if decided := checkAgainstOracle(t, false); decided < 0.95 {
		t.Errorf("only %.1f%% of the pairs were decided", 100*decided)
	}
}

func TestAccessIsSoundWithOpaqueCalls(t *testing.T) { checkAgainstOracle(t, true) }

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
		testutil.Is(t, []any{i, c.old.CompareAccess(c.new).Relation()}, []any{i, c.want})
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
	testutil.Is(t, iampolicy.Policy{}.CompareAccess(hard),
		"unknown\n? bindings[\"r\"]: user:ana@example.com may gain r: too complex to decide within the budget of work")
}
