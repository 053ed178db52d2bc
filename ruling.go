package gcpcanon

import "slices"

// A Purpose says which question a [Report] answers, and so when it passes.
type Purpose string

const (
	// PurposeProof is the zero Purpose. The report passes if nobody gains access.
	PurposeProof Purpose = ""
	// PurposeGate marks a report that passes if no gain breaks a guardrail.
	PurposeGate Purpose = "gate"
	// PurposeAudit is the same for a report whose gains are access that stands today.
	PurposeAudit Purpose = "audit"
)

// A Ruling is what guardrails say of a gain, or of a doubt that could hide one. Package
// guardrail makes it. The zero Ruling lets the finding pass.
type Ruling struct {
	// Breaks names the guardrails that the finding surely matches, and MayBreak those that it
	// is not proved to miss.
	Breaks   []string `json:"breaks,omitempty"`
	MayBreak []string `json:"mayBreak,omitempty"`
	// Open lists, sorted, what would settle those in MayBreak.
	Open []OpenQuestion `json:"open,omitempty"`
	// Members lists, sorted, those in the finding's group or set who match a guardrail.
	Members []Principal `json:"members,omitempty"`
	// Outsider says that someone gains who is named, and is not proved to be ours.
	Outsider bool `json:"outsider,omitzero"`
	// Accepted is the reason for which the finding is accepted, or "". Until is the date on
	// which that ends, or "".
	Accepted string `json:"accepted,omitempty"`
	Until    string `json:"until,omitempty"`
}

// An OpenQuestion is something that is not known of a finding, and that a guardrail tests.
type OpenQuestion string

// These are the open questions.
const (
	OpenWho         OpenQuestion = "who"         // Who gains.
	OpenMembers     OpenQuestion = "members"     // Who is in a group or a set.
	OpenRole        OpenQuestion = "role"        // What is gained.
	OpenPermissions OpenQuestion = "permissions" // What a role contains.
	OpenResource    OpenQuestion = "resource"    // Where it is gained.
	OpenAccounts    OpenQuestion = "accounts"    // What the accounts hold that it lets someone act as.
)

// Fails reports whether the finding breaks a guardrail, or may, and is not accepted. The nil
// Ruling fails, since nothing was proved.
func (r *Ruling) Fails() bool { return r == nil || r.matches() && r.Accepted == "" }

func (r *Ruling) matches() bool { return len(r.Breaks)+len(r.MayBreak) > 0 }

func (r Ruling) clone() Ruling {
	r.Breaks, r.MayBreak = slices.Clone(r.Breaks), slices.Clone(r.MayBreak)
	r.Open, r.Members = slices.Clone(r.Open), slices.Clone(r.Members)
	return r
}

// WithRulings returns the answer with a ruling on each gain, and on each doubt that could hide
// one. rule is given a copy of each, and a gain as a doubt with no Code.
func (a Access) WithRulings(rule func(Doubt) Ruling) Access {
	c := newCopier()
	rulingOn := func(finding Doubt) *Ruling {
		c.detach(&finding.Delta)
		return new(rule(finding).clone())
	}
	a.gains, a.doubts = pointersTo(valuesOf(a.gains)), pointersTo(valuesOf(a.doubts))
	for _, gain := range a.gains {
		gain.Ruling = rulingOn(Doubt{Delta: *gain})
	}
	for _, doubt := range a.doubts {
		if doubt.Effect != MayLose {
			doubt.Ruling = rulingOn(*doubt)
		}
	}
	return a
}

// WithPurpose returns the report as the answer to another question.
func (r Report) WithPurpose(purpose Purpose) Report {
	r.purpose = purpose
	return r
}

// Purpose returns the question that the report answers.
func (r Report) Purpose() Purpose { return r.purpose }

// Passes reports whether a gate should let the change through. For a report that guardrails
// have judged, that is so if no ruling fails. For any other it is [Report.IsSafe].
func (r Report) Passes() bool {
	if r.purpose == PurposeProof {
		return r.IsSafe()
	}
	gainFails := slices.ContainsFunc(r.access.gains, func(d *Delta) bool { return d.Ruling.Fails() })
	doubtFails := slices.ContainsFunc(r.access.doubts, func(d *Doubt) bool { return d.Effect != MayLose && d.Ruling.Fails() })
	return r.access.compared && !gainFails && !doubtFails
}
