package estate

import (
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// moving returns the search with a move as the origin of its findings.
func (s search) moving(old, new *Resource) search {
	s.origin.Moved, s.origin.Addresses = true, new.MovedBy()
	s.origin.From, s.origin.To = s.to.world.Resource(old.ParentName()), s.to.world.Resource(new.ParentName())
	return s
}

// inheritedChanges records what a moved resource gains from its new ancestors, and which
// denials of its former ancestors stop applying to it.
func (s search) inheritedChanges() {
	// Many resources move between the same two parents. The work that they share has a
	// budget of its own, so that no answer depends on which of them came first.
	changed := s.to.arrivals.Get([2]*Resource{s.from.parent, s.to.parent}, func() inheritance {
		above := s.afresh(s.record.Losing)
		above.from, above.to = s.from.inherited(), s.to.inherited()
		leaving := above.leavingRules()
		return inheritance{arriving: above.arrivingGrants(), leaving: leaving, freed: above.freed(leaving)}
	})
	gains := s.grantGains(changed.arriving)
	s.recordGrantGains(gains)
	s.doubtBasicSets(changed.arriving, gains)
	if s.to.own.denied != nil {
		changed.freed = s.freed(changed.leaving)
	}
	s.recordFreed(changed.freed)
}

// An inheritance is what differs between two parents, for any resource that moves from
// the one to the other. Its lists are shared: do not change them.
type inheritance struct {
	arriving []grants.Grant
	leaving  []denials.Rule
	// freed is what the leaving rules free on a resource that has no deny rules of its own.
	freed []denials.Gain
}

// via returns what is known of the origin of a grant or a rule that is inherited.
func (s *side) via(ancestor *Resource, own *gcpcanon.Origin) *gcpcanon.Origin {
	origin := &gcpcanon.Origin{Via: s.world.Resource(ancestor.Name)}
	if own != nil {
		origin.DenyPolicy = own.DenyPolicy
	}
	return origin
}

// arrivingGrants returns the grants of the ancestors after a move, except those that
// plainly give nothing new.
func (s search) arrivingGrants() []grants.Grant {
	var arriving []grants.Grant
	for ancestor := range s.to.Lineage(s.to.parent) {
		if s.from.isAtOrAbove(ancestor.Name, s.from.parent) {
			continue
		}
		origin := s.to.via(ancestor, nil)
		unreported := s.to.unreported.Get(ancestor, func() []grants.Grant { return s.afresh(s.record.Losing).unreportedGrants(ancestor) })
		for _, grant := range unreported {
			grant.Origin = origin
			arriving = append(arriving, grant)
		}
	}
	isUnchanged := func(grant grants.Grant) bool {
		return !world.Changed(s.from.roles, s.to.roles, grants.DefinedRole(grant.Role))
	}
	return grantsWithout(arriving, filtered(s.from.grantsThatMayCover(membersOf(arriving)...), isUnchanged))
}

// leavingRules returns the deny rules of the ancestors before a move, except those that
// the ancestors after it repeat.
func (s search) leavingRules() []denials.Rule {
	var leaving []denials.Rule
	for ancestor := range s.from.Lineage(s.from.parent) {
		// If the resource keeps this ancestor, a denial that ends on the ancestor
		// is reported there, and not again here.
		if s.to.isAtOrAbove(ancestor.Name, s.to.parent) {
			continue
		}
		for _, rule := range s.from.readAncestor(ancestor).rules() {
			rule.Origin = s.to.via(ancestor, rule.Origin)
			leaving = append(leaving, rule)
		}
	}
	return denials.Without(leaving, s.to.rulesOverlapping(leaving))
}

// unreportedGrants returns the grants of an ancestor that could be a gain for a
// resource which moves below it. It leaves out those that are already reported
// in full as gains on the ancestor itself.
func (s search) unreportedGrants(ancestor *Resource) []grants.Grant {
	there := s.at(ancestor.Name)
	added := grantsWithout(there.to.own.grants, there.from.own.grants)
	// What a member already had on the ancestor is left out of the report there, and
	// can still be new to the resource.
	shown, whole := byHolding(there.grantGains(added)), byHolding(there.gainsBeyond(nil, added))
	isSame := func(a, b grants.Gain) bool { return a.Held == b.Held && a.Permissions.Equal(b.Permissions) }
	reported := filtered(added, func(grant grants.Grant) bool {
		key := holding{grant.Member, grant.Role}
		return shown[key] != nil && slices.EqualFunc(shown[key], whole[key], isSame)
	})
	return grantsWithout(there.to.own.grants, reported)
}

// byHolding returns the gains that have examples, by member and role.
func byHolding(gains []grants.Gain) map[holding][]grants.Gain {
	sure := map[holding][]grants.Gain{}
	for _, gain := range gains {
		if len(gain.Examples) > 0 {
			key := holding{gain.Member, gain.Role}
			sure[key] = append(sure[key], gain)
		}
	}
	return sure
}

// doubtMove records what a move could change beyond the policies of the ancestors. The
// search must lead from the old side to the new.
func (s search) doubtMove(old, new *Resource) {
	if !old.Placed || !new.Placed {
		s.origin.Addresses = new.MovedBy()
		s.doubt(grants.Source{}, notShown("it is not known on both sides where the resource stands, so it may have moved"))
		return
	}
	s = s.moving(old, new)
	doubt := func(code gcpcanon.DoubtCode, detail string) {
		s.doubt(grants.Source{}, proof.Obstacle{Code: code, Detail: detail})
	}
	if s.from.isUnderTagCondition() || s.to.isUnderTagCondition() {
		doubt(gcpcanon.DoubtMove, "a condition that applies here tests tags, which are inherited, so the move may switch it")
	}
	left, joined := s.from.ancestorsWithout(s.to), s.to.ancestorsWithout(s.from)
	for _, ancestor := range slices.Concat(left, joined) {
		name := naming.Short(ancestor.Name)
		if use := s.to.moveRisks().folderUses[name]; use != "" {
			doubt(gcpcanon.DoubtMove, "the move changes what is in "+name+", and "+use)
		}
		for _, gap := range ancestor.Gaps() {
			s.doubt(grants.Source{}, gap.after("on "+name))
		}
		// Both sides read with the same settings, so either can read an old ancestor.
		if len(s.to.readAncestor(ancestor).skipped) > 0 {
			s.doubt(grants.Source{}, unknownFields.after("on "+name))
		}
	}
	isOnlyInPlan := func(r *Resource) bool { return s.to.base != nil && s.to.bottom().Find(r.Name) == nil }
	if !s.to.Whole || isOnlyInPlan(new) || slices.ContainsFunc(slices.Concat(left, joined), isOnlyInPlan) {
		doubt(gcpcanon.DoubtNotShown, "not all is shown that the old and new ancestors grant, deny and constrain")
		return
	}
	for _, ancestor := range joined {
		if !s.to.holdsPoliciesAt(ancestor) {
			s.record.Possible(s.about(grants.Source{}), proof.Obstacle{
				Code: gcpcanon.DoubtNotShown, Detail: "the new export does not hold the policy of " + naming.Short(ancestor.Name),
			})
		}
	}
}

// unknownFields is the gap of an ancestor that has parts which are not evaluated.
var unknownFields = Gap{Obstacle: proof.Obstacle{Code: gcpcanon.DoubtUnknownField, Detail: "a document has a field that this library does not know"}}

// ancestorsWithout returns the ancestors that the resource lacks on the other side.
func (st standing) ancestorsWithout(other standing) []*Resource {
	return slices.DeleteFunc(slices.Collect(st.Lineage(st.parent)), func(ancestor *Resource) bool {
		return other.isAtOrAbove(ancestor.Name, other.parent)
	})
}

// moveRisks holds what depends on where a resource stands, besides inheritance.
type moveRisks struct {
	// testsTags holds the resources with a condition on tags, and aboveTags their ancestors.
	testsTags, aboveTags map[*Resource]bool
	// folderUses says, for a folder or an organization, what else refers to all that is in it.
	folderUses map[string]string
}

func (s *side) findMoveRisks() moveRisks {
	risks := moveRisks{testsTags: map[*Resource]bool{}, aboveTags: map[*Resource]bool{}, folderUses: map[string]string{}}
	for _, kind := range []useKind{usesCondition, usesDenyCondition} {
		for expression, users := range s.users(kind) {
			if !condition.MayTestTags(expression) {
				continue
			}
			for _, r := range users {
				risks.testsTags[r] = true
				for ancestor := range s.Lineage(r.Parent) {
					risks.aboveTags[ancestor] = true
				}
			}
		}
	}
	const accountSet = "a policy names all the service accounts in it"
	for container := range s.users(usesAccountSet) {
		risks.folderUses[container] = accountSet
	}
	mentions := s.perimeterMentions()
	for _, name := range slices.Sorted(maps.Keys(mentions)) {
		for _, identity := range mentions[name].Identities {
			risks.folderUses[principal.AccountSetOf(identity)] = accountSet
		}
		for _, place := range mentions[name].Places {
			if naming.ProjectOf(place) == "" {
				risks.folderUses[place] = "the perimeter " + name + " names it"
			}
		}
	}
	return risks
}

// isUnderTagCondition reports whether a condition on tags applies to the resource or to
// anything below it.
func (st standing) isUnderTagCondition() bool {
	risks := st.moveRisks()
	return risks.aboveTags[st.resource] ||
		slices.ContainsFunc(slices.Collect(st.Lineage(st.resource)), func(at *Resource) bool { return risks.testsTags[at] })
}
