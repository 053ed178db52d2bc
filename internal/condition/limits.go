package condition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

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
	// The limits on the whole value come first, and lower bounds before upper ones.
	slices.SortStableFunc(claims, func(a, b *claim) int {
		return cmp.Or(cmp.Compare(a.test.variable.part, b.test.variable.part), a.variable-b.variable, a.placeInWords()-b.placeInWords())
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
	noun := "value"
	if value.sort == timeSort {
		noun = "time"
	}
	return " (or any " + noun + " " + strings.Join(limits, " and ") + ")"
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
	switch v.part {
	case clockPart:
		return fmt.Sprintf("with %s(%q) ", v.clock.getter, v.clock.zone)
	case extractedPart:
		return "with extract(" + doc.Quote(v.template.prefix+"{…}"+v.template.suffix) + ") "
	default:
		return ""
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
