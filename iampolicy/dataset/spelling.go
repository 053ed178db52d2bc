package dataset

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// The roles that an access list also spells OWNER, WRITER and READER. Every function
// of this package takes either spelling. They are not the basic roles of a project.
const (
	Owner  iampolicy.Role = "roles/bigquery.dataOwner"
	Writer iampolicy.Role = "roles/bigquery.dataEditor"
	Reader iampolicy.Role = "roles/bigquery.dataViewer"
)

var legacyRoles = []struct {
	name string
	role iampolicy.Role
}{{"OWNER", Owner}, {"WRITER", Writer}, {"READER", Reader}}

// roleKey returns a role as the server spells it.
func roleKey(role string, _ *option.Settings) string {
	for _, legacy := range legacyRoles {
		if role == string(legacy.role) {
			return legacy.name
		}
	}
	return role
}

// fullRole returns a role as an IAM policy spells it.
func fullRole(role string) iampolicy.Role {
	for _, legacy := range legacyRoles {
		if role == legacy.name {
			return legacy.role
		}
	}
	return iampolicy.Role(role)
}

func hidesCondition(entry schema.Value) bool {
	return grants.BaseRole(entry.Str("role")) != entry.Str("role")
}

var specialGroups = []string{"projectOwners", "projectWriters", "projectReaders", "allAuthenticatedUsers"}

// fieldFor returns the field in which the server holds a member, and its text there.
func fieldFor(member string) (field, text string) {
	switch parts := principal.Split(member); {
	case parts.Deleted:
	case parts.IsEmail() && parts.Type == "group":
		return "groupByEmail", parts.ID
	case parts.IsEmail() && !strings.Contains(parts.ID, ":"):
		return "userByEmail", parts.ID
	case parts.Type == "domain" && parts.ID != "":
		return "domain", parts.ID
	case slices.Contains(specialGroups, member):
		return "specialGroup", member
	}
	return "iamMember", member
}

// memberIn returns the member that the text in one of the memberFields stands for.
func memberIn(field, text string) string {
	switch {
	case field == "iamMember", field == "specialGroup" && slices.Contains(specialGroups, text):
		return text
	case field == "specialGroup":
		return "specialGroup:" + text
	case field == "domain":
		return "domain:" + text
	case strings.HasPrefix(text, "deleted:"):
		return text
	case field == "groupByEmail":
		return "group:" + text
	case strings.HasSuffix(strings.ToLower(text), ".gserviceaccount.com"):
		// The field holds both kinds of account, so only the address tells them apart.
		return "serviceAccount:" + text
	default:
		return "user:" + text
	}
}

// inOwnField moves an iamMember to the field in which it reads back.
func inOwnField(entry schema.Value) schema.Value {
	member := entry.Str("iamMember")
	if member == "" {
		return entry
	}
	field, text := fieldFor(member)
	if field == "iamMember" || len(subjectsOf(entry)) > 1 {
		return entry
	}
	return entry.Without("iamMember").With(field, doc.Text(text))
}

var (
	subjectNames = strings.Fields(subjectFields)
	memberNames  = strings.Fields(memberFields)
)

// subjectsOf returns the subjectFields that an entry has. A valid one has one.
func subjectsOf(entry schema.Value) []schema.Value {
	return slices.DeleteFunc(entry.Items(), func(field schema.Value) bool { return !slices.Contains(subjectNames, field.Key()) })
}

func isMember(subject schema.Value) bool { return slices.Contains(memberNames, subject.Key()) }

// memberOf returns the member that one of the memberFields names.
func memberOf(subject schema.Value) string {
	if subject.Key() == "iamMember" {
		return memberIn(fieldFor(subject.Str()))
	}
	return memberIn(subject.Key(), subject.Str())
}

// bare returns a member without the prefix "iamMember:", with which Terraform's IAM
// resources spell what belongs in that field.
func bare(member iampolicy.Member) string {
	return strings.TrimPrefix(doc.Clean(member.String()), "iamMember:")
}

// memberKey returns the spelling under which edits and queries look for a member.
func memberKey(member iampolicy.Member) string {
	return principal.Key(memberIn(fieldFor(bare(member))), &option.Settings{})
}
