package iampolicy

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Google's limits on one policy.
const (
	maxPrincipals          = 1500 // every appearance counts
	maxGroupsAndDomains    = 250  // a group counts once, a domain each time
	maxLogicOperators      = 12   // in one condition
	maxConditionsPerGrant  = 20   // expressions for one role and member
	advisedConditionalMost = 100  // advice, not a limit
)

var (
	rolePattern = regexp.MustCompile(`^((projects|organizations)/[^/\s]+/)?roles/[^/\s]+$`)
	basicRoles  = []Role{"roles/owner", "roles/editor", "roles/viewer"}
)

// Check returns the policy's problems, errors first. docs/checks.md lists them.
func (p Policy) Check() []gcpcanon.Finding {
	var report schema.Report
	report.Unknown(model.Type, "", &p.root)
	switch version := p.root.Str("version"); {
	case !slices.Contains([]string{"", "1", "3"}, version):
		report.Error(gcpcanon.CodeInvalidVersion, "version", "Google refuses version %s; use 3", version)
	case version != "3" && p.hasConditions():
		report.Warn(gcpcanon.CodeInvalidVersion, "version", "conditions need version 3; set it, as the wire form does")
	}
	for _, binding := range doc.Pointers(p.root.Items("bindings")) {
		checkBinding(&report, binding)
	}
	eachAuditLog(&p.root, func(key auditKey, log *doc.Node) {
		path := doc.Entry("auditConfigs", doc.Quote(key.service)) + ".auditLogConfigs"
		if key.logType == "" {
			report.Error(gcpcanon.CodeUnknownValue, path, "a log has no type; set logType to ADMIN_READ, DATA_READ or DATA_WRITE")
		}
		for _, member := range log.Items("exemptedMembers") {
			principal.Check(&report, doc.Entry(path, doc.Quote(string(key.logType)))+".exemptedMembers", member.Text)
		}
	})
	p.checkLimits(&report)
	return report.Findings()
}

func checkBinding(report *schema.Report, binding *doc.Node) {
	path := bindingPath(binding)
	role, conditional := roleOf(binding), binding.Get("condition") != nil
	switch {
	case role.hidesCondition():
		report.Error(gcpcanon.CodeHiddenCondition, path, "the condition is hidden; read the policy again with requestedPolicyVersion 3")
	case !rolePattern.MatchString(string(role)):
		report.Error(gcpcanon.CodeInvalidRole, path, "write the role as roles/ID, projects/PROJECT/roles/ID or organizations/NUMBER/roles/ID")
	case conditional && slices.Contains(basicRoles, role):
		report.Error(gcpcanon.CodeConditionNotAllowed, path, "a basic role cannot have a condition; use a predefined or custom role")
	}
	membersPath := path + ".members"
	for _, member := range membersIn(binding.Items("members")) {
		principal.Check(report, membersPath, member.text)
		if member.text != string(TypeAllUsers) && member.text != string(TypeAllAuthenticatedUsers) {
			continue
		}
		report.Warn(gcpcanon.CodePublicAccess, membersPath, "%s opens the role to the public; remove it unless that is meant", member)
		if conditional {
			report.Error(gcpcanon.CodeConditionNotAllowed, path, "%s cannot have a condition; name the members instead", member)
		}
	}
	if conditional {
		checkCondition(report, path+".condition", conditionOf(binding))
	}
}

func checkCondition(report *schema.Report, path string, condition Condition) {
	if condition.Title == "" {
		report.Error(gcpcanon.CodeInvalidCondition, path, "a condition needs a title; add one")
	}
	checkExpression(report, path+".expression", condition.Expression)
}

// CheckExpression returns the problems of a condition's expression on its own.
func CheckExpression(expression string) []gcpcanon.Finding {
	var report schema.Report
	checkExpression(&report, "", expression)
	return report.Findings()
}

func checkExpression(report *schema.Report, path, expression string) {
	if expression == "" {
		report.Error(gcpcanon.CodeInvalidCondition, path, "a condition needs an expression; add one, or remove the condition")
	} else if parsed, err := celexpr.Parse(expression); err != nil {
		report.Error(gcpcanon.CodeInvalidCondition, path, "mend the CEL: %v", err)
	} else if count := celexpr.LogicOperators(parsed); count > maxLogicOperators {
		report.Error(gcpcanon.CodeOverLimit, path, "%d logic operators, and the limit is %d; split the binding", count, maxLogicOperators)
	}
}

func (p Policy) checkLimits(report *schema.Report) {
	var principals, domains, conditional int
	groups := map[string]bool{}
	count := func(members []doc.Node) {
		principals += len(members)
		for _, member := range membersIn(members) {
			if member.Type() == TypeGroup {
				groups[memberKey(member.text)] = true
			} else if member.Type() == TypeDomain {
				domains++
			}
		}
	}
	// Bindings are sorted by role, so one role's counts can make way for the next.
	var role Role
	var expressions map[string]map[int]bool
	numbers := map[string]int{}
	for _, binding := range doc.Pointers(p.root.Items("bindings")) {
		if count(binding.Items("members")); binding.Get("condition") == nil {
			continue
		}
		if conditional++; expressions == nil || roleOf(binding) != role {
			role, expressions = roleOf(binding), map[string]map[int]bool{}
		}
		expression := binding.Str("condition", "expression")
		number := cmp.Or(numbers[expression], len(numbers)+1)
		numbers[expression] = number
		for _, member := range binding.Items("members") {
			key := memberKey(member.Text)
			if expressions[key] == nil {
				expressions[key] = map[int]bool{}
			}
			if expressions[key][number] = true; len(expressions[key]) == maxConditionsPerGrant+1 {
				report.Error(gcpcanon.CodeOverLimit, doc.Entry("bindings", doc.Quote(string(role))),
					"%s holds the role under more than %d conditions; join some with ||", doc.Quote(key), maxConditionsPerGrant)
			}
		}
	}
	eachAuditLog(&p.root, func(_ auditKey, log *doc.Node) { count(log.Items("exemptedMembers")) })
	if principals > maxPrincipals {
		report.Error(gcpcanon.CodeOverLimit, "bindings", "%d principals, counting every appearance, and the limit is %d; use groups", principals, maxPrincipals)
	}
	if total := len(groups) + domains; total > maxGroupsAndDomains {
		report.Error(gcpcanon.CodeOverLimit, "bindings", "%d groups and domains, and the limit is %d; nest the groups", total, maxGroupsAndDomains)
	}
	if conditional > advisedConditionalMost {
		report.Warn(gcpcanon.CodeOverLimit, "bindings", "%d conditional bindings, and Google advises at most %d; join some", conditional, advisedConditionalMost)
	}
}
