// Package estate judges documents that are attached to resources, before and after a
// change. One document is an estate of one resource, a Terraform plan is a part of an
// estate with a change laid over it, and an export is a whole estate.
//
// Access to a resource is what the resource and its ancestors grant, less what they
// deny. [Compare] does not work that out for every resource. It judges each change
// where it is made, which covers everything below:
//
//   - A new grant is compared with all that the old side granted there (allow.go).
//   - A denial that ends is compared with all that the new side denies there (deny.go).
//   - A resource that moves is compared under its old and new ancestors (move.go).
//   - A role or level that changes is followed to where it is used (roles.go, levels.go).
//   - A perimeter is compared with what its folders bring into it (perimeters.go).
//   - A public grant counts only where nothing prevents public access (public.go).
//   - An account that was deleted and made again holds nothing from before (accounts.go).
package estate

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// An Estate is one side of a comparison. Once it is filled, it is safe to share between goroutines.
type Estate struct {
	// Whole says that the estate holds every allow policy that there is, so that a
	// role which none of them grants is held by nobody.
	Whole bool
	// These hold documents by the name under which policies refer to them.
	Roles, Levels, Perimeters map[string]Document
	// Accounts holds the unique ID of each service account that is known, by its address in
	// lower case. An address whose ID differs between the sides is a new principal.
	Accounts map[string]string

	// base is what the estate is laid over, or nil. The table and the uses then hold only
	// what differs from the base.
	base *Estate
	table
	uses usesIndex
}

// New returns an empty estate.
func New() *Estate {
	return &Estate{Roles: map[string]Document{}, Levels: map[string]Document{}, Perimeters: map[string]Document{}, Accounts: map[string]string{}}
}

// Overlay returns an estate that has all of e, and that can be changed while e stays as it
// is. Only what is changed takes time to compare.
func (e *Estate) Overlay() *Estate {
	return &Estate{
		Whole: e.Whole, Roles: maps.Clone(e.Roles), Levels: maps.Clone(e.Levels), Perimeters: maps.Clone(e.Perimeters),
		Accounts: maps.Clone(e.Accounts), base: e,
	}
}

// bottom returns the estate that lies under all overlays. Under a plan, that is the export
// if there is one.
func (e *Estate) bottom() *Estate {
	for e.base != nil {
		e = e.base
	}
	return e
}

// holdsPoliciesAt reports whether an export holds a policy on a resource, which may be nil, or
// above it. The export then covers the resource, and a policy that is missing there or below
// is an empty one.
func (e *Estate) holdsPoliciesAt(r *Resource) bool {
	if r == nil {
		return false
	}
	export := e.bottom()
	for at := range export.Lineage(export.Find(r.Name)) {
		if at.Policy != "" {
			return true
		}
	}
	return false
}

// A Resource is something that documents are attached to. An export has millions, so
// it is kept small.
type Resource struct {
	Name string
	// Parent may be a resource of a base that an overlay has changed. [Estate.Lineage] finds
	// the one that counts.
	Parent *Resource
	// Policy is the resource's allow policy, or "". It is opened only if it changed or if
	// something below it did. Whoever sets it must [Estate.Record] its uses.
	Policy schema.Packed
	// Reach counts the resource and all below it, or is 0 if that is not known.
	Reach int32
	// Placed says that Parent is known, even if there is none.
	Placed bool
	// Prevention is what the resource itself says of public access: a bucket by its setting,
	// and a project, a folder or an organization by the constraint storage.publicAccessPrevention.
	Prevention Prevention
	// Marks holds flags for the code that fills the estate. This package does not
	// read them.
	Marks uint8
	// rest is nil for a resource that has nothing else, as most do.
	rest *attached
}

type attached struct {
	// documents holds allow policies, datasets' access lists and deny policies, which add up.
	documents []Document
	gaps      []Gap
	movedBy   []string
}

// Find returns the resource with a name, or nil.
func (e *Estate) Find(name string) *Resource {
	r := e.find(name)
	if r == nil && e.base != nil {
		return e.base.Find(name)
	}
	return r
}

// Lookup is Find for any name of a resource. It may have to look at every one.
func (e *Estate) Lookup(w *world.World, name string) *Resource {
	wanted := w.Resource(name)
	if r := cmp.Or(e.Find(name), e.Find(string(wanted))); r != nil {
		return r
	}
	for _, r := range e.Resources() {
		if w.Resource(r.Name) == wanted {
			return r
		}
	}
	return nil
}

// Resource returns the resource with a name, for changing it. It adds one if there is none.
func (e *Estate) Resource(name string) *Resource {
	r, isNew := e.ensure(name)
	if !isNew || e.base == nil {
		return r
	}
	if under := e.base.Find(name); under != nil {
		*r = *under
		r.rest = &attached{documents: slices.Clip(under.Documents()), gaps: slices.Clip(under.Gaps())}
	}
	return r
}

// Resources returns the resources in the order in which they were added. Do not change the slice.
func (e *Estate) Resources() []*Resource {
	if e.base == nil {
		return e.resources
	}
	all := slices.Clone(e.base.Resources())
	for i, r := range all {
		all[i] = e.current(r)
	}
	for _, r := range e.resources {
		if e.base.Find(r.Name) == nil {
			all = append(all, r)
		}
	}
	return all
}

// current returns a resource, which may be of a base or nil, as this estate has it.
func (e *Estate) current(r *Resource) *Resource {
	if r == nil || e.base == nil {
		return r
	}
	return e.Find(r.Name)
}

// Lineage yields a resource and then its ancestors, the nearest first. A nil resource has none.
func (e *Estate) Lineage(r *Resource) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for at := e.current(r); at != nil; at = e.current(at.Parent) {
			if !yield(at) {
				return
			}
		}
	}
}

// Ancestors returns the names of a resource's ancestors, the nearest first.
func (e *Estate) Ancestors(r *Resource) []string {
	var names []string
	for ancestor := range e.Lineage(r.Parent) {
		names = append(names, ancestor.Name)
	}
	return names
}

// isAtOrAbove reports whether a resource with some name is r or one of its ancestors.
func (e *Estate) isAtOrAbove(name string, r *Resource) bool {
	for at := range e.Lineage(r) {
		if at.Name == name {
			return true
		}
	}
	return false
}

// Attach adds documents to a resource that [Estate.Resource] returned.
func (e *Estate) Attach(r *Resource, documents ...Document) {
	rest := r.attached()
	rest.documents = append(rest.documents, documents...)
	for _, d := range documents {
		e.Record(r, d.uses())
	}
}

// Detach takes the allow policy and all other documents off a resource that [Estate.Resource] returned.
func (r *Resource) Detach() { r.Policy, r.attached().documents = "", nil }

// AddGap records something that is not known about a resource that [Estate.Resource] returned.
func (r *Resource) AddGap(gap Gap) { r.attached().gaps = append(r.attached().gaps, gap) }

// Move gives a resource that [Estate.Resource] returned another parent, or an unknown one if
// that is nil. The addresses are those of the Terraform resources that move it, and go into
// the origin of all that follows from the move.
func (r *Resource) Move(parent *Resource, addresses ...string) {
	r.Parent, r.Placed = parent, parent != nil
	r.attached().movedBy = union(r.MovedBy(), slices.Sorted(slices.Values(addresses)))
}

// MovedBy returns, sorted, the addresses that [Resource.Move] was given. A nil resource has none.
func (r *Resource) MovedBy() []string {
	if r == nil || r.rest == nil {
		return nil
	}
	return r.rest.movedBy
}

// isTop reports whether it is known that nothing stands above the resource.
func (r *Resource) isTop() bool {
	return r.Parent == nil && (r.Placed || strings.HasPrefix(r.Name, naming.Hierarchy+"organizations/"))
}

func (r *Resource) attached() *attached {
	if r.rest == nil {
		r.rest = new(attached)
	}
	return r.rest
}

// Documents returns the resource's documents but its Policy. A nil resource has none.
func (r *Resource) Documents() []Document {
	if r == nil || r.rest == nil {
		return nil
	}
	return r.rest.documents
}

// Gaps returns what is not known about the resource. A nil resource has none.
func (r *Resource) Gaps() []Gap {
	if r == nil || r.rest == nil {
		return nil
	}
	return r.rest.gaps
}

// ParentName returns the name of the resource's parent, or "".
func (r *Resource) ParentName() string {
	if r.Parent == nil {
		return ""
	}
	return r.Parent.Name
}
