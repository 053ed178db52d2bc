package reach

import (
	"context"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/estate"
)

// A census has the grants of a whole estate, sorted by resource. Walking millions of them in that
// order, which is how they lie in memory, takes half as long as walking them by member.
type census struct {
	batches [][]Grant
	// members has the member of each grant in turn, and byName each of them once.
	members []*grantee
	byName  map[gcpcanon.Principal]*grantee
}

// A grantee is a principal that some grants name.
type grantee struct {
	// count is the number of those grants.
	count int
	// links has the positions at which the search of [Network.What] reached it.
	links []int
}

// each yields every grant with its member.
func (c *census) each(yield func(*Grant, *grantee) bool) {
	members := c.members
	for _, batch := range c.batches {
		for i := range batch {
			if !yield(&batch[i], members[i]) {
				return
			}
		}
		members = members[len(batch):]
	}
}

// byMember returns the grants that name each principal, sorted by resource.
func (c *census) byMember() map[gcpcanon.Principal][]*Grant {
	index := make(map[gcpcanon.Principal][]*Grant, len(c.byName))
	for g := range c.each {
		index[g.Member] = append(index[g.Member], g)
	}
	return index
}

// readAll reads every policy. It fails only if the context ends.
func (n *Network) readAll(ctx context.Context) (*census, error) {
	all := &census{byName: map[gcpcanon.Principal]*grantee{}}
	err := doc.Each(ctx, Batches(n.estate.Resources()), func(batch []*estate.Resource) []Grant {
		return n.grantsOn(batch...)
	}, func(found []Grant) error {
		all.batches = append(all.batches, found)
		for i := range found {
			member := all.byName[found[i].Member]
			if member == nil {
				member = new(grantee)
				// Copies of the names lie together, so that looking them up stays within the processor's cache.
				all.byName[gcpcanon.Principal(strings.Clone(string(found[i].Member)))] = member
				n.noteMembers(found[i : i+1])
			}
			member.count++
			all.members = append(all.members, member)
		}
		return nil
	})
	return all, err
}

// Holdings is the answer to "what can this member do?".
type Holdings struct {
	// Links has the member, the sets that hold it and the accounts that it can act as.
	Links []Link
	// Holdings is sorted by resource.
	Holdings []Holding
	Gaps     []Gap
}

// What returns all the grants that a member can use. It fails only if the context ends.
func (n *Network) What(ctx context.Context, member gcpcanon.Principal) (Holdings, error) {
	all, err := n.readAll(ctx)
	if err != nil {
		return Holdings{}, err
	}
	s := n.newHolderSearch(unlimited)
	s.startFrom(member)
	count := 0
	for position := range s.links {
		reached := all.byName[s.links[position].Principal]
		if reached == nil {
			continue
		}
		if reached.links == nil {
			count += reached.count
		}
		reached.links = append(reached.links, position)
	}
	l := listing{holderSearch: s, holdings: make([]Holding, 0, count), blocks: map[barrierAtLink][]Block{}}
	for g, member := range all.each {
		l.add(g, member.links)
	}
	return Holdings{Links: s.links, Holdings: l.holdings, Gaps: n.gapsOfMember(s.links)}, nil
}

// A listing gathers the holdings at the links of a search.
type listing struct {
	*holderSearch
	holdings []Holding
	anywhere target
	blocks   map[barrierAtLink][]Block
}

type barrierAtLink struct {
	barrier *barrier
	link    int
}

// add lists a grant for the first of the links that lead to its member. A set is reached again by
// an account that deny rules treat otherwise, so a grant that was blocked is listed again.
func (l *listing) add(g *Grant, links []int) {
	if len(links) == 0 {
		return
	}
	verdict, dependsOn := l.settle(g.requirement(), &l.anywhere)
	if verdict == gcpcanon.No {
		return
	}
	b := l.barrierOf(Question{Resource: g.On, Role: g.Role}, g)
	for _, position := range links {
		h := l.holdingOf(g, g.On, dependsOn)
		h.Link, h.Blocks = position, l.blocksAt(b, position)
		if l.links[position].NeedsMore && h.Verdict == gcpcanon.Yes {
			h.Verdict = gcpcanon.Depends
		}
		l.holdings = append(l.holdings, h)
		// Listing it again can only tell something new if the rule is known to be about it.
		if len(h.Blocks) == 0 || !l.view.Roles().Of(g.Role).Known {
			return
		}
	}
}

func (l *listing) blocksAt(b *barrier, link int) []Block {
	if b == nil {
		return nil
	}
	key := barrierAtLink{b, link}
	blocks, isKnown := l.blocks[key]
	if !isKnown {
		blocks = l.blocksAgainst(b, l.links[link].actor)
		l.blocks[key] = blocks
	}
	return blocks
}
