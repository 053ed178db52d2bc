package reach

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A holderSearch finds the sets that a principal is in and the accounts that it can act as.
type holderSearch struct {
	*search
	// assumes says to go on through each set whose members are not known.
	assumes bool
	// ignoresDenials says to take the steps that a deny rule blocks, to learn which rule that is.
	ignoresDenials bool
	isOpened       map[doorAndClass]bool
	// isAssumedFor has the classes for which that has been done.
	isAssumedFor map[string]bool
}

type doorAndClass struct {
	door  *door
	class string
}

func (n *Network) newHolderSearch(work int) *holderSearch {
	return &holderSearch{search: n.newSearch(work), isOpened: map[doorAndClass]bool{}, isAssumedFor: map[string]bool{}}
}

func (s *holderSearch) findHolders() {
	s.run(func(position int) {
		l := s.links[position]
		if l.Principal == l.actor {
			who := world.Parse(l.Principal)
			s.links[position].class = s.classOf(&who)
			s.joinByName(position, &who)
		}
		// The groups above one that is only assumed are assumed in their own right, unless
		// their members are all known.
		if !l.isAssumed {
			s.joinAll(position, s.groups.Parents(l.Principal))
		}
		s.joinAll(position, s.basicParents[l.Principal])
		for _, d := range s.doorsOf[l.Principal] {
			s.enter(position, d)
		}
	})
}

func (s *holderSearch) inSet(position int, set gcpcanon.Principal) Link {
	next := s.after(position, set, nil)
	next.actor, next.class = s.links[position].actor, s.links[position].class
	return next
}

func (s *holderSearch) joinAll(position int, sets []gcpcanon.Principal) {
	for _, set := range sets {
		if set != s.links[position].actor && s.spend() {
			s.offer(s.inSet(position, set))
		}
	}
}

// joinByName offers the sets that hold an actor, or may, without listing it.
func (s *holderSearch) joinByName(position int, who *world.Member) {
	join := func(set *world.Member, isAssumed bool) {
		verdict := set.Holds(who)
		if verdict == gcpcanon.No || set.Name == who.Name {
			return
		}
		next := s.inSet(position, set.Name)
		if verdict == gcpcanon.Depends {
			next.dependOn([]string{whetherIn(set.Name)})
			next.isAssumed = isAssumed
		}
		s.offer(next)
	}
	for _, key := range append(world.HolderKeys(who.Name), "domain:"+who.Domain()) {
		for _, set := range s.byKey[key] {
			join(set, false)
		}
	}
	if a := s.account(who.Name); a != nil {
		for _, r := range a.lineage {
			s.joinAll(position, s.accountSets[r])
		}
	}
	if class := s.links[position].class; s.assumes && !s.isAssumedFor[class] {
		s.isAssumedFor[class] = true
		for _, set := range s.named {
			// An authorized view or routine of a dataset holds nobody.
			if !principal.IsAuthorizedResource(set.Name) && !s.excludes(set, who) {
				join(set, true)
			}
		}
	}
}

// enter offers the accounts behind a door.
func (s *holderSearch) enter(position int, d *door) {
	actor, key := s.links[position].actor, doorAndClass{d, s.links[position].class}
	if s.isOpened[key] {
		return
	}
	s.isOpened[key] = true
	s.enterLoosely(position, d)
	for _, a := range s.below[d.on] {
		if !s.spend() {
			return
		}
		if a.isDisabled || s.hasAsGood(linkKey{principal: a.name}, s.links[position].cost()+1) {
			continue
		}
		for _, o := range s.openingsOf(d, a) {
			if verdict, dependsOn := s.passes(o.barrier, actor); verdict != gcpcanon.No || s.ignoresDenials {
				next := s.after(position, a.name, o)
				next.actor = a.name
				next.dependOn(dependsOn)
				s.offer(next)
			}
		}
	}
}
