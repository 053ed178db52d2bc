// Package principal knows the forms of an IAM member. Policies, audit
// exemptions and perimeter rules share it.
package principal

import (
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/option"
)

// These two members stand for the public.
const (
	AllUsers              = "allUsers"
	AllAuthenticatedUsers = "allAuthenticatedUsers"
)

// IsPublic reports whether a member is one of those two, or everyone as a deny rule spells that.
func IsPublic[M ~string](member M) bool {
	return member == AllUsers || member == AllAuthenticatedUsers || member == Everyone
}

// IsAuthorizedResource reports whether a member is a view, a routine or a dataset that a dataset
// authorizes. It stands as view:PROJECT/DATASET/ID or the like.
func IsAuthorizedResource[M ~string](member M) bool {
	kind, _, _ := strings.Cut(string(member), ":")
	return kind == "view" || kind == "routine" || kind == "dataset"
}

// A value says what follows a member's type.
type value uint8

const (
	unknown value = iota
	nothing
	email
	domain
	uri
	projectID
	opaque
)

// types lists every type of member, so that a misspelt one can be recognised.
var types = []string{
	"user", "group", "serviceAccount", "domain", "principal", "principalSet", "principalHierarchy",
	"projectOwner", "projectEditor", "projectViewer", "iamMember", "deleted",
	"allUsers", "allAuthenticatedUsers", "projectOwners", "projectWriters", "projectReaders",
}

// valueOf returns what must follow a type.
func valueOf(typ string) value {
	switch typ {
	case "user", "group", "serviceAccount":
		return email
	case "domain":
		return domain
	case "principal", "principalSet", "principalHierarchy":
		return uri
	case "projectOwner", "projectEditor", "projectViewer":
		return projectID
	case "iamMember":
		return opaque
	case "allUsers", "allAuthenticatedUsers", "projectOwners", "projectWriters", "projectReaders":
		return nothing
	}
	return unknown
}

// Parts is a member taken apart.
type Parts struct {
	Type    string // This is "" if the form is unknown.
	ID      string // This is what follows the type, without the "?uid=" of a deleted member.
	Deleted bool
	value   value
}

// Split takes a member apart.
func Split(member string) Parts {
	rest, deleted := strings.CutPrefix(member, "deleted:")
	typ, id, hasID := strings.Cut(rest, ":")
	value := valueOf(typ)
	if value == unknown || hasID == (value == nothing) {
		return Parts{ID: rest, Deleted: deleted}
	}
	if deleted && value == email {
		id, _, _ = strings.Cut(id, "?uid=")
	}
	return Parts{Type: typ, ID: id, Deleted: deleted, value: value}
}

// IsEmail reports whether the ID is an address. The legacy GKE form of a
// service account, PROJECT.svc.id.goog[NAMESPACE/NAME], is not.
func (p Parts) IsEmail() bool {
	return p.value == email && strings.Contains(p.ID, "@") && !strings.Contains(p.ID, "[")
}

// Domain returns, in lower case, the domain of an address or of a domain: member, or "".
func (p Parts) Domain() string {
	if !p.IsEmail() && p.value != domain {
		return ""
	}
	return lowerASCII(p.ID[strings.LastIndexByte(p.ID, '@')+1:])
}

// BeforeDeletion returns the name that a deleted member or principal had, or "". When an
// account is deleted, Google rewrites its name as deleted:NAME?uid=N in every policy.
func BeforeDeletion(member string) string {
	rest, isDeleted := strings.CutPrefix(member, deletedPrefix)
	if !isDeleted {
		return ""
	}
	name, _, _ := strings.Cut(rest, "?uid=")
	return name
}

// Key returns the spelling under which a member is compared.
func Key(member string, s *option.Settings) string {
	mayNameProject := len(s.Projects) > 0 && (strings.HasPrefix(member, "project") || strings.HasPrefix(member, deletedPrefix))
	if !mayNameProject && !hasUpper(member[strings.IndexByte(member, ':')+1:]) {
		return member
	}
	p := Split(member)
	id := p.ID
	switch {
	case p.IsEmail() || p.value == domain:
		id = lowerASCII(id)
	case p.value == projectID:
		id = s.Projects.Key(id)
	}
	if id == p.ID {
		return member
	}
	start := len(p.Type) + len(":")
	if p.Deleted {
		start += len("deleted:")
	}
	return member[:start] + id + member[start+len(p.ID):]
}

// hasUpper reports whether s holds an ASCII capital.
func hasUpper(s string) bool {
	// This runs for every member of an export, and strings.ContainsFunc would decode each rune.
	for i := range len(s) {
		if 'A' <= s[i] && s[i] <= 'Z' {
			return true
		}
	}
	return false
}

// lowerASCII lowers the letters A to Z. It leaves other letters alone, because
// nothing says that Google ignores their case.
func lowerASCII(s string) string {
	if !hasUpper(s) {
		return s
	}
	lowered := []byte(s)
	for i, c := range lowered {
		if c-'A' <= 'Z'-'A' {
			lowered[i] = c + 'a' - 'A'
		}
	}
	return string(lowered)
}
