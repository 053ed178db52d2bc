package estate

import (
	"cmp"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// ownGrants records what the grants that are new on the resource give.
func (s search) ownGrants() {
	added := grantsWithout(s.to.own.grants, s.from.own.grants)
	// A policy with hidden conditions cannot be written as it stands, so it does not say what
	// will be granted.
	if !s.record.Losing && len(s.to.own.hidden) > 0 && len(added)+len(grantsWithout(s.from.own.grants, s.to.own.grants)) > 0 {
		for _, source := range s.to.own.hidden {
			s.doubt(source, proof.Obstacle{Code: gcpcanon.DoubtHiddenCondition})
		}
	}
	added = append(added, grantsWithout(filtered(s.to.own.grants, s.isToRemade), added)...)
	// With the grants that stay beside them, an example can say that it avoids those.
	gains := s.grantGains(ofSameHoldings(s.to.own.grants, added))
	s.recordGrantGains(gains)
	s.doubtBasicSets(added, gains)
}

// A holding is a member with a role, under whatever condition.
type holding struct {
	member gcpcanon.Principal
	role   gcpcanon.Role
}

// ofSameHoldings returns the grants of a list that have the member and the role of one of some.
func ofSameHoldings(list, some []grants.Grant) []grants.Grant {
	if len(some) == 0 || len(some) == len(list) {
		return some
	}
	isWanted := make(map[holding]bool, len(some))
	for _, grant := range some {
		isWanted[holding{grant.Member, grant.Role}] = true
	}
	return filtered(list, func(grant grants.Grant) bool { return isWanted[holding{grant.Member, grant.Role}] })
}

// grantsWithout returns the grants that are not among the others, wherever they stand.
func grantsWithout(list, others []grants.Grant) []grants.Grant {
	if len(list) == 0 || len(others) == 0 {
		return slices.Clip(list)
	}
	// Neighbours usually have one role and condition, so those are looked up once and numbered.
	// Hashing a long condition for each member would take most of a comparison's time.
	type numbered struct {
		member gcpcanon.Principal
		terms  int
	}
	numbers := map[grants.Grant]int{}
	var lastTerms grants.Grant
	var lastNumber int
	keyOf := func(grant grants.Grant) numbered {
		terms := grants.Grant{Role: grant.Role, Condition: grant.Condition, Unknown: grant.Unknown}
		if terms != lastTerms || len(numbers) == 0 {
			lastTerms, lastNumber = terms, cmp.Or(numbers[terms], len(numbers)+1)
			numbers[terms] = lastNumber
		}
		return numbered{grant.Member, lastNumber}
	}
	isOther := make(map[numbered]bool, len(others))
	for _, other := range others {
		isOther[keyOf(other)] = true
	}
	return filtered(list, func(grant grants.Grant) bool { return !isOther[keyOf(grant)] })
}

func sourceless(grant grants.Grant) grants.Grant {
	grant.Source = grants.Source{}
	return grant
}

// filtered returns the grants for which keep is true. If that is all, it returns the list itself,
// so the result must not be changed.
func filtered(list []grants.Grant, keep func(grants.Grant) bool) []grants.Grant {
	first := slices.IndexFunc(list, func(grant grants.Grant) bool { return !keep(grant) })
	if first < 0 {
		return slices.Clip(list)
	}
	kept := slices.Clip(list[:first])
	for _, grant := range list[first+1:] {
		if keep(grant) {
			kept = append(kept, grant)
		}
	}
	return kept
}

// grantGains returns what some grants of the side s.to allow on the resource, beyond
// everything that the side s.from allows there.
func (s search) grantGains(candidates []grants.Grant) []grants.Gain {
	if s.to.prevention == Prevented {
		candidates = filtered(candidates, func(grant grants.Grant) bool { return !principal.IsPublic(grant.Member) })
	}
	if len(candidates) == 0 {
		return nil
	}
	members := membersOf(candidates)
	held := slices.DeleteFunc(s.from.grantsThatMayCover(members...), s.isToRemade)
	for _, member := range members {
		// The new name of a deleted account lets nobody in. If the account is restored, its
		// plain name comes back and is judged as any new member is.
		former := gcpcanon.Principal(principal.BeforeDeletion(string(member)))
		if former != "" && !s.record.Losing {
			held = append(held, regranted(s.from.grantsThatMayCover(former), former, member)...)
		}
	}
	return s.gainsBeyond(held, candidates)
}

// regranted returns the grants of a list that name one member, as grants to another.
func regranted(list []grants.Grant, from, to gcpcanon.Principal) []grants.Grant {
	own := slices.Clone(filtered(list, func(grant grants.Grant) bool { return grant.Member == from }))
	for i := range own {
		own[i].Member = to
	}
	return own
}

func (s search) gainsBeyond(held, candidates []grants.Grant) []grants.Gain {
	before := grants.Side{Index: grants.NewIndex(s.prover, held), Roles: s.from.roles}
	after := grants.Side{Index: grants.NewIndex(s.prover, candidates), Roles: s.to.roles}
	gains := grants.Gains(before, after)
	if lists := s.to.denyLists(); len(lists) > 0 {
		unblocked := make([]grants.Gain, 0, len(gains))
		for _, gain := range gains {
			unblocked = s.appendUnblocked(unblocked, gain, lists)
		}
		gains = unblocked
	}
	for i := range gains {
		gains[i].Answer = s.from.unlessHidden(Grants, gains[i].Answer)
	}
	return gains
}

// appendUnblocked appends the parts of a gain that no deny rule takes away again. A role
// whose permissions are not known may hold some that cannot be denied, and stays whole.
func (s search) appendUnblocked(gains []grants.Gain, gain grants.Gain, lists []*denials.List) []grants.Gain {
	if gain.Permissions.Len() == 0 {
		return append(gains, gain)
	}
	parts := []denials.Part{{Permissions: gain.Permissions}}
	for _, list := range lists {
		var divided []denials.Part
		for _, part := range parts {
			for _, inner := range list.Divide(&s.to.spellings, gain.Member, part.Permissions, s.to.roles.Of(gain.Role).Permissions) {
				inner.Surely, inner.Plainly = slices.Concat(part.Surely, inner.Surely), slices.Concat(part.Plainly, inner.Plainly)
				divided = append(divided, inner)
			}
		}
		parts = divided
	}
	for _, part := range parts {
		unblocked := gain
		unblocked.Permissions = part.Permissions
		excluded := s.prover.Any(gain.Held, denials.AnyApplies(s.prover, part.Surely))
		possible := s.prover.Gain(excluded, gain.Holds)
		if possible.Never() {
			continue
		}
		unblocked.Answer = s.prover.Gain(s.prover.Any(excluded, denials.AnyApplies(s.prover, part.Plainly)), gain.Holds)
		if unblocked.Never() {
			unblocked.Answer = possible.InDoubt(proof.Obstacle{Code: gcpcanon.DoubtMayBeDenied})
		}
		gains = append(gains, unblocked)
	}
	return gains
}

func (s search) recordGrantGains(gains []grants.Gain) {
	examples := 0
	for i := range gains {
		examples += len(gains[i].Examples)
	}
	s.record.Expect(examples)
	for i := range gains {
		gains[i].Record(s.record, s.placed(gains[i].Delta(), gains[i].Sources...))
	}
}
