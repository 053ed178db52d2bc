package reach

import (
	"cmp"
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
	rulesOn map[*estate.Resource]*rulesAt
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
	alike        map[string]*barrier
	blockNumbers map[string]int
}

type rule struct {
	*denials.Rule
	// path names the rule and its policy.
	path             string
	denied, excepted []ruleName
}

// rulesAt is the deny rules that are attached to one resource.
type rulesAt struct {
	rules []*rule
	// forAll has them as if each named everyone and had no exception, and ruleOf the position of each of those.
	forAll *denials.List
	ruleOf map[*denials.Rule]int
	// blocks has what they take of some permissions from the requests of a target.
	blocks map[askedOfTarget][]Block
}

type askedOfTarget struct {
	asked  world.Contents
	target *target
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
		rulesOn: map[*estate.Resource]*rulesAt{}, isDeniedByName: map[gcpcanon.Principal]bool{},
		barriers: map[barrierKey]*barrier{}, alike: map[string]*barrier{}, blockNumbers: map[string]int{},
		inDeniedGroups: sync.OnceValue(n.findMembersOfDeniedGroups),
	}
	for _, r := range n.sortedSites {
		written := n.view.Rules(r)
		if len(written) == 0 {
			continue
		}
		forAll := slices.Clone(written)
		at := &rulesAt{forAll: denials.NewList(forAll), ruleOf: map[*denials.Rule]int{}, blocks: map[askedOfTarget][]Block{}}
		for i := range written {
			forAll[i].Principals, forAll[i].ExceptionPrincipals = []string{principal.Everyone}, nil
			at.ruleOf[&forAll[i]] = i
			at.rules = append(at.rules, &rule{
				Rule: &written[i], path: estate.RulePath(&written[i]),
				denied: n.readNames(written[i].Principals), excepted: n.readNames(written[i].ExceptionPrincipals),
			})
		}
		n.rulesOn[r] = at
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
	number    int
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
	if len(n.rulesOn) == 0 {
		return nil
	}
	b, isKnown := n.barriers[key]
	if isKnown {
		return b
	}
	asked := n.view.Roles().Of(key.role)
	switch {
	case key.role == "":
		alone := n.alone.Get(key.permission, func() gcpcanon.Permissions { return gcpcanon.NewPermissions(key.permission) })
		asked = world.Contents{Known: true, Permissions: alone}
	case !asked.Known && key.role != anyUnknownRole:
		// Every rule is about such a role, so they all have one barrier.
		return n.barrierFor(barrierKey{place: key.place, role: anyUnknownRole})
	}
	var blocks []Block
	for r := range n.estate.Lineage(key.place.anchor) {
		if n.rulesOn[r] != nil {
			blocks = append(blocks, n.blocksOf(n.rulesOn[r], askedOfTarget{asked, n.foreignTarget(key.place)})...)
		}
	}
	if len(blocks) > 0 {
		b = n.one(&barrier{blocks: blocks})
	}
	n.barriers[key] = b
	return b
}

// anyUnknownRole is a name that no catalogue can have.
const anyUnknownRole gcpcanon.Role = "\xff"

// blocksOf returns what some rules take of some permissions from those whom they name. The rules of
// an organization are asked the same for each of its projects.
func (n *Network) blocksOf(at *rulesAt, key askedOfTarget) []Block {
	blocks, isKnown := at.blocks[key]
	if isKnown {
		return blocks
	}
	blocks = make([]Block, len(at.rules))
	for i, r := range at.rules {
		blocks[i] = Block{Rule: r.Rule, read: r}
		if key.asked.Known {
			continue
		}
		verdict, dependsOn := n.prover.Evaluate(r.Applies(n.prover), key.target.request)
		if verdict != gcpcanon.No {
			blocks[i].DependsOn = slices.Concat(dependsOn, []string{"what the role contains"})
		}
	}
	for _, permission := range at.forAll.AtStake(&n.spellings, key.asked.Permissions) {
		for _, denial := range at.forAll.Denials(n.prover, denials.Request{Member: gcpcanon.AllUsers, Permission: permission}) {
			verdict, dependsOn := n.prover.Evaluate(denial.When, key.target.request)
			if block := &blocks[at.ruleOf[denial.Rule]]; verdict != gcpcanon.No {
				block.Permissions = append(block.Permissions, permission)
				block.DependsOn = sorted(append(block.DependsOn, dependsOn...))
			}
		}
	}
	blocks = slices.Clone(slices.DeleteFunc(blocks, func(b Block) bool { return b.Permissions == nil && b.DependsOn == nil }))
	for i := range blocks {
		blocks[i].number = n.numberOf(blocks[i])
	}
	at.blocks[key] = blocks
	return blocks
}

// numberOf returns the same number for two blocks that say the same.
func (n *Network) numberOf(b Block) int {
	key := fmt.Sprintf("%p%q%q", b.read, b.Permissions, b.DependsOn)
	n.blockNumbers[key] = cmp.Or(n.blockNumbers[key], len(n.blockNumbers)+1)
	return n.blockNumbers[key]
}

func sorted(phrases []string) []string { return slices.Compact(slices.Sorted(slices.Values(phrases))) }

// one returns the first barrier that said the same, so that a search can tell by the pointer
// that it has been through it.
func (n *Network) one(b *barrier) *barrier {
	var key []byte
	for _, block := range b.blocks {
		key = append(strconv.AppendInt(key, int64(block.number), 10), ',')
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

// mostBlocksOfUnknownRole limits the rules that are listed for a role whose permissions are not known.
// Every rule may be about it and none decides anything, so the answer would have all rules for each grant.
const mostBlocksOfUnknownRole = 20

// blocksAgainst returns the rules of a barrier that deny someone, or may.
func (n *Network) blocksAgainst(b *barrier, p gcpcanon.Principal) []Block {
	if b == nil {
		return nil
	}
	who := world.Parse(p)
	var blocks []Block
	for _, block := range b.blocks {
		if block.Permissions == nil && len(blocks) == mostBlocksOfUnknownRole {
			break
		}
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
