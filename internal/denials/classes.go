package denials

import (
	"fmt"
	"slices"
)

// A class holds permissions that an old rule denies and that the same new rules
// deny, so that one search settles them all.
type class struct {
	permissions []string
	newRules    []int // These are sorted.
}

// classes divides what the old rule denies.
func (s *search) classes(named map[string][]permission) []*class {
	var classes []*class
	byRules := map[string]*class{}
	seen := map[permission]bool{}
	for _, entry := range s.old.permissions {
		for _, p := range s.samples(entry, named[entry.host]) {
			if seen[p] || s.old.exempts(p) {
				continue
			}
			seen[p] = true
			newRules := s.new.denying(p)
			if !s.spend(len(newRules)) {
				return classes
			}
			key := fmt.Sprint(newRules)
			if byRules[key] == nil {
				byRules[key] = &class{newRules: newRules}
				classes = append(classes, byRules[key])
			}
			byRules[key].permissions = append(byRules[key].permissions, p.String())
		}
	}
	return classes
}

// samples returns permissions that stand for all that an entry matches. A group is
// never expanded, since it also takes in permissions that do not exist yet. It stands
// for those that no rule tells apart from it.
func (s *search) samples(entry permission, named []permission) []permission {
	if !entry.isGroup() {
		return []permission{entry}
	}
	if !s.spend(len(named)) {
		return nil
	}
	samples := slices.Clone(named)
	// Two groups of the forms RESOURCE.* and *.VERB overlap in the permission
	// RESOURCE.VERB. That needs a sample of its own, even if no rule names it.
	for _, byVerb := range named {
		if byVerb.resource != wildcard || byVerb.verb == wildcard {
			continue
		}
		if !s.spend(len(named)) {
			return nil
		}
		for _, byResource := range named {
			if byResource.verb == wildcard {
				samples = append(samples, permission{entry.host, byResource.resource, byVerb.verb})
			}
		}
	}
	return slices.DeleteFunc(samples, func(p permission) bool { return !entry.holds(p) })
}
