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
	prover := condition.NewProver(&record.Budget)
	proof.BothWays(&record, p.holders(&record, changed, s), new.holders(&record, changed, s), func(old, new roleHolders) {
		for _, role := range slices.Sorted(maps.Keys(new)) {
			for _, member := range slices.Sorted(maps.Keys(new[role])) {
				findGain(&record, prover, role, member, old[role], new[role][member])
			}
		}
	})
	return record.Access()
}

func bindingPath(binding *doc.Node) string {
	return doc.Entry("bindings", bindingLabel(schema.Match{Old: binding}))
}

// roleHolders lists, by role and member, the terms on which a role is held.
type roleHolders map[Role]map[string][]condition.Term

// holders returns who holds the changed roles. A hidden condition is a doubt,
// and guards a grant of the role that it was put on.
func (p Policy) holders(record *proof.Record, changed map[Role]bool, s *option.Settings) roleHolders {
	holders := roleHolders{}
	for _, binding := range doc.Pointers(model.Canonical(&p.root, s).Items("bindings")) {
		role, term := roleOf(binding), condition.Term{Expression: binding.Str("condition", "expression")}
		isChanged := changed[role]
		if isUncertain(binding) || binding.Get("condition") != nil && term.Expression == "" {
			identity := binding.Without("members")
			term.Guard = "the binding " + string(identity.JSON())
		}
		if role.hidesCondition() {
			record.Doubt(bindingPath(binding), "the condition is hidden; read the policy again with requestedPolicyVersion 3")
			term.Guard, role = "the hidden condition of "+string(role), role.base()
		}
		if !isChanged && !changed[role] {
			continue
		}
		if holders[role] == nil {
			holders[role] = map[string][]condition.Term{}
		}
		for _, member := range binding.Items("members") {
			holders[role][member.Text] = append(holders[role][member.Text], term)
		}
	}
	return holders
}

func findGain(record *proof.Record, prover *condition.Prover, role Role, member string, old map[string][]condition.Term, new []condition.Term) {
	if slices.Equal(old[member], new) {
		return
	}
	record.Begin()
	answer := condition.Answer{Doubt: proof.OverBudget}
	everyone, signedIn := old[string(TypeAllUsers)], old[string(TypeAllAuthenticatedUsers)]
	if record.Spend(len(new) + len(old[member]) + len(everyone) + len(signedIn)) {
		held := slices.Concat(old[member], everyone, throughSignIn(member, signedIn))
		isHeld := make(map[condition.Term]bool, len(held))
		for _, term := range held {
			isHeld[term] = true
		}
		answer = prover.Gain(held, slices.DeleteFunc(slices.Clone(new), func(term condition.Term) bool { return isHeld[term] }))
	}
	who, what := proof.Plain(member), proof.Plain(string(role))
	switch {
	case answer.Doubt != "":
		record.Possible(doc.Entry("bindings", doc.Quote(string(role))), who, what, answer.Doubt)
	case answer.Found:
		request := map[string]string{"member": member, "role": string(role)}
		maps.Copy(request, answer.Request)
		if answer.When != "" {
			what += " when " + answer.When
		}
		record.Witness(who, what, request)
	}
}

// throughSignIn returns the terms of allAuthenticatedUsers as they apply to
// member. That covers Google accounts, and no federated identity.
func throughSignIn(member string, terms []condition.Term) []condition.Term {
	parts := principal.Split(member)
	switch typ := MemberType(parts.Type); {
	case typ == TypeAllUsers || typ == TypeAllAuthenticatedUsers || strings.HasPrefix(parts.ID, "//iam.googleapis.com/"):
		return nil
	case parts.IsEmail() && typ != TypeGroup:
		return terms
	}
	guarded := slices.Clone(terms)
	for i := range guarded {
		guarded[i].Guard += "whether allAuthenticatedUsers covers " + member
	}
	return guarded
}
