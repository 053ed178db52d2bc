package world_test

import (
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

const (
	ana, ben  = "user:ana@example.com", "user:ben@example.com"
	gone      = "deleted:user:ana@example.com?uid=1"
	robot     = "serviceAccount:" + robotAddress
	ops       = "group:ops@example.com"
	domain    = "domain:example.com"
	robots    = "principalSet://cloudresourcemanager.googleapis.com/projects/1/type/ServiceAccount"
	staff     = "://iam.googleapis.com/locations/global/workforcePools/staff"
	staffer   = "principal" + staff + "/subject/sam"
	team      = "principalSet" + staff + "/group/team"
	allStaff  = "principalSet" + staff + "/*"
	gkePool   = "://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/shop.svc.id.goog"
	workload  = "principal" + gkePool + "/subject/ns/web/sa/app"
	byUID     = "principal" + gkePool + "/kubernetes.serviceaccount.uid/1"
	namespace = "principalSet" + gkePool + "/namespace/web"
	legacy    = "serviceAccount:shop.svc.id.goog[web/app]"

	public, signedIn = gcpcanon.AllUsers, gcpcanon.AllAuthenticatedUsers
)

var everyForm = []gcpcanon.Principal{
	ana, ben, gone, robot, ops, domain, robots, staffer, team, allStaff, workload, byUID, namespace, legacy, public, signedIn, "odd",
}

func holds(set, who gcpcanon.Principal) gcpcanon.Verdict {
	return new(world.Parse(set)).Holds(new(world.Parse(who)))
}

func TestWhatNamesShowOfWhoHoldsWhom(t *testing.T) {
	for want, pairs := range map[gcpcanon.Verdict][][2]gcpcanon.Principal{
		yes: {{public, signedIn}, {public, staffer}, {signedIn, ana}, {signedIn, robot}, {allStaff, staffer}, {allStaff, team}, {namespace, workload}},
		no: {
			{signedIn, public}, {signedIn, staffer}, {ops, public}, {ops, signedIn}, {ana, ben}, {ana, ops}, {ana, gone}, {gone, ana},
			{domain, robot}, {domain, staffer}, {robots, ana}, {allStaff, ana}, {allStaff, workload}, {team, workload},
			{workload, namespace}, {workload + "2", legacy}, {byUID, byUID + "2"}, {"user:ana", ana},
		},
		maybe: {
			{signedIn, ops}, {signedIn, domain}, {signedIn, legacy}, {ops, ana}, {ops, staffer}, {domain, ana}, {domain, ops}, {robots, robot},
			{team, staffer}, {workload, legacy}, {legacy, workload}, {namespace, legacy}, {byUID, workload}, {legacy, byUID}, {"odd", ana},
		},
	} {
		for _, pair := range pairs {
			if got := holds(pair[0], pair[1]); got != want {
				t.Errorf("does %s hold %s: got %s, want %s", pair[0], pair[1], got, want)
			}
		}
	}
}

func TestHoldingIsReflexiveAndNeverContradictsAChain(t *testing.T) {
	for _, a := range everyForm {
		if holds(a, a) != yes {
			t.Errorf("%s does not hold itself", a)
		}
		for _, b := range everyForm {
			for _, c := range everyForm {
				if holds(a, b) == yes && holds(b, c) == yes && holds(a, c) != yes {
					t.Errorf("%s holds %s, but not %s in that", a, b, c)
				}
			}
		}
	}
}

// A holder that is missing from the keys would not be given credit for its roles.
func TestTheHolderKeysHaveEveryoneWhoHoldsAMemberByName(t *testing.T) {
	for _, name := range everyForm {
		who := world.Parse(name)
		for _, set := range everyForm {
			isHolder := holds(set, name) == yes || who.IsSpelledOtherwiseBy(new(world.Parse(set)))
			if isHolder && !slices.Contains(world.HolderKeys(who.Name), world.Key(set)) {
				t.Errorf("the keys of %s lack %s", name, set)
			}
		}
	}
}
