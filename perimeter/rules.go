package perimeter

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// RuleType is the constraint that admits the two kinds of rule.
type RuleType interface {
	IngressRule | EgressRule
	Rule
}

// Rules is a set of rules of one direction, such as a gcloud rule file holds.
// It is immutable. The zero value is empty.
type Rules[R RuleType] struct{ nodes []doc.Node }

// NewRules returns the set of these rules. Twins are kept.
func NewRules[R RuleType](rules ...R) Rules[R] {
	nodes := make([]doc.Node, len(rules))
	for i, r := range rules {
		_, nodes[i] = r.parts()
	}
	var set Rules[R]
	set.nodes = set.side().listType.Sorted(nodes).Kids
	return set
}

// ParseRules reads one rule or a list of them, from JSON or YAML:
//
//	rules, err := perimeter.ParseRules[perimeter.IngressRule](data)
//
// Its error is a [*gcpcanon.ParseError].
func ParseRules[R RuleType](data []byte) (Rules[R], error) {
	var set Rules[R]
	nodes, err := set.side().model.ParseAll(data)
	set.nodes = set.side().listType.Sorted(nodes).Kids
	return set, err
}

func (Rules[R]) side() *side {
	var r R
	s, _ := r.parts()
	return s
}

func (r Rules[R]) list() *doc.Node { return &doc.Node{Kind: doc.List, Kids: r.nodes} }

// Len returns the number of rules, twins included.
func (r Rules[R]) Len() int { return len(r.nodes) }

// Slice returns the rules, sorted by title and then by content.
func (r Rules[R]) Slice() []R {
	var all []R
	for _, node := range r.nodes {
		all = append(all, ruleOf[R](node))
	}
	return all
}

// Find returns the first rule that the selector picks.
func (r Rules[R]) Find(selector Selector) (R, bool) {
	i := slices.IndexFunc(r.nodes, func(n doc.Node) bool { return selector.picks(r.side(), &n) })
	if i < 0 {
		return ruleOf[R](doc.Node{}), false
	}
	return ruleOf[R](r.nodes[i]), true
}

// Equal reports whether both hold the same rules, in any order and number.
func (r Rules[R]) Equal(other Rules[R]) bool { return r.EqualWith(other) }

// EqualWith is [Rules.Equal] under options.
func (r Rules[R]) EqualWith(other Rules[R], opts ...gcpcanon.Option) bool {
	return r.side().listType.Equal(r.list(), other.list(), opts)
}

// Diff returns the changes from r to new. It pairs rules by title, and
// untitled ones by likeness, and shows only what changed inside a pair.
func (r Rules[R]) Diff(new Rules[R], opts ...gcpcanon.Option) gcpcanon.Diff {
	return r.side().listType.Changes(r.side().list, r.list(), new.list(), opts)
}

// Drift returns the changes from the desired rules r to live. The server
// chooses nothing in a rule, so it is [Rules.Diff].
func (r Rules[R]) Drift(live Rules[R], opts ...gcpcanon.Option) gcpcanon.Diff {
	return r.Diff(live, opts...)
}

// Canonical returns the comparison key: a JSON list that is the same for two
// sets exactly when they are equal.
func (r Rules[R]) Canonical(opts ...gcpcanon.Option) []byte {
	return r.side().model.ListJSON(r.side().listType.Canonical(r.list(), option.Apply(opts)).Kids)
}

// Fingerprint returns a versioned hash of the canonical form. It is the same
// in every release.
func (r Rules[R]) Fingerprint(opts ...gcpcanon.Option) string {
	return schema.Fingerprint(r.Canonical(opts...))
}

// MarshalJSON returns the wire form: a sorted list that keeps spelling, twins
// and unknown fields.
func (r Rules[R]) MarshalJSON() ([]byte, error) { return r.side().model.ListJSON(r.nodes), nil }

// Format returns the wire form, indented. It is the file that gcloud's
// --set-ingress-policies and --set-egress-policies take. They refuse an empty
// list; use their --clear forms for that.
func (r Rules[R]) Format() ([]byte, error) { return doc.Indent(r.side().model.ListJSON(r.nodes)), nil }

// UnmarshalJSON is [ParseRules]. JSON null changes nothing.
func (r *Rules[R]) UnmarshalJSON(data []byte) error { return schema.Unmarshal(r, data, ParseRules[R]) }

// String returns the rules as JSON, for people.
func (r Rules[R]) String() string { return string(r.list().JSON()) }

// Align returns a document equal to r in which all that did not change keeps
// prior's order and spelling. If nothing changed it is prior, byte for byte;
// otherwise it is compact JSON.
func (r Rules[R]) Align(prior []byte) ([]byte, error) {
	if _, err := ParseRules[R](prior); err != nil {
		return nil, err
	}
	return r.side().model.Align(r.side().listType, prior, r.list())
}
