package condition

import (
	"cel.dev/cel-go/common/operators"

	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A goal is a two-valued formula without negation: all or any of its parts, or
// the claim that one variable has one of some values.
type goal struct {
	all      bool
	parts    []*goal
	variable int
	values   proof.Set // nil unless this is a claim
}

// A search looks for a request that meets a goal.
type search struct {
	budget    *proof.Budget
	index     map[variable]int
	variables []variable
	domains   [][]value
	possible  []proof.Set // the values that each variable can still have
	// forWitness makes every claim about an opaque variable false, so that what
	// is found holds whatever that variable is.
	forWitness bool
}

// newSearch returns nil if the domains are past the budget.
func newSearch(budget *proof.Budget, conditions ...*logic) *search {
	s := &search{budget: budget, index: map[variable]int{}}
	var tests [][]*test
	add := func(v variable) int {
		if _, known := s.index[v]; !known {
			s.index[v], s.variables, tests = len(s.variables), append(s.variables, v), append(tests, nil)
		}
		return s.index[v]
	}
	var collect func(*logic)
	collect = func(l *logic) {
		if !budget.Spend(10) {
			return
		}
		if l.test != nil {
			budget.Spend(l.test.size())
			if whole, isEntry := l.test.variable.whole(); isEntry {
				add(whole)
			}
			i := add(l.test.variable)
			tests[i] = append(tests[i], l.test)
		}
		for _, operand := range l.operands {
			collect(operand)
		}
	}
	for _, condition := range conditions {
		collect(condition)
	}
	for i, v := range s.variables {
		s.domains = append(s.domains, domainOf(v, tests[i], budget))
	}
	if budget.Exhausted() {
		return nil
	}
	return s
}

// whole returns, for an entry, the variable that is true if the request has the
// attribute that holds it.
func (v variable) whole() (variable, bool) {
	return variable{sort: truthSort, attribute: v.attribute}, v.sort == levelSort || v.sort == tagSort
}

// evaluates returns the goal "l evaluates to truth", or its negation. An error
// is neither truth, which is all that three values need.
func (s *search) evaluates(l *logic, truth, negated bool) *goal {
	switch l.operator {
	case operators.LogicalNot:
		return s.evaluates(l.operands[0], !truth, negated)
	case operators.LogicalAnd, operators.LogicalOr:
		g := &goal{all: (l.operator == operators.LogicalAnd) == truth != negated}
		for _, operand := range l.operands {
			g.parts = append(g.parts, s.evaluates(operand, truth, negated))
		}
		return g
	}
	claim := s.claim(l.test.variable, negated, func(x value) bool { return !x.missing && l.test.holds(x) == truth })
	if whole, isEntry := l.test.variable.whole(); isEntry {
		return &goal{all: !negated, parts: []*goal{claim, s.claim(whole, negated, isTrue)}}
	}
	return claim
}

func (s *search) claim(v variable, negated bool, holds func(value) bool) *goal {
	if v.opaque && s.forWitness {
		return &goal{}
	}
	i := s.index[v]
	g := &goal{variable: i, values: proof.NewSet(len(s.domains[i]))}
	for j, x := range s.domains[i] {
		if holds(x) != negated {
			g.values.Add(j)
		}
	}
	return g
}

// find reports whether some request makes wanted true and unwanted anything
// else. It leaves that request in possible.
func (s *search) find(wanted, unwanted *logic) bool {
	s.possible = nil
	for _, domain := range s.domains {
		s.possible = append(s.possible, proof.FullSet(len(domain)))
	}
	return s.solve(&goal{all: true, parts: []*goal{s.evaluates(wanted, true, false), s.evaluates(unwanted, true, true)}})
}

func (s *search) solve(g *goal) bool {
	met, next, _ := s.assess(g)
	if next == nil || s.budget.Exhausted() {
		return met && !s.budget.Exhausted()
	}
	before := s.possible[next.variable]
	for _, narrowed := range []proof.Set{before.And(next.values), before.AndNot(next.values)} {
		if s.possible[next.variable] = narrowed; s.solve(g) {
			return true
		}
	}
	s.possible[next.variable] = before
	return false
}

// assess says whether g is met. If that is still open, it returns the claim to
// decide next: one from the part with the fewest ways left to be met.
func (s *search) assess(g *goal) (met bool, next *goal, ways int) {
	s.budget.Spend(1 + len(g.values))
	if g.values != nil {
		inside, outside := s.possible[g.variable].Overlap(g.values)
		if inside && outside {
			return false, g, 1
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
