package tfplan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Findings are reached with the true values, and secrets are then withheld field by field. A
// field that repeats a value of the plan is emptied if it holds a secret. A field that is
// worked out from values, such as an address from a range or a date from a condition, could
// hide a secret from any search, so it is emptied if what it comes from holds one.

const sensitiveName = "(sensitive)"

// shown returns users' text for a message or a label.
func (j *judgement) shown(text string) string {
	if j.isSecretName(text) {
		return sensitiveName
	}
	return usertext.Plain(text)
}

// isSecretName reports whether a member, a role or a resource holds a secret in any spelling.
func (j *judgement) isSecretName(name string) bool {
	if name == "" || j.secrets.isEmpty() {
		return false
	}
	// The host of a full name follows from the resource's type, which is no secret.
	host, rest := naming.Split(name)
	if host != "" {
		name = rest
	}
	spelled, canBeDenied := principal.InDenyPolicy(name)
	if j.secrets.areIn(name) || canBeDenied && j.secrets.areIn(spelled) {
		return true
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("/:,; ", r) }) {
		project := j.world.Project(part)
		isPaired := project.ID != "" && project.Number != ""
		if isPaired && (j.secrets.areIn(project.ID) || j.secrets.areIn(project.Number)) {
			return true
		}
	}
	return false
}

// A withholder empties the fields of findings that could tell a secret.
type withholder struct {
	*judgement
	// hasSecretName holds the targets whose names are made from a secret.
	hasSecretName map[gcpcanon.Resource]bool
	// isTainted holds the perimeters, levels and roles that hold a secret, which can show in
	// whatever is worked out for them.
	isTainted map[gcpcanon.Resource]bool
	// holdsSecret has the addresses of the resources whose content holds a secret. Those in
	// isSecretPolicy have a policy that is a secret as a whole, its roles included.
	holdsSecret, isSecretPolicy map[string]bool
	// hasSecretRole holds, by world.Key, the members that are granted a secret role.
	hasSecretRole map[string]bool
	// Findings share their sets of permissions, so each is searched once.
	isSecretSet map[gcpcanon.Permissions]bool
}

func (j *judgement) withholdSecrets() {
	if j.secrets.isEmpty() {
		return
	}
	w := withholder{
		judgement: j, hasSecretName: map[gcpcanon.Resource]bool{}, isTainted: map[gcpcanon.Resource]bool{},
		holdsSecret: map[string]bool{}, isSecretPolicy: map[string]bool{}, hasSecretRole: map[string]bool{},
		isSecretSet: map[gcpcanon.Permissions]bool{},
	}
	for _, t := range j.targets {
		for _, s := range t.shares() {
			w.learn(t, s)
		}
	}
	w.taintUsersOfLevels()
	for i := range j.found.Doubts {
		w.withholdDetail(&j.found.Doubts[i])
	}
	w.withholdPaths(j.found.Gains)
	w.withholdPaths(j.found.Losses)
	for d := range j.found.Deltas() {
		w.withhold(d)
	}
	for i := range j.warnings {
		w.withholdOrigin(&j.warnings[i].Origin)
	}
}

// learn notes which parts of a share are secret.
func (w withholder) learn(t *target, s share) {
	target := w.originOf(t, s.address).Target
	if w.secrets.areInAny(s.value, s.namesTarget) {
		w.hasSecretName[target] = true
	}
	if !w.secrets.areInAny(s.value, s.isContent) {
		return
	}
	w.holdsSecret[s.address] = true
	if t.kind != "" {
		w.isTainted[target] = true
		return
	}
	isWhole := w.secrets.isWhole(textAt(s.value, "policy_data"))
	w.isSecretPolicy[s.address] = w.isSecretPolicy[s.address] || isWhole
	a, _ := readAttachment(s, s.value) // What cannot be read grants nothing.
	for _, grant := range a.grants() {
		if isWhole || w.secrets.areIn(string(grant.Role)) {
			w.hasSecretRole[world.Key(w.world.Principal(grant.Member.String()))] = true
		}
	}
}

// taintUsersOfLevels taints each level that refers to a tainted one, at any remove.
func (w withholder) taintUsersOfLevels() {
	var tainted, others []*target
	for _, t := range w.targets {
		switch {
		case t.kind != levelFamily:
		case w.isTainted[w.world.Resource(t.name)]:
			tainted = append(tainted, t)
		default:
			others = append(others, t)
		}
	}
	for ; len(tainted) > 0; tainted = tainted[1:] {
		refers := func(s share) bool { return mentions(s.value, path.Base(tainted[0].name)) }
		for _, t := range others {
			name := w.world.Resource(t.name)
			if !w.isTainted[name] && slices.ContainsFunc(t.shares(), refers) {
				w.isTainted[name] = true
				tainted = append(tainted, t)
			}
		}
	}
}

func isByAny(d *gcpcanon.Delta, addresses map[string]bool) bool {
	return len(addresses) > 0 && slices.ContainsFunc(d.Origin.Addresses, func(address string) bool { return addresses[address] })
}

// comesFromSecret reports whether a document that causes a finding holds a secret.
func (w withholder) comesFromSecret(d *gcpcanon.Delta) bool {
	return w.isTainted[d.Origin.Target] || isByAny(d, w.holdsSecret)
}

func (w withholder) restsOnSecretCondition(d *gcpcanon.Delta) bool {
	return d.Condition != nil && slices.ContainsFunc(d.Condition.Expressions, w.secrets.areIn)
}

// withholdDetail leaves a doubt with only its code, if its detail may quote a part of a secret.
func (w withholder) withholdDetail(doubt *gcpcanon.Doubt) {
	// These details are the library's own words, and these paths are those of attributes.
	isFixed := slices.Contains([]gcpcanon.DoubtCode{gcpcanon.DoubtUnknownValue, gcpcanon.DoubtNotJudged, gcpcanon.DoubtCompeting}, doubt.Code)
	if isFixed || doubt.Setting != nil {
		return
	}
	if w.comesFromSecret(&doubt.Delta) || w.restsOnSecretCondition(&doubt.Delta) || w.isSecretName(doubt.Detail) {
		doubt.Withheld = doubt.Withheld || doubt.Detail != "" || doubt.Path != ""
		doubt.Detail, doubt.Path = "", ""
	}
}

// withholdPaths empties the paths into documents that hold a secret, since a path can have a
// role, a title or the hash of a rule. A gain or a loss does not print its path.
func (w withholder) withholdPaths(deltas []gcpcanon.Delta) {
	for i := range deltas {
		if deltas[i].Setting == nil && w.comesFromSecret(&deltas[i]) {
			deltas[i].Path = ""
		}
	}
}

// blank puts a stand-in in a field of a finding, and records that.
func blank[T any](d *gcpcanon.Delta, field *T, standIn T) { *field, d.Withheld = standIn, true }

func (w withholder) withhold(d *gcpcanon.Delta) {
	// What is gained of one role also tells which other roles the member had.
	isSecretRole := d.Role != "" && (w.isSecretName(string(d.Role)) || isByAny(d, w.isSecretPolicy))
	if d.Permissions.Len() > 0 && (isSecretRole || w.holdsSecretRole(d.Who) || w.hasSecretPermission(d.Permissions)) {
		blank(d, &d.Permissions, gcpcanon.Permissions{})
	}
	if isSecretRole {
		blank(d, &d.Role, "")
	}
	if d.Crossing != nil {
		w.withholdCrossing(d)
	}
	if w.isSecretName(string(d.Who)) {
		blank(d, &d.Who, "")
	}
	if slices.ContainsFunc(d.AsMemberOf, func(set gcpcanon.Principal) bool { return w.isSecretName(string(set)) }) {
		blank(d, &d.AsMemberOf, nil)
	}
	if d.Condition != nil && w.isTainted[d.Origin.Target] && d.Cause != gcpcanon.CauseRole || w.restsOnSecretCondition(d) {
		blank(d, &d.Condition, new(gcpcanon.Condition))
	}
	if w.secrets.areIn(d.Path) {
		d.Path = ""
	}
	if w.isSecretResource(d.Resource) {
		blank(d, &d.Resource, sensitiveName)
	}
	w.withholdChain(d)
	w.withholdOrigin(&d.Origin)
}

func (w withholder) withholdChain(d *gcpcanon.Delta) {
	d.Chain = slices.Clone(d.Chain)
	for i := range d.Chain {
		step := &d.Chain[i]
		if w.isSecretName(string(step.To)) {
			blank(d, &step.To, "")
		}
		if w.isSecretName(string(step.Role)) {
			blank(d, &step.Role, "")
		}
		if w.isSecretResource(step.On) {
			blank(d, &step.On, sensitiveName)
		}
	}
}

func (w withholder) isSecretResource(name gcpcanon.Resource) bool {
	// Any other name is made of an address, whose keys are masked already.
	return w.hasSecretName[name] || !strings.HasPrefix(string(name), unnamedPrefix) && w.isSecretName(string(name))
}

func (w withholder) holdsSecretRole(who gcpcanon.Principal) bool {
	return slices.ContainsFunc(world.HolderKeys(who), func(key string) bool { return w.hasSecretRole[key] })
}

func (w withholder) hasSecretPermission(permissions gcpcanon.Permissions) bool {
	isSecret, isSearched := w.isSecretSet[permissions]
	if isSearched {
		return isSecret
	}
	for permission := range permissions.All() {
		isSecret = isSecret || w.secrets.areIn(string(permission)) || w.secrets.areIn(naming.DenySpelling(string(permission)))
	}
	w.isSecretSet[permissions] = isSecret
	return isSecret
}

// withholdCrossing empties each part of a crossing that holds a secret.
func (w withholder) withholdCrossing(d *gcpcanon.Delta) {
	calls, isTainted := *d.Crossing, w.comesFromSecret(d)
	hasSecret := func(lists ...[]string) bool { return slices.ContainsFunc(slices.Concat(lists...), w.isSecretName) }
	for _, selection := range []*gcpcanon.Selection{&calls.Sources, &calls.Targets, &calls.Services} {
		// A class stands for a star in the rule.
		if hasSecret(selection.Names, selection.Except) || isTainted && len(selection.Classes) > 0 && w.secrets.isWhole("*") {
			blank(d, selection, gcpcanon.Selection{})
		}
	}
	if hasSecret(calls.Methods) || hasSecret(calls.Together...) {
		calls.Methods = nil
		blank(d, &calls.Together, nil)
	}
	for _, text := range []*string{&calls.Level, &calls.Entry, &calls.Perimeter} {
		if w.isSecretName(*text) {
			blank(d, text, sensitiveName)
		}
	}
	if isTainted && d.Who == gcpcanon.AllUsers && slices.ContainsFunc([]string{"ANY_IDENTITY", "ANY_USER_ACCOUNT", "ANY_SERVICE_ACCOUNT"}, w.secrets.isWhole) {
		blank(d, &d.Who, "")
	}
	if d.Who == "" && isTainted || w.isSecretName(string(d.Who)) {
		calls.Callers = ""
	}
	// The example also draws on members and services that the rest does not name.
	if isTainted || d.Withheld || hasSecret(slices.Collect(maps.Values(calls.Example))) || hasSecret(slices.Collect(maps.Values(calls.Extent))...) {
		calls.Example, calls.Extent = nil, nil
	}
	d.Crossing = &calls
}

func (w withholder) withholdOrigin(origin *gcpcanon.Origin) {
	if w.isSecretResource(origin.Target) || w.secrets.areIn(origin.Label) {
		origin.Label = ""
	}
	for _, name := range []*gcpcanon.Resource{&origin.Target, &origin.From, &origin.To, &origin.Via} {
		if w.isSecretResource(*name) {
			*name = sensitiveName
		}
	}
	origin.UsedBy = slices.DeleteFunc(slices.Clone(origin.UsedBy), w.isSecretResource)
}

// A discreetScope is a scope that names no secret member of a set.
type discreetScope struct {
	gcpcanon.Scope
	isSecretName func(string) bool
}

func (j *judgement) withoutSecrets(scope gcpcanon.Scope) gcpcanon.Scope {
	if j.secrets.isEmpty() {
		return scope
	}
	return discreetScope{scope, j.isSecretName}
}

func (s discreetScope) Members(set gcpcanon.Principal) (members []gcpcanon.Principal, isComplete bool) {
	all, isComplete := s.Scope.Members(set)
	members = slices.DeleteFunc(slices.Clone(all), func(member gcpcanon.Principal) bool { return s.isSecretName(string(member)) })
	if len(members) < len(all) {
		return slices.Insert(members, 0, ""), false
	}
	return members, isComplete
}
