package condition

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A search looks for values of the variables of one question that meet a goal.
type search struct {
	budget *proof.Budget
	// known holds the attributes that the request gives. The search does not vary
	// them.
	known     Request
	index     map[variable]int
	variables []variable
	tests     [][]*test
	domains   [][]scalar
	// entries lists, for a list or map, the variables of its entries.
	entries map[variable][]variable
	// axioms says how the variables of every real request are related.
	axioms *goal
	// unchanged holds the alternatives that both sides of a comparison have.
	unchanged map[*Formula]bool

	// possible holds the values that each variable can still have.
	possible []proof.Set
	// forExample makes every claim about an opaque variable false, so that what
	// is found holds whatever that variable is.
	forExample bool
}

// newSearch prepares the search for a formula. It returns nil if the budget
// runs out while it does so.
func newSearch(budget *proof.Budget, known Request, f *Formula) *search {
	s := &search{budget: budget, known: known, index: map[variable]int{}, entries: map[variable][]variable{}}
	f.eachLeaf(budget, func(leaf *Formula) { s.collect(leaf.logic()) })
	axioms := s.relations()
	s.collect(axioms)
	for i, v := range s.variables {
		if budget.Exhausted() {
			return nil
		}
		domain := domainOf(v, s.tests[i], budget)
		// Google gives every request a time, whatever the service and the type of resource.
		if _, isGiven := known.lookUp(v); v.attribute == Time && !isGiven {
			domain = slices.DeleteFunc(domain, func(x scalar) bool { return x == missing })
		}
		s.domains = append(s.domains, domain)
	}
	if budget.Exhausted() {
		return nil
	}
	s.axioms = s.hasOutcome(axioms, mayBeTrue, false)
	return s
}

// collect notes the variables of a condition, and the tests on each.
func (s *search) collect(l *logic) {
	if !s.budget.Spend(nodeCost) {
		return
	}
	for _, operand := range l.operands {
		s.collect(operand)
	}
	if l.test == nil {
		return
	}
	s.budget.Spend(l.test.cost())
	v := l.test.variable
	if l.operator == isTest {
		i := s.add(v)
		s.tests[i] = append(s.tests[i], l.test)
		return
	}
	for _, key := range l.test.constants {
		s.add(v.withEntry(key.text))
	}
	v.part = otherEntries
	s.add(v)
}

func (s *search) add(v variable) int {
	if known, ok := s.index[v]; ok {
		return known
	}
	i := len(s.variables)
	s.index[v] = i
	s.variables = append(s.variables, v)
	s.tests = append(s.tests, nil)
	if v.part == entryPart || v.part == otherEntries {
		s.entries[v.whole()] = append(s.entries[v.whole()], v)
	}
	return i
}

// provesImpossible reports whether it is proved that no request meets g.
func (s *search) provesImpossible(g *goal) bool {
	_, possible := s.mayBeMet(g)
	return !possible && !s.budget.Exhausted()
}

// mayBeMet returns claims that meet g and that are not known to contradict each
// other. Finding none is a proof, unless the budget has run out.
func (s *search) mayBeMet(g *goal) (claims []*claim, possible bool) {
	s.reset(false)
	possible = s.solve(joinGoals(true, g, s.axioms), func() bool {
		claims = s.reasons(g, nil)
		return !s.isNoTime(claimsAbout(Time, claims))
	})
	return claims, possible
}

func (s *search) reset(forExample bool) {
	s.budget.Spend(len(s.domains))
	s.forExample = forExample
	s.possible = s.possible[:0]
	for _, domain := range s.domains {
		s.possible = append(s.possible, proof.FullSet(len(domain)))
	}
}

// solve narrows the variables until g is met and accept agrees. It tries each
// open claim as true and then as false.
func (s *search) solve(g *goal, accept func() bool) bool {
	met, next, _ := s.assess(g)
	if s.budget.Exhausted() {
		return false
	}
	if next == nil {
		return met && accept()
	}
	before := s.possible[next.variable]
	for _, narrowed := range []proof.Set{before.And(next.values), before.AndNot(next.values)} {
		s.possible[next.variable] = narrowed
		if s.solve(g, accept) {
			return true
		}
	}
	s.possible[next.variable] = before
	return false
}

// assess says whether g is met. If that is still open, it returns the claim to
// decide next: one from the part with the fewest ways left to be met.
func (s *search) assess(g *goal) (met bool, next *claim, ways int) {
	s.budget.Spend(1)
	if c := g.claim; c != nil {
		s.budget.Spend(len(c.values))
		if s.forExample && c.test.variable.isOpaque() {
			return false, nil, 0
		}
		inside, outside := s.possible[c.variable].Overlap(c.values)
		if inside && outside {
			return false, c, 1
		}
		return inside, nil, 0
	}
	for _, part := range g.parts {
		partMet, partNext, partWays := s.assess(part)
		switch {
		case partNext == nil && partMet != g.all:
			return partMet, nil, 0
		case partNext == nil:
		case next == nil || g.all && partWays < ways:
			next, ways = partNext, partWays
		case !g.all:
			ways += partWays
		}
	}
	return g.all && next == nil, next, ways
}

// reasons appends the claims that make g met, which it must be. Any request for
// which those claims hold meets g too.
func (s *search) reasons(g *goal, claims []*claim) []*claim {
	if g.claim != nil {
		return append(claims, g.claim)
	}
	for _, part := range g.parts {
		if g.all {
			claims = s.reasons(part, claims)
		} else if met, _, _ := s.assess(part); met {
			return s.reasons(part, claims)
		}
	}
	return claims
}
