// Package denials compares and evaluates plain lists of deny rules. One deny policy
// comes down to such a list, and so do all the policies above a resource.
package denials

import (
	"encoding/binary"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A Rule denies permissions to principals. Both are spelled as in a deny policy.
type Rule struct {
	Principals, ExceptionPrincipals   []string
	Permissions, ExceptionPermissions []string
	// Condition is CEL, or "" for none. The rule applies unless it is false.
	Condition string
	// Unknown is a further requirement that cannot be evaluated, if it is set.
	Unknown grants.Unknown
	grants.Source
}

// key is the same for two rules that say the same in the same words.
func (r *Rule) key() string {
	key := make([]byte, 0, 512)
	for _, texts := range [][]string{
		r.Principals, r.ExceptionPrincipals, r.Permissions, r.ExceptionPermissions,
		{r.Condition, r.Unknown.Phrase, r.Unknown.Identity},
	} {
		// The lengths keep one text or list from running into the next.
		key = binary.AppendUvarint(key, uint64(len(texts)))
		for _, text := range texts {
			key = binary.AppendUvarint(key, uint64(len(text)))
			key = append(key, text...)
		}
	}
	return string(key)
}

// Applies states that the rule's condition is true or cannot be evaluated, and that nothing
// that is not understood switches the rule off.
func (r *Rule) Applies(prover *condition.Prover) *condition.Formula {
	return prover.All(prover.Not(prover.False(r.Condition)), r.Unknown.Holds(prover), r.despiteOddExceptions(prover))
}

// despiteOddExceptions states that no exception which lacks the form of a permission takes
// in the permission at hand. Nothing says how Google reads such text, and "iam.roles.get"
// is plainly meant to exempt something.
func (r *Rule) despiteOddExceptions(prover *condition.Prover) *condition.Formula {
	var misses []*condition.Formula
	for _, text := range r.ExceptionPermissions {
		if !naming.ParsePermission(text).IsWellFormed() {
			phrase := "what Google makes of the exception " + usertext.Plain(text) + ", which is not a permission of a deny policy"
			misses = append(misses, prover.Unknown(gcpcanon.DoubtUndocumented, phrase, text))
		}
	}
	return prover.All(misses...)
}

// A reading is one interpretation of what Google does not document about deny rules, as a
// set of flags. A proof must hold under every reading. Besides exactCase, there is a flag
// for each reason that naming.Unlisted has, under which such an entry matches nothing.
type reading uint8

const (
	// exactCase takes two addresses that differ in case for two principals.
	exactCase reading = 1
	// asWritten sets the case of addresses aside, and lets every entry match what fits it.
	asWritten reading = 0
)

// voidUnder returns the flags of the readings in which an entry matches nothing, because
// Google does not list it as a permission that can be denied.
func voidUnder(entry naming.Permission) reading { return reading(entry.Unlisted()) << 1 }

// A readRule is a rule under one reading.
type readRule struct {
	*Rule
	denied, excepted []principalID
	isExcepted       map[string]bool // This has the keys of excepted.
	permissions      []naming.Permission
	exempt           map[naming.Permission]bool
}

// A ruleSet finds the rules of a list by what they deny.
type ruleSet struct {
	rules        []*readRule
	byPrincipal  map[string][]int
	byPermission map[naming.Permission][]int
	// byHost has the keys of byPermission.
	byHost map[string][]naming.Permission
}

func newRuleSet(rules []Rule, how reading) *ruleSet {
	set := &ruleSet{byPrincipal: map[string][]int{}, byPermission: map[naming.Permission][]int{}, byHost: map[string][]naming.Permission{}}
	for i := range rules {
		rule := read(&rules[i], how)
		set.rules = append(set.rules, rule)
		for _, p := range rule.denied {
			set.byPrincipal[p.key] = append(set.byPrincipal[p.key], i)
		}
		for _, p := range rule.permissions {
			if set.byPermission[p] == nil {
				set.byHost[p.Host] = append(set.byHost[p.Host], p)
			}
			set.byPermission[p] = append(set.byPermission[p], i)
		}
	}
	return set
}

func read(rule *Rule, how reading) *readRule {
	r := &readRule{
		Rule:        rule,
		denied:      how.principals(rule.Principals),
		excepted:    how.principals(rule.ExceptionPrincipals),
		isExcepted:  make(map[string]bool, len(rule.ExceptionPrincipals)),
		permissions: how.permissions(rule.Permissions),
		exempt:      make(map[naming.Permission]bool, len(rule.ExceptionPermissions)),
	}
	for _, p := range r.excepted {
		r.isExcepted[p.key] = true
	}
	for _, p := range how.permissions(rule.ExceptionPermissions) {
		r.exempt[p] = true
	}
	return r
}

func (how reading) principals(texts []string) []principalID {
	principals := make([]principalID, len(texts))
	for i, text := range texts {
		principals[i] = parsePrincipal(text)
		if how&exactCase != 0 {
			principals[i].key = text
		}
	}
	return principals
}

func (how reading) permissions(texts []string) []naming.Permission {
	permissions := make([]naming.Permission, 0, len(texts))
	for _, text := range texts {
		p := naming.ParsePermission(text)
		if how&voidUnder(p) == 0 {
			permissions = append(permissions, p)
		}
	}
	return permissions
}

func (r *readRule) exempts(p naming.Permission) bool {
	patterns := p.Patterns()
	return slices.ContainsFunc(patterns[:], func(pattern naming.Permission) bool { return r.exempt[pattern] })
}

// denying returns, in order, the numbers of the rules that deny a permission to
// anyone.
func (s *ruleSet) denying(p naming.Permission) []int {
	var numbers []int
	for _, pattern := range p.Patterns() {
		numbers = append(numbers, s.byPermission[pattern]...)
	}
	slices.Sort(numbers)
	return slices.DeleteFunc(slices.Compact(numbers), func(i int) bool { return s.rules[i].exempts(p) })
}
