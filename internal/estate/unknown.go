package estate

import (
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// skippedParts holds, for each origin, the parts of a resource's documents that their
// provers do not evaluate. The plain lists of grants and rules cannot show those.
type skippedParts map[string][]proof.Skipped

// addSkipped records the skipped parts of one document.
func addSkipped[M any](parts skippedParts, origin string, model M, settings *option.Settings) {
	if skipped := binder.View[[]proof.Skipped](model, settings); len(skipped) > 0 {
		parts[origin] = append(parts[origin], skipped...)
	}
}

// unknownFields is the cause of a doubt about an ancestor that has skipped parts.
const unknownFields = "a document has a field that this library does not know"

func (s *side) hasUnknownFields(ancestor *Resource) bool {
	return len(s.readAncestor(ancestor).skipped) > 0
}

// doubtUnknownFields records a doubt for each skipped part that only one side has.
func doubtUnknownFields(found *findings, old, new skippedParts) {
	origins := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(new))
	slices.Sort(origins)
	for _, origin := range slices.Compact(origins) {
		found.of(origin).DoubtUnshared(old[origin], new[origin])
	}
}
