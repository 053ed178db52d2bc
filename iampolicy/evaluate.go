package iampolicy

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// Evaluate says whether the policy gives the request's member its role: yes, no,
// or what that depends on. It sees this policy alone, and no inherited or deny
// policy. A request without a valid member or without a role gives Depends.
func (p Policy) Evaluate(r Request, opts ...gcpcanon.Option) gcpcanon.Decision {
	for _, member := range slices.Concat([]Member{r.Member}, r.Groups) {
		if _, err := ParseMember(member.text); err != nil {
			return gcpcanon.Decision{Verdict: gcpcanon.Depends, Reason: err.Error(), DependsOn: []string{"member"}}
		}
	}
	if r.Role == "" {
		return gcpcanon.Decision{Verdict: gcpcanon.Depends, Reason: "the request names no role", DependsOn: []string{"role"}}
	}
	s := option.Apply(opts)
	request := requestOf(r, s)
	prover := condition.NewProver(&proof.Budget{})
	decision := grants.NewIndex(prover, p.grantsOf(map[Role]bool{r.Role: true}, s, bindingPath)).Evaluate(request)
	if unknown := p.unknownFields(); len(unknown) > 0 {
		decision.Verdict = gcpcanon.Depends
		decision.Reason = "as far as the bindings go, " + decision.Reason
		decision.DependsOn = append(decision.DependsOn, unknown...)
	}
	return decision
}

// requestOf converts a request to the form that package grants takes. Packages
// that import this one reach it through binder.View.
var requestOf = binder.RegisterView(func(r Request, s *option.Settings) grants.Request {
	request := grants.Request{Member: principal.Key(r.Member.text, s), Role: string(r.Role), Attributes: r.attributes()}
	if r.Groups != nil {
		request.Groups = make([]string, len(r.Groups))
		for i, group := range r.Groups {
			request.Groups[i] = principal.Key(group.text, s)
		}
	}
	return request
})
