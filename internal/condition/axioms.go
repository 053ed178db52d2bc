package condition

// relations returns a condition that every real request makes true, and that
// ties together variables which the search would take to be independent.
func (s *search) relations() *logic {
	axioms := combine(and)
	for _, v := range s.variables {
		switch {
		case v.part == extractedPart:
			axioms.operands = append(axioms.operands, s.implications(v.whole(), extractionRule(v))...)
		case v == serviceVariable:
			axioms.operands = append(axioms.operands, s.implications(typeVariable, serviceRule)...)
		}
	}
	return axioms
}

var (
	typeVariable    = variable{attribute: ResourceType, sort: textSort}
	serviceVariable = variable{attribute: ResourceService, sort: textSort}
)

// A rule returns what follows if a variable is the text or, unless isWhole,
// starts with it. It returns nil if nothing follows.
type rule func(text string, isWhole bool) *logic

// implications applies a rule to each text that the question compares v with.
func (s *search) implications(v variable, rule rule) []*logic {
	i, isAsked := s.index[v]
	// If the request gives the attribute, whatever follows from it is computed
	// directly. An axiom could then only contradict the rest of the request, and
	// a contradiction would make everything look proved.
	if _, isGiven := s.known.lookUp(v); !isAsked || isGiven {
		return nil
	}
	var implications []*logic
	for _, t := range s.tests[i] {
		if t.relation != oneOf && t.relation != startsWith || !s.budget.Spend(nodeCost*t.cost()) {
			continue
		}
		for _, constant := range t.constants {
			if consequence := rule(constant.text, t.relation == oneOf); consequence != nil {
				premise := combine(and, newTest(v, present), newTest(v, t.relation, constant))
				implications = append(implications, combine(or, combine(not, premise), consequence))
			}
		}
	}
	return implications
}

func serviceRule(resourceType string, _ bool) *logic {
	service, ok := serviceOf(resourceType)
	if !ok {
		return nil
	}
	return newTest(serviceVariable, oneOf, scalar{text: service})
}

func extractionRule(v variable) rule {
	return func(text string, isWhole bool) *logic {
		rest, hasPrefix, hasSuffix := v.template.cut(text)
		switch {
		case isWhole || hasSuffix:
			return newTest(v, oneOf, scalar{text: v.template.extract(text)})
		case hasPrefix && v.template.suffix == "":
			return newTest(v, startsWith, scalar{text: rest})
		}
		return nil
	}
}
