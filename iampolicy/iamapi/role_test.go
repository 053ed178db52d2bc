package iamapi_test

import (
	"testing"

	iamadmin "google.golang.org/api/iam/v1"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy/iamapi"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestARoleConvertsWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r := equivtest.Roles().Draw(rt, "role")
		converted, err := iamapi.RoleToAPI(r)
		if hasUnknown := r.Fingerprint() != r.Fingerprint(gcpcanon.IgnoreUnknownFields()); hasUnknown {
			testutil.Fails(t, err, gcpcanon.ErrLossy)
			return
		}
		back := testutil.Must(iamapi.RoleFromAPI(testutil.Must(converted, err)))
		testutil.Equal(rt, back, r)
		testutil.Equal(rt, back.Etag(), r.Etag())
	})
	testutil.Fails(t, testutil.ErrorOf(iamapi.RoleFromAPI(nil)), gcpcanon.ErrInvalid)
	testutil.Equal(t, testutil.Must(iamapi.RoleToAPI(role.Role{})), &iamadmin.Role{})
}

func TestAlignRoleKeepsPriorsOrderAndTakesLivesEtag(t *testing.T) {
	prior := &iamadmin.Role{IncludedPermissions: []string{"z.z.z", "a.a.a", "m.m.m"}, Etag: "AAE="}
	live := &iamadmin.Role{IncludedPermissions: []string{"a.a.a", "b.b.b", "z.z.z"}, Etag: "AAI="}
	want := &iamadmin.Role{IncludedPermissions: []string{"z.z.z", "a.a.a", "b.b.b"}, Etag: "AAI="}
	testutil.Equal(t, testutil.Must(iamapi.AlignRole(prior, live)), want)
}
