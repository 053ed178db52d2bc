package perimeter

import (
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Selector picks a rule out of a configuration. The zero Selector picks none.
type Selector struct {
	match  func(s *side, rule schema.Value) bool
	copies bool
}

// ByValue picks the rule that is equal to rule, title included.
func ByValue(rule Rule) Selector {
	if isNil(rule) {
		return Selector{}
	}
	wanted, value := rule.parts()
	meaning := value.Canonical(nil)
	return Selector{match: func(s *side, rule schema.Value) bool {
		return s == wanted && rule.Str("title") == meaning.Str("title") && rule.Canonical(nil).Same(meaning.Value)
	}}
}

// ByTitle picks the rule with this direction and title. An empty title picks
// none.
func ByTitle(direction Direction, title string) Selector {
	title = doc.Clean(title)
	return Selector{match: func(s *side, rule schema.Value) bool {
		return s.direction == direction && title != "" && rule.Str("title") == title
	}}
}

// ByFingerprint picks the rule whose Fingerprint, under no option, this is.
func ByFingerprint(fingerprint string) Selector {
	return Selector{match: func(s *side, rule schema.Value) bool {
		return schema.Fingerprint(s.model().CanonicalJSON(rule, nil)) == fingerprint
	}}
}

// AllMatches lets an edit remove or replace every rule that s picks. Without
// it an edit refuses when there are several, because a twin may belong to
// someone else.
func (s Selector) AllMatches() Selector {
	s.copies = true
	return s
}

func (s Selector) picks(side *side, rule schema.Value) bool {
	return s.match != nil && s.match(side, rule)
}
