package gcpcanon

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

const notesTitle = "Not judged"

// title returns the heading of a section. It never holds users' text.
func (r Report) title(t tier, hasGraverGains bool) string {
	switch {
	case t == routineTier && hasGraverGains:
		return "Other gains"
	case t == outsideTier && r.purpose == PurposeProof:
		return "Gains outside the usual domain"
	}
	return tierTitles[t]
}

var tierTitles = [tierCount]string{
	brokenTier:     "Broken guardrails",
	mayBreakTier:   "Guardrails that may be broken",
	publicTier:     "Gains for the public",
	outsideTier:    "Gains for outsiders",
	escalatingTier: "Gains that can lead to more",
	doubtTier:      "Doubts",
	acceptedTier:   "Accepted",
	routineTier:    "Gains",
	lossTier:       "Losses",
	warningTier:    "Warnings",
}

// headline gives the verdict. shown returns the name of a guardrail as the format needs it.
func (r Report) headline(shown func(string) string) string {
	switch {
	case r.purpose != PurposeProof && r.Passes():
		return "Passed: " + r.passingWords() + "."
	case r.purpose != PurposeProof:
		return "Failed: " + r.failingWords(shown) + "."
	case r.IsSafe():
		return "Safe: nobody gains access."
	case len(r.access.gains) > 0:
		return "Not safe: someone gains access."
	default:
		return "Not safe: it is not proved that nobody gains access."
	}
}

// rulings returns those of the gains and the doubts.
func (a Access) rulings() []*Ruling {
	var rulings []*Ruling
	for i := range a.gains {
		rulings = append(rulings, a.gains[i].Ruling)
	}
	for i := range a.doubts {
		rulings = append(rulings, a.doubts[i].Ruling)
	}
	return slices.DeleteFunc(rulings, func(r *Ruling) bool { return r == nil })
}

func (r Report) passingWords() string {
	accepted := slices.DeleteFunc(r.access.rulings(), func(r *Ruling) bool { return r.Accepted == "" })
	switch {
	case len(accepted) > 0:
		return "no guardrail is broken, apart from " + count(len(accepted), "accepted finding")
	case r.purpose == PurposeGate && r.IsSafe():
		return "nobody gains access"
	}
	return "no guardrail is broken"
}

func (r Report) failingWords(shown func(string) string) string {
	var broken, mayBe []string
	isListed := map[string]bool{}
	list := func(to *[]string, names []string) {
		for _, name := range names {
			if !isListed[name] {
				isListed[name] = true
				*to = append(*to, name)
			}
		}
	}
	failing := slices.DeleteFunc(r.access.rulings(), func(r *Ruling) bool { return !r.Fails() })
	for _, ruling := range failing {
		list(&broken, ruling.Breaks)
	}
	for _, ruling := range failing {
		list(&mayBe, ruling.MayBreak)
	}
	if len(isListed) == 0 {
		return "it is not proved that no guardrail is broken"
	}
	return "it " + breachWords(broken, mayBe, shown)
}

// breachWords says which guardrails something breaks, and which it may.
func breachWords(broken, mayBe []string, shown func(string) string) string {
	const mostNamed = 5
	var parts []string
	add := func(verb string, names []string) {
		var named []string
		for _, name := range names[:min(len(names), mostNamed)] {
			named = append(named, shown(name))
		}
		if len(named) > 0 {
			parts = append(parts, verb+usertext.List(named)+andMore(len(names)-mostNamed))
		}
	}
	add("breaks ", broken)
	add("may break ", mayBe)
	return strings.Join(parts, ", and ")
}

var openWords = map[OpenQuestion]string{
	OpenWho:         "who gains",
	OpenMembers:     "who is in a group or a set",
	OpenRole:        "what is gained",
	OpenPermissions: "what a role contains, for which a catalogue of roles is needed",
	OpenResource:    "which resources it reaches",
	OpenAccounts:    "what the service accounts hold that it gives a way into",
}

// words says which guardrails a finding matches, or returns "" if it matches none.
func (r *Ruling) words() string {
	const mostNamed = 10
	if r == nil || !r.matches() {
		return ""
	}
	words := "It " + breachWords(r.Breaks, r.MayBreak, usertext.Quote)
	if len(r.Members) > 0 {
		words += ", since it takes in " + plainList(r.Members[:min(len(r.Members), mostNamed)]) + andMore(len(r.Members)-mostNamed)
	}
	switch {
	case r.Accepted != "" && r.Until != "":
		return words + ". Accepted until " + r.Until + ": " + r.Accepted
	case r.Accepted != "":
		return words + ". Accepted: " + r.Accepted
	case len(r.Open) == 0:
		return words + "."
	}
	var open []string
	for _, question := range r.Open {
		open = append(open, openWords[question])
	}
	return words + ". Not known: " + strings.Join(open, "; ") + "."
}
