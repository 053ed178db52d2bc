package iampolicy

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// conditionVersion is the policy version that can hold conditions.
const conditionVersion = 3

// A Policy is an IAM allow policy. It is immutable, and safe to share between
// goroutines. The zero Policy grants nothing.
type Policy struct{ root doc.Node }

// New returns a policy with these bindings.
func New(bindings ...Binding) Policy { return Policy{}.WithBindings(bindings...) }

// WithBindings returns the policy with exactly these bindings. Its audit
// configs, etag and unknown fields stay.
func (p Policy) WithBindings(bindings ...Binding) Policy {
	nodes := make([]doc.Node, len(bindings))
	for i, binding := range bindings {
		nodes[i] = binding.node
	}
	p = p.WithVersion(p.Version()) // removing the last condition still takes version 3
	return Policy{model.With(&p.root, "bindings", bindingsType.Sorted(nodes))}
}

// Parse reads a policy from JSON or YAML, bare or inside a setIamPolicy body or
// an asset. It checks shape only; see [Policy.Check]. Its error is a
// [*gcpcanon.ParseError].
func Parse(data []byte) (Policy, error) {
	root, err := model.Parse(data)
	return Policy{root}, err
}

// Etag returns the etag that the policy was read with, or "".
func (p Policy) Etag() string { return p.root.Str("etag") }

// WithEtag returns the policy with another etag, or with none for "".
func (p Policy) WithEtag(etag string) Policy {
	return Policy{model.With(&p.root, "etag", doc.Text(etag))}
}

// Version returns the version of the wire form: the one that was read, raised
// to 3 if the policy has a condition or had one before an edit.
func (p Policy) Version() int {
	version, _ := strconv.Atoi(p.root.Str("version")) // absent means 0
	if version < conditionVersion && p.hasConditions() {
		return conditionVersion
	}
	return version
}

// WithVersion returns the policy with another version. It cannot lower
// [Policy.Version] below 3 while there are conditions.
func (p Policy) WithVersion(version int) Policy {
	return Policy{model.With(&p.root, "version", doc.Node{Kind: doc.Number, Text: strconv.Itoa(version)})}
}

func (p Policy) hasConditions() bool {
	return slices.ContainsFunc(p.root.Items("bindings"), func(b doc.Node) bool { return b.Get("condition") != nil })
}

// HasHiddenConditions reports whether the policy was read below version 3, so
// that the server hid its conditions behind role names. Such a policy can be
// compared but not written.
func (p Policy) HasHiddenConditions() bool { return refuseHidden(p.root.Items("bindings")...) != nil }

func refuseHidden(bindings ...doc.Node) error {
	for i := range bindings {
		if role := roleOf(&bindings[i]); role.hidesCondition() {
			return fmt.Errorf("%w: role %s; read the policy again with requestedPolicyVersion 3",
				gcpcanon.ErrHiddenCondition, doc.Quote(string(role)))
		}
	}
	return nil
}

// MarshalJSON returns the wire form: what to send or store. It is sorted, and
// keeps spelling, the etag and unknown fields. It leaves out only what Google
// says not to send: a binding with no members, and a member's exact repeat. It
// fails with [gcpcanon.ErrHiddenCondition] if the policy has hidden conditions.
func (p Policy) MarshalJSON() ([]byte, error) {
	if err := refuseHidden(p.root.Items("bindings")...); err != nil {
		return nil, err
	}
	var bindings []doc.Node
	for _, binding := range doc.Pointers(p.root.Items("bindings")) {
		if binding.Get("members") != nil || bindingType.HasUnknown(binding) {
			bindings = append(bindings, withoutRepeats(binding))
		}
	}
	p = p.WithVersion(p.Version())
	sent := model.With(&p.root, "bindings", bindingsType.Sorted(bindings))
	return model.JSON(&sent), nil
}

func withoutRepeats(binding *doc.Node) doc.Node {
	members := slices.CompactFunc(slices.Clone(binding.Items("members")), func(a, b doc.Node) bool { return a.Text == b.Text })
	return bindingType.With(binding, "members", doc.ListOf(members...))
}

// Format is [Policy.MarshalJSON], indented for people.
func (p Policy) Format() ([]byte, error) {
	data, err := p.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return doc.Indent(data), nil
}

// UnmarshalJSON is [Parse]. JSON null changes nothing.
func (p *Policy) UnmarshalJSON(data []byte) error { return schema.Unmarshal(p, data, Parse) }

// String returns the policy as JSON, for people.
func (p Policy) String() string { return string(p.root.JSON()) }

// Align returns a document equal to p in which all that did not change
// keeps prior's order and spelling. If nothing changed it is prior, byte for
// byte; otherwise it is compact JSON. The etag and version stay prior's.
func (p Policy) Align(prior []byte) ([]byte, error) {
	if _, err := Parse(prior); err != nil {
		return nil, err
	}
	if err := refuseHidden(p.root.Items("bindings")...); err != nil {
		return nil, err
	}
	return model.Align(model.Type, prior, &p.root)
}
