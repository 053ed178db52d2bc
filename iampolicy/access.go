package iampolicy

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// CompareAccess says who gains or loses a role, and when, if new replaces p.
// Same and Narrower are proofs that hold whatever roles contain and whoever is
// in a group. docs/access.md says what is decided and what is out of sight.
func (p Policy) CompareAccess(new Policy, opts ...gcpcanon.Option) gcpcanon.Access {
	s := option.Apply(opts)
	s.IgnoreDescriptions = true
	var record proof.Record
	a, b := contrast(p, new, s)
	restA, restB := a.Without("bindings"), b.Without("bindings")
	record.DoubtUnknowns(model.Type, "", &restA, &restB)

	changed := map[Role]bool{}
	for _, binding := range bindingsType.Unshared(a.Get("bindings"), b.Get("bindings")) {
		changed[roleOf(binding)] = true
		if bindingType.HasUnknown(binding) {
			record.Doubt(bindingPath(binding), proof.UnknownField)
		}
	}
	if len(changed) == 0 {
		return record.Access()
	}
	s.KeepExpressions = true
	c := accessComparer{&record, condition.NewProver(&record.Budget)}
	proof.BothWays(&record, c.holders(p, changed, s), c.holders(new, changed, s), func(old, new map[Role]holders) {
		for _, role := range slices.Sorted(maps.Keys(new)) {
			c.findGains(role, old[role], new[role])
		}
	})
	return record.Access()
}

func bindingPath(binding *doc.Node) string {
	return doc.Entry("bindings", bindingLabel(schema.Match{Old: binding}))
}

type accessComparer struct {
	*proof.Record
	prover *condition.Prover
}

// holders lists, for each member, the terms on which they hold one role.
type holders map[string][]*condition.Term

// holders returns who holds the changed roles. A hidden condition is a doubt,
// and guards a grant of the role that it was put on.
func (c accessComparer) holders(p Policy, changed map[Role]bool, s *option.Settings) map[Role]holders {
	byRole := map[Role]holders{}
	for _, binding := range doc.Pointers(model.Canonical(&p.root, s).Items("bindings")) {
		role, expression := roleOf(binding), binding.Str("condition", "expression")
		term := c.prover.Term(expression)
		if isUncertain(binding) || binding.Get("condition") != nil && expression == "" {
			identity := binding.Without("members")
			term = c.prover.Guarded(term, "the binding "+string(identity.JSON()))
		}
		if role.hidesCondition() {
			c.Doubt(bindingPath(binding), "the condition is hidden; read the policy again with requestedPolicyVersion 3")
			term = c.prover.Guarded(term, "the hidden condition of "+string(role))
		}
		if !changed[role] && !changed[role.base()] {
			continue
		}
		held := byRole[role.base()]
		if held == nil {
			held = holders{}
			byRole[role.base()] = held
		}
		for _, member := range binding.Items("members") {
			held[member.Text] = append(held[member.Text], term)
		}
	}
	return byRole
}

func (c accessComparer) findGains(role Role, old, new holders) {
	path, what := doc.Entry("bindings", doc.Quote(string(role))), proof.Plain(string(role))
	everyone, signedIn := old[string(TypeAllUsers)], old[string(TypeAllAuthenticatedUsers)]
	for _, member := range slices.Sorted(maps.Keys(new)) {
		if slices.Equal(old[member], new[member]) {
			continue
		}
		c.Begin()
		answer := condition.Answer{Doubt: proof.OverBudget}
		if c.Spend(termCost * (len(new[member]) + len(old[member]) + len(everyone) + len(signedIn))) {
			answer = c.prover.Gain(slices.Concat(old[member], everyone, c.throughSignIn(member, signedIn)), new[member])
		}
		if answer.Doubt != "" {
			c.Possible(path, proof.Plain(member), what, answer.Doubt)
		} else if answer.Found {
			request := map[string]string{"member": member, "role": string(role)}
			maps.Copy(request, answer.Request)
			c.Witness(proof.Plain(member), what+answer.When, request)
		}
	}
}

// termCost is the price of putting one term to the prover, in steps of the budget.
const termCost = 10

// throughSignIn returns the terms of allAuthenticatedUsers as they apply to
// member. That covers Google accounts, and no federated identity.
func (c accessComparer) throughSignIn(member string, terms []*condition.Term) []*condition.Term {
	parts := principal.Split(member)
	switch typ := MemberType(parts.Type); {
	case typ == TypeAllUsers || typ == TypeAllAuthenticatedUsers || strings.HasPrefix(parts.ID, "//iam.googleapis.com/"):
		return nil
	case parts.IsEmail() && typ != TypeGroup:
		return terms
	}
	guarded := make([]*condition.Term, len(terms))
	for i, term := range terms {
		guarded[i] = c.prover.Guarded(term, "whether allAuthenticatedUsers covers the member")
	}
	return guarded
}
