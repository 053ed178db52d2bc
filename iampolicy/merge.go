package iampolicy

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Merge returns live with one owner's change applied: what lastApplied had and
// desired lacks is removed, and what desired has is added. The grants, audit
// logs and exemptions of other owners stay, as does live's etag. A policy does
// not record who added what, so if two owners applied the same grant or log, it
// goes when either of them removes it. The exception is a log that still has
// someone else's exemption, which stays.
//
// It fails with [gcpcanon.ErrHiddenCondition] if any of the three has hidden
// conditions, since those grants cannot be matched.
func Merge(lastApplied, desired, live Policy) (Policy, error) {
	for _, p := range []Policy{lastApplied, desired, live} {
		if err := refuseHidden(p.value().Items("bindings")...); err != nil {
			return Policy{}, err
		}
	}
	return live.edit(func(root schema.Value) {
		mergeBindings(root, lastApplied.value(), desired.value())
		mergeAuditLogs(root, lastApplied.value(), desired.value())
		root.PutUnknownFields(desired.value())
	}), nil
}

// holdings records which members each binding or audit log lists. The members
// are given by their comparison keys.
type holdings[K comparable] map[K]map[string]bool

func (h holdings[K]) add(key K, members ...string) {
	if h[key] == nil {
		h[key] = map[string]bool{}
	}
	for _, member := range members {
		h[key][memberKey(member)] = true
	}
}

func grantsIn(root schema.Value) holdings[string] {
	held := holdings[string]{}
	for _, binding := range root.Items("bindings") {
		held.add(identityOf(binding), binding.Strings("members")...)
	}
	return held
}

func mergeBindings(root, lastApplied, desired schema.Value) {
	before, wanted := grantsIn(lastApplied), grantsIn(desired)
	revoke(root, func(binding schema.Value) func(string) bool {
		// The server may have added fields since the grant was applied.
		exact := identityOf(binding)
		plain := identityOf(NewBinding(roleOf(binding), conditionOf(binding)).value())
		return func(member string) bool {
			key := memberKey(member)
			return (before[exact][key] || before[plain][key]) && !wanted[exact][key] && !wanted[plain][key]
		}
	})
	addMissingGrants(root, desired)
}

func addMissingGrants(root, desired schema.Value) {
	held := grantsIn(root)
	homes := map[string]schema.Value{}
	for _, binding := range slices.Backward(root.Items("bindings")) {
		homes[identityOf(binding)] = binding
	}
	// New bindings are added last, since adding one moves the others.
	var added []schema.Value
	for _, binding := range desired.Items("bindings") {
		identity := identityOf(binding)
		var missing []Member
		for _, member := range membersIn(binding.Get("members")) {
			if !held[identity][memberKey(member.text)] {
				held.add(identity, member.text)
				missing = append(missing, member)
			}
		}
		switch home, exists := homes[identity]; {
		case exists:
			appendMembers(home, "members", missing)
		case len(missing) > 0, !binding.Has("members") && binding.HasUnknown() && held[identity] == nil:
			// A binding with no members is kept if it has an unknown field, because
			// that field may be "members" misspelt.
			held.add(identity)
			added = append(added, binding.With("members", memberList(missing)))
		}
	}
	for _, binding := range added {
		root.AppendValue("bindings", binding)
	}
}

func exemptionsIn(root schema.Value) holdings[auditKey] {
	held := holdings[auditKey]{}
	eachAuditLog(root, func(key auditKey, log schema.Value) { held.add(key, log.Strings("exemptedMembers")...) })
	return held
}

func mergeAuditLogs(root, lastApplied, desired schema.Value) {
	before, wanted := exemptionsIn(lastApplied), exemptionsIn(desired)
	removeAuditLogs(root, func(key auditKey, log schema.Value) bool {
		log.Get("exemptedMembers").DeleteFunc(func(member schema.Value) bool {
			return before[key][memberKey(member.Str())] && !wanted[key][memberKey(member.Str())]
		})
		// If an exemption remains after this owner's were removed, then someone
		// else uses the log too, and it must stay.
		return before[key] != nil && wanted[key] == nil && log.Len("exemptedMembers") == 0
	})
	for _, wantedConfig := range desired.Items("auditConfigs") {
		for _, wantedLog := range wantedConfig.Items("auditLogConfigs") {
			config, log := ensureAuditLog(root, auditKeyOf(wantedConfig, wantedLog), membersIn(wantedLog.Get("exemptedMembers")))
			// The log is changed first. Adding a field to the config moves its lists
			// in memory, which would leave the variable log stale.
			log.PutUnknownFields(wantedLog)
			config.PutUnknownFields(wantedConfig)
		}
		if !wantedConfig.Has("auditLogConfigs") && wantedConfig.HasUnknown() && !slices.ContainsFunc(root.Items("auditConfigs"), wantedConfig.Same) {
			// A config with no logs is kept if it has an unknown field, because that
			// field may be "auditLogConfigs" misspelt.
			root.AppendValue("auditConfigs", wantedConfig)
		}
	}
}
