package denials

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// Compare records what changes if new replaces old. Someone who is freed from a
// denial is a gain, and someone who comes under one is a loss.
func Compare(record *proof.Record, old, new []Rule) {
	prover := condition.NewProver(&record.Budget)
	proof.BothWays(record, old, new, func(old, new []Rule) {
		Record(record, Gains(prover, &record.Budget, old, new))
	})
}

// A Gain says that some principals are freed from the denial of some permissions, or
// may be.
type Gain struct {
	// Principals lists who is freed. Each stands for someone who is in that
	// principal and in all of Sets, and in no other set except those that follow
	// from these names.
	Principals, Sets []string
	// Permissions may hold groups. A group stands for the permissions in it that no
	// rule names.
	Permissions []string
	// Path is the path of the old rule.
	Path string
	// Answer has the requests for which they are freed, or a doubt, or both.
	condition.Answer
}

// doubt returns what to report of a gain that shows under this reading, and not under
// the rules as they are written.
func (how reading) doubt() string {
	if how == exactCase {
		return "it depends on whether deny policies set aside the case of an address; spell each address one way"
	}
	return "it depends on a permission or a group of permissions that Google does not list as one that can be denied"
}

// Gains returns what old denies and new does not. An empty result proves that
// nobody is freed, whoever is in each group. To find losses, swap the sides.
// The budget must be the one that the prover was made with.
func Gains(prover *condition.Prover, budget *proof.Budget, old, new []Rule) []Gain {
	dropped := Without(old, new)
	if len(dropped) == 0 {
		return nil
	}
	if gains := gainsUnder(asWritten, prover, budget, dropped, new); len(gains) > 0 {
		return gains
	}
	matters := whatMatters(slices.Concat(dropped, new))
	for how := asWritten + 1; how <= matters; how++ {
		if how&^matters != 0 {
			continue
		}
		gains := gainsUnder(how, prover, budget, dropped, new)
		for i := range gains {
			if gains[i].Doubt != proof.OverBudget {
				gains[i].Answer = condition.Answer{Doubt: how.doubt()}
			}
		}
		if len(gains) > 0 {
			return gains
		}
	}
	return nil
}

// Without returns the rules of old that new lacks. Only they can free anyone.
func Without(old, new []Rule) []Rule {
	seen := make(map[string]bool, len(new))
	for i := range new {
		seen[new[i].key()] = true
	}
	var dropped []Rule
	for i := range old {
		if key := old[i].key(); !seen[key] {
			seen[key] = true
			dropped = append(dropped, old[i])
		}
	}
	return dropped
}

// whatMatters returns a reading in which a flag is set only if it could change
// what these rules mean. The other readings need not be tried.
func whatMatters(rules []Rule) reading {
	var matters reading
	spellings := map[string]string{}
	for _, rule := range rules {
		for _, text := range slices.Concat(rule.Principals, rule.ExceptionPrincipals) {
			key := strings.ToLower(text)
			if earlier, seen := spellings[key]; seen && earlier != text {
				matters |= exactCase
			}
			spellings[key] = text
		}
		for _, text := range slices.Concat(rule.Permissions, rule.ExceptionPermissions) {
			matters |= parsePermission(text).voidUnder()
		}
	}
	return matters
}

func gainsUnder(how reading, prover *condition.Prover, budget *proof.Budget, dropped, new []Rule) []Gain {
	before, after := newRuleSet(prover, dropped, how), newRuleSet(prover, new, how)
	named := namedByHost(before, after)
	var gains []Gain
	for _, rule := range before.rules {
		s := search{prover: prover, budget: budget, old: rule, new: after, fresh: map[*readRule][]principalID{}}
		budget.Begin()
		for _, class := range s.classes(named) {
			gains = append(gains, s.gains(class)...)
		}
		if s.gaveUp {
			gains = append(gains, Gain{Path: rule.Path, Answer: condition.Answer{Doubt: proof.OverBudget}})
		}
	}
	return gains
}

// namedByHost returns every permission and group that the rules name, sorted.
func namedByHost(sets ...*ruleSet) map[string][]permission {
	all := map[permission]bool{}
	for _, set := range sets {
		for p := range set.byPermission {
			all[p] = true
		}
		for _, rule := range set.rules {
			maps.Copy(all, rule.exempt)
		}
	}
	byHost := map[string][]permission{}
	for p := range all {
		byHost[p.host] = append(byHost[p.host], p)
	}
	for _, named := range byHost {
		slices.SortFunc(named, func(a, b permission) int {
			return cmp.Or(strings.Compare(a.resource, b.resource), strings.Compare(a.verb, b.verb))
		})
	}
	return byHost
}
