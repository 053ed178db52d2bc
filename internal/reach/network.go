package reach

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Network holds an estate's service accounts, the grants that give a way into them, and
// the sets that hold them. It is not safe for concurrent use.
type Network struct {
	estate *estate.Estate
	view   estate.View
	world  *world.World
	facts  Facts
	prover *condition.Prover
	sets
	tags
	denyRules

	// sites has the containers and the accounts' resources, by their one name.
	sites       map[gcpcanon.Resource]*estate.Resource
	sortedSites []*estate.Resource
	// projects finds a project by its ID. It is made on first use.
	projects map[string]*estate.Resource
	accounts map[gcpcanon.Principal]*account
	// below lists the accounts at or below each resource.
	below map[*estate.Resource][]*account
	// looselyBelow lists those that may be.
	looselyBelow map[*estate.Resource][]*account
	// mayHold has the containers that may stand above the accounts of each placement.
	mayHold map[placement][]*estate.Resource
	// hasUnnamed has the projects with an account whose address is not known.
	hasUnnamed map[*estate.Resource]bool

	doorsOn  map[*estate.Resource][]*door
	doorsOf  map[gcpcanon.Principal][]*door
	roleWays map[gcpcanon.Role][]*way
	openings map[openingKey][]*opening
}

// An account is a service account.
type account struct {
	name gcpcanon.Principal
	// resource is nil if the estate lacks it, as an export does where it has no policy.
	resource *estate.Resource
	// lineage has the resource, if there is one, and then its ancestors. It is empty for an
	// account of which nothing is known.
	lineage []*estate.Resource
	// looseAncestors has the other containers that may stand above it.
	looseAncestors []*estate.Resource
	isDisabled     bool
	// isUnnamed says that the name has the account's unique ID, since its address is not known.
	isUnnamed bool
}

const accountPrefix = "serviceAccount:"

// A door is the grants of one role on one resource, under one condition, that give a way
// into the accounts at or below it.
type door struct {
	doorKey
	ways    []*way
	members []gcpcanon.Principal
}

type doorKey struct {
	on   *estate.Resource
	role gcpcanon.Role
	requirement
}

// New returns the network of an estate. It reads the policies of containers and accounts,
// and no others.
func New(e *estate.Estate, w *world.World, facts Facts) *Network {
	n := &Network{
		estate: e, view: e.View(w), world: w, facts: facts, prover: condition.NewProver(new(proof.Budget)), sets: newSets(w),
		sites: map[gcpcanon.Resource]*estate.Resource{}, accounts: map[gcpcanon.Principal]*account{},
		below: map[*estate.Resource][]*account{}, looselyBelow: map[*estate.Resource][]*account{}, hasUnnamed: map[*estate.Resource]bool{},
		doorsOn: map[*estate.Resource][]*door{}, doorsOf: map[gcpcanon.Principal][]*door{},
		roleWays: map[gcpcanon.Role][]*way{}, openings: map[openingKey][]*opening{}, mayHold: map[placement][]*estate.Resource{},
	}
	n.sortedSites = n.findSites()
	for _, r := range n.sortedSites {
		if naming.AccountIn(r.Name) != "" {
			n.addAccountAt(r)
		}
	}
	n.readTags()
	n.readRules()
	var all [][]Grant
	for batch := range Batches(n.sortedSites) {
		found := n.grantsOn(batch...)
		n.addDoors(found)
		n.addBasicHolders(found)
		all = append(all, found)
	}
	for _, found := range all {
		n.noteMembers(found)
	}
	for _, member := range n.groups.Accounts() {
		n.account(member)
	}
	return n
}

func (n *Network) grantsOn(resources ...*estate.Resource) []Grant {
	return n.facts.GrantsOn(n.view, n.world, resources...)
}

// findSites returns the containers and accounts, sorted, so that no answer depends on the
// order of an export's lines.
func (n *Network) findSites() []*estate.Resource {
	var sites []*estate.Resource
	for _, r := range n.estate.Resources() {
		if isSite(r.Name) {
			sites = append(sites, r)
		}
	}
	slices.SortFunc(sites, byName)
	for _, r := range sites {
		n.sites[n.world.Resource(r.Name)] = r
	}
	return sites
}

func isSite(name string) bool {
	_, isContainer := naming.ContainerIn(name)
	return isContainer || naming.AccountIn(name) != ""
}

func byName(a, b *estate.Resource) int { return strings.Compare(a.Name, b.Name) }

// project returns the project with an ID or a number, or nil.
func (n *Network) project(idOrNumber string) *estate.Resource {
	if r := n.sites[n.world.Resource("projects/"+idOrNumber)]; r != nil || idOrNumber == "" {
		return r
	}
	if n.projects == nil {
		// Without RESOURCE content, only the names of the resources in a project show its ID.
		n.projects = map[string]*estate.Resource{}
		for _, r := range n.estate.Resources() {
			_, path := naming.Split(r.Name)
			if id := naming.ProjectOf(path); id != "" && strings.HasPrefix(r.ParentName(), naming.Hierarchy+"projects/") {
				n.projects[id] = n.estate.Find(r.ParentName())
			}
		}
		// These two stand for any project.
		delete(n.projects, "_")
		delete(n.projects, "-")
	}
	return n.projects[idOrNumber]
}

func (n *Network) addAccountAt(r *estate.Resource) {
	address := naming.AccountIn(string(n.world.Resource(r.Name)))
	a := &account{name: gcpcanon.Principal(accountPrefix + address), resource: r, isUnnamed: !strings.Contains(address, "@")}
	a.isDisabled = n.facts.Settings[r.Name].IsDisabled
	a.lineage = slices.Collect(n.estate.Lineage(r))
	if r.Parent == nil {
		a.lineage = slices.AppendSeq(a.lineage, n.estate.Lineage(n.project(naming.ProjectOfAccount(address))))
	}
	if twin := n.accounts[a.name]; twin != nil {
		// One line names the account by its address, and another by its unique ID.
		twin.lineage = slices.Insert(twin.lineage, 1, r)
		twin.isDisabled = twin.isDisabled || a.isDisabled
		n.below[r] = append(n.below[r], twin)
		return
	}
	if a.isUnnamed && len(a.lineage) > 1 {
		n.hasUnnamed[a.lineage[1]] = true
	}
	n.addAccount(a)
}

func (n *Network) addAccount(a *account) {
	n.accounts[a.name] = a
	for _, r := range a.lineage {
		n.below[r] = append(n.below[r], a)
	}
	n.placeLoosely(a)
}

// account returns the account that a principal is, or nil. One that only a policy or a group
// names stands in the project that its address shows.
func (n *Network) account(p gcpcanon.Principal) *account {
	address, isAccount := strings.CutPrefix(string(p), accountPrefix)
	if !isAccount {
		return nil
	}
	if n.accounts[p] == nil && principal.Split(string(p)).IsEmail() {
		n.addAccount(&account{name: p, lineage: slices.Collect(n.estate.Lineage(n.project(naming.ProjectOfAccount(address))))})
	}
	return n.accounts[p]
}

// IsDisabled reports whether a principal is a service account that is disabled.
func (n *Network) IsDisabled(p gcpcanon.Principal) bool {
	a := n.account(p)
	return a != nil && a.isDisabled
}

func isDeleted(p gcpcanon.Principal) bool { return principal.BeforeDeletion(string(p)) != "" }

func (n *Network) waysOf(role gcpcanon.Role) []*way {
	found, isKnown := n.roleWays[role]
	if !isKnown {
		found = waysOf(n.view.Roles(), role)
		n.roleWays[role] = found
	}
	return found
}

// addDoors adds the doors among all the grants of some resources.
func (n *Network) addDoors(own []Grant) {
	doors := map[doorKey]*door{}
	for _, g := range own {
		if len(n.waysOf(g.Role)) == 0 || isDeleted(g.Member) {
			continue
		}
		key := doorKey{g.On, g.Role, g.requirement()}
		if doors[key] == nil {
			doors[key] = &door{doorKey: key, ways: n.waysOf(g.Role)}
			n.doorsOn[g.On] = append(n.doorsOn[g.On], doors[key])
		}
		doors[key].members = append(doors[key].members, g.Member)
		n.doorsOf[g.Member] = append(n.doorsOf[g.Member], doors[key])
	}
}
