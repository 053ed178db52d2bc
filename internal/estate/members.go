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
	isIn := world.Closure(set, func(p gcpcanon.Principal) []gcpcanon.Principal {
		listed, _ := s.listed(p)
		return listed
	})
	delete(isIn, set)
	_, isComplete = s.listed(set)
	return slices.Sorted(maps.Keys(isIn)), isComplete
}

// listed returns the direct members of a set, and whether all are known at every depth.
func (s *scope) listed(set gcpcanon.Principal) (members []gcpcanon.Principal, isComplete bool) {
	if kind, path, _ := strings.Cut(string(set), ":"); kind == "view" || kind == "routine" || kind == "dataset" {
		return s.readersOf(path), false
	}
	role, id := BasicSetOf(set)
	if role == "" {
		return s.groups().Members(set), s.groups().IsComplete(set)
	}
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

// readersOf returns those who are granted something on an authorized view, routine or dataset,
// given as PROJECT/DATASET or PROJECT/DATASET/ID. They see what its queries select.
func (s *scope) readersOf(path string) (readers []gcpcanon.Principal) {
	project, rest, _ := strings.Cut(path, "/")
	datasetID, id, _ := strings.Cut(rest, "/")
	dataset := "//bigquery.googleapis.com/projects/" + project + "/datasets/" + datasetID
	for _, name := range []string{dataset, dataset + "/tables/" + id, dataset + "/routines/" + id} {
		r := s.find(s.side.world.Resource(name))
		if r == nil {
			continue
		}
		for grant := range (View{s.side}).Grants(r, new(schema.Unpacker)) {
			readers = append(readers, MemberOn(s.side.world, grant.Member, r.Name))
		}
	}
	return readers
}
