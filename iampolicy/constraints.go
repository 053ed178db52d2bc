package iampolicy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// These are Google's limits on one policy. The rows that test them spell them out.
const (
	maxPrincipals         = 1500
	maxGroupsAndDomains   = 250
	maxConditionsPerGrant = 20
	advisedConditional    = 100
)

var basicRoles = []Role{"roles/owner", "roles/editor", "roles/viewer"}

// constraints returns the table of checks. The rows about the form of a member
// are not among them, since package principal supplies those.
func constraints() []schema.Constraint {
	const fails, warns = gcpcanon.SeverityError, gcpcanon.SeverityWarning
	isConditional := schema.Guard{Name: "the binding has a condition", Holds: func(s schema.Site) bool { return s.Has("condition") }}
	return []schema.Constraint{
		{
			Fields: "version", Must: schema.OneOf("0", "1", "3"),
			Code: gcpcanon.CodeInvalidVersion, Severity: fails,
			Message:  "Google refuses version {value}; use 3",
			Evidence: "The API reference allows only these.",
		},
		{
			Fields: "version", Must: schema.Custom("It is 3 if any binding has a condition", checkConditionVersion),
			Code: gcpcanon.CodeInvalidVersion, Severity: warns,
			Message:  "conditions need version 3; set it, as the wire form does",
			Evidence: "The API reference requires it. This library raises the version when it writes, but other tools do not.",
		},
		{
			In: "bindings", Fields: "role", Must: roleMust("It has no `_withcond_` suffix", func(r Role) bool { return !hidesCondition(r) }),
			Code: gcpcanon.CodeHiddenCondition, Severity: fails,
			Message:  "the condition is hidden; read the policy again with requestedPolicyVersion 3",
			Evidence: "A read below version 3 renames the role and drops its condition, so writing it back would lose the condition.",
		},
		{
			In: "bindings", Fields: "role", Must: roleMust("It is `roles/ID`, `projects/PROJECT/roles/ID` or `organizations/NUMBER/roles/ID`", Role.IsValid),
			Code: gcpcanon.CodeInvalidRole, Severity: fails,
			Message:  "write the role as roles/ID, projects/PROJECT/roles/ID or organizations/NUMBER/roles/ID",
			Evidence: "The API reference gives these three forms.",
		},
		{
			In: "bindings", Fields: "role", When: isConditional,
			Must: roleMust("It is not Owner, Editor or Viewer", func(r Role) bool { return !slices.Contains(basicRoles, r) }),
			Code: gcpcanon.CodeConditionNotAllowed, Severity: fails,
			Message:  "a basic role cannot have a condition; use a predefined or custom role",
			Evidence: "The overview of IAM Conditions rules this out.",
		},
		{
			In: "bindings", Fields: "members", When: isConditional,
			Must: schema.Custom("None is `allUsers` or `allAuthenticatedUsers`", checkConditionalPublic),
			Code: gcpcanon.CodeConditionNotAllowed, Severity: fails,
			Message:  "{detail} cannot have a condition; name the members instead",
			Evidence: "The overview of IAM Conditions rules this out.",
		},
		{
			In: "bindings", Fields: "members", Must: schema.Faultless("None is `allUsers` or `allAuthenticatedUsers`", publicMember),
			Code: gcpcanon.CodePublicAccess, Severity: warns,
			Message:  "{detail} opens the role to the public; remove it unless that is meant",
			Evidence: "Both include people outside the organization.",
		},
		{
			In: "*.condition", Fields: "title", Must: schema.Required,
			Code: gcpcanon.CodeInvalidCondition, Severity: fails,
			Message:  "a condition needs a title; add one",
			Evidence: "The overview of IAM Conditions requires one.",
		},
		{
			In: "*.auditLogConfigs", Fields: "logType", Must: schema.Required,
			Code: gcpcanon.CodeUnknownValue, Severity: fails,
			Message:  "a log has no type; set logType to ADMIN_READ, DATA_READ or DATA_WRITE",
			Evidence: "The API reference says that the unspecified type must never be used.",
		},
		{
			Fields: "bindings auditConfigs", Must: atMost(maxPrincipals, countPrincipals, "They name at most 1,500 principals, counting every appearance"),
			Code: gcpcanon.CodeOverLimit, Severity: fails,
			Message:  "{detail} principals, counting every appearance, and the limit is 1500; use groups",
			Evidence: "IAM's quotas and limits say so, and include audit exemptions.",
		},
		{
			Fields: "bindings", Must: atMost(maxGroupsAndDomains, countGroupsAndDomains, "They name at most 250 groups and domains, counting a group once and a domain each time"),
			Code: gcpcanon.CodeOverLimit, Severity: fails,
			Message:  "{detail} groups and domains, and the limit is 250; nest the groups",
			Evidence: "IAM's quotas and limits say so of role bindings, and not of audit exemptions.",
		},
		{
			Fields: "bindings", Must: schema.Custom("One member holds one role under at most 20 expressions", checkConditionsPerGrant),
			Code: gcpcanon.CodeOverLimit, Severity: fails,
			Message:  "{detail} holds the role under more than 20 conditions; join some with ||",
			Evidence: "IAM's quotas and limits say so.",
		},
		{
			Fields: "bindings", Must: atMost(advisedConditional, countConditional, "At most 100 have a condition"),
			Code: gcpcanon.CodeOverLimit, Severity: warns,
			Message:  "{detail} conditional bindings, and Google advises at most 100; join some",
			Evidence: "The overview of IAM Conditions advises this, because more may pass the limit on a policy's size.",
		},
	}
}

func checkConditionVersion(s schema.Site) {
	version := s.Field("version")
	if (version.Str() == "" || version.Str() == "1") && countConditional(s.Value) > 0 {
		s.Fail(version, "")
	}
}

// roleMust tests a binding's role, even if it is absent. The finding has the path of
// the binding, which already names the role, and the line of the role.
func roleMust(name string, holds func(Role) bool) schema.Requirement {
	return schema.Custom(name, func(s schema.Site) {
		if holds(roleOf(s.Value)) {
			return
		}
		s.Fail(s.Field("role").WithPathOf(s.Place), "")
	})
}

// publicMember returns the member if it stands for the public, and otherwise "".
func publicMember(member string) string {
	// The policy of a dataset spells the public with this prefix.
	if typ := MemberType(strings.TrimPrefix(member, "iamMember:")); typ == TypeAllUsers || typ == TypeAllAuthenticatedUsers {
		return member
	}
	return ""
}

func checkConditionalPublic(s schema.Site) {
	for _, member := range s.Values() {
		if public := publicMember(member.Str()); public != "" {
			s.Fail(member.WithPathOf(s.Place), public)
		}
	}
}

// atMost returns the requirement that a count over the whole policy stays
// within a limit.
func atMost(limit int, count func(policy schema.Value) int, name string) schema.Requirement {
	return schema.Custom(name, func(s schema.Site) {
		if total := count(s.Value); total > limit {
			s.Fail(s.Field("bindings"), strconv.Itoa(total))
		}
	})
}

func countPrincipals(policy schema.Value) (count int) {
	for _, binding := range policy.Items("bindings") {
		count += binding.Len("members")
	}
	eachAuditLog(policy, func(_ auditKey, log schema.Value) { count += log.Len("exemptedMembers") })
	return count
}

func countGroupsAndDomains(policy schema.Value) int {
	groups, domains := map[string]bool{}, 0
	for _, binding := range policy.Items("bindings") {
		for _, member := range membersIn(binding.Get("members")) {
			switch member.Type() {
			case TypeGroup:
				groups[memberKey(member.text)] = true
			case TypeDomain:
				domains++
			default:
			}
		}
	}
	return len(groups) + domains
}

func countConditional(policy schema.Value) (count int) {
	for _, binding := range policy.Items("bindings") {
		if binding.Has("condition") {
			count++
		}
	}
	return count
}

func checkConditionsPerGrant(s schema.Site) {
	bindings := s.Field("bindings")
	// Expressions are numbered, so that a long one is hashed once and not for each member.
	numbers := map[string]int{}
	var role Role
	var expressionsOf map[string][]int
	for _, binding := range bindings.Items() {
		if !binding.Has("condition") {
			continue
		}
		// Bindings are sorted by role, so the counts can be thrown away whenever
		// the next role begins.
		if expressionsOf == nil || roleOf(binding) != role {
			role = roleOf(binding)
			expressionsOf = map[string][]int{}
		}
		expression := binding.Str("condition", "expression")
		number := cmp.Or(numbers[expression], len(numbers)+1)
		numbers[expression] = number
		for _, member := range binding.Strings("members") {
			key := memberKey(member)
			known := expressionsOf[key]
			if len(known) > maxConditionsPerGrant || slices.Contains(known, number) {
				continue
			}
			expressionsOf[key] = append(known, number)
			if len(known) == maxConditionsPerGrant {
				s.Fail(bindings.Labelled(binding, usertext.Quote(string(role))), usertext.Quote(key))
			}
		}
	}
}
