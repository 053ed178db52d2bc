package denials

import (
	"slices"
	"strings"
)

const (
	googleHost = ".googleapis.com"
	wildcard   = "*"
)

// A permission is HOST/RESOURCE.VERB taken apart. In a group, the resource or
// the verb is the wildcard, or both are. Text of any other form is stored whole
// in host.
type permission struct{ host, resource, verb string }

func parsePermission(text string) permission {
	host, rest, _ := strings.Cut(text, "/")
	resource, verb, _ := strings.Cut(rest, ".")
	if !strings.Contains(host, ".") || strings.ContainsAny(host, "* ") || !isPart(resource) || !isPart(verb) {
		return permission{host: text}
	}
	if host == "bigqueryreservation"+googleHost && reservationResources()[resource] {
		host = "bigquery" + googleHost
	}
	return permission{host, resource, verb}
}

func isPart(text string) bool {
	isOther := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
	}
	return text == wildcard || text != "" && !strings.ContainsFunc(text, isOther)
}

func (p permission) String() string {
	if !p.isWellFormed() {
		return p.host
	}
	return p.host + "/" + p.resource + "." + p.verb
}

func (p permission) isWellFormed() bool { return p.resource != "" }

func (p permission) isGroup() bool { return p.resource == wildcard || p.verb == wildcard }

// service returns "" for a host that is not Google's.
func (p permission) service() string {
	if service, isGoogle := strings.CutSuffix(p.host, googleHost); isGoogle && p.isWellFormed() {
		return service
	}
	return ""
}

// patterns returns the entries of a rule that would match p. For a group it returns
// those that would match a permission in it which no rule names.
func (p permission) patterns() [4]permission {
	if !p.isWellFormed() {
		return [4]permission{p, p, p, p}
	}
	return [4]permission{p, {p.host, p.resource, wildcard}, {p.host, wildcard, p.verb}, {p.host, wildcard, wildcard}}
}

func (p permission) holds(other permission) bool {
	patterns := other.patterns()
	return slices.Contains(patterns[:], p)
}

// mayBeListed reports whether Google's list of what can be denied has p's service
// and, for a group, its form.
func (p permission) mayBeListed() bool { return p.voidUnder() == 0 }

// voidUnder returns the flags of a reading under any of which p matches nothing.
func (p permission) voidUnder() reading {
	var flags reading
	if !listedServices()[p.service()] {
		flags = voidService
	}
	switch {
	case p.resource != wildcard:
	case p.verb != wildcard:
		flags |= voidVerbGroup
	case !wholeServices()[p.service()]:
		flags |= voidWholeService
	}
	return flags
}

// IsPermission reports whether the text has the form of a permission or a group of
// permissions in a deny policy.
func IsPermission(text string) bool { return parsePermission(text).isWellFormed() }

// IsGroup reports whether the text is a group of permissions.
func IsGroup(text string) bool { return parsePermission(text).isGroup() }

// MayBeListed is false for a permission or a group that Google's list of what can be
// denied is known to lack.
func MayBeListed(text string) bool { return parsePermission(text).mayBeListed() }

// PermissionOf returns a deny policy's spelling of a permission in a role, if its
// service supports deny policies.
func PermissionOf(inRole string) (string, bool) {
	p := permissionOf(inRole)
	if !p.mayBeListed() {
		return "", false
	}
	return p.String(), true
}

// permissionOf is PermissionOf for any service. It returns the zero permission for
// text that is no single permission.
func permissionOf(inRole string) permission {
	text := inRole
	if !strings.Contains(inRole, "/") {
		service, rest, _ := strings.Cut(inRole, ".")
		for _, row := range irregular {
			if row.prefix == service && (row.resource == "" || strings.HasPrefix(rest, row.resource+".")) {
				service = row.service
				break
			}
		}
		text = service + googleHost + "/" + rest
	}
	p := parsePermission(text)
	if p.isGroup() || !p.isWellFormed() {
		return permission{}
	}
	return p
}

// InRoles returns the spelling that roles have for a permission in a deny policy. A
// group has none, and nor has a permission of a service that Google does not list.
func InRoles(text string) (string, bool) {
	p := parsePermission(text)
	if p.isGroup() || !p.mayBeListed() {
		return "", false
	}
	prefix := p.service()
	// Roles spell only these few permissions of those resources in the usual way.
	isUsual := p.resource == "workloadIdentityPools" && strings.Contains(p.verb, "PolicyBinding")
	if prefix == "iam" && slashResources()[p.resource] && !isUsual {
		return text, true
	}
	for _, row := range irregular {
		if row.service == p.service() && (row.resource == "" || row.resource == p.resource) {
			prefix = row.prefix
		}
	}
	return prefix + "." + p.resource + "." + p.verb, true
}
