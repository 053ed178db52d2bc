package estate

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// ownDenials records who is freed by the deny rules that end on the resource.
//
// It does not ask whether anything grants the permission. Whoever is freed could be in
// any group that holds it, and a plan does not show most grants at all.
func (s search) ownDenials() {
	// A deleted resource needs no protection, so the end of its deny rules frees
	// nobody. The resource had an allow policy, and the other side holds every
	// allow policy, so its absence there shows that it was really deleted.
	if s.from.own.denied == nil || s.to.resource == nil && s.to.Whole && s.from.resource.Policy != "" {
		return
	}
	s.recordFreed(s.freed(denials.Without(s.from.own.rules(), s.to.own.rules())))
}

// freed returns what some rules of the side s.from deny on the resource, and the side s.to does not.
func (s search) freed(rules []denials.Rule) []denials.Gain {
	if len(rules) == 0 {
		return nil
	}
	remaining := s.to.rulesOverlapping(rules)
	if !s.record.Losing {
		rules = exceptingDeleted(rules, remaining)
	}
	return denials.Gains(s.prover, &s.record.Budget, rules, remaining)
}

// exceptingDeleted returns the old rules with each exception also under the name that the
// new rules show it to have since it was deleted.
func exceptingDeleted(old, new []denials.Rule) []denials.Rule {
	deletedAs := map[string][]string{}
	for _, rule := range new {
		for _, exception := range rule.ExceptionPrincipals {
			if former := principal.BeforeDeletion(exception); former != "" {
				deletedAs[former] = append(deletedAs[former], exception)
			}
		}
	}
	rules := slices.Clone(old)
	for i, rule := range old {
		for _, exception := range rule.ExceptionPrincipals {
			rules[i].ExceptionPrincipals = append(slices.Clip(rules[i].ExceptionPrincipals), deletedAs[exception]...)
		}
	}
	return rules
}

func (s search) recordFreed(gains []denials.Gain) {
	for _, gain := range gains {
		answer := s.to.unlessHidden(Denials, gain.Answer)
		for d := range gain.Deltas() {
			answer.Record(s.record, s.placed(d, gain.Source))
		}
	}
}
