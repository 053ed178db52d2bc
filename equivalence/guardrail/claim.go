package guardrail

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/effect"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// A claim is a gain or a doubt in the terms of a guardrail: who may gain what, and where.
type claim struct {
	// finding has no code if it is a gain.
	finding *gcpcanon.Doubt

	parties []*party
	// granted is the group that gains, if the finding only repeats that for one of its members.
	granted *party
	// asGroup is the group that the one party may be instead, since only its address is known.
	asGroup *party
	// mayBeAnyone says that someone gains who is not known.
	mayBeAnyone bool
	// excludesPublic says that they must hold a key or a password, or be called first.
	excludesPublic bool
	// isByPlace says that callers are admitted for where they are, and not for who they are.
	// isForeign says that the place is not ours, and isPublic that it is the internet.
	isByPlace, isForeign, isPublic bool

	// role is "" if it is not known, or if givesNoRole is set: a firewall or a perimeter lets
	// calls through, and only IAM allows them.
	role        gcpcanon.Role
	permissions gcpcanon.Permissions
	givesNoRole bool

	// The access applies to the places and below them, and perhaps elsewhere.
	places         []gcpcanon.Resource
	mayBeElsewhere bool
}

// An extent says how far the change of a setting reaches.
type extent struct {
	givesNoRole bool
	isLocal     bool
	needsSecret bool
	role        gcpcanon.Role
}

// extents has the concerns of settings about which something is known. Any other, such as a
// member of a group, may give any role on any resource.
var extents = map[string]extent{
	// These let traffic reach the resource itself, or let someone sign in to it.
	"networks": {givesNoRole: true, isLocal: true},
	"public":   {givesNoRole: true, isLocal: true},
	"ingress":  {givesNoRole: true, isLocal: true},
	"cors":     {givesNoRole: true, isLocal: true},
	"export":   {givesNoRole: true, isLocal: true},
	"user":     {givesNoRole: true, isLocal: true, needsSecret: true},
	// The holder of a key gets all that its account has.
	"key":      {needsSecret: true},
	"password": {needsSecret: true},
	// A network can be shared with other projects, and connected to other networks.
	"firewall":    {givesNoRole: true},
	"network":     {givesNoRole: true},
	"network-tag": {givesNoRole: true},
	"route":       {givesNoRole: true},
	"perimeter":   {givesNoRole: true},
	// These make grants on the resource work, or let them be made.
	"acl":        {isLocal: true},
	"prevention": {isLocal: true},
	"uniform":    {isLocal: true},
	"constraint": {isLocal: true},
	// Everyone can then do what an invoker can.
	"invoker": {isLocal: true, role: "roles/run.invoker"},
}

func (j *judge) claimOf(finding *gcpcanon.Doubt) claim {
	c := claim{finding: finding, role: gcpcanon.Role(naming.BaseRole(string(finding.Role))), permissions: finding.Permissions}
	c.places = []gcpcanon.Resource{finding.Resource}
	switch finding.Cause {
	case gcpcanon.CauseGrant:
		j.addWho(&c, finding.Who)
		// A dataset's projectReaders are those of its own project, which need not be ours.
		if set := estate.MemberOn(j.world, finding.Who, string(finding.Resource)); set != finding.Who {
			c.isForeign = !j.party(set).isOurs
		}
	case gcpcanon.CauseRole:
		j.addWho(&c, finding.Who)
		c.placeHolders(finding.Resource)
	case gcpcanon.CauseDenial:
		// A rule that denied everyone frees only those who hold a grant, whoever they are.
		c.role = ""
		j.addWho(&c, unlessPublic(finding.Who))
	case gcpcanon.CausePerimeter:
		j.addCrossing(&c, finding)
	case gcpcanon.CauseLevel, gcpcanon.CauseNegatedLevel:
		c.givesNoRole, c.mayBeElsewhere = true, true
		j.addRequests(&c, finding)
	case gcpcanon.CauseSetting:
		j.addSetting(&c, finding)
	default:
		j.addWho(&c, finding.Who)
		c.mayBeElsewhere = true
	}
	// A doubt about joining a set names only the first resource that grants to it.
	if finding.Code == gcpcanon.DoubtRoleInPerimeter || finding.Code == gcpcanon.DoubtJoinsSet {
		c.mayBeElsewhere = true
	}
	if len(finding.Chain) > 0 {
		c.granted = j.groupGranted(&finding.Delta)
	}
	return c
}

// isPublicByName reports whether a special member gains, as by an ACL, and no address.
func (c *claim) isPublicByName() bool {
	return len(c.parties) == 1 && principal.IsPublic(c.parties[0].Name)
}

func unlessPublic(who gcpcanon.Principal) gcpcanon.Principal {
	if principal.IsPublic(who) {
		return ""
	}
	return who
}

func (j *judge) addWho(c *claim, who gcpcanon.Principal) {
	if who == "" {
		c.mayBeAnyone = true
		return
	}
	c.parties = append(c.parties, j.opened(who))
}

// placeHolders says where the holders of a role may gain, if the resource is the role itself. A
// custom role can be granted only within the project or organization that defines it.
func (c *claim) placeHolders(resource gcpcanon.Resource) {
	role := naming.Short(string(resource))
	if parent, _, isCustom := strings.Cut(role, "/roles/"); isCustom && naming.IsRole(role) {
		c.places = []gcpcanon.Resource{gcpcanon.Resource(naming.Hierarchy + parent)}
	} else if naming.IsRole(role) {
		c.mayBeElsewhere = true
	}
}

func (j *judge) addCrossing(c *claim, finding *gcpcanon.Doubt) {
	calls := finding.Crossing
	c.givesNoRole, c.mayBeElsewhere = true, true
	switch {
	case calls == nil:
		j.addWho(c, finding.Who)
	case calls.IsBetweenMembers():
		c.isByPlace = true
		for _, name := range slices.Concat(calls.Sources.Names, calls.Targets.Names) {
			c.isForeign = c.isForeign || !j.ours.hasProject(projectOfPlace(name), j.scope)
		}
		// Withheld names could be any projects.
		c.mayBeAnyone = finding.Withheld
	case calls.Field == "accessLevels":
		// Those who meet the level gain, and the perimeter does not show who they are.
		j.addWho(c, unlessPublic(finding.Who))
	default:
		j.addWho(c, finding.Who)
		// Whoever owns the place that data may be taken to gains as well.
		c.isForeign = calls.Direction == "egress" && !j.areOurs(calls.Targets)
	}
	if calls == nil || calls.Direction != "ingress" || len(calls.Targets.Classes) > 0 || len(calls.Targets.Names) == 0 {
		return
	}
	// Only the projects that the calls go to are opened.
	c.mayBeElsewhere = false
	for _, name := range calls.Targets.Names {
		c.places = append(c.places, gcpcanon.Resource(name))
		c.mayBeElsewhere = c.mayBeElsewhere || !naming.IsContainer(name)
	}
}

// areOurs reports whether some targets are all proved ours. Those that are withheld are not.
func (j *judge) areOurs(targets gcpcanon.Selection) bool {
	isOutside := func(class gcpcanon.Class) bool {
		return class != gcpcanon.ClassInside && class != gcpcanon.ClassJoining
	}
	isForeign := func(name string) bool { return !j.ours.hasProject(projectOfPlace(name), j.scope) }
	return len(targets.Names)+len(targets.Classes) > 0 && !slices.ContainsFunc(targets.Classes, isOutside) && !slices.ContainsFunc(targets.Names, isForeign)
}

// projectOfPlace returns the project in the name of a project or a network, or "".
func projectOfPlace(name string) string {
	if _, path := naming.Split(name); path != "" {
		name = path
	}
	return naming.ProjectOf(name)
}

// addRequests adds those who newly meet an access level. A request must have all the
// attributes, so the one that says most about the caller decides.
func (j *judge) addRequests(c *claim, finding *gcpcanon.Doubt) {
	if finding.Condition == nil {
		isSure := finding.Code == "" && finding.Stored == nil && !finding.Withheld
		c.isByPlace, c.isForeign, c.isPublic, c.mayBeAnyone = isSure, isSure, isSure, !isSure
		return
	}
	valuesOf := func(name string) []string {
		for _, attribute := range finding.Condition.Attributes {
			values := attribute.Values
			if values == nil {
				values = []string{attribute.Example}
			}
			// These two stand for a value that the level does not list, and for one that Google lacks.
			if attribute.Name == name && !slices.Contains(values, "") && !slices.Contains(values, "undetermined") {
				return values
			}
		}
		return nil
	}
	switch members, networks, blocks := valuesOf("member"), valuesOf("network"), valuesOf("ip"); {
	case members != nil:
		for _, member := range members {
			j.addWho(c, j.world.Principal(member))
		}
	case networks != nil:
		c.isByPlace = true
		c.isForeign = !j.areOurs(gcpcanon.Selection{Names: networks})
	case blocks != nil:
		j.addAddresses(c, blocks, false)
	default:
		c.mayBeAnyone = true
	}
}

// addAddresses adds callers by their addresses. Any other name may stand for anyone, unless
// it is a network tag, which only our own machines have.
func (j *judge) addAddresses(c *claim, names []string, areOthersTags bool) {
	var foreign []netip.Prefix
	for _, name := range names {
		block, isRange := effect.ParseRange(name)
		switch {
		case !isRange && !areOthersTags:
			c.mayBeAnyone = true
		case isRange && !j.ours.hasRange(block):
			foreign = append(foreign, block)
		}
		c.isByPlace = true
	}
	c.isForeign, c.isPublic = len(foreign) > 0, isMuchOfTheInternet(foreign)
}

func (j *judge) addSetting(c *claim, finding *gcpcanon.Doubt) {
	setting := finding.Setting
	if setting == nil {
		setting = new(gcpcanon.Setting)
	}
	reach := extents[setting.Concern]
	c.role, c.givesNoRole, c.mayBeElsewhere = reach.role, reach.givesNoRole, !reach.isLocal
	c.excludesPublic = reach.needsSecret
	// What is named of a value that is partly unknown or secret may not be all that it admits.
	isPartial := finding.Withheld || finding.Code == gcpcanon.DoubtUnknownValue || finding.Code == gcpcanon.DoubtUnreadable
	if setting.Egress && !isPartial {
		j.addEgress(c, finding)
		return
	}
	j.addAddresses(c, setting.From, setting.Tagged)
	if finding.Who != "" {
		j.addWho(c, finding.Who)
	}
	if setting.Concern == "member" && len(finding.Chain) == 0 && j.mayBeGroup(finding.Who) {
		c.asGroup = j.opened(gcpcanon.Principal("group:" + c.parties[0].ID))
	}
	if setting.Public {
		c.isByPlace, c.isForeign, c.isPublic = true, true, true
		return
	}
	c.mayBeAnyone = c.mayBeAnyone || isPartial || finding.Who == "" && len(setting.From) == 0
}

// addEgress adds the machines that may call out, and whoever is at an address that is not ours.
// Those can only answer, so the public is not let in.
func (j *judge) addEgress(c *claim, finding *gcpcanon.Doubt) {
	isForeign := func(name string) bool {
		block, isRange := effect.ParseRange(name)
		return !isRange || !j.ours.hasRange(block)
	}
	c.isByPlace, c.excludesPublic = true, true
	c.mayBeAnyone = len(finding.Setting.To) == 0 || slices.ContainsFunc(finding.Setting.To, isForeign)
	if finding.Who != "" {
		j.addWho(c, finding.Who)
	}
}

// A grant is what two findings have in common if one repeats the other for a member of a group.
type grant struct {
	who      gcpcanon.Principal
	role     gcpcanon.Role
	resource gcpcanon.Resource
}

// groupGranted returns the group whose own finding this one repeats, or nil. Someone who newly
// joins a group has no such finding behind them, so nothing that excuses the group excuses them.
func (j *judge) groupGranted(d *gcpcanon.Delta) *party {
	if slices.ContainsFunc(d.Chain, func(step gcpcanon.Step) bool { return step.How != "member" }) {
		return nil
	}
	group := d.Chain[len(d.Chain)-1].To
	if j.direct != nil && !j.direct()[grant{group, d.Role, d.Resource}] {
		return nil
	}
	return j.party(group)
}
