package perimeter_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// TestBuilderAgreesWithSingleEdits draws from few rules and names, so that the edits
// meet each other, equal rules and taken titles.
func TestBuilderAgreesWithSingleEdits(t *testing.T) {
	plain, titled, rival := ruleFor("", users(0, 1)), ruleFor("a", users(0, 1)), ruleFor("a", users(1, 1))
	rules := []perimeter.Rule{plain, titled, rival, ruleFor("b", users(1, 1)), ruleFor("", iampolicy.MembersOf("user:P0@example.com")),
		perimeter.NewEgressRule(perimeter.EgressFields{Title: "a"}), perimeter.NewIngressRule(perimeter.IngressFields{Title: "a"})}
	selectors := []perimeter.Selector{{}, perimeter.ByTitle(perimeter.Ingress, "a"), perimeter.ByTitle(perimeter.Egress, "a"), perimeter.ByTitle(perimeter.Ingress, "")}
	for _, rule := range rules {
		selectors = append(selectors, perimeter.ByValue(rule), perimeter.ByFingerprint(rule.Fingerprint()))
	}
	starts := []perimeter.Perimeter{{}, holding(plain, plain, titled, rival), holding(titled).StartDryRun(),
		parse(`{status: {resources: [a, a], novel: 1}, spec: {accessLevels: [b]}}`)}
	type nameEdit struct {
		single func(perimeter.Perimeter, perimeter.Mode, ...string) perimeter.Perimeter
		built  func(*perimeter.Builder, perimeter.Mode, ...string)
	}
	nameEdits := []nameEdit{
		{perimeter.Perimeter.AddResources, (*perimeter.Builder).AddResources},
		{perimeter.Perimeter.RemoveResources, (*perimeter.Builder).RemoveResources},
		{perimeter.Perimeter.AddAccessLevels, (*perimeter.Builder).AddAccessLevels},
		{perimeter.Perimeter.RemoveAccessLevels, (*perimeter.Builder).RemoveAccessLevels},
		{perimeter.Perimeter.AddRestrictedServices, (*perimeter.Builder).AddRestrictedServices},
		{perimeter.Perimeter.RemoveRestrictedServices, (*perimeter.Builder).RemoveRestrictedServices},
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SampledFrom(starts).Draw(t, "start")
		builder := want.Builder()
		for range 15 {
			mode := perimeter.Mode(rapid.Bool().Draw(t, "dry run"))
			rule := rapid.SampledFrom(rules).Draw(t, "rule")
			selector := selectors[rapid.IntRange(0, len(selectors)-1).Draw(t, "selector")]
			if rapid.Bool().Draw(t, "all matches") {
				selector = selector.AllMatches()
			}
			var edited perimeter.Perimeter
			var wantErr, gotErr error
			switch rapid.SampledFrom([]string{"ensure", "remove", "replace", "names"}).Draw(t, "edit") {
			case "ensure":
				edited, wantErr = want.EnsureRule(mode, rule)
				gotErr = builder.EnsureRule(mode, rule)
			case "remove":
				edited, wantErr = want.RemoveRule(mode, selector)
				gotErr = builder.RemoveRule(mode, selector)
			case "replace":
				edited, wantErr = want.ReplaceRule(mode, selector, rule)
				gotErr = builder.ReplaceRule(mode, selector, rule)
			default:
				edit := nameEdits[rapid.IntRange(0, len(nameEdits)-1).Draw(t, "list")]
				names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 0, 2).Draw(t, "names")
				edited = edit.single(want, mode, names...)
				edit.built(builder, mode, names...)
			}
			if wantErr == nil {
				want = edited
			}
			testutil.Equal(t, fmt.Sprint(gotErr), fmt.Sprint(wantErr))
			testutil.Equal(t, builder.Build().String(), want.String())
		}
	})
}

func BenchmarkBuilder(b *testing.B) {
	for _, count := range []int{100, 1000} {
		rules := make([]perimeter.IngressRule, count)
		for i := range rules {
			rules[i] = ruleFor("", users(i, 1))
		}
		b.Run(fmt.Sprint("builder/", count), func(b *testing.B) {
			for b.Loop() {
				var builder perimeter.Builder
				for _, rule := range rules {
					must(0, builder.EnsureRule(perimeter.Enforced, rule))
				}
				builder.Build()
			}
		})
		b.Run(fmt.Sprint("single/", count), func(b *testing.B) {
			for b.Loop() {
				var p perimeter.Perimeter
				for _, rule := range rules {
					p = must(p.EnsureRule(perimeter.Enforced, rule))
				}
			}
		})
	}
}
