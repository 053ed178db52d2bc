package tfplan

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/effect"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// workspaceTypes lists the types of the Workspace provider that decide who is in a group or holds
// a role. They belong to another provider, and yet decide whom a grant in Google Cloud reaches.
var workspaceTypes = []string{
	"googleworkspace_group_member", "googleworkspace_group_members", "googleworkspace_group_settings", "googleworkspace_role_assignment",
}

func notJudged(detail string) gcpcanon.Doubt {
	return gcpcanon.Doubt{Code: gcpcanon.DoubtNotJudged, Detail: detail}
}

// judgeSettings judges all of a change that no model does.
func (j *judgement) judgeSettings(c *change, typ resourceType) {
	// The plan does not say whether a provisioner runs on creation or on deletion.
	isCreatedOrDeleted := c.creates || c.ends && c.after == nil
	if isCreatedOrDeleted && len(c.block.Items("provisioners")) > 0 {
		j.doubtChange(c, notJudged("it has a provisioner, which can run any command"))
	}
	switch {
	case slices.Contains(workspaceTypes, c.typ):
		j.doubtChange(c, notJudged("it decides who is in a group or holds a role in Google Workspace"))
	case !strings.HasPrefix(c.typ, "google_"):
		j.ofOtherProviders[c.typ]++
	case typ.form == settingForm || typ.form == datasetForm:
		j.addEffects(c)
	}
}

func (j *judgement) addEffects(c *change) {
	judged := effect.Change{Type: c.typ, After: c.after, Replaces: c.creates && c.ends, IsConfigured: effect.ConfiguredIn(c.expressions, c.after)}
	if c.ends {
		judged.Before = c.before
	}
	effects := judged.Effects()
	if len(effects) == 0 {
		return
	}
	place := j.placeOf(c)
	for _, e := range effects {
		if e.Cause == effect.QueryChanged && !j.authorizations().MayHold(j.world, queryIn(c.after, "project")) {
			continue
		}
		known := place
		if j.restsOnSecret(e, c) {
			// The first step of a path is the provider's word, and a later one may be the user's.
			e = effect.Effect{Direction: e.Direction, Cause: e.Cause, Concern: e.Concern, Reason: e.Reason, Path: e.Path[:min(len(e.Path), 1)]}
			known.Withheld = true
		}
		if e.Concern == "member" {
			e.Who.Identities = j.withGroupsTyped(e.Who.Identities)
		}
		if e.Concern == "member" && e.Direction == effect.Closes && j.deniesGroup() {
			j.doubtLeaving(e, known)
			continue
		}
		e.AddTo(&j.found, known)
	}
}

// withGroupsTyped returns some bare addresses, with a type before those that the caller's files
// show to be groups.
func (j *judgement) withGroupsTyped(addresses []string) []string {
	var typed []string
	for _, address := range addresses {
		group := j.world.Principal("group:" + address)
		_, isListed := j.world.Settings.Groups[strings.ToLower(address)]
		if isListed || len(j.groups().Parents(group)) > 0 {
			address = string(group)
		}
		typed = append(typed, address)
	}
	return typed
}

// placeOf returns the resource and the origin of a finding about a change as a whole.
func (j *judgement) placeOf(c *change) gcpcanon.Delta {
	origin := gcpcanon.Origin{Target: gcpcanon.Resource(c.address), Label: j.labelOf(c)}
	name := j.fullNameOf(c.typ, c.latest())
	// Such a name is made of several attributes, and may respell them.
	isInName := func(key string) bool {
		return isScope(key) || key == "name" || key == "email" || strings.HasSuffix(key, "_id")
	}
	if name != "" && !j.secrets.areInAny(c.latest(), isInName) {
		label := origin.Label
		origin = j.world.Origin(name)
		if c.creates {
			origin.Label = label
		}
	}
	origin.Addresses = []string{c.address}
	return gcpcanon.Delta{Resource: origin.Target, Origin: origin}
}

// doubtChange adds a doubt about a change as a whole.
func (j *judgement) doubtChange(c *change, doubt gcpcanon.Doubt) {
	place := j.placeOf(c)
	doubt.Resource, doubt.Origin = place.Resource, place.Origin
	j.found.Doubts = append(j.found.Doubts, doubt)
}

// restsOnSecret reports whether an effect draws on an attribute that holds a secret on either side.
func (j *judgement) restsOnSecret(e effect.Effect, c *change) bool {
	return !j.secrets.isEmpty() && slices.ContainsFunc(e.Sources, func(source effect.Path) bool {
		return j.secrets.areAt(c.before, source) || j.secrets.areAt(c.after, source)
	})
}

// doubtLeaving doubts that a member leaves a group. Groups nest, and a plan does not show how,
// so any group that is denied something may hold that one.
func (j *judgement) doubtLeaving(e effect.Effect, known gcpcanon.Delta) {
	var left proof.Findings
	e.AddTo(&left, known)
	freeing := proof.Obstacle{Code: gcpcanon.DoubtMembership, Detail: "a deny policy names a group, and stops applying to whoever leaves that"}
	j.doubtGrants(left.Losses, freeing, gcpcanon.MayGainOrLose)
}

// findDeniedGroup reports whether a deny policy may name a group after the apply.
func (j *judgement) findDeniedGroup() bool {
	mayNameGroup := func(n *doc.Node) bool {
		return isUnknown(n) && !slices.Contains(descriptive, n.Key) || n.Key == "denied_principals" && mentions(n, "principalSet://goog/group/")
	}
	return j.export.Estate.DeniesGroup() || slices.ContainsFunc(j.changes, func(c *change) bool {
		return typeOf(c.typ).form == denyForm && holds(c.remaining().Get("rules"), mayNameGroup)
	})
}

// findAuthorizations returns those that the plan shows after the apply, and those of the export.
func (j *judgement) findAuthorizations() grants.Authorizations {
	all := j.export.Estate.Authorized()
	add := func(entry *doc.Node) {
		for _, named := range []*doc.Node{block(entry, "view"), block(entry, "routine"), block(block(entry, "dataset"), "dataset")} {
			if named != nil {
				all.Add(queryIn(named, "project_id"))
			}
		}
	}
	for _, c := range j.changes {
		switch typeOf(c.typ).form {
		case datasetEntryForm:
			add(c.remaining())
		case datasetForm:
			for _, entry := range doc.Pointers(c.remaining().Items("access")) {
				add(entry)
			}
		default:
		}
	}
	return all
}

// queryIn returns the view, routine or dataset that some attributes name.
func queryIn(value *doc.Node, projectAttribute string) grants.AuthorizedResource {
	return grants.AuthorizedResource{
		Project: textAt(value, projectAttribute), Dataset: textAt(value, "dataset_id"), ID: textAt(value, "table_id") + textAt(value, "routine_id"),
	}
}
