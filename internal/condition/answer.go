package condition

import "github.com/gcpcanon/gcpcanon/internal/proof"

// An Answer says which requests meet a formula. With neither an example nor a
// doubt, it is a proof that none does. Answers are shared: do not change one.
type Answer struct {
	// Examples has a request for each way of meeting the formula, grouped.
	Examples []Example
	// Doubt names the one thing that prevents a proof. If there are examples, it
	// says why they may not be all of them.
	Doubt string
}

// moreCases is the doubt of an answer whose examples may not show every request.
const moreCases = "there may be more cases than are shown"

// Never reports whether it is proved that no request meets the formula.
func (a Answer) Never() bool { return len(a.Examples) == 0 && a.Doubt == "" }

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
	// Answers are cached, because every member of one binding leads to the same
	// question.
	question := [2]*Formula{old, new}
	answer, asked := p.answers[question]
	if !asked {
		p.budget.Begin()
		answer = p.gain(old, new)
		p.answers[question] = answer
	}
	return answer
}

func (p *Prover) gain(old, new *Formula) Answer {
	if old.isEmpty(allOf) {
		return Answer{}
	}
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
	return s.answer(f)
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
	if cause := opaqueCause(claims); cause != "" {
		return Answer{Doubt: cause}
	}
	if s.budget.Exhausted() {
		return Answer{Doubt: proof.OverBudget}
	}
	return Answer{Doubt: s.unbuiltCause(claims)}
}

func opaqueCause(claims []*claim) string {
	for _, c := range claims {
		if c.test.variable.isOpaque() {
			return "it depends on " + c.test.variable.name()
		}
	}
	return ""
}

// unbuiltCause returns the doubt for a search that could neither build an
// example nor prove that there is none. It names the attribute for which no
// value was found.
func (s *search) unbuiltCause(claims []*claim) string {
	attribute := "the request"
	for _, c := range claims {
		v := c.test.variable
		if _, ok := s.valueFor(claimsAbout(v.attribute, claims)); ok {
			continue
		}
		attribute = v.attribute
		if name := v.clock.zone.name; name != "" {
			return "it depends on the rules of the time zone " + name + ", which can change"
		}
	}
	return "it depends on whether " + attribute + " can meet all its tests at once"
}
