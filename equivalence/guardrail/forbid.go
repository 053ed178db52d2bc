package guardrail

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/reach"
)

// rule returns what the rules say of a claim.
func (j *judge) rule(c *claim) gcpcanon.Ruling {
	var ruling gcpcanon.Ruling
	ruling.Outsider = c.isForeign || slices.ContainsFunc(c.parties, func(p *party) bool { return !p.isOurs || len(p.outsiders) > 0 })
	ruling.Outsider = ruling.Outsider && !j.ours.isEmpty()
	for _, candidate := range j.rulesAbout(c) {
		rule := candidate.rule
		who := j.mayConcern(rule, c)
		if who.verdict == gcpcanon.No {
			continue
		}
		where := j.mayReach(rule, c)
		if where == gcpcanon.No {
			continue
		}
		open := slices.Clone(candidate.open)
		if who.verdict != gcpcanon.Yes {
			open = append(open, who.open)
		}
		if where != gcpcanon.Yes {
			open = append(open, gcpcanon.OpenResource)
		}
		if len(open) == 0 && c.finding.Code == "" {
			ruling.Breaks = append(ruling.Breaks, rule.name)
		} else {
			ruling.MayBreak = append(ruling.MayBreak, rule.name)
		}
		ruling.Open = append(ruling.Open, open...)
		ruling.Members = append(ruling.Members, who.members...)
	}
	if j.leadsOutOfSight(c) {
		j.addUnseenHoldings(&ruling, c)
	}
	slices.Sort(ruling.Open)
	slices.Sort(ruling.Members)
	ruling.Open, ruling.Members = slices.Compact(ruling.Open), slices.Compact(ruling.Members)
	return ruling
}

// leadsOutOfSight reports whether a claim may let someone act as a service account that holds more
// than the input shows. What it does show of an account has findings of its own.
func (j *judge) leadsOutOfSight(c *claim) bool {
	if c.givesNoRole || c.finding.Cause == gcpcanon.CauseSetting {
		return false
	}
	// Nobody can sign in as a service agent, and nearly every API gives its own such a role.
	if len(c.parties) == 1 && c.parties[0].isOurs && principal.IsServiceAgent(string(c.parties[0].Name)) {
		return false
	}
	what := gained{role: c.role, permissions: c.permissions}
	mayGiveWay := j.givesWay.Get(what, func() bool {
		permissions, isKnown := j.permissionsOf(what)
		if !isKnown {
			return what.role == "" || reach.MayGiveWay(what.role)
		}
		return reach.GivesWay(func(way gcpcanon.Permission) bool { return j.overlaps(patternOfPermission(string(way)), permissions) })
	})
	return mayGiveWay && slices.ContainsFunc(c.places, j.scope.HidesAccounts)
}

// addUnseenHoldings adds the other rules about those who gain, since such an account may hold any
// role on any resource.
func (j *judge) addUnseenHoldings(ruling *gcpcanon.Ruling, c *claim) {
	matched := slices.Concat(ruling.Breaks, ruling.MayBreak)
	for i := range j.rules {
		rule := &j.rules[i]
		if j.mayConcern(rule, c).verdict != gcpcanon.No && !slices.Contains(matched, rule.name) {
			ruling.MayBreak = append(ruling.MayBreak, rule.name)
		}
	}
	if len(ruling.Breaks)+len(ruling.MayBreak) > len(matched) {
		ruling.Open = append(ruling.Open, gcpcanon.OpenAccounts)
	}
}

// gained is what a claim gives. Thousands of findings have the same.
type gained struct {
	role        gcpcanon.Role
	permissions gcpcanon.Permissions
	givesNoRole bool
}

// A candidate is a rule whose roles and permissions may match what is gained.
type candidate struct {
	rule *entry
	open []gcpcanon.OpenQuestion
}

func (j *judge) rulesAbout(c *claim) []candidate {
	what := gained{c.role, c.permissions, c.givesNoRole}
	candidates, isKnown := j.candidates[what]
	if isKnown {
		return candidates
	}
	for i := range j.rules {
		rule := &j.rules[i]
		if what.givesNoRole && (rule.roles != nil || rule.permissions != nil) {
			continue
		}
		byRole := j.mayBeRole(rule, what)
		if byRole == gcpcanon.No {
			continue
		}
		byPermission := j.mayBePermission(rule, what)
		if byPermission == gcpcanon.No {
			continue
		}
		found := candidate{rule: rule}
		if byRole != gcpcanon.Yes || byPermission != gcpcanon.Yes && what.role == "" {
			found.open = append(found.open, gcpcanon.OpenRole)
		}
		if byPermission != gcpcanon.Yes && what.role != "" {
			found.open = append(found.open, gcpcanon.OpenPermissions)
		}
		candidates = append(candidates, found)
	}
	j.candidates[what] = candidates
	return candidates
}

func (j *judge) mayBeRole(rule *entry, what gained) gcpcanon.Verdict {
	if rule.roles == nil {
		return gcpcanon.Yes
	}
	verdict := gcpcanon.No
	for _, role := range rule.roles {
		switch {
		case what.role != "":
			verdict = either(verdict, j.isRole(role, what.role))
		case what.permissions.Len() == 0 || !j.surelyLacks(role, what.permissions):
			// A permission that is no longer denied may be held through the role.
			verdict = either(verdict, gcpcanon.Depends)
		}
	}
	return verdict
}

// isRole says whether a pattern stands for a role, under either name of the role's project.
func (j *judge) isRole(listed pattern, role gcpcanon.Role) gcpcanon.Verdict {
	if listed.matches(string(role)) {
		return gcpcanon.Yes
	}
	project := naming.ProjectOf(listed.text)
	if project == "" || naming.ProjectOf(string(role)) == "" {
		return gcpcanon.No
	}
	// A pattern for projects may be one for their IDs, where the role has a number.
	if strings.Contains(project, "*") {
		id, _, _ := j.scope.Project(naming.ProjectOf(string(role)))
		if id != "" {
			return verdictOf(listed.matches(naming.WithProject(string(role), id)), gcpcanon.No)
		}
	}
	respelled := naming.WithProject(string(role), project)
	switch {
	case !listed.matches(respelled):
		return gcpcanon.No
	case strings.Contains(project, "*"):
		return gcpcanon.Depends
	}
	return j.scope.SameRole(gcpcanon.Role(respelled), role)
}

// surelyLacks reports whether a role is known to have none of some permissions.
func (j *judge) surelyLacks(role pattern, permissions gcpcanon.Permissions) bool {
	contents, isKnown := j.scope.Permissions(gcpcanon.Role(role.text))
	if !role.isLiteral() || !isKnown {
		return false
	}
	for permission := range permissions.All() {
		if overlapsAny(patternOfPermission(string(permission)), contents) {
			return false
		}
	}
	return true
}

func (j *judge) mayBePermission(rule *entry, what gained) gcpcanon.Verdict {
	if rule.permissions == nil {
		return gcpcanon.Yes
	}
	permissions, isKnown := j.permissionsOf(what)
	if !isKnown {
		return gcpcanon.Depends
	}
	return verdictOf(slices.ContainsFunc(rule.permissions, func(p pattern) bool { return j.overlaps(p, permissions) }), gcpcanon.No)
}

// permissionsOf returns all that may be gained: what the finding lists, or else the whole role.
func (j *judge) permissionsOf(what gained) (permissions gcpcanon.Permissions, isKnown bool) {
	if what.permissions.Len() > 0 || what.role == "" {
		return what.permissions, what.permissions.Len() > 0
	}
	return j.scope.Permissions(what.role)
}

// overlaps is overlapsAny for the permissions of a finding, which may be groups of them. A
// role can have thousands, so they are searched for groups only once.
func (j *judge) overlaps(listed pattern, permissions gcpcanon.Permissions) bool {
	groups, isKnown := j.deniedGroups[permissions]
	if !isKnown {
		for permission := range permissions.All() {
			if strings.Contains(string(permission), "/") {
				groups = append(groups, patternOfPermission(string(permission)))
			}
		}
		j.deniedGroups[permissions] = groups
	}
	return overlapsAny(listed, permissions) || slices.ContainsFunc(groups, listed.overlaps)
}

func overlapsAny(listed pattern, permissions gcpcanon.Permissions) bool {
	if listed.isLiteral() {
		return permissions.Has(gcpcanon.Permission(listed.text))
	}
	for permission := range permissions.All() {
		if listed.matches(string(permission)) {
			return true
		}
	}
	return false
}

// mayReach says whether the access applies to one of a rule's resources, or to any below it.
func (j *judge) mayReach(rule *entry, c *claim) gcpcanon.Verdict {
	if rule.resources == nil {
		return gcpcanon.Yes
	}
	verdict := gcpcanon.No
	for _, listed := range rule.resources {
		for _, place := range c.places {
			verdict = either(verdict, j.overlap(listed, place))
		}
	}
	if c.mayBeElsewhere {
		return either(verdict, gcpcanon.Depends)
	}
	return verdict
}

// overlap says whether a rule's resource holds a place or is below it. Findings come in the
// order of their places, so only the answers for the last one are kept.
func (j *judge) overlap(listed, place gcpcanon.Resource) gcpcanon.Verdict {
	if place != j.lastPlace {
		j.lastPlace = place
		clear(j.overlapsLastPlace)
	}
	verdict, isKnown := j.overlapsLastPlace[listed]
	if !isKnown {
		verdict = either(j.scope.Holds(listed, place), j.scope.Holds(place, listed))
		j.overlapsLastPlace[listed] = verdict
	}
	return verdict
}
