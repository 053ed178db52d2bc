package estate

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
)

// ownGrants records what the grants that are new on the resource give.
func (s search) ownGrants() {
	added := grantsWithout(s.to.own.grants, s.from.own.grants)
	gains := s.grantGains(added)
	s.recordGrantGains(gains)
	s.doubtConvenienceSets(added, gains)
}

// A holding is a member with a role, under whatever condition.
type holding struct{ member, role string }

// grantsWithout returns the grants that are not among the others, wherever they stand.
func grantsWithout(list, others []grants.Grant) []grants.Grant {
	isOther := make(map[grants.Grant]bool, len(others))
	for _, other := range others {
		isOther[pathless(other)] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(grant grants.Grant) bool { return isOther[pathless(grant)] })
}

func pathless(grant grants.Grant) grants.Grant {
	grant.Path = ""
	return grant
}

// grantGains returns what the given grants allow on the resource beyond
// everything that the side s.from allows there. The grants belong to the side
// s.to.
func (s search) grantGains(candidates []grants.Grant) []grants.Gain {
	if len(candidates) == 0 {
		return nil
	}
	held := s.from.grantsThatMayCover(membersOf(candidates))
	if !s.losing {
		held = append(held, s.from.grantsBeforeDeletion(candidates)...)
	}
	return s.gainsBeyond(held, candidates)
}

func (s search) gainsBeyond(held, candidates []grants.Grant) []grants.Gain {
	before := grants.NewIndex(s.prover, held).Knowing(s.from.roles)
	after := grants.NewIndex(s.prover, candidates).Knowing(s.to.roles)
	gains := grants.Gains(before, after)
	if len(gains) == 0 {
		return nil
	}
	members := membersOf(candidates)
	rules := s.to.rules(func(f denials.Finder) []denials.Rule { return f.ForMembers(members) })
	if len(rules) > 0 {
		denied := denials.NewIndex(s.prover, rules)
		var unblocked []grants.Gain
		for _, gain := range gains {
			unblocked = append(unblocked, s.unblocked(gain, denied)...)
		}
		gains = unblocked
	}
	gap := s.from.hiding(Grants)
	for i := range gains {
		gains[i].Answer = unlessHidden(gains[i].Answer, gap)
	}
	return gains
}

// unblocked returns the parts of a gain that no deny rule takes away again. A role
// whose permissions are not known may hold some that cannot be denied, and stays whole.
func (s search) unblocked(gain grants.Gain, denied *denials.Index) []grants.Gain {
	if len(gain.Permissions) == 0 {
		return []grants.Gain{gain}
	}
	// Each permission is tested against the denials in two ways. A proof may rely
	// only on a denial that holds whoever is in a group (surely). A witness is
	// someone in no further group, so it must also avoid the denials from which
	// only a group's exception would free them (plainly).
	type block struct{ surely, plainly *condition.Formula }
	var blocks []block
	blockedBy := map[block][]string{}
	for _, permission := range gain.Permissions {
		request := denials.Request{Member: gain.Member, Permission: permission}
		b := block{denied.Surely(request), denied.Plainly(request)}
		if blockedBy[b] == nil {
			blocks = append(blocks, b)
		}
		blockedBy[b] = append(blockedBy[b], permission)
	}
	var parts []grants.Gain
	for _, b := range blocks {
		if s.prover.Gain(s.prover.Any(gain.Held, b.surely), gain.Holds).Never() {
			continue
		}
		part := gain
		part.Permissions = blockedBy[b]
		part.Answer = s.prover.Gain(s.prover.Any(gain.Held, b.surely, b.plainly), gain.Holds)
		if part.Never() {
			part.Answer = condition.Answer{Doubt: "a deny rule blocks it, unless one of the rule's exceptions applies or Google does not let the permission be denied"}
		}
		parts = append(parts, part)
	}
	return parts
}

// recordGrantGains records each gain under its Path, which is its origin.
func (s search) recordGrantGains(gains []grants.Gain) {
	byOrigin := map[string][]grants.Gain{}
	for _, gain := range gains {
		origin := gain.Path
		gain.Path = ""
		byOrigin[origin] = append(byOrigin[origin], gain)
	}
	for origin, own := range byOrigin {
		grants.Record(s.record(origin), own)
	}
}
