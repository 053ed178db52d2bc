package estate

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
)

// A Gap is something about a resource that is not known, such as a part of its policy.
type Gap struct {
	Cause string
	Hides Hidden
	// Version changes whenever the hidden part does, as an etag does, and is
	// empty if there is no such value. If both sides have a gap with the same
	// version, the hidden part has not changed and causes no doubt.
	Version string
}

// Hidden says what a gap may hide.
type Hidden uint8

// A gap hides anything, or only grants, or only deny rules.
const (
	Anything Hidden = iota
	Grants
	Denials
)

// gapDoubts returns the doubts that the gaps of a resource leave. Either side may be nil.
func gapDoubts(old, new *Resource) []gcpcanon.Doubt {
	oldGaps, newGaps := old.Documents().Gaps, new.Documents().Gaps
	var doubts []gcpcanon.Doubt
	add := func(gaps, others []Gap, side string, effects map[Hidden]gcpcanon.Effect) {
		for _, gap := range gaps {
			if gap.Version == "" || !slices.Contains(others, gap) {
				doubts = append(doubts, gcpcanon.Doubt{Cause: side + gap.Cause, Effect: effects[gap.Hides]})
			}
		}
	}
	add(oldGaps, newGaps, "in the old export, ", map[Hidden]gcpcanon.Effect{Grants: gcpcanon.MayLose, Denials: gcpcanon.MayGain})
	add(newGaps, oldGaps, "in the new export, ", map[Hidden]gcpcanon.Effect{Grants: gcpcanon.MayGain, Denials: gcpcanon.MayLose})
	return doubts
}

// hiding returns why the resource or an ancestor may have more grants, or more
// denials, than it shows, or "" if there is no reason. It skips the gaps that
// have a version, because those are usually the same on both sides.
func hiding(r *Resource, what Hidden) string {
	for at := range r.Lineage() {
		for _, gap := range at.Documents().Gaps {
			if gap.Hides == what && gap.Version == "" {
				return "on " + at.Name + ", " + gap.Cause
			}
		}
	}
	return ""
}
