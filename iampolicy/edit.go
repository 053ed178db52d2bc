package iampolicy

import (
	"fmt"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// edit applies change to a copy. The version is settled first, because
// removing the last condition still takes version 3.
func (p Policy) edit(change func(root *doc.Node)) Policy {
	p = p.WithVersion(p.Version())
	edited := Policy{model.Edit(&p.root, change)}
	return edited.WithVersion(edited.Version())
}

// Grant returns the policy with role granted to members under condition. Pass
// the zero Condition for none. A member who holds it already keeps their
// spelling.
func (p Policy) Grant(role Role, condition Condition, members ...Member) Policy {
	return p.edit(func(root *doc.Node) { grant(root, role, condition, members) })
}

func grant(root *doc.Node, role Role, condition Condition, members []Member) {
	var homes []*doc.Node
	for _, binding := range doc.Pointers(root.Items("bindings")) {
		if addresses(binding, role, condition) && !isUncertain(binding) {
			homes = append(homes, binding)
		}
	}
	missing := missingFrom(homes, "members", members)
	switch {
	case len(missing) == 0:
	case len(homes) > 0:
		homes[0].Append("members", memberNodes(missing)...)
	default:
		root.Append("bindings", NewBinding(role, condition, missing...).node)
	}
}

// missingFrom returns, once each, the members that no holder lists under key.
func missingFrom(holders []*doc.Node, key string, members []Member) []Member {
	held := map[string]bool{}
	for _, holder := range holders {
		for _, member := range holder.Items(key) {
			held[memberKey(member.Text)] = true
		}
	}
	var missing []Member
	for _, member := range members {
		if k := memberKey(member.text); !held[k] {
			held[k] = true
			missing = append(missing, member)
		}
	}
	return missing
}

// Revoke returns the policy without members' grant of role under exactly this
// condition. Their grants under other conditions stay.
func (p Policy) Revoke(role Role, condition Condition, members ...Member) Policy {
	revoked := memberKeys(members)
	return p.edit(func(root *doc.Node) {
		revokeFrom(root, role, condition, func(member string) bool { return revoked[memberKey(member)] })
	})
}

// revokeFrom is revoke for the bindings of one role and condition.
func revokeFrom(root *doc.Node, role Role, condition Condition, drop func(member string) bool) {
	revoke(root, func(binding *doc.Node) func(string) bool {
		if !addresses(binding, role, condition) {
			return nil
		}
		return drop
	})
}

// revoke removes members from bindings, and the bindings that this empties.
// For each binding, which returns the test for its members or nil to skip it.
func revoke(root *doc.Node, which func(binding *doc.Node) func(member string) bool) {
	root.Get("bindings").DeleteFunc(func(binding *doc.Node) bool {
		drop, members := which(binding), binding.Get("members")
		if drop == nil || members == nil {
			return false
		}
		members.DeleteFunc(func(member *doc.Node) bool { return drop(member.Text) })
		return len(members.Kids) == 0
	})
}

// SetMembers returns the policy in which exactly these members hold role under
// condition. Other conditions on the role stay as they are.
func (p Policy) SetMembers(role Role, condition Condition, members ...Member) Policy {
	kept := memberKeys(members)
	return p.edit(func(root *doc.Node) {
		grant(root, role, condition, members)
		revokeFrom(root, role, condition, func(member string) bool { return !kept[memberKey(member)] })
	})
}

// ReplaceCondition returns the policy in which the members who hold role under
// old hold it under new, with no moment in between. Either may be zero. It
// fails with [gcpcanon.ErrNotFound] if the role is bound under neither. Bound
// under new alone, it takes the edit for done, so that it can be repeated.
func (p Policy) ReplaceCondition(role Role, old, new Condition) (Policy, error) {
	found := false
	edited := p.edit(func(root *doc.Node) {
		for _, binding := range doc.Pointers(root.Items("bindings")) {
			if !addresses(binding, role, old) {
				found = found || addresses(binding, role, new)
				continue
			}
			found = true
			for _, field := range new.fields() {
				binding.Ensure("condition").Set(field.Key, field)
			}
			if new == (Condition{}) {
				binding.Delete("condition")
			}
		}
	})
	if !found {
		return Policy{}, fmt.Errorf("%w: no binding of %s has the condition titled %s",
			gcpcanon.ErrNotFound, doc.Quote(string(role)), doc.Quote(old.Title))
	}
	return edited, nil
}

// RemoveDeletedMembers returns the policy without its "deleted:" members, in
// bindings and audit exemptions. An account that is undeleted later does not
// get these grants back.
func (p Policy) RemoveDeletedMembers() Policy {
	isDeleted := func(member string) bool { return Member{member}.IsDeleted() }
	return p.edit(func(root *doc.Node) {
		revoke(root, func(*doc.Node) func(string) bool { return isDeleted })
		eachAuditLog(root, func(_ auditKey, log *doc.Node) {
			log.Get("exemptedMembers").DeleteFunc(func(member *doc.Node) bool { return isDeleted(member.Text) })
		})
	})
}
