package estate_test

import (
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func overlaid(base *estate.Estate, changes ...part) *estate.Estate {
	e := base.Overlay()
	for _, add := range changes {
		add(e)
	}
	return e
}

// withoutReach describes a comparison but for the reach, which nobody counts again in an overlay.
func withoutReach(t *testing.T, old, new *estate.Estate) string {
	t.Helper()
	entries := testutil.Must(entriesOf(t.Context(), old, new, options{knownRoles}))
	for i := range entries {
		entries[i].Reach = 0
	}
	return underHeads(describe(entries))
}

func TestAnOverlayIsJudgedAsTheSameEstateBuiltAfresh(t *testing.T) {
	for seed := range uint64(100) {
		old, new := drawChange(seed)
		base, afresh := old.build(), new.build()
		overlay := overlaid(base, defined(custom, new.custom...))
		for _, r := range afresh.Resources() {
			if r.Name != org {
				under(r.ParentName(), r.Name)(overlay)
			}
			overlay.Resource(r.Name).Detach()
			policy(r.Name, textOf(r))(overlay)
			overlay.Attach(overlay.Resource(r.Name), r.Documents()...)
		}
		testutil.Equal(t, withoutReach(t, base, overlay), withoutReach(t, base, afresh))
		testutil.Equal(t, withoutReach(t, base, old.build()), "")
	}
}

func TestAnOverlayLeavesItsBaseAlone(t *testing.T) {
	base := build(planned("p", folder1, "roles/a", ana), gap(folder1, "cut", estate.Grants))
	overlay := overlaid(base, planned("q", folder1, "roles/a", ben), gap(folder1, "more", estate.Grants), under(folder2, folder1, folder3), defined(custom, get))
	sizes := func(e *estate.Estate) []int {
		return []int{len(e.Resources()), len(e.Roles), len(e.Find(folder1).Documents()), len(e.Find(folder1).Gaps())}
	}
	testutil.Equal(t, sizes(base), []int{5, 0, 1, 1})
	testutil.Equal(t, sizes(overlay), []int{6, 1, 2, 2})

	// The bucket is the base's own, and still has the overlay's ancestors.
	lineage := func(e *estate.Estate) (names lines) {
		for r := range e.Lineage(e.Find(bucket)) {
			names = append(names, r.Name)
		}
		return names
	}
	testutil.Equal(t, lineage(base), lines{bucket, project1, folder1, org})
	testutil.Equal(t, lineage(overlay), lines{bucket, project1, folder1, folder2, org})
}

func TestAUseCountsWhetherTheBaseOrTheOverlayRecordedIt(t *testing.T) {
	unused := parts{defined(custom, get), corpIn("FR"), grant(org, "roles/editor", ana)}
	for name, c := range map[string]struct {
		use, change part
		want        gcpcanon.DoubtCode
	}{
		"a condition on tags":   {grantIf(onTag, bucket, "roles/a", ana), moves, gcpcanon.DoubtMove},
		"a denial on tags":      {denyPolicy("guard", bucket, denying(denyGet).onlyIf(onTag)), moves, gcpcanon.DoubtMove},
		"a folder's accounts":   {grant(archive, "roles/a", "principalSet:"+folder2+"/type/ServiceAccount"), moves, gcpcanon.DoubtMove},
		"the project's viewers": {grant(bucket, "roles/lister", "projectViewer:1"), grant(project1, "roles/viewer", ana), gcpcanon.DoubtJoinsSet},
	} {
		isDoubted := func(inBase, inOverlay parts) bool {
			base := build(slices.Concat(unused, inBase)...)
			found := testutil.Must(estate.Compare(t.Context(), base, overlaid(base, append(inOverlay, c.change)...), worldOf(options{basicRoles})))
			return slices.ContainsFunc(found.Doubts, func(d gcpcanon.Doubt) bool { return d.Code == c.want })
		}
		t.Run(name, func(t *testing.T) {
			testutil.Equal(t, []bool{isDoubted(nil, nil), isDoubted(parts{c.use}, nil), isDoubted(nil, parts{c.use})}, []bool{false, true, true})
		})
	}
}

func TestARoleThatAnOverlayChangesIsFollowedToGrantsOfTheBaseThatStay(t *testing.T) {
	base := build(defined(custom, get), grant(project1, custom, ana), grant(folder2, custom, ben))
	overlay := overlaid(base, defined(custom, get, list), func(e *estate.Estate) { e.Resource(folder2).Detach() })
	want := lines{custom + " (0)", anaOnProject, "folders/2 (0)", "- " + ben + " " + custom + ": " + get}
	testutil.Equal(t, withoutReach(t, base, overlay), underHeads(want))
}
