package condition

import (
	"math"
	"slices"
	"time"

	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// domainOf returns values that stand for all that a variable can be: whatever
// a real value answers to these tests, one of them answers the same. The most
// readable come first. It returns nil if that is past the budget.
func domainOf(v variable, tests []*test, budget *proof.Budget) []value {
	var constants, domain []value
	for _, t := range tests {
		if t.affix == "" {
			constants = append(constants, t.constants...)
		}
	}
	domain = slices.Clone(constants)
	switch v.sort {
	case textSort:
		domain = append(domain, affixed(tests, budget)...)
	case intSort:
		for _, c := range constants {
			domain = append(domain, value{number: min(c.number, math.MaxInt64-1) + 1}, value{number: max(c.number, math.MinInt64+1) - 1})
		}
		if v.attribute == "destination.port" {
			domain = slices.DeleteFunc(append(domain, value{number: 1}), func(x value) bool { return x.number < 0 || x.number > math.MaxUint16 })
		}
	case timeSort:
		for _, step := range []time.Duration{time.Second, -time.Second, time.Nanosecond, -time.Nanosecond} {
			for _, c := range constants {
				if near := time.Unix(c.number, int64(c.nanos)).Add(step); isInRange(near) {
					domain = append(domain, instantValue(near))
				}
			}
		}
	case tagSort:
		domain = append([]value{{}, {number: 1, text: freshText(tests)}}, domain...)
	case levelSort, truthSort:
		domain = []value{{}, {number: 1}}
	}
	// Entries are never missing on their own; their whole attribute is.
	if v.sort != levelSort && v.sort != tagSort {
		domain = append(domain, value{missing: true})
	}
	seen := map[value]bool{}
	domain = slices.DeleteFunc(domain, func(x value) bool {
		repeated := seen[x]
		seen[x] = true
		return repeated
	})
	if !budget.Spend(len(domain) * len(tests)) {
		return nil
	}
	return domain
}

// affixed returns a text for each pair of a prefix and a suffix. Any text that
// is no constant answers as the one made of its longest prefix and suffix does.
func affixed(tests []*test, budget *proof.Budget) []value {
	affixes, longest := map[string][]string{"startsWith": {""}, "endsWith": {""}}, 0
	for _, t := range tests {
		if t.affix != "" {
			affixes[t.affix], longest = append(affixes[t.affix], t.constants[0].text), max(longest, len(t.constants[0].text))
		}
	}
	prefixes := slices.Compact(slices.Sorted(slices.Values(affixes["startsWith"])))
	suffixes := slices.Compact(slices.Sorted(slices.Values(affixes["endsWith"])))
	if !budget.Spend(len(prefixes) * len(suffixes) * (1 + longest/8)) {
		return nil
	}
	var texts []value
	middle := freshText(tests)
	for _, prefix := range prefixes {
		for _, suffix := range suffixes {
			texts = append(texts, value{text: prefix + middle + suffix})
		}
	}
	return texts
}

// freshText returns a character that no constant holds.
func freshText(tests []*test) string {
	used := map[rune]bool{}
	for _, t := range tests {
		for _, c := range t.constants {
			for _, r := range c.text {
				used[r] = true
			}
		}
	}
	for _, r := range "xzq0~" {
		if !used[r] {
			return string(r)
		}
	}
	// Conditions are too short to use up the planes beyond the first.
	r := rune(0x10000)
	for used[r] {
		r++
	}
	return string(r)
}
