package role_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestTheWholeAnswerAboutTwoRoles(t *testing.T) {
	const (
		full, listed = "name: roles/a\nincludedPermissions: [a.b.c]\n", "name: roles/a\n"

		unlisted = "a role that lists no permissions may have been read without them; read it with gcloud iam roles describe"
		unknown  = "a field or value that this library does not know is involved in the change"
	)
	type doubts = []gcpcanon.Doubt
	mayGain := gcpcanon.Doubt{Path: "includedPermissions", Cause: unlisted, Effect: gcpcanon.MayGain}
	mayLose := gcpcanon.Doubt{Path: "includedPermissions", Cause: unlisted, Effect: gcpcanon.MayLose}
	mayDoEither := gcpcanon.Doubt{Path: "includedPermissions", Cause: unlisted}
	for _, c := range []struct {
		why, old, new string
		want          doubts
	}{
		{"a listed role is not empty", full, listed, doubts{mayGain, mayLose}},
		{"nor is one whose empty list is spelled out", full, listed + "includedPermissions: []", doubts{mayGain, mayLose}},
		{"and it may have lacked a permission", listed, full, doubts{mayGain, mayLose}},
		{"disabling it is safe whatever it held", listed, listed + "stage: DISABLED", doubts{mayLose}},
		{"undeleting it is not", listed + "deleted: true", listed, doubts{mayGain}},
		{"nothing shows a change", listed + "etag: AA==", listed + "etag: AA==\ntitle: t", nil},
		{"nor does an etag that appears", listed, listed + "etag: AAE=", nil},
		{"or one that goes", listed + "etag: AAE=", listed, nil},
		{"another etag shows one", listed + "etag: AAE=", listed + "etag: AAI=", doubts{mayDoEither}},
		{"and so does another name", listed, "name: roles/b", doubts{mayDoEither}},
		{"an unknown field counts in a listed role too", listed + "a: 1", listed + "a: 2", doubts{{Path: "a", Cause: unknown}}},
		{"an active stage grants all", full + "stage: ALPHA", full + "stage: DEPRECATED\ndescription: d", nil},
		{"and so do the others", full + "stage: BETA", full + "stage: EAP", nil},
		{"an unknown stage may be an inactive one", full + "stage: 3", full + "stage: GA", doubts{{Path: "stage", Cause: unknown}}},
		{
			"each unknown field that differs is named once, in order",
			full + "a: 1\nb: 1\nc: 1\ne: 1\nf: 1", full + "a: 1\nc: 2\nd: 1\nf: 2\ng: 1",
			doubts{{Path: "b", Cause: unknown}, {Path: "c", Cause: unknown}, {Path: "d", Cause: unknown},
				{Path: "e", Cause: unknown}, {Path: "f", Cause: unknown}, {Path: "g", Cause: unknown}},
		},
	} {
		t.Run(c.why, func(t *testing.T) {
			access := parse(c.old).CompareAccess(parse(c.new))
			testutil.Equal(t, access.Undecided(), c.want)
			testutil.Equal(t, append(access.Gained(), access.Lost()...), nil)
		})
	}
}

func TestAWitnessIsAboutTheHoldersOfTheRoleThatIsReplaced(t *testing.T) {
	for _, c := range []struct{ oldName, newName, role, who string }{
		{"roles/a", "roles/b", "roles/a", "every holder of roles/a"},
		{"", "roles/b", "roles/b", "every holder of roles/b"},
		{"roles/a b", "", "roles/a b", `every holder of "roles/a b"`},
		{"", "", "", "every holder"},
	} {
		request := func(permission string) map[string]string {
			if c.role == "" {
				return map[string]string{"permission": permission}
			}
			return map[string]string{"permission": permission, "role": c.role}
		}
		access := role.New(iampolicy.Role(c.oldName), "w", "x").CompareAccess(role.New(iampolicy.Role(c.newName), "x", "y", "z"))
		testutil.Equal(t, access.Gained(), []gcpcanon.Witness{
			{Summary: c.who + " gains 2 permissions: y, z", Who: c.who, Request: request("y"), Extent: map[string][]string{"permission": {"y", "z"}}},
		})
		testutil.Equal(t, access.Lost(), []gcpcanon.Witness{{Summary: c.who + " loses 1 permission: w", Who: c.who, Request: request("w")}})
	}
}
