package estate

import (
	"maps"
	"slices"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/boundary"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A side is an estate as one question reads it. It is safe for concurrent use.
type side struct {
	*Estate
	world *world.World
	roles *world.Roles
	// definitions has the estate's roles under their one name.
	definitions map[gcpcanon.Role]Document
	// ancestors has the contents of each resource that has been read as an ancestor. Many
	// changes share few ancestors, which are then parsed and prepared once.
	ancestors world.Cache[*Resource, *contents]
	// withSkippedParts says of a resource whether its documents have parts that no prover evaluates.
	withSkippedParts world.Cache[*Resource, bool]
	spellings        denials.Spellings
	// arrivals has the inheritance of a move from a parent on the other side to one on this.
	arrivals world.Cache[[2]*Resource, inheritance]
	// unreported has the grants of an ancestor that could be a gain for what moves below it.
	unreported world.Cache[*Resource, []grants.Grant]
	// undenied holds the accounts that a plan makes again. A deny rule that names one goes on
	// meaning the deleted account, even if the plan writes it, since the rule may come first.
	undenied     map[gcpcanon.Principal]bool
	rulesInForce world.Cache[*denials.List, *denials.List]

	// Few comparisons need these.
	moveRisks         func() moveRisks
	basicSetUses      func() map[*Resource][]basicSetUse
	customRoleUses    func() map[gcpcanon.Role][]*Resource
	projectRoles      func() map[gcpcanon.Role]map[world.ProjectForm]gcpcanon.Role
	perimeterMentions func() map[string]boundary.Mentions
}

func newSide(e *Estate, w *world.World) *side {
	s := &side{Estate: e, world: w, definitions: make(map[gcpcanon.Role]Document, len(e.Roles))}
	for _, name := range slices.Sorted(maps.Keys(e.Roles)) {
		s.definitions[w.Role(name)] = e.Roles[name]
	}
	s.moveRisks = sync.OnceValue(s.findMoveRisks)
	s.basicSetUses = sync.OnceValue(s.findBasicSetUses)
	s.customRoleUses = sync.OnceValue(s.findCustomRoleUses)
	s.projectRoles = sync.OnceValue(s.findProjectRoles)
	s.perimeterMentions = sync.OnceValue(s.findPerimeterMentions)
	return s
}

// readAncestor returns the contents of a resource that has others below it.
func (s *side) readAncestor(r *Resource) *contents {
	return s.ancestors.Get(r, func() *contents { return read(s.world, documentsOf(r)...) })
}

// A standing is a resource with all that applies to it on one side.
type standing struct {
	*side
	// resource is nil if this side lacks it. It then stands, with no documents of its
	// own, under the nearest ancestor that both sides have: an export leaves out a
	// resource that has no policy.
	resource, parent *Resource
	own              *contents
	// prevention is the one that applies, whether own or inherited.
	prevention Prevention
}

// standingsOf returns the standings, on two sides, of a resource that at least one has.
// Documents that are written alike on both, as after a move or a change in a role, are read once.
func standingsOf(name string, a, b *side) (onA, onB standing) {
	onA, onB = a.placeOf(name, b), b.placeOf(name, a)
	onA.own = read(a.world, documentsOf(onA.resource)...)
	onB.own = onA.own
	if !isWrittenAlike(onA.resource, onB.resource) || !haveSameOrigins(onA.resource, onB.resource) {
		onB.own = read(b.world, documentsOf(onB.resource)...)
	}
	return onA, onB
}

func haveSameOrigins(a, b *Resource) bool {
	return slices.EqualFunc(a.Documents(), b.Documents(), func(x, y Document) bool { return x.Origin == y.Origin })
}

// placeOf returns a standing without its own contents.
func (s *side) placeOf(name string, other *side) standing {
	r := s.Find(name)
	st := standing{side: s, resource: r}
	if r != nil {
		st.parent, st.prevention = s.current(r.Parent), s.preventionOn(name, r)
		return st
	}
	for ancestor := range other.Lineage(other.Find(name).Parent) {
		st.parent = s.Find(ancestor.Name)
		if st.parent != nil {
			break
		}
	}
	st.prevention = s.preventionOn(name, st.parent)
	return st
}

// inherited returns the standing without the resource's own documents.
func (st standing) inherited() standing {
	st.own, st.prevention = read(st.world), NotPrevented
	return st
}

// layers returns the contents of the resource and then of each ancestor.
func (st standing) layers() []*contents {
	layers := []*contents{st.own}
	for ancestor := range st.Lineage(st.parent) {
		layers = append(layers, st.readAncestor(ancestor))
	}
	return layers
}

// grantsThatMayCover returns the grants, own or inherited, that could apply to some
// members. It spares a small change the cost of a large policy above it.
func (st standing) grantsThatMayCover(members ...gcpcanon.Principal) []grants.Grant {
	keys := world.HolderKeys(members...)
	if st.prevention != NotPrevented {
		keys = slices.DeleteFunc(keys, principal.IsPublic)
	}
	var covering []grants.Grant
	for _, layer := range st.layers() {
		for i, key := range keys {
			for _, found := range layer.grantsTo(key) {
				// If one member has a grant here, so do most.
				covering = append(slices.Grow(covering, min(len(keys)-i, len(layer.grants))), layer.grants[found.position])
			}
		}
	}
	return covering
}

// membersOf returns, sorted, the members of some grants.
func membersOf(list []grants.Grant) []gcpcanon.Principal {
	members := make([]gcpcanon.Principal, len(list))
	for i, grant := range list {
		members[i] = grant.Member
	}
	slices.Sort(members)
	return slices.Compact(members)
}

// denyLists returns the deny rules of the resource and of each ancestor that has any.
func (st standing) denyLists() []*denials.List {
	var lists []*denials.List
	for _, layer := range st.layers() {
		if layer.denied != nil {
			lists = append(lists, st.inForce(layer.denied))
		}
	}
	return lists
}

// rulesOverlapping returns the deny rules, own or inherited, that could make up for some others.
func (st standing) rulesOverlapping(others []denials.Rule) []denials.Rule {
	var rules []denials.Rule
	for _, list := range st.denyLists() {
		rules = append(rules, list.Overlapping(others)...)
	}
	return rules
}
