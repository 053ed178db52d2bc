package perimeter

import (
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// Internet is the [Place] of a caller that is in no project or network.
const Internet = "internet"

// A Request is one call to a Google API. Only Service is needed. A field that is
// left at its zero value is unknown, unless Complete is set. A slice that is empty
// but not nil is known to be empty.
type Request struct {
	// Identity is the caller.
	Identity iampolicy.Member
	// Anonymous says that the caller is not signed in. Identity is then ignored.
	Anonymous bool
	// Groups lists the groups and principalSets that hold the caller, directly or
	// through others. Unless it is nil, the caller is in no other.
	Groups []iampolicy.Member

	// Source is where the call comes from, and Target holds what it reaches.
	Source, Target Place
	// AccessLevels lists the access levels that the caller meets, by full name.
	AccessLevels []string
	// FromNetwork says whether the call comes from a VPC network in Source, and so
	// meets vpcAccessibleServices. It is not needed if Source names a network.
	FromNetwork *bool

	// Service is a name such as "storage.googleapis.com".
	Service string
	// Method is spelled as a method selector spells it.
	Method string
	// Permissions lists all that the call needs.
	Permissions []string
	// Roles lists the roles that each hold all that the call needs.
	Roles []iampolicy.Role
	// NeedsListedIdentity says whether the call is one that ANY_USER_ACCOUNT and
	// ANY_SERVICE_ACCOUNT cannot allow: a signed URL or a log sink in Cloud Storage,
	// a deployment of a function from a local machine, or use of the Airflow web
	// interface. It matters only for those three services.
	NeedsListedIdentity *bool

	// Complete says that the request has nothing but what is given here. The caller
	// is in no other group and meets no other level, a place lies in no other, no
	// other method, permission or role fits, and a nil pointer means false. An
	// identity or a place that has no name stays unknown.
	Complete bool
	// DistinctNames says that a project that is named by its ID is none of those that
	// are named by a number, unless [gcpcanon.ProjectNumbers] says so. A witness
	// assumes that.
	DistinctNames bool
}

// A Place is one end of a call.
type Place struct {
	// Name is spelled as a rule spells it: "projects/NUMBER", a VPC network, the
	// forwarding rule of a Private Service Connect endpoint, or a resource of another
	// cloud. It may also be [Internet].
	Name string
	// Within lists what holds the place: its folders and organization, and the
	// project of a network as "projects/NUMBER". Unless it is nil, nothing else does.
	Within []string
	// Inside says that the place is in the perimeter even if the document does
	// not list it, as when Terraform adds each project with a resource of its
	// own.
	Inside bool
}

// These are the attributes of a witness. docs/perimeter-access.md describes them.
const (
	perimeterKey    = "perimeter"
	directionKey    = "direction"
	identityKey     = "identity"
	identityKindKey = "identityKind"
	groupKey        = "group"
	sourceKey       = "source"
	levelKey        = "accessLevel"
	resourceKey     = "resource"
	externalKey     = "externalResource"
	insideKey       = "inside"
	serviceKey      = "service"
	methodKey       = "method"
	permissionKey   = "permission"
	roleKey         = "role"
)

// A witness can have these directions besides ingress and egress.
const (
	insideDirection = "inside"
	bridgeDirection = "bridge"
)

// These are the values of identityKind.
const (
	userKind           = "user"
	serviceAccountKind = "serviceAccount"
	anonymousKind      = "anonymous"
	otherKind          = "other"
)

// RequestFor returns the request of a witness from CompareAccess or CompareDryRun.
// One of the two sides evaluates it to Yes, and the other to No.
func RequestFor(witness gcpcanon.Witness) Request {
	attributes := witness.Request
	r := Request{
		Identity:  memberOf(attributes[identityKey]),
		Anonymous: attributes[identityKindKey] == anonymousKind,
		Source:    Place{Name: attributes[sourceKey], Inside: attributes[insideKey] == sourceKey},
		Target:    Place{Name: attributes[resourceKey], Inside: attributes[insideKey] == resourceKey},
		Service:   attributes[serviceKey],
		Method:    attributes[methodKey],

		Complete:      true,
		DistinctNames: true,
	}
	if group, ok := attributes[groupKey]; ok {
		r.Groups = []iampolicy.Member{memberOf(group)}
	}
	if external, ok := attributes[externalKey]; ok {
		r.Target.Name = external
	}
	if isLevel(r.Source.Name) {
		r.AccessLevels = []string{r.Source.Name}
		r.Source.Name = Internet
	}
	if level, ok := attributes[levelKey]; ok {
		r.AccessLevels = append(r.AccessLevels, level)
	}
	if permissions, ok := attributes[permissionKey]; ok {
		r.Permissions = strings.Split(permissions, ",")
	}
	if role, ok := attributes[roleKey]; ok {
		r.Roles = []iampolicy.Role{iampolicy.Role(role)}
	}
	if attributes[directionKey] == insideDirection {
		r.FromNetwork = new(true)
		r.Target = r.Source
	}
	return r
}

// memberOf takes any text, because a rule may list what ParseMember refuses.
func memberOf(text string) iampolicy.Member {
	var member iampolicy.Member
	_ = member.UnmarshalText([]byte(text)) // It never fails.
	return member
}
