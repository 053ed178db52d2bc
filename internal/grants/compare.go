package grants

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Side is the grants of one side of a change, with what its roles contain.
type Side struct {
	*Index
	// Roles may be nil, and roles are then compared by their names.
	Roles *world.Roles
}

// A Gain says that a member gains a role, or may.
type Gain struct {
	Member gcpcanon.Principal
	Role   gcpcanon.Role
	// Sources says where the grants stand that the old side lacks. If it lacks none, as when
	// the role changes, it has them all.
	Sources []Source
	// Answer has the requests for which the member gains, or a doubt, or both.
	condition.Answer
	// Permissions is what the member gains through a role that the new side knows. If the
	// member already held some of the permissions under one condition and some under
	// another, there is a Gain for each such part of the role.
	Permissions gcpcanon.Permissions
	// Held and Holds state when the member had that on the old side, and when it has it on the new.
	Held, Holds *condition.Formula
}

// Delta returns what is gained, without its condition and its place.
func (g *Gain) Delta() gcpcanon.Delta {
	return gcpcanon.Delta{Cause: gcpcanon.CauseGrant, Who: g.Member, Role: g.Role, Permissions: g.Permissions, Path: g.Sources[0].Path}
}

// Gains returns what new gives and old does not, sorted by role and member. An
// empty result proves that nobody gains, whoever is in each group. To find
// losses, swap the sides.
func Gains(old, new Side) []Gain {
	s := search{old: old, new: new, prover: new.prover}
	var gains []Gain
	for i := range new.holdings {
		after := &new.holdings[i]
		if after.role() != s.role || i == 0 {
			s.turnTo(after.role())
		}
		before := s.oldHolders.find(after.member())
		if !s.isChanged && before != nil && slices.EqualFunc(before.terms, after.terms, applyAlike) {
			continue
		}
		gain, isPossible := s.gainByName(before, after)
		if !isPossible {
			continue
		}
		// If one member gains, so do most.
		gains = s.appendParts(slices.Grow(gains, len(new.holdings)-i), gain)
	}
	return gains
}

func applyAlike(a, b term) bool { return a.applies == b.applies }

// A search finds the gains of one direction.
type search struct {
	old, new Side
	prover   *condition.Prover
	// oldRoles lists the known roles of the old side under the world.Key of each holder.
	oldRoles map[string][]gcpcanon.Role

	// These are about the role and the member whose turn it is.
	role       gcpcanon.Role
	isChanged  bool
	oldHolders holders
	member     world.Member
}

func (s *search) turnTo(role gcpcanon.Role) {
	s.role, s.oldHolders = role, s.old.holdersOf(role)
	s.isChanged = world.Changed(s.old.Roles, s.new.Roles, DefinedRole(role))
}

// gainByName returns what a holding gives beyond the old side's grants of the same role.
func (s *search) gainByName(before, after *holding) (gain Gain, isPossible bool) {
	s.member = world.Parse(after.member())
	gain = Gain{Member: s.member.Name, Role: s.role, Held: s.heldByName(&s.member, s.role, s.isChanged), Holds: s.new.applies(after)}
	gain.Answer = s.prover.Gain(gain.Held, gain.Holds)
	if gain.Never() {
		return Gain{}, false
	}
	gain.Sources = addedSources(before, after)
	return gain, true
}

// appendParts appends what of a gain the member did not hold through other roles.
func (s *search) appendParts(gains []Gain, gain Gain) []Gain {
	if !s.new.Roles.Of(s.role).Known {
		return append(gains, gain)
	}
	groups, heldWhen := s.rolesByCondition(&s.member)
	for _, part := range s.new.Roles.Divide(s.role, s.old.Roles, groups) {
		ways := []*condition.Formula{gain.Held}
		for _, position := range part.In {
			ways = append(ways, heldWhen[position])
		}
		share := gain
		share.Permissions, share.Held = part.Permissions, s.prover.Any(ways...)
		share.Answer = s.prover.Gain(share.Held, share.Holds)
		if !share.Never() {
			gains = append(gains, share)
		}
	}
	return gains
}

// heldByName states that the member held all of the role on the old side, because it held
// a role of that name.
func (s *search) heldByName(member *world.Member, role gcpcanon.Role, isChanged bool) *condition.Formula {
	held := s.old.Holds(member, role)
	unless := func(phrase string) *condition.Formula {
		return s.prover.All(held, s.prover.Unknown(gcpcanon.DoubtUnknownRole, phrase, string(role)))
	}
	switch defined := DefinedRole(role); {
	case !isChanged:
		return held
	case defined != role && world.MayGrow(s.old.Roles, s.new.Roles, defined):
		// An authorized view or routine cannot be shown to have had the new permissions through
		// another role, so a role that may have grown is a doubt.
		return unless("what the role lets an authorized resource do, since its permissions may have changed")
	case defined != role:
		return held
	case s.old.Roles.Of(role).Known && s.new.Roles.Of(role).Known:
		// The comparison by permissions gives credit for those that the role had.
		return s.prover.Any()
	}
	return unless("what the role contains, which is not known for both sides and may have changed")
}

func addedSources(old, new *holding) []Source {
	added := new.terms
	if old != nil && len(new.terms) > 1 {
		isOld := map[*condition.Formula]bool{}
		for _, t := range old.terms {
			isOld[t.applies] = true
		}
		added = slices.DeleteFunc(slices.Clone(added), func(t term) bool { return isOld[t.applies] })
	}
	if len(added) == 0 {
		added = new.terms
	}
	sources := make([]Source, len(added))
	for i, t := range added {
		sources[i] = t.Source
	}
	return sources
}

// rolesByCondition groups the known roles of the old side by when the member held them. The
// first group has those that it always held, and may be empty.
func (s *search) rolesByCondition(member *world.Member) (groups [][]gcpcanon.Role, heldWhen []*condition.Formula) {
	if s.oldRoles == nil {
		s.oldRoles = s.old.knownRolesByHolder()
	}
	var roles []gcpcanon.Role
	for _, key := range world.HolderKeys(member.Name) {
		roles = append(roles, s.oldRoles[key]...)
	}
	slices.Sort(roles)
	groups, heldWhen = [][]gcpcanon.Role{nil}, []*condition.Formula{s.prover.All()}
	for _, role := range slices.Compact(roles) {
		when := s.old.Holds(member, role)
		position := slices.Index(heldWhen, when)
		if position < 0 {
			position = len(groups)
			groups, heldWhen = append(groups, nil), append(heldWhen, when)
		}
		groups[position] = append(groups[position], role)
	}
	return groups, heldWhen
}

func (s Side) knownRolesByHolder() map[string][]gcpcanon.Role {
	byHolder := map[string][]gcpcanon.Role{}
	for i := range s.holdings {
		held := &s.holdings[i]
		if s.Roles.Of(held.role()).Known {
			key := world.Key(held.member())
			byHolder[key] = append(byHolder[key], held.role())
		}
	}
	return byHolder
}
