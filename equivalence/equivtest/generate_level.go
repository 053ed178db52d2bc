package equivtest

import (
	"strings"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// Levels generates the access levels of [Documents].
func Levels() *rapid.Generator[level.Level] { return parsed(equivalence.Level, level.Parse) }

func (d drawer) level() object {
	l := object{"name": "accessPolicies/100/accessLevels/corp", "title": d.pick("corp", "Corp")}
	d.sometimesOf(3, l, "description", "The office", "café <&>")
	d.sometimesOf(8, l, "updateTime", "2030-01-01T00:00:00Z")
	if d.oneIn(4) {
		l["custom"] = object{"expr": d.levelExpr()}
		return d.withFuture(l)
	}
	basic := object{"conditions": d.some(1, 4, d.levelCondition)}
	d.sometimesOf(2, basic, "combiningFunction", "OR", "OR", "AND")
	l["basic"] = basic
	return d.withFuture(l)
}

func (d drawer) levelExpr() object {
	var operands []string
	for range d.between(1, 3) {
		operands = append(operands, d.pick(
			`origin.region_code in ["US", "GB"]`,
			`inIpRange(origin.ip, ["203.0.113.0/24"])`,
			`device.is_corp_owned_device`,
			`!(levels.vpn || device.os_type == OsType.DESKTOP_MAC)`,
			`device.versionAtLeast("10.15.0")`,
			`request.auth.claims.crd_str.mfa == true`))
	}
	expr := object{"expression": strings.Join(operands, d.pick(" && ", " || "))}
	d.sometimesOf(2, expr, "title", "trusted")
	d.sometimesOf(2, expr, "description", "yes")
	d.sometimesOf(2, expr, "location", "level.yaml:3")
	return d.withFuture(expr)
}

func (d drawer) levelCondition() any {
	condition := object{}
	for range d.between(1, 3) {
		switch d.between(0, 6) {
		case 0, 1:
			condition["ipSubnetworks"] = d.picks(1, 3, "203.0.113.0/24", "203.0.113.0/25", "203.0.113.128/25", "0.0.0.0/0",
				"2001:db8::/32", "2001:0DB8:0:0::/32", "2001:db8::/48")
			delete(condition, "vpcNetworkSources")
		case 2:
			condition["members"] = d.picks(1, 3, "user:ana@example.com", "user:Ana@Example.com", "user:zoë@example.com",
				"serviceAccount:loader@example-app.iam.gserviceaccount.com")
		case 3:
			condition["regions"] = d.picks(1, 3, "US", "GB", "NO")
		case 4:
			condition["requiredAccessLevels"] = d.picks(1, 2, "accessPolicies/100/accessLevels/vpn", "accessPolicies/100/accessLevels/VPN")
		case 5:
			condition["devicePolicy"] = d.devicePolicy()
		default:
			condition["vpcNetworkSources"] = d.some(1, 2, d.networkSource)
			delete(condition, "ipSubnetworks")
		}
	}
	d.sometimes(4, condition, "negate", d.truth)
	return d.withFuture(condition)
}

func (d drawer) networkSource() any {
	return object{"vpcSubnetwork": object{
		"network":          "//compute.googleapis.com/projects/example-app/global/networks/" + d.pick("prod", "dev"),
		"vpcIpSubnetworks": d.picks(0, 2, "10.0.0.0/8", "10.1.0.0/16", "192.168.0.0/24"),
	}}
}

func (d drawer) devicePolicy() object {
	policy := object{
		"allowedEncryptionStatuses":     d.picks(0, 2, "ENCRYPTED", "UNENCRYPTED", "ENCRYPTION_UNSPECIFIED"),
		"allowedDeviceManagementLevels": d.picks(0, 2, "BASIC", "COMPLETE"),
		"osConstraints": d.some(0, 3, func() any {
			constraint := object{"osType": d.pick("DESKTOP_CHROME_OS", "DESKTOP_MAC", "IOS")}
			d.sometimesOf(2, constraint, "minimumVersion", "10.9.0", "10.15.0")
			d.sometimes(2, constraint, "requireVerifiedChromeOs", d.truth)
			return constraint
		}),
	}
	for _, flag := range []string{"requireScreenlock", "requireAdminApproval", "requireCorpOwned"} {
		d.sometimes(2, policy, flag, d.truth)
	}
	return d.withFuture(policy)
}
