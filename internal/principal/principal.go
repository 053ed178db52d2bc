// Package principal knows the forms of an IAM member. Policies, audit
// exemptions and perimeter rules share it.
package principal

import (
	"encoding/binary"
	"strings"
	"unicode"

	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/spelling"
)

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

// types lists every type, for suggestions; valueOf says what follows each.
var types = []string{
	"user", "group", "serviceAccount", "domain", "principal", "principalSet", "principalHierarchy",
	"projectOwner", "projectEditor", "projectViewer", "iamMember", "deleted",
	"allUsers", "allAuthenticatedUsers", "projectOwners", "projectWriters", "projectReaders",
}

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
	Type    string // "" if the form is unknown
	ID      string // what follows the type, without any ?uid=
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

// Key returns the spelling under which a member is compared.
func Key(member string, s *option.Settings) string {
	if !hasUpper(member[strings.IndexByte(member, ':')+1:]) && len(s.ProjectNumbers) == 0 {
		return member
	}
	p := Split(member)
	id := p.ID
	switch {
	case p.IsEmail() || p.value == domain:
		id = lowerASCII(id)
	case p.value == projectID:
		id = project.Key(id, s)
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

// hasUpper looks at eight bytes at a time: every member passes through it on
// every comparison.
func hasUpper(s string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64([]byte(s[:8]))
		// Each sum sets a byte's high bit if the byte is at least A, or past Z.
		low := word &^ highs
		if (low+(0x80-'A')*ones)&^(low+(0x7f-'Z')*ones)&^word&highs != 0 {
			return true
		}
	}
	for i := range len(s) {
		if s[i]-'A' <= 'Z'-'A' {
			return true
		}
	}
	return false
}

// lowerASCII leaves other letters alone: nothing says that Google folds them.
func lowerASCII(s string) string {
	lowered := []byte(s)
	for i, c := range lowered {
		if c-'A' <= 'Z'-'A' {
			lowered[i] = c + 'a' - 'A'
		}
	}
	return string(lowered)
}

// Fault says why a member cannot be valid, and how to mend it. It returns ""
// for a valid member, and for a form that Google may have added since.
func Fault(member string) string {
	if strings.ContainsFunc(member, func(r rune) bool { return r == ' ' || r == unicode.ReplacementChar || !unicode.IsPrint(r) }) {
		// A federated subject is the provider's text and may hold inner spaces.
		inner := strings.TrimSpace(member) == member && Split(member).value == uri
		if !inner || strings.ContainsFunc(member, unicode.IsControl) {
			return "it holds a space or an invisible character; remove that"
		}
	}
	p := Split(member)
	switch p.value {
	case unknown:
		typ, _, hasID := strings.Cut(p.ID, ":")
		if likely := spelling.Nearest(typ, types); likely != "" && likely != typ {
			return "its type is misspelt; write " + likely
		}
		if !hasID || typ == "" || valueOf(typ) == nothing {
			return "write it as TYPE:ID, such as user:, group: or serviceAccount: and an address"
		}
	case email:
		name, host, _ := strings.Cut(p.ID, "@")
		isGKE := p.Type == "serviceAccount" && strings.Contains(p.ID, ".svc.id.goog[") && strings.HasSuffix(p.ID, "]")
		if !isGKE && (name == "" || host == "" || strings.ContainsAny(host, "@,;")) {
			return "one email address must follow " + p.Type + ":"
		}
	case domain:
		if p.ID == "" || strings.Contains(p.ID, "@") {
			return "a domain name must follow domain:"
		}
	case uri:
		if !strings.HasPrefix(p.ID, "//") || !strings.Contains(p.ID[2:], "/") {
			return "write it as " + p.Type + "://HOST/PATH"
		}
	case projectID, opaque:
		if p.ID == "" {
			return "an ID must follow " + p.Type + ":"
		}
	case nothing:
	}
	return ""
}
