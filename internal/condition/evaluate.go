package condition

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// tooComplex is what a verdict depends on if the budget runs out before the
// attributes that matter are known.
const tooComplex = "a question that is too complex to decide within the budget of work"

// Evaluate says whether the request meets f. For Depends it also lists, sorted,
// the attributes and phrases that would settle it.
func (p *Prover) Evaluate(f *Formula, request Request) (verdict gcpcanon.Verdict, dependsOn []string) {
	if verdict := f.on(request); verdict != gcpcanon.Depends {
		return verdict, nil
	}
	// What is unknown may make no difference, as in "x && !x".
	p.budget.Begin()
	s := newSearch(p.budget, request, f)
	if s == nil {
		return gcpcanon.Depends, []string{tooComplex}
	}
	met := s.goalOf(f, false)
	if p.budget.Exhausted() {
		return gcpcanon.Depends, []string{tooComplex} // The goal may lack some of its claims.
	}
	if s.provesImpossible(met) {
		return gcpcanon.No, nil
	}
	if s.provesImpossible(s.goalOf(f, true)) {
		return gcpcanon.Yes, nil
	}
	met.eachClaim(func(c *claim) { dependsOn = append(dependsOn, c.test.variable.name()) })
	slices.Sort(dependsOn)
	return gcpcanon.Depends, slices.Compact(dependsOn)
}

// name returns what an answer says that it depends on. That is the attribute
// or, for an opaque variable, the expression that is not evaluated.
func (v variable) name() string {
	if v.sort == opaqueSort {
		return usertext.Quote(v.attribute) + ", which is not evaluated"
	}
	return v.attribute
}

// on evaluates f directly, with no search. It takes each unknown by itself, so
// it may answer Depends where the unknowns cancel out.
func (f *Formula) on(request Request) gcpcanon.Verdict {
	switch f.outcomes(request) {
	case mayBeTrue:
		return gcpcanon.Yes
	case mayBeFalse:
		return gcpcanon.No
	default:
		return gcpcanon.Depends
	}
}

func (f *Formula) outcomes(request Request) outcomes {
	switch f.kind {
	case isTrue, unknownFact:
		return f.logic().on(request).is(mayBeTrue)
	case isFalse:
		return f.logic().on(request).is(mayBeFalse)
	case negation:
		return f.parts[0].outcomes(request).not()
	}
	result := outcomeOf(f.kind == allOf)
	for _, part := range f.parts {
		if f.kind == allOf {
			result = result.and(part.outcomes(request))
		} else {
			result = result.or(part.outcomes(request))
		}
	}
	return result
}

// on returns the results that the condition can have for the request.
func (l *logic) on(request Request) outcomes {
	switch l.operator {
	case failure:
		return mayFail
	case not:
		return l.operands[0].on(request).not()
	case and, or:
		result := outcomeOf(l.operator == and)
		for _, operand := range l.operands {
			if l.operator == and {
				result = result.and(operand.on(request))
			} else {
				result = result.or(operand.on(request))
			}
		}
		return result
	case ifElse:
		switch l.operands[0].on(request) {
		case mayBeTrue:
			return l.operands[1].on(request)
		case mayBeFalse:
			return l.operands[2].on(request)
		}
		return anyOutcome
	}
	attribute, known := request.lookUp(l.test.variable)
	if !known {
		return anyOutcome
	}
	if l.operator == isTest {
		return l.test.on(l.test.variable.of(attribute))
	}
	for key := range attribute.entries {
		if !l.test.lists(scalar{text: key}) {
			return mayBeFalse
		}
	}
	return mayBeTrue
}

// outcomes is the set of results that a condition can have.
type outcomes uint8

const (
	mayBeTrue outcomes = 1 << iota
	mayBeFalse
	mayFail
	anyOutcome = mayBeTrue | mayBeFalse | mayFail
)

func outcomeOf(truth bool) outcomes {
	if truth {
		return mayBeTrue
	}
	return mayBeFalse
}

// is returns the possible answers to the question whether the result is the
// wanted one.
func (o outcomes) is(wanted outcomes) outcomes {
	var result outcomes
	if o&wanted != 0 {
		result |= mayBeTrue
	}
	if o&^wanted != 0 {
		result |= mayBeFalse
	}
	return result
}

func (o outcomes) not() outcomes {
	result := o & mayFail
	if o&mayBeTrue != 0 {
		result |= mayBeFalse
	}
	if o&mayBeFalse != 0 {
		result |= mayBeTrue
	}
	return result
}

// and follows CEL: false on either side wins, even over an error.
func (o outcomes) and(other outcomes) outcomes {
	result := o&other&mayBeTrue | (o|other)&mayBeFalse
	if o != mayBeFalse && other != mayBeFalse {
		result |= (o | other) & mayFail
	}
	return result
}

func (o outcomes) or(other outcomes) outcomes { return o.not().and(other.not()).not() }
