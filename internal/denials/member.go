package denials

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/condition"
)

// Naming returns the rules that deny something to the request's member, or may, in the
// order of the list. The request's permission plays no part.
func (x *Index) Naming(r Request) []*Rule {
	who := subjectOf(r)
	var rules []*Rule
	for _, rule := range x.set.rules {
		if x.prover.All(x.isIn(who, rule.denied), x.prover.Not(x.isIn(who, rule.excepted))) != x.prover.Any() {
			rules = append(rules, rule.Rule)
		}
	}
	return rules
}

// Plainly states that the request is denied to someone for whom the member
// stands and who is in no other set. A witness is always about such a person.
func (x *Index) Plainly(r Request) *condition.Formula {
	who := subjectOf(r)
	holds := func(p principalID) bool { return slices.Contains(who.surelyIn, p.key) }
	return x.anyOf(r, func(d Denial) *condition.Formula {
		principals := asWritten.principals
		if slices.ContainsFunc(principals(d.Rule.Principals), holds) && !slices.ContainsFunc(principals(d.Rule.ExceptionPrincipals), holds) {
			return d.Applies
		}
		return x.prover.Any()
	})
}
