package reach

import (
	"math"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
)

// A Link is a principal that a search has reached. It holds only its last step, so that a
// long chain takes no more room than its principals.
type Link struct {
	Principal gcpcanon.Principal
	// Previous is the position of the link from which this one was reached, or -1.
	Previous int
	// Source is the position, among the links that the search started with, of the first of its chain.
	Source int
	// Steps counts the steps of the chain, and NeedsMore says that some step of it is not sure.
	Steps     int
	NeedsMore bool
	// DependsOn says why this link's own step is not sure.
	DependsOn []string

	// opening is nil for a step between a set and its member.
	opening *opening
	// barrier is, in a search for members, what those of this set must still get through.
	barrier *barrier
	// actor is, in a search for holdings, who makes the requests, and class is its class.
	actor gcpcanon.Principal
	class string
	// isAssumed says that nothing shows the actor to be in this set, and nothing that it is not.
	isAssumed bool
}

// Step returns the link's own step, as one that leads to a principal.
func (l *Link) Step(to gcpcanon.Principal) gcpcanon.Step {
	step := gcpcanon.Step{How: ByMembership}
	if l.opening != nil {
		step = l.opening.step
	}
	step.To, step.NeedsMore = to, len(l.DependsOn) > 0
	return step
}

// A search finds for each principal a chain of sure steps if there is one, and the shortest such.
type search struct {
	*Network
	links []Link
	// waiting has the links that are yet to be followed: the sure and then the others, each
	// by the number of their steps.
	waiting [2][][]Link
	best    map[linkKey]cost
	// work counts down with each step that is tried. The search stops where it runs out.
	work int
}

// A linkKey is the same for two links from which the same can be reached.
type linkKey struct {
	principal gcpcanon.Principal
	barrier   *barrier
	class     string
	isAssumed bool
}

// A cost is the number of steps of a chain, plus unsure if it needs more.
type cost int

const (
	unsure    cost = 1 << 30
	unlimited      = math.MaxInt
)

func (l *Link) key() linkKey { return linkKey{l.Principal, l.barrier, l.class, l.isAssumed} }

func (l *Link) cost() cost {
	if l.NeedsMore {
		return cost(l.Steps) + unsure
	}
	return cost(l.Steps)
}

func (n *Network) newSearch(work int) *search {
	return &search{Network: n, best: map[linkKey]cost{}, work: work}
}

// restart makes the search a new one that has the room of the old, whose links are overwritten.
func (s *search) restart(work int) {
	s.best = map[linkKey]cost{}
	s.links, s.work = s.links[:0], work
}

func (s *search) isCutShort() bool { return s.work < 0 }

// after returns the link that follows the one at a position.
func (s *search) after(position int, p gcpcanon.Principal, o *opening) Link {
	previous := &s.links[position]
	next := Link{Principal: p, Previous: position, Source: previous.Source, Steps: previous.Steps + 1, NeedsMore: previous.NeedsMore, opening: o}
	if o != nil {
		next.dependOn(o.dependsOn)
	}
	return next
}

func (l *Link) dependOn(phrases []string) {
	if len(phrases) > 0 {
		l.DependsOn, l.NeedsMore = slices.Concat(l.DependsOn, phrases), true
	}
}

func (s *search) hasAsGood(key linkKey, c cost) bool {
	best, isKnown := s.best[key]
	return isKnown && best <= c
}

func (s *search) offer(l Link) {
	if s.hasAsGood(l.key(), l.cost()) {
		return
	}
	s.best[l.key()] = l.cost()
	waiting := &s.waiting[l.cost()/unsure]
	for len(*waiting) <= l.Steps {
		*waiting = append(*waiting, nil)
	}
	(*waiting)[l.Steps] = append((*waiting)[l.Steps], l)
}

// spend counts one step that is tried, and reports whether the search may go on.
func (s *search) spend() bool {
	s.work--
	return !s.isCutShort()
}

// run takes the waiting links in the order of their cost, and follows each.
func (s *search) run(follow func(position int)) {
	for kind := range s.waiting {
		for steps := 0; steps < len(s.waiting[kind]); steps++ {
			for _, l := range s.waiting[kind][steps] {
				if s.best[l.key()] == l.cost() {
					s.links = append(s.links, l)
					follow(len(s.links) - 1)
				}
			}
			s.waiting[kind][steps] = s.waiting[kind][steps][:0]
		}
	}
}

// admit offers a link of a search for members, unless a barrier surely stops it. The members
// of a set are tested one by one when they are reached.
func (s *search) admit(l Link, b *barrier) {
	if s.hasAsGood(linkKey{principal: l.Principal}, l.cost()) || s.IsDisabled(l.Principal) {
		return
	}
	verdict, dependsOn := s.passes(b, l.Principal)
	switch {
	case verdict == gcpcanon.No:
		return
	case isIndividual(l.Principal):
		l.dependOn(dependsOn)
	case verdict == gcpcanon.Depends:
		l.barrier = b
	}
	s.offer(l)
}

// A passage is the same for two openings that let the same members through.
type passage struct {
	door      *door
	barrier   *barrier
	needsMore bool
}

// findMembers finds all who are in the waiting sets or can act as the waiting accounts.
func (s *search) findMembers() {
	// Links come in the order of their cost, so whatever has been opened once has nothing
	// better to give the second time.
	isVisited, isOpened := map[openingKey]bool{}, map[passage]bool{}
	isOpenedLoosely := map[*estate.Resource]bool{}
	s.run(func(position int) {
		l := s.links[position]
		a := s.account(l.Principal)
		if a == nil {
			s.admitAll(position, s.listed(l.Principal), nil, l.barrier)
			return
		}
		s.admitLoosely(position, a, isOpenedLoosely)
		for _, r := range a.lineage {
			doors := s.doorsOn[r]
			if len(doors) == 0 || isVisited[s.keyOf(doors[0], a)] {
				continue
			}
			isVisited[s.keyOf(doors[0], a)] = true
			for _, d := range doors {
				for _, o := range s.openingsOf(d, a) {
					if key := (passage{d, o.barrier, o.step.NeedsMore}); !isOpened[key] {
						isOpened[key] = true
						s.admitAll(position, d.members, o, o.barrier)
					}
				}
			}
		}
	})
	// A set that lists nobody stands for its members, so it shows what may stop them.
	for i := range s.links {
		if l := &s.links[i]; l.barrier != nil && len(s.listed(l.Principal)) == 0 {
			_, dependsOn := s.passes(l.barrier, l.Principal)
			l.dependOn(dependsOn)
		}
	}
}

func (s *search) admitAll(position int, members []gcpcanon.Principal, o *opening, b *barrier) {
	for _, member := range members {
		if !s.spend() {
			return
		}
		s.admit(s.after(position, member, o), b)
	}
}

// chainFrom returns the steps from a link of a search for members to the start of that search.
func chainFrom(links []Link, position int) []gcpcanon.Step {
	chain := slices.Grow([]gcpcanon.Step(nil), links[position].Steps)
	for l := &links[position]; l.Previous >= 0; l = &links[l.Previous] {
		chain = append(chain, l.Step(links[l.Previous].Principal))
	}
	return chain
}

// chainTo returns the steps from the start of a search for holdings to one of its links.
func chainTo(links []Link, position int) []gcpcanon.Step {
	chain := slices.Grow([]gcpcanon.Step(nil), links[position].Steps)
	for l := &links[position]; l.Previous >= 0; l = &links[l.Previous] {
		chain = append(chain, l.Step(l.Principal))
	}
	slices.Reverse(chain)
	return chain
}
