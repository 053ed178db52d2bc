package estate

import "github.com/gcpcanon/gcpcanon/internal/denials"

// ownDenials records who is freed by the deny rules that end on the resource.
//
// It does not ask whether anything grants the permission. Whoever is freed could be in
// any group that holds it, and a plan does not show most grants at all.
func (s search) ownDenials() {
	// A deleted resource needs no protection, so the end of its deny rules frees
	// nobody. The resource had an allow policy, and the other side holds every
	// allow policy, so its absence there shows that it was really deleted.
	if s.to.resource == nil && s.to.Whole && s.from.resource.Policy != "" {
		return
	}
	s.recordFreed(denials.Without(s.from.own.rules, s.to.own.rules))
}

// recordFreed records what the given rules deny on the resource and the side
// s.to does not. The rules belong to the side s.from. Each finding is recorded
// with its rule's Path as the origin.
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
