package estate

import "github.com/gcpcanon/gcpcanon/internal/denials"

// ownDenials records who is freed by the deny rules that end on the resource.
//
// It does not ask whether anything grants the permission. Whoever is freed could be in
// any group that holds it, and a plan does not show most grants at all.
func (s search) ownDenials() {
	// A resource that is gone needs no protection. An export that has allow policies
	// would show the one that this resource had, so here absent does mean gone.
	if s.to.resource == nil && s.to.Whole && s.from.resource.Policy != "" {
		return
	}
	s.recordFreed(denials.Without(s.from.own.rules, s.to.own.rules))
}

// recordFreed records what some rules of the side searched from deny on the resource,
// and the other side does not. The Path of a rule is the origin of what it causes.
func (s search) recordFreed(rules []denials.Rule) {
	remaining := s.to.rules(func(f denials.Finder) []denials.Rule { return f.ForServicesOf(rules) })
	if !s.losing {
		rules = exceptingDeleted(rules, remaining)
	}
	gap := s.to.hiding(Denials)
	byOrigin := map[string][]denials.Gain{}
	for _, gain := range denials.Gains(s.prover, s.budget, rules, remaining) {
		origin := gain.Path
		gain.Path = ""
		gain.Answer = unlessHidden(gain.Answer, gap)
		byOrigin[origin] = append(byOrigin[origin], gain)
	}
	for origin, own := range byOrigin {
		denials.Record(s.record(origin), own)
	}
}
