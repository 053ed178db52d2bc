package estate

import (
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A search looks, on one resource, for what one side allows and the other does not.
// From the old side to the new it finds gains, and the other way round losses.
type search struct {
	from, to standing
	losing   bool
	found    *findings
	budget   *proof.Budget
	prover   *condition.Prover
}

// searches returns the search for gains and the search for losses on a resource. Each
// has a budget of its own, so that no answer depends on what else was judged.
func (c *comparison) searches(found *findings, name string) [2]search {
	old, new := c.old.standingOf(name, c.new), c.new.standingOf(name, c.old)
	return [2]search{newSearch(found, old, new, false), newSearch(found, new, old, true)}
}

func newSearch(found *findings, from, to standing, losing bool) search {
	budget := new(proof.Budget)
	return search{from: from, to: to, losing: losing, found: found, budget: budget, prover: condition.NewProver(budget)}
}

// at returns the same search on another resource, which must exist on the side
// s.to.
func (s search) at(name string) search {
	s.from, s.to = s.from.standingOf(name, s.to.side), s.to.standingOf(name, s.from.side)
	return s
}

// record returns the record for what one origin causes in this direction.
func (s search) record(origin string) *proof.Record {
	record := s.found.of(origin)
	record.Losing = s.losing
	return record
}

// unlessHidden turns the answer of a gain into a doubt if a part of the estate that
// is not known could make its examples wrong.
func unlessHidden(answer condition.Answer, gap string) condition.Answer {
	if gap == "" {
		return answer
	}
	return condition.Answer{Doubt: gap}
}
