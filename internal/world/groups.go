package world

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

const (
	groupPrefix = "group:"
	userPrefix  = "user:"
)

// Groups says who is in which group, as far as the caller's files show. It is safe for
// concurrent use.
type Groups struct {
	members map[gcpcanon.Principal][]gcpcanon.Principal
	// isComplete has the groups whose members are all known, at every depth.
	isComplete map[gcpcanon.Principal]bool
	parents    func() map[gcpcanon.Principal][]gcpcanon.Principal
}

// Groups returns the caller's groups, less the memberships that have expired.
func (w *World) Groups() *Groups {
	listed := w.Settings.Groups
	g := &Groups{
		members:    make(map[gcpcanon.Principal][]gcpcanon.Principal, len(listed)),
		isComplete: make(map[gcpcanon.Principal]bool, len(listed)),
	}
	g.parents = sync.OnceValue(g.findParents)
	// dependents has, for each group, those that are known in full only if it is.
	dependents := map[gcpcanon.Principal][]gcpcanon.Principal{}
	for address, group := range listed {
		name := gcpcanon.Principal(groupPrefix + address)
		members, areTyped := w.membersOf(group)
		g.members[name], g.isComplete[name] = members, !group.IsPartial && (areTyped || group.IsTransitive)
		for _, member := range members {
			if IsGoogleGroup(member) && !group.IsTransitive {
				dependents[member] = append(dependents[member], name)
			}
		}
	}
	open := slices.DeleteFunc(slices.Collect(maps.Keys(dependents)), g.IsComplete)
	for i := 0; i < len(open); i++ {
		for _, dependent := range dependents[open[i]] {
			if g.isComplete[dependent] {
				g.isComplete[dependent] = false
				open = append(open, dependent)
			}
		}
	}
	return g
}

// membersOf returns a group's members, sorted, and whether the type of each is known.
func (w *World) membersOf(group option.Group) (members []gcpcanon.Principal, areTyped bool) {
	members, areTyped = make([]gcpcanon.Principal, 0, len(group.Members)), true
	for _, m := range group.Members {
		if !m.Expires.IsZero() && !w.Settings.Now.Before(m.Expires) {
			continue
		}
		if m.MayBeGroup {
			_, address, _ := strings.Cut(m.Member, ":")
			if _, isGroup := w.Settings.Groups[address]; isGroup {
				m.Member = groupPrefix + address
			} else {
				areTyped = false
			}
		}
		members = append(members, gcpcanon.Principal(m.Member))
	}
	slices.Sort(members)
	return slices.Compact(members), areTyped
}

// IsGoogleGroup reports whether a principal is a group with an address.
func IsGoogleGroup(p gcpcanon.Principal) bool { return strings.HasPrefix(string(p), groupPrefix) }

// Members returns, sorted, those whom a group lists. The list is shared: do not change it.
func (g *Groups) Members(group gcpcanon.Principal) []gcpcanon.Principal { return g.members[group] }

// IsComplete reports whether all the members of a group are known, at every depth.
func (g *Groups) IsComplete(group gcpcanon.Principal) bool { return g.isComplete[group] }

// Parents returns, sorted, the groups that list a member. The list is shared: do not change it.
func (g *Groups) Parents(member gcpcanon.Principal) []gcpcanon.Principal {
	if !IsUser(member) {
		return g.parents()[member]
	}
	// Nearly all members are users, and a question is about one at most, so they have no index.
	var parents []gcpcanon.Principal
	for group, members := range g.members {
		if _, isListed := slices.BinarySearch(members, member); isListed {
			parents = append(parents, group)
		}
	}
	slices.Sort(parents)
	return parents
}

// IsUser reports whether a principal is a person's account.
func IsUser(p gcpcanon.Principal) bool { return strings.HasPrefix(string(p), userPrefix) }

// OtherThanUsers is [Groups.Members] for the groups and the service accounts, which sort first.
func (g *Groups) OtherThanUsers(group gcpcanon.Principal) []gcpcanon.Principal {
	firstUser, _ := slices.BinarySearch(g.members[group], userPrefix)
	return g.members[group][:firstUser]
}

// Accounts returns, sorted, the service accounts that some group lists.
func (g *Groups) Accounts() []gcpcanon.Principal {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.parents())), IsGoogleGroup)
}

func (g *Groups) findParents() map[gcpcanon.Principal][]gcpcanon.Principal {
	parents := map[gcpcanon.Principal][]gcpcanon.Principal{}
	for _, group := range slices.Sorted(maps.Keys(g.members)) {
		for _, member := range g.OtherThanUsers(group) {
			parents[member] = append(parents[member], group)
		}
	}
	return parents
}

// Closure returns all that a set holds at any depth, given those whom each principal lists.
func Closure(set gcpcanon.Principal, listed func(gcpcanon.Principal) []gcpcanon.Principal) map[gcpcanon.Principal]bool {
	isIn := map[gcpcanon.Principal]bool{}
	for queue := []gcpcanon.Principal{set}; len(queue) > 0; queue = queue[1:] {
		for _, member := range listed(queue[0]) {
			if !isIn[member] {
				isIn[member] = true
				queue = append(queue, member)
			}
		}
	}
	return isIn
}
