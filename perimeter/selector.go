package perimeter

import (
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Selector picks a rule out of a configuration. The zero Selector picks none.
type Selector struct {
	match func(s *side, rule schema.Value) bool
	// key picks the same rules as match does. A Builder uses it to find them in a
	// map, without testing each rule.
	key    func() ruleKey
	copies bool
}

// A ruleKey is one of the three ways to name a rule. The ways are by value, by
// title and by fingerprint, and a key sets only the fields for its own.
type ruleKey struct {
	direction                     Direction
	title, canonical, fingerprint string
}

func valueKey(s *side, rule schema.Value) ruleKey {
	return ruleKey{direction: s.direction, canonical: string(s.model().CanonicalJSON(rule, nil))}
}

// keysOf returns every key that names a rule, with the key of its value first.
func keysOf(s *side, rule schema.Value) []ruleKey {
	byValue := valueKey(s, rule)
	keys := []ruleKey{byValue, {fingerprint: schema.Fingerprint([]byte(byValue.canonical))}}
	if rule.Has("title") {
		keys = append(keys, ruleKey{direction: s.direction, title: rule.Str("title")})
	}
	return keys
}

// ByValue picks the rule that is equal to rule, title included.
func ByValue(rule Rule) Selector {
	if isNil(rule) {
		return Selector{}
	}
	wanted, value := rule.parts()
	meaning := value.Canonical(nil)
	return Selector{
		match: func(s *side, rule schema.Value) bool {
			return s == wanted && rule.Str("title") == meaning.Str("title") && rule.Canonical(nil).Same(meaning.Value)
		},
		key: func() ruleKey { return valueKey(wanted, value) },
	}
}

// ByTitle picks the rule with this direction and title. An empty title picks
// none.
func ByTitle(direction Direction, title string) Selector {
	title = doc.Clean(title)
	return Selector{
		match: func(s *side, rule schema.Value) bool {
			return s.direction == direction && title != "" && rule.Str("title") == title
		},
		key: func() ruleKey { return ruleKey{direction: direction, title: title} },
	}
}

// ByFingerprint picks the rule whose Fingerprint method, called with no option,
// returns this text.
func ByFingerprint(fingerprint string) Selector {
	return Selector{
		match: func(s *side, rule schema.Value) bool {
			return schema.Fingerprint(s.model().CanonicalJSON(rule, nil)) == fingerprint
		},
		key: func() ruleKey { return ruleKey{fingerprint: fingerprint} },
	}
}

// AllMatches lets an edit remove or replace every rule that s picks. Without
// it an edit refuses when there are several, because an equal rule may belong
// to someone else.
func (s Selector) AllMatches() Selector {
	s.copies = true
	return s
}

func (s Selector) picks(side *side, rule schema.Value) bool {
	return s.match != nil && s.match(side, rule)
}
