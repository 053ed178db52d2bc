package perimeter

import "github.com/gcpcanon/gcpcanon/internal/doc"

// WithTitle returns the rule with another title, or with none for "". Unknown fields stay.
func (r IngressRule) WithTitle(title string) IngressRule {
	return ruleOf[IngressRule](r.value().With("title", doc.Text(title)))
}

// WithFrom returns the rule with other identities and sources. The fields that this
// library does not know stay, except those inside a source that was changed or removed.
func (r IngressRule) WithFrom(from IngressFrom) IngressRule {
	return ruleOf[IngressRule](r.value().Rebuilt(ingress.from, doc.From(from)))
}

// WithTo returns the rule with other resources, operations and roles. The fields that
// this library does not know stay, except those inside an operation that was removed
// or a selector that was changed. An operation that was changed is recognised by its
// service, unless several changed operations have that service.
func (r IngressRule) WithTo(to IngressTo) IngressRule {
	return ruleOf[IngressRule](r.value().Rebuilt(ingress.to, doc.From(to)))
}

// WithTitle returns the rule with another title, or with none for "". Unknown fields stay.
func (r EgressRule) WithTitle(title string) EgressRule {
	return ruleOf[EgressRule](r.value().With("title", doc.Text(title)))
}

// WithFrom returns the rule with other identities and sources. It keeps unknown fields
// as [IngressRule.WithFrom] does.
func (r EgressRule) WithFrom(from EgressFrom) EgressRule {
	return ruleOf[EgressRule](r.value().Rebuilt(egress.from, doc.From(from)))
}

// WithTo returns the rule with other resources, operations and roles. It keeps unknown
// fields as [IngressRule.WithTo] does.
func (r EgressRule) WithTo(to EgressTo) EgressRule {
	return ruleOf[EgressRule](r.value().Rebuilt(egress.to, doc.From(to)))
}
