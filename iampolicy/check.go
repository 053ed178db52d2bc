package iampolicy

import (
	"cmp"
	"slices"
	"time"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/conditioncheck"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/lazy"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Google's limits on one policy.
const (
	maxPrincipals          = 1500 // every appearance counts
	maxGroupsAndDomains    = 250  // a group counts once, a domain each time
	maxConditionsPerGrant  = 20   // expressions for one role and member
	advisedConditionalMost = 100  // advice, not a limit
)

var (
	rolePattern = lazy.Regexp(`^((projects|organizations)/[^/\s]+/)?roles/[^/\s]+$`)
	basicRoles  = []Role{"roles/owner", "roles/editor", "roles/viewer"}
)

// Check returns the policy's problems, errors first. docs/checks.md lists them.
func (p Policy) Check() []gcpcanon.Finding { return p.CheckWith() }

// CheckWith is Check under options, such as [gcpcanon.AsOf].
func (p Policy) CheckWith(opts ...gcpcanon.Option) []gcpcanon.Finding {
	var report schema.Report
	conditions := conditioncheck.New(conditioncheck.AllowPolicy, option.Apply(opts).Now)
	root := p.value().At("")
	report.Unknown(root)
	switch version := root.Field("version"); {
	case !slices.Contains([]string{"", "1", "3"}, version.Str()):
		report.Error(gcpcanon.CodeInvalidVersion, version, "Google refuses version %s; use 3", version.Str())
	case version.Str() != "3" && p.hasConditions():
		report.Warn(gcpcanon.CodeInvalidVersion, version, "conditions need version 3; set it, as the wire form does")
	}
	for _, binding := range root.Entries("bindings") {
		checkBinding(&report, binding, conditions)
	}
	for _, config := range root.Entries("auditConfigs") {
		for _, log := range config.Entries("auditLogConfigs") {
			if !log.Has("logType") {
				report.Error(gcpcanon.CodeUnknownValue, log, "a log has no type; set logType to ADMIN_READ, DATA_READ or DATA_WRITE")
			}
			for _, member := range log.Entries("exemptedMembers") {
				principal.Check(&report, member)
			}
		}
	}
	checkLimits(&report, root)
	checkConditionsPerGrant(&report, root.Field("bindings"))
	return report.Findings()
}

func checkBinding(report *schema.Report, binding schema.Place, conditions *conditioncheck.Checker) {
	role, conditional := roleOf(binding.Value), binding.Has("condition")
	switch {
	case role.hidesCondition():
		report.Error(gcpcanon.CodeHiddenCondition, binding, "the condition is hidden; read the policy again with requestedPolicyVersion 3")
	case !rolePattern().MatchString(string(role)):
		report.Error(gcpcanon.CodeInvalidRole, binding, "write the role as roles/ID, projects/PROJECT/roles/ID or organizations/NUMBER/roles/ID")
	case conditional && slices.Contains(basicRoles, role):
		report.Error(gcpcanon.CodeConditionNotAllowed, binding, "a basic role cannot have a condition; use a predefined or custom role")
	}
	for _, member := range binding.Entries("members") {
		principal.Check(report, member)
		if typ := MemberType(member.Str()); typ != TypeAllUsers && typ != TypeAllAuthenticatedUsers {
			continue
		}
		report.Warn(gcpcanon.CodePublicAccess, member, "%s opens the role to the public; remove it unless that is meant", member.Str())
		if conditional {
			report.Error(gcpcanon.CodeConditionNotAllowed, binding, "%s cannot have a condition; name the members instead", member.Str())
		}
	}
	if conditional {
		checkCondition(report, binding.Field("condition"), conditions)
	}
}

func checkCondition(report *schema.Report, condition schema.Place, conditions *conditioncheck.Checker) {
	if !condition.Has("title") {
		report.Error(gcpcanon.CodeInvalidCondition, condition, "a condition needs a title; add one")
	}
	conditions.Check(report, condition.Field("expression"), condition.Str("expression"))
}

// CheckExpression returns the problems of a condition's expression on its own.
func CheckExpression(expression string) []gcpcanon.Finding {
	var report schema.Report
	conditioncheck.New(conditioncheck.AllowPolicy, time.Time{}).Check(&report, schema.Place{}, expression)
	return report.Findings()
}

func checkLimits(report *schema.Report, root schema.Place) {
	var principals, domains, conditional int
	groups := map[string]bool{}
	count := func(members schema.Value) {
		principals += members.Len()
		for _, member := range membersIn(members) {
			if member.Type() == TypeGroup {
				groups[memberKey(member.text)] = true
			} else if member.Type() == TypeDomain {
				domains++
			}
		}
	}
	bindings := root.Field("bindings")
	for _, binding := range bindings.Items() {
		count(binding.Get("members"))
		if binding.Has("condition") {
			conditional++
		}
	}
	eachAuditLog(root.Value, func(_ auditKey, log schema.Value) { count(log.Get("exemptedMembers")) })
	if principals > maxPrincipals {
		report.Error(gcpcanon.CodeOverLimit, bindings, "%d principals, counting every appearance, and the limit is %d; use groups", principals, maxPrincipals)
	}
	if total := len(groups) + domains; total > maxGroupsAndDomains {
		report.Error(gcpcanon.CodeOverLimit, bindings, "%d groups and domains, and the limit is %d; nest the groups", total, maxGroupsAndDomains)
	}
	if conditional > advisedConditionalMost {
		report.Warn(gcpcanon.CodeOverLimit, bindings, "%d conditional bindings, and Google advises at most %d; join some", conditional, advisedConditionalMost)
	}
}

func checkConditionsPerGrant(report *schema.Report, bindings schema.Place) {
	// Expressions are numbered, so that a long one is hashed once and not for each member.
	numbers := map[string]int{}
	var role Role
	var expressionsOf map[string]map[int]bool
	for _, binding := range bindings.Items() {
		if !binding.Has("condition") {
			continue
		}
		// Bindings are sorted by role, so the counts of one role can make way for the next.
		if expressionsOf == nil || roleOf(binding) != role {
			role = roleOf(binding)
			expressionsOf = map[string]map[int]bool{}
		}
		expression := binding.Str("condition", "expression")
		number := cmp.Or(numbers[expression], len(numbers)+1)
		numbers[expression] = number
		for _, member := range binding.Strings("members") {
			key := memberKey(member)
			if expressionsOf[key] == nil {
				expressionsOf[key] = map[int]bool{}
			}
			expressionsOf[key][number] = true
			if len(expressionsOf[key]) == maxConditionsPerGrant+1 {
				report.Error(gcpcanon.CodeOverLimit, bindings.Labelled(binding, doc.Quote(string(role))),
					"%s holds the role under more than %d conditions; join some with ||", doc.Quote(key), maxConditionsPerGrant)
			}
		}
	}
}
