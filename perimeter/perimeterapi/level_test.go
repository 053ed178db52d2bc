package perimeterapi_test

import (
	"encoding/json"
	"testing"

	acm "google.golang.org/api/accesscontextmanager/v1"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
	"github.com/gcpcanon/gcpcanon/perimeter/perimeterapi"
)

func TestALevelConvertsWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		l := equivtest.Levels().Draw(rt, "level")
		converted, err := perimeterapi.LevelToAPI(l)
		if hasUnknown := l.Fingerprint() != l.Fingerprint(gcpcanon.IgnoreUnknownFields()); hasUnknown {
			testutil.Fails(t, err, gcpcanon.ErrLossy)
			return
		}
		testutil.Equal(rt, testutil.Must(perimeterapi.LevelFromAPI(testutil.Must(converted, err))), l)
	})
	testutil.Fails(t, testutil.ErrorOf(perimeterapi.LevelFromAPI(nil)), gcpcanon.ErrInvalid)
}

func TestALevelsPatchIsSentAsPlanned(t *testing.T) {
	live := level.New("accessPolicies/1/accessLevels/a", level.And, level.NewCondition(level.ConditionFields{Regions: []string{"US"}}))
	patch := testutil.Must(level.PlanUpdate(live, live.WithConditions(level.NewCondition(level.ConditionFields{Device: &level.DevicePolicy{}}))))
	sent := testutil.Must(json.Marshal(testutil.Must(perimeterapi.LevelPatchToAPI(patch))))
	testutil.Equal(t, string(sent), `{"basic":{"conditions":[{"devicePolicy":{}}]},"name":"accessPolicies/1/accessLevels/a"}`)
}

func TestAlignLevelKeepsPriorsOrderAndSpelling(t *testing.T) {
	with := func(conditions ...*acm.Condition) *acm.AccessLevel {
		return &acm.AccessLevel{Basic: &acm.BasicLevel{Conditions: conditions}}
	}
	from := func(blocks ...string) *acm.Condition { return &acm.Condition{IpSubnetworks: blocks} }
	regions := &acm.Condition{Regions: []string{"US"}}
	prior := with(regions, from("203.0.113.0/24", "2001:0DB8::/32"))
	live := with(from("198.51.100.0/24", "2001:db8::/32", "203.0.113.0/24"), regions)
	testutil.Equal(t, testutil.Must(perimeterapi.AlignLevel(prior, live)), with(regions, from("203.0.113.0/24", "2001:0DB8::/32", "198.51.100.0/24")))
}
