package reach

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// What follows from all the gains together is limited, since each of many gains could reach
// every grant. The limit is counted in the steps that are tried and in those that are listed.
// Each gain may use its own share, and half of what is left of a pool that grows with the input.
const (
	ownShare     = 64
	smallestPool = 100_000
	poolPerEntry = 4
)

// An extension works out what follows from the gains of one comparison.
type extension struct {
	*Network
	// readIndex returns the grants of the whole estate by their members.
	readIndex func() (map[gcpcanon.Principal][]*Grant, error)
	pool      int
	// forOthers is the one search for who can use a gain. Thousands of gains each need a small one.
	forOthers *search
	// found has what follows from the latest gain.
	found proof.Findings
	// examples has the requests that meet each condition, or nil if no example is known.
	examples map[string]*gcpcanon.Condition
}

// Extend adds to the findings of a comparison what follows from each gain, or possible gain,
// in the new estate: the same for all who are in its group or can act as its account, and
// what the accounts hold that it gives a way into, or the sets such as projectViewer: that it
// puts its member in. Each has a chain, and the gain's origin.
// Nothing is ever taken away. Where too much follows to list, a doubt stands for the rest,
// with empty fields for what varies. It fails only if the context ends.
func Extend(ctx context.Context, found *proof.Findings, new *estate.Estate, w *world.World, facts Facts) error {
	if len(found.Gains)+len(found.Doubts) == 0 {
		return nil
	}
	roles := new.View(w).Roles()
	// Thousands of gains can have one role, or one part of it.
	var roleWays world.Cache[gcpcanon.Role, []*way]
	var partWays world.Cache[gcpcanon.Permissions, []*way]
	gainedWays := func(d *gcpcanon.Delta) []*way {
		if d.Permissions.Len() > 0 {
			return partWays.Get(d.Permissions, func() []*way { return waysAmong(d.Permissions) })
		}
		if d.Role == "" && d.Cause == gcpcanon.CauseGrant {
			return []*way{unknownWay}
		}
		return roleWays.Get(d.Role, func() []*way { return waysOf(roles, d.Role) })
	}
	var x *extension
	// The findings are kept in small lists, since one that grew would be copied many times.
	parts := []proof.Findings{*found}
	for source := range sourcesIn(*found) {
		if source.Effect == gcpcanon.MayLose || !isAboutMembers(&source.Delta) || isDeleted(source.Who) {
			continue
		}
		source.Who = estate.MemberOn(w, source.Who, string(source.Resource))
		var opened []*way
		if source.Cause != gcpcanon.CausePerimeter && source.Setting == nil && (isSite(string(source.Resource)) || source.Cause == gcpcanon.CauseRole || isOnUnknownResource(source)) {
			opened = gainedWays(&source.Delta)
		}
		// Most gains lead nowhere, and then the network is never built.
		joinsSets := source.Cause == gcpcanon.CauseGrant && estate.IsBasicRole(source.Role) && isSite(string(source.Resource))
		if len(opened) == 0 && !joinsSets && !MayStandForOthers(w, source.Who) {
			continue
		}
		if x == nil {
			x = newExtension(ctx, New(new, w, facts))
		}
		if err := x.extend(ctx, source, opened, joinsSets); err != nil {
			return err
		}
		if !x.found.IsEmpty() {
			parts = append(parts, x.found.Clone())
		}
	}
	*found = proof.Join(parts)
	return nil
}

// EachUse passes some findings to use again, for all who are in their groups or can act as their
// accounts, as [Extend] finds them. The lists are valid only during the call. It fails only if the
// context ends.
func (n *Network) EachUse(ctx context.Context, findings proof.Findings, use func(proof.Findings)) error {
	x := newExtension(ctx, n)
	for source := range sourcesIn(findings) {
		if err := x.extend(ctx, source, nil, false); err != nil {
			return err
		}
		use(x.found)
	}
	return nil
}

// sourcesIn yields the gains, which have no code, and then the doubts.
func sourcesIn(findings proof.Findings) iter.Seq[gcpcanon.Doubt] {
	return func(yield func(gcpcanon.Doubt) bool) {
		for _, gain := range findings.Gains {
			if !yield(gcpcanon.Doubt{Delta: gain}) {
				return
			}
		}
		slices.Values(findings.Doubts)(yield)
	}
}

// isOnUnknownResource reports whether a possible gain may be on any resource. A gain on one
// without a full name is on one that the plan creates, and that holds no account yet.
func isOnUnknownResource(source gcpcanon.Doubt) bool {
	return source.Code == gcpcanon.DoubtUnknownValue && !source.Resource.IsFull()
}

func isAboutMembers(d *gcpcanon.Delta) bool {
	if d.Setting != nil {
		// A firewall names an account for its machines, which those who act as it do not have.
		return d.Who != "" && d.Setting.Concern != "firewall"
	}
	return d.Cause == gcpcanon.CauseGrant || d.Cause == gcpcanon.CauseRole || d.Cause == gcpcanon.CauseDenial || d.Cause == gcpcanon.CausePerimeter
}

// MayStandForOthers reports whether others may use the grants of a principal, as far as they can be found.
func MayStandForOthers(w *world.World, p gcpcanon.Principal) bool {
	return world.Parse(p).Realm == world.ServiceAccounts || isBasicSet(p) || world.IsGoogleGroup(p) && len(w.Settings.Groups) > 0
}

func newExtension(ctx context.Context, n *Network) *extension {
	entries := len(n.estate.Resources())
	for _, group := range n.world.Settings.Groups {
		entries += len(group.Members)
	}
	return &extension{
		Network: n, forOthers: n.newSearch(0), pool: smallestPool + poolPerEntry*entries, examples: map[string]*gcpcanon.Condition{},
		readIndex: sync.OnceValues(func() (map[gcpcanon.Principal][]*Grant, error) {
			all, err := n.readAll(ctx)
			return all.byMember(), err
		}),
	}
}

// A consequence is one gain, with the work that may still be spent on it. The gain has a
// Code if it is only possible.
type consequence struct {
	*extension
	source gcpcanon.Doubt
	work   int
}

func (x *extension) extend(ctx context.Context, source gcpcanon.Doubt, opened []*way, joinsSets bool) error {
	x.found = proof.Findings{Gains: x.found.Gains[:0], Doubts: x.found.Doubts[:0]}
	allowed := ownShare + x.pool/2
	c := &consequence{extension: x, source: source, work: allowed}
	held, err := c.holdingsBehind(opened, joinsSets)
	if err != nil {
		return err
	}
	c.addHoldings(source.Who, nil, held)
	c.addOthers(held)
	x.pool -= max(0, allowed-max(c.work, 0)-ownShare)
	return context.Cause(ctx)
}

// behind is what the accounts and the sets hold that a gain gives a way into.
type behind struct {
	links    []Link
	holdings []Holding
	// obstacle says why there may be more.
	obstacle proof.Obstacle
}

func (b *behind) isEmpty() bool { return len(b.holdings) == 0 && !b.obstacle.Exists() }

var (
	tooMuchHeld   = proof.Obstacle{Code: gcpcanon.DoubtMoreCases, Detail: "the accounts and sets that it leads to hold more than is listed; org what lists it"}
	tooManyOthers = proof.Obstacle{Code: gcpcanon.DoubtMoreCases, Detail: "more can use this than are listed; org who lists them"}
	unnamedHolder = proof.Obstacle{Code: gcpcanon.DoubtNotShown, Detail: "it can act as an account whose address is not shown, so what that holds is not known"}
)

func (c *consequence) holdingsBehind(opened []*way, joinsSets bool) (*behind, error) {
	on := c.sites[c.source.Resource]
	// A role that changes in a plan may be held anywhere.
	isAnywhere := on == nil && c.source.Cause == gcpcanon.CauseRole && naming.IsRole(naming.Short(string(c.source.Resource)))
	if len(opened) == 0 && !joinsSets || on == nil && !isAnywhere && !isOnUnknownResource(c.source) {
		return new(behind), nil
	}
	// Reading every policy also finds the accounts that only a grant names.
	all, err := c.readIndex()
	if err != nil {
		return nil, err
	}
	// Half of the work is kept for listing what is found.
	s := c.newHolderSearch(c.work / 2)
	s.links = []Link{{Principal: c.source.Who, Previous: -1, actor: c.source.Who, class: "gain"}}
	s.best[s.links[0].key()], s.best[linkKey{principal: c.source.Who}] = 0, 0
	for _, d := range c.doorsOfGain(on, opened) {
		s.enter(0, d)
	}
	if joinsSets {
		s.joinAll(0, c.basicSetsBelow[basicGrant{on, c.source.Role}])
	}
	s.findHolders()
	c.work -= c.work/2 - s.work
	found := &behind{links: s.links}
	if s.isCutShort() {
		found.obstacle = tooMuchHeld
	}
	isListed := map[gcpcanon.Principal]bool{gcpcanon.AllUsers: true, c.source.Who: true}
	for position, l := range s.links {
		if a := c.account(l.Principal); a != nil && a.isUnnamed && !found.obstacle.Exists() {
			found.obstacle = unnamedHolder
		}
		// What the public holds is no news, unless the member has no Google account.
		isPublic := l.Principal == gcpcanon.AllAuthenticatedUsers && world.Parse(c.source.Who).IsEmail()
		if isListed[l.Principal] || isPublic {
			continue
		}
		isListed[l.Principal] = true
		for _, g := range all[l.Principal] {
			if len(found.holdings) > c.work {
				found.obstacle = tooMuchHeld
				return found, nil
			}
			if h := c.holdingOf(g, g.On, nil); h.Lapse == "" {
				h.Link = position
				found.holdings = append(found.holdings, h)
			}
		}
	}
	return found, nil
}

// doorsOfGain returns the doors that a gain opens on a resource or, if that is nil, wherever
// its role is granted.
func (c *consequence) doorsOfGain(on *estate.Resource, opened []*way) []*door {
	if len(opened) == 0 {
		return nil
	}
	key := doorKey{on: on, role: c.source.Role}
	if c.source.Condition != nil {
		key.unknown.Code, key.unknown.Phrase = gcpcanon.DoubtNeedsMore, "the condition of the gain"
	}
	if c.source.Cause == gcpcanon.CauseDenial {
		key.unknown.Code, key.unknown.Phrase = gcpcanon.DoubtNeedsMore, "whether anything grants what is no longer denied"
	}
	if on != nil || isOnUnknownResource(c.source) {
		return []*door{{doorKey: key, ways: opened}}
	}
	var doors []*door
	for _, r := range c.sortedSites {
		if slices.ContainsFunc(c.doorsOn[r], func(d *door) bool { return d.role == key.role }) {
			key.on = r
			doors = append(doors, &door{doorKey: key, ways: opened})
		}
	}
	return doors
}

// affords takes the cost of a finding with some steps, and reports whether it could be paid.
func (c *consequence) affords(steps int) bool {
	if c.work <= steps {
		return false
	}
	c.work -= 1 + steps
	return true
}

// addHoldings adds what someone gains who reaches the gain's member by a chain.
func (c *consequence) addHoldings(who gcpcanon.Principal, chain []gcpcanon.Step, held *behind) {
	obstacle := held.obstacle
	for _, h := range held.holdings {
		if !c.affords(len(chain) + held.links[h.Link].Steps) {
			obstacle = tooMuchHeld
			break
		}
		d := gcpcanon.Delta{
			Cause: gcpcanon.CauseGrant, Who: who, Role: h.Role, Permissions: c.view.Roles().Of(h.Role).Permissions,
			Resource: c.world.Resource(h.On.Name), Condition: c.example(h.Condition()),
			Chain: slices.Concat(chain, chainTo(held.links, h.Link)), Origin: c.source.Origin,
		}
		c.add(d, len(h.DependsOn) > 0 || h.Doubt() != "" || h.Condition() != "" && d.Condition == nil)
	}
	if obstacle.Exists() {
		// The first account stands for all, and an empty role and resource for any.
		rest := gcpcanon.Delta{Cause: gcpcanon.CauseGrant, Who: who, Chain: chain, Origin: c.source.Origin}
		if len(held.links) > 1 {
			rest.Chain = slices.Concat(chain, chainTo(held.links, 1))
		}
		c.found.Doubts = append(c.found.Doubts, obstacle.Doubt(gcpcanon.MayGain, rest))
	}
}

// addOthers adds the gain, and what is behind it, for all who can act as its member.
func (c *consequence) addOthers(held *behind) {
	if !MayStandForOthers(c.world, c.source.Who) {
		return
	}
	// Even after the holdings have used up the work, a few others are listed.
	c.work = max(c.work, ownShare)
	s := c.forOthers
	s.restart(c.work / 2)
	s.admit(Link{Principal: c.source.Who, Previous: -1}, nil)
	s.findMembers()
	c.work -= c.work/2 - s.work
	// The gain itself comes first for everyone, and leaves room for a doubt about the rest.
	listed, isCutShort := min(1, len(s.links)), s.isCutShort()
	for ; listed < len(s.links); listed++ {
		if !c.affords(s.links[listed].Steps) {
			isCutShort = true
			break
		}
		d := c.source.Delta
		d.Who, d.Chain = s.links[listed].Principal, chainFrom(s.links, listed)
		c.add(d, false)
	}
	for position := 1; position < listed && !held.isEmpty(); position++ {
		c.addHoldings(s.links[position].Principal, chainFrom(s.links, position), held)
	}
	if isCutShort {
		rest := c.source.Delta
		if !held.isEmpty() {
			rest = gcpcanon.Delta{Cause: gcpcanon.CauseGrant, Origin: c.source.Origin}
		}
		rest.Who, rest.Chain = "", []gcpcanon.Step{{To: c.source.Who, How: ByAnyWay, NeedsMore: true}}
		c.found.Doubts = append(c.found.Doubts, tooManyOthers.Doubt(gcpcanon.MayGain, rest))
	}
}

// add adds a finding, as a doubt if the gain, one of the steps or the grant at the end is not sure.
func (c *consequence) add(d gcpcanon.Delta, isUnsure bool) {
	switch {
	case c.source.Code != "":
		c.found.Doubts = append(c.found.Doubts, gcpcanon.Doubt{Code: c.source.Code, Effect: gcpcanon.MayGain, Detail: c.source.Detail, Delta: d})
	case isUnsure || slices.ContainsFunc(d.Chain, func(step gcpcanon.Step) bool { return step.NeedsMore }):
		c.found.Doubts = append(c.found.Doubts, gcpcanon.Doubt{Code: gcpcanon.DoubtNeedsMore, Effect: gcpcanon.MayGain, Delta: d})
	default:
		c.found.Gains = append(c.found.Gains, d)
	}
}

// example returns requests that meet a condition. It returns nil for no condition, and for
// one that is not understood.
func (x *extension) example(expression string) *gcpcanon.Condition {
	example, isKnown := x.examples[expression]
	if isKnown || expression == "" {
		return example
	}
	if answer := x.prover.Find(x.prover.True(expression)); len(answer.Examples) > 0 {
		example = answer.Examples[0]
	}
	x.examples[expression] = example
	return example
}
