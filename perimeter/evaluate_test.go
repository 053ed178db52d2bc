package perimeter_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func TestEvaluateGivesItsGrounds(t *testing.T) {
	type request = perimeter.Request
	byTeam := guarded + in(`identities: ["`+team+`"], `+anywhere, "resources: [projects/1], "+allOf(bigquery))
	leaving := func(r *request) { r.Source, r.Target = r.Target, perimeter.Place{Name: "projects/9"} }
	for _, c := range []struct {
		name, config string
		change       func(*request)
		want         string
	}{
		{"a rule", byTeam, func(r *request) { r.Groups = iampolicy.MembersOf("group:Team@example.com") }, `yes: the ingress rule "in" allows it`},
		{"unknown groups", byTeam, func(*request) {}, "depends: the ingress rule \"in\" may allow it\n? whether the caller is in " + team},
		{"two parts fail", byTeam, func(r *request) { r.Complete, r.Target.Name = true, "projects/2" },
			`no: nothing allows this ingress; the nearest is the ingress rule "in", which does not admit the identity ` + ana + " and the target projects/2"},
		{"a level", guarded + ", accessLevels: [" + office + "]", func(r *request) { r.AccessLevels = []string{office} }, "yes: the perimeter's access level office allows it"},
		{"no rule", guarded, leaving, "no: the call needs egress, and nothing allows any"},
		{"not restricted", guarded, func(r *request) { r.Service = "pubsub.googleapis.com" }, "yes: the perimeter does not restrict pubsub.googleapis.com"},
		{"within", guarded, func(r *request) { r.Source.Name = "projects/2" }, "yes: the source and the target are both inside the perimeter"},
		{"no target", guarded, func(r *request) { r.Complete, r.Target.Name = true, "" },
			"depends: the request does not show whether the call crosses the perimeter\n? whether the target is inside the perimeter"},
		{"a folder", "resources: [folders/5], restrictedServices: [" + bigquery + "]", func(r *request) { r.Target.Within = []string{folder} }, "no: the call needs ingress, and nothing allows any"},
		{"no service", guarded, func(r *request) { r.Service = "" }, "depends: the request names no service\n? the service"},
		{"a path in a bucket", guarded + out(byAna, `externalResources: ["s3://exports"], `+anyCall),
			func(r *request) { r.Source, r.Target = r.Target, perimeter.Place{Name: "s3://exports/2031/a.csv"} }, `yes: the egress rule "out" allows it`},
		{"not accessible", guarded + ", vpcAccessibleServices: {enableRestriction: true}", func(r *request) { r.Source, r.FromNetwork = r.Target, new(true) },
			"no: networks inside may not call " + bigquery},
		{"an unknown limit on services", guarded + ", vpcAccessibleServices: {future: 1}", func(r *request) { r.Source, r.FromNetwork = r.Target, new(true) },
			"depends: service patterns, \"*\" and unknown fields in vpcAccessibleServices are not evaluated\n? vpcAccessibleServices"},
		{"an unknown field", guarded + ", future: 1", leaving,
			"depends: as far as the known fields go, the call needs egress, and nothing allows any\n? the unknown field or value at status.future"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := request{
				Identity: iampolicy.MustParseMember(ana), Service: bigquery,
				Source: perimeter.Place{Name: perimeter.Internet}, Target: perimeter.Place{Name: "projects/1"},
			}
			c.change(&r)
			testutil.Equal(t, enforcing(c.config).Evaluate(r).String(), c.want)
		})
	}
}

func TestEvaluateRulesAloneAndDryRuns(t *testing.T) {
	config := enforcing(guarded + out(byAna, "resources: [projects/9], "+anyCall)).Config(enforced)
	r := perimeter.Request{
		Identity: iampolicy.MustParseMember(ana), Service: storage,
		Source: perimeter.Place{Name: "projects/1"}, Target: perimeter.Place{Name: "projects/partner"},
	}
	numbers := gcpcanon.ProjectNumbers(map[string]string{"partner": "9"})
	testutil.Equal(t, config.EgressRules().Evaluate(r, numbers), gcpcanon.Decision{
		Verdict: gcpcanon.Yes, Reason: `the egress rule "out" allows it`, Path: `egressPolicies["out"]`,
	})
	testutil.Equal(t, config.EgressRules().Evaluate(r).Verdict, gcpcanon.Depends)

	p := enforcing(guarded).WithConfig(dryRun, config)
	testutil.Equal(t, p.Evaluate(r, numbers).Verdict, gcpcanon.No)
	testutil.Equal(t, p.Evaluate(r, numbers, gcpcanon.AsIfDryRunEnforced()).Path, `spec.egressPolicies["out"]`)
}

func TestEvaluateDoubtsTheOtherSpellingOfAGKEWorkload(t *testing.T) {
	const (
		pool   = "://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/app.svc.id.goog/"
		legacy = "serviceAccount:app.svc.id.goog[shop/web]"
	)
	for listed, want := range map[string]gcpcanon.Verdict{
		legacy: gcpcanon.Yes,
		"principal" + pool + "subject/ns/shop/sa/web": gcpcanon.Depends,
		"principalSet" + pool + "namespace/shop":      gcpcanon.Depends,
		"principal" + pool + "subject/ns/shop/sa/db":  gcpcanon.No,
		"principalSet" + pool + "namespace/web":       gcpcanon.No,
	} {
		t.Run(listed, func(t *testing.T) {
			p := enforcing(guarded + in(`identities: ["`+listed+`"], `+anywhere, "resources: [projects/1], "+allOf(bigquery)))
			decision := p.Evaluate(perimeter.Request{
				Identity: iampolicy.MustParseMember(legacy), Service: bigquery, Complete: true,
				Source: perimeter.Place{Name: perimeter.Internet}, Target: perimeter.Place{Name: "projects/1"},
			})
			testutil.Equal(t, decision.Verdict, want)
		})
	}
}
