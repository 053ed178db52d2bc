package iampolicy_test

import (
	"fmt"
	"time"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

func ExamplePolicy_CompareAccess() {
	until := func(hour string) iampolicy.Policy {
		hours := iampolicy.Condition{Title: "office hours", Expression: `request.time.getHours("Europe/Berlin") < ` + hour}
		return iampolicy.Policy{}.Grant("roles/run.admin", hours, iampolicy.MustParseMember("group:ops@example.com"))
	}
	access := until("17").CompareAccess(until("20"))
	fmt.Println(access.IsSafe())
	fmt.Println(access)
	// Output:
	// false
	// wider
	// + group:ops@example.com gains roles/run.admin when request.time is 2030-01-07T16:00:00Z (or any time with getHours("Europe/Berlin") at least 17 and below 20)
}

func ExamplePolicy_Evaluate() {
	ops := iampolicy.MustParseMember("group:ops@example.com")
	hours := iampolicy.Condition{Title: "office hours", Expression: `request.time.getHours("Europe/Berlin") < 17`}
	policy := iampolicy.Policy{}.Grant("roles/run.admin", hours, ops)

	request := iampolicy.Request{Member: iampolicy.MustParseMember("user:ana@example.com"), Role: "roles/run.admin"}
	fmt.Println(policy.Evaluate(request))

	request.Groups = []iampolicy.Member{ops}
	request.Time = time.Date(2031, 3, 3, 10, 0, 0, 0, time.UTC)
	fmt.Println(policy.Evaluate(request))
	// Output:
	// depends: user:ana@example.com may hold roles/run.admin through group:ops@example.com
	// ? request.time
	// ? whether the member is in group:ops@example.com
	// yes: user:ana@example.com holds roles/run.admin through group:ops@example.com
}

func ExampleRequestFor() {
	var old iampolicy.Policy
	ssh := iampolicy.Condition{Title: "ssh", Expression: "destination.port == 22"}
	new := old.Grant("roles/iap.tunnelResourceAccessor", ssh, iampolicy.MustParseMember("user:ana@example.com"))
	for _, witness := range old.CompareAccess(new).Gained() {
		request := iampolicy.RequestFor(witness)
		fmt.Println(request.DestinationPort, old.Evaluate(request).Verdict, new.Evaluate(request).Verdict)
	}
	// Output: 22 no yes
}

func ExamplePolicy_CheckWith_expiry() {
	audit := iampolicy.Condition{Title: "audit", Expression: `request.time < timestamp("2031-01-01T00:00:00Z")`}
	policy := iampolicy.Policy{}.Grant("roles/browser", audit, iampolicy.MustParseMember("user:ana@example.com"))
	now := time.Date(2031, 6, 1, 0, 0, 0, 0, time.UTC)
	for _, finding := range policy.CheckWith(gcpcanon.AsOf(now)) {
		fmt.Println(finding.Code)
	}
	// Output: condition-expired
}
