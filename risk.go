package gcpcanon

import (
	"cmp"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// This file decides only in which order findings are shown. It never changes a verdict.

// A grade says how grave a gain is, with the gravest first.
type grade uint8

const (
	publicGrade grade = iota
	outsideGrade
	escalatingGrade
	routineGrade
)

// A tier is a section of a printed report, with the gravest first.
type tier uint8

const (
	brokenTier tier = iota
	mayBreakTier
	publicTier
	outsideTier
	escalatingTier
	doubtTier
	acceptedTier
	routineTier
	lossTier
	warningTier
	tierCount
)

var tierOfGrade = [...]tier{publicGrade: publicTier, outsideGrade: outsideTier, escalatingGrade: escalatingTier, routineGrade: routineTier}

// A risk is the place of a finding in a report. Within a tier, the grade decides.
type risk struct {
	tier  tier
	grade grade
}

func (r risk) compare(other risk) int {
	return cmp.Or(cmp.Compare(r.tier, other.tier), cmp.Compare(r.grade, other.grade))
}

// A ranking gives the findings of one answer their risks.
type ranking struct {
	// usualDomain is that of most people and groups in the answer. It stands in for "ours"
	// where no guardrails say who that is.
	usualDomain string
	takers      takers
}

func newRanking(a Access) *ranking {
	counts := map[string]int{}
	k := &ranking{takers: takers{}}
	for _, deltas := range [][]*Delta{a.losses, a.gains} {
		for _, d := range deltas {
			domain := domainOfPeople(d.Who)
			if domain == "" || principal.IsConsumerDomain(domain) {
				continue
			}
			counts[domain]++
			if counts[domain] > counts[k.usualDomain] {
				k.usualDomain = domain
			}
		}
	}
	// Where two domains are as common as each other, neither is known to be the outside one.
	for domain, count := range counts {
		if domain != k.usualDomain && count == counts[k.usualDomain] {
			k.usualDomain = ""
			break
		}
	}
	return k
}

func domainOfPeople(who Principal) string {
	parts := principal.Split(string(who))
	if parts.Type == "serviceAccount" {
		return ""
	}
	return parts.Domain()
}

func (k *ranking) ofGain(d *Delta) risk {
	grade := k.grade(d)
	return risk{d.Ruling.tier(tierOfGrade[grade]), grade}
}

func (k *ranking) ofDoubt(d *Doubt) risk {
	if d.Effect == MayLose {
		return risk{doubtTier, routineGrade}
	}
	return risk{d.Ruling.tier(doubtTier), k.grade(&d.Delta)}
}

// worst returns the risk of the gravest finding.
func (k *ranking) worst(a Access) risk {
	worst := risk{lossTier, routineGrade}
	consider := func(r risk) {
		if r.compare(worst) < 0 {
			worst = r
		}
	}
	for i := range a.gains {
		consider(k.ofGain(a.gains[i]))
	}
	for i := range a.doubts {
		consider(k.ofDoubt(a.doubts[i]))
	}
	return worst
}

// tier returns the tier of a finding, given the one that it has if no guardrail matches it.
func (r *Ruling) tier(unmatched tier) tier {
	switch {
	case r == nil || !r.matches():
		return unmatched
	case r.Accepted != "":
		return acceptedTier
	case len(r.Breaks) > 0:
		return brokenTier
	}
	return mayBreakTier
}

func (k *ranking) grade(d *Delta) grade {
	switch {
	case d.admitsEveryone():
		return publicGrade
	case k.isOutside(d):
		return outsideGrade
	case k.canEscalate(d):
		return escalatingGrade
	}
	return routineGrade
}

// admitsEveryone reports whether a finding is open to the public. The calls between the
// members of a perimeter are anyone's, but only from there.
func (d *Delta) admitsEveryone() bool {
	switch {
	case d.Setting != nil && d.Setting.Public:
		return true
	case d.Cause == CauseDenial:
		// Only those who hold a grant are freed.
		return false
	case d.isAboutLevel():
		return d.Condition == nil && !d.Withheld && d.Stored == nil
	case d.Crossing != nil && d.Crossing.IsBetweenMembers():
		return false
	}
	return d.Who == AllUsers || d.Who == AllAuthenticatedUsers
}

func (k *ranking) isOutside(d *Delta) bool {
	if d.Ruling != nil {
		return d.Ruling.Outsider
	}
	domain := domainOfPeople(d.Who)
	return principal.IsConsumerDomain(domain) || domain != "" && k.usualDomain != "" && domain != k.usualDomain
}

func (k *ranking) canEscalate(d *Delta) bool {
	switch {
	case len(d.Chain) > 0:
		return true
	case d.Cause == CauseSetting, d.Cause == CauseDenial:
		// A key, a firewall or a deny rule changes too seldom to be folded away as routine.
		return true
	case d.Crossing != nil:
		return false
	case d.Permissions.Len() == 0:
		return slices.Contains(escalatingRoles, naming.BaseRole(string(d.Role)))
	}
	return k.takers.areIn(d.Permissions) || d.Permissions.Has("iam.roles.update") || slices.Contains(escalatingRoles, string(d.Role))
}

// escalatingRoles are the predefined roles that exist to grant, or to act as an account.
// They stand in for permissions where no catalogue is given.
var escalatingRoles = []string{
	"roles/owner", "roles/editor", "roles/admin", "roles/writer",
	"roles/iam.securityAdmin", "roles/iam.roleAdmin", "roles/iam.organizationRoleAdmin", "roles/iam.denyAdmin",
	"roles/resourcemanager.organizationAdmin", "roles/resourcemanager.folderAdmin",
	"roles/resourcemanager.folderIamAdmin", "roles/resourcemanager.projectIamAdmin", "roles/orgpolicy.policyAdmin",
	"roles/iam.serviceAccountAdmin", "roles/iam.serviceAccountKeyAdmin", "roles/iam.serviceAccountTokenCreator",
	"roles/iam.serviceAccountUser", "roles/iam.workloadIdentityUser", "roles/accesscontextmanager.policyAdmin",
}

// byRisk yields some findings in groups of one risk, the gravest first. Each group keeps
// their order.
func byRisk[F any](findings []*F, riskOf func(*F) risk, yield func(risk, []*F)) {
	var groups [tierCount][routineGrade + 1][]*F
	for _, finding := range findings {
		r := riskOf(finding)
		groups[r.tier][r.grade] = append(groups[r.tier][r.grade], finding)
	}
	for t := range groups {
		for g, group := range &groups[t] {
			if group != nil {
				yield(risk{tier(t), grade(g)}, group)
			}
		}
	}
}
