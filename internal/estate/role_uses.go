package estate

import (
	"maps"
	"path"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/project"
)

// unfollowedUses returns a doubt for each way in which a role that changes may give more,
// other than by a grant that has its name.
func (c *comparison) unfollowedUses(role string) []gcpcanon.Doubt {
	if c.isGone(role) || !grants.MayGrow(c.old.roles.Entry(role), c.new.roles.Entry(role)) {
		return nil
	}
	var doubts []gcpcanon.Doubt
	if c.new.mayGrantUnderOtherName(role) {
		own, other := "ID", "number"
		if project.IsNumber(project.Of(role)) {
			own, other = other, own
		}
		cause := "the role is named by its project's " + own + ", and may be one that is granted under the project's " + other
		doubts = append(doubts, gcpcanon.Doubt{Cause: cause, Effect: gcpcanon.MayGain})
	}
	if user := c.new.perimeterRoles()[role]; user != "" {
		cause := "a rule of the perimeter " + user + " names the role, and lets through whatever it gains"
		doubts = append(doubts, gcpcanon.Doubt{Cause: cause, Effect: gcpcanon.MayGain})
	}
	return doubts
}

// mayGrantUnderOtherName reports whether some policy grants a role that has the same ID, and
// whose project may be the same one, named by its number in place of its ID or the other way round.
func (s *side) mayGrantUnderOtherName(role string) bool {
	own := project.Of(role)
	return own != "" && slices.ContainsFunc(s.grantingProjects()[path.Base(role)], func(other string) bool {
		if project.IsNumber(own) == project.IsNumber(other) {
			return false
		}
		a, b := project.Key(own, s.settings), project.Key(other, s.settings)
		return a == b || !project.IsNumber(a) || !project.IsNumber(b)
	})
}

// findGrantingProjects returns, for the ID of each granted role of a project, the projects
// as the grants name them.
func (s *side) findGrantingProjects() map[string][]string {
	granted := map[string]bool{}
	for _, r := range s.resources {
		for text := range r.texts() {
			for role := range rolesIn(text) {
				granted[role] = true
			}
		}
	}
	projects := map[string][]string{}
	for role := range granted {
		if own := project.Of(role); own != "" {
			projects[path.Base(role)] = append(projects[path.Base(role)], own)
		}
	}
	return projects
}

// findPerimeterRoles returns, for each role in a perimeter's rules, the first such perimeter by name.
func (s *side) findPerimeterRoles() map[string]string {
	users := map[string]string{}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(s.Perimeters))) {
		config := s.Perimeters[name].Model().Config(s.perimeterMode())
		var roles []iampolicy.Role
		for _, rule := range config.IngressRules().Slice() {
			roles = append(roles, rule.Fields().To.Roles...)
		}
		for _, rule := range config.EgressRules().Slice() {
			roles = append(roles, rule.Fields().To.Roles...)
		}
		for _, role := range roles {
			users[string(role)] = name
		}
	}
	return users
}
