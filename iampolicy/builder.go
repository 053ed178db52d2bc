package iampolicy

import (
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Builder makes many edits to a policy. Each edit of a [Policy] copies the policy,
// so a thousand of them copy it a thousand times. A Builder takes time in proportion
// to the size of the policy plus the size of the edits.
//
// The result is equal to that of calling the methods of Policy with the same names, in
// the same order. The zero Builder starts from the zero Policy. A Builder is not safe
// for concurrent use, and must not be copied once it has been used.
type Builder struct {
	base    Policy
	changes map[bindingKey]*netChange
	// expressionKeys remembers the key of each expression, so that it is parsed once.
	expressionKeys map[string]string
}

// A bindingKey identifies a role and a condition, as an address does, but can
// be the key of a map. Its condition holds the expression in canonical
// spelling.
type bindingKey struct {
	role      Role
	condition Condition
}

// A netChange is the combined effect of all the edits of one role and
// condition. Its maps are indexed by the comparison key of a member.
type netChange struct {
	// condition is spelled as the first edit spelled it.
	condition Condition
	// revoked holds the members who lose the grant that the base policy gave them.
	revoked map[string]bool
	// kept is nil until SetMembers is called. From then on, every member who is
	// not in it also loses the grant that the base policy gave them.
	kept map[string]bool
	// granted holds the members who must have the grant in the end.
	granted map[string]Member
}

// Builder returns a builder that starts from the policy.
func (p Policy) Builder() *Builder { return &Builder{base: p} }

// Grant is [Policy.Grant].
func (b *Builder) Grant(role Role, condition Condition, members ...Member) {
	b.changeOf(role, condition).grant(members)
}

// Revoke is [Policy.Revoke].
func (b *Builder) Revoke(role Role, condition Condition, members ...Member) {
	change := b.changeOf(role, condition)
	for key := range memberKeys(members) {
		change.revoked[key] = true
		delete(change.granted, key)
	}
}

// SetMembers is [Policy.SetMembers].
func (b *Builder) SetMembers(role Role, condition Condition, members ...Member) {
	change := b.changeOf(role, condition)
	kept, granted := map[string]bool{}, map[string]Member{}
	for key := range memberKeys(members) {
		kept[key] = change.kept == nil || change.kept[key]
		if member, isGranted := change.granted[key]; isGranted {
			granted[key] = member
		}
	}
	change.kept, change.granted = kept, granted
	change.grant(members)
}

func (c *netChange) grant(members []Member) {
	for _, member := range members {
		key := memberKey(member.text)
		if _, isGranted := c.granted[key]; !isGranted {
			c.granted[key] = member
		}
	}
}

func (c *netChange) drops(member schema.Value) bool {
	key := memberKey(member.Str())
	return c.revoked[key] || c.kept != nil && !c.kept[key]
}

func (b *Builder) changeOf(role Role, condition Condition) *netChange {
	if b.changes == nil {
		b.changes, b.expressionKeys = map[bindingKey]*netChange{}, map[string]string{}
	}
	key := b.keyOf(doc.Clean(role), condition.clean())
	if b.changes[key] == nil {
		b.changes[key] = &netChange{condition: condition, revoked: map[string]bool{}, granted: map[string]Member{}}
	}
	return b.changes[key]
}

func (b *Builder) keyOf(role Role, condition Condition) bindingKey {
	if condition.Expression == "" {
		return bindingKey{role, condition}
	}
	key, isKnown := b.expressionKeys[condition.Expression]
	if !isKnown {
		key = celexpr.Key(condition.Expression)
		b.expressionKeys[condition.Expression] = key
	}
	condition.Expression = key
	return bindingKey{role, condition}
}

// Build returns the policy with the edits so far. The builder can go on being used.
func (b *Builder) Build() Policy {
	if len(b.changes) == 0 {
		return b.base
	}
	return b.base.edit(func(root schema.Value) {
		homes := b.revokeAll(root)
		var added []Binding
		for key, change := range b.changes {
			missing := missingFrom(homes[change], "members", slices.Collect(maps.Values(change.granted)))
			switch {
			case len(missing) == 0:
			case len(homes[change]) > 0:
				appendMembers(homes[change][0], "members", missing)
			default:
				added = append(added, NewBinding(key.role, change.condition, missing...))
			}
		}
		// Emptied bindings are removed only after members have been added, so that
		// a binding whose members were all replaced keeps the spelling of its
		// condition. A binding that never had members has no such field, and is
		// left alone.
		root.Get("bindings").DeleteFunc(func(binding schema.Value) bool {
			return binding.Has("members") && binding.Len("members") == 0
		})
		for _, binding := range added {
			root.AppendValue("bindings", binding.value())
		}
	})
}

// revokeAll removes from a draft the members who lose a grant. It returns, for each
// change, the bindings to which members can be added.
func (b *Builder) revokeAll(root schema.Value) map[*netChange][]schema.Value {
	isEdited := map[Role]bool{}
	for key := range b.changes {
		isEdited[key.role] = true
	}
	homes := map[*netChange][]schema.Value{}
	for _, binding := range root.Items("bindings") {
		// The role is tested first, because a key may cost the parsing of an expression.
		if !isEdited[roleOf(binding)] {
			continue
		}
		change := b.changes[b.keyOf(roleOf(binding), conditionOf(binding))]
		if change == nil {
			continue
		}
		binding.Get("members").DeleteFunc(change.drops)
		if !isUncertain(binding) {
			homes[change] = append(homes[change], binding)
		}
	}
	return homes
}
