package level_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"reflect"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	acm "google.golang.org/api/accesscontextmanager/v1"
)

// The oracle evaluates a level on one request. It shares no code with the prover: it
// reads Google's structs, matches addresses with package net, and leaves CEL to cel-go.

// A request has the keys of a witness. An attribute that it lacks is undetermined.
type request map[string]string

// A behaviour is one way in which Google may settle what it leaves undocumented.
type behaviour struct {
	negateNeedsAllFalse, negateAdmitsUndetermined, foldsCase, readsOddForms, emptyPolicyAdmitsAll bool
}

const behaviours = 32

func behaviourNumber(n int) behaviour {
	return behaviour{n&1 != 0, n&2 != 0, n&4 != 0, n&8 != 0, n&16 != 0}
}

// A truth is ordered so that "and" is the minimum and "or" the maximum.
type truth int

const (
	no truth = iota
	unsure
	yes
)

func (r request) test(attribute string, holds func(value string) bool) truth {
	value, isDetermined := r[attribute]
	switch {
	case !isDetermined:
		return unsure
	case holds(value):
		return yes
	}
	return no
}

func (r request) among(attribute string, allowed ...string) truth {
	return r.test(attribute, func(value string) bool { return slices.Contains(allowed, value) })
}

func (b behaviour) inBlocks(address string, blocks []string) bool {
	return slices.ContainsFunc(blocks, func(block string) bool {
		_, network, err := net.ParseCIDR(block)
		if err != nil {
			return b.readsOddForms && block == address
		}
		return strings.Contains(block, ":") == strings.Contains(address, ":") && network.Contains(net.ParseIP(address))
	})
}

func (b behaviour) atLeast(version, minimum string) bool {
	var have, need [3]int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &have[0], &have[1], &have[2])
	parts, _ := fmt.Sscanf(minimum, "%d.%d.%d", &need[0], &need[1], &need[2])
	return (parts == 3 || b.readsOddForms) && slices.Compare(have[:], need[:]) >= 0
}

func (b behaviour) fields(c *acm.Condition, r request) []truth {
	var fields []truth
	if len(c.IpSubnetworks) > 0 {
		fields = append(fields, r.test("ip", func(address string) bool { return b.inBlocks(address, c.IpSubnetworks) }))
	}
	if len(c.VpcNetworkSources) > 0 {
		matches := no
		for _, source := range c.VpcNetworkSources {
			blocks := source.VpcSubnetwork.VpcIpSubnetworks
			if r["network"] == source.VpcSubnetwork.Network && (len(blocks) == 0 || b.inBlocks(r["networkIp"], blocks)) {
				matches = yes
			}
		}
		fields = append(fields, matches)
	}
	if len(c.Members) > 0 {
		fields = append(fields, r.test("member", func(caller string) bool {
			return slices.ContainsFunc(c.Members, func(member string) bool {
				return member == caller || b.foldsCase && strings.EqualFold(member, caller)
			})
		}))
	}
	if len(c.Regions) > 0 {
		fields = append(fields, r.among("region", c.Regions...))
	}
	if len(c.RequiredAccessLevels) > 0 {
		granted := yes
		for _, name := range c.RequiredAccessLevels {
			granted = min(granted, r.among("level:"+name, "true"))
		}
		fields = append(fields, granted)
	}
	if c.DevicePolicy != nil {
		fields = append(fields, b.device(c.DevicePolicy, r))
	}
	return fields
}

func (b behaviour) device(p *acm.DevicePolicy, r request) truth {
	var tests []truth
	for attribute, isRequired := range map[string]bool{
		"device.screenlock": p.RequireScreenlock, "device.adminApproved": p.RequireAdminApproval, "device.corpOwned": p.RequireCorpOwned,
	} {
		if isRequired {
			tests = append(tests, r.among(attribute, "true"))
		}
	}
	for attribute, allowed := range map[string][]string{
		"device.encryption": p.AllowedEncryptionStatuses, "device.management": p.AllowedDeviceManagementLevels,
	} {
		if len(allowed) > 0 {
			tests = append(tests, r.among(attribute, allowed...))
		}
	}
	if len(p.OsConstraints) > 0 {
		matches := no
		for _, constraint := range p.OsConstraints {
			matches = max(matches, b.system(constraint, r))
		}
		tests = append(tests, matches)
	}
	if len(tests) > 0 {
		return slices.Min(tests)
	}
	isOfDevice := func(attribute string) bool { return strings.HasPrefix(attribute, "device.") }
	if b.emptyPolicyAdmitsAll || slices.ContainsFunc(slices.Collect(maps.Keys(r)), isOfDevice) {
		return yes
	}
	return unsure
}

func (b behaviour) system(c *acm.OsConstraint, r request) truth {
	matches := r.among("device.os", c.OsType)
	if c.MinimumVersion != "" {
		matches = min(matches, r.test("device.osVersion", func(version string) bool { return b.atLeast(version, c.MinimumVersion) }))
	}
	if c.RequireVerifiedChromeOs {
		matches = min(matches, r.among("device.verifiedChromeOs", "true"))
	}
	return matches
}

func (b behaviour) meets(c *acm.Condition, r request) bool {
	fields := b.fields(c, r)
	if !c.Negate {
		return slices.Min(fields) == yes
	}
	outcome := slices.Min(fields)
	if b.negateNeedsAllFalse {
		outcome = slices.Max(fields)
	}
	return outcome == no || outcome == unsure && b.negateAdmitsUndetermined
}

// An evaluator says whether a level admits a request.
type evaluator func(b behaviour, r request) bool

func evaluatorOf(document []byte) evaluator {
	var l acm.AccessLevel
	must(0, json.Unmarshal(document, &l))
	if l.Custom != nil {
		tree, issues := celEnvironment.Parse(l.Custom.Expr.Expression)
		program := must(celEnvironment.Program(must(tree, issues.Err())))
		return func(_ behaviour, r request) bool {
			result, _, _ := program.Eval(r.celVariables()) // An error admits nobody.
			return result == types.True
		}
	}
	return func(b behaviour, r request) bool {
		isOr := l.Basic.CombiningFunction == "OR"
		for _, condition := range l.Basic.Conditions {
			if b.meets(condition, r) == isOr {
				return isOr
			}
		}
		return !isOr
	}
}

var celEnvironment = must(cel.NewEnv(
	cel.Function("inIpRange", cel.Overload("inIpRange", []*cel.Type{cel.StringType, cel.DynType}, cel.BoolType,
		cel.BinaryBinding(func(address, list ref.Val) ref.Val {
			blocks := must(list.ConvertToNative(reflect.TypeFor[[]string]())).([]string)
			return types.Bool(behaviour{}.inBlocks(address.Value().(string), blocks))
		}))),
	cel.Function("versionAtLeast", cel.MemberOverload("versionAtLeast", []*cel.Type{cel.DynType, cel.StringType}, cel.BoolType,
		cel.BinaryBinding(func(device, minimum ref.Val) ref.Val {
			version, isDetermined := device.Value().(map[string]any)["version"].(string)
			if !isDetermined {
				return types.NewErr("the version is undetermined")
			}
			return types.Bool(behaviour{}.atLeast(version, minimum.Value().(string)))
		}))),
))

var celNames = map[string]string{
	"ip": "origin.ip", "region": "origin.region_code", "level:" + vpn: "levels.vpn", "level:" + staff: "levels.staff",
	"device.screenlock": "device.is_secured_with_screenlock", "device.adminApproved": "device.is_admin_approved_device",
	"device.corpOwned": "device.is_corp_owned_device", "device.verifiedChromeOs": "device.verified_chrome_os",
	"device.encryption": "device.encryption_status", "device.os": "device.os_type", "device.osVersion": "device.version",
	"mfa": "request.mfa",
}

func (r request) celVariables() map[string]any {
	variables := map[string]any{
		"origin": object{}, "levels": object{}, "device": object{}, "request": object{},
		"OsType":                 object{"IOS": "IOS", "DESKTOP_CHROME_OS": "DESKTOP_CHROME_OS"},
		"DeviceEncryptionStatus": object{"ENCRYPTED": "ENCRYPTED", "UNENCRYPTED": "UNENCRYPTED"},
	}
	for attribute, text := range r {
		variable, field, isInCEL := strings.Cut(celNames[attribute], ".")
		if !isInCEL {
			continue
		}
		var value any = text
		if text == "true" || text == "false" {
			value = text == "true"
		}
		variables[variable].(object)[field] = value
	}
	return variables
}
