package estate_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func TestPerimetersAreComparedInPairs(t *testing.T) {
	around := func(resources string) string {
		return "status: {restrictedServices: [storage.googleapis.com], resources: [" + resources + "]}"
	}
	const dryRun = "useExplicitDryRunSpec: true, spec: {restrictedServices: [storage.googleapis.com], resources: [projects/1]}"
	for name, c := range map[string]struct {
		old, new string
		opts     options
		origin   string
		reach    int
	}{
		"created":                       {new: around("projects/1, projects/7"), origin: "after", reach: 2},
		"deleted":                       {old: around("projects/1, projects/2"), origin: "before", reach: 3},
		"one project replaces another":  {old: around("projects/1"), new: around("projects/2"), origin: "after", reach: 3},
		"a folder replaces its project": {old: around("projects/1"), new: around("folders/1"), origin: "after", reach: 3},
		"a dry run that is judged ends": {old: dryRun, opts: options{gcpcanon.AsIfDryRunEnforced()}, origin: "before", reach: 2},
	} {
		t.Run(name, func(t *testing.T) {
			side := func(origin, fields string) (*estate.Estate, perimeter.List) {
				if fields == "" {
					return build(under(folder2, project2)), nil
				}
				e := build(under(folder2, project2), guarded(origin, "vault", fields))
				return e, perimeter.List{e.Perimeters["vault"].Model()}
			}
			old, before := side("before", c.old)
			new, after := side("after", c.new)
			want := gcpcanon.ReportEntry{Target: "vault", Origin: c.origin, Reach: c.reach, Access: before.CompareAccess(after, c.opts...)}
			testutil.Equal(t, want.Access.Relation() == gcpcanon.Same, false)
			testutil.Equal(t, describe(testutil.Must(estate.Compare(t.Context(), old, new, c.opts))), describe([]gcpcanon.ReportEntry{want}))
		})
	}
}

func TestReachIsCountedOnTheNewSide(t *testing.T) {
	entries := change{
		old: parts{guarded("", "vault", "status: {restrictedServices: [storage.googleapis.com], resources: [projects/1, projects/7]}")},
		new: parts{under(project1, archive)},
	}.compare(t)
	testutil.Equal(t, entries[0].Reach, 3)
}

// everyKind changes resources, roles, levels and perimeters.
var everyKind = change{
	both: parts{grant(bucket, custom, ana), guarded("", "kept", "status: {resources: [projects/7]}")},
	old:  parts{grant(archive, "roles/a", ana), defined(custom, get), corpIn("FR"), guarded("", "b", "status: {resources: [projects/2]}")},
	new: parts{
		grant(folder2, "roles/a", ana), defined(custom, get, list), corpIn("DE"),
		guarded("", "c", "status: {resources: [projects/3]}"), guarded("", "a", "status: {resources: [projects/4]}"),
	},
}

func TestOnlyWhatChangesHasAnEntryAndTheOrderIsFixed(t *testing.T) {
	old, new := everyKind.sides()
	var targets lines
	for _, entry := range testutil.Must(estate.Compare(t.Context(), old, new, nil)) {
		targets = append(targets, entry.Target)
	}
	testutil.Equal(t, targets, lines{folder2, archive, custom, corp, "a", "b", "c"})
}

// A countdown is a context that ends once it has been asked a number of times whether it has.
type countdown struct {
	context.Context
	asked func()
}

func (c countdown) Err() error {
	c.asked()
	return c.Context.Err()
}

func TestAComparisonThatIsStoppedAtAnyPointFails(t *testing.T) {
	old, new := everyKind.sides()
	want := describe(testutil.Must(estate.Compare(t.Context(), old, new, nil)))
	stopped := errors.New("stopped")
	for limit := int32(1); ; limit++ {
		ctx, stop := context.WithCancelCause(t.Context())
		var count atomic.Int32
		asked := func() {
			if count.Add(1) == limit {
				stop(stopped)
			}
		}
		entries, err := estate.Compare(countdown{ctx, asked}, old, new, nil)
		stop(nil)
		if count.Load() < limit {
			testutil.Equal(t, describe(testutil.Must(entries, err)), want)
			return
		}
		testutil.Fails(t, err, stopped)
		testutil.Equal(t, len(entries), 0)
	}
}

// TestOnlyWhatAChangeTouchesIsParsed gives the other resources a policy that panics if it
// is parsed. With millions of resources, parsing them all would take minutes.
func TestOnlyWhatAChangeTouchesIsParsed(t *testing.T) {
	const unparsable = `{"role":"roles/other" and no more JSON`
	c := change{
		both: parts{under(org, folder3), policy(folder3, unparsable), grant(bucket, custom, ana), grantIf(atCorp, project1, "roles/a", ana), grant(org, "roles/editor", ana)},
		old:  parts{defined(custom, get), corpIn("FR")},
		new:  parts{defined(custom, get, list), corpIn("DE"), moves, grant(folder2, "roles/viewer", ana)},
		opts: options{basicRoles},
	}
	testutil.Equal(t, len(c.compare(t)), 2)
}

func TestAConditionIsSearchedForLevelsOnce(t *testing.T) {
	const crowd = 100
	allocations := func(holders int) float64 {
		var members lines
		for i := range holders {
			members = append(members, fmt.Sprintf("user:u%d@x.com", i))
		}
		old, new := trading(nil, grantIf(atCorp, bucket, "roles/a", members...)).sides()
		return testing.AllocsPerRun(1, func() { testutil.Must(estate.Compare(t.Context(), old, new, nil)) })
	}
	if each := (allocations(1+crowd) - allocations(1)) / crowd; each > 10 {
		t.Errorf("each further holder takes %.0f allocations", each)
	}
}

// TestAChangeDoesNotPayForTheSizeOfWhatIsAboveIt counts allocations, which are the same
// on every machine.
func TestAChangeDoesNotPayForTheSizeOfWhatIsAboveIt(t *testing.T) {
	const projects, crowd = 10, 100
	var members lines
	for i := range crowd {
		members = append(members, fmt.Sprintf("user:u%d@x.com", i))
	}
	for name, edit := range map[string]func(project string) part{
		"a grant": func(project string) part { return grant(project, "roles/a", ana) },
		"a move":  func(project string) part { return under(folder2, project) },
	} {
		allocations := func(edited int, above lines) float64 {
			c := change{both: parts{grant(folder1, "roles/a", above...), grant(folder2, "roles/a", above...)}}
			var rules []rule
			for i := range above {
				rules = append(rules, denying(denyGet).to(fmt.Sprintf("principal://goog/subject/u%d@x.com", i)))
			}
			c.both = append(c.both, denyPolicy("guard", folder1, rules...), denyPolicy("guard", folder2, rules...))
			for i := range edited {
				project := fmt.Sprint(project2, i)
				c.both = append(c.both, under(folder1, project))
				c.new = append(c.new, edit(project))
			}
			old, new := c.sides()
			return testing.AllocsPerRun(1, func() { testutil.Must(estate.Compare(t.Context(), old, new, nil)) })
		}
		perEdit := func(above lines) float64 { return (allocations(1+projects, above) - allocations(1, above)) / projects }
		if extra := perEdit(members) - perEdit(members[:1]); extra > crowd/4 {
			t.Errorf("%s takes %.0f more allocations under %d members than under one", name, extra, crowd)
		}
	}
}
