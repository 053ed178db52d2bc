package proof

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// An Obstacle is the one thing that stands in the way of an answer. The zero Obstacle is none.
type Obstacle struct {
	Code gcpcanon.DoubtCode
	// Detail may be empty, if the code says it all.
	Detail string
}

// OverBudget is the obstacle that more work might have removed.
var OverBudget = Obstacle{Code: gcpcanon.DoubtTooComplex}

// Undocumented returns the obstacle of something that Google does not document.
func Undocumented(detail string) Obstacle { return Obstacle{gcpcanon.DoubtUndocumented, detail} }

// Exists reports whether there is an obstacle.
func (o Obstacle) Exists() bool { return o.Code != "" }

// Doubt returns the doubt that the obstacle leaves about some access.
func (o Obstacle) Doubt(effect gcpcanon.Effect, known gcpcanon.Delta) gcpcanon.Doubt {
	return gcpcanon.Doubt{Code: o.Code, Detail: o.Detail, Effect: effect, Delta: known}
}

// Findings holds gains, losses and doubts while they can still be changed.
type Findings struct {
	Gains, Losses []gcpcanon.Delta
	Doubts        []gcpcanon.Doubt
}

// Clone returns findings whose lists are their own, and have no room to spare.
func (f Findings) Clone() Findings {
	return Findings{Gains: slices.Clone(f.Gains), Losses: slices.Clone(f.Losses), Doubts: slices.Clone(f.Doubts)}
}

// Append adds other findings, and may take over their lists.
func (f *Findings) Append(other Findings) { *f = Join([]Findings{*f, other}) }

// Join returns the findings of many parts together. It may take over the lists of the parts.
func Join(parts []Findings) Findings {
	return Findings{
		Gains:  joinLists(parts, func(f *Findings) []gcpcanon.Delta { return f.Gains }),
		Losses: joinLists(parts, func(f *Findings) []gcpcanon.Delta { return f.Losses }),
		Doubts: joinLists(parts, func(f *Findings) []gcpcanon.Doubt { return f.Doubts }),
	}
}

// joinLists copies as little as it can, since a finding is large.
func joinLists[F any](parts []Findings, listOf func(*Findings) []F) []F {
	total := 0
	for i := range parts {
		total += len(listOf(&parts[i]))
	}
	var all []F
	for i := range parts {
		list := listOf(&parts[i])
		if len(all) == 0 && len(list) > 0 {
			all = slices.Grow(list, total-len(list))
		} else {
			all = append(all, list...)
		}
	}
	return all
}

// IsEmpty reports whether nothing was found.
func (f Findings) IsEmpty() bool { return len(f.Gains)+len(f.Losses)+len(f.Doubts) == 0 }

// Deltas yields each gain and loss, and what is known of each doubt.
func (f Findings) Deltas() iter.Seq[*gcpcanon.Delta] {
	return func(yield func(*gcpcanon.Delta) bool) {
		for _, deltas := range [][]gcpcanon.Delta{f.Gains, f.Losses} {
			for i := range deltas {
				if !yield(&deltas[i]) {
					return
				}
			}
		}
		for i := range f.Doubts {
			if !yield(&f.Doubts[i].Delta) {
				return
			}
		}
	}
}

// From gives every finding an origin, and its target as the resource. It returns f.
func (f Findings) From(origin gcpcanon.Origin) Findings {
	for d := range f.Deltas() {
		d.Origin, d.Resource = origin, origin.Target
	}
	return f
}

// Access returns the findings as an answer.
func (f Findings) Access() gcpcanon.Access { return gcpcanon.NewAccess(f.Gains, f.Losses, f.Doubts) }

// A Record collects the findings of a comparison.
type Record struct {
	Budget
	Findings
	// Cause is given to each finding that has none of its own.
	Cause gcpcanon.Cause
	// Losing is set while the sides are swapped. What the search then finds as a
	// gain is recorded as a loss.
	Losing bool
	// isDoubted keeps a doubt that has only a path from being recorded twice.
	isDoubted map[bareDoubt]bool
}

type bareDoubt struct {
	path     string
	obstacle Obstacle
	effect   gcpcanon.Effect
}

// BothWays runs a search for gains, then again with the sides swapped.
func BothWays[T any](r *Record, old, new T, findGains func(old, new T)) {
	r.Losing = false
	findGains(old, new)
	r.Losing = true
	findGains(new, old)
}

// Add records a gain or, while the sides are swapped, a loss.
func (r *Record) Add(d gcpcanon.Delta) {
	d.Cause = cmp.Or(d.Cause, r.Cause)
	if r.Losing {
		r.Losses = append(r.Losses, d)
	} else {
		r.Gains = append(r.Gains, d)
	}
}

// Expect makes room for so many calls of Add. A delta is large, and a list that grows as
// they come is copied many times.
func (r *Record) Expect(count int) {
	if r.Losing {
		r.Losses = slices.Grow(r.Losses, count)
	} else {
		r.Gains = slices.Grow(r.Gains, count)
	}
}

// Possible records that some access may be gained. While the sides are swapped it is a
// possible loss, which is safe.
func (r *Record) Possible(known gcpcanon.Delta, obstacle Obstacle) {
	known.Cause = cmp.Or(known.Cause, r.Cause)
	r.Doubts = append(r.Doubts, obstacle.Doubt(r.direction(), known))
}

func (r *Record) direction() gcpcanon.Effect {
	if r.Losing {
		return gcpcanon.MayLose
	}
	return gcpcanon.MayGain
}

// OneWayDoubt is Possible for a difference of which only the path is known.
func (r *Record) OneWayDoubt(path string, obstacle Obstacle) {
	r.DoubtAs(r.direction(), path, obstacle)
}

// Doubt records a difference that could be a gain or a loss.
func (r *Record) Doubt(path string, obstacle Obstacle) {
	r.DoubtAs(gcpcanon.MayGainOrLose, path, obstacle)
}

// DoubtAs records a difference that could have an effect.
func (r *Record) DoubtAs(effect gcpcanon.Effect, path string, obstacle Obstacle) {
	key := bareDoubt{path, obstacle, effect}
	if r.isDoubted[key] {
		return
	}
	if r.isDoubted == nil {
		r.isDoubted = map[bareDoubt]bool{}
	}
	r.isDoubted[key] = true
	r.Doubts = append(r.Doubts, obstacle.Doubt(effect, gcpcanon.Delta{Cause: r.Cause, Path: path}))
}

// Warning returns a finding of a report as a warning, or with the severity that the caller chose
// for its code. isReported is false if the caller has silenced that.
func Warning(s *option.Settings, origin gcpcanon.Origin, finding gcpcanon.Finding) (warning gcpcanon.Warning, isReported bool) {
	chosen := s.Severities[string(finding.Code)]
	finding.Severity = cmp.Or(gcpcanon.Severity(chosen), gcpcanon.SeverityWarning)
	return gcpcanon.Warning{Origin: origin, Finding: finding}, chosen != option.Silenced
}
