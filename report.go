package gcpcanon

import (
	"cmp"
	"iter"
	"slices"
)

// A Report answers "does anyone gain access?" for many resources at once: for a
// Terraform plan, or for two exports of an organization. It is immutable. The zero
// Report, which comes with every error, is not safe.
type Report struct {
	// access has each of its lists sorted by origin.
	access   Access
	warnings []Warning
	notes    []string
	purpose  Purpose
	// scopes has the scope of each Origin.Input.
	scopes map[string]Scope
}

// A ReportEntry is what one change does to access.
type ReportEntry struct {
	Origin
	Access Access
}

// A Warning is something that a reviewer should know and that does not make a
// [Report] unsafe, even if its finding is an error.
type Warning struct {
	Origin
	Finding Finding `json:"finding"`
}

// NewReport returns the report with these findings, which it sorts by their origins. Each
// note is a sentence about something that was not judged.
func NewReport(access Access, warnings []Warning, notes []string) Report {
	access.gains = sortedByOrigin(access.gains, (*Delta).origin)
	access.losses = sortedByOrigin(access.losses, (*Delta).origin)
	access.doubts = sortedByOrigin(access.doubts, (*Doubt).origin)
	warnings = valuesOf(sortedByOrigin(pointersTo(cloneWarnings(warnings)), (*Warning).origin))
	return Report{access: access, warnings: warnings, notes: slices.Clone(notes)}
}

func (d *Delta) origin() *Origin { return &d.Origin }

func (w *Warning) origin() *Origin { return &w.Origin }

// sortedByOrigin keeps the order of the findings that have one origin, and leaves the list as it is.
func sortedByOrigin[F any](findings []*F, originOf func(*F) *Origin) []*F {
	type placed struct {
		finding  *F
		position int
	}
	// Sorting with positions takes a third of the comparisons that a stable sort makes.
	order := make([]placed, len(findings))
	for i, finding := range findings {
		order[i] = placed{finding, i}
	}
	slices.SortFunc(order, func(a, b placed) int {
		return cmp.Or(originOf(a.finding).compare(originOf(b.finding)), a.position-b.position)
	})
	sorted := slices.Clone(findings)
	for i := range order {
		sorted[i] = order[i].finding
	}
	return sorted
}

func cloneWarnings(warnings []Warning) []Warning {
	warnings = slices.Clone(warnings)
	for i := range warnings {
		warnings[i].Origin = warnings[i].clone()
	}
	return warnings
}

// Access returns all the findings together, sorted by their origins.
func (r Report) Access() Access { return r.access }

// Entries returns the findings of each change that bears on access, sorted by target.
func (r Report) Entries() []ReportEntry {
	var entries []ReportEntry
	for entry := range r.entries() {
		entry.Origin = entry.clone()
		entries = append(entries, entry)
	}
	return entries
}

func (r Report) entries() iter.Seq[ReportEntry] {
	return func(yield func(ReportEntry) bool) {
		for rest := r.access; len(rest.gains)+len(rest.losses)+len(rest.doubts) > 0; {
			first := earliest(earliest(earliest(nil, rest.gains, (*Delta).origin), rest.losses, (*Delta).origin), rest.doubts, (*Doubt).origin)
			own := Access{compared: true}
			own.gains, rest.gains = cutOrigin(first, rest.gains, (*Delta).origin)
			own.losses, rest.losses = cutOrigin(first, rest.losses, (*Delta).origin)
			own.doubts, rest.doubts = cutOrigin(first, rest.doubts, (*Doubt).origin)
			if !yield(ReportEntry{Origin: *first, Access: own}) {
				return
			}
		}
	}
}

// earliest returns the origin of the first finding if it comes before one, which may be nil.
func earliest[F any](origin *Origin, findings []*F, originOf func(*F) *Origin) *Origin {
	if len(findings) > 0 && (origin == nil || originOf(findings[0]).compare(origin) < 0) {
		return originOf(findings[0])
	}
	return origin
}

// cutOrigin cuts off the findings at the start of a list that have an origin.
func cutOrigin[F any](origin *Origin, findings []*F, originOf func(*F) *Origin) (own, rest []*F) {
	n := 0
	for n < len(findings) && originOf(findings[n]).compare(origin) == 0 {
		n++
	}
	return findings[:n:n], findings[n:]
}

// Warnings returns the warnings, sorted by target.
func (r Report) Warnings() []Warning { return cloneWarnings(r.warnings) }

// Notes returns a sentence for each thing that the report does not judge, such
// as group membership. A safe report proves nothing about changes to those
// things.
func (r Report) Notes() []string { return slices.Clone(r.notes) }

// IsSafe reports whether it is proved that nobody gains access.
func (r Report) IsSafe() bool { return r.access.IsSafe() }

// Relation sums up the findings as [Access.Relation] does.
func (r Report) Relation() Relation { return r.access.Relation() }
