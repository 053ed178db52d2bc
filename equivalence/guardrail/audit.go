package guardrail

import (
	"context"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
)

// Audit holds all that stands in an export to the guardrails, as [Guardrails.Judge] does a
// change. The report has only the findings that match a rule. Its warnings are about grants
// that give nothing, such as those whose conditions have expired by [gcpcanon.AsOf].
func (g Guardrails) Audit(ctx context.Context, export *inventory.Export, opts ...gcpcanon.Option) (gcpcanon.Report, error) {
	sieve := g.newRun(opts)
	// A claim points to its finding, so each of millions would otherwise be moved to the heap.
	finding := new(gcpcanon.Doubt)
	standing, err := export.Standing(ctx, func(scope gcpcanon.Scope, next gcpcanon.Doubt) bool {
		*finding = next
		j := sieve.judgeOf("", scope)
		if finding.Code == "" && finding.Who == "" && finding.Chain != nil {
			finding.Who, finding.Chain = finding.Chain[0].To, nil
			return j.mayMatterToUsers(finding)
		}
		c := j.claimOf(finding)
		return isMatch(j.rule(&c))
	}, opts...)
	if err != nil {
		return gcpcanon.Report{}, err
	}
	return g.judge(standing, gcpcanon.PurposeAudit, opts)
}

// mayMatterToUsers reports whether those who can use a member's grant have to be looked for.
// They need not be if the grant fails by itself. Nor need they for a rule that is only about
// who, since the grant that lets them in then breaks it.
func (j *judge) mayMatterToUsers(finding *gcpcanon.Doubt) bool {
	c := j.claimOf(finding)
	isAboutGrant := func(found candidate) bool {
		rule := found.rule
		return (rule.roles != nil || rule.permissions != nil || rule.resources != nil) && j.mayReach(rule, &c) != gcpcanon.No
	}
	return slices.ContainsFunc(j.rulesAbout(&c), isAboutGrant) && !new(j.rulingOn(finding)).Fails()
}
