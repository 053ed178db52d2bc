package effect

import (
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// The concern of whatever the table lacks.
const unlistedConcern = "unlisted"

// reasons says why each concern of the table bears on access.
var reasons = map[string]string{
	unlistedConcern: "it is not known to be harmless",

	"account":     "it decides whose access a workload uses, and how much of it",
	"acl":         "an access list grants or denies access",
	"approval":    "it decides what must be approved first",
	"boundary":    "a boundary limits which resources a principal can reach",
	"cache":       "a cache can serve one caller's answer to another",
	"connects":    "it decides what the resource connects to, and as whom",
	"constraint":  "an organization policy limits what anyone may do",
	"cors":        "it decides which websites can read the bucket in a browser",
	"data":        "it decides which data the users of a resource see",
	"enabled":     "what is enabled can be used again",
	"export":      "it decides who can mount a share, and with which rights",
	"firewall":    "a firewall decides which traffic gets through",
	"grant":       "it grants access outside an allow policy",
	"ingress":     "it decides from where the service can be called",
	"invoker":     "anyone can call a service whose invoker check is off",
	"key":         "whoever holds a key can act with it",
	"member":      "a member of a group gets what the group is granted",
	"metadata":    "metadata holds SSH keys, scripts and the switches for signing in",
	"network":     "it decides what can reach what",
	"network-tag": "a tag decides which firewall rules and routes apply",
	"networks":    "it decides from which addresses the resource can be reached",
	"password":    "whoever knows a secret can sign in with it",
	"perimeter":   "it decides where perimeters and access levels apply",
	"pool":        "a pool and its providers decide which outside identities can sign in",
	"prevention":  "without public access prevention, grants to the public take effect",
	"public":      "a public address can be reached from the internet",
	"query":       "the readers of an authorized view or routine see what its query selects",
	"route":       "it decides where traffic goes",
	"rules":       "it holds rules that decide what callers may do",
	"script":      "it runs statements or scripts that may grant access",
	"serves":      "it decides what is served to callers",
	"service":     "enabling this API may give a broad role to a default account or a service agent",
	"settings":    "these settings may include ones that decide access",
	"share":       "it makes data available in another place",
	"signin":      "it decides who can sign in, and how",
	"tag":         "a tag decides which conditional grants and denials apply",
	"trigger":     "it decides who can start a build, which runs with an account's access",
	"trust":       "it decides which certificates are issued or trusted",
	"uniform":     "without uniform access, the ACLs of the bucket and its objects take effect",
	"user":        "a database user can sign in",
}

// mayHoldSecret reports whether the values of a concern are kept out of effects. An
// export does not mark what is sensitive, so its reader could not withhold them.
func mayHoldSecret(concern string) bool {
	switch concern {
	case unlistedConcern, "password", "script", "metadata", "settings", "connects":
		return true
	}
	return false
}

// A subject says which attributes name the two ends of the access that a resource gives.
type subject struct {
	identity, name, reach Path
	// userType says which kind of database user the identity is.
	userType Path
}

// subjectOf takes a type as the table spells it.
func subjectOf(typ string) subject {
	switch typ {
	case "cloud_identity_group_membership":
		return subject{identity: Path{"preferred_member_key", "id"}, reach: Path{"group"}}
	case "service_account_key":
		return subject{reach: Path{"service_account_id"}}
	case "iam.googleapis.com/ServiceAccountKey":
		return subject{reach: Path{"name"}}
	case "storage_hmac_key":
		return subject{reach: Path{"service_account_email"}}
	case "os_login_ssh_public_key":
		return subject{reach: Path{"user"}}
	case "sql_user":
		return subject{identity: Path{"name"}, reach: Path{"instance"}, userType: Path{"type"}}
	case "alloydb_user":
		return subject{identity: Path{"user_id"}, reach: Path{"cluster"}, userType: Path{"user_type"}}
	case "storage_bucket_access_control", "storage_object_access_control", "storage_default_object_access_control":
		return subject{identity: Path{"entity"}, reach: Path{"bucket"}}
	case "iam_workload_identity_pool_provider", "iam.googleapis.com/WorkloadIdentityPoolProvider":
		return subject{name: Path{"oidc", "issuer_uri"}, reach: Path{"workload_identity_pool_id"}}
	case "iam_workforce_pool_provider", "iam.googleapis.com/WorkforcePoolProvider":
		return subject{name: Path{"oidc", "issuer_uri"}, reach: Path{"workforce_pool_id"}}
	case "tags_tag_binding", "tags_location_tag_binding", "cloudresourcemanager.googleapis.com/TagBinding":
		return subject{name: Path{"tag_value"}, reach: Path{"parent"}}
	}
	return subject{}
}

// describe adds the ends that a resource names to one of its effects.
func (s subject) describe(e *Effect, resource site) {
	add := func(path Path, texts *[]string) {
		if path == nil {
			return
		}
		attribute := resource.at(path...)
		text := textOf(attribute.latest())
		if text != "" {
			*texts = append(*texts, text)
			e.Sources = append(e.Sources, attribute.path)
		}
	}
	add(s.identity, &e.Who.Identities)
	add(s.name, &e.Who.Names)
	add(s.reach, &e.Reach.Names)
	if s.userType != nil && len(e.Who.Identities) > 0 {
		e.Who = databaseUser(e.Who.Identities[0], textOf(resource.at(s.userType...).latest()))
	}
	for _, identity := range e.Who.Identities {
		e.IsEveryone = e.IsEveryone || e.Direction != Closes && principal.IsPublic(identity)
	}
}

// databaseUser returns who signs in as a user of a database. The name of one that signs in with a
// password says nothing about who knows that.
func databaseUser(name, userType string) Party {
	switch {
	case userType == "CLOUD_IAM_GROUP":
		name = "group:" + name
	case !strings.Contains(userType, "_IAM_") || !strings.Contains(name, "@"):
		return Party{Names: []string{name}}
	case strings.HasSuffix(name, ".iam"):
		// PostgreSQL takes an account's address without its end.
		name += ".gserviceaccount.com"
	}
	return Party{Identities: []string{name}}
}
