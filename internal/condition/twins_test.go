package condition

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/testutil/celtest"
)

// Each test in this file holds a shortcut to a slow and obvious way of getting the
// same answer.

// answersOf returns, sorted, the different ways in which values answer the tests.
func answersOf(tests []*test, values []scalar) []string {
	var answers []string
	for _, x := range values {
		var answer []byte
		for _, t := range tests {
			answer = append(answer, '0'+byte(t.on(x)))
		}
		answers = append(answers, string(answer))
	}
	slices.Sort(answers)
	return slices.Compact(answers)
}

func numbers(from, to int64) []scalar {
	var list []scalar
	for i := range to - from + 1 {
		list = append(list, scalar{number: from + i})
	}
	return list
}

func nanosecondsFrom(t time.Time, count int) []scalar {
	var list []scalar
	for i := range count {
		list = append(list, timeScalar(t.Add(time.Duration(i))))
	}
	return list
}

func TestADomainAnswersInEveryWayThatAValueCan(t *testing.T) {
	ordering, matching := []relation{oneOf, below, atMost, present}, []relation{oneOf, startsWith, endsWith, present}
	lacking := []scalar{missing}
	// The constants hold every character that a made-up text might.
	texts := textScalars(append(celtest.Words("ax", 2), "aaa", "axa", "example", "other", "xzq0~", "x\U00010000"))
	var everyText []scalar
	for _, head := range append(texts, textScalars([]string{"?"})...) {
		everyText = append(everyText, head)
		for _, tail := range texts {
			everyText = append(everyText, scalar{text: head.text + tail.text}, scalar{text: head.text + "?" + tail.text})
		}
	}
	last := allTime.until.Add(-6)
	for name, c := range map[string]struct {
		variable          variable
		relations         []relation
		constants, values []scalar
	}{
		"text":      {variable{attribute: Host, sort: textSort}, matching, texts, slices.Concat(everyText, lacking)},
		"api text":  {variable{attribute: "api.a", sort: textSort}, matching, texts, slices.Concat(everyText, lacking)},
		"extracted": {variable{attribute: ResourceName, sort: textSort, part: extractedPart}, matching, texts, everyText},
		"entry":     {variable{attribute: Tags, sort: mapSort, part: entryPart}, matching, texts, slices.Concat(everyText, lacking)},
		"port": {variable{attribute: DestinationPort, sort: intSort}, ordering,
			slices.Concat(numbers(-2, 2), numbers(442, 444), numbers(65534, 65537)), slices.Concat(numbers(0, 4), numbers(440, 446), numbers(65532, 65535), lacking)},
		"integer": {variable{attribute: "api.n", sort: intSort}, ordering,
			slices.Concat(numbers(math.MinInt64, math.MinInt64+1), numbers(-1, 3), numbers(math.MaxInt64-1, math.MaxInt64)),
			slices.Concat(numbers(math.MinInt64, math.MinInt64+3), numbers(-3, 5), numbers(math.MaxInt64-3, math.MaxInt64), lacking)},
		"date": {variable{attribute: Time, sort: timeSort, part: clockPart, clock: clock{getter: "getDate"}}, ordering, numbers(-1, 33), numbers(1, 31)},
		"time": {variable{attribute: Time, sort: timeSort}, ordering,
			slices.Concat(nanosecondsFrom(allTime.from, 3), nanosecondsFrom(usualTime.Add(-2), 5), nanosecondsFrom(last.Add(3), 3)),
			slices.Concat(nanosecondsFrom(allTime.from, 5), nanosecondsFrom(usualTime.Add(-4), 9), nanosecondsFrom(last, 6), lacking)},
		"truth": {variable{attribute: ForwardingRule, sort: boolSort}, []relation{oneOf, present}, []scalar{yes}, []scalar{{}, yes, missing}},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			tests := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *test {
				return newTest(c.variable, rapid.SampledFrom(c.relations).Draw(t, "relation"), rapid.SampledFrom(c.constants).Draw(t, "constant")).test
			}), 1, 8).Draw(t, "tests")
			testutil.Equal(t, answersOf(tests, domainOf(c.variable, tests, new(proof.Budget))), answersOf(tests, c.values))
		}))
	}
}

// A condition can name each text that would serve as an example. The domain must
// still hold one that it does not name.
func TestADomainOutlastsEveryConstant(t *testing.T) {
	v := variable{attribute: ResourceName, sort: textSort}
	tests := []*test{newTest(v, startsWith, scalar{text: "a"}).test, newTest(v, endsWith, scalar{text: "b"}).test}
	for range 8 {
		domain := domainOf(v, tests, new(proof.Budget))
		tests = append(tests, newTest(v, oneOf, domain...).test)
		unnamed := textScalars([]string{"?", "a?", "?b", "a?b"})
		got := answersOf(tests, domainOf(v, tests, new(proof.Budget)))
		for _, want := range answersOf(tests, unnamed) {
			if !slices.Contains(got, want) {
				t.Fatalf("no value of the domain answers %s", want)
			}
		}
	}
}

func (g *goal) isMetBy(choice []int) bool {
	if g.claim != nil {
		one := make(proof.Set, len(g.claim.values))
		one.Add(choice[g.claim.variable])
		inside, _ := one.Overlap(g.claim.values)
		return inside
	}
	decides := func(part *goal) bool { return part.isMetBy(choice) != g.all }
	return slices.ContainsFunc(g.parts, decides) != g.all
}

func (s *search) tryEveryChoice(g *goal, choice []int) bool {
	if len(choice) == len(s.domains) {
		return g.isMetBy(choice)
	}
	for i := range s.domains[len(choice)] {
		if s.tryEveryChoice(g, append(choice, i)) {
			return true
		}
	}
	return false
}

func TestTheSearchAgreesWithTryingEveryChoice(t *testing.T) {
	eachFamily(t, withOpaque, func(t *rapid.T, family celtest.Family, _ *celtest.Oracle) {
		p := newProver()
		f := p.All(p.True(family.Conditions(1).Draw(t, "new")), p.Not(p.True(family.Conditions(2).Draw(t, "old"))))
		s := newSearch(p.budget, Request{}, f)
		g := joinGoals(true, s.goalOf(f, false), s.axioms)
		s.reset(false)
		testutil.Equal(t, s.solve(g, func() bool { return true }), s.tryEveryChoice(g, nil))
	})
}

func TestTheCalendarAgreesWithTryingEveryHalfHour(t *testing.T) {
	readings := map[string][]int64{
		"getFullYear": {2031, 2032}, "getMonth": {1, 2}, "getDayOfYear": {58, 59, 60}, "getDate": {1, 28, 29, 30},
		"getDayOfWeek": {0, 3, 6}, "getHours": {0, 5, 23}, "getMinutes": {30},
	}
	names := []string{"getFullYear", "getMonth", "getDayOfYear", "getDate", "getDayOfWeek", "getHours", "getMinutes"}
	claims := rapid.Custom(func(t *rapid.T) *claim {
		name := rapid.SampledFrom(names).Draw(t, "getter")
		offset := rapid.SampledFrom([]time.Duration{0, time.Hour, -330 * time.Minute}).Draw(t, "offset")
		v := variable{attribute: Time, sort: timeSort, part: clockPart, clock: clock{name, zone{offset: offset}}}
		constant := scalar{number: rapid.SampledFrom(readings[name]).Draw(t, "constant")}
		relation := rapid.SampledFrom([]relation{oneOf, below}).Draw(t, "relation")
		if name == "getMinutes" {
			relation = below // So no claim changes within a half hour.
		}
		return &claim{test: newTest(v, relation, constant).test, outcome: outcomeOf(rapid.IntRange(0, 2).Draw(t, "truth") < 2)}
	})
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfN(claims, 1, 4).Draw(t, "claims")
		from := time.Date(2031, 12, 25, 0, 0, 0, 0, time.UTC)
		within := span{from, from.Add(time.Duration(rapid.SampledFrom([]int{80, 10, 3}).Draw(t, "days")) * day)}
		never := true
		for at := within.from; never && within.holds(at); at = at.Add(30 * time.Minute) {
			never = !fits(some, Instant(at))
		}
		s := search{budget: new(proof.Budget)}
		testutil.Equal(t, s.neverHolds(some, within), never)
	})
}

func TestTheRangeOfAGetterIsWhatItReads(t *testing.T) {
	for name, g := range getters {
		c, isWeekly := clock{getter: name}, true
		least, most := int64(math.MaxInt64), int64(math.MinInt64)
		at := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
		for range 1000 {
			reading := c.read(at)
			least, most = min(least, reading), max(most, reading)
			isWeekly = isWeekly && c.read(at.Add(week)) == reading
			at = c.nextTick(at)
			if c.read(at.Add(-1)) != reading {
				t.Fatalf("%s changes before its tick at %s", name, at)
			}
		}
		if name == yearGetter {
			least, most = c.read(allTime.from.Add(-day)), c.read(allTime.until.Add(day))
		}
		testutil.Equal(t, fmt.Sprint(name, least, most, isWeekly), fmt.Sprint(name, g.least, g.most, g.weekly))
	}
}

func TestSetsOfOutcomesAgreeWithSingleOnes(t *testing.T) {
	singles := []outcomes{mayBeTrue, mayBeFalse, mayFail}
	for a := mayBeTrue; a <= anyOutcome; a++ {
		for b := mayBeTrue; b <= anyOutcome; b++ {
			var want outcomes
			for _, x := range singles {
				for _, y := range singles {
					switch {
					case a&x == 0 || b&y == 0:
					case x == mayBeFalse || y == mayBeFalse:
						want |= mayBeFalse
					case x == mayFail || y == mayFail:
						want |= mayFail
					default:
						want |= mayBeTrue
					}
				}
			}
			testutil.Equal(t, a.and(b), want)
		}
	}
}

func TestAFreshCharacterIsInNoConstantOfAnyTest(t *testing.T) {
	var tests []*test
	for i, relation := range []relation{oneOf, startsWith, endsWith} {
		tests = append(tests, newTest(variable{}, relation, scalar{text: "a" + "xzq"[i:i+1]}).test)
	}
	texts := otherTexts(variable{sort: textSort, part: extractedPart}, tests, new(proof.Budget))
	testutil.Equal(t, texts[len(texts)-1].text, "az0aq")
}
