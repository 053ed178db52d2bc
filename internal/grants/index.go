// Package grants compares and evaluates plain lists of grants. A policy, a
// dataset's access list, the permissions of a role and the policies that a resource
// inherits all come down to such a list.
package grants

import (
	"slices"
	"sort"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Grant gives one member one role, perhaps under a condition.
type Grant struct {
	// Member and Role have the names that package world gives them. A member may also be
	// an authorized resource of a dataset.
	Member gcpcanon.Principal
	Role   gcpcanon.Role
	// Condition is CEL, or "" for none.
	Condition string
	// Unknown is a further requirement that cannot be evaluated, if it is set.
	Unknown Unknown
	Source
}

// A Source says where a grant or a deny rule stands. It plays no part in a comparison.
type Source struct {
	Path string
	// Origin says what is known of its document, and may be nil.
	Origin *gcpcanon.Origin
}

// Authorized stands for what an authorized resource of a dataset may do, which no role
// names. If the resource's entry has a role too, that follows after a colon.
const Authorized = "authorized-access"

// DefinedRole returns the name under which a catalogue lists the role of a grant.
func DefinedRole(role gcpcanon.Role) gcpcanon.Role {
	return gcpcanon.Role(strings.TrimPrefix(string(role), Authorized+":"))
}

// An Unknown is something that a grant needs and that cannot be evaluated. Two
// that are equal are taken to be the same thing.
type Unknown struct {
	Code gcpcanon.DoubtCode
	// Phrase reads well after "it depends on".
	Phrase string
	// Identity tells apart those that have one phrase. It is never shown.
	Identity string
}

// EmptyCondition returns what is unknown of a condition that has no expression.
func EmptyCondition(identity string) Unknown {
	return Unknown{gcpcanon.DoubtUndocumented, "a condition that has no expression", identity}
}

// Holds returns the formula that is true when the requirement is met. The zero Unknown
// requires nothing, so its formula is always true.
func (u Unknown) Holds(prover *condition.Prover) *condition.Formula {
	if u == (Unknown{}) {
		return prover.All()
	}
	return prover.Unknown(u.Code, u.Phrase, u.Identity)
}

// An Index finds the grants of a list by role and member. Most lists are short or come sorted, so
// it sorts them, which takes a fraction of what filling a map would.
type Index struct {
	prover *condition.Prover
	// holdings is sorted by role and member.
	holdings []holding
	// byAlias lists the members of GKE pools under their role and their world.Key.
	byAlias map[roleAndAlias][]gcpcanon.Principal
}

type roleAndAlias struct {
	role  gcpcanon.Role
	alias string
}

// A holding is the grants that name one member for one role.
type holding struct {
	terms []term
	when  *condition.Formula // This states that any of them applies. It is made on first use.
}

// A term is a grant, with the formula that states that it applies.
type term struct {
	*Grant
	applies *condition.Formula
}

func (h *holding) member() gcpcanon.Principal { return h.terms[0].Member }
func (h *holding) role() gcpcanon.Role        { return h.terms[0].Role }

// NewIndex returns an index of the grants, which it keeps and does not change.
// Indexes that are compared must share a prover.
func NewIndex(prover *condition.Prover, grants []Grant) *Index {
	terms := make([]term, len(grants))
	for i := range grants {
		grant := &grants[i]
		terms[i].Grant = grant
		// The members of a binding share one string, so comparing it with the last
		// is quick, where looking it up would read all of a long condition again.
		if i > 0 && grant.Condition == grants[i-1].Condition && grant.Unknown == grants[i-1].Unknown {
			terms[i].applies = terms[i-1].applies
		} else {
			terms[i].applies = prover.All(prover.True(grant.Condition), grant.Unknown.Holds(prover))
		}
	}
	slices.SortStableFunc(terms, compareHolders)
	x := &Index{prover: prover, holdings: make([]holding, 0, len(terms))}
	for len(terms) > 0 {
		alike := 1
		for alike < len(terms) && compareHolders(terms[0], terms[alike]) == 0 {
			alike++
		}
		x.add(terms[:alike])
		terms = terms[alike:]
	}
	return x
}

func compareHolders(a, b term) int {
	if a.Role != b.Role {
		return strings.Compare(string(a.Role), string(b.Role))
	}
	return strings.Compare(string(a.Member), string(b.Member))
}

func (x *Index) add(terms []term) {
	x.holdings = append(x.holdings, holding{terms: terms})
	member := terms[0].Member
	key := roleAndAlias{terms[0].Role, world.Key(member)}
	if key.alias == string(member) {
		return
	}
	if x.byAlias == nil {
		x.byAlias = map[roleAndAlias][]gcpcanon.Principal{}
	}
	x.byAlias[key] = append(x.byAlias[key], member)
}

// holders is the holdings of one role, sorted by member.
type holders []holding

func (x *Index) holdersOf(role gcpcanon.Role) holders {
	all := x.holdings
	// A change is usually about one role.
	if len(all) > 0 && all[0].role() == role && all[len(all)-1].role() == role {
		return all
	}
	first := sort.Search(len(all), func(i int) bool { return all[i].role() >= role })
	all = all[first:]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].role() != role })]
}

// find returns nil if no grant names the member.
func (h holders) find(member gcpcanon.Principal) *holding {
	if len(h) == 0 || member < h[0].member() {
		return nil // This is so for the public, whose names sort first.
	}
	position, isFound := sort.Find(len(h), func(i int) int { return strings.Compare(string(member), string(h[i].member())) })
	if !isFound {
		return nil
	}
	return &h[position]
}

// Names states that a grant which names the member for the role applies.
func (x *Index) Names(member gcpcanon.Principal, role gcpcanon.Role) *condition.Formula {
	return x.applies(x.holdersOf(role).find(member))
}

// applies states that a grant of a holding, which may be nil, applies.
func (x *Index) applies(held *holding) *condition.Formula {
	switch {
	case held == nil:
		return x.prover.Any()
	case len(held.terms) == 1:
		return held.terms[0].applies
	case held.when == nil:
		var ways []*condition.Formula
		for _, t := range held.terms {
			ways = append(ways, t.applies)
		}
		held.when = x.prover.Any(ways...)
	}
	return held.when
}

// Holds states that the member holds the role, by name or through a set that its
// name shows it to be in, such as allUsers or its pool. Groups and domains play no
// part. Combine it with other formulas to ask about denials.
func (x *Index) Holds(member *world.Member, role gcpcanon.Role) *condition.Formula {
	const usualCovers = 4 // So many stay on the stack.
	ways := make([]*condition.Formula, 0, usualCovers)
	for _, c := range x.appendCovers(make([]cover, 0, usualCovers), member, role) {
		ways = append(ways, x.prover.All(c.when, x.applies(c.holding)))
	}
	return x.prover.Any(ways...)
}

// A cover is a holding whose member stands for another, and when it does.
type cover struct {
	*holding
	when *condition.Formula
}

// appendCovers appends the holdings of the role that stand for the member, or may.
func (x *Index) appendCovers(covers []cover, member *world.Member, role gcpcanon.Role) []cover {
	holders := x.holdersOf(role)
	add := func(name gcpcanon.Principal) {
		held := holders.find(name)
		if held == nil || slices.ContainsFunc(covers, func(c cover) bool { return c.holding == held }) {
			return
		}
		holder := *member
		if name != member.Name {
			holder = world.Parse(name)
		}
		switch holder.Holds(member) {
		case gcpcanon.Yes:
			covers = append(covers, cover{held, x.prover.All()})
		case gcpcanon.Depends:
			covers = append(covers, cover{held, x.mayHold(&holder, member)})
		}
	}
	add(member.Name)
	for _, set := range member.Within {
		add(gcpcanon.Principal(set))
	}
	add(gcpcanon.AllUsers)
	add(gcpcanon.AllAuthenticatedUsers)
	const mostSpellings = 4 // Only a made-up document has a pool under more project numbers.
	for _, alias := range member.Aliases {
		spellings := x.byAlias[roleAndAlias{role, alias}]
		for _, name := range spellings[:min(len(spellings), mostSpellings)] {
			add(name)
		}
	}
	return covers
}

// mayHold states that a holder stands for a member, where their names leave that open.
func (x *Index) mayHold(holder, member *world.Member) *condition.Formula {
	switch {
	case holder.Name == gcpcanon.AllAuthenticatedUsers:
		return x.prover.Unknown(gcpcanon.DoubtUndocumented, "whether allAuthenticatedUsers covers the member", "")
	case member.IsSpelledOtherwiseBy(holder):
		return x.prover.Unknown(gcpcanon.DoubtOtherName, "whether both ways of naming a GKE workload mean the same one", string(holder.Name))
	}
	return IsIn(x.prover, holder.Name)
}

// IsIn states that the member of a request is in a set. Grants and deny rules share this fact.
func IsIn(prover *condition.Prover, set gcpcanon.Principal) *condition.Formula {
	return prover.Unknown(gcpcanon.DoubtMembership, "whether the member is in "+usertext.Plain(string(set)), string(set))
}
