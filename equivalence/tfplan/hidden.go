package tfplan

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// warnOfHiddenEffects says what an apply does to a resource's policies that Terraform
// does not show.
func (j *judgement) warnOfHiddenEffects(t *target, exported *exportedResource, kept, ended, written []attachment) {
	if t.isQuiet() {
		return
	}
	existing := slices.Concat(kept, ended)
	if t.newLabel == "" {
		j.warnOfOverwrites(t, exported.showsGrants, existing, written)
	}
	j.warnOfErasedAuthorizations(t, kept, ended, written)
	j.warnOfLessAuditLogging(t, kept, slices.Concat(ended, exported.overwrittenBy(written)), written)
	for _, a := range written {
		if a.form == denyForm {
			j.warnOfLapse(t, a.share, "deny policy")
		}
	}
	for _, a := range ended {
		if a.form == revocationForm && a.after == nil && a.named != nil {
			j.warn(t, a.address, gcpcanon.CodeProtectionLapses, "deleting it restores no grant, but nothing will revoke "+j.grantInWords(a.named[0])+" if that is granted again")
		}
	}
	if !t.isUnknown && len(existing)+len(written) > 1 {
		j.warnOfFights(t, kept, written)
		j.warnOfSharedGrants(t, kept, ended, written)
	}
}

// slot returns the role and condition of a member or a binding, which a binding owns.
func (a attachment) slot() (key grantKey, hasOne bool) {
	if a.named == nil || a.form == revocationForm {
		return grantKey{}, false
	}
	return grantKey{role: a.named[0].Role, condition: a.named[0].Condition}, true
}

// warnOfOverwrites warns of each new policy, binding or audit config, unless a resource that was
// refreshed, or the export, shows all that it replaces.
func (j *judgement) warnOfOverwrites(t *target, isExported bool, existing, written []attachment) {
	showsAll := false
	showsSlot, showsService := map[grantKey]bool{}, map[string]bool{}
	for _, a := range existing {
		showsAll = showsAll || a.form == policyForm || a.form == datasetForm
		if key, hasOne := a.slot(); hasOne && a.form == bindingForm {
			showsSlot[key] = true
		}
		if a.form == auditForm {
			showsService[textAt(a.value, "service")] = true
		}
	}
	for _, a := range written {
		if !a.creates || a.form != policyForm && a.form != bindingForm && a.form != auditForm {
			continue
		}
		key, _ := a.slot()
		switch {
		case showsAll || showsSlot[key] || a.form == auditForm && showsService[textAt(a.value, "service")]:
		case isExported && a.form != auditForm && !j.partlyKnown[a.address]:
		case a.form == auditForm:
			j.warn(t, a.address, gcpcanon.CodeOverwritesUnseen,
				"it replaces the live audit logs and exemptions of its service; the plan does not show those, unless you import it first")
		case a.form == policyForm:
			j.warn(t, a.address, gcpcanon.CodeOverwritesUnseen,
				"it replaces the whole policy, and so removes every live grant that it does not list; the plan does not show those, unless you import it first")
		default:
			role := "its role"
			if name := textAt(a.value, "role"); name != "" {
				role = j.shown(name)
			}
			j.warn(t, a.address, gcpcanon.CodeOverwritesUnseen,
				"it removes every live member of "+role+" that it does not list; the plan does not show those, unless you import it first")
		}
	}
}

// warnOfErasedAuthorizations warns of each binding or policy of a dataset that is written or
// deleted, since the provider then sends the access list without what is authorized.
func (j *judgement) warnOfErasedAuthorizations(t *target, kept, ended, written []attachment) {
	authorizes := func(a attachment) bool { return a.access != nil && len(a.access.Authorized()) > 0 }
	if t.newLabel != "" && !slices.ContainsFunc(slices.Concat(kept, written), authorizes) {
		return
	}
	deleted := slices.DeleteFunc(slices.Clone(ended), func(a attachment) bool { return a.after != nil })
	for _, a := range slices.Concat(written, deleted) {
		if a.family == datasetFamily && (a.form == bindingForm || a.form == policyForm) {
			j.warn(t, a.address, gcpcanon.CodeOverwritesUnseen, "it removes the dataset's authorized views, routines and datasets")
		}
	}
}

// ownsAll reports whether a resource resets every grant of its target on each apply.
func (a attachment) ownsAll() bool {
	return a.form == policyForm || a.form == datasetForm && a.expressions.Get("access") != nil
}

// warnOfFights warns where one resource owns what another also writes, so that each apply
// undoes the last. At least one of the two must change.
func (j *judgement) warnOfFights(t *target, kept, written []attachment) {
	// Those that are written come first, so that an owner that changes is the one found.
	staying := slices.Concat(written, kept)
	ownerOfAll := slices.IndexFunc(staying, attachment.ownsAll)
	ownerOfSlot := map[grantKey]int{}
	for i, a := range slices.Backward(staying) {
		if key, hasOne := a.slot(); hasOne && a.form == bindingForm {
			ownerOfSlot[key] = i
		}
	}
	for i, a := range staying {
		key, _ := a.slot()
		owner, isOwned := ownerOfSlot[key]
		what := "every member of " + j.shown(string(key.role))
		if ownerOfAll >= 0 && a.form != denyForm && a.form != revocationForm && (a.form != datasetForm || a.ownsAll()) {
			owner, isOwned, what = ownerOfAll, true, "the whole policy"
		}
		if isOwned && owner != i && min(owner, i) < len(written) {
			j.warn(t, a.address, gcpcanon.CodeCompetingResources, staying[owner].address+" sets "+what+", so each may undo the other on every apply")
		}
	}
}

// revocationKey leaves out the condition, since a revocation takes a member out of every binding
// of the role.
func revocationKey(grant iampolicy.Grant) grantKey {
	grant.Condition = iampolicy.Condition{}
	return keyOf(grant)
}

// warnOfSharedGrants warns where one resource takes away a grant that another keeps.
func (j *judgement) warnOfSharedGrants(t *target, kept, ended, written []attachment) {
	revokes := slices.ContainsFunc(slices.Concat(kept, written), func(a attachment) bool { return a.form == revocationForm })
	if !revokes && (len(kept) == 0 || len(ended) == 0) {
		return
	}
	takenBy := map[grantKey]string{}
	for _, a := range ended {
		for _, grant := range a.grants() {
			if a.form != revocationForm {
				takenBy[keyOf(grant)] = a.address
			}
		}
	}
	revokedBy := map[grantKey]attachment{}
	for _, a := range slices.Concat(kept, written) {
		for _, grant := range a.grants() {
			switch {
			case a.form == revocationForm:
				revokedBy[revocationKey(grant)] = a
			case !a.isQuiet() && takenBy[keyOf(grant)] == a.address:
				delete(takenBy, keyOf(grant)) // The resource writes again what it held.
			}
		}
	}
	for i, a := range slices.Concat(written, kept) {
		isKept := i >= len(written)
		if a.form == revocationForm || a.form == datasetForm {
			continue
		}
		for _, grant := range a.grants() {
			if revoker, isRevoked := revokedBy[revocationKey(grant)]; isRevoked && (!isKept || !revoker.isQuiet()) {
				j.warn(t, a.address, gcpcanon.CodeCompetingResources, revoker.address+" revokes "+j.grantInWords(grant)+", so each undoes the other on every apply")
			} else if taker, isTaken := takenBy[keyOf(grant)]; isTaken && isKept {
				j.warn(t, a.address, gcpcanon.CodeCompetingResources, taker+" takes "+j.grantInWords(grant)+" until this resource grants it again, on the next apply")
			}
		}
	}
}

// warnOfLapse warns if a protection is deleted before it is created again.
func (j *judgement) warnOfLapse(t *target, s share, noun string) {
	if s.creates && s.ends {
		j.warn(t, s.address, gcpcanon.CodeProtectionLapses,
			"the "+noun+" is replaced and not updated, so it may protect nothing for a time, or for good if the apply fails halfway")
	}
}

func (j *judgement) grantInWords(grant iampolicy.Grant) string {
	return j.shown(string(grant.Role)) + " from " + j.shown(grant.Member.String())
}
