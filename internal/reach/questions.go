package reach

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
)

// A Question is about one role or one permission on one resource.
type Question struct {
	Resource *estate.Resource
	// Object is the name of an object in the resource, which is then a bucket. It may be empty.
	Object string
	// One of these is empty.
	Role       gcpcanon.Role
	Permission gcpcanon.Permission
	inquiry    *estate.Inquiry
}

// Ask returns a question.
func (n *Network) Ask(r *estate.Resource, object, roleOrPermission string) Question {
	q := Question{Resource: r, Object: object, inquiry: n.view.Inquire(r, roleOrPermission)}
	q.Role, q.Permission = q.inquiry.Asked()
	return q
}

// A Lapse says why a grant that stands in a policy gives nothing.
type Lapse string

// These are the lapses. Package inventory documents them.
const (
	Expired      Lapse = "expired"
	Deleted      Lapse = "deleted"
	Disabled     Lapse = "disabled"
	RoleDisabled Lapse = "role-disabled"
	Prevented    Lapse = "prevented"
)

// A Holding is a grant, with what decides whether someone can use it.
type Holding struct {
	*Grant
	Verdict gcpcanon.Verdict
	Lapse   Lapse
	// DependsOn lists what decides whether the grant applies, besides the Blocks.
	DependsOn []string
	Blocks    []Block
	// Link is, in an answer about a member, the position of the link for the grant's member.
	Link int
}

// WhetherDefaultACL is what an entry of a default ACL depends on.
const WhetherDefaultACL = "whether the object still has the ACL with which new ones start"

// holdingOf returns a grant, as it applies on a resource, with all that does not depend on who uses it.
func (n *Network) holdingOf(g *Grant, on *estate.Resource, dependsOn []string) Holding {
	h := Holding{Grant: g, Verdict: gcpcanon.Yes, DependsOn: dependsOn}
	contents, prevention := n.view.Roles().Of(g.Role), n.estate.Prevention(on, g.Member)
	if prevention == estate.MaybePrevented {
		h.DependsOn = append(slices.Clip(h.DependsOn), estate.WhetherPrevented)
	}
	switch {
	case isDeleted(g.Member):
		h.Lapse = Deleted
	case prevention == estate.Prevented:
		h.Lapse = Prevented
	case n.HasExpired(g.Condition()):
		h.Lapse = Expired
	case n.IsDisabled(g.Member):
		h.Lapse = Disabled
	case contents.Known && contents.Permissions.Len() == 0:
		h.Lapse = RoleDisabled
	case g.Kind == DefaultObjectACL:
		h.DependsOn = append(slices.Clip(h.DependsOn), WhetherDefaultACL)
	}
	if h.Lapse != "" {
		h.Verdict, h.DependsOn = gcpcanon.No, nil
	} else if len(h.DependsOn) > 0 {
		h.Verdict = gcpcanon.Depends
	}
	return h
}

// holdingsFor returns the grants that give what is asked about, or may, or once did, from the
// resource upwards.
func (n *Network) holdingsFor(q Question) []Holding {
	var holdings []Holding
	t := n.targetOf(q)
	for r := range n.estate.Lineage(q.Resource) {
		own := slices.DeleteFunc(n.grantsOn(r), func(g Grant) bool { return !q.inquiry.MayGive(g.Role) })
		n.noteMembers(own)
		for _, g := range own {
			verdict, dependsOn := n.settle(g.requirement(), t)
			if doubt := q.inquiry.RoleDoubt(g.Role); doubt != "" {
				dependsOn = append([]string{doubt}, dependsOn...)
			}
			if verdict != gcpcanon.No {
				holdings = append(holdings, n.holdingOf(&g, q.Resource, dependsOn))
			}
		}
	}
	return holdings
}

// barrierOf returns the deny rules that are about what a grant gives of a question.
func (n *Network) barrierOf(q Question, g *Grant) *barrier {
	// A service that does not check its callers does not ask IAM at all.
	if g.Kind == InvokerCheckOff {
		return nil
	}
	return n.barrierFor(barrierKey{n.placeOf(q.Resource), q.Permission, q.Role})
}

// usedBy returns a holding with the deny rules that someone meets. They take away
// permissions and never a role, so they decide only a question about a permission.
func (n *Network) usedBy(who gcpcanon.Principal, h Holding, q Question) Holding {
	b := n.barrierOf(q, h.Grant)
	h.Blocks = n.blocksAgainst(b, who)
	if q.Permission == "" || h.Verdict == gcpcanon.No {
		return h
	}
	verdict, _ := n.passes(b, who)
	if verdict != gcpcanon.Yes {
		h.Verdict = verdict
	}
	return h
}

// Holders is the answer to "who can do this?".
type Holders struct {
	Holdings []Holding
	// Links has the members of the holdings, and all who reach them. The Source of each is the
	// position of a holding.
	Links []Link
	Gaps  []Gap
}

// Who returns the grants that give what is asked about, and all who can use them.
func (n *Network) Who(q Question) Holders {
	holdings := n.holdingsFor(q)
	s := n.newSearch(unlimited)
	for i, h := range holdings {
		holdings[i] = n.usedBy(h.Member, h, q)
		if h.Verdict == gcpcanon.No {
			continue
		}
		var b *barrier
		if q.Permission != "" {
			b = n.barrierOf(q, h.Grant)
		}
		s.admit(Link{Principal: h.Member, Previous: -1, Source: i, NeedsMore: h.Verdict != gcpcanon.Yes}, b)
	}
	s.findMembers()
	gaps := slices.Concat(n.gapsOf(q), n.gapsOfLinks(s.links))
	if len(holdings) == 0 {
		gaps = append(gaps, n.gapsOfNobody(q)...)
	}
	return Holders{Holdings: holdings, Links: s.links, Gaps: withoutRepeats(gaps)}
}

// A Way is a chain that leads from a member to a grant. Its verdict is that of all of it.
type Way struct {
	Holding
	Chain []gcpcanon.Step
}

// An Explanation is the answer to "can this member do this?".
type Explanation struct {
	Verdict gcpcanon.Verdict
	// Ways has the shortest way for Yes. Otherwise it has the first few that may be open or,
	// if there is none, that are closed.
	Ways []Way
	// DependsOn lists what would settle any of the ways, shown or not.
	DependsOn []string
	Gaps      []Gap
}

// Why says whether a member can do what is asked about, and how.
func (n *Network) Why(member gcpcanon.Principal, q Question) Explanation {
	holdings := n.holdingsFor(q)
	s := n.newHolderSearch(unlimited)
	s.assumes = true
	uses := s.usesOf(member, holdings, q)
	answer := Explanation{Verdict: gcpcanon.No}
	if len(uses) > 0 {
		answer.Verdict = uses[0].Verdict
	}
	answer.Gaps = n.gapsThatMatter(q, s, uses, answer.Verdict)
	if answer.Verdict == gcpcanon.No {
		s = n.newHolderSearch(unlimited)
		s.ignoresDenials = true
		uses = s.usesOf(member, holdings, q)
	} else {
		uses = slices.DeleteFunc(uses, func(h Holding) bool { return h.Verdict != answer.Verdict })
	}
	mostShown := 5
	switch answer.Verdict {
	case gcpcanon.Yes:
		mostShown = 1
	case gcpcanon.Depends:
		answer.DependsOn = s.dependenciesOf(uses, q)
	case gcpcanon.No:
	}
	isShown := map[*Grant]bool{}
	for _, h := range uses {
		if isShown[h.Grant] || len(isShown) == mostShown {
			continue
		}
		isShown[h.Grant] = true
		h.Verdict, h.Blocks = answer.Verdict, append(s.blocksOnTheWay(h.Link), h.Blocks...)
		answer.Ways = append(answer.Ways, Way{h, chainTo(s.links, h.Link)})
	}
	if len(answer.Gaps) > 0 {
		answer.Verdict = gcpcanon.Depends
	}
	return answer
}

var verdictOrder = map[gcpcanon.Verdict]int{gcpcanon.Yes: 0, gcpcanon.Depends: 1, gcpcanon.No: 2}

// usesOf searches from a member, and returns the holdings that it reaches, the best first.
func (s *holderSearch) usesOf(member gcpcanon.Principal, holdings []Holding, q Question) []Holding {
	s.startFrom(member)
	byMember := map[gcpcanon.Principal][]Holding{}
	for _, h := range holdings {
		byMember[h.Member] = append(byMember[h.Member], h)
	}
	var uses []Holding
	for position, l := range s.links {
		for _, h := range byMember[l.Principal] {
			h = s.usedBy(l.actor, h, q)
			h.Link = position
			if l.NeedsMore && h.Verdict == gcpcanon.Yes {
				h.Verdict = gcpcanon.Depends
			}
			uses = append(uses, h)
		}
	}
	slices.SortStableFunc(uses, func(a, b Holding) int { return verdictOrder[a.Verdict] - verdictOrder[b.Verdict] })
	return uses
}

// startFrom runs the search. Nothing can be reached from a member that cannot sign in.
func (s *holderSearch) startFrom(member gcpcanon.Principal) {
	first := Link{Principal: member, Previous: -1, actor: member}
	if s.IsDisabled(member) || isDeleted(member) {
		s.links = []Link{first}
		return
	}
	s.offer(first)
	s.findHolders()
}

// dependenciesOf returns, sorted, what some holdings and their chains depend on.
func (s *holderSearch) dependenciesOf(uses []Holding, q Question) []string {
	var phrases []string
	isListed := map[int]bool{}
	for _, h := range uses {
		phrases = append(phrases, h.DependsOn...)
		if q.Permission != "" {
			_, ifDenied := s.passes(s.barrierOf(q, h.Grant), s.links[h.Link].actor)
			phrases = append(phrases, ifDenied...)
		}
		for at := h.Link; at >= 0 && !isListed[at]; at = s.links[at].Previous {
			isListed[at] = true
			phrases = append(phrases, s.links[at].DependsOn...)
		}
	}
	return sorted(phrases)
}

// blocksOnTheWay returns the deny rules that block a step of a chain, or may.
func (s *holderSearch) blocksOnTheWay(position int) []Block {
	var blocks []Block
	for l := &s.links[position]; l.Previous >= 0; l = &s.links[l.Previous] {
		if l.opening != nil {
			blocks = append(blocks, s.blocksAgainst(l.opening.barrier, s.links[l.Previous].actor)...)
		}
	}
	slices.Reverse(blocks)
	return blocks
}
