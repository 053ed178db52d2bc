package reach

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// sets holds what a network knows of groups and of the other principals that stand for many.
type sets struct {
	groups *world.Groups
	// named lists, in the order in which grants named them, the principals that are no user
	// and no account. byKey has them under their world.Key.
	named []*world.Member
	byKey map[string][]*world.Member
	// basicHolders has the grants of basic roles on each container, and basicParents the
	// named sets such as projectViewer: that list each of their members.
	basicHolders map[*estate.Resource][]Grant
	basicParents map[gcpcanon.Principal][]gcpcanon.Principal
	// basicSetsBelow has the named sets that a basic role on a container puts its holders in.
	basicSetsBelow map[basicGrant][]gcpcanon.Principal
	// accountSets has the named sets of all the accounts in each container.
	accountSets map[*estate.Resource][]gcpcanon.Principal
	closures    map[gcpcanon.Principal]map[gcpcanon.Principal]bool
}

type basicGrant struct {
	on   *estate.Resource
	role gcpcanon.Role
}

func newSets(w *world.World) sets {
	return sets{
		groups: w.Groups(), byKey: map[string][]*world.Member{}, basicSetsBelow: map[basicGrant][]gcpcanon.Principal{},
		basicHolders: map[*estate.Resource][]Grant{}, basicParents: map[gcpcanon.Principal][]gcpcanon.Principal{},
		accountSets: map[*estate.Resource][]gcpcanon.Principal{}, closures: map[gcpcanon.Principal]map[gcpcanon.Principal]bool{},
	}
}

func (n *Network) addBasicHolders(own []Grant) {
	for _, g := range own {
		// Google allows no condition on a basic role.
		if estate.IsBasicRole(g.Role) && !isDeleted(g.Member) {
			n.basicHolders[g.On] = append(n.basicHolders[g.On], g)
		}
	}
}

// noteMembers makes the accounts and the sets that some grants name known to a search that
// starts from a member.
func (n *Network) noteMembers(list []Grant) {
	for _, g := range list {
		if world.IsUser(g.Member) || n.account(g.Member) != nil {
			continue
		}
		key := world.Key(g.Member)
		if slices.ContainsFunc(n.byKey[key], func(m *world.Member) bool { return m.Name == g.Member }) {
			continue
		}
		set := new(world.Parse(g.Member))
		n.named, n.byKey[key] = append(n.named, set), append(n.byKey[key], set)
		if container := n.containerOfAccounts(set.Name); container != nil {
			n.accountSets[container] = append(n.accountSets[container], set.Name)
		}
		role, project := estate.BasicSetOf(set.Name)
		for r := range n.estate.Lineage(n.project(project)) {
			key := basicGrant{r, role}
			n.basicSetsBelow[key] = append(n.basicSetsBelow[key], set.Name)
		}
		members, _ := n.basicMembers(set.Name)
		for _, member := range members {
			n.basicParents[member] = append(n.basicParents[member], set.Name)
		}
	}
}

// basicMembers returns those who hold the basic role of a set such as projectViewer:, on its
// project or above, and whether the estate shows that project's policy.
func (n *Network) basicMembers(p gcpcanon.Principal) (members []gcpcanon.Principal, isShown bool) {
	role, id := estate.BasicSetOf(p)
	if role == "" {
		return nil, false
	}
	project := n.project(id)
	for r := range n.estate.Lineage(project) {
		for _, g := range n.basicHolders[r] {
			if g.Role == role {
				members = append(members, g.Member)
			}
		}
	}
	slices.Sort(members)
	return slices.Compact(members), project != nil && n.estate.Whole && project.Policy != "" && len(project.Gaps()) == 0
}

// containerOfAccounts returns the container whose accounts a set holds, or nil. Google keeps
// service agents in projects of its own, so nothing is known of a set of those.
func (n *Network) containerOfAccounts(set gcpcanon.Principal) *estate.Resource {
	if !strings.HasSuffix(string(set), "/type/ServiceAccount") {
		return nil
	}
	return n.sites[n.world.Resource(principal.AccountSetOf(string(set)))]
}

// listed returns those whom a set is known to hold directly.
func (n *Network) listed(set gcpcanon.Principal) []gcpcanon.Principal {
	if isIndividual(set) {
		return nil
	}
	if world.IsGoogleGroup(set) {
		return n.groups.Members(set)
	}
	members, _ := n.basicMembers(set)
	for _, a := range n.below[n.containerOfAccounts(set)] {
		members = append(members, a.name)
	}
	return members
}

// hasUnknownMembers reports whether a principal is a set whose members could be listed, and
// are not all known. The public and a domain have too many to list.
func (n *Network) hasUnknownMembers(p gcpcanon.Principal) bool {
	if world.IsGoogleGroup(p) {
		return !n.groups.IsComplete(p)
	}
	_, isShown := n.basicMembers(p)
	return !isShown && isBasicSet(p)
}

func isBasicSet(p gcpcanon.Principal) bool {
	role, _ := estate.BasicSetOf(p)
	return role != ""
}

// isIndividual reports whether a principal is one identity. It spares most the cost of parsing.
func isIndividual(p gcpcanon.Principal) bool {
	typ, _, _ := strings.Cut(string(p), ":")
	return typ == "user" || typ == "serviceAccount" || typ == "principal"
}

// closure returns all that a set is known to hold, at any depth.
func (n *Network) closure(set gcpcanon.Principal) map[gcpcanon.Principal]bool {
	if n.closures[set] == nil {
		n.closures[set] = world.Closure(set, n.listed)
	}
	return n.closures[set]
}

// holds says whether a set holds all of someone, or none of it. It is not for a set such as
// projectViewer:, which no deny rule can name.
func (n *Network) holds(set, who *world.Member) gcpcanon.Verdict {
	byName := set.Holds(who)
	switch {
	case byName == gcpcanon.Yes, !set.IsIndividual && n.closure(set.Name)[who.Name]:
		return gcpcanon.Yes
	case who.IsIndividual && n.excludes(set, who):
		return gcpcanon.No
	case who.IsIndividual:
		return byName
	case set.MayShare(who):
		return gcpcanon.Depends
	}
	return gcpcanon.No
}

// excludes reports whether someone who is not known to be in a set is surely not in it.
func (n *Network) excludes(set, who *world.Member) bool {
	if n.containerOfAccounts(set.Name) != nil {
		a := n.account(who.Name)
		return a != nil && len(a.lineage) > 0 && !slices.Contains(a.lineage, n.containerOfAccounts(set.Name)) &&
			strings.HasPrefix(a.lineage[len(a.lineage)-1].Name, naming.Hierarchy+"organizations/")
	}
	if isBasicSet(set.Name) {
		return !n.hasUnknownMembers(set.Name)
	}
	return n.groups.IsComplete(set.Name)
}
