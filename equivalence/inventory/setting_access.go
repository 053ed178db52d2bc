package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/effect"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// compareSettings returns what the changes to content without a model can do.
func compareSettings(ctx context.Context, w *world.World, old, new *Export) (proof.Findings, error) {
	authorized := sync.OnceValue(new.estate.Authorized)
	types := slices.AppendSeq(slices.Collect(maps.Keys(old.byType)), maps.Keys(new.byType))
	slices.Sort(types)
	var parts []proof.Findings
	for _, assetType := range slices.Compact(types) {
		before, after := old.settingsOf(assetType), new.settingsOf(assetType)
		found, err := estate.Collect(ctx, changedKeys(before, after), func(key settingKey) []proof.Findings {
			var own proof.Findings
			known := on(w, key.resource)
			known.Origin.Reach = int(cmp.Or(new.estate.Find(key.resource), old.estate.Find(key.resource)).Reach)
			for _, e := range effect.CompareAssets(before[key], after[key]) {
				if e.Cause != effect.QueryChanged || mayBeAuthorized(w, key.resource, authorized()) {
					e.AddTo(&own, known)
				}
			}
			return []proof.Findings{own}
		})
		if err != nil {
			return proof.Findings{}, err
		}
		parts = append(parts, found...)
	}
	return proof.Join(parts), nil
}

// changedKeys returns, sorted, the keys of all settings but the many that are plainly the same.
func changedKeys(old, new map[settingKey]effect.Asset) []settingKey {
	var keys []settingKey
	for key, after := range new {
		if !effect.IsUnchanged(old[key], after) {
			keys = append(keys, key)
		}
	}
	for key := range old {
		if _, exists := new[key]; !exists {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b settingKey) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.constraint, b.constraint))
	})
	return keys
}

// mayBeAuthorized reports whether a view or a routine may be among some that are authorized.
func mayBeAuthorized(w *world.World, view string, authorized grants.Authorizations) bool {
	_, path := naming.Split(view)
	own := strings.Split(path, "/") // This is projects/P/datasets/D/tables/T.
	const project, dataset, table = 1, 3, 5
	return len(own) <= table || authorized.MayHold(w, grants.AuthorizedResource{Project: own[project], Dataset: own[dataset], ID: own[table]})
}

// inheritedSettingDoubts doubts each move of a project or a folder out from under a setting, or
// under one, unless deleting or creating that setting would be harmless.
func inheritedSettingDoubts(w *world.World, old, new *Export) []gcpcanon.Doubt {
	if len(old.passedDown)+len(new.passedDown) == 0 {
		return nil
	}
	var doubts []gcpcanon.Doubt
	for _, after := range new.estate.Resources() {
		if _, isContainer := naming.ContainerIn(after.Name); !isContainer {
			continue
		}
		before := old.estate.Find(after.Name)
		if before == nil || before.ParentName() == after.ParentName() {
			continue
		}
		known := on(w, after.Name)
		known.Origin.Moved, known.Origin.Reach = true, int(after.Reach)
		known.Origin.From, known.Origin.To = w.Resource(before.ParentName()), w.Resource(after.ParentName())
		doubts = append(doubts, movedSettingDoubts(w, known, old, new, old.estate.Ancestors(before), new.estate.Ancestors(after))...)
	}
	return sortedOnce(doubts)
}

// movedSettingDoubts is the same for one move, given the names of the ancestors before and after it.
func movedSettingDoubts(w *world.World, known gcpcanon.Delta, old, new *Export, left, joined []string) []gcpcanon.Doubt {
	var doubts []gcpcanon.Doubt
	doubt := func(ancestor, verb string, from, to effect.Asset) {
		for _, e := range effect.CompareAssets(from, to) {
			if e.Direction != effect.Closes {
				known.Cause, known.Origin.Via = gcpcanon.CauseSetting, w.Resource(ancestor)
				known.Setting = &gcpcanon.Setting{Concern: e.Concern, Reason: e.Reason, Constraint: e.Constraint}
				doubts = append(doubts, gcpcanon.Doubt{Code: gcpcanon.DoubtMove, Detail: "it " + verb + " inheriting this from " + naming.Short(ancestor), Delta: known})
				return
			}
		}
	}
	for _, ancestor := range without(left, joined) {
		for _, inherited := range old.passedDown[ancestor] {
			doubt(ancestor, "stops", inherited, effect.Asset{})
		}
	}
	for _, ancestor := range without(joined, left) {
		for _, inherited := range new.passedDown[ancestor] {
			doubt(ancestor, "starts", effect.Asset{}, inherited)
		}
	}
	return doubts
}

// sortedOnce sorts the doubts about inherited settings, and drops the repeats.
func sortedOnce(doubts []gcpcanon.Doubt) []gcpcanon.Doubt {
	// The order of an export's lines must not show in a report.
	slices.SortFunc(doubts, func(a, b gcpcanon.Doubt) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Origin.Via, b.Origin.Via),
			cmp.Compare(a.Setting.Concern, b.Setting.Concern), cmp.Compare(a.Setting.Constraint, b.Setting.Constraint))
	})
	return slices.CompactFunc(doubts, func(a, b gcpcanon.Doubt) bool {
		return a.Resource == b.Resource && a.Origin.Via == b.Origin.Via && a.Setting.Concern == b.Setting.Concern && a.Setting.Constraint == b.Setting.Constraint
	})
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
