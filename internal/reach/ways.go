package reach

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// These are the values of gcpcanon.Step.How. Package inventory documents them.
const (
	ByMembership       = "member"
	ByToken            = "token"
	ByWorkloadIdentity = "workload-identity"
	BySignature        = "signature"
	ByKey              = "key"
	ByPolicy           = "policy"
	ByActAs            = "act-as"
	ByDelegation       = "delegation"
	ByIDToken          = "id-token"
	ByUnknownRole      = "unknown-role"
	ByAnyWay           = "any"
)

// A way is a permission by which its holder can act as a service account.
type way struct {
	how        string
	permission gcpcanon.Permission
	// container is the collection of the ancestor whose policy the permission changes, or "".
	container string
	// needs says what else it takes, as a phrase that follows "it depends on", or is "".
	needs string
	// roles names, without "roles/", the predefined roles that have the permission, but for
	// those of service agents. They count only where no catalogue has the role.
	roles string
}

// ways follows Google's guide to the permissions of service accounts. Of two ways into one
// account, the earlier is shown.
var ways = []*way{
	{how: ByToken, permission: "iam.serviceAccounts.getAccessToken", roles: "iam.serviceAccountTokenCreator iam.workloadIdentityUser"},
	{how: BySignature, permission: "iam.serviceAccounts.signJwt", roles: "iam.serviceAccountTokenCreator"},
	{how: BySignature, permission: "iam.serviceAccounts.signBlob", roles: "iam.serviceAccountTokenCreator"},
	{how: ByKey, permission: "iam.serviceAccountKeys.create",
		roles: "owner editor iam.admin iam.editor iam.serviceAccountKeyAdmin securitycenter.admin assuredoss.admin"},
	{how: ByPolicy, permission: "iam.serviceAccounts.setIamPolicy",
		roles: "owner iam.admin iam.devOps iam.securityAdmin iam.serviceAccountAdmin earthengine.appsPublisher"},
	{how: ByPolicy, permission: "resourcemanager.projects.setIamPolicy", container: "projects/",
		roles: "owner iam.securityAdmin resourcemanager.projectIamAdmin resourcemanager.folderAdmin resourcemanager.organizationAdmin"},
	{how: ByPolicy, permission: "resourcemanager.folders.setIamPolicy", container: "folders/",
		roles: "iam.securityAdmin resourcemanager.folderIamAdmin resourcemanager.folderAdmin resourcemanager.organizationAdmin"},
	{how: ByPolicy, permission: "resourcemanager.organizations.setIamPolicy", container: "organizations/",
		roles: "iam.securityAdmin resourcemanager.organizationAdmin"},
	{how: ByActAs, permission: "iam.serviceAccounts.actAs", needs: "whether the member can also create or change something that runs as the account",
		roles: "owner editor iam.admin iam.editor iam.devOps iam.dataScientist iam.databasesAdmin iam.serviceAccountUser backupdr.computeEngineOperator"},
	{how: ByDelegation, permission: "iam.serviceAccounts.implicitDelegation", needs: "whether it is enough to get tokens for the accounts that this one may impersonate",
		roles: "iam.serviceAccountTokenCreator"},
	{how: ByIDToken, permission: "iam.serviceAccounts.getOpenIdToken", needs: "whether the service accepts an ID token, as most of Google's APIs do not",
		roles: "iam.serviceAccountTokenCreator iam.workloadIdentityUser iam.serviceAccountOpenIdTokenCreator"},
}

// unknownWay stands for whichever way a role of unknown contents may give. No deny rule is about it.
var unknownWay = &way{how: ByUnknownRole, needs: "whether the role, whose permissions are not known, lets one act as the account"}

// givesCredentials reports whether the way is enough by itself, with no change to a policy.
func (w *way) givesCredentials() bool { return w.needs == "" && w.how != ByPolicy }

// waysOf returns the ways that a role gives.
func waysOf(roles *world.Roles, role gcpcanon.Role) []*way {
	if contents := roles.Of(role); contents.Known {
		return waysAmong(contents.Permissions)
	}
	return waysByName(role)
}

// MayGiveWay reports whether a role whose contents are not known may let one act as an account.
func MayGiveWay(role gcpcanon.Role) bool { return len(waysByName(role)) > 0 }

// GivesWay reports whether one can act as an account with the permissions that pass a test.
func GivesWay(has func(gcpcanon.Permission) bool) bool {
	return slices.ContainsFunc(ways, func(w *way) bool { return has(w.permission) })
}

func waysByName(role gcpcanon.Role) []*way {
	id, isPredefined := strings.CutPrefix(string(role), "roles/")
	// Dozens of the roles of service agents give a way, and Google adds more all the time.
	if naming.IsCustomRole(string(role)) || isPredefined && (strings.Contains(id, "erviceAgent") || strings.HasSuffix(id, "Agent")) {
		return []*way{unknownWay}
	}
	return slices.DeleteFunc(slices.Clone(ways), func(w *way) bool { return !isPredefined || !slices.Contains(strings.Fields(w.roles), id) })
}

func waysAmong(permissions gcpcanon.Permissions) []*way {
	return slices.DeleteFunc(slices.Clone(ways), func(w *way) bool { return !permissions.Has(w.permission) })
}
