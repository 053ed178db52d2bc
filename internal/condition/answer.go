package condition

import (
	"cmp"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// An Answer says which requests meet a formula. With neither an example nor a
// doubt, it is a proof that none does. Answers are shared: do not change one.
type Answer struct {
	// Examples has the requests for each way of meeting the formula, grouped. A nil
	// example stands for every request.
	Examples []*gcpcanon.Condition
	// Doubt is the one thing that prevents a proof. If there are examples, it
	// says why they may not be all of them.
	Doubt proof.Obstacle
	// Decisive names the conditions on which the answer rests, or is nil if there are none.
	Decisive *gcpcanon.Condition
}

// moreCases is the doubt of an answer whose examples may not show every request.
var moreCases = proof.Obstacle{Code: gcpcanon.DoubtMoreCases}

// Record records the answer as findings about some access.
func (a Answer) Record(record *proof.Record, known gcpcanon.Delta) {
	for _, known.Condition = range a.Examples {
		record.Add(known)
	}
	if a.Doubt.Exists() {
		known.Condition = a.Decisive
		record.Possible(known, a.Doubt)
	}
}

// InDoubt returns the answer with a doubt in place of its examples.
func (a Answer) InDoubt(doubt proof.Obstacle) Answer {
	return Answer{Doubt: doubt, Decisive: a.Decisive}
}

// Never reports whether it is proved that no request meets the formula.
func (a Answer) Never() bool { return len(a.Examples) == 0 && !a.Doubt.Exists() }

// Find returns the requests that meet f.
func (p *Prover) Find(f *Formula) Answer { return p.Gain(p.Any(), f) }

// Never reports whether it is proved that no request meets f. It is quicker than
// Find, since it builds no example.
func (p *Prover) Never(f *Formula) bool {
	p.budget.Begin()
	s := newSearch(p.budget, Request{}, f)
	return s != nil && s.provesImpossible(s.goalOf(f, false))
}

// Gain returns the requests that meet new and do not meet old.
func (p *Prover) Gain(old, new *Formula) Answer {
	switch {
	case old == new, old == &p.always, new == &p.never:
		return Answer{}
	case old == &p.never && new == &p.always:
		return Answer{Examples: everyRequest}
	}
	// Answers are cached, because every member of one binding leads to the same
	// question.
	question := [2]*Formula{old, new}
	answer, asked := p.answers[question]
	if asked {
		return answer
	}
	if p.answers == nil {
		p.answers = map[[2]*Formula]Answer{}
	}
	p.budget.Begin()
	answer = p.memory.recall(p, old, new)
	p.answers[question] = answer
	return answer
}

// everyRequest has the one example of a plain grant.
var everyRequest = []*gcpcanon.Condition{nil}

func (p *Prover) gain(old, new *Formula) Answer {
	// A condition that the old side has in the same words is dropped without
	// being parsed, and costs no budget. A removal is therefore proved safe
	// however hard its conditions are.
	isOld := map[*Formula]bool{}
	for _, way := range old.alternatives(nil) {
		isOld[way] = true
	}
	var added []*Formula
	unchanged := map[*Formula]bool{}
	for _, way := range new.alternatives(nil) {
		if isOld[way] {
			unchanged[way] = true
		} else {
			added = append(added, way)
		}
	}
	p.budget.Spend(len(isOld) + len(added))
	if len(added) == 0 {
		return Answer{}
	}
	f := p.All(p.Any(added...), p.Not(old))
	s := newSearch(p.budget, Request{}, f)
	if s == nil {
		return Answer{Doubt: proof.OverBudget}
	}
	s.unchanged = unchanged
	return s.answer(f).restingOn(f)
}

// restingOn returns the answer with the conditions of its formula named in it.
func (a Answer) restingOn(f *Formula) Answer {
	if a.Never() {
		return a
	}
	expressions := slices.Compact(slices.Sorted(slices.Values(f.expressions(nil, map[*Formula]bool{}))))
	if len(expressions) > 0 {
		a.Decisive = &gcpcanon.Condition{Expressions: expressions}
	}
	for _, example := range a.Examples {
		if example != nil {
			example.Expressions = expressions
		}
	}
	return a
}

// expressions appends the CEL of each leaf that has not been seen.
func (f *Formula) expressions(list []string, seen map[*Formula]bool) []string {
	if seen[f] {
		return list
	}
	seen[f] = true
	if f.kind == isTrue || f.kind == isFalse {
		return append(list, f.text)
	}
	for _, part := range f.parts {
		list = part.expressions(list, seen)
	}
	return list
}

// alternatives appends the operands of f, at any depth, if f is an "any of".
// Otherwise it appends f itself.
func (f *Formula) alternatives(list []*Formula) []*Formula {
	if f.kind != anyOf {
		return append(list, f)
	}
	for _, part := range f.parts {
		list = part.alternatives(list)
	}
	return list
}

func (s *search) answer(f *Formula) Answer {
	g := s.goalOf(f, false)
	claims, possible := s.mayBeMet(g)
	if s.budget.Exhausted() {
		return Answer{Doubt: proof.OverBudget}
	}
	if !possible {
		return Answer{}
	}
	// A request that lacks an attribute is shown only if nothing else will do.
	for _, allPresent := range []bool{true, false} {
		found, isCutShort := s.survey(g, f, allPresent)
		if len(found) > 0 && isCutShort {
			return Answer{Examples: s.describe(found), Doubt: moreCases}
		}
		if len(found) > 0 {
			return Answer{Examples: s.describe(found), Doubt: s.unshownCause(g)}
		}
	}
	if cause := opaqueCause(claims); cause.Exists() {
		return Answer{Doubt: cause}
	}
	if s.budget.Exhausted() {
		return Answer{Doubt: proof.OverBudget}
	}
	return Answer{Doubt: s.unbuiltCause(claims)}
}

func opaqueCause(claims []*claim) proof.Obstacle {
	for _, c := range claims {
		if v := c.test.variable; v.isOpaque() {
			return proof.Obstacle{Code: cmp.Or(v.code, gcpcanon.DoubtOpaqueCondition), Detail: "it depends on " + v.name()}
		}
	}
	return proof.Obstacle{}
}

// unbuiltCause returns the doubt for a search that could neither build an
// example nor prove that there is none. It names the attribute for which no
// value was found.
func (s *search) unbuiltCause(claims []*claim) proof.Obstacle {
	attribute := "the request"
	for _, c := range claims {
		v := c.test.variable
		if _, ok := s.valueFor(claimsAbout(v.attribute, claims)); ok {
			continue
		}
		attribute = v.attribute
		if name := v.clock.zone.name; name != "" {
			return proof.Obstacle{Code: gcpcanon.DoubtTimeZone, Detail: "it depends on the rules of the time zone " + name + ", which can change"}
		}
	}
	return proof.Obstacle{Code: gcpcanon.DoubtOpaqueCondition, Detail: "it depends on whether " + attribute + " can meet all its tests at once"}
}
