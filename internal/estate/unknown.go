package estate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// doubtUnknownFields records a doubt for each changed document of a resource
// that involves a field which is not evaluated. The rest of this package
// compares plain lists of grants and rules, which cannot show such a field, so
// each document's own CompareAccess is asked. Either side may be nil.
func doubtUnknownFields(found *findings, old, new *Resource) {
	doubtUnknownIn(found, policiesOf(old), policiesOf(new), iampolicy.New())
	doubtUnknownIn(found, old.Documents().Datasets, new.Documents().Datasets, dataset.New())
	doubtUnknownIn(found, old.Documents().Denies, new.Documents().Denies, deny.New())
}

// An accessModel is a document that can judge a change in itself.
type accessModel[M any] interface {
	fmt.Stringer
	CompareAccess(new M, opts ...gcpcanon.Option) gcpcanon.Access
}

// doubtUnknownIn pairs documents by origin, and one that has no partner with the empty one.
func doubtUnknownIn[M accessModel[M]](found *findings, old, new []Document[M], empty M) {
	judge := func(origin string, before, after M) {
		for _, doubt := range before.CompareAccess(after).Undecided() {
			if doubt.Cause == proof.UnknownField {
				found.of(origin).AddDoubt(doubt)
			}
		}
	}
	unpaired := map[string][]Document[M]{}
	for _, d := range old {
		if !d.isTyped {
			unpaired[d.Origin] = append(unpaired[d.Origin], d)
		}
	}
	for _, d := range new {
		if d.isTyped {
			continue
		}
		earlier := unpaired[d.Origin]
		if len(earlier) == 0 {
			judge(d.Origin, empty, d.Model())
			continue
		}
		unpaired[d.Origin] = earlier[1:]
		if earlier[0].Text() != d.Text() {
			judge(d.Origin, earlier[0].Model(), d.Model())
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(unpaired)) {
		for _, d := range unpaired[origin] {
			judge(origin, d.Model(), empty)
		}
	}
}
