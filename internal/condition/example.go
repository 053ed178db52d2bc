package condition

import (
	"slices"
	"strings"
)

// An instance is a request that meets a goal, whatever its other attributes are.
type instance struct {
	request Request
	// claims holds the claims that the values were chosen to meet.
	claims []*claim
}

// build returns a request for which the claims hold.
func (s *search) build(claims []*claim) (instance, bool) {
	values := map[string]Value{}
	for _, c := range claims {
		attribute := c.test.variable.attribute
		if _, chosen := values[attribute]; chosen {
			continue
		}
		s.budget.Spend(len(claims))
		value, ok := s.valueFor(claimsAbout(attribute, claims))
		if !ok {
			return instance{}, false
		}
		values[attribute] = value
	}
	// A request has a load balancing scheme only if it creates a forwarding rule.
	if creation, ok := values[ForwardingRule]; ok && creation.scalar != yes && values[LoadBalancingScheme].sort != noSort {
		values[LoadBalancingScheme] = Value{}
	}
	if !s.matchTypeAndService(values, claims) {
		return instance{}, false
	}
	if values[ResourceType].sort != noSort && values[ResourceName].sort != noSort {
		if name := Text(usualName(values[ResourceType].scalar.text)); fits(claimsAbout(ResourceName, claims), name) {
			values[ResourceName] = name
		}
	}
	return instance{Request{Values: values}, claims}, true
}

// valuesOf returns the values of v's domain that meet the claims about v. It
// leaves out the value that stands for a missing attribute.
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

// collectionFor returns a list or map with the entries that the claims need.
func (s *search) collectionFor(whole variable, claims []*claim) Value {
	byVariable := claimsByVariable(claims)
	value := Value{sort: whole.sort, entries: map[string]string{}}
	var permitted []string
	isLimited := false
	for _, v := range s.entries[whole] {
		about := byVariable[v]
		mayBeAbsent := fits(about, Value{})
		switch {
		case v.part == otherEntries && mayBeAbsent:
			isLimited = len(about) > 0
		case v.part == otherEntries:
			value.entries[s.unnamedKey(whole)] = s.valuesOf(v, about)[0].text
		case !mayBeAbsent:
			value.entries[v.entry] = s.valuesOf(v, about)[0].text
		case len(about) == 0:
			permitted = append(permitted, v.entry)
		}
	}
	// An empty list would meet hasOnly too, but a list of the permitted items
	// tells a reviewer more.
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

// matchTypeAndService chooses the type and the service again, so that they go
// together. It reports whether it could.
func (s *search) matchTypeAndService(values map[string]Value, claims []*claim) bool {
	typeClaims, serviceClaims := claimsAbout(ResourceType, claims), claimsAbout(ResourceService, claims)
	if values[ResourceType].sort == noSort || serviceClaims == nil {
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
