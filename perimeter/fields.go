package perimeter

import "github.com/gcpcanon/gcpcanon/iampolicy"

// Wildcard stands for every resource, service, method or access level. An
// empty list never does.
const Wildcard = "*"

// IdentityType admits a whole class of callers. Empty means that only the
// listed identities are admitted.
type IdentityType string

// These are the identity types. Each also admits callers from outside the
// organization.
const (
	// AnyIdentity also admits callers that are not signed in.
	AnyIdentity       IdentityType = "ANY_IDENTITY"
	AnyUserAccount    IdentityType = "ANY_USER_ACCOUNT"
	AnyServiceAccount IdentityType = "ANY_SERVICE_ACCOUNT"
)

// SourceRestriction says whether an egress rule's sources count. Empty acts as
// RestrictionDisabled, but is not equal to it.
type SourceRestriction string

// These are the values of a source restriction.
const (
	RestrictionEnabled  SourceRestriction = "SOURCE_RESTRICTION_ENABLED"
	RestrictionDisabled SourceRestriction = "SOURCE_RESTRICTION_DISABLED"
)

// IngressFields are the parts of an [IngressRule].
type IngressFields struct {
	Title string      `json:"title"`
	From  IngressFrom `json:"ingressFrom"`
	To    IngressTo   `json:"ingressTo"`
}

// IngressFrom says who may come in, and from where. Set IdentityType or
// Identities. With no Sources the rule admits nothing.
type IngressFrom struct {
	IdentityType IdentityType       `json:"identityType"`
	Identities   []iampolicy.Member `json:"identities"`
	Sources      []Source           `json:"sources"`
}

// IngressTo says what may be reached inside. Set Operations or Roles.
type IngressTo struct {
	Resources  []string         `json:"resources"`
	Operations []Operation      `json:"operations"`
	Roles      []iampolicy.Role `json:"roles"`
}

// EgressFields are the parts of an [EgressRule].
type EgressFields struct {
	Title string     `json:"title"`
	From  EgressFrom `json:"egressFrom"`
	To    EgressTo   `json:"egressTo"`
}

// EgressFrom says who may go out. Set IdentityType or Identities. Sources count
// only with RestrictionEnabled.
type EgressFrom struct {
	IdentityType      IdentityType       `json:"identityType"`
	Identities        []iampolicy.Member `json:"identities"`
	Sources           []Source           `json:"sources"`
	SourceRestriction SourceRestriction  `json:"sourceRestriction"`
}

// EgressTo says what may be reached outside. Set Resources or
// ExternalResources, and Operations or Roles.
type EgressTo struct {
	Resources         []string         `json:"resources"`
	ExternalResources []string         `json:"externalResources"`
	Operations        []Operation      `json:"operations"`
	Roles             []iampolicy.Role `json:"roles"`
}

// A Source is where a request comes from. Set one field.
type Source struct {
	AccessLevel string      `json:"accessLevel"`
	Resource    string      `json:"resource"`
	PSCEndpoint PSCEndpoint `json:"pscEndpoint"`
}

// A PSCEndpoint is a Private Service Connect endpoint.
type PSCEndpoint struct {
	ForwardingRule string `json:"forwardingRule"`
}

// An Operation allows some methods or permissions of one service. Permissions
// that one request needs must all stand in one Operation.
type Operation struct {
	Service   string           `json:"serviceName"`
	Selectors []MethodSelector `json:"methodSelectors"`
}

// A MethodSelector names a method or a permission. Set one field.
type MethodSelector struct {
	Method     string `json:"method"`
	Permission string `json:"permission"`
}

// AccessibleServices limits the APIs that networks inside a perimeter can call.
type AccessibleServices struct {
	Restricted bool `json:"enableRestriction"`
	// Allowed may hold "RESTRICTED-SERVICES" for all of the restricted ones.
	Allowed  []string         `json:"allowedServices"`
	Patterns []ServicePattern `json:"allowedServicePatterns"`
	Scopes   []PatternScope   `json:"servicePatternsEnforcementScopes"`
}

// PatternScope says where service patterns are enforced.
type PatternScope string

// ScopePrivatePath enforces patterns on Google APIs reached by a private path.
const ScopePrivatePath PatternScope = "GOOGLE_APIS_VIA_PRIVATE_PATH"

// A ServicePattern allows one service or one pattern of URLs.
type ServicePattern struct {
	Service   string     `json:"service"`
	Pattern   string     `json:"pattern"`
	Modifiers []Modifier `json:"modifiers"`
}

// A Modifier changes the requests that match a [ServicePattern].
type Modifier struct {
	AddRequestHeader Header `json:"addRequestHeader"`
}

// A Header is an HTTP header.
type Header struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}
