package iamapi

import (
	iamadmin "google.golang.org/api/iam/v1"

	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
)

// RoleFromAPI converts a role from Google's type.
func RoleFromAPI(r *iamadmin.Role) (role.Role, error) { return apiconv.From[role.Role](r) }

// RoleToAPI converts a role to Google's type. It fails with [gcpcanon.ErrLossy] if the
// type has no place for a field. Only groupName and groupTitle, which Cloud Asset
// Inventory adds and no request can set, may be dropped.
func RoleToAPI(r role.Role) (*iamadmin.Role, error) {
	return apiconv.To[iamadmin.Role](r, "groupName", "groupTitle")
}

// AlignRole is [Align] for a role.
func AlignRole(prior, live *iamadmin.Role) (*iamadmin.Role, error) {
	return apiconv.Align[role.Role](prior, live, "etag")
}
