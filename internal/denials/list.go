package denials

import (
	"slices"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A List is deny rules that have been prepared for many questions, as those of an
// organization must be for every change below it. It is safe for concurrent use.
type List struct {
	// Rules is shared: do not change it.
	Rules []Rule
	// set is made on first use, since most lists of an organization are never asked anything.
	set func() *ruleSet
	// atStake and stakes remember, for the permissions of a role, which of them the rules name.
	atStake world.Cache[gcpcanon.Permissions, []gcpcanon.Permission]
	stakes  world.Cache[gcpcanon.Permissions, []stake]
	parts   world.Cache[partsKey, []Part]
}

// NewList prepares the rules, which it keeps and does not change.
func NewList(rules []Rule) *List {
	return &List{Rules: rules, set: sync.OnceValue(func() *ruleSet { return newRuleSet(rules, asWritten) })}
}

// Overlapping returns, in order, the rules that may deny a permission which one of the others
// does. No other rule can make up for one of those.
func (l *List) Overlapping(others []Rule) []Rule {
	var positions []int
	for _, other := range others {
		for _, text := range other.Permissions {
			positions = l.set().appendOverlapping(positions, naming.ParsePermission(text))
		}
	}
	slices.Sort(positions)
	var rules []Rule
	for _, i := range slices.Compact(positions) {
		rules = append(rules, l.Rules[i])
	}
	return rules
}

func (s *ruleSet) appendOverlapping(positions []int, entry naming.Permission) []int {
	if !entry.IsGroup() {
		for _, pattern := range entry.Patterns() {
			positions = append(positions, s.byPermission[pattern]...)
		}
		return positions
	}
	meet := func(a, b string) bool { return a == b || a == naming.Wildcard || b == naming.Wildcard }
	for _, own := range s.byHost[entry.Host] {
		if meet(own.Resource, entry.Resource) && meet(own.Verb, entry.Verb) {
			positions = append(positions, s.byPermission[own]...)
		}
	}
	return positions
}

// A Part is some permissions that the same rules deny to a member.
type Part struct {
	Permissions gcpcanon.Permissions
	// Surely has the rules that deny them whoever is in a group, which a proof may rely on.
	// Plainly has the further rules that deny them to someone who is in no other set than the
	// member's name shows. A witness is about such a person, so it must avoid those too.
	Surely, Plainly []*Rule
}

// A hold says whether a rule denies something: not at all, only to someone who is in no
// further group, or whoever is in each group.
type hold uint8

const (
	holdsNot hold = iota
	holdsPlainly
	holdsSurely
)

// A stake is a permission, with each rule that is about it.
type stake struct {
	permission gcpcanon.Permission
	rules      []int
	holds      []hold
}

type partsKey struct {
	permissions gcpcanon.Permissions
	holds       string // This has a byte for how each rule holds the member.
}

// Divide sorts some of the permissions of a role by which rules deny them to a member. It
// leaves out those that a rule surely and always denies. The parts are shared: do not change them.
func (l *List) Divide(spellings *Spellings, member gcpcanon.Principal, permissions, ofRole gcpcanon.Permissions) []Part {
	stakes := l.stakes.Get(ofRole, func() []stake { return l.stakesIn(l.AtStake(spellings, ofRole)) })
	if len(stakes) == 0 {
		return []Part{{Permissions: permissions}}
	}
	holds := l.holdsOn(member)
	return l.parts.Get(partsKey{permissions, string(holds)}, func() []Part { return l.divide(permissions, stakes, holds) })
}

// Spellings finds the permissions of a role by what deny rules call them. A role can have
// thousands and each project its own rules, so all lists share one. It is safe for concurrent
// use, and the zero Spellings is ready.
type Spellings struct {
	byEntry world.Cache[gcpcanon.Permissions, entryIndex]
}

// An entryIndex has some permissions under the service and the verb of each entry that may fit them.
type entryIndex map[serviceAndVerb][]gcpcanon.Permission

type serviceAndVerb struct{ host, verb string }

func (s *Spellings) indexOf(permissions gcpcanon.Permissions) entryIndex {
	return s.byEntry.Get(permissions, func() entryIndex {
		index := entryIndex{}
		for permission := range permissions.All() {
			p := naming.PermissionOf(string(permission))
			for _, key := range []serviceAndVerb{{p.Host, p.Verb}, {p.Host, naming.Wildcard}} {
				index[key] = append(index[key], permission)
			}
		}
		return index
	})
}

// AtStake returns, sorted, those of some permissions that an entry of a rule fits. The list is
// shared: do not change it.
func (l *List) AtStake(spellings *Spellings, permissions gcpcanon.Permissions) []gcpcanon.Permission {
	return l.atStake.Get(permissions, func() []gcpcanon.Permission {
		index := spellings.indexOf(permissions)
		isKey := map[serviceAndVerb]bool{}
		for entry := range l.set().byPermission {
			isKey[serviceAndVerb{entry.Host, entry.Verb}] = true
		}
		var candidates []gcpcanon.Permission
		for key := range isKey {
			candidates = append(candidates, index[key]...)
		}
		slices.Sort(candidates)
		return slices.DeleteFunc(slices.Compact(candidates), func(permission gcpcanon.Permission) bool { return !l.IsAbout(permission) })
	})
}

func (l *List) stakesIn(permissions []gcpcanon.Permission) []stake {
	prover := condition.NewProver(new(proof.Budget))
	var stakes []stake
	for _, permission := range permissions {
		p := naming.PermissionOf(string(permission))
		s := stake{permission: permission, rules: l.about(p)}
		for _, i := range s.rules {
			switch l.set().rules[i].reaches(prover, p) {
			case prover.All():
				s.holds = append(s.holds, holdsSurely)
			case prover.Any():
				s.holds = append(s.holds, holdsNot)
			default:
				s.holds = append(s.holds, holdsPlainly)
			}
		}
		stakes = append(stakes, s)
	}
	return stakes
}

// holdsOn says, for each rule, whether its principals include a member.
func (l *List) holdsOn(member gcpcanon.Principal) []byte {
	who := subjectOf(Request{Member: member})
	holds := make([]byte, len(l.Rules))
	for _, key := range who.surelyIn {
		for _, i := range l.set().byPrincipal[key] {
			switch rule := l.set().rules[i]; {
			case rule.excepts(identity{keys: who.surelyIn}):
			case who.among(rule.denied) == gcpcanon.Yes && who.among(rule.excepted) == gcpcanon.No:
				holds[i] = byte(holdsSurely)
			default:
				holds[i] = byte(holdsPlainly)
			}
		}
	}
	return holds
}

func (l *List) divide(permissions gcpcanon.Permissions, stakes []stake, holds []byte) []Part {
	// The prover gives equal conditions one formula. So permissions that are denied at the
	// same times share a part, even if different rules deny them.
	type likeness struct{ surely, plainly *condition.Formula }
	prover := condition.NewProver(new(proof.Budget))
	var parts []Part
	var members [][]gcpcanon.Permission
	var denied []gcpcanon.Permission
	positions := map[likeness]int{}
	for _, s := range stakes {
		part := l.partOf(s, holds)
		if part.Surely == nil && part.Plainly == nil || !permissions.Has(s.permission) {
			continue
		}
		denied = append(denied, s.permission)
		like := likeness{AnyApplies(prover, part.Surely), AnyApplies(prover, part.Plainly)}
		if like.surely == prover.All() {
			continue
		}
		position, isKnown := positions[like]
		if !isKnown {
			position = len(parts)
			positions[like] = position
			parts, members = append(parts, part), append(members, nil)
		}
		members[position] = append(members[position], s.permission)
	}
	for i := range parts {
		parts[i].Permissions = gcpcanon.NewPermissions(members[i]...)
	}
	if rest := permissions.Without(gcpcanon.NewPermissions(denied...)); rest.Len() > 0 {
		parts = slices.Insert(parts, 0, Part{Permissions: rest})
	}
	return parts
}

func (l *List) partOf(s stake, holds []byte) (part Part) {
	for i, number := range s.rules {
		switch min(s.holds[i], hold(holds[number])) {
		case holdsSurely:
			part.Surely = append(part.Surely, &l.Rules[number])
		case holdsPlainly:
			part.Plainly = append(part.Plainly, &l.Rules[number])
		}
	}
	return part
}

// AnyApplies states that one of some rules applies.
func AnyApplies(prover *condition.Prover, rules []*Rule) *condition.Formula {
	formulas := make([]*condition.Formula, len(rules))
	for i, rule := range rules {
		formulas[i] = rule.Applies(prover)
	}
	return prover.Any(formulas...)
}
