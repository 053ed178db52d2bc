package gcpcanon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
)

// A Report answers "does anyone gain access?" for many resources at once: for a
// Terraform plan, or for two exports of an organization. It is immutable. The zero
// Report, which comes with every error, is not safe.
type Report struct {
	entries  []ReportEntry
	warnings []Warning
	notes    []string
	compared bool
}

// A ReportEntry is what one change does to access.
type ReportEntry struct {
	// Target is the resource, role, level or perimeter on which the change is made.
	Target string `json:"target"`
	// Origin says what makes the change: in a plan, the address of a Terraform
	// resource, and in an export, a deny policy or a move. It may be empty.
	Origin string `json:"origin,omitempty"`
	// Reach is the number of resources that the change reaches, the target and
	// those below it included. It is 0 where that is not known, as in a plan.
	Reach  int    `json:"reach,omitempty"`
	Access Access `json:"access"`
}

// A Warning is something that a reviewer should know and that does not make a
// [Report] unsafe, even if its finding is an error.
type Warning struct {
	// Target and Origin are as in a [ReportEntry].
	Target  string  `json:"target"`
	Origin  string  `json:"origin,omitempty"`
	Finding Finding `json:"finding"`
}

// NewReport returns the report with these parts. It sorts the entries and warnings
// by target and origin, and drops each entry in which nothing was found. Each note
// is a sentence about something that was not judged.
func NewReport(entries []ReportEntry, warnings []Warning, notes []string) Report {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e ReportEntry) bool { return e.Access.Relation() == Same })
	slices.SortStableFunc(entries, func(a, b ReportEntry) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Origin, b.Origin))
	})
	for i := range entries {
		// The zero Access is unsafe but holds no finding. It is replaced by a
		// doubt, so that the report can show why it is unsafe.
		if !entries[i].Access.compared {
			entries[i].Access = NewAccess(nil, nil, []Doubt{{Cause: "nothing was compared"}})
		}
	}
	warnings = slices.Clone(warnings)
	slices.SortStableFunc(warnings, func(a, b Warning) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Origin, b.Origin))
	})
	return Report{entries: entries, warnings: warnings, notes: slices.Clone(notes), compared: true}
}

// Entries returns the changes that bear on access, sorted by target.
func (r Report) Entries() []ReportEntry { return slices.Clone(r.entries) }

// Warnings returns the warnings, sorted by target.
func (r Report) Warnings() []Warning { return slices.Clone(r.warnings) }

// Notes returns a sentence for each thing that the report does not judge, such
// as group membership. A safe report proves nothing about changes to those
// things.
func (r Report) Notes() []string { return slices.Clone(r.notes) }

// IsSafe reports whether it is proved that nobody gains access.
func (r Report) IsSafe() bool { return r.sum().IsSafe() }

// Relation sums up the entries as [Access.Relation] sums up its findings.
func (r Report) Relation() Relation { return r.sum().Relation() }

func (r Report) sum() Access {
	sum := Access{compared: r.compared}
	for _, entry := range r.entries {
		sum.gained = append(sum.gained, entry.Access.gained...)
		sum.lost = append(sum.lost, entry.Access.lost...)
		sum.undecided = append(sum.undecided, entry.Access.undecided...)
	}
	return sum
}

type reportJSON struct {
	Safe     bool          `json:"safe"`
	Relation Relation      `json:"relation"`
	Entries  []ReportEntry `json:"entries"`
	Warnings []Warning     `json:"warnings"`
	Notes    []string      `json:"notes"`
}

// MarshalJSON returns an object with safe, relation, entries, warnings and notes.
func (r Report) MarshalJSON() ([]byte, error) {
	return json.Marshal(reportJSON{
		Safe:     r.IsSafe(),
		Relation: r.Relation(),
		Entries:  append([]ReportEntry{}, r.entries...),
		Warnings: append([]Warning{}, r.warnings...),
		Notes:    append([]string{}, r.notes...),
	})
}

// UnmarshalJSON reads what MarshalJSON writes. Like [Access.UnmarshalJSON], it
// refuses a summary that does not follow from the entries, and a repeated or
// unknown key. After an error or a null, r is the zero Report.
func (r *Report) UnmarshalJSON(data []byte) error {
	if r == nil {
		return errors.New("cannot read a report into a nil pointer")
	}
	*r = Report{}
	var in *reportJSON
	if err := jsonv2.Unmarshal(data, &in, jsonv2.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("not a report: %w", err)
	}
	if in == nil || in.Relation == Unknown && !in.Safe && len(in.Entries) == 0 {
		return nil
	}
	read := NewReport(in.Entries, in.Warnings, in.Notes)
	if read.Relation() != in.Relation || read.IsSafe() != in.Safe {
		return errors.New("the report's relation and safety do not follow from its entries")
	}
	*r = read
	return nil
}
