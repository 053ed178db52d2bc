package condition

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// onTime spells out a condition in which T stands for request.time.
var onTime = strings.NewReplacer("T.", "request.time.", "T ", "request.time ").Replace

// The search begins on Monday, 7 January 2030.
func TestTheTimeOfAnExampleIsNearAndRound(t *testing.T) {
	for name, c := range map[string]struct{ expression, want string }{
		"any time":                       {`T > date("2020-01-01")`, "2030-01-07T00:00:00Z"},
		"from a later instant":           {`T >= date("2031-01-01")`, "2031-01-01T00:00:00Z"},
		"after a later instant":          {`T > date("2031-01-01")`, "2031-01-01T00:00:01Z"},
		"before an earlier instant":      {`T < date("2020-01-01")`, "2019-12-31T23:59:59Z"},
		"before the usual instant":       {`T < date("2030-01-07")`, "2030-01-06T23:59:59Z"},
		"up to an earlier instant":       {`T <= date("2020-01-01")`, "2020-01-01T00:00:00Z"},
		"within a later second":          {`T > date("2031-01-01") && T < timestamp("2031-01-01T00:00:01Z")`, "2031-01-01T00:00:00.000000001Z"},
		"within an earlier second":       {`T > date("2020-01-01") && T < timestamp("2020-01-01T00:00:01Z")`, "2020-01-01T00:00:00.000000001Z"},
		"the last of several spans":      {`T.getFullYear() in [2020, 2040, 2025]`, "2040-01-01T00:00:00Z"},
		"spans that touch are one":       {`T.getFullYear() in [2030, 2031]`, "2030-01-07T00:00:00Z"},
		"an earlier span":                {`T.getFullYear() in [2032, 2035] && T.getDayOfYear() == 365`, "2032-12-31T00:00:00Z"},
		"a year in an offset":            {`T.getFullYear("-02:00") == 2031`, "2031-01-01T02:00:00Z"},
		"a year in a named zone":         {`T.getFullYear("Asia/Tokyo") == 2031`, "2030-12-31T15:00:00Z"},
		"the year before the first":      {`T.getFullYear("-01:00") < 1`, "0001-01-01T00:59:59Z"},
		"the year after the last":        {`T.getFullYear("+01:00") > 9999`, "9999-12-31T23:00:00Z"},
		"years beyond all time":          {`T.getFullYear() > -9223372036854775807 && T.getFullYear() < 9223372036854775807`, "2030-01-07T00:00:00Z"},
		"several clocks":                 {`T.getDayOfWeek() == 2 && T.getHours() == 3 && T.getMinutes() == 4 && T.getSeconds() == 5 && T.getMilliseconds() == 6`, "2030-01-08T03:04:05.006Z"},
		"an hour in an offset":           {`T.getHours("+05:30") == 9`, "2030-01-07T03:30:00Z"},
		"an hour in a named zone":        {`T.getHours("Asia/Kathmandu") == 9`, "2030-01-07T03:15:00Z"},
		"the end of a year in an offset": {`T.getFullYear("-02:00") > 2031`, "2032-01-01T02:00:00Z"},
		"summer time":                    {`T.getHours() == 7 && T.getHours("Europe/Berlin") == 9`, "2030-03-31T07:00:00Z"},
		"winter time, months away":       {`T.getHours() == 8 && T.getHours("Europe/Berlin") == 9 && T > date("2030-04-01")`, "2030-10-27T08:00:00Z"},
		"a leap day":                     {`T.getMonth() == 1 && T.getDate() == 29`, "2032-02-29T00:00:00Z"},
		"the longest wait":               {`T.getDayOfYear() == 59 && T.getDate() == 29 && T.getDayOfWeek() == 0 && T > date("2088-03-01")`, "2128-02-29T00:00:00Z"},
		"the day before a deadline":      {`T < date("2020-01-01") && T.getHours() == 9`, "2019-12-30T09:00:00Z"},
		"long before a deadline":         {`T < date("2020-01-01") && T.getMonth() == 1 && T.getDate() == 29`, "2016-02-29T00:00:00Z"},
		"decades before a deadline":      {`T < date("1928-02-01") && T.getDayOfYear() == 59 && T.getDate() == 29 && T.getDayOfWeek() == 3`, "1888-02-29T00:00:00Z"},
		"not before the span":            {`T >= timestamp("2019-12-31T09:30:00Z") && T < date("2020-01-01") && T.getHours() == 9`, "2019-12-31T09:30:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			testutil.Equal(t, requestsOf(gain(`false`, onTime(c.expression))), "request.time="+c.want)
		})
	}
}

func TestWhichTimesNeverCome(t *testing.T) {
	for expression, never := range map[string]bool{
		// 1 January 2031 is a Wednesday.
		`T.getDayOfWeek() == 2 && T >= date("2031-01-01") && T < date("2031-01-07")`:                       true,
		`T.getDayOfWeek() == 2 && T >= date("2031-01-01") && T <= date("2031-01-07")`:                      false,
		`T.getDayOfWeek() == 2 && T.getHours() == 23 && T >= date("2031-01-01")`:                           false,
		`T.getDayOfWeek() == 2 && T in [date("2031-01-01"), date("2031-01-08")]`:                           true,
		`T.getDayOfWeek() == 2 && T in [date("2031-01-01"), date("2031-01-07")]`:                           false,
		`T.getDayOfYear() == 365 && T.getFullYear() in [2031, 2033]`:                                       true,
		`T.getDayOfYear() == 365 && T.getFullYear() in [2031, 2036]`:                                       false,
		`T.getDayOfYear() == 365 && T.getFullYear() in [2031, 2033, 2034, 2036]`:                           false,
		`T.getDayOfWeek() == 2 && T in [date("2031-01-01"), date("2031-01-08"), date("2031-01-14")]`:       false,
		`T.getDate() == 1 && T.getDayOfWeek() == 2 && T.getFullYear() in [2031, 2033] && T.getMonth() < 2`: false,
		`T.getFullYear() == 2031 && T.getMonth() == 11 && T > date("2031-06-01")`:                          false,
		`T.getFullYear() == 0`:     true,
		`T.getFullYear() == 10000`: true,
		// An alternative that is not needed does not count against the one that is.
		`destination.port == 1 && (T.getHours() == 1 && T.getHours("+01:00") == 1 || destination.port < 5)`: false,
		// Each named zone is judged by its own clock, and may be up to a day from UTC.
		`T.getHours("Europe/Berlin") == 1 && T.getHours("Asia/Tokyo") == 2`:                                  false,
		`T.getHours("Europe/Berlin") == 1 && T.getMonth("Asia/Tokyo") == 1 && T.getDate("Asia/Tokyo") == 30`: true,
		`T.getMonth("Europe/Berlin") == 1 && T.getDate("Asia/Tokyo") == 30`:                                  false,
		`T.getMonth("Asia/Tokyo") == 1 && T.getHours("Asia/Tokyo") == 1 && T.getDate("Asia/Tokyo") == 30`:    true,
		`T.getFullYear("America/Adak") == 2031 && T <= date("2030-12-31")`:                                   false,
		`T.getFullYear("America/Adak") == 2031 && T < date("2030-12-31")`:                                    true,
		`T.getFullYear("Asia/Tokyo") == 2030 && T >= date("2031-01-02") - duration("1ns")`:                   false,
		`T.getFullYear("Asia/Tokyo") == 2030 && T >= date("2031-01-02")`:                                     true,
		`T.getMonth("Asia/Tokyo") == 5 && T in [date("2031-01-15"), date("2031-06-15")]`:                     false,
		`T.getMonth("Asia/Tokyo") == 0 && T in [date("2031-01-15"), date("2031-06-15")]`:                     false,
	} {
		if p := newProver(); p.Never(p.True(onTime(expression))) != never {
			t.Errorf("%s: want never to be %t", expression, never)
		}
	}
}

// Each condition is made from what the clocks show at one instant, so it can be met.
func TestAConditionThatHoldsAtSomeInstantHasAnExample(t *testing.T) {
	zones := []*time.Location{time.UTC, time.FixedZone("-09:30", -570*60), time.FixedZone("+13:45", 825*60)}
	for _, name := range []string{"Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		zones = append(zones, testutil.Must(time.LoadLocation(name)))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		// Near a new year, zones disagree on every reading.
		at := time.Date(2029+random.IntN(4), 1, 1, 0, random.IntN(48*60)-24*60, 0, 0, time.UTC)
		var tests []string
		for range 1 + random.IntN(4) {
			local := at.In(zones[random.IntN(len(zones))])
			reading := []struct {
				getter string
				value  int
			}{
				{"getFullYear", local.Year()}, {"getMonth", int(local.Month()) - 1}, {"getDayOfMonth", local.Day() - 1},
				{"getDayOfWeek", int(local.Weekday())}, {"getHours", local.Hour()}, {"getMinutes", local.Minute()},
			}[random.IntN(6)]
			tests = append(tests, fmt.Sprintf("T.%s(%q) == %d", reading.getter, local.Location(), reading.value))
		}
		stamp := func(shift time.Duration) string { return `timestamp("` + at.Add(shift).Format(time.RFC3339) + `")` }
		tests = append(tests, []string{
			"T >= " + stamp(-400*day), "T <= " + stamp(0), "T > " + stamp(-time.Minute) + " && T < " + stamp(time.Minute),
			"T != " + stamp(-3*day) + " && T != " + stamp(3*day) + " && T > " + stamp(-6*day) + " && T < " + stamp(6*day),
		}[random.IntN(4)])

		p, expression := newProver(), onTime(strings.Join(tests, " && "))
		f := p.True(expression)
		if answer := p.Find(f); len(answer.Examples) == 0 || f.on(Request{Values: map[string]Value{Time: Instant(at)}}) != verdictOf(true) {
			t.Fatalf("%s holds at %s, but the answer is %q", expression, at, answer.lines())
		}
	}
}

func TestArithmeticOnTimeHoldsForEitherSign(t *testing.T) {
	const noon = `timestamp("2031-01-01T12:00:00Z")`
	for _, a := range []int{-2, 2} {
		for _, b := range []int{-5, 5} {
			spell := strings.NewReplacer("A", fmt.Sprintf(`duration("%dh")`, a), "B", fmt.Sprintf(`duration("%dh")`, b), "N", noon).Replace
			for form, hour := range map[string]int{
				"T + A == N + B": 12 + b - a, "A + T == B + N": 12 + b - a, "T - A == N - B": 12 - b + a,
				"T == N - A - B": 12 - a - b, "T == A + (N + B)": 12 + a + b, "T - A + B == N": 12 + a - b, "T + A - B == N": 12 - a + b,
				"T - N == A": 12 + a, "T - A - (N + B) == B": 12 + a + 2*b,
			} {
				want := "request.time=" + time.Date(2031, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339)
				testutil.Equal(t, requestsOf(gain(`false`, onTime(spell(form)))), want)
			}
		}
	}
}
