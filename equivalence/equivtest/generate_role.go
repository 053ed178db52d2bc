package equivtest

import (
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
)

// Roles generates the roles of [Documents].
func Roles() *rapid.Generator[role.Role] { return parsed(equivalence.Role, role.Parse) }

func (d drawer) role() object {
	r := object{"includedPermissions": d.picks(1, 6,
		"storage.objects.get", "storage.objects.list", "storage.objects.delete", "run.routes.invoke",
		"networkservices.httpFilters.get", "networkservices.httpfilters.get", "iam.googleapis.com/workloadIdentityPools.create")}
	if !d.oneIn(4) {
		r["name"] = d.pick("projects/example-app/roles/deployer", "organizations/1/roles/Auditor_2", "roles/storage.objectViewer")
	}
	d.sometimesOf(2, r, "title", "Deployer", "deployer", "2031.10")
	d.sometimesOf(3, r, "description", "yes", "café <&>", "line\nbreak")
	d.sometimesOf(2, r, "stage", "ALPHA", "BETA", "GA", "DEPRECATED", "DISABLED", "EAP")
	d.sometimesOf(2, r, "etag", "AA==", "BwYAAAAAAAE=")
	d.sometimesOf(8, r, "groupName", "custom")
	d.sometimes(5, r, "deleted", d.truth)
	return d.withFuture(r)
}

func (d drawer) truth() any { return !d.oneIn(3) }
