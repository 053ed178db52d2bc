package level_test

import (
	"fmt"
	"log"
	"net/netip"

	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

func ExampleParse() {
	// This is the file that gcloud takes as --basic-level-spec.
	office, err := level.Parse([]byte("- ipSubnetworks: [203.0.113.7/24]\n  regions: [GB]"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(office.Conditions()[0].Fields().Regions)
	fmt.Println(office.Check()[0].Code)
	fmt.Println(office.Check()[0].Message)
	// Output:
	// [GB]
	// invalid-value
	// "203.0.113.7/24" is malformed; write 203.0.113.0/24 for the network, or 203.0.113.7/32 for the one address
}

func ExampleLevel_CompareAccess() {
	from := func(ranges ...string) level.Level {
		return level.New("", level.And, level.NewCondition(level.ConditionFields{Ranges: ranges}))
	}
	whole := from("203.0.113.0/24")
	fmt.Println(whole.CompareAccess(from("203.0.113.0/25", "203.0.113.128/25")))
	fmt.Println(whole.CompareAccess(from("203.0.112.0/23")))
	// Output:
	// same
	// wider
	// + a request gains the level when the address is in 203.0.112.0/24
}

func ExampleLevel_References() {
	remote := level.NewCustom("accessPolicies/1/accessLevels/remote", "levels.managed && !levels.office")
	for _, reference := range remote.References() {
		fmt.Println(reference.Name, reference.Use)
	}
	// Output:
	// accessPolicies/1/accessLevels/managed plain
	// accessPolicies/1/accessLevels/office negated
}

func ExamplePlanUpdate() {
	office := level.NewCondition(level.ConditionFields{Ranges: []string{"203.0.113.0/24"}})
	live := level.New("accessPolicies/1/accessLevels/office", level.And, office)

	desired, err := live.RemoveRanges(netip.MustParsePrefix("203.0.113.128/25"))
	if err != nil {
		log.Fatal(err)
	}
	patch, err := level.PlanUpdate(live, desired)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(patch.UpdateMask())
	fmt.Println(string(patch.Body))
	fmt.Println(patch.Warning())
	// Output:
	// basic.conditions
	// {"name":"accessPolicies/1/accessLevels/office","basic":{"conditions":[{"ipSubnetworks":["203.0.113.0/25"]}]}}
	// this update has no etag, so it overwrites any change that someone else has made to basic.conditions since the resource was read
}
