package boundary

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A Hierarchy returns the folders above a project or a folder, the nearest first, and
// whether those are surely all. The nil Hierarchy knows of none.
type Hierarchy func(place string) (above []string, isComplete bool)

// listings has the perimeters that list each place.
type listings[P any] map[string][]P

// lowest returns the perimeters that protect the first place of a lineage, and the position of the
// place that they list, or -1. If several places of it are listed, the lowest listing decides.
func (l listings[P]) lowest(lineage []string) (perimeters []P, height int) {
	for i, place := range lineage {
		if l[place] != nil {
			return l[place], i
		}
	}
	return nil, -1
}

// A Territory says which perimeter holds a project or a folder, on one side of a change. The
// enforced configurations make one territory, and the dry runs another.
type Territory struct {
	settings  *option.Settings
	hierarchy Hierarchy
	// listedBy leaves out the bridges.
	listedBy listings[string]
	// hasFolder holds the perimeters that list a folder.
	hasFolder map[string]bool
	// isVague says that some member has a name which may stand for any project.
	isVague bool
}

// NewTerritory returns the territory of some perimeters, which are given by name.
func NewTerritory(perimeters map[string]schema.Value, hierarchy Hierarchy, s *option.Settings) *Territory {
	t := &Territory{settings: s, hierarchy: hierarchy, listedBy: listings[string]{}, hasFolder: map[string]bool{}}
	for name, p := range perimeters {
		if p.Str("perimeterType") == bridge {
			continue
		}
		for _, member := range names(judgedConfig(p, s).Strings("resources")) {
			member = s.Projects.NameKey(member)
			t.listedBy[member] = append(t.listedBy[member], name)
			if isFolder(member) {
				t.hasFolder[name] = true
			} else if kindOf(member, s) == vaguePlace {
				t.isVague = true
			}
		}
	}
	return t
}

func isFolder(name string) bool { return strings.HasPrefix(name, "folders/") }

// WithFolders returns the perimeters that list a folder. Their members can change while
// their documents stay the same.
func (t *Territory) WithFolders() []string { return slices.Sorted(maps.Keys(t.hasFolder)) }

// ListedBy returns the perimeters that list a place by its own name.
func (t *Territory) ListedBy(place string) []string { return t.listedBy[place] }

// holds says whether a perimeter is the one that protects a place.
func (t *Territory) holds(perimeter, place string) gcpcanon.Verdict {
	lineage, isComplete := []string{place}, false
	if host := hostOf(place, t.settings); host != "" {
		lineage = append(lineage, host)
	}
	if t.hierarchy != nil {
		var above []string
		above, isComplete = t.hierarchy(lineage[len(lineage)-1])
		lineage = append(lineage, above...)
	}
	protectors, height := t.listedBy.lowest(lineage)
	switch {
	case height != 0 && t.isVague:
		return gcpcanon.Depends
	case slices.Contains(protectors, perimeter):
		return gcpcanon.Yes
	case height < 0 && !isComplete && t.hasFolder[perimeter]:
		return gcpcanon.Depends
	}
	return gcpcanon.No
}

// Surroundings is what lies around the perimeters that are compared.
type Surroundings struct {
	Old, New *Territory
	// Moved lists the projects and folders that get another parent.
	Moved []string
}

// A Reach is what the folders of one perimeter bring into it. The zero Reach knows nothing.
type Reach struct {
	// Transfers lists, sorted, the places that join or leave the perimeter although it does not
	// list them, and Unsure those that may.
	Transfers, Unsure []string
	perimeter         string
	old, new          *Territory
}

// ReachOf works out what the listings of the other perimeters, and the moves, do to one.
func (s Surroundings) ReachOf(perimeter string) Reach {
	if !s.Old.hasFolder[perimeter] && !s.New.hasFolder[perimeter] {
		return Reach{}
	}
	r := Reach{perimeter: perimeter, old: s.Old, new: s.New}
	places := slices.AppendSeq(slices.AppendSeq(slices.Clone(s.Moved), maps.Keys(s.Old.listedBy)), maps.Keys(s.New.listedBy))
	for _, place := range sortedSet(places) {
		before, after := s.Old.listedBy[place], s.New.listedBy[place]
		isOwn := slices.Contains(before, perimeter) || slices.Contains(after, perimeter)
		if isOwn || before != nil && after != nil {
			continue
		}
		switch m, isKnown := r.moveOf(place); {
		case !isKnown:
			r.Unsure = append(r.Unsure, place)
		case m == leaves || m == joins:
			r.Transfers = append(r.Transfers, place)
		}
	}
	return r
}

func (r Reach) moveOf(place string) (m move, isKnown bool) {
	before, after := r.old.holds(r.perimeter, place), r.new.holds(r.perimeter, place)
	if before == gcpcanon.Yes {
		m |= leaves
	}
	if after == gcpcanon.Yes {
		m |= joins
	}
	return m, before != gcpcanon.Depends && after != gcpcanon.Depends
}

// reversed returns the reach with the sides swapped.
func (r Reach) reversed() Reach {
	r.old, r.new = r.new, r.old
	return r
}

// knownMove says whether a project is inside the perimeter before and after the change, if
// the hierarchy shows that. It also answers for a folder in Transfers. It does not for any
// other folder, since some of its projects may join while others leave.
func (r Reach) knownMove(place string) (m move, isKnown bool) {
	if r.old == nil || !isProjectNumber(place) && !has(r.Transfers, place) {
		return staysOutside, false
	}
	return r.moveOf(place)
}

func (r Reach) doubtUnsure(record *proof.Record, path string) {
	for _, place := range r.Unsure {
		record.Doubt(path, proof.Obstacle{Code: gcpcanon.DoubtMembership, Detail: usertext.Plain(place) +
			" may lie in one of the perimeter's folders, and then joins or leaves it, since the lowest listing decides"})
	}
}
