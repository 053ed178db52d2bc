package tfplan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/grants"
)

// An exportedResource is what the export shows of the grants and denials of a target.
type exportedResource struct {
	*judgement
	target *target
	// resource is nil if the export lacks it. The state then stands as it is.
	resource *estate.Resource
	// granted holds its allow policy or its access list.
	granted attachment
	// showsGrants says that those are all its grants, and isGranted finds them by their keys.
	showsGrants bool
	isGranted   map[titledGrant]bool
	// denyPolicies has those by their IDs.
	denyPolicies map[string]estate.Document
}

// A titledGrant has all by which the provider tells one grant from another.
type titledGrant struct {
	grants.Grant
	title, description string
}

// slot returns what the members of one binding have in common.
func (g titledGrant) slot() titledGrant {
	g.Member = ""
	return g
}

// unconditional returns what a revocation looks at.
func (g titledGrant) unconditional() titledGrant {
	return titledGrant{Grant: grants.Grant{Member: g.Member, Role: g.Role}}
}

// showsGrants reports whether an export has all the grants of a resource, which may be nil.
func showsGrants(r *estate.Resource) bool {
	isAccessList := func(d estate.Document) bool { return d.Kind() == detect.Dataset }
	hidesGrants := func(gap estate.Gap) bool { return gap.Hides == estate.Grants }
	return r != nil && (r.Policy != "" || slices.ContainsFunc(r.Documents(), isAccessList)) && !slices.ContainsFunc(r.Gaps(), hidesGrants)
}

func (j *judgement) exportedOf(t *target) *exportedResource {
	x := &exportedResource{judgement: j, target: t}
	if !t.isUnknown {
		x.resource = j.inExport(t.name)
	}
	if x.resource == nil {
		return x
	}
	x.showsGrants, x.isGranted, x.denyPolicies = showsGrants(x.resource), map[titledGrant]bool{}, map[string]estate.Document{}
	for _, d := range x.resource.Documents() {
		if d.Kind() == detect.Deny {
			x.denyPolicies[d.Origin.DenyPolicy] = d
		} else {
			x.granted.access = new(modelOf[dataset.AccessList](d))
		}
	}
	// The allow policy of a dataset only repeats a part of its access list.
	if x.granted.access == nil && x.resource.Policy != "" {
		x.granted.policy, _ = pointerTo(iampolicy.Parse(x.resource.PolicyDocument().JSON())) // An export holds only what can be read.
	}
	for _, grant := range x.grantsOf(x.granted) {
		x.isGranted[x.keyOf(grant)] = true
	}
	return x
}

// titled returns a grant that a model or a resource names.
func (x *exportedResource) titled(named iampolicy.Grant) titledGrant {
	return titledGrant{looseGrant(x.world, named), named.Condition.Title, named.Condition.Description}
}

// grantsOf returns all that an attachment grants, to members and to authorized resources.
func (x *exportedResource) grantsOf(a attachment) []titledGrant {
	var list []titledGrant
	for _, named := range a.grants() {
		if a.access != nil {
			named.Role = grants.FullRole(string(named.Role))
		}
		list = append(list, x.titled(named))
	}
	if a.access != nil {
		for _, authorized := range a.access.Authorized() {
			list = append(list, titledGrant{Grant: grants.Grant{Member: gcpcanon.Principal(authorized.String()), Role: grants.Authorized}})
		}
	}
	return list
}

// keyOf is the same for a grant in a dataset's access list and in its policy.
func (x *exportedResource) keyOf(grant titledGrant) titledGrant {
	grant.Member = estate.MemberOn(x.world, grant.Member, x.resource.Name)
	return grant
}

// ownerAmong returns the function that says which of some resources decides whether a grant
// exists, by its address, or "" if none does. A refresh shows all that a resource decides, and an
// apply removes what the resource does not list of it.
func (x *exportedResource) ownerAmong(attachments []attachment) func(key titledGrant) string {
	var ofPolicy, ofAccessList string
	owners, revokers := map[titledGrant]string{}, map[titledGrant]string{}
	for _, a := range attachments {
		switch {
		case a.form == policyForm && a.policy != nil:
			ofPolicy = a.address
		case a.form == datasetForm && len(a.datasetEntries()) > 0:
			ofAccessList = a.address
		case a.form == bindingForm && a.named != nil:
			owners[x.titled(a.named[0]).slot()] = a.address
		case a.form == revocationForm && a.named != nil:
			revokers[x.titled(a.named[0]).unconditional()] = a.address
		default:
			for _, grant := range x.grantsOf(a) {
				owners[x.keyOf(grant)] = a.address
			}
		}
	}
	return func(key titledGrant) string {
		if key.Role == grants.Authorized {
			return cmp.Or(owners[key], ofAccessList)
		}
		return cmp.Or(owners[key.slot()], revokers[key.unconditional()], ofPolicy, ofAccessList, owners[key])
	}
}

// beyondState returns, for each side, what the export adds to the resources of the state.
func (x *exportedResource) beyondState(kept, ended, written []attachment, isTouched map[string]bool) (before, after []estate.Document) {
	if x.resource == nil {
		return nil, nil
	}
	existing := slices.Concat(kept, ended)
	var vanished []attachment
	for _, s := range x.target.vanished {
		a, _ := readAttachment(s, s.value) // What cannot be read says nothing.
		if s.form != revocationForm {
			vanished = append(vanished, a)
		}
	}
	changing := slices.DeleteFunc(slices.Clone(ended), func(a attachment) bool { return a.form == revocationForm })
	// What a resource with unknown values seems to remove may well stay.
	changing = slices.DeleteFunc(append(changing, written...), func(a attachment) bool { return x.partlyKnown[a.address] })
	removerOf := x.ownerAmong(changing)
	byRemover := map[string][]grants.Grant{}
	for _, grant := range x.grantsBeyond(existing, vanished) {
		remover := removerOf(x.keyOf(grant))
		byRemover[remover] = append(byRemover[remover], grant.Grant)
	}
	for _, remover := range slices.Sorted(maps.Keys(byRemover)) {
		if remover == "" {
			after = append(after, estate.Loose(nil, byRemover[remover]))
			before = append(before, after...)
		} else {
			before = append(before, estate.Loose(madeBy(remover), byRemover[remover]))
		}
	}
	denyPolicies := x.denyPoliciesBeyond(existing, slices.Concat(written, vanished))
	for _, id := range slices.Sorted(maps.Keys(denyPolicies)) {
		before = append(before, denyPolicies[id])
		if !isTouched[id] {
			after = append(after, denyPolicies[id])
		}
	}
	return before, after
}

// grantsBeyond returns the export's grants that the state does not have, less those that it says
// are not there unless the export is believed.
func (x *exportedResource) grantsBeyond(existing, vanished []attachment) []titledGrant {
	isStated := map[titledGrant]bool{}
	var onlyInState, onlyInExport, beyond []titledGrant
	for _, a := range existing {
		for _, grant := range x.grantsOf(a) {
			key := x.keyOf(grant)
			if a.form == revocationForm || isStated[key] {
				continue
			}
			isStated[key] = true
			if x.lacks(grant) {
				onlyInState = append(onlyInState, grant)
			}
		}
	}
	ownerOf := x.ownerAmong(slices.Concat(existing, vanished))
	created := x.created().byName[x.target.name]
	isAbsent := created != nil && created.before == nil
	for _, grant := range x.grantsOf(x.granted) {
		key := x.keyOf(grant)
		// A grant to an account that is made again stays with the one that is deleted.
		if isStated[key] || x.isRemade(grant.Member) {
			continue
		}
		isDisputed := isAbsent || ownerOf(key) != ""
		if isDisputed {
			onlyInExport = append(onlyInExport, grant)
		}
		if !isDisputed || x.reading == byExport {
			beyond = append(beyond, grant)
		}
	}
	x.disagreed.hasStateGrant = x.disagreeOnGrants(onlyInState, "the state") || x.disagreed.hasStateGrant
	x.disagreed.hasExportGrant = x.disagreeOnGrants(onlyInExport, "the export") || x.disagreed.hasExportGrant
	return beyond
}

// lacks reports whether the export says that a grant is not there.
func (x *exportedResource) lacks(grant titledGrant) bool {
	mayBeUnseen := !x.showsGrants || grant.Role == grants.Authorized && x.granted.access == nil
	return !mayBeUnseen && !x.isGranted[x.keyOf(grant)]
}

// disagreeOnGrants warns of the grants that only one source has, and reports whether there are any.
func (x *exportedResource) disagreeOnGrants(list []titledGrant, source string) bool {
	if len(list) == 0 {
		return false
	}
	about := "grants that only " + source + " has"
	// Even a grant that the state lacks tells something of a secret that it has.
	isSecret := func(s share) bool { return x.secrets.areInAny(s.value, s.isContent) }
	if !slices.ContainsFunc(slices.Concat(x.target.shares(), x.target.vanished), isSecret) {
		about += ": " + x.shown(string(list[0].Role)) + " for " + x.shown(string(list[0].Member))
		if len(list) > 1 {
			about += fmt.Sprintf(" and %d more", len(list)-1)
		}
	}
	x.disagree(x.target, about)
	return true
}

// denyPoliciesBeyond returns, by ID, the export's deny policies of which the state says nothing
// and, if the export is believed, those that the state has otherwise or not at all.
func (x *exportedResource) denyPoliciesBeyond(existing, absent []attachment) map[string]estate.Document {
	beyond := maps.Clone(x.denyPolicies)
	isSettled := map[string]bool{}
	for i, a := range slices.Concat(existing, absent) {
		id := textAt(a.value, "name")
		if a.form != denyForm || isSettled[id] {
			continue
		}
		isSettled[id] = true
		exported, isExported := beyond[id]
		isDisputed := isExported
		if i < len(existing) {
			isDisputed = x.disputesDenial(a)
		}
		delete(beyond, id)
		if isDisputed {
			x.disagree(x.target, "the deny policy "+x.shown(id))
		}
		if isDisputed && isExported && x.reading == byExport {
			exported.Origin = madeBy(a.address)
			beyond[id] = exported
		}
	}
	return beyond
}

// disputesDenial reports whether the export has other rules in a deny policy of the state, or
// shows that there is no such policy.
func (x *exportedResource) disputesDenial(a attachment) bool {
	exported, isExported := x.denyPolicies[textAt(a.value, "name")]
	if !isExported || a.denial == nil {
		return isExported || x.resource != nil && x.export.HoldsDenials
	}
	ours := denials.ReadPolicy(estate.Built(nil, *a.denial).Value(), x.world.Settings).Rules
	theirs := denials.ReadPolicy(exported.Value(), x.world.Settings).Rules
	return len(denials.Without(ours, theirs))+len(denials.Without(theirs, ours)) > 0
}

// believed returns what counts, under the reading at hand, of a resource of the state.
func (x *exportedResource) believed(a attachment) []estate.Document {
	if x.reading == byState || a.form == revocationForm {
		return x.documentOf(a)
	}
	if a.form == denyForm && x.reading == byExport && x.disputesDenial(a) {
		return nil
	}
	stated := x.grantsOf(a)
	if !slices.ContainsFunc(stated, x.lacks) {
		return x.documentOf(a)
	}
	var shared []grants.Grant
	for _, grant := range slices.DeleteFunc(stated, x.lacks) {
		shared = append(shared, grant.Grant)
	}
	return []estate.Document{estate.Loose(madeBy(a.address), shared)}
}

// overwrittenBy returns the export's policy, with its audit logs, if a new resource replaces it.
func (x *exportedResource) overwrittenBy(written []attachment) []attachment {
	i := slices.IndexFunc(written, func(a attachment) bool { return a.form == policyForm && a.creates && !a.ends })
	if i < 0 || x.granted.policy == nil {
		return nil
	}
	return []attachment{{share: written[i].share, policy: x.granted.policy}}
}
