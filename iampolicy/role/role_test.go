package role_test

import (
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(document string) role.Role { return must(role.Parse([]byte(document))) }

func TestEveryFormOfARoleReadsAlike(t *testing.T) {
	const want = `{"includedPermissions":["a.b.c","d.e.f"],"stage":"DISABLED"}`
	for _, document := range []string{
		"includedPermissions:\n- d.e.f\n- a.b.c\nstage: DISABLED\n",
		`{"included_permissions": ["d.e.f", "a.b.c"], "stage": 5, "deleted": false, "description": ""}`,
		`{"roleId": "abc", "role": ` + want + `}`,
		`{"name": "//iam.googleapis.com/projects/p/roles/abc", "asset_type": "iam.googleapis.com/Role", "resource": {"data": ` + want + `}}`,
	} {
		testutil.Equal(t, parse(document).String(), want)
	}
	for _, document := range []string{"bindings: []", `{"name": "projects/p/topics/t"}`} {
		testutil.Fails(t, testutil.ErrorOf(role.Parse([]byte(document))), gcpcanon.ErrWrongKind)
	}
}

func TestEditsChangeOnlyWhatTheyAddressAndCanBeRepeated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := equivtest.Roles().Draw(t, "role")
		stored := must(json.Marshal(r))
		permission := rapid.SampledFrom([]string{"storage.objects.get", "networkservices.httpFilters.get", "a.b.\xff"}).Draw(t, "permission")
		added, removed := r.AddPermissions(permission), r.RemovePermissions(permission)
		testutil.Equal(t, added.AddPermissions(permission).String(), added.String())
		testutil.Equal(t, added.RemovePermissions(permission).String(), removed.String())
		testutil.Equal(t, len(removed.Diff(added)), 1)
		testutil.Equal(t, len(r.Diff(added))+len(r.Diff(removed)), 1)

		rebuilt := role.New(r.Name(), r.Permissions()...).WithTitle(r.Title()).WithDescription(r.Description()).WithStage(r.Stage()).WithEtag(r.Etag())
		testutil.Equal(t, rebuilt.EqualWith(r, gcpcanon.IgnoreUnknownFields()), !r.IsDeleted())
		testutil.Equal(t, rebuilt.Etag(), r.Etag())

		var read role.Role
		must(0, json.Unmarshal(stored, &read))
		testutil.Equal(t, read.String(), r.String())
	})
}

// grantsOf is the oracle: it reads plain JSON, and shares no code with the model.
func grantsOf(r role.Role) (permissions []string) {
	var plain struct {
		IncludedPermissions []string
		Stage               string
		Deleted             bool
	}
	must(0, json.Unmarshal([]byte(r.String()), &plain))
	if plain.Deleted || plain.Stage == "DISABLED" {
		return nil
	}
	return plain.IncludedPermissions
}

func permissionsIn(witnesses []gcpcanon.Witness) (permissions []string) {
	for _, w := range witnesses {
		if one, isNamed := w.Request["permission"]; isNamed {
			permissions = append(append(permissions, one), w.Extent["permission"]...)
		}
	}
	slices.Sort(permissions)
	return slices.Compact(permissions)
}

func TestAccessAgreesWithBruteForce(t *testing.T) {
	onlyIn := func(a, b role.Role) []string {
		return slices.Compact(slices.DeleteFunc(grantsOf(a), func(permission string) bool { return slices.Contains(grantsOf(b), permission) }))
	}
	rapid.Check(t, func(t *rapid.T) {
		old, new := equivtest.Roles().Draw(t, "old"), equivtest.Roles().Draw(t, "new")
		access := old.CompareAccess(new, gcpcanon.IgnoreUnknownFields())
		testutil.Equal(t, permissionsIn(access.Gained()), onlyIn(new, old))
		testutil.Equal(t, permissionsIn(access.Lost()), onlyIn(old, new))
		testutil.Equal(t, access.Undecided(), nil)
	})
}
