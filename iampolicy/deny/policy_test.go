package deny_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(text string) deny.Policy { return must(deny.Parse([]byte(text))) }

const (
	ana    deny.Principal  = "principal://goog/subject/ana@example.com"
	ben    deny.Principal  = "principal://goog/subject/ben@example.com"
	ops    deny.Principal  = "principalSet://goog/group/ops@example.com"
	create deny.Permission = "iam.googleapis.com/roles.create"
	remove deny.Permission = "iam.googleapis.com/roles.delete"
)

// denying returns a rule that denies one permission to one principal.
func denying(who deny.Principal, what deny.Permission, exceptions ...deny.Principal) deny.Rule {
	return deny.NewRule(deny.RuleFields{DeniedPrincipals: []deny.Principal{who}, DeniedPermissions: []deny.Permission{what}, ExceptionPrincipals: exceptions})
}

func described(description string, rule deny.Rule) deny.Rule {
	fields := rule.Fields()
	fields.Description = description
	return rule.WithFields(fields)
}

func TestAListAnswerIsNoPolicyThatDeniesNothing(t *testing.T) {
	const entry = `{"name": "policies/cloudresourcemanager.googleapis.com%2Fprojects%2F1/denypolicies/guard", "uid": "6665", "kind": "DenyPolicy"}`
	for _, text := range []string{entry, `[` + entry + `]`, `{"policies": [` + entry + `]}`} {
		_, err := deny.Parse([]byte(text))
		testutil.Fails(t, err, gcpcanon.ErrWrongKind)
		testutil.Equal(t, err != nil && strings.Contains(err.Error(), "leaves out"), true)
	}

	// A policy that really is empty has an etag, and stays readable without it.
	empty := parse(strings.Replace(entry, `"uid"`, `"etag": "MTc3", "uid"`, 1))
	testutil.Equal(t, parse(string(must(empty.WithEtag("").MarshalJSON()))), empty)
	prior := must(empty.WithEtag("").WithRules(denying(ana, create)).MarshalJSON())
	testutil.Equal(t, parse(string(must(empty.Align(prior)))), empty)
}

func TestTerraformsShapeIsRead(t *testing.T) {
	got := parse(`{"display_name": "", "rules": [{"description": "", "deny_rule": [{"denial_condition": [], "exception_permissions": null,
		"denied_permissions": ["iam.googleapis.com/roles.create"], "denied_principals": ["principal://goog/subject/ana@example.com"]}]}]}`)
	testutil.Equal(t, got.String(), deny.New(denying(ana, create)).String())
}

func TestEveryPartIsBuiltAndReadBack(t *testing.T) {
	fields := deny.RuleFields{
		Description: "d", DeniedPrincipals: []deny.Principal{ops}, ExceptionPrincipals: []deny.Principal{ana, ben},
		DeniedPermissions: []deny.Permission{"iam.googleapis.com/roles.*"}, ExceptionPermissions: []deny.Permission{create},
		Condition: iampolicy.Condition{Title: "t", Description: "d", Expression: "resource.hasTagKey('1/env')", Location: "l"},
	}
	built := deny.New(deny.NewRule(fields)).WithName("guard").WithDisplayName("Guard").WithEtag("e").WithAnnotations(map[string]string{"b": "", "a": "1"})
	var read deny.Policy
	must(0, json.Unmarshal(must(json.Marshal(built)), &read))
	testutil.Equal(t, read.Rules()[0].Fields(), fields)
	testutil.Equal(t, []string{read.Name(), read.DisplayName(), read.Etag()}, []string{"guard", "Guard", "e"})
	testutil.Equal(t, read.Annotations(), map[string]string{"a": "1", "b": ""})

	testutil.Equal(t, deny.Policy{}.String(), `{"rules":[]}`)
	testutil.Equal(t, deny.Rule{}.Fields(), deny.RuleFields{})
	testutil.Equal(t, deny.New(deny.Rule{}).CompareAccess(deny.Policy{}).Relation(), gcpcanon.Same)
}

func TestRulesRoundTripAndKeepTheirUnknownFields(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, rule := range equivtest.DenyPolicies().Draw(t, "policy").Rules() {
			var read deny.Rule
			must(0, json.Unmarshal(must(json.Marshal(rule)), &read))
			testutil.Equal(t, read.Fingerprint(), rule.Fingerprint())
			testutil.Equal(t, rule.WithFields(rule.Fields()).String(), rule.String())
		}
	})
}

func TestDiffShowsTheEditInsideARule(t *testing.T) {
	const createRule = `rules[denying "iam.googleapis.com/roles.create"]`
	other := denying(deny.Everyone, "pubsub.googleapis.com/topics.delete")
	for _, c := range []struct {
		old, new deny.Rule
		want     string
	}{
		{denying(ops, create), denying(ops, create, ana), `+ ` + createRule + `.denyRule.exceptionPrincipals: "` + string(ana) + `"`},
		{denying(ops, create), described("New", denying(ops, create)), `+ ` + createRule + `.description: "New"`},
		{described("x", denying(ana, create)), described("x", denying(ana, remove)),
			`- rules["x"].denyRule.deniedPermissions: "` + string(create) + "\"\n" + `+ rules["x"].denyRule.deniedPermissions: "` + string(remove) + `"`},
	} {
		testutil.Equal(t, deny.New(c.old, other).Diff(deny.New(other, c.new)).String(), c.want)
	}
}

func TestDriftSparesTheNameAndMapsItsProject(t *testing.T) {
	const name = "policies/cloudresourcemanager.googleapis.com%2Fprojects%2FPROJECT/denypolicies/guard"
	unnamed := deny.New(denying(ana, create))
	byID, byNumber := unnamed.WithName(strings.Replace(name, "PROJECT", "example-app", 1)), unnamed.WithName(strings.Replace(name, "PROJECT", "111", 1))
	mapped := gcpcanon.ProjectNumbers(map[string]string{"example-app": "111"})
	testutil.Equal(t, []int{len(unnamed.Drift(byNumber)), len(byID.Drift(byNumber)), len(byID.Drift(byNumber, mapped))}, []int{0, 1, 0})
	testutil.Equal(t, byID.CompareAccess(byNumber).IsSafe(), false)
	testutil.Equal(t, byID.CompareAccess(byNumber, mapped).IsSafe(), true)
}

func TestEditsOfRules(t *testing.T) {
	first, second := described("x", denying(ops, create)), described("x", denying(ops, remove))
	policy := deny.New(first, first, denying(ana, create))

	testutil.Fails(t, testutil.ErrorOf(policy.EnsureRule(second)), gcpcanon.ErrConflict)
	testutil.Equal(t, len(must(policy.EnsureRule(denying(ben, create))).Rules()), 4)
	testutil.Equal(t, policy.RemoveRule(first).String(), deny.New(denying(ana, create)).String())

	replaced := must(policy.ReplaceRule(first, second))
	testutil.Equal(t, replaced, deny.New(second, denying(ana, create)))
	testutil.Equal(t, must(replaced.ReplaceRule(first, second)).String(), replaced.String())
	testutil.Fails(t, testutil.ErrorOf(deny.New().ReplaceRule(first, second)), gcpcanon.ErrNotFound)

	excepted := must(policy.AddExceptions("x", ana, ana, "principal://goog/subject/Ana@example.com"))
	testutil.Equal(t, len(excepted.Rules()[2].Fields().ExceptionPrincipals), 2)
	testutil.Equal(t, must(excepted.RemoveExceptions("x", ana)).String(), policy.String())
	testutil.Fails(t, testutil.ErrorOf(policy.AddExceptions("", ana)), gcpcanon.ErrNotFound)
	testutil.Fails(t, testutil.ErrorOf(deny.New(first, second).AddExceptions("x", ana)), gcpcanon.ErrConflict)
}

func TestEditsAreIdempotentAndTouchNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		others := equivtest.DenyPolicies().Draw(t, "policy")
		mine := described("mine", denying(ops, create))
		policy := must(others.EnsureRule(mine))
		was := policy.String()
		for _, edit := range []func(deny.Policy) (deny.Policy, error){
			func(p deny.Policy) (deny.Policy, error) { return p.EnsureRule(mine) },
			func(p deny.Policy) (deny.Policy, error) { return p.RemoveRule(mine), nil },
			func(p deny.Policy) (deny.Policy, error) {
				return p.ReplaceRule(mine, described("mine", denying(ops, remove)))
			},
			func(p deny.Policy) (deny.Policy, error) { return p.AddExceptions("mine", ana, ben) },
			func(p deny.Policy) (deny.Policy, error) { return p.RemoveExceptions("mine", ana) },
		} {
			once := must(edit(policy))
			testutil.Equal(t, must(edit(once)).String(), once.String())
			for _, rule := range once.Rules() {
				if rule.Description() == "mine" {
					once = once.RemoveRule(rule)
				}
			}
			testutil.Equal(t, once.String(), others.String())
		}
		testutil.Equal(t, policy.String(), was)
	})
}
