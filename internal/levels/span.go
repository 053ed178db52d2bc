package levels

import (
	"cmp"
	"math/bits"
	"slices"
)

// A point is one value of an attribute of a request. Addresses, versions and the
// numbers that stand for names are all points, so one kind of set serves them all.
type point [3]uint64

func (p point) compare(other point) int {
	switch {
	case p[0] != other[0]:
		return cmp.Compare(p[0], other[0])
	case p[1] != other[1]:
		return cmp.Compare(p[1], other[1])
	}
	return cmp.Compare(p[2], other[2])
}

// plus returns the point that lies 2^exponent further on.
func (p point) plus(exponent int) point {
	var step point
	step[2-exponent/64] = 1 << (exponent % 64)
	var carry uint64
	for i := 2; i >= 0; i-- {
		p[i], carry = bits.Add64(p[i], step[i], carry)
	}
	return p
}

// Spans is a set of points. It holds, in ascending order, the first point of each
// run and the point after its last. Runs never touch, so a set has one spelling.
type Spans []point

// only returns the set of one point.
func only(p point) Spans { return Spans{p, p.plus(0)} }

func (s Spans) and(other Spans) Spans { return s.merge(other, func(a, b bool) bool { return a && b }) }
func (s Spans) or(other Spans) Spans  { return s.merge(other, func(a, b bool) bool { return a || b }) }

// AndNot returns the points of s that other lacks.
func (s Spans) AndNot(other Spans) Spans {
	return s.merge(other, func(a, b bool) bool { return a && !b })
}

// merge returns the points for which keep is true, given which sets hold them.
func (s Spans) merge(other Spans, keep func(inS, inOther bool) bool) Spans {
	merged := make(Spans, 0, max(len(s), len(other)))
	for i, j := 0, 0; i < len(s) || j < len(other); {
		var order int
		switch {
		case i == len(s):
			order = 1
		case j == len(other):
			order = -1
		default:
			order = s[i].compare(other[j])
		}
		var from point
		if order <= 0 {
			from = s[i]
			i++
		}
		if order >= 0 {
			from = other[j]
			j++
		}
		// From here on, a set holds the points if an odd number of its bounds has been passed.
		if isOpen := len(merged)%2 == 1; keep(i%2 == 1, j%2 == 1) != isOpen {
			merged = append(merged, from)
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return slices.Clip(merged)
}

// Overlap reports whether some of s is inside other, and whether some is not.
func (s Spans) Overlap(other Spans) (inside, outside bool) {
	for run := range slices.Chunk(s, 2) {
		passed := other.boundsUpTo(run[0])
		startsInside := passed%2 == 1
		isCrossed := passed < len(other) && other[passed].compare(run[1]) < 0
		inside = inside || startsInside || isCrossed
		outside = outside || !startsInside || isCrossed
		if inside && outside {
			break
		}
	}
	return inside, outside
}

// boundsUpTo counts the bounds that are at or before a point.
func (s Spans) boundsUpTo(p point) int {
	before, isBound := slices.BinarySearchFunc(s, p, point.compare)
	if isBound {
		return before + 1
	}
	return before
}

// has reports whether the set holds a point.
func (s Spans) has(p point) bool { return s.boundsUpTo(p)%2 == 1 }

// fold joins one or more sets. It works by halves, because joining many small sets
// to a growing one in turn would take quadratic time.
func fold(sets []Spans, join func(a, b Spans) Spans) Spans {
	if len(sets) == 1 {
		return sets[0]
	}
	half := len(sets) / 2
	return join(fold(sets[:half], join), fold(sets[half:], join))
}

// Unite returns the points that are in any of the sets.
func Unite(sets []Spans) Spans {
	runs := make([]Spans, 0, len(sets))
	for _, set := range sets {
		runs = slices.AppendSeq(runs, slices.Chunk(set, 2))
	}
	slices.SortFunc(runs, func(a, b Spans) int { return a[0].compare(b[0]) })
	united := slices.Grow(Spans(nil), 2*len(runs))
	for _, run := range runs {
		switch end := len(united) - 1; {
		case end < 0 || united[end].compare(run[0]) < 0:
			united = append(united, run...)
		case united[end].compare(run[1]) < 0:
			united[end] = run[1]
		}
	}
	return slices.Clip(united)
}
