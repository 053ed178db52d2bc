package estate

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
)

// When an account is deleted, Google rewrites its name as deleted:NAME?uid=N in every
// policy. That lets nobody in, and it happens whenever someone leaves. If the account is
// restored, the plain name comes back and is judged as any new member is.

// nameBeforeDeletion returns the name that a deleted member or principal had, or "".
func nameBeforeDeletion(member string) string {
	rest, isDeleted := strings.CutPrefix(member, "deleted:")
	if !isDeleted {
		return ""
	}
	name, _, _ := strings.Cut(rest, "?uid=")
	return name
}

// grantsBeforeDeletion returns what the deleted members of some grants held under their
// former names, as grants to the deleted members.
func (st standing) grantsBeforeDeletion(others []grants.Grant) []grants.Grant {
	var held []grants.Grant
	for _, member := range membersOf(others) {
		former := nameBeforeDeletion(member)
		if former == "" {
			continue
		}
		held = append(held, regranted(st.grantsThatMayCover([]string{former}), former, member)...)
	}
	return held
}

// exceptingDeleted returns the old rules with each exception also under the name that the
// new rules show it to have since it was deleted.
func exceptingDeleted(old, new []denials.Rule) []denials.Rule {
	deletedAs := map[string][]string{}
	for _, rule := range new {
		for _, exception := range rule.ExceptionPrincipals {
			if former := nameBeforeDeletion(exception); former != "" {
				deletedAs[former] = append(deletedAs[former], exception)
			}
		}
	}
	rules := slices.Clone(old)
	for i, rule := range old {
		for _, exception := range rule.ExceptionPrincipals {
			rules[i].ExceptionPrincipals = append(slices.Clip(rules[i].ExceptionPrincipals), deletedAs[exception]...)
		}
	}
	return rules
}
