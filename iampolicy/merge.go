package iampolicy

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// Merge returns live with one owner's change applied: what lastApplied had and
// desired lacks is removed, and what desired has is added. The grants, audit
// logs and exemptions of other owners stay, as does live's etag. A policy
// does not record owners, so a grant or log that two of them applied goes when
// either removes it; a log stays while it has someone else's exemption.
//
// It fails with [gcpcanon.ErrHiddenCondition] if any of the three has hidden
// conditions, since those grants cannot be matched.
func Merge(lastApplied, desired, live Policy) (Policy, error) {
	for _, p := range []Policy{lastApplied, desired, live} {
		if err := refuseHidden(p.root.Items("bindings")...); err != nil {
			return Policy{}, err
		}
	}
	return live.edit(func(root *doc.Node) {
		mergeBindings(root, &lastApplied.root, &desired.root)
		mergeAuditLogs(root, &lastApplied.root, &desired.root)
		for _, field := range desired.root.Kids {
			if field.Field == 0 {
				root.Set(field.Key, field.Clone())
			}
		}
	}), nil
}

// holdings maps each key to the member keys listed under it.
type holdings[K comparable] map[K]map[string]bool

func (h holdings[K]) add(key K, members []doc.Node) {
	if h[key] == nil {
		h[key] = map[string]bool{}
	}
	for _, member := range members {
		h[key][memberKey(member.Text)] = true
	}
}

func grantsIn(root *doc.Node) holdings[string] {
	held := holdings[string]{}
	for _, binding := range doc.Pointers(root.Items("bindings")) {
		held.add(identityOf(binding), binding.Items("members"))
	}
	return held
}

func mergeBindings(root, lastApplied, desired *doc.Node) {
	before, wanted := grantsIn(lastApplied), grantsIn(desired)
	revoke(root, func(binding *doc.Node) func(string) bool {
		// The server may have added fields since the grant was applied.
		exact := identityOf(binding)
		known := NewBinding(roleOf(binding), conditionOf(binding)).node
		plain := identityOf(&known)
		return func(member string) bool {
			key := memberKey(member)
			return (before[exact][key] || before[plain][key]) && !wanted[exact][key] && !wanted[plain][key]
		}
	})
	held, home := grantsIn(root), map[string]int{}
	for i, binding := range slices.Backward(root.Items("bindings")) {
		home[identityOf(&binding)] = i
	}
	for _, binding := range doc.Pointers(desired.Items("bindings")) {
		identity := identityOf(binding)
		for i, member := range binding.Items("members") {
			if held[identity][memberKey(member.Text)] {
				continue
			}
			held.add(identity, binding.Items("members")[i:i+1])
			if _, found := home[identity]; !found {
				home[identity] = len(root.Items("bindings"))
				empty := binding.Without("members")
				root.Append("bindings", empty.Clone())
			}
			root.Items("bindings")[home[identity]].Append("members", member)
		}
	}
}

func exemptionsIn(root *doc.Node) holdings[auditKey] {
	held := holdings[auditKey]{}
	eachAuditLog(root, func(key auditKey, log *doc.Node) { held.add(key, log.Items("exemptedMembers")) })
	return held
}

func mergeAuditLogs(root, lastApplied, desired *doc.Node) {
	before, wanted := exemptionsIn(lastApplied), exemptionsIn(desired)
	removeAuditLogs(root, func(key auditKey, log *doc.Node) bool {
		log.Get("exemptedMembers").DeleteFunc(func(member *doc.Node) bool {
			return before[key][memberKey(member.Text)] && !wanted[key][memberKey(member.Text)]
		})
		// An exemption that is left shows that the log has another owner.
		return before[key] != nil && wanted[key] == nil && len(log.Items("exemptedMembers")) == 0
	})
	eachAuditLog(desired, func(key auditKey, log *doc.Node) {
		ensureAuditLog(root, key, membersIn(log.Items("exemptedMembers")))
	})
}
