package condition

import (
	"slices"
	"strings"
)

// An instance is a request that meets a goal, whatever its other attributes are.
type instance struct {
	request Request
	// claims holds, by attribute, the claims that the values were chosen to meet.
	claims map[string][]*claim
}

// mostAttempts bounds how often one search tries to build a request from values
// that turn out not to go together.
const mostAttempts = 32

// findInstance looks for a request that meets g, and that evaluating f confirms.
// With allPresent, it lacks no attribute but those that have a default.
func (s *search) findInstance(g *goal, f *Formula, allPresent bool) (found instance, ok bool) {
	s.reset(true)
	for i, v := range s.variables {
		if allPresent && v.part == wholePart && !strings.HasPrefix(v.attribute, APIPrefix) {
			s.possible[i] = s.claimGoal(newTest(v, present).test, mayBeTrue, false).claim.values
		}
	}
	attempts := 0
	s.solve(joinGoals(true, g, s.axioms), func() bool {
		attempts++
		found, ok = s.build(s.reasons(g, nil))
		ok = ok && f.outcomes(found.request) == mayBeTrue
		return ok || attempts == mostAttempts
	})
	return found, ok
}

// build returns a request for which the claims hold.
func (s *search) build(claims []*claim) (instance, bool) {
	built := instance{Request{Values: map[string]Value{}}, map[string][]*claim{}}
	var attributes []string
	for _, c := range claims {
		attribute := c.test.variable.attribute
		attributes = append(attributes, attribute)
		built.claims[attribute] = append(built.claims[attribute], c)
	}
	values := built.request.Values
	for _, attribute := range withoutRepeats(attributes) {
		value, ok := s.valueFor(built.claims[attribute])
		if !ok {
			return instance{}, false
		}
		values[attribute] = value
	}
	// Only a request that creates a forwarding rule has a scheme.
	if creation, ok := values[ForwardingRule]; ok && creation.scalar != yes && built.claims[LoadBalancingScheme] != nil {
		values[LoadBalancingScheme] = Value{}
	}
	if built.claims[ResourceType] != nil && built.claims[ResourceService] != nil {
		return built, s.matchTypeAndService(built)
	}
	return built, true
}

// valuesOf returns the values of v's domain, but for missing, that meet the claims
// about v.
func (s *search) valuesOf(v variable, claims []*claim) []scalar {
	domain := s.domains[s.index[v]]
	s.budget.Spend(len(claims))
	values := slices.DeleteFunc(slices.Clone(domain), func(x scalar) bool { return x.missing })
	for _, c := range claims {
		if c.test.variable == v {
			s.budget.Spend(len(values))
			values = slices.DeleteFunc(values, func(x scalar) bool { return !c.holds(x) })
		}
	}
	return values
}

// valueFor returns a value that meets claims about one attribute. It is missing
// only if nothing else is found.
func (s *search) valueFor(claims []*claim) (Value, bool) {
	whole := claims[0].test.variable.whole()
	if slices.ContainsFunc(claims, func(c *claim) bool { return c.test.variable.sort != whole.sort }) {
		return Value{}, fits(claims, Value{}) // No value has two types.
	}
	values := s.valuesOf(whole, claims)
	switch {
	case len(values) == 0:
	case whole.sort == listSort || whole.sort == mapSort:
		return s.collectionFor(whole, claims), true
	case whole.sort == timeSort:
		if t, found := s.exampleTime(claims); found {
			return Instant(t), true
		}
	default:
		for _, x := range append(values, textScalars(s.assembledTexts(claims))...) {
			value := Value{sort: whole.sort, scalar: x}
			if s.budget.Spend(len(claims)*(1+len(x.text)/16)) && fits(claims, value) {
				return value, true
			}
		}
	}
	return Value{}, fits(claims, Value{})
}

// usualItems holds an item for the lists whose items have a known form.
var usualItems = map[string]string{
	APIPrefix + "iam.googleapis.com/modifiedGrantsByRole": "roles/owner",
}

// collectionFor returns a list or map with the entries that the claims need.
func (s *search) collectionFor(whole variable, claims []*claim) Value {
	byVariable := map[variable][]*claim{}
	for _, c := range claims {
		byVariable[c.test.variable] = append(byVariable[c.test.variable], c)
	}
	value := Value{sort: whole.sort, entries: map[string]string{}}
	var permitted []string
	isLimited := false
	for _, v := range s.entries[whole] {
		about := byVariable[v]
		mayBeAbsent := !slices.ContainsFunc(about, func(c *claim) bool { return !c.holds(missing) })
		switch {
		case v.part == otherEntries && mayBeAbsent:
			isLimited = len(about) > 0
		case v.part == otherEntries:
			value.entries[s.unnamedKey(whole)] = s.unnamedValue(whole)
		case !mayBeAbsent:
			value.entries[v.entry] = s.valuesOf(v, about)[0].text
		case len(about) == 0:
			permitted = append(permitted, v.entry)
		}
	}
	// An empty list meets hasOnly, but what it permits tells a reviewer more.
	if len(value.entries) == 0 && isLimited && whole.sort == listSort {
		return List(permitted...)
	}
	return value
}

// unnamedKey returns an item or key that the question does not name.
func (s *search) unnamedKey(whole variable) string {
	isNamed := func(key string) bool {
		_, named := s.index[whole.withEntry(key)]
		return named
	}
	if usual, ok := usualItems[whole.attribute]; ok && !isNamed(usual) {
		return usual
	}
	key := "other"
	for isNamed(key) {
		key += "2"
	}
	return key
}

func (s *search) unnamedValue(whole variable) string {
	if whole.sort == listSort {
		return ""
	}
	return "example"
}

// matchTypeAndService chooses the type and the service again, so that they go
// together. It reports whether it could.
func (s *search) matchTypeAndService(built instance) bool {
	values := built.request.Values
	typeClaims, serviceClaims := built.claims[ResourceType], built.claims[ResourceService]
	if values[ResourceType].sort == noSort {
		return true
	}
	var types []string
	for _, x := range s.valuesOf(typeVariable, typeClaims) {
		types = append(types, x.text)
	}
	if values[ResourceService].sort != noSort {
		types = append(types, values[ResourceService].scalar.text+"/Example")
	}
	for _, resourceType := range types {
		service, _, found := strings.Cut(resourceType, "/")
		if found && fits(typeClaims, Text(resourceType)) && fits(serviceClaims, Text(service)) {
			values[ResourceType], values[ResourceService] = Text(resourceType), Text(service)
			return true
		}
	}
	_, impliesService := serviceOf(values[ResourceType].scalar.text)
	return !impliesService
}
