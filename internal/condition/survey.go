package condition

import "slices"

// mostInstances bounds the requests that are shown for one question.
const mostInstances = 100

// A survey collects a request for each way of meeting a goal: each operand of an
// ||, and each item of a list. A reviewer then sees every name that was added, and
// not only the first.
type survey struct {
	*search
	formula    *Formula
	allPresent bool
	found      []instance
	isCutShort bool
}

// explore looks at the alternatives inside g. The context is what else must be
// met for g to matter.
func (s *survey) explore(g *goal, context []*goal) {
	if g.unchanged {
		return
	}
	if !g.all {
		for _, way := range s.ways(g) {
			if s.show(joinGoals(true, append(slices.Clone(context), way)...)) {
				s.explore(way, context)
			}
		}
		return
	}
	for i, part := range g.parts {
		if s.budget.Spend(len(context) + len(g.parts)) {
			s.explore(part, slices.Concat(context, g.parts[:i], g.parts[i+1:]))
		}
	}
}

// ways returns the alternatives of a goal that is not a conjunction.
func (s *survey) ways(g *goal) []*goal {
	c := g.claim
	if c == nil {
		return g.parts
	}
	var ways []*goal
	for _, constant := range c.test.constants {
		if len(c.test.constants) > 1 && c.holds(constant) && s.budget.Spend(len(s.domains[c.variable])) {
			ways = append(ways, s.claimGoal(newTest(c.test.variable, oneOf, constant).test, mayBeTrue, false))
		}
	}
	return ways
}

// show sees to it that some request found meets g, and reports whether one does.
func (s *survey) show(g *goal) bool {
	if s.isCutShort || s.budget.Exhausted() {
		return false
	}
	if slices.ContainsFunc(s.found, func(found instance) bool { return s.isMetBy(g, found.request) }) {
		return true
	}
	found, ok := s.findInstance(g, s.formula, s.allPresent)
	if !ok {
		return false
	}
	if len(s.found) == mostInstances {
		s.isCutShort = true
		return false
	}
	s.found = append(s.found, found)
	return true
}

// doubt says why the requests found may not show all the ways of meeting g.
func (s *survey) doubt(g *goal) string {
	if s.isCutShort || s.budget.Exhausted() {
		return "there may be more cases than are shown"
	}
	if !slices.ContainsFunc(s.variables, variable.isOpaque) {
		return ""
	}
	claims, possible := s.mayBeMet(joinGoals(true, g, s.notSurely(g)))
	if !possible {
		return ""
	}
	return opaqueCause(claims)
}

// notSurely returns the goal that g is not met without the help of an opaque claim.
func (s *search) notSurely(g *goal) *goal {
	if c := g.claim; c != nil {
		if c.test.variable.isOpaque() {
			return constantGoal(true)
		}
		return s.claimGoal(c.test, c.outcome, !c.negated)
	}
	parts := make([]*goal, len(g.parts))
	for i, part := range g.parts {
		parts[i] = s.notSurely(part)
	}
	return joinGoals(!g.all, parts...)
}

// isMetBy reports whether the attributes that the request gives meet g.
func (s *search) isMetBy(g *goal, request Request) bool {
	s.budget.Spend(1)
	if c := g.claim; c != nil {
		v := c.test.variable
		attribute, known := request.lookUp(v)
		if v.part == otherEntries {
			_, hasOther := attribute.entries[s.unnamedKey(v.whole())]
			return known && c.holds(scalar{missing: !hasOther})
		}
		return known && c.holds(v.of(attribute))
	}
	for _, part := range g.parts {
		if s.isMetBy(part, request) != g.all {
			return !g.all
		}
	}
	return g.all
}
