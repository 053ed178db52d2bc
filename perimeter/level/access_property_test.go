package level_test

import (
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

type object = map[string]any

const (
	vpn          = "accessPolicies/1/accessLevels/vpn"
	staff        = "accessPolicies/1/accessLevels/staff"
	prod         = "//compute.googleapis.com/projects/p/global/networks/prod"
	dev          = "//compute.googleapis.com/projects/p/global/networks/dev"
	undetermined = "undetermined"
)

var flagValues = []string{"true", "false", undetermined}

// A topic is one thing that levels test. Each pair of levels has only a few, which
// keeps the number of different requests small enough to try them all.
type topic struct {
	name string
	// values has, for each attribute, a value from every class that the tests tell apart.
	values map[string][]string
	// path leads to a field of a condition. Its value is true, or some of the entries.
	path    string
	entries []any
	cel     []string
}

func (t topic) GoString() string { return t.name }

func flagTopic(attribute, field, cel string) topic {
	return topic{attribute, map[string][]string{attribute: flagValues}, "devicePolicy." + field, nil, []string{cel, cel + " == false", "true != " + cel}}
}

func source(network string, blocks ...string) object {
	return object{"vpcSubnetwork": object{"network": network, "vpcIpSubnetworks": blocks}}
}

var topics = []topic{
	{"address", map[string][]string{"ip": {"203.0.113.0", "203.0.113.7", "203.0.113.255", "255.255.255.255", "2001:db8::", "2001:db8:1::", "::", undetermined}},
		"ipSubnetworks", []any{"203.0.113.0/24", "203.0.113.0/25", "203.0.113.128/25", "0.0.0.0/0", "::/0", "2001:db8::/32", "2001:DB8:0::/48", "203.0.113.7"},
		[]string{`inIpRange(origin.ip, ["203.0.113.0/24"])`, `inIpRange(origin.ip, ["203.0.113.128/25", "::/0"])`, `inIpRange(origin.ip, ["203.0.113.0/25"])`}},
	{"member", map[string][]string{"member": {"user:ana@example.com", "user:Ana@example.com", "user:ben@example.com", "serviceAccount:ben@example.com", ""}},
		"members", []any{"user:ana@example.com", "user:ben@example.com", "serviceAccount:ben@example.com", "user:Ana@example.com"}, []string{"true", "false"}},
	{"region", map[string][]string{"region": {"US", "GB", "IE", "", undetermined}},
		"regions", []any{"US", "GB", "IE"}, []string{`origin.region_code == "US"`, `"GB" != origin.region_code`, `origin.region_code in ["US", "IE"]`}},
	{"levels", map[string][]string{"level:" + vpn: flagValues, "level:" + staff: flagValues},
		"requiredAccessLevels", []any{vpn, staff}, []string{"levels.vpn", "levels.staff"}},
	{"system", map[string][]string{
		"device.os": {"IOS", "DESKTOP_CHROME_OS", "ANDROID", undetermined}, "device.osVersion": {"9.20.0", "10.9.0", "10.15.0", undetermined}, "device.verifiedChromeOs": flagValues},
		"devicePolicy.osConstraints", []any{
			object{"osType": "IOS"}, object{"osType": "IOS", "minimumVersion": "10.9.0"}, object{"osType": "IOS", "minimumVersion": "10.15.0"},
			object{"osType": "DESKTOP_CHROME_OS"}, object{"osType": "DESKTOP_CHROME_OS", "requireVerifiedChromeOs": true}, object{"osType": "IOS", "minimumVersion": "10.9"}},
		[]string{"device.os_type == OsType.IOS", `device.versionAtLeast("10.9.0")`, `device.versionAtLeast("10.15.0")`, "device.verified_chrome_os"}},
	{"network", map[string][]string{"network": {prod, dev, ""}, "networkIp": {"10.0.0.1", "10.1.0.1", "192.168.0.1"}},
		"vpcNetworkSources", []any{source(prod), source(dev), source(prod, "10.0.0.0/8"), source(prod, "10.1.0.0/16"), source(dev, "10.1.0.0/16")}, []string{"true"}},
	{"encryption", map[string][]string{"device.encryption": {"ENCRYPTED", "UNENCRYPTED", "ENCRYPTION_UNSUPPORTED", undetermined}},
		"devicePolicy.allowedEncryptionStatuses", []any{"ENCRYPTED", "UNENCRYPTED"}, []string{"device.encryption_status == DeviceEncryptionStatus.ENCRYPTED"}},
	{"management", map[string][]string{"device.management": {"BASIC", "COMPLETE", "NONE", undetermined}, "mfa": flagValues},
		"devicePolicy.allowedDeviceManagementLevels", []any{"BASIC", "COMPLETE"}, []string{"request.mfa"}},
	flagTopic("device.screenlock", "requireScreenlock", "device.is_secured_with_screenlock"),
	flagTopic("device.adminApproved", "requireAdminApproval", "device.is_admin_approved_device"),
	flagTopic("device.corpOwned", "requireCorpOwned", "device.is_corp_owned_device"),
}

// A drawer draws levels about some topics.
type drawer struct {
	t      *rapid.T
	topics []topic
}

func (d drawer) between(least, most int) int { return rapid.IntRange(least, most).Draw(d.t, "n") }
func (d drawer) oneIn(n int) bool            { return d.between(1, n) == n }
func (d drawer) topic() topic                { return rapid.SampledFrom(d.topics).Draw(d.t, "topic") }

func (d drawer) setField(condition object) {
	topic := d.topic()
	var value any = !d.oneIn(6)
	if topic.entries != nil {
		value = rapid.SliceOfN(rapid.SampledFrom(topic.entries), 1, 3).Draw(d.t, "entries")
	}
	field, isOfDevice := strings.CutPrefix(topic.path, "devicePolicy.")
	if !isOfDevice {
		condition[field] = value
		return
	}
	policy := object{}
	if earlier, ok := condition["devicePolicy"].(object); ok {
		policy = maps.Clone(earlier)
	}
	policy[field] = value
	condition["devicePolicy"] = policy
}

func (d drawer) condition() object {
	condition := object{"negate": d.oneIn(4)}
	for range d.between(1, 3) {
		d.setField(condition)
	}
	return condition
}

func (d drawer) expression(depth int) string {
	if depth == 0 || d.oneIn(4) {
		return rapid.SampledFrom(d.topic().cel).Draw(d.t, "test")
	}
	joined := "(" + d.expression(depth-1) + []string{" && ", " || "}[d.between(0, 1)] + d.expression(depth-1) + ")"
	if d.oneIn(3) {
		return "!" + joined
	}
	return joined
}

// pair draws a level, and another that is usually an edit of it.
func (d drawer) pair() (old, new []byte) {
	var conditions []object
	for range d.between(1, 4) {
		conditions = append(conditions, d.condition())
	}
	isOr := d.oneIn(2)
	old = basicLevel(isOr, conditions)
	for range d.between(1, 2) {
		switch at := d.between(0, len(conditions)-1); d.between(0, 5) {
		case 0, 1:
			d.setField(conditions[at])
		case 2:
			conditions = append(conditions, d.condition())
		case 3:
			conditions = slices.Delete(conditions, at, min(at+1, len(conditions)-1))
		case 4:
			isOr = !isOr
		default:
			conditions[at]["negate"] = conditions[at]["negate"] == false
		}
	}
	switch expression := d.expression(2); d.between(0, 7) {
	case 5:
		return old, customLevel(expression)
	case 6:
		return customLevel(expression), customLevel(d.expression(2))
	case 7:
		return customLevel(expression), customLevel("(" + expression + ") && " + d.expression(1))
	}
	return old, basicLevel(isOr, conditions)
}

func basicLevel(isOr bool, conditions []object) []byte {
	combining := map[bool]string{false: "AND", true: "OR"}[isOr]
	return must(json.Marshal(object{"basic": object{"combiningFunction": combining, "conditions": conditions}}))
}

func customLevel(expression string) []byte {
	return must(json.Marshal(object{"name": "accessPolicies/1/accessLevels/x", "custom": object{"expr": object{"expression": expression}}}))
}

// requests returns every combination of the values.
func requests(values map[string][]string) []request {
	all := []request{{}}
	for _, attribute := range slices.Sorted(maps.Keys(values)) {
		var grown []request
		for _, r := range all {
			for _, value := range values[attribute] {
				next := maps.Clone(r)
				if value != undetermined {
					next[attribute] = value
				}
				grown = append(grown, next)
			}
		}
		all = grown
	}
	return all
}

// requestOf draws one of the requests that a witness stands for.
func (d drawer) requestOf(w gcpcanon.Witness, values map[string][]string) request {
	chosen := map[string][]string{}
	for _, attribute := range slices.Sorted(maps.Keys(values)) {
		chosen[attribute] = []string{rapid.SampledFrom(values[attribute]).Draw(d.t, attribute)}
	}
	for _, attribute := range slices.Sorted(maps.Keys(w.Request)) {
		value := rapid.SampledFrom(append([]string{w.Request[attribute]}, w.Extent[attribute]...)).Draw(d.t, attribute)
		if block, err := netip.ParsePrefix(value); err == nil {
			value = block.Addr().String()
		}
		chosen[attribute] = []string{value}
	}
	return requests(chosen)[0]
}

// covers reports whether a witness may stand for a request. It does not look at
// versions, which have no extent.
func covers(w gcpcanon.Witness, r request, listed string) bool {
	for attribute, example := range w.Request {
		value, isDetermined := r[attribute]
		if !isDetermined {
			value = undetermined
		}
		isIn := func(text string) bool {
			block, err := netip.ParsePrefix(text)
			if err == nil && isDetermined {
				return block.Contains(netip.MustParseAddr(value))
			}
			return strings.EqualFold(text, value) || text == "" && isDetermined && !strings.Contains(listed, value+`"`)
		}
		if attribute != "device.osVersion" && !isIn(example) && !slices.ContainsFunc(w.Extent[attribute], isIn) {
			return false
		}
	}
	return true
}

func TestAccessAgreesWithBruteForce(t *testing.T) {
	relations := map[gcpcanon.Relation]int{}
	rapid.Check(t, func(t *rapid.T) {
		d := drawer{t, rapid.SliceOfN(rapid.SampledFrom(topics), 1, 3).Draw(t, "topics")}
		values := map[string][]string{}
		for _, topic := range d.topics {
			maps.Copy(values, topic.values)
		}
		old, new := d.pair()
		access := must(level.Parse(old)).CompareAccess(must(level.Parse(new)))
		relations[access.Relation()]++
		t.Logf("%s\n%s\n%s", old, new, access)
		d.checkDirection(old, new, values, access.Gained(), hasDoubt(access, gcpcanon.MayGain))
		d.checkDirection(new, old, values, access.Lost(), hasDoubt(access, gcpcanon.MayLose))
	})
	t.Log(relations)
	for _, relation := range []gcpcanon.Relation{gcpcanon.Same, gcpcanon.Narrower, gcpcanon.Wider, gcpcanon.Mixed} {
		if relations[relation] < relations[gcpcanon.Unknown]/20 {
			t.Errorf("too few answers are %s for the test to mean much: %v", relation, relations)
		}
	}
}

func hasDoubt(access gcpcanon.Access, effect gcpcanon.Effect) bool {
	return slices.ContainsFunc(access.Undecided(), func(d gcpcanon.Doubt) bool { return d.Effect == effect || d.Effect == gcpcanon.MayGainOrLose })
}

// checkDirection requires that each witness is a gain however Google behaves and, unless
// there is a doubt, that each gain has a witness.
func (d drawer) checkDirection(old, new []byte, values map[string][]string, witnesses []gcpcanon.Witness, isInDoubt bool) {
	before, after := evaluatorOf(old), evaluatorOf(new)
	for _, witness := range witnesses {
		r := d.requestOf(witness, values)
		for n := range behaviours {
			if b := behaviourNumber(n); before(b, r) || !after(b, r) {
				d.t.Fatalf("%v is no witness of %q under %+v", r, witness.Summary, b)
			}
		}
	}
	if isInDoubt {
		return
	}
	b := behaviourNumber(d.between(0, behaviours-1))
	for _, r := range requests(values) {
		isCovered := func(w gcpcanon.Witness) bool { return covers(w, r, string(old)+string(new)) }
		if after(b, r) && !before(b, r) && !slices.ContainsFunc(witnesses, isCovered) {
			d.t.Fatalf("no witness stands for %v, which changes sides under %+v", r, b)
		}
	}
}
