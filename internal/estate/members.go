package estate

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// BasicSetOf returns the role and the project of a set such as projectViewer:. The role is
// empty for any other principal.
func BasicSetOf(p gcpcanon.Principal) (role gcpcanon.Role, project string) {
	for _, set := range basicSets {
		if project, isCut := strings.CutPrefix(string(p), set.prefix); isCut {
			return set.role, project
		}
	}
	return "", ""
}

// IsBasicRole reports whether a role puts its holders in a set such as projectViewer:.
func IsBasicRole(role gcpcanon.Role) bool {
	return slices.ContainsFunc(basicSets, func(set basicSet) bool { return set.role == role })
}

// MemberOn returns the name that a member of a resource's grant has everywhere else. That
// differs only for a dataset's special group, which means a set of the dataset's own project.
func MemberOn(w *world.World, member gcpcanon.Principal, resource string) gcpcanon.Principal {
	for _, set := range basicSets {
		if string(member) == set.specialGroup {
			_, path := naming.Split(resource)
			return w.Principal(string(set.member(naming.ProjectOf(path))))
		}
	}
	return member
}

// WhetherPrevented is what a grant to the public depends on where that is MaybePrevented.
const WhetherPrevented = "whether public access is prevented"

// Prevention returns what applies to the public grants that reach a resource.
func (e *Estate) Prevention(r *Resource, member gcpcanon.Principal) Prevention {
	if !principal.IsPublic(member) {
		return NotPrevented
	}
	return e.preventionOn(r.Name, r)
}

func (s *scope) Members(set gcpcanon.Principal) (members []gcpcanon.Principal, isComplete bool) {
	set = s.side.world.Principal(string(set))
	own := s.listOf(set)
	if s.leadsToManyViews(set) {
		return slices.Concat([]gcpcanon.Principal{""}, own.members), false
	}
	isIn := world.Closure(set, func(p gcpcanon.Principal) []gcpcanon.Principal { return s.listOf(p).members })
	delete(isIn, set)
	return slices.Sorted(maps.Keys(isIn)), own.isComplete
}

// mostNestedViews limits the views that are followed from one that is authorized. Where views read
// one another in circles, each would otherwise take as long as the whole estate.
const mostNestedViews = 256

func (s *scope) leadsToManyViews(set gcpcanon.Principal) bool {
	followed := 0
	world.Closure(set, func(view gcpcanon.Principal) []gcpcanon.Principal {
		followed++
		if followed > mostNestedViews {
			return nil
		}
		if _, isKnown := s.farReaching.Load(view); isKnown {
			// All that this view leads to would be followed too.
			followed += mostNestedViews
			return nil
		}
		return s.listOf(view).views
	})
	if followed > mostNestedViews {
		s.farReaching.Store(set, true)
	}
	return followed > mostNestedViews
}

// A memberList is the direct members of a set, sorted.
type memberList struct {
	members []gcpcanon.Principal
	// views has those that are authorized views, routines or datasets.
	views []gcpcanon.Principal
	// isComplete says that all are known, at every depth.
	isComplete bool
}

func (s *scope) listOf(set gcpcanon.Principal) memberList {
	if role, _ := BasicSetOf(set); role == "" && !principal.IsAuthorizedResource(set) {
		return memberList{members: s.groups().Members(set), isComplete: s.groups().IsComplete(set)}
	}
	return s.lists.Get(set, func() memberList {
		members, isComplete := s.listed(set)
		slices.Sort(members)
		list := memberList{members: slices.Compact(members), isComplete: isComplete}
		list.views = slices.DeleteFunc(slices.Clone(list.members), func(p gcpcanon.Principal) bool { return !principal.IsAuthorizedResource(p) })
		return list
	})
}

// listed returns the direct members of a set that the estate opens, and whether all are known at every depth.
func (s *scope) listed(set gcpcanon.Principal) (members []gcpcanon.Principal, isComplete bool) {
	if principal.IsAuthorizedResource(set) {
		kind, path, _ := strings.Cut(string(set), ":")
		return s.readersOf(kind, path), false
	}
	role, id := BasicSetOf(set)
	project := s.side.container("projects/" + id)
	isComplete = project != nil && s.side.Whole && policyOf(s.side.bottom().Find(project.Name)) != ""
	for at := range s.side.Lineage(project) {
		isComplete = isComplete && len(View{s.side}.Gaps(at)) == 0
		for _, grant := range s.side.readAncestor(at).grants {
			if member := world.Parse(grant.Member); grant.Role == role && !member.Deleted {
				members = append(members, grant.Member)
				isComplete = isComplete && (member.IsIndividual || s.groups().IsComplete(grant.Member))
			}
		}
	}
	return members, isComplete
}

// readersOf returns those who may read an authorized view, routine or dataset, given as
// PROJECT/DATASET/ID, where a dataset has a type such as VIEWS for the ID. They see what its queries
// select. Any grant on it counts, and so does one above its dataset unless its role cannot use it.
func (s *scope) readersOf(kind, path string) (readers []gcpcanon.Principal) {
	project, rest, _ := strings.Cut(path, "/")
	datasetID, id, _ := strings.Cut(rest, "/")
	dataset := s.side.world.Resource(datasetsPrefix + project + "/datasets/" + datasetID)
	var places []*Resource
	for _, r := range s.aroundViews()[dataset] {
		if kind == "dataset" || r == s.find(dataset) || strings.HasSuffix(r.Name, "/"+id) {
			places = append(places, r)
		}
	}
	view := View{s.side}
	var unpacker schema.Unpacker
	for _, r := range places {
		for grant := range view.Grants(r, &unpacker) {
			readers = append(readers, MemberOn(s.side.world, grant.Member, r.Name))
		}
	}
	for _, r := range s.mayBeAbove(dataset) {
		for grant := range view.Grants(r, &unpacker) {
			contents := s.side.roles.Of(grant.Role)
			canUse := contents.Permissions.Has("bigquery.tables.getData") || kind != "view" && contents.Permissions.Has("bigquery.routines.get")
			// A dataset's default access list lets in the holders of basic roles.
			if !contents.Known || IsBasicRole(grant.Role) || canUse {
				readers = append(readers, grant.Member)
			}
		}
	}
	return readers
}

const datasetsPrefix = "//bigquery.googleapis.com/projects/"

// mayBeAbove returns the containers that hold a resource, or may.
func (s *scope) mayBeAbove(name gcpcanon.Resource) []*Resource {
	r := s.find(name)
	names, isComplete := s.lineage(name)
	if r != nil && isComplete {
		return slices.Collect(s.side.Lineage(r))[1:]
	}
	// The answer is the same for all that one project holds.
	nearest := names[min(1, len(names)-1)]
	return s.above.Get(nearest, func() []*Resource {
		return slices.DeleteFunc(slices.Clone(s.aroundViews()[""]), func(container *Resource) bool {
			return s.Holds(gcpcanon.Resource(container.Name), name) == gcpcanon.No
		})
	})
}

// findAroundViews lists each dataset and all that is in it under the dataset's one name, and the
// containers under "".
func (s *scope) findAroundViews() map[gcpcanon.Resource][]*Resource {
	around := map[gcpcanon.Resource][]*Resource{}
	for _, r := range s.side.Resources() {
		_, isContainer := naming.ContainerIn(r.Name)
		project, rest, isInDataset := strings.Cut(r.Name, "/datasets/")
		switch {
		case isContainer:
			around[""] = append(around[""], r)
		case isInDataset && strings.HasPrefix(project, datasetsPrefix):
			id, _, _ := strings.Cut(rest, "/")
			dataset := s.side.world.Resource(project + "/datasets/" + id)
			around[dataset] = append(around[dataset], r)
		}
	}
	return around
}
