package denials

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A Request asks whether one member is denied one permission.
type Request struct {
	// Member may be a set, such as a group or allUsers.
	Member     gcpcanon.Principal
	Permission gcpcanon.Permission
	// Groups lists the groups and other sets that hold the member. Unless it is nil, the
	// member is in no other group.
	Groups []gcpcanon.Principal
}

// A Denial is a rule that denies a request, or may.
type Denial struct {
	Rule *Rule
	// IsSure says that the rule, whenever it applies, denies the permission to
	// everyone for whom the member stands, whoever is in a group.
	IsSure bool
	// When states that the rule denies the request. What is not sure, such as who is
	// in a group, stands in it as the unknown facts that package grants uses too.
	When *condition.Formula
}

// Denials returns the rules that deny the request or may, in the order of the list.
func (l *List) Denials(prover *condition.Prover, r Request) []Denial {
	p := naming.PermissionOf(string(r.Permission))
	candidates := l.about(p)
	if len(candidates) == 0 {
		return nil
	}
	who := subjectOf(r)
	var denials []Denial
	for _, i := range candidates {
		rule := l.set().rules[i]
		matches := prover.All(rule.reaches(prover, p), who.isIn(prover, rule.denied), prover.Not(who.isIn(prover, rule.excepted)))
		if matches != prover.Any() {
			denials = append(denials, Denial{rule.Rule, matches == prover.All(), prover.All(matches, rule.Applies(prover))})
		}
	}
	return denials
}

// IsAbout reports whether any rule may deny a permission.
func (l *List) IsAbout(permission gcpcanon.Permission) bool {
	return len(l.about(naming.PermissionOf(string(permission)))) > 0
}

// about returns, in order, the numbers of the rules that have an entry which fits a permission.
func (l *List) about(p naming.Permission) []int {
	if !p.IsWellFormed() {
		return nil
	}
	var numbers []int
	for _, pattern := range p.Patterns() {
		numbers = append(numbers, l.set().byPermission[pattern]...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// reaches states that a rule is about the permission.
func (r *readRule) reaches(prover *condition.Prover, p naming.Permission) *condition.Formula {
	var denied, exempt []*condition.Formula
	for _, pattern := range p.Patterns() {
		if slices.Contains(r.permissions, pattern) {
			denied = append(denied, matches(prover, pattern, p))
		}
		switch {
		case !r.exempt[pattern]:
		case pattern.MayBeListed():
			// The permission is taken to be exempt. If the exception's group does not
			// reach it, then it cannot be denied at all, so the answer is the same.
			return prover.Any()
		default:
			exempt = append(exempt, matches(prover, pattern, p))
		}
	}
	return prover.All(prover.Any(denied...), prover.Not(prover.Any(exempt...)), r.despiteOddExceptions(prover))
}

// matches states that an entry takes in a permission that fits it. Only some
// permissions can be denied, and a group may not reach the others.
func matches(prover *condition.Prover, entry, p naming.Permission) *condition.Formula {
	switch {
	case !entry.MayBeListed():
		return prover.Unknown(gcpcanon.DoubtUndocumented, "whether Google supports "+usertext.Plain(entry.String())+" in a deny policy", "")
	case entry.IsGroup():
		return prover.Unknown(gcpcanon.DoubtUndocumented, "whether "+usertext.Plain(p.String())+" is a permission that can be denied", "")
	}
	return prover.All()
}

// A subject is a request's member, in a deny policy's terms.
type subject struct {
	principalID
	// surelyIn has the keys of the principals that hold all of it.
	surelyIn    []string
	knowsGroups bool
}

func subjectOf(r Request) subject {
	who := subject{surelyIn: []string{principal.Everyone}, knowsGroups: r.Groups != nil}
	for i, member := range slices.Concat([]gcpcanon.Principal{r.Member}, r.Groups) {
		text, hasPrincipal := principal.InDenyPolicy(string(member))
		if !hasPrincipal {
			continue
		}
		p := parsePrincipal(text)
		who.surelyIn = slices.Concat(who.surelyIn, []string{p.key}, p.Within)
		if i == 0 {
			who.principalID = p
		}
	}
	return who
}

// in says whether all of the subject is in a principal, or none of it.
func (who *subject) in(p *principalID) gcpcanon.Verdict {
	switch {
	case slices.Contains(who.surelyIn, p.text):
		return gcpcanon.Yes
	case slices.Contains(who.surelyIn, p.key):
		return gcpcanon.Depends // Google is not known to set aside the case of the address.
	case p.MayShare(&who.Member) && (!who.knowsGroups || !p.IsGroup()):
		return gcpcanon.Depends
	}
	return gcpcanon.No
}

// among says whether the subject is in at least one of the principals.
func (who *subject) among(principals []principalID) gcpcanon.Verdict {
	verdict := gcpcanon.No
	for i := range principals {
		switch who.in(&principals[i]) {
		case gcpcanon.Yes:
			return gcpcanon.Yes
		case gcpcanon.Depends:
			verdict = gcpcanon.Depends
		}
	}
	return verdict
}

// isIn states that the subject is in one of the principals.
func (who *subject) isIn(prover *condition.Prover, principals []principalID) *condition.Formula {
	if who.among(principals) == gcpcanon.Yes {
		return prover.All()
	}
	var facts []*condition.Formula
	for i := range principals {
		if who.in(&principals[i]) == gcpcanon.Depends {
			facts = append(facts, grants.IsIn(prover, principals[i].Name))
		}
	}
	return prover.Any(facts...)
}
