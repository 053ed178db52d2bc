package estate

import (
	"slices"
	"sync"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/catalogue"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// A side is an estate as one question reads it. It is safe for concurrent use.
type side struct {
	*Estate
	settings *option.Settings
	roles    *catalogue.Catalogue
	// ancestors maps each *Resource that has been read as an ancestor to a function that
	// returns its *contents. Many changes share few ancestors, which are then parsed once.
	ancestors sync.Map
	// These come from passes over every policy, which few comparisons need.
	moveRisks       func() moveRisks
	convenienceUses func() []*Resource
}

func newSide(e *Estate, settings *option.Settings, roles *catalogue.Catalogue) *side {
	s := &side{Estate: e, settings: settings, roles: roles}
	s.moveRisks = sync.OnceValue(s.findMoveRisks)
	s.convenienceUses = sync.OnceValue(s.findConvenienceUses)
	return s
}

// perimeterMode returns which configuration of each perimeter is judged.
func (s *side) perimeterMode() perimeter.Mode {
	if s.settings.DryRun {
		return perimeter.DryRun
	}
	return perimeter.Enforced
}

// contents is what the documents of one resource grant and deny. The Path of each
// grant and rule is the origin of its document.
type contents struct {
	grants []grants.Grant
	rules  []denials.Rule
	// byName finds the grants to a member that stands for no other, and toSets holds the rest.
	byName map[string][]grants.Grant
	toSets []grants.Grant
}

// policiesOf returns all the allow policies of a resource, which may be nil.
func policiesOf(r *Resource) []Document[iampolicy.Policy] {
	policies := r.Documents().Policies
	if policyText(r) == "" {
		return policies
	}
	return append(slices.Clip(policies), Stored[iampolicy.Policy]("", r.Policy))
}

// read returns the contents of a resource, which may be nil.
func (s *side) read(r *Resource) *contents {
	c := &contents{byName: map[string][]grants.Grant{}}
	for _, d := range policiesOf(r) {
		c.addGrants(d.Origin, binder.View[[]grants.Grant](d.Model(), s.settings))
	}
	for _, d := range r.Documents().Datasets {
		c.addGrants(d.Origin, binder.View[[]grants.Grant](d.Model(), s.settings))
	}
	for _, d := range r.Documents().Denies {
		for _, rule := range binder.View[[]denials.Rule](d.Model(), s.settings) {
			rule.Path = d.Origin
			c.rules = append(c.rules, rule)
		}
	}
	return c
}

func (c *contents) addGrants(origin string, list []grants.Grant) {
	for _, grant := range list {
		grant.Path = origin
		c.grants = append(c.grants, grant)
		if principal.Split(grant.Member).IsEmail() {
			c.byName[grant.Member] = append(c.byName[grant.Member], grant)
		} else {
			c.toSets = append(c.toSets, grant)
		}
	}
}

// readAncestor is read for a resource that has others below it.
func (s *side) readAncestor(r *Resource) *contents {
	cached, isCached := s.ancestors.Load(r)
	if !isCached {
		cached, _ = s.ancestors.LoadOrStore(r, sync.OnceValue(func() *contents { return s.read(r) }))
	}
	read, _ := cached.(func() *contents) // The map holds nothing else.
	return read()
}

// A standing is a resource with all that applies to it on one side.
type standing struct {
	*side
	// resource is nil if this side lacks it. It then stands, with no documents of its
	// own, under the nearest ancestor that both sides have: an export leaves out a
	// resource that has no policy.
	resource, parent *Resource
	own              *contents
}

// standingOf returns the standing of a resource that this side or the other has.
func (s *side) standingOf(name string, other *side) standing {
	if r := s.Find(name); r != nil {
		return standing{side: s, resource: r, parent: r.Parent, own: s.read(r)}
	}
	absent := standing{side: s, own: s.read(nil)}
	for ancestor := range other.Find(name).Parent.Lineage() {
		absent.parent = s.Find(ancestor.Name)
		if absent.parent != nil {
			break
		}
	}
	return absent
}

// layers returns the contents of the resource and then of each ancestor.
func (st standing) layers() []*contents {
	layers := []*contents{st.own}
	for ancestor := range st.parent.Lineage() {
		layers = append(layers, st.readAncestor(ancestor))
	}
	return layers
}

// grantsThatMayCover returns the grants, own or inherited, that could give the members
// of some other grants what those do. It spares a small change the cost of a large
// policy above it.
func (st standing) grantsThatMayCover(others []grants.Grant) []grants.Grant {
	var covering []grants.Grant
	for _, layer := range st.layers() {
		covering = append(covering, layer.toSets...)
		isDone := map[string]bool{}
		for _, other := range others {
			if !isDone[other.Member] {
				isDone[other.Member] = true
				covering = append(covering, layer.byName[other.Member]...)
			}
		}
	}
	return covering
}

// rules returns the deny rules that apply, own or inherited.
func (st standing) rules() []denials.Rule {
	var rules []denials.Rule
	for _, layer := range st.layers() {
		rules = append(rules, layer.rules...)
	}
	return rules
}

// hiding is the function of that name, for a resource that may be absent.
func (st standing) hiding(what Hidden) string {
	if st.resource == nil {
		return hiding(st.parent, what)
	}
	return hiding(st.resource, what)
}
