package condition

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A goal is a formula in the shape that the search needs. Unlike a condition it
// is only ever met or not met, and it has no negation. It is a single claim, or
// it requires all of its parts, or any of them.
type goal struct {
	all   bool
	parts []*goal
	claim *claim
}

// A claim says that a test has a given outcome. A negated claim says that the
// test has any other outcome.
type claim struct {
	test     *test
	outcome  outcomes
	negated  bool
	variable int       // The variable's place in the search.
	values   proof.Set // The values of its domain for which the claim holds.
	// presentValues is values without the missing one.
	presentValues proof.Set
	// unchanged marks a claim whose only purpose is to keep the request from
	// meeting a condition that both sides of a comparison have.
	unchanged bool
}

func (c *claim) holds(x scalar) bool { return (c.test.on(x) == c.outcome) != c.negated }

// claimsAbout returns the claims about an attribute, or a part of it.
func claimsAbout(attribute string, claims []*claim) []*claim {
	var about []*claim
	for _, c := range claims {
		if v := c.test.variable; v.attribute == attribute && !v.isOpaque() {
			about = append(about, c)
		}
	}
	return about
}

func claimsByVariable(claims []*claim) map[variable][]*claim {
	byVariable := map[variable][]*claim{}
	for _, c := range claims {
		byVariable[c.test.variable] = append(byVariable[c.test.variable], c)
	}
	return byVariable
}

// changedClaims returns the claims that are not marked as unchanged.
func changedClaims(claims []*claim) []*claim {
	return slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return c.unchanged })
}

// fits reports whether claims about one attribute all hold for a value of it.
func fits(claims []*claim, attribute Value) bool {
	for _, c := range claims {
		if !c.holds(c.test.variable.of(attribute)) {
			return false
		}
	}
	return true
}

func constantGoal(met bool) *goal { return &goal{all: met} }

// joinGoals returns all or any of the parts, without those that are constant.
func joinGoals(all bool, parts ...*goal) *goal {
	joined := &goal{all: all}
	for _, part := range parts {
		isConstant := part.claim == nil && len(part.parts) == 0
		if !isConstant {
			joined.parts = append(joined.parts, part)
		} else if part.all != all {
			return part
		}
	}
	if len(joined.parts) == 1 {
		return joined.parts[0]
	}
	return joined
}

func (g *goal) eachClaim(visit func(*claim)) {
	if g.claim != nil {
		visit(g.claim)
	}
	for _, part := range g.parts {
		part.eachClaim(visit)
	}
}

// goalOf returns the goal that f is met or, if negated, that it is not.
func (s *search) goalOf(f *Formula, negated bool) *goal {
	var g *goal
	switch {
	case f.kind == negation:
		g = s.goalOf(f.parts[0], !negated)
	case f.isLeaf():
		g = s.hasOutcome(f.logic(), outcomeOf(f.kind != isFalse), negated)
	default:
		parts := make([]*goal, len(f.parts))
		for i, part := range f.parts {
			parts[i] = s.goalOf(part, negated)
		}
		g = joinGoals((f.kind == allOf) != negated, parts...)
	}
	if negated && s.unchanged[f] {
		g.eachClaim(func(c *claim) { c.unchanged = true })
	}
	return g
}

// hasOutcome returns the goal that l has an outcome, which is true or false. If
// negated is set, it returns the goal that l does not have it. CEL's third
// result, an error, needs no goal of its own, because it is the case in which l
// is neither true nor false.
func (s *search) hasOutcome(l *logic, outcome outcomes, negated bool) *goal {
	switch l.operator {
	case failure:
		return constantGoal(negated)
	case not:
		return s.hasOutcome(l.operands[0], outcome.not(), negated)
	case and, or:
		parts := make([]*goal, len(l.operands))
		for i, operand := range l.operands {
			parts[i] = s.hasOutcome(operand, outcome, negated)
		}
		needsAll := (l.operator == and) == (outcome == mayBeTrue)
		return joinGoals(needsAll != negated, parts...)
	case ifElse:
		return joinGoals(false,
			joinGoals(true, s.hasOutcome(l.operands[0], mayBeTrue, false), s.hasOutcome(l.operands[1], outcome, negated)),
			joinGoals(true, s.hasOutcome(l.operands[0], mayBeFalse, false), s.hasOutcome(l.operands[2], outcome, negated)))
	}
	if _, known := s.known.lookUp(l.test.variable); known {
		return constantGoal((l.on(s.known) == outcome) != negated)
	}
	if l.operator == hasOnly {
		return s.hasOutcome(s.noOtherEntry(l.test), outcome, negated)
	}
	return s.claimGoal(l.test, outcome, negated)
}

// noOtherEntry expresses hasOnly as a goal. Every entry that the test does not
// list must be absent, both those that other tests name and those that none
// does.
func (s *search) noOtherEntry(only *test) *logic {
	some := combine(or)
	entries := s.entries[only.variable]
	if !s.budget.Spend(nodeCost * len(entries)) {
		return some
	}
	for _, entry := range entries {
		if entry.part == otherEntries || !only.lists(scalar{text: entry.entry}) {
			some.operands = append(some.operands, newTest(entry, present))
		}
	}
	return combine(not, some)
}

func (s *search) claimGoal(t *test, outcome outcomes, negated bool) *goal {
	c := &claim{test: t, outcome: outcome, negated: negated, variable: s.index[t.variable]}
	domain := s.domains[c.variable]
	c.values, c.presentValues = proof.NewSet(len(domain)), proof.NewSet(len(domain))
	for i, x := range domain {
		if !c.holds(x) {
			continue
		}
		c.values.Add(i)
		if !x.missing {
			c.presentValues.Add(i)
		}
	}
	return &goal{claim: c}
}
