package level

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/testutil/schematest"
)

func TestShapeHasEveryFieldOfTheAPI(t *testing.T) {
	schematest.Discovery(t, "accesscontextmanager/v1", "AccessLevel", shape())
}

func TestRulesAreDocumented(t *testing.T) { schematest.Rules(t, "level", rules()) }

func TestConstraintsAreDocumented(t *testing.T) { schematest.Constraints(t, "level", constraints()) }

// numbered returns so many entries of a YAML list, with a number for each "#".
func numbered(entry string, count int) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = strings.ReplaceAll(entry, "#", fmt.Sprint(i))
	}
	return strings.Join(entries, ", ")
}

func TestEachMistakeAndItsNearMiss(t *testing.T) {
	const (
		sound     = "basic: {conditions: [{regions: [US]}]}\n"
		condition = "name: accessPolicies/1/accessLevels/a\ntitle: a\nbasic: {conditions: [{$}]}"
		network   = "//compute.googleapis.com/projects/p/global/networks/n"
		custom    = "custom: {expr: {title: t, expression: '$'}}"
	)
	in := func(field string) string { return strings.Replace(condition, "$", field, 1) }
	ranges, required := in(`ipSubnetworks: ["$"]`), in("requiredAccessLevels: [$]")
	subnetwork, system := in("vpcNetworkSources: [{vpcSubnetwork: {$}}]"), in("devicePolicy: {osConstraints: [{$}]}")
	var cases []schematest.NearMiss
	for _, c := range [][4]string{
		{condition, "regions: [US], negat: true", "regions: [US], negate: true", "error unknown-field"},
		{sound + "title: t\nname: accessPolicies/1/accessLevels/$", "corp-net", "corp_net", "error invalid-name"},
		{required, "vpn", "accessPolicies/1/accessLevels/vpn", "error invalid-name"},
		{required, "accessPolicies/2/accessLevels/vpn", "accessPolicies/1/accessLevels/vpn", "error invalid-name"},
		{required, "accessPolicies/1/accessLevels/a", "accessPolicies/1/accessLevels/A", "warning invalid-value"},
		{sound + "$", "name: accessPolicies/1/accessLevels/a", "", "warning missing-field"},
		{sound + "$", "custom: {expr: {expression: 'true'}}", "custom: []", "error conflicting-fields"},
		{"title: t\n$", "", sound, "error missing-field"},
		{"basic: {conditions: [$]}", numbered(`{members: ["user:#@example.com"]}`, 41), numbered(`{members: ["user:#@example.com"]}`, 40), "error over-limit"},
		{in("members: [$]"), numbered(`"user:#@example.com"`, 201), numbered(`"user:#@example.com"`, 200), "error over-limit"},
		{in("regions: [$]"), "", "US", "error missing-field"},
		{in("regions: [US], devicePolicy: {requireCorpOwned: true}, negate: $"), "true", "false", "warning conflicting-fields"},
		{in("vpcNetworkSources: [{vpcSubnetwork: {network: " + network + "}}], ipSubnetworks: [$]"), "203.0.113.0/24", "", "error conflicting-fields"},
		{ranges, "203.0.113.1/24", "203.0.113.1/32", "error invalid-value"},
		{ranges, "203.0.113.0/33", "2001:DB8::/33", "error invalid-value"},
		{ranges, "203.0.113.7", "203.0.113.7/32", "warning invalid-value"},
		{ranges, "::ffff:203.0.113.0/120", "203.0.113.0/24", "warning invalid-value"},
		{ranges, "172.31.0.0/16", "172.32.0.0/16", "warning rule-never-matches"},
		{in(`ipSubnetworks: ["::/0"], negate: $`), "false", "true", "warning wide-open"},
		{subnetwork, "network: " + network + `, vpcIpSubnetworks: ["fc00::/7"]`, "network: " + network + ", vpcIpSubnetworks: [10.0.0.0/8]", "error invalid-value"},
		{subnetwork, "", "network: " + network, "error missing-field"},
		{subnetwork, "network: prod", "network: " + network, "warning invalid-name"},
		{system, "minimumVersion: 1.2.3", "osType: 8", "error missing-field"},
		{system, "osType: IOS, minimumVersion: 17.10", "osType: IOS, minimumVersion: 17.10.0", "warning invalid-value"},
		{in(`members: ["$:ops@example.com"]`), "group", "serviceAccount", "error invalid-member"},
		{in("regions: [$]"), "USA", "NO", "error invalid-value"},
		{in("regions: [$]"), "UK", "GB", "warning invalid-value"},
		{in("regions: [$]"), "us", "ZW", "warning invalid-value"},
		{custom, "", "levels.a", "error invalid-condition"},
		{custom, "levels.a &&", "levels.a", "error invalid-condition"},
		{custom, `x == "` + strings.Repeat("é", 101) + `"`, `x == "` + strings.Repeat("é", 100) + `"`, "warning over-limit"},
		{custom, "[" + numbered("#", 4000) + "]", "[" + numbered("#", 3999) + "]", "warning over-limit"},
	} {
		cases = append(cases, schematest.NearMiss{Document: c[0], Bad: c[1], Good: c[2], Want: c[3]})
	}
	check := func(document []byte) []gcpcanon.Finding { return testutil.Must(Parse(document)).Check() }
	schematest.NearMisses(t, constraints(), check, cases)
}
