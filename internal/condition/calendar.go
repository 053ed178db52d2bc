package condition

import (
	"slices"
	"time"
)

// A span is the time from one instant up to another, which it does not include.
type span struct{ from, until time.Time }

func (s span) holds(t time.Time) bool { return !t.Before(s.from) && t.Before(s.until) }

// first returns the beginning of the span, of at most the given length.
func (s span) first(length time.Duration) span {
	if end := s.from.Add(length); end.Before(s.until) {
		s.until = end
	}
	return s
}

// calendarCycle is long enough for every kind of year to occur in it. The
// longest wait for a leap year that begins on a given weekday is 40 years.
const calendarCycle = 42 * 366 * day

// tickCost is the price of reading one clock once, in steps of the budget.
const tickCost = 5

// splitTimeClaims separates the claims that hold in a few spans, which are those
// about the instant or the year, from the claims that hold again and again.
func splitTimeClaims(claims []*claim) (bounds, recurring []*claim) {
	for _, c := range claims {
		if v := c.test.variable; v.part == wholePart || v.clock.getter == yearGetter {
			bounds = append(bounds, c)
		} else {
			recurring = append(recurring, c)
		}
	}
	return bounds, recurring
}

// spans returns the parts of within in which all the bounds hold, in order.
func (s *search) spans(bounds []*claim, within span) []span {
	edges := []time.Time{within.from, within.until}
	for _, c := range bounds {
		v := c.test.variable
		for _, constant := range c.test.constants {
			if v.part == wholePart {
				edges = append(edges, constant.time(), constant.time().Add(time.Nanosecond))
				continue
			}
			year := int(min(max(constant.number, 0), getters[yearGetter].most))
			edges = append(edges, v.clock.zone.newYear(year), v.clock.zone.newYear(year+1))
		}
	}
	if !s.budget.Spend(len(edges) * len(bounds) * tickCost) {
		return nil
	}
	slices.SortFunc(edges, time.Time.Compare)
	edges = slices.CompactFunc(edges, time.Time.Equal)
	var spans []span
	for i, edge := range edges {
		if !within.holds(edge) || !fits(bounds, Instant(edge)) {
			continue
		}
		if last := len(spans) - 1; last >= 0 && spans[last].until.Equal(edge) {
			spans[last].until = edges[i+1]
		} else {
			spans = append(spans, span{edge, edges[i+1]})
		}
	}
	return spans
}

// scan returns the first instant of the span at which all the recurring claims
// hold. It skips ahead for as long as some claim must stay false.
func (s *search) scan(recurring []*claim, within span) (time.Time, bool) {
	t := within.from
	for within.holds(t) && s.budget.Spend(tickCost*len(recurring)) {
		next := t
		for _, c := range recurring {
			clock := c.test.variable.clock
			if c.holds(scalar{number: clock.read(t)}) {
				continue
			}
			if tick := clock.nextTick(t); tick.After(next) {
				next = tick
			}
		}
		if next.Equal(t) {
			return t, true
		}
		t = next
	}
	return time.Time{}, false
}

func isWeekly(c *claim) bool { return getters[c.test.variable.clock.getter].weekly }

// neverHolds reports whether no instant of the span meets the claims, all of
// whose zones are fixed offsets.
func (s *search) neverHolds(claims []*claim, within span) bool {
	bounds, recurring := splitTimeClaims(claims)
	weekly := slices.DeleteFunc(slices.Clone(recurring), func(c *claim) bool { return !isWeekly(c) })
	for _, span := range s.spans(bounds, within) {
		// Most contradictions show within a week, which is far less to scan.
		if _, found := s.scan(weekly, span.first(week)); !found {
			continue
		}
		if _, found := s.scan(recurring, span.first(calendarCycle)); found {
			return false
		}
	}
	return true
}

// isNoTime reports whether it is certain that no instant meets the claims about
// request.time. Of a named zone it assumes only that it is less than a day from
// UTC, so that a proof holds whatever a government does with its clocks, and
// whichever version of the zone's rules a machine has.
func (s *search) isNoTime(claims []*claim) bool {
	if !slices.ContainsFunc(claims, func(c *claim) bool { return c.test.variable.part == clockPart }) {
		return false
	}
	var fixed []*claim
	var names []string
	onWallClock := map[string][]*claim{}
	for _, c := range claims {
		name := c.test.variable.clock.zone.name
		if name == "" {
			fixed = append(fixed, c)
			continue
		}
		if onWallClock[name] == nil {
			names = append(names, name)
		}
		moved, test := *c, *c.test
		test.variable.clock.zone = zone{}
		moved.test = &test
		onWallClock[name] = append(onWallClock[name], &moved)
	}
	if s.neverHolds(fixed, allTime) {
		return true
	}
	bounds, _ := splitTimeClaims(fixed)
	spans := s.spans(bounds, allTime)
	for _, name := range names {
		canHold := func(exact span) bool {
			return !s.neverHolds(onWallClock[name], span{exact.from.Add(-day), exact.until.Add(day)})
		}
		if !slices.ContainsFunc(spans, canHold) {
			return true
		}
	}
	return false
}

// usualTime is where the search for an example begins. It is a Monday, and is
// fixed so that an answer does not depend on the day on which it is asked for.
var usualTime = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// exampleTime returns an instant near usualTime that meets the claims.
func (s *search) exampleTime(claims []*claim) (time.Time, bool) {
	bounds, recurring := splitTimeClaims(claims)
	reach := 53 * week // It takes a year to see every offset of a zone.
	if slices.ContainsFunc(recurring, func(c *claim) bool { return !isWeekly(c) }) {
		reach = calendarCycle
	}
	for _, whole := range slices.Backward(s.spans(bounds, allTime)) {
		start := whole.nearest(usualTime)
		if t, found := s.scan(recurring, span{start, whole.until}.first(reach)); found {
			return t, true
		}
		// Look back by ever longer steps, so that what is found is still near.
		for step := day; step < 2*reach && start.After(whole.from); step *= 2 {
			earlier := span{whole.nearest(start.Add(-step).Truncate(day)), start}
			if t, found := s.scan(recurring, earlier); found {
				return t, true
			}
			start = earlier.from
		}
	}
	return time.Time{}, false
}

// nearest returns the instant of the span that is nearest to t, in whole seconds
// if the span has one.
func (s span) nearest(t time.Time) time.Time {
	if t.Before(s.from) {
		t = s.from.Add(time.Second - time.Nanosecond).Truncate(time.Second)
	} else if !t.Before(s.until) {
		t = s.until.Add(-time.Nanosecond).Truncate(time.Second)
	}
	if s.holds(t) {
		return t
	}
	return s.from
}
