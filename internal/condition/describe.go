package condition

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// An Example is a request that meets a formula, or a group of such requests.
type Example struct {
	// Request holds the attributes that matter, as [Format] writes them. Any
	// other attribute is missing, or makes no difference.
	Request map[string]string
	// Extent lists the values of each attribute that can have several. Every
	// combination of them meets the formula.
	Extent map[string][]string
	// When puts it in words, as " when …". It is empty if any request will do.
	When string
}

// A choice is one value of an attribute, with the words for it.
type choice struct {
	text, words string
	missing     bool
}

// A group holds, by attribute, choices of which every combination meets a goal.
type group map[string][]choice

// describe groups the requests and puts them in words.
func describe(instances []instance) []Example {
	var groups []group
	attributes := map[string]bool{}
	for _, found := range instances {
		g := group{}
		for attribute, value := range found.request.Values {
			attributes[attribute] = true
			g[attribute] = []choice{{Format(attribute, value), inWords(value) + likeValues(value, found.claims[attribute]), value.sort == noSort}}
		}
		groups = append(groups, g)
	}
	for _, attribute := range slices.Sorted(maps.Keys(attributes)) {
		groups = mergeAlong(attribute, groups)
	}
	examples := make([]Example, len(groups))
	for i, g := range groups {
		examples[i] = g.example()
	}
	return examples
}

// mergeAlong joins the groups that differ in nothing but the value of the attribute.
func mergeAlong(attribute string, groups []group) []group {
	var merged []group
	for _, g := range groups {
		i := slices.IndexFunc(merged, func(other group) bool { return g.differsOnlyIn(attribute, other) })
		if i < 0 {
			merged = append(merged, g)
		} else {
			merged[i][attribute] = withoutRepeats(append(merged[i][attribute], g[attribute]...))
		}
	}
	return merged
}

func (g group) differsOnlyIn(attribute string, other group) bool {
	// An extent has no way to list a missing value.
	hasValue := func(g group) bool { return g[attribute] != nil && !g[attribute][0].missing }
	if len(g) != len(other) || !hasValue(g) || !hasValue(other) {
		return false
	}
	for name, choices := range g {
		if name != attribute && !slices.Equal(choices, other[name]) {
			return false
		}
	}
	return true
}

func (g group) example() Example {
	example := Example{Request: map[string]string{}}
	conjunction := " when "
	for _, attribute := range slices.Sorted(maps.Keys(g)) {
		var texts, words []string
		for _, c := range g[attribute] {
			texts = append(texts, c.text)
			words = append(words, c.words)
		}
		example.When += conjunction + proof.Plain(attribute) + " is " + strings.Join(words, " or ")
		conjunction = " and "
		if !g[attribute][0].missing {
			example.Request[attribute] = texts[0]
		}
		if texts := withoutRepeats(texts); len(texts) > 1 {
			if example.Extent == nil {
				example.Extent = map[string][]string{}
			}
			example.Extent[attribute] = texts
		}
	}
	return example
}

func inWords(value Value) string {
	if value.sort == textSort {
		return doc.Quote(value.scalar.text)
	}
	const longest = 2000 // It is enough for the ten roles that hasOnly may list.
	text := value.String()
	if short := fmt.Sprintf("%.*s", longest, text); short != text {
		return short + "…"
	}
	return text
}

// mostLimits bounds the limits that are put in words for one value.
const mostLimits = 16

// likeValues says which other values would do as well as the one that was chosen,
// so that a reviewer can tell a day's extension from a decade's. It returns "" if
// there are none, or if it would take too long to say.
func likeValues(value Value, claims []*claim) string {
	if value.sort != textSort && value.sort != intSort && value.sort != timeSort || len(claims) > 4*mostLimits {
		return ""
	}
	claims = slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return c.test.relation == present })
	for _, c := range claims {
		if c.test.variable.part == wholePart && c.test.relation == oneOf && c.affirms() {
			return ""
		}
	}
	claims = withoutImplied(claims)
	if len(claims) == 0 || len(claims) > mostLimits {
		return ""
	}
	// The limits on one variable stand together, with lower bounds first.
	slices.SortStableFunc(claims, func(a, b *claim) int {
		return 2*(a.variable-b.variable) + a.placeInWords() - b.placeInWords()
	})
	var limits []string
	for i, c := range claims {
		limit := c.limit()
		if value.sort == timeSort {
			limit = strings.Replace(limit, value.String(), "then", 1)
		}
		if i == 0 || c.variable != claims[i-1].variable {
			limit = c.test.variable.partInWords() + limit
		}
		limits = append(limits, limit)
	}
	return " (or any " + strings.Join(limits, " and ") + ")"
}

// affirms reports whether the claim, for a value that is present, says that its
// test is true.
func (c *claim) affirms() bool { return (c.outcome == mayBeTrue) != c.negated }

func (c *claim) placeInWords() int {
	isOrdering := c.test.relation == below || c.test.relation == atMost
	if isOrdering == c.affirms() {
		return 1
	}
	return 0
}

// withoutImplied drops each claim that follows from another one.
func withoutImplied(claims []*claim) []*claim {
	for i := len(claims) - 1; i >= 0; i-- {
		implies := func(other *claim) bool {
			if other == claims[i] || other.variable != claims[i].variable {
				return false
			}
			_, allowsMore := other.presentValues.Overlap(claims[i].values)
			return !allowsMore
		}
		if slices.ContainsFunc(claims, implies) {
			claims = slices.Delete(claims, i, i+1)
		}
	}
	return claims
}

func (v variable) partInWords() string {
	switch {
	case v.part == clockPart:
		return fmt.Sprintf("time with %s(%q) ", v.clock.getter, v.clock.zone)
	case v.part == extractedPart:
		return "value with extract(" + doc.Quote(v.template.prefix+"{…}"+v.template.suffix) + ") "
	case v.sort == timeSort:
		return "time "
	default:
		return "value "
	}
}

// limitWords holds the words for a test that is true, and for one that is false.
var (
	limitWords = map[relation][2]string{
		oneOf: {"equal to", "other than"}, below: {"below", "at least"}, atMost: {"at most", "above"},
		startsWith: {"starting with", "not starting with"}, endsWith: {"ending with", "not ending with"},
	}
	timeLimitWords = map[relation][2]string{oneOf: limitWords[oneOf], below: {"before", "from"}, atMost: {"up to", "after"}}
)

func (c *claim) limit() string {
	sort := c.test.variable.valueSort()
	words := limitWords[c.test.relation]
	if sort == timeSort {
		words = timeLimitWords[c.test.relation]
	}
	var constants []string
	for _, constant := range c.test.constants[:min(len(c.test.constants), mostLimits)] {
		constants = append(constants, inWords(Value{sort: sort, scalar: constant}))
	}
	if len(c.test.constants) > mostLimits {
		constants = append(constants, "…")
	}
	if c.affirms() {
		return words[0] + " " + strings.Join(constants, ", ")
	}
	return words[1] + " " + strings.Join(constants, ", ")
}
