package gcpcanon

import (
	"maps"
	"slices"
)

// JoinReports returns one report for several inputs that were each judged alone, such as the
// plans of several states. The key of each becomes the Input of its origins. Since any of them
// may be applied without the others, a loss in one excuses no gain in another.
//
// Join the reports before guardrails judge them. With no report, the result is not safe.
func JoinReports(reports map[string]Report) Report {
	all := Access{compared: len(reports) > 0}
	var warnings []*Warning
	var notes []string
	scopes := map[string]Scope{}
	inputsOfNote := map[string][]string{}
	for _, input := range slices.Sorted(maps.Keys(reports)) {
		report := reports[input]
		own := report.access
		if !own.compared {
			own.doubts = []*Doubt{{Code: DoubtIncomplete, Detail: "nothing was compared"}}
		}
		all.gains = appendFrom(input, all.gains, own.gains, (*Delta).origin)
		all.losses = appendFrom(input, all.losses, own.losses, (*Delta).origin)
		all.doubts = appendFrom(input, all.doubts, own.doubts, (*Doubt).origin)
		warnings = appendFrom(input, warnings, pointersTo(report.warnings), (*Warning).origin)
		scopes[input] = report.Scope()
		for _, note := range report.notes {
			if inputsOfNote[note] == nil {
				notes = append(notes, note)
			}
			inputsOfNote[note] = append(inputsOfNote[note], input)
		}
	}
	for i, note := range notes {
		if inputs := inputsOfNote[note]; len(inputs) < len(reports) {
			notes[i] = "In " + plainList(inputs) + ": " + note
		}
	}
	joined := NewReport(all, valuesOf(warnings), notes)
	joined.scopes = scopes
	return joined
}

// appendFrom appends copies of some findings, whose origins name an input.
func appendFrom[F any](input string, all, findings []*F, originOf func(*F) *Origin) []*F {
	for _, finding := range pointersTo(valuesOf(findings)) {
		originOf(finding).Input = input
		all = append(all, finding)
	}
	return all
}
