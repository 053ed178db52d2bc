package estate

import (
	"slices"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A scope answers questions about names from one side. It is safe for concurrent use.
type scope struct {
	side *side
	// renamed has the resources whose one name is not the name that they are kept under.
	renamed func() map[gcpcanon.Resource]*Resource
	groups  func() *world.Groups
	// aroundViews has the resources on which the readers of a view may be granted.
	aroundViews func() map[gcpcanon.Resource][]*Resource
	// above has the containers that may hold the datasets of a project.
	above world.Cache[gcpcanon.Resource, []*Resource]
	// lists has the direct members of each view and of each set such as projectViewer:.
	lists world.Cache[gcpcanon.Principal, memberList]
	// farReaching has the views that were found to lead to too many others.
	farReaching sync.Map
	// locations has each name that has been asked about. Guardrails ask about every pair of a
	// rule and a finding.
	locations world.Cache[gcpcanon.Resource, *location]
	ancestors world.Cache[gcpcanon.Resource, *splitName]
}

// NewScope returns the scope of the new side of a comparison. For a single estate, give it as
// both sides. The estates must not change afterwards.
func NewScope(old, new *Estate, w *world.World) gcpcanon.Scope {
	s := &scope{side: newSide(new, w), groups: sync.OnceValue(w.Groups)}
	s.side.learnRoles(w.Settings.NewRoles, newSide(old, w))
	s.aroundViews = sync.OnceValue(s.findAroundViews)
	s.renamed = sync.OnceValue(func() map[gcpcanon.Resource]*Resource {
		renamed := map[gcpcanon.Resource]*Resource{}
		for _, r := range new.Resources() {
			if name := w.Resource(r.Name); string(name) != r.Name {
				renamed[name] = r
			}
		}
		return renamed
	})
	return s
}

func (s *scope) find(name gcpcanon.Resource) *Resource {
	if r := s.side.Find(string(name)); r != nil {
		return r
	}
	return s.renamed()[name]
}

// A location is a resource's one name, taken apart, with its ancestors.
type location struct {
	// lineage starts with the name itself, and isComplete says that it surely has all the ancestors.
	lineage    []*splitName
	isComplete bool
}

// A splitName is the parts of a full name.
type splitName struct {
	host, path, account string
	// project is zero if the path starts with none. inProject is what follows it there.
	project   world.Project
	inProject string
	// rank is the position of a container's kind in containerKinds, or -1.
	rank            int
	isAccessContext bool
}

// containerKinds has the lowest kind first.
var containerKinds = []string{"projects/", "folders/", "organizations/"}

const (
	folderRank       = 1
	organizationRank = 2
)

// locate returns nil for a name that is not full.
func (s *scope) locate(name gcpcanon.Resource) *location {
	return s.locations.Get(name, func() *location {
		name := s.side.world.Resource(string(name))
		if !name.IsFull() {
			return nil
		}
		names, isComplete := s.lineage(name)
		l := &location{lineage: make([]*splitName, len(names)), isComplete: isComplete}
		l.lineage[0] = s.split(name)
		for i, ancestor := range names[1:] {
			l.lineage[i+1] = s.ancestors.Get(ancestor, func() *splitName { return s.split(ancestor) })
		}
		return l
	})
}

func (s *scope) split(name gcpcanon.Resource) *splitName {
	n := &splitName{account: naming.AccountIn(string(name)), isAccessContext: strings.HasPrefix(string(name), naming.AccessContext)}
	n.host, n.path = naming.Split(string(name))
	if id := naming.ProjectOf(n.path); id != "" {
		n.project, n.inProject = s.side.world.Project(id), n.path[len("projects/")+len(id):]
	}
	container, isContainer := naming.ContainerIn(string(name))
	n.rank = slices.IndexFunc(containerKinds, func(kind string) bool { return isContainer && strings.HasPrefix(container, kind) })
	return n
}

func (s *scope) Holds(outerName, innerName gcpcanon.Resource) gcpcanon.Verdict {
	above, inner := s.locate(outerName), s.locate(innerName)
	if above == nil || inner == nil {
		return gcpcanon.Depends
	}
	outer := above.lineage[0]
	verdict := gcpcanon.No
	for _, name := range inner.lineage {
		switch outer.encloses(name) {
		case gcpcanon.Yes:
			return gcpcanon.Yes
		case gcpcanon.Depends:
			verdict = gcpcanon.Depends
		case gcpcanon.No:
		}
	}
	if !inner.isComplete && outer.mayStandAbove(inner.lineage[len(inner.lineage)-1]) {
		return gcpcanon.Depends
	}
	return verdict
}

// lineage returns a name and those of its ancestors, and whether those are surely all. Where the
// estate does not place a resource, its name may still show its project or organization.
func (s *scope) lineage(name gcpcanon.Resource) (names []gcpcanon.Resource, isComplete bool) {
	for name != "" && !slices.Contains(names, name) {
		names = append(names, name)
		r := s.find(name)
		// A gap that can hide anything can hide another parent.
		isPlaced := r != nil && r.Placed && !slices.ContainsFunc(r.Gaps(), func(gap Gap) bool { return gap.Hides == Anything })
		switch {
		case !isPlaced:
			name = s.side.world.Resource(containerInName(name))
		case r.Parent == nil:
			return names, true
		default:
			name = s.side.world.Resource(r.Parent.Name)
		}
	}
	return names, false
}

// containerInName returns the container with which the path of a name starts, or "".
func containerInName(name gcpcanon.Resource) string {
	_, path := naming.Split(string(name))
	collection, rest, _ := strings.Cut(path, "/")
	id, _, isInside := strings.Cut(rest, "/")
	// Google writes these two in place of a project that it does not name.
	if !isInside || id == "-" || id == "_" || !naming.IsContainer(collection+"/"+id) {
		return ""
	}
	return collection + "/" + id
}

// encloses says whether a name is another, or starts it, as a dataset's does a table's.
func (n *splitName) encloses(inner *splitName) gcpcanon.Verdict {
	if n.account != "" && inner.account != "" && strings.Contains(n.account, "@") != strings.Contains(inner.account, "@") {
		// Nothing has paired the unique ID of the one with an address.
		return gcpcanon.Depends
	}
	if n.host != inner.host {
		return gcpcanon.No
	}
	verdict, outerPath, innerPath := gcpcanon.Yes, n.path, inner.path
	if n.project != (world.Project{}) && inner.project != (world.Project{}) {
		verdict, outerPath, innerPath = n.project.Same(inner.project), n.inProject, inner.inProject
	}
	rest, isCut := strings.CutPrefix(innerPath, outerPath)
	if !isCut || rest != "" && rest[0] != '/' {
		return gcpcanon.No
	}
	return verdict
}

// mayStandAbove reports whether one resource could be an ancestor of another, whose parent is
// not known. Only folders stand above their own kind.
func (n *splitName) mayStandAbove(inner *splitName) bool {
	if inner.isAccessContext {
		// An access policy belongs to an organization, whatever its scope is.
		return n.rank == organizationRank
	}
	return n.rank > inner.rank || n.rank == folderRank && inner.rank == folderRank
}

func (s *scope) SameRole(a, b gcpcanon.Role) gcpcanon.Verdict { return s.side.world.SameRole(a, b) }

func (s *scope) Permissions(role gcpcanon.Role) (gcpcanon.Permissions, bool) {
	contents := s.side.roles.Of(s.side.world.Role(string(role)))
	return contents.Permissions, contents.Known
}

func (s *scope) Project(idOrNumber string) (id, number string, isOurs bool) {
	project := s.side.world.Project(idOrNumber)
	// Only an export counts the reach of its resources.
	r := s.side.container("projects/" + idOrNumber)
	return project.ID, project.Number, r != nil && r.Reach > 0
}

func (s *scope) HidesAccounts(name gcpcanon.Resource) bool {
	l := s.locate(name)
	if l == nil {
		return true
	}
	if l.lineage[0].account == "" && l.lineage[0].rank < 0 {
		return false
	}
	names, _ := s.lineage(s.side.world.Resource(string(name)))
	isExported := func(name gcpcanon.Resource) bool {
		r := s.find(name)
		return r != nil && r.Reach > 0
	}
	return !s.side.Whole || !slices.ContainsFunc(names, isExported)
}
