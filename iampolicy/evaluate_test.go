package iampolicy_test

import (
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestEvaluateReadsEveryAttribute(t *testing.T) {
	for expression, r := range map[string]iampolicy.Request{
		`request.time.getHours("Asia/Tokyo") == 9`:         {Time: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)},
		`request.host == "a"`:                              {Host: "a"},
		`request.path == "a"`:                              {Path: "a"},
		`!("a" in request.auth.access_levels)`:             {AccessLevels: []string{}},
		`resource.name == "a"`:                             {ResourceName: "a"},
		`resource.type == "a"`:                             {ResourceType: "a"},
		`resource.service == "a"`:                          {ResourceService: "a"},
		`resource.matchTag("a", "b")`:                      {Tags: map[string]string{"a": "b"}},
		`resource.matchTagId("a", "b")`:                    {TagIDs: map[string]string{"a": "b"}},
		`destination.ip == "a"`:                            {DestinationIP: "a"},
		`destination.port == 22`:                           {DestinationPort: 22},
		`principal.type == "a"`:                            {PrincipalType: "a"},
		`principal.subject == "a"`:                         {PrincipalSubject: "a"},
		`!compute.isForwardingRuleCreationOperation()`:     {CreatesForwardingRule: new(false)},
		`compute.matchLoadBalancingSchemes(["a"])`:         {LoadBalancingScheme: "a"},
		`api.getAttribute("a", ["c"]).hasOnly(["a", "b"])`: {API: map[string]any{"a": []string{"b"}}},
		`api.getAttribute("a", true)`:                      {API: map[string]any{"a": nil}},
	} {
		t.Run(expression, func(t *testing.T) {
			p := iampolicy.Policy{}.Grant("r", iampolicy.Condition{Title: "t", Expression: expression}, ana)
			r.Member, r.Role = ana, "r"
			testutil.Equal(t, p.Evaluate(r).Verdict, gcpcanon.Yes)
			testutil.Equal(t, p.Evaluate(iampolicy.Request{Member: ana, Role: "r"}).Verdict, gcpcanon.Depends)
		})
	}
}

func TestEvaluateDependsOnWhatItCannotSee(t *testing.T) {
	plain := iampolicy.Policy{}.Grant("r", always, ana)
	asked := iampolicy.Request{Member: ana, Role: "r", Complete: true}
	for name, decision := range map[string]gcpcanon.Decision{
		"no request":       plain.Evaluate(iampolicy.Request{}),
		"no role":          plain.Evaluate(iampolicy.Request{Member: ana}),
		"a zero group":     plain.Evaluate(iampolicy.Request{Member: ana, Role: "r", Groups: make([]iampolicy.Member, 1)}),
		"hidden condition": iampolicy.Policy{}.Grant("r_withcond_1", always, ana).Evaluate(asked),
		"binding's field":  parse(`{"bindings":[{"role":"r","members":["user:ana@example.com"],"conditon":{"expression":"false"}}]}`).Evaluate(asked),
		"policy's field":   parse(`{"bindings":[{"role":"r","members":["user:ana@example.com"]}],"future":1}`).Evaluate(asked),
		"no expression":    iampolicy.Policy{}.Grant("r", iampolicy.Condition{Title: "t"}, ana).Evaluate(asked),
	} {
		if decision.Verdict != gcpcanon.Depends || len(decision.DependsOn) == 0 {
			t.Errorf("%s: got %s", name, decision)
		}
	}
}

func TestASetOfServiceAccountsMayHoldAnAccountButNoUser(t *testing.T) {
	accounts := iampolicy.MustParseMember("principalSet://cloudresourcemanager.googleapis.com/projects/1/type/ServiceAccount")
	robot := iampolicy.MustParseMember("serviceAccount:robot@app.iam.gserviceaccount.com")
	p := iampolicy.Policy{}.Grant("r", always, accounts)
	testutil.Equal(t, p.Evaluate(iampolicy.Request{Member: robot, Role: "r"}).Verdict, gcpcanon.Depends)
	testutil.Equal(t, p.Evaluate(iampolicy.Request{Member: ana, Role: "r"}).Verdict, gcpcanon.No)
}
