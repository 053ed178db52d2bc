package estate_test

import (
	"context"
	"errors"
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
				return e, perimeter.List{testutil.Must(perimeter.Parse([]byte("{name: vault, " + fields + "}")))}
			}
			old, before := side("before", c.old)
			new, after := side("after", c.new)
			want := before.CompareAccess(after, c.opts...)
			testutil.Equal(t, want.Relation() == gcpcanon.Same, false)
			entries := testutil.Must(entriesOf(t.Context(), old, new, c.opts))
			testutil.Equal(t, len(entries), 1)
			testutil.Equal(t, entries[0].Origin, gcpcanon.Origin{Target: "vault", Addresses: lines{c.origin}, Reach: c.reach})
			testutil.Equal(t, entries[0].Access.Relation(), want.Relation())
			testutil.Equal(t, len(entries[0].Access.Gains()), len(want.Gains()))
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
	old:  parts{grant(archive, "roles/a", ana), defined(custom, get), corpIn("FR"), guarded("", "b", "status: {restrictedServices: [storage.googleapis.com], resources: [projects/2]}")},
	new: parts{
		grant(folder2, "roles/a", ana), defined(custom, get, list), corpIn("DE"),
		guarded("", "c", "status: {restrictedServices: [storage.googleapis.com], resources: [projects/3]}"), guarded("", "a", "status: {restrictedServices: [storage.googleapis.com], resources: [projects/4]}"),
	},
}

func TestOnlyWhatChangesHasAnEntryAndTheOrderIsFixed(t *testing.T) {
	old, new := everyKind.sides()
	var targets lines
	for _, entry := range testutil.Must(entriesOf(t.Context(), old, new, nil)) {
		targets = append(targets, short(entry.Target))
	}
	testutil.Equal(t, targets, lines{corp, "folders/2", custom, archive, "a", "b", "c"})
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
	want := describe(testutil.Must(entriesOf(t.Context(), old, new, nil)))
	stopped := errors.New("stopped")
	for limit := int32(1); ; limit++ {
		ctx, stop := context.WithCancelCause(t.Context())
		var count atomic.Int32
		asked := func() {
			if count.Add(1) == limit {
				stop(stopped)
			}
		}
		entries, err := entriesOf(countdown{ctx, asked}, old, new, nil)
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
	const unparsable = "no packed policy"
	c := change{
		both: parts{under(org, folder3), func(e *estate.Estate) { e.Resource(folder3).Policy = unparsable }, grant(bucket, custom, ana), grantIf(atCorp, project1, "roles/a", ana), grant(org, "roles/editor", ana)},
		old:  parts{defined(custom, get), corpIn("FR")},
		new:  parts{defined(custom, get, list), corpIn("DE"), moves, grant(folder2, "roles/viewer", ana)},
		opts: options{basicRoles},
	}
	testutil.Equal(t, len(c.compare(t)), 2)
}
