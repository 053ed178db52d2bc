package inventory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
)

// CompareAccess says who gains or loses access between e and a newer export. It reports
// each change once, where it is made, with the number of resources that it reaches. A
// grant that was already inherited is no gain.
//
// The export's custom roles are judged by their permissions, and other roles too under
// role.ByPermissions. The report's notes say what the exports do not hold. For exports
// that were read, it fails only if the context ends.
func (e *Export) CompareAccess(ctx context.Context, new *Export, opts ...gcpcanon.Option) (gcpcanon.Report, error) {
	if err := refuseUnread(e, new); err != nil {
		return gcpcanon.Report{}, err
	}
	entries, err := estate.Compare(ctx, &e.estate, &new.estate, withProjectNumbers(opts, e, new))
	if err != nil {
		return gcpcanon.Report{}, err
	}
	entries = slices.Concat(entries, contentDoubts(e, new, entries), truncationDoubts(e, new), exposureDoubts(e, new))
	return gcpcanon.NewReport(entries, nil, notesOn(opts, e, new)), nil
}

func doubtOn(target, cause string, effect gcpcanon.Effect) gcpcanon.ReportEntry {
	return gcpcanon.ReportEntry{Target: target, Access: gcpcanon.NewAccess(nil, nil, []gcpcanon.Doubt{{Cause: cause, Effect: effect}})}
}

// contentTypes names the content types as Cloud Asset Inventory does.
var contentTypes = []struct {
	content content
	name    string
}{{policyContent, "IAM_POLICY"}, {resourceContent, "RESOURCE"}, {accessPolicyContent, "ACCESS_POLICY"}}

// contentDoubts keeps an export that lacks a file from passing as one in which access was
// only removed. The entries are those that the comparison found.
func contentDoubts(old, new *Export, entries []gcpcanon.ReportEntry) []gcpcanon.ReportEntry {
	var doubts []gcpcanon.ReportEntry
	add := func(cause string) { doubts = append(doubts, doubtOn("the new export", cause, gcpcanon.MayGainOrLose)) }
	for _, t := range contentTypes {
		if old.content&t.content != 0 && new.content&t.content == 0 {
			add("it holds no " + t.name + " content, although the old one does")
		}
	}
	if len(doubts) > 0 {
		return doubts
	}
	if !new.estate.Whole && len(new.documents) == 0 && len(old.documents) == 0 {
		add("it holds no policy of any kind; export with --content-type=iam-policy")
	}
	// A role has an entry of its own only if some grant of it stays.
	isAboutRole := func(entry gcpcanon.ReportEntry) bool { return old.documents[entry.Target].kind == roleKind }
	if len(new.estate.Roles) == 0 && slices.ContainsFunc(entries, isAboutRole) {
		add("it holds no custom role, although roles of the old one are still granted")
	}
	for _, name := range lostLevels(old, new) {
		add("it lacks " + name + ", which cannot be deleted while a perimeter uses it")
	}
	for _, r := range old.estate.Resources() {
		if r.Parent == nil && r.Policy != "" && strings.HasPrefix(r.Name, hierarchy+"organizations/") && new.state(r.Name).policy.kind == nil {
			add("it lacks the policy of " + r.Name + ", which always has one, so a part of it is missing")
		}
	}
	return doubts
}

// lostLevels returns, sorted, the levels that only the old export has, although a perimeter
// of the new one uses them.
func lostLevels(old, new *Export) []string {
	isGone := map[string]bool{}
	for name := range old.estate.Levels {
		if _, exists := new.estate.Levels[name]; !exists {
			isGone[name] = true
		}
	}
	if len(isGone) == 0 {
		return nil
	}
	var lost []string
	for _, d := range new.estate.Perimeters {
		for name := range d.Model().AccessLevelUses() {
			if isGone[name] {
				lost = append(lost, name)
			}
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

// truncationDoubts doubts the roles, levels and perimeters that were cut short. The estate
// knows of the other assets that were.
func truncationDoubts(old, new *Export) []gcpcanon.ReportEntry {
	var entries []gcpcanon.ReportEntry
	for side, e := range []*Export{old, new} {
		for _, name := range slices.Sorted(maps.Keys(e.truncated)) {
			if kind := e.documents[name].kind; kind == roleKind || kind == levelKind || kind == perimeterKind {
				entries = append(entries, doubtOn(name, "in the "+[]string{"old", "new"}[side]+" export, the asset is truncated", gcpcanon.MayGainOrLose))
			}
		}
	}
	return entries
}

func exposureDoubts(old, new *Export) []gcpcanon.ReportEntry {
	var entries []gcpcanon.ReportEntry
	for _, name := range slices.Sorted(maps.Keys(new.exposures)) {
		for _, exposure := range new.exposures[name] {
			if _, wasThere := slices.BinarySearch(old.exposures[name], exposure); !wasThere {
				entries = append(entries, doubtOn(name, exposure, gcpcanon.MayGain))
			}
		}
	}
	return entries
}
