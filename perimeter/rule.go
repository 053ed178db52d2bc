package perimeter

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Direction tells ingress rules from egress rules.
type Direction string

// The two directions.
const (
	Ingress Direction = "ingress"
	Egress  Direction = "egress"
)

// A Rule is an [IngressRule] or an [EgressRule].
type Rule interface {
	Direction() Direction
	Title() string
	Fingerprint(opts ...gcpcanon.Option) string
	parts() (*side, doc.Node)
}

// An IngressRule lets requests into a perimeter. It is immutable. The zero
// value is a rule that admits nothing.
type IngressRule struct{ rule[inward] }

// An EgressRule lets requests out of a perimeter. It is immutable. The zero
// value is a rule that admits nothing.
type EgressRule struct{ rule[outward] }

// NewIngressRule returns the rule with these parts.
func NewIngressRule(fields IngressFields) IngressRule {
	return ruleOf[IngressRule](ingress.model.Build(doc.From(fields)))
}

// NewEgressRule returns the rule with these parts.
func NewEgressRule(fields EgressFields) EgressRule {
	return ruleOf[EgressRule](egress.model.Build(doc.From(fields)))
}

// Fields returns a copy of the rule's parts. It has no unknown fields: a rule
// made from it is Equal to this one only if there are none.
func (r IngressRule) Fields() IngressFields { return doc.Into[IngressFields](&r.node) }

// Fields returns a copy of the rule's parts. It has no unknown fields: a rule
// made from it is Equal to this one only if there are none.
func (r EgressRule) Fields() EgressFields { return doc.Into[EgressFields](&r.node) }

// Equal reports whether both are the same rule, in any order. Titles count.
func (r IngressRule) Equal(other IngressRule) bool { return r.EqualWith(other) }

// Equal reports whether both are the same rule, in any order. Titles count.
func (r EgressRule) Equal(other EgressRule) bool { return r.EqualWith(other) }

// EqualWith is [IngressRule.Equal] under options.
func (r IngressRule) EqualWith(other IngressRule, opts ...gcpcanon.Option) bool {
	return ingress.model.Equal(&r.node, &other.node, opts)
}

// EqualWith is [EgressRule.Equal] under options.
func (r EgressRule) EqualWith(other EgressRule, opts ...gcpcanon.Option) bool {
	return egress.model.Equal(&r.node, &other.node, opts)
}

// Diff returns the changes inside the rule from r to new.
func (r IngressRule) Diff(new IngressRule, opts ...gcpcanon.Option) gcpcanon.Diff {
	return ingress.model.Changes("", &r.node, &new.node, opts)
}

// Diff returns the changes inside the rule from r to new.
func (r EgressRule) Diff(new EgressRule, opts ...gcpcanon.Option) gcpcanon.Diff {
	return egress.model.Changes("", &r.node, &new.node, opts)
}

// rule holds what both directions share. The direction is a type parameter so
// that the zero value of a rule knows it.
type rule[D interface{ side() *side }] struct{ node doc.Node }

type (
	inward  struct{}
	outward struct{}
)

func (inward) side() *side  { return ingress }
func (outward) side() *side { return egress }

func (rule[D]) side() *side {
	var direction D
	return direction.side()
}

func (r rule[D]) parts() (*side, doc.Node) { return r.side(), r.node }

func ruleOf[R RuleType](node doc.Node) R {
	var r R
	switch r := any(&r).(type) {
	case *IngressRule:
		r.node = node
	case *EgressRule:
		r.node = node
	}
	return r
}

// Direction returns Ingress or Egress.
func (r rule[D]) Direction() Direction { return r.side().direction }

// Title returns the title, or "".
func (r rule[D]) Title() string { return r.node.Str("title") }

// Canonical returns the JSON under which the rule is compared.
func (r rule[D]) Canonical(opts ...gcpcanon.Option) []byte {
	return r.side().model.CanonicalJSON(&r.node, opts)
}

// Fingerprint returns a versioned hash of the canonical form, fit to be a
// resource ID. It is the same in every release.
func (r rule[D]) Fingerprint(opts ...gcpcanon.Option) string {
	return schema.Fingerprint(r.Canonical(opts...))
}

// String returns the rule as JSON, for people.
func (r rule[D]) String() string { return string(r.node.JSON()) }

// MarshalJSON returns the wire form: sorted, with spelling and unknown fields
// kept.
func (r rule[D]) MarshalJSON() ([]byte, error) { return r.side().model.JSON(&r.node), nil }

// UnmarshalJSON reads one rule, bare or as a list of one. JSON null changes
// nothing.
func (r *rule[D]) UnmarshalJSON(data []byte) error {
	return schema.Unmarshal(&r.node, data, r.side().model.Parse)
}

// meaning returns the canonical tree of a rule under no option.
func (s *side) meaning(rule *doc.Node) *doc.Node {
	return s.model.Canonical(rule, &option.Settings{})
}
