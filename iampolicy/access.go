package iampolicy

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// CompareAccess says who gains or loses a role, and when, if new replaces p.
// Same and Narrower are proofs that hold whatever roles contain and whoever is
// in a group. docs/access.md says what is decided and what is out of sight.
func (p Policy) CompareAccess(new Policy, opts ...gcpcanon.Option) gcpcanon.Access {
	s := option.Apply(opts)
	s.IgnoreDescriptions = true
	var record proof.Record
	a, b := contrast(p, new, s)
	restA, restB := a.Without("bindings"), b.Without("bindings")
	record.DoubtUnknowns(model.Type, "", &restA, &restB)

	changed := map[Role]bool{}
	for _, binding := range bindingsType.Unshared(a.Get("bindings"), b.Get("bindings")) {
		changed[roleOf(binding).base()] = true
		if bindingType.HasUnknown(binding) {
			record.Doubt(bindingPath(binding), proof.UnknownField)
		}
	}
	if len(changed) == 0 {
		return record.Access()
	}
	// A policy with hidden conditions cannot be written as it stands, so it does not
	// say what will be granted.
	for _, binding := range doc.Pointers(new.root.Items("bindings")) {
		if roleOf(binding).hidesCondition() {
			record.Doubt(bindingPath(binding), "the condition is hidden; read the policy again with requestedPolicyVersion 3")
		}
	}
	grants.Compare(&record, p.grantsOf(changed, s, rolePath), new.grantsOf(changed, s, rolePath))
	return record.Access()
}

func bindingPath(binding *doc.Node) string {
	return doc.Entry("bindings", bindingLabel(schema.Match{Old: binding}))
}

// rolePath addresses all the bindings of a role, which are judged together.
func rolePath(binding *doc.Node) string {
	return doc.Entry("bindings", doc.Quote(string(roleOf(binding).base())))
}

// grantsOf returns the grants of some roles. A binding with a hidden condition
// grants the role that the condition was put on.
func (p Policy) grantsOf(roles map[Role]bool, settings *option.Settings, pathOf func(*doc.Node) string) []grants.Grant {
	var bindings []doc.Node
	for _, binding := range doc.Pointers(p.root.Items("bindings")) {
		if roles[roleOf(binding).base()] {
			bindings = append(bindings, *binding)
		}
	}
	root := model.With(&p.root, "bindings", doc.ListOf(bindings...))
	asText := *settings
	asText.KeepExpressions = true
	var list []grants.Grant
	for _, binding := range doc.Pointers(model.Canonical(&root, &asText).Items("bindings")) {
		grant := grants.Grant{
			Role:      string(roleOf(binding).base()),
			Condition: binding.Str("condition", "expression"),
			Unknown:   unknownIn(binding),
			Path:      pathOf(binding),
		}
		for _, member := range binding.Items("members") {
			grant.Member = member.Text
			list = append(list, grant)
		}
	}
	return list
}

// unknownIn returns what a binding may need beyond its expression.
func unknownIn(binding *doc.Node) grants.Unknown {
	var phrase string
	switch {
	case roleOf(binding).hidesCondition():
		phrase = "a hidden condition; read the policy again with requestedPolicyVersion 3"
	case bindingType.HasUnknown(binding):
		phrase = "a field of the binding that this library does not know"
	case binding.Get("condition") != nil && binding.Str("condition", "expression") == "":
		phrase = "a condition that has no expression"
	default:
		return grants.Unknown{}
	}
	identity := binding.Without("members")
	return grants.Unknown{Phrase: phrase, Identity: string(identity.JSON())}
}

// unknownFields returns a phrase for each field outside the bindings that this
// library does not know.
func (p Policy) unknownFields() []string {
	var phrases []string
	rest := p.root.Without("bindings")
	rest = rest.Without("auditConfigs")
	for _, unknown := range model.Unknowns("", &rest) {
		phrases = append(phrases, "the field "+unknown.Path+", which this library does not know")
	}
	return phrases
}
