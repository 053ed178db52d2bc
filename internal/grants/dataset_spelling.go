package grants

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// These fields of an entry in a dataset's access list say whom it is for.
const (
	MemberFields   = "userByEmail groupByEmail domain specialGroup iamMember"
	ResourceFields = "view routine dataset"
)

var (
	subjectNames = strings.Fields(MemberFields + " " + ResourceFields)
	memberNames  = strings.Fields(MemberFields)
)

// LegacyRoles has the roles that an access list also spells with one word.
var LegacyRoles = []struct {
	Word string
	Role gcpcanon.Role
}{{"OWNER", "roles/bigquery.dataOwner"}, {"WRITER", "roles/bigquery.dataEditor"}, {"READER", "roles/bigquery.dataViewer"}}

// FullRole returns the role of an entry as an IAM policy spells it.
func FullRole(role string) gcpcanon.Role {
	for _, legacy := range LegacyRoles {
		if role == legacy.Word {
			return legacy.Role
		}
	}
	return gcpcanon.Role(role)
}

// SpecialGroups has the members that an entry holds in its field specialGroup.
var SpecialGroups = []string{"projectOwners", "projectWriters", "projectReaders", "allAuthenticatedUsers"}

// FieldFor returns the field in which the server holds a member, and its text there.
func FieldFor(member string) (field, text string) {
	switch parts := principal.Split(member); {
	case parts.Deleted:
	case parts.IsEmail() && parts.Type == "group":
		return "groupByEmail", parts.ID
	case parts.IsEmail() && !strings.Contains(parts.ID, ":"):
		return "userByEmail", parts.ID
	case parts.Type == "domain" && parts.ID != "":
		return "domain", parts.ID
	case slices.Contains(SpecialGroups, member):
		return "specialGroup", member
	}
	return "iamMember", member
}

// MemberIn returns the member that the text in such a field stands for.
func MemberIn(field, text string) string {
	switch {
	case field == "iamMember", field == "specialGroup" && slices.Contains(SpecialGroups, text):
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

// SubjectsOf returns the fields of an entry that say whom it is for. A valid one has one.
func SubjectsOf(entry schema.Value) []schema.Value {
	return slices.DeleteFunc(entry.Items(), func(field schema.Value) bool { return !slices.Contains(subjectNames, field.Key()) })
}

// IsMember reports whether a subject is a member, and no authorized resource.
func IsMember(subject schema.Value) bool { return slices.Contains(memberNames, subject.Key()) }

// MemberOf returns the member that such a field names.
func MemberOf(subject schema.Value) string {
	if subject.Key() == "iamMember" {
		return MemberIn(FieldFor(subject.Str()))
	}
	return MemberIn(subject.Key(), subject.Str())
}

// An AuthorizedResource is a view, a routine, or all of one type in a dataset. For the
// last, the ID is that type.
type AuthorizedResource struct{ Type, Project, Dataset, ID string }

// UnspecifiedTarget is the type of what an authorized dataset names no type for.
const UnspecifiedTarget = "TARGET_TYPE_UNSPECIFIED"

// escapePart keeps two resources from having one name.
func escapePart(part string) string {
	return strings.ReplaceAll(strings.ReplaceAll(part, "%", "%25"), "/", "%2F")
}

// String returns TYPE:PROJECT/DATASET/ID.
func (r AuthorizedResource) String() string {
	return r.Type + ":" + escapePart(r.Project) + "/" + escapePart(r.Dataset) + "/" + escapePart(r.ID)
}

// AuthorizedBy returns what one of the ResourceFields names. A dataset gives one
// resource for each target type, and one even if it has none.
func AuthorizedBy(subject schema.Value) []AuthorizedResource {
	var ids []string
	reference := subject
	switch subject.Key() {
	case "view":
		ids = []string{subject.Str("tableId")}
	case "routine":
		ids = []string{subject.Str("routineId")}
	case "dataset":
		ids, reference = subject.Strings("targetTypes"), subject.Get("dataset")
		if len(ids) == 0 {
			ids = []string{""}
		}
		for i := range ids {
			ids[i] = cmp.Or(ids[i], UnspecifiedTarget)
		}
	}
	var resources []AuthorizedResource
	for _, id := range ids {
		resources = append(resources, AuthorizedResource{subject.Key(), reference.Str("projectId"), reference.Str("datasetId"), id})
	}
	return resources
}
