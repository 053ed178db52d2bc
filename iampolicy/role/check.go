package role

import (
	"strconv"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Check returns the role's problems, errors first. docs/checks.md lists them.
func (r Role) Check() []gcpcanon.Finding { return r.CheckWith() }

// CheckWith is [Role.Check] under options.
func (r Role) CheckWith(opts ...gcpcanon.Option) []gcpcanon.Finding {
	var report schema.Report
	checker().Check(&report, r.value().At(""), opts...)
	return report.Findings(opts...)
}

var checker = sync.OnceValue(func() *schema.Checker { return model().Constrained(constraints()) })

// Google's limits on a custom role.
const (
	maxPermissions = 3000
	maxSize        = 64 << 10 // It counts the bytes of the title, the description and the permissions.
	maxTitle       = 100      // bytes
)

func constraints() []schema.Constraint {
	// A role without a name is one that is about to be created.
	custom := schema.Guard{Name: "the role is a custom one", Holds: func(s schema.Site) bool { return !strings.HasPrefix(s.Str("name"), "roles/") }}
	active := schema.Guard{Name: "the role is active", Holds: func(s schema.Site) bool { return roleOf(s.Value).IsActive() }}
	return []schema.Constraint{
		{Fields: "name", Must: schema.Form("It names a predefined role, or a role of a project or an organization", `((projects|organizations)/[^/\s]+/)?roles/[^/\s]+`),
			Code: gcpcanon.CodeInvalidRole, Severity: gcpcanon.SeverityError,
			Message:  "write {value} as roles/ID, projects/PROJECT/roles/ID or organizations/NUMBER/roles/ID",
			Evidence: "Custom roles exist on projects and organizations, and not on folders."},
		{Fields: "name", When: custom, Must: schema.Form("Its ID has 3 to 64 letters, digits, underscores and periods", `(.*/)?[A-Za-z0-9_.]{3,64}`),
			Code: gcpcanon.CodeInvalidName, Severity: gcpcanon.SeverityError,
			Message:  "the ID in {value} must have 3 to 64 letters, digits, underscores and periods",
			Evidence: "The API reference says so of `roleId`."},
		{Fields: "title", When: custom, Must: schema.Each("It has at most 100 bytes", func(title string) bool { return len(title) <= maxTitle }),
			Code: gcpcanon.CodeOverLimit, Severity: gcpcanon.SeverityWarning,
			Message:  "the title is longer than 100 bytes; shorten it",
			Evidence: "The API reference calls this the typical limit."},
		{Fields: permissionsField, When: active, Must: schema.Required,
			Code: gcpcanon.CodeMissingField, Severity: gcpcanon.SeverityWarning,
			Message:  "the role lists no permissions; if it comes from a list, read it with gcloud iam roles describe",
			Evidence: "A list of roles leaves the permissions out unless it is asked for the full view."},
		{Fields: permissionsField, Must: schema.Each("None holds a wildcard", func(permission string) bool { return !strings.Contains(permission, "*") }),
			Code: gcpcanon.CodeInvalidValue, Severity: gcpcanon.SeverityError,
			Message:  "a role takes no wildcard, as in {value}; list each permission",
			Evidence: "Google documents that custom roles take no wildcards."},
		{Fields: permissionsField, Must: schema.Form("Each is `SERVICE.RESOURCE.VERB` or `HOST/RESOURCE.VERB`", `([\w-]+\.|[\w-]+(\.[\w-]+)+/)[\w*-]+(\.[\w*-]+)+|.*\*.*`),
			Code: gcpcanon.CodeInvalidValue, Severity: gcpcanon.SeverityWarning,
			Message:  "{value} does not look like a permission; write it as storage.objects.get is written",
			Evidence: "Every permission of the predefined roles has one of these forms."},
		{Fields: permissionsField, When: custom, Must: schema.Custom("There are at most 3,000", checkCount),
			Code: gcpcanon.CodeOverLimit, Severity: gcpcanon.SeverityError,
			Message:  "{detail} permissions, and the limit is 3000; split the role",
			Evidence: "It is a documented limit."},
		{Fields: "title description " + permissionsField, When: custom, Must: schema.Custom("Together they have at most 64 KB", checkSize),
			Code: gcpcanon.CodeOverLimit, Severity: gcpcanon.SeverityError,
			Message:  "the title, description and permissions have {detail} bytes, and the limit is 64 KB; split the role",
			Evidence: "It is a documented limit."},
	}
}

func checkCount(s schema.Site) {
	if count := len(roleOf(s.Value).Permissions()); count > maxPermissions {
		s.Fail(s.Field(permissionsField), strconv.Itoa(count))
	}
}

func checkSize(s schema.Site) {
	r := roleOf(s.Value)
	size := len(r.Title()) + len(r.Description())
	for _, permission := range r.Permissions() {
		size += len(permission)
	}
	if size > maxSize {
		s.Fail(s.Place, strconv.Itoa(size))
	}
}
