package tfplan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/boundary"
)

// notes returns a sentence for each thing that the judgement leaves out.
func (j *judgement) notes() []string {
	const mostNamed = 20
	var notes, counts []string
	for _, typ := range slices.Sorted(maps.Keys(j.ofOtherProviders)) {
		counts = append(counts, fmt.Sprintf("%s (%d)", typ, j.ofOtherProviders[typ]))
	}
	if len(counts) > mostNamed {
		counts = append(counts[:mostNamed], fmt.Sprintf("and %d more types", len(counts)-mostNamed))
	}
	if len(counts) > 0 {
		notes = append(notes, "The changes of other providers: "+strings.Join(counts, ", ")+".")
	}
	if !j.world.Settings.DryRun && slices.ContainsFunc(j.targets, j.changesDryRun) {
		notes = append(notes, "The dry run of a perimeter changes. It enforces nothing, and was not judged.")
	}
	if len(j.config.believedProjects(j.world)) < len(j.world.Settings.DefaultProjects) {
		notes = append(notes, "A default project was given and not used, since the plan points to another for that provider.")
	}
	return append(notes, j.export.Notes...)
}

// changesDryRun reports whether a target is a perimeter whose explicit dry run is written.
func (j *judgement) changesDryRun(t *target) bool {
	after, exists := j.new.Perimeters[t.name]
	if t.kind != perimeterFamily || !exists || t.writesDryRunPart() {
		return t.writesDryRunPart()
	}
	before, existed := j.old.Perimeters[t.name]
	return after.Value().Has("useExplicitDryRunSpec") && (!existed || !boundary.HaveSameDryRun(before.Value(), after.Value()))
}
