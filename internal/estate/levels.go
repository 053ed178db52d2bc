package estate

import (
	"context"
	"slices"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/levels"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// levels follows each level that changes to where it is used.
//
// Everything else is judged as if no level changed, so the proof goes in steps: first the
// new levels are created under the old policies, then the policies change, and then the
// other levels change under the new policies. Each step must let nobody in.
func (c *comparison) levels(ctx context.Context) ([]proof.Findings, error) {
	usesUnder := func(s *side) func() levelUses {
		return sync.OnceValue(func() levelUses {
			uses := levelUses{}
			uses.addLevels(c.old.Estate)
			if s == c.new {
				uses.addLevels(c.new.Estate)
			}
			uses.addPolicies(s)
			return uses
		})
	}
	oldUses, newUses := usesUnder(c.old), usesUnder(c.new)
	return Collect(ctx, changedNames(c.old.Levels, c.new.Levels), func(name string) []proof.Findings {
		before, existed := c.old.Levels[name]
		after, exists := c.new.Levels[name]
		// An export that lacks a plan's level may lack the perimeters that use it too.
		_, isExported := c.old.bottom().Levels[name]
		change := levelChange{name: name, world: c.world, isWhole: c.new.Whole && (isExported || c.old.base == nil)}
		switch {
		case !existed:
			change.own.Doubts = append(change.own.Doubts, levelDoubt(gcpcanon.MayGain, "the level is created, and its name is already in use"))
			change.isUnheardOf = true
			change.follow(oldUses())
		case !exists:
			change.own.Doubts = append(change.own.Doubts, levelDoubt(gcpcanon.MayLose, "the level is deleted, and admits nobody"))
			change.follow(newUses())
		default:
			change.own = levels.Compare(before.Value(), after.Value(), false, c.world.Settings)
			if change.own.IsEmpty() {
				return nil
			}
			change.follow(newUses())
		}
		origin := c.originOf(name, before, after)
		origin.Reach = c.reachOfUsers(change.users)
		for _, user := range change.users {
			origin.UsedBy = append(origin.UsedBy, c.world.Resource(user))
		}
		slices.Sort(origin.UsedBy)
		for d := range change.found.Deltas() {
			origin.Via = d.Origin.Via
			d.Resource, d.Origin = origin.Target, origin
		}
		return []proof.Findings{change.found}
	})
}

func levelDoubt(effect gcpcanon.Effect, detail string) gcpcanon.Doubt {
	return gcpcanon.Doubt{Code: gcpcanon.DoubtLevelUse, Effect: effect, Detail: detail, Delta: gcpcanon.Delta{Cause: gcpcanon.CauseLevel}}
}

// A levelChange works out what the change of one level does to those that use it.
type levelChange struct {
	name  string
	world *world.World
	own   proof.Findings // This says whom the level itself newly admits, or turns away.
	// isWhole is Estate.Whole. isUnheardOf says that the level is new, so that no
	// policy outside the estate can be using it yet.
	isWhole, isUnheardOf bool

	users []string
	found proof.Findings
}

func (lc *levelChange) follow(uses levelUses) {
	// If the estate holds only some policies, as a plan does, any level may be
	// used by one of the others. If it holds them all, a level that none of them
	// uses probably serves something that is not exported.
	isUsedOutOfSight := func(users []levelUse) bool { return !lc.isUnheardOf && (!lc.isWhole || len(users) == 0) }
	isApplied := map[levels.Use]bool{}
	for _, end := range uses.ends(lc.name, isUsedOutOfSight) {
		if end.isLevel && lc.isWhole {
			lc.doubtUnused(end)
			continue
		}
		// The level itself is an end where it may be used out of sight, but is no user.
		if end.by != lc.name {
			lc.users = append(lc.users, end.by)
		}
		if !isApplied[end.how] {
			isApplied[end.how] = true
			lc.found.Append(lc.through(end))
		}
	}
	lc.users = slices.Compact(lc.users)
}

// through returns what the change does through one use.
func (lc *levelChange) through(use levelUse) proof.Findings {
	switch use.how {
	case levels.UsePlain:
		return lc.own.Clone()
	case levels.UseUnknown:
		return proof.Findings{Doubts: []gcpcanon.Doubt{levelDoubt(gcpcanon.MayGainOrLose, naming.Short(use.by)+" uses the level in a way that is not understood")}}
	}
	negated := proof.Findings{Gains: lc.own.Losses, Losses: lc.own.Gains, Doubts: lc.own.Doubts}.Clone()
	for d := range negated.Deltas() {
		d.Cause, d.Origin.Via = gcpcanon.CauseNegatedLevel, lc.world.Resource(use.by)
	}
	opposite := map[gcpcanon.Effect]gcpcanon.Effect{gcpcanon.MayGain: gcpcanon.MayLose, gcpcanon.MayLose: gcpcanon.MayGain}
	for i := range negated.Doubts {
		negated.Doubts[i].Effect = opposite[negated.Doubts[i].Effect]
	}
	return negated
}

// doubtUnused adds a doubt if a level that no policy uses may admit more.
func (lc *levelChange) doubtUnused(end levelUse) {
	if !lc.through(end).Access().IsSafe() {
		detail := end.by + " may admit more; nothing in the export uses it, but context-aware access for users is not exported"
		lc.found.Doubts = append(lc.found.Doubts, levelDoubt(gcpcanon.MayGain, detail))
	}
}
