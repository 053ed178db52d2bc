package reach

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// denyRules holds the deny rules of a network. What a rule denies on a resource is settled
// once, and whom it denies is asked for each member.
type denyRules struct {
	rulesOn map[*estate.Resource][]*rule
	// deniedGroups and deniedSets list the groups and the other sets that rules name, and
	// isDeniedByName has the individuals too.
	deniedGroups   []gcpcanon.Principal
	deniedSets     []*world.Member
	isDeniedByName map[gcpcanon.Principal]bool
	// inDeniedGroups lists, for each member that is no user, the positions of the denied groups that hold it.
	inDeniedGroups func() map[gcpcanon.Principal][]int
	barriers       map[barrierKey]*barrier
	spellings      denials.Spellings
	// alone has one set for each permission that is asked about, so that it is spelled once.
	alone world.Cache[gcpcanon.Permission, gcpcanon.Permissions]
	// alike has one barrier for all those that say the same.
	alike map[string]*barrier
}

type rule struct {
	*denials.Rule
	// path names the rule and its policy.
	path             string
	denied, excepted []ruleName
	// forAll holds the rule alone, as if it named everyone and had no exception.
	forAll *denials.List
}

// A ruleName is a principal of a rule.
type ruleName struct {
	world.Member
	// isRespelled says that the rule has capitals in the address, which Google is not known
	// to set aside there.
	isRespelled bool
}

func (n *Network) readRules() {
	n.denyRules = denyRules{
		rulesOn: map[*estate.Resource][]*rule{}, isDeniedByName: map[gcpcanon.Principal]bool{},
		barriers: map[barrierKey]*barrier{}, alike: map[string]*barrier{}, inDeniedGroups: sync.OnceValue(n.findMembersOfDeniedGroups),
	}
	for _, r := range n.sortedSites {
		for _, written := range n.view.Rules(r) {
			forAll := written
			forAll.Principals, forAll.ExceptionPrincipals = []string{principal.Everyone}, nil
			n.rulesOn[r] = append(n.rulesOn[r], &rule{
				Rule: &written, path: estate.RulePath(&written), denied: n.readNames(written.Principals), excepted: n.readNames(written.ExceptionPrincipals),
				forAll: denials.NewList([]denials.Rule{forAll}),
			})
		}
	}
}

func (n *Network) readNames(texts []string) []ruleName {
	names := make([]ruleName, len(texts))
	for i, text := range texts {
		key := principal.DenyKey(text)
		// A name that allow policies lack, or that only they have, shows nothing.
		names[i].Name, names[i].Deleted = gcpcanon.Principal(usertext.Quote(text)), isDeleted(gcpcanon.Principal(text))
		if member, hasMember := principal.FromDenyPolicy(key); hasMember {
			names[i] = ruleName{world.Parse(gcpcanon.Principal(member)), key != text}
		} else if principal.IsKnownToDenyPolicies(text) {
			names[i].Member = world.Parse(gcpcanon.Principal(text))
		}
		switch {
		case names[i].IsIndividual, n.isDeniedByName[names[i].Name]:
		case world.IsGoogleGroup(names[i].Name) && names[i].IsEmail():
			n.deniedGroups = append(n.deniedGroups, names[i].Name)
		default:
			n.deniedSets = append(n.deniedSets, &names[i].Member)
		}
		n.isDeniedByName[names[i].Name] = true
	}
	return names
}

// classOf returns a key that is the same for two principals whom every rule treats alike.
func (n *Network) classOf(who *world.Member) string {
	if len(n.rulesOn) == 0 {
		return who.Realm
	}
	if n.isDeniedByName[who.Name] || !who.IsEmail() || !who.IsIndividual {
		return string(who.Name)
	}
	class := []byte(who.Realm)
	for _, set := range n.deniedSets {
		class = append(class, n.holds(set, who)[0])
	}
	// An organization can deny a group in each project. A group says the same of all whom it
	// is not known to hold, so only the few that hold this member tell it apart.
	for _, position := range n.deniedGroupsOf(who.Name) {
		class = strconv.AppendInt(append(class, ','), int64(position), 10)
	}
	return string(class)
}

// deniedGroupsOf returns the positions of the denied groups that hold a member. A search for
// holdings has one user at most, and groups hold a great many.
func (n *Network) deniedGroupsOf(member gcpcanon.Principal) []int {
	if !world.IsUser(member) {
		return n.inDeniedGroups()[member]
	}
	var positions []int
	above := world.Closure(member, n.groups.Parents)
	for position, group := range n.deniedGroups {
		if above[group] {
			positions = append(positions, position)
		}
	}
	return positions
}

func (n *Network) findMembersOfDeniedGroups() map[gcpcanon.Principal][]int {
	positions := map[gcpcanon.Principal][]int{}
	for position, group := range n.deniedGroups {
		for member := range world.Closure(group, n.groups.OtherThanUsers) {
			positions[member] = append(positions[member], position)
		}
	}
	return positions
}

// among says whether some names hold all of someone, or none of it.
func (n *Network) among(names []ruleName, who *world.Member) (verdict gcpcanon.Verdict, dependsOn []string) {
	for i := range names {
		switch verdict := n.holds(&names[i].Member, who); {
		case verdict == gcpcanon.Yes && !names[i].isRespelled:
			return gcpcanon.Yes, nil
		case verdict != gcpcanon.No:
			dependsOn = append(dependsOn, whetherIn(names[i].Name))
		}
	}
	if len(dependsOn) > 0 {
		return gcpcanon.Depends, dependsOn
	}
	return gcpcanon.No, nil
}

func whetherIn(set gcpcanon.Principal) string {
	return "whether the member is in " + usertext.Plain(string(set))
}

// A Block is a deny rule that stands in someone's way, or may.
type Block struct {
	Rule *denials.Rule
	// Permissions is what the rule takes of what is asked about. It is nil for a role whose
	// permissions are not known.
	Permissions []gcpcanon.Permission
	// DependsOn is empty if the rule surely denies them.
	DependsOn []string
	read      *rule
}

// Path names the deny policy and the rule in it.
func (b Block) Path() string { return b.read.path }

// A barrier is the deny rules that are about one permission or role in one place, whomever
// they name. The nil barrier has none.
type barrier struct {
	blocks []Block
	// credentials is set for the right to change a policy. It has the barrier of each way that
	// gives credentials, of which one must be open for the change to be of use.
	credentials []*barrier
}

type barrierKey struct {
	place      place
	permission gcpcanon.Permission
	role       gcpcanon.Role
}

func (n *Network) barrierTo(permission gcpcanon.Permission, at place) *barrier {
	return n.barrierFor(barrierKey{place: at, permission: permission})
}

func (n *Network) barrierFor(key barrierKey) *barrier {
	b, isKnown := n.barriers[key]
	if isKnown || len(n.rulesOn) == 0 {
		return b
	}
	asked := n.view.Roles().Of(key.role)
	if key.role == "" {
		alone := n.alone.Get(key.permission, func() gcpcanon.Permissions { return gcpcanon.NewPermissions(key.permission) })
		asked = world.Contents{Known: true, Permissions: alone}
	}
	var blocks []Block
	for r := range n.estate.Lineage(key.place.anchor) {
		for _, rule := range n.rulesOn[r] {
			if block, isBlock := n.blockOf(rule, asked, key.place); isBlock {
				blocks = append(blocks, block)
			}
		}
	}
	if len(blocks) > 0 {
		b = n.one(&barrier{blocks: blocks})
	}
	n.barriers[key] = b
	return b
}

// blockOf returns what a rule takes of some permissions from those whom it names.
func (n *Network) blockOf(r *rule, asked world.Contents, at place) (block Block, isBlock bool) {
	block = Block{Rule: r.Rule, read: r}
	request := n.foreignTarget(at).request
	if !asked.Known {
		verdict, dependsOn := n.prover.Evaluate(r.Applies(n.prover), request)
		block.DependsOn = slices.Concat(dependsOn, []string{"what the role contains"})
		return block, verdict != gcpcanon.No
	}
	for _, permission := range r.forAll.AtStake(&n.spellings, asked.Permissions) {
		for _, denial := range r.forAll.Denials(n.prover, denials.Request{Member: gcpcanon.AllUsers, Permission: permission}) {
			if verdict, dependsOn := n.prover.Evaluate(denial.When, request); verdict != gcpcanon.No {
				block.Permissions = append(block.Permissions, permission)
				block.DependsOn = append(block.DependsOn, dependsOn...)
			}
		}
	}
	block.DependsOn = sorted(block.DependsOn)
	return block, len(block.Permissions) > 0
}

func sorted(phrases []string) []string { return slices.Compact(slices.Sorted(slices.Values(phrases))) }

// one returns the first barrier that said the same, so that a search can tell by the pointer
// that it has been through it.
func (n *Network) one(b *barrier) *barrier {
	var key []byte
	for _, block := range b.blocks {
		key = fmt.Appendf(key, "%p%q%q", block.read, block.Permissions, block.DependsOn)
	}
	for _, other := range b.credentials {
		key = fmt.Appendf(key, ";%p", other)
	}
	if n.alike[string(key)] == nil {
		n.alike[string(key)] = b
	}
	return n.alike[string(key)]
}

// withCredentials returns the barrier to changing a policy, with those to what the change could grant.
func (n *Network) withCredentials(own *barrier, at place) *barrier {
	joined := new(barrier)
	for _, w := range ways {
		if !w.givesCredentials() {
			continue
		}
		if n.barrierTo(w.permission, at) == nil {
			return own
		}
		joined.credentials = append(joined.credentials, n.barrierTo(w.permission, at))
	}
	if own != nil {
		joined.blocks = own.blocks
	}
	return n.one(joined)
}

// blocksAgainst returns the rules of a barrier that deny someone, or may.
func (n *Network) blocksAgainst(b *barrier, p gcpcanon.Principal) []Block {
	if b == nil {
		return nil
	}
	who := world.Parse(p)
	var blocks []Block
	for _, block := range b.blocks {
		isDenied, ifDenied := n.among(block.read.denied, &who)
		isExcepted, ifExcepted := n.among(block.read.excepted, &who)
		if isDenied != gcpcanon.No && isExcepted != gcpcanon.Yes {
			block.DependsOn = slices.Concat(block.DependsOn, ifDenied, ifExcepted)
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// passes says whether someone gets through a barrier.
func (n *Network) passes(b *barrier, p gcpcanon.Principal) (verdict gcpcanon.Verdict, dependsOn []string) {
	if b == nil {
		return gcpcanon.Yes, nil
	}
	for _, block := range n.blocksAgainst(b, p) {
		if len(block.DependsOn) == 0 {
			return gcpcanon.No, nil
		}
		dependsOn = append(dependsOn, block.DependsOn...)
	}
	isOpen := func(other *barrier) bool { return len(n.blocksAgainst(other, p)) == 0 }
	if len(b.credentials) > 0 && !slices.ContainsFunc(b.credentials, isOpen) {
		dependsOn = append(dependsOn, "whether a change to the policy helps, since deny rules are about the account's tokens and keys")
	}
	if len(dependsOn) > 0 {
		return gcpcanon.Depends, dependsOn
	}
	return gcpcanon.Yes, nil
}
