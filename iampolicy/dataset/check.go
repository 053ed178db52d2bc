package dataset

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/conditioncheck"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/valuecheck"
)

// Check returns the list's problems, errors first. docs/reference/checks.md lists them.
func (l AccessList) Check() []gcpcanon.Finding { return l.CheckWith() }

// CheckWith is [AccessList.Check] under options, such as [gcpcanon.AsOf].
func (l AccessList) CheckWith(opts ...gcpcanon.Option) []gcpcanon.Finding {
	var report schema.Report
	root := l.value().At("")
	checker().Check(&report, root, opts...)
	conditions := conditioncheck.New(conditioncheck.AllowPolicy, option.Apply(opts).Now)
	for _, entry := range root.Entries("access") {
		if condition := entry.Field("condition"); condition.Exists() {
			conditions.Check(&report, condition.Field("expression"), condition.Str("expression"))
		}
	}
	return report.Findings(opts...)
}

var checker = sync.OnceValue(func() *schema.Checker {
	return model().Constrained(slices.Concat(constraints(), valuecheck.Roles("access", "role")))
})

// maxAuthorized is Google's limit on the authorized resources of one dataset.
const maxAuthorized = 2500

func constraints() []schema.Constraint {
	return slices.Concat(listConstraints(), grantConstraints(), memberConstraints(), resourceConstraints())
}

func listConstraints() []schema.Constraint {
	return []schema.Constraint{
		{Fields: "access", Must: schema.Required,
			Code: gcpcanon.CodeMissingField, Severity: gcpcanon.SeverityWarning,
			Message:  "the dataset shows no access list; read it with the view FULL, or expect a new dataset to be open to its project's viewers, editors and owners",
			Evidence: "A read with the view `METADATA` leaves the list out, and a dataset that is created without one gets a default."},
		{Fields: "access", Must: schema.Custom("Some entry grants `OWNER`", checkOwner),
			Code: gcpcanon.CodeMissingField, Severity: gcpcanon.SeverityWarning,
			Message:  "no entry grants OWNER; add one, unless this is only a part of the list",
			Evidence: "Google documents that a dataset must keep one owner."},
		{Fields: "access", Must: schema.Custom("It authorizes at most 2,500 resources", checkAuthorizedCount),
			Code: gcpcanon.CodeOverLimit, Severity: gcpcanon.SeverityError,
			Message: "{detail} authorized resources, and the limit is 2500; authorize the datasets of the views instead", Evidence: "It is a documented limit."},
		{In: "access", Fields: subjectFields, Must: schema.AtLeastOne,
			Code: gcpcanon.CodeMissingField, Severity: gcpcanon.SeverityError,
			Message: "the entry is about nobody; set {fields}", Evidence: "The API reference says to pick one."},
		{In: "access", Fields: subjectFields, Must: schema.AtMostOne,
			Code: gcpcanon.CodeConflictingFields, Severity: gcpcanon.SeverityError,
			Message: "the entry has {detail}; give each an entry of its own", Evidence: "The API reference says to pick one."},
	}
}

func grantConstraints() []schema.Constraint {
	namesMember := schema.Guard{Name: "the entry names a member", Holds: func(s schema.Site) bool { return slices.ContainsFunc(grants.SubjectsOf(s.Value), grants.IsMember) }}
	return []schema.Constraint{
		{In: "access", Fields: "role", When: namesMember, Must: schema.Required,
			Code: gcpcanon.CodeInvalidRole, Severity: gcpcanon.SeverityError,
			Message: "the entry grants no role; add one", Evidence: "Only an authorized resource needs none."},
		{In: "access", Fields: "role", Must: schema.Form("It is `OWNER`, `WRITER`, `READER` or the name of a role", `OWNER|WRITER|READER|((projects|organizations)/[^/\s]+/)?roles/[^/\s]+`),
			Code: gcpcanon.CodeInvalidRole, Severity: gcpcanon.SeverityError,
			Message:  "write {value} as OWNER, WRITER, READER, roles/ID, projects/PROJECT/roles/ID or organizations/NUMBER/roles/ID",
			Evidence: "The API reference gives these forms."},
		{In: "access", Fields: "role", Must: schema.Each("It is no basic role of a project", func(role string) bool {
			return !slices.Contains([]string{"roles/owner", "roles/editor", "roles/viewer"}, role)
		}),
			Code: gcpcanon.CodeInvalidRole, Severity: gcpcanon.SeverityWarning,
			Message: "{value} is a role for a whole project; write OWNER, WRITER or READER", Evidence: "`OWNER` is `roles/bigquery.dataOwner`, and not `roles/owner`."},
		{In: "access", Fields: "role", Must: schema.Each("It is not `"+jobUser+"`", func(role string) bool { return role != jobUser }),
			Code: gcpcanon.CodeInvalidRole, Severity: gcpcanon.SeverityError,
			Message:  "a dataset cannot take {value}; grant it on the project that runs the jobs",
			Evidence: "Google documents that it can be granted only on projects, folders and organizations."},
		{In: "access", Fields: "role", Must: schema.Custom("It is none of BigQuery's roles for sessions, reservations and connections, nor one to which a catalogue gives no permission of BigQuery", checkRoleHasEffect),
			Code: gcpcanon.CodeInvalidRole, Severity: gcpcanon.SeverityWarning,
			Message:  "{value} has no permission that works on a dataset; grant it on the project, or on the resource that it is for",
			Evidence: "Such a role allows nothing on a dataset or on what it holds."},
		{In: "access", Fields: "role", Must: schema.Each("It hides no condition", func(role string) bool { return naming.BaseRole(role) == role }),
			Code: gcpcanon.CodeHiddenCondition, Severity: gcpcanon.SeverityError,
			Message: "the condition is hidden; " + readAgain, Evidence: "The server puts a suffix on the role in place of a condition that a read did not ask to see."},
	}
}

func memberConstraints() []schema.Constraint {
	return []schema.Constraint{
		{In: "access", Fields: "userByEmail groupByEmail", Must: schema.Faultless("It is one address", addressFault),
			Code: gcpcanon.CodeInvalidMember, Severity: gcpcanon.SeverityError,
			Message: "{field} cannot be {value}: {detail}", Evidence: "The API reference asks for an address."},
		{In: "access", Fields: "groupByEmail", Must: schema.Each("It is no service account", func(text string) bool {
			return strings.HasPrefix(text, "deleted:") || principal.AccountFault("group:"+text) == ""
		}),
			Code: gcpcanon.CodeInvalidMember, Severity: gcpcanon.SeverityError,
			Message: "{value} is a service account and not a group; put it in userByEmail", Evidence: "BigQuery is recorded to answer that it finds no such group."},
		{In: "access", Fields: "domain", Must: schema.Form("It is the name of a domain", `[^\s@:/]+`),
			Code: gcpcanon.CodeInvalidMember, Severity: gcpcanon.SeverityError,
			Message: "{value} is not a domain; write it as example.com", Evidence: "The API reference asks for a domain."},
		{In: "access", Fields: "specialGroup", Must: schema.OneOf(grants.SpecialGroups...),
			Code: gcpcanon.CodeInvalidMember, Severity: gcpcanon.SeverityWarning,
			Message:  "{value} is no known special group; check its spelling, or put it in iamMember as allUsers must be",
			Evidence: "The API reference lists these, and does not say that there are no others."},
		{In: "access", Fields: "iamMember", Must: schema.Faultless("It can be a member of an IAM policy", principal.Fault),
			Code: gcpcanon.CodeInvalidMember, Severity: gcpcanon.SeverityError,
			Message: "{value} is not a member: {detail}", Evidence: "No documented form of a member allows it."},
		{In: "access", Fields: "userByEmail groupByEmail iamMember", Must: schema.Each("It is not deleted", func(text string) bool { return !strings.HasPrefix(text, "deleted:") }),
			Code: gcpcanon.CodeDeletedMember, Severity: gcpcanon.SeverityWarning,
			Message: "{value} was deleted; remove it unless it is to be restored", Evidence: "It does not match a new account with the same address."},
		{In: "access", Fields: "specialGroup iamMember", Must: schema.Each("It is not the public", func(text string) bool { return !principal.IsPublic(text) }),
			Code: gcpcanon.CodePublicAccess, Severity: gcpcanon.SeverityWarning,
			Message: "{value} opens the dataset to the public; remove it unless that is meant", Evidence: "Anyone can get a Google account."},
	}
}

func resourceConstraints() []schema.Constraint {
	const needsParts = "A reference needs all of its parts."
	missing := func(in, fields string) schema.Constraint {
		return schema.Constraint{In: in, Fields: fields, Must: schema.Required,
			Code: gcpcanon.CodeMissingField, Severity: gcpcanon.SeverityError, Message: "it has no {field}; add one", Evidence: needsParts}
	}
	authorizes := schema.Guard{Name: "the entry authorizes a resource", Holds: func(s schema.Site) bool {
		return s.Has("view") || s.Has("routine") || s.Has("dataset")
	}}
	has := func(field string) schema.Guard {
		return schema.Guard{Name: "the entry authorizes a " + field, Holds: func(s schema.Site) bool { return s.Has(field) }}
	}
	return []schema.Constraint{
		{In: "access", Fields: "role", When: has("view"), Must: schema.Absent,
			Code: gcpcanon.CodeConflictingFields, Severity: gcpcanon.SeverityError,
			Message: "an authorized view takes no role; remove {value}", Evidence: "BigQuery is recorded to refuse one."},
		{In: "access", Fields: "role", When: has("dataset"), Must: schema.Absent,
			Code: gcpcanon.CodeConflictingFields, Severity: gcpcanon.SeverityWarning,
			Message: "an authorized dataset needs no role; remove {value}", Evidence: "Its views may read without one. No refusal has been recorded."},
		{Fields: "access", Must: listedOnce("No view is authorized twice", "view"),
			Code: gcpcanon.CodeDuplicateRule, Severity: gcpcanon.SeverityError,
			Message: "the list has this view twice; remove one", Evidence: "BigQuery is recorded to refuse such a list, and not to merge the two."},
		{Fields: "access", Must: listedOnce("No routine or dataset is authorized twice in the same way", "routine", "dataset"),
			Code: gcpcanon.CodeDuplicateRule, Severity: gcpcanon.SeverityWarning,
			Message: "the list has this {detail} twice; remove one", Evidence: "A second copy allows nothing new, and BigQuery may refuse it as it does a view's."},
		missing("access.view", "projectId datasetId tableId"),
		missing("access.routine", "projectId datasetId routineId"),
		missing("access.dataset", "dataset targetTypes"),
		missing("access.dataset.dataset", "datasetId"),
		{In: "access.dataset", Fields: "targetTypes", Must: schema.Each("None is unspecified", func(target string) bool { return target != string(unspecifiedTarget) }),
			Code: gcpcanon.CodeInvalidValue, Severity: gcpcanon.SeverityError,
			Message: "{value} authorizes nothing; write VIEWS", Evidence: "The API reference says not to use it."},
		{In: "access", Fields: "condition", When: authorizes, Must: schema.Absent,
			Code: gcpcanon.CodeConditionNotAllowed, Severity: gcpcanon.SeverityError,
			Message: "an authorized resource cannot have a condition; remove it", Evidence: "Google's page on conditions in BigQuery says so."},
	}
}

const jobUser = "roles/bigquery.jobUser"

// rolesForOtherResources has BigQuery's other roles with no permission on datasets, tables,
// models or routines.
var rolesForOtherResources = []string{
	"roles/bigquery.readSessionUser", "roles/bigquery.studioUser",
	"roles/bigquery.resourceAdmin", "roles/bigquery.resourceEditor", "roles/bigquery.resourceViewer",
	"roles/bigquery.connectionAdmin", "roles/bigquery.connectionUser",
}

func checkRoleHasEffect(entry schema.Site) {
	role := entry.Field("role")
	permissions, _ := entry.Settings().NewRoles.Permissions(role.Str())
	isForBigQuery := func(permission string) bool { return strings.HasPrefix(permission, "bigquery.") }
	isForOtherService := len(permissions) > 0 && !slices.ContainsFunc(permissions, isForBigQuery)
	if isForOtherService || slices.Contains(rolesForOtherResources, role.Str()) {
		entry.Fail(role, "")
	}
}

// listedOnce requires that no two entries with one of these fields are equal. The {detail}
// is the field.
func listedOnce(name string, fields ...string) schema.Requirement {
	return schema.Custom(name, func(s schema.Site) {
		seen := map[string]bool{}
		list := s.Field("access")
		for _, entry := range list.Items() {
			i := slices.IndexFunc(fields, func(field string) bool { return entry.Has(field) })
			if i < 0 {
				continue
			}
			key := string(entry.Canonical(s.Settings()).JSON())
			if seen[key] {
				s.Fail(list.Labelled(entry, list.Type().Label(entry)), fields[i])
			}
			seen[key] = true
		}
	})
}

func checkOwner(s schema.Site) {
	isOwner := func(entry schema.Value) bool { return grants.FullRole(naming.BaseRole(entry.Str("role"))) == Owner }
	if s.Has("access") && !slices.ContainsFunc(s.Items("access"), isOwner) {
		s.Fail(s.Field("access"), "")
	}
}

func checkAuthorizedCount(s schema.Site) {
	if s.Len("access") <= maxAuthorized {
		return
	}
	if count := len(listOf(s.Value).Authorized()); count > maxAuthorized {
		s.Fail(s.Field("access"), strconv.Itoa(count))
	}
}

// addressFault says why a text cannot be an address, or returns "".
func addressFault(text string) string {
	switch {
	case strings.HasPrefix(text, "deleted:"):
		return ""
	case principal.Split(text).Type != "":
		return "write the address without a prefix"
	case principal.MaskFault("user:"+text) != "":
		return principal.MaskFault("user:" + text)
	case principal.Fault(grants.MemberIn("userByEmail", text)) != "":
		return "write one email address, without spaces"
	}
	return ""
}
