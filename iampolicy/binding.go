package iampolicy

import (
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Role is the name of a role, such as "roles/viewer". Roles are compared
// exactly.
type Role string

// base returns the role without the suffix that the server adds when a policy
// is read below version 3. BigQuery documents the second spelling.
func (r Role) base() Role {
	base, _, _ := strings.Cut(string(r), "_withcond_")
	base, _, _ = strings.Cut(base, "_with_conditionalbinding_")
	return Role(base)
}

func (r Role) hidesCondition() bool { return r.base() != r }

// A Binding grants one role to some members, perhaps under a condition. It is
// immutable. The zero Binding grants nothing.
type Binding struct{ node doc.Node }

// NewBinding returns a binding. Pass the zero Condition for none.
func NewBinding(role Role, condition Condition, members ...Member) Binding {
	fields := make([]doc.Node, 0, 3) // in the order of their keys
	if condition != (Condition{}) {
		fields = append(fields, doc.ObjectOf(condition.fields()...).As("condition"))
	}
	fields = append(fields, doc.ListOf(memberNodes(members)...).As("members"), doc.Text(string(role)).As("role"))
	return Binding{bindingModel.Build(doc.ObjectOf(fields...))}
}

// Role returns the role that the binding grants.
func (b Binding) Role() Role { return roleOf(&b.node) }

// Members returns the members, sorted by their spelling.
func (b Binding) Members() []Member { return membersIn(b.node.Items("members")) }

// Condition returns the condition, and whether the binding has one.
func (b Binding) Condition() (Condition, bool) {
	return conditionOf(&b.node), b.node.Get("condition") != nil
}

// Equal reports whether both grant the same role to the same members under the
// same condition.
func (b Binding) Equal(other Binding) bool {
	return bindingType.Equal(&b.node, &other.node, nil)
}

// Canonical returns the JSON under which the binding is compared.
func (b Binding) Canonical(opts ...gcpcanon.Option) []byte {
	return bindingModel.CanonicalJSON(&b.node, opts)
}

// Fingerprint returns a versioned hash of the canonical form, members
// included. It is the same in every release.
func (b Binding) Fingerprint(opts ...gcpcanon.Option) string {
	return schema.Fingerprint(b.Canonical(opts...))
}

// String returns the binding as JSON, for people.
func (b Binding) String() string { return string(b.node.JSON()) }

// MarshalJSON returns the wire form. It fails with
// [gcpcanon.ErrHiddenCondition] if the role hides a condition.
func (b Binding) MarshalJSON() ([]byte, error) {
	if err := refuseHidden(b.node); err != nil {
		return nil, err
	}
	sent := withoutRepeats(&b.node)
	return bindingModel.JSON(&sent), nil
}

// UnmarshalJSON reads a binding as [Parse] reads a policy. JSON null changes
// nothing.
func (b *Binding) UnmarshalJSON(data []byte) error {
	return schema.Unmarshal(&b.node, data, bindingModel.Parse)
}

func roleOf(binding *doc.Node) Role { return Role(binding.Str("role")) }

// isUncertain reports whether the binding may mean less than its role, members
// and condition say.
func isUncertain(binding *doc.Node) bool {
	return bindingType.HasUnknown(binding) || binding.Get("condition") != nil && conditionOf(binding) == Condition{}
}

// addresses reports whether the binding has this role and condition. Unknown
// fields play no part.
func addresses(binding *doc.Node, role Role, condition Condition) bool {
	return roleOf(binding) == role && conditionOf(binding).Equal(condition)
}
