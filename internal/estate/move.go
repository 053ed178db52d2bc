package estate

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
)

// Hierarchy starts the full name of an organization, a folder or a project.
const Hierarchy = "//cloudresourcemanager.googleapis.com/"

func shortName(name string) string {
	if name == "" {
		return "no parent"
	}
	return strings.TrimPrefix(name, Hierarchy)
}

func moveInWords(old, new *Resource) string {
	return "moved from " + shortName(old.ParentName()) + " to " + shortName(new.ParentName())
}

// inherited records what a moved resource gains from its new ancestors, and
// which denials of its former ancestors stop applying to it.
func (s search) inherited(move string) {
	// Many resources move between the same two parents. The work that they share has a
	// budget of its own, so that no answer depends on which of them came first.
	changed := once(&s.to.arrivals, [2]*Resource{s.from.parent, s.to.parent}, func() inheritance {
		shared := newSearch(nil, s.from, s.to, s.losing)
		return inheritance{arriving: shared.arrivingGrants(move), leaving: shared.leavingRules(move)}
	})
	gains := s.grantGains(changed.arriving)
	s.recordGrantGains(gains)
	s.doubtConvenienceSets(changed.arriving, gains)
	s.recordFreed(changed.leaving)
}

// An inheritance is what differs between two parents, for any resource that moves from
// the one to the other. Its lists are shared: do not change them.
type inheritance struct {
	arriving []grants.Grant
	leaving  []denials.Rule
}

// arrivingGrants returns the grants of the ancestors after a move, except those that
// plainly give nothing new.
func (s search) arrivingGrants(move string) []grants.Grant {
	var arriving []grants.Grant
	for ancestor := range s.to.parent.Lineage() {
		for _, grant := range s.unreportedGrants(ancestor) {
			grant.Path = move + "; granted on " + shortName(ancestor.Name)
			arriving = append(arriving, grant)
		}
	}
	above := s.from
	above.own = new(contents)
	hasChanged := func(grant grants.Grant) bool {
		role := grants.DefinedRole(grant.Role)
		return !s.from.roles.Entry(role).Equal(s.to.roles.Entry(role))
	}
	return grantsWithout(arriving, slices.DeleteFunc(above.grantsThatMayCover(membersOf(arriving)), hasChanged))
}

// leavingRules returns the deny rules of the ancestors before a move, except those that
// the ancestors after it repeat.
func (s search) leavingRules(move string) []denials.Rule {
	var leaving []denials.Rule
	for ancestor := range s.from.parent.Lineage() {
		// If the resource keeps this ancestor, a denial that ends on the ancestor
		// is reported there, and not again here.
		if hasAncestor(s.to.resource, ancestor.Name) {
			continue
		}
		for _, rule := range s.from.readAncestor(ancestor).rules {
			rule.Path = move + "; by " + rule.Path
			leaving = append(leaving, rule)
		}
	}
	above := s.to
	above.own = new(contents)
	return denials.Without(leaving, above.rules(func(f denials.Finder) []denials.Rule { return f.ForServicesOf(leaving) }))
}

// unreportedGrants returns the grants of an ancestor that could be a gain for a
// resource which moves below it. It leaves out those that are already reported
// in full as gains on the ancestor itself.
func (s search) unreportedGrants(ancestor *Resource) []grants.Grant {
	if hasAncestor(s.from.resource, ancestor.Name) {
		return nil
	}
	there := s.at(ancestor.Name)
	added := grantsWithout(there.to.own.grants, there.from.own.grants)
	// What a member already had on the ancestor is left out of the report there, and
	// can still be new to the resource.
	shown, whole := summariesOf(there.grantGains(added)), summariesOf(there.gainsBeyond(nil, added))
	reported := slices.DeleteFunc(added, func(grant grants.Grant) bool {
		key := holding{grant.Member, grant.Role}
		return shown[key] == nil || !slices.Equal(shown[key], whole[key])
	})
	return grantsWithout(there.to.own.grants, reported)
}

// summariesOf returns what the witnesses of some gains say about each member and role.
func summariesOf(gains []grants.Gain) map[holding][]string {
	summaries := map[holding][]string{}
	for _, gain := range gains {
		key := holding{gain.Member, gain.Role}
		for _, example := range gain.Examples {
			summaries[key] = append(summaries[key], gain.Witness(example, false).Summary)
		}
	}
	return summaries
}

func hasAncestor(r *Resource, name string) bool {
	for ancestor := range r.Parent.Lineage() {
		if ancestor.Name == name {
			return true
		}
	}
	return false
}

// doubtMove records what a move could change beyond the policies of the ancestors.
func (c *comparison) doubtMove(found *findings, old, new *Resource) {
	if !old.Placed || !new.Placed {
		found.of("").Doubt("", "only one export says where the resource stands, so it may have moved")
		return
	}
	record := found.of(moveInWords(old, new))
	if c.old.isUnderTagCondition(old) || c.new.isUnderTagCondition(new) {
		record.Doubt("", "a condition that applies here tests tags, which are inherited and not exported, so the move may switch it")
	}
	for _, ancestor := range slices.Concat(ancestorsWithout(old, new), ancestorsWithout(new, old)) {
		name := shortName(ancestor.Name)
		if use := c.new.moveRisks().folderUses[name]; use != "" {
			record.Doubt("", "the move changes what is in "+name+", and "+use)
		}
		for _, gap := range ancestor.Documents().Gaps {
			record.Doubt("", "on "+name+", "+gap.Cause)
		}
		// Both sides read with the same settings, so either can read an old ancestor.
		if c.new.hasUnknownFields(ancestor) {
			record.Doubt("", "on "+name+", "+unknownFields)
		}
	}
	for _, ancestor := range ancestorsWithout(new, old) {
		// If the export holds a policy on the ancestor or above it, then it covers
		// the ancestor, and a missing policy is an empty one. Otherwise the policy
		// is unknown.
		isInScope := slices.ContainsFunc(slices.Collect(ancestor.Lineage()), func(r *Resource) bool { return r.Policy != "" })
		if !isInScope {
			record.OneWayDoubt("", "the new export does not hold the policy of "+shortName(ancestor.Name))
		}
	}
}

// ancestorsWithout returns the ancestors of r that its other side lacks.
func ancestorsWithout(r, other *Resource) []*Resource {
	return slices.DeleteFunc(slices.Collect(r.Parent.Lineage()), func(ancestor *Resource) bool { return hasAncestor(other, ancestor.Name) })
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
	for _, r := range s.resources {
		if r.mentions("matchTag") || r.mentions("hasTagKey") {
			risks.testsTags[r] = true
			for ancestor := range r.Parent.Lineage() {
				risks.aboveTags[ancestor] = true
			}
		}
		for text := range r.texts() {
			risks.addAccountSets(text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Perimeters)) {
		config := s.Perimeters[name].Model().Config(s.perimeterMode()).String()
		risks.addAccountSets(config)
		for _, collection := range []string{"folders/", "organizations/"} {
			for number := range following(config, `"`+collection) {
				risks.folderUses[collection+number] = "the perimeter " + name + " names it"
			}
		}
	}
	return risks
}

// addAccountSets finds members such as
// principalSet://cloudresourcemanager.googleapis.com/folders/1/type/ServiceAccount.
func (risks moveRisks) addAccountSets(text string) {
	for set := range following(text, "principalSet:"+Hierarchy) {
		folder, _, _ := strings.Cut(set, "/type/")
		risks.folderUses[folder] = "a policy names all the service accounts in it"
	}
}

// isUnderTagCondition reports whether a condition on tags applies to the resource or to
// anything below it.
func (s *side) isUnderTagCondition(r *Resource) bool {
	risks := s.moveRisks()
	return risks.aboveTags[r] || slices.ContainsFunc(slices.Collect(r.Lineage()), func(at *Resource) bool { return risks.testsTags[at] })
}
