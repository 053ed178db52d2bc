// Package estate judges documents that are attached to resources, before and after a
// change. A Terraform plan shows a part of an estate, and an export all of it.
//
// Access to a resource is what the resource and its ancestors grant, less what they
// deny. [Compare] does not work that out for every resource. It judges each change
// where it is made, which covers everything below:
//
//   - A new grant is compared with all that the old side granted there (allow.go).
//   - A denial that ends is compared with all that the new side denies there (deny.go).
//   - A resource that moves is compared under its old and new ancestors (move.go).
//   - A role or level that changes is followed to where it is used (roles.go, levels.go).
//   - Perimeters stand apart from the hierarchy, and are compared in pairs.
package estate

import (
	"iter"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// An Estate is one side of a comparison. The zero Estate is empty and ready to be
// filled. Once it is filled, it is safe to share between goroutines.
type Estate struct {
	// Whole says that the estate holds every allow policy that there is, so that a
	// role which none of them grants is held by nobody.
	Whole bool

	// These hold documents by the name under which others refer to them.
	Roles      map[string]Document[role.Role]
	Levels     map[string]Document[level.Level]
	Perimeters map[string]Document[perimeter.Perimeter]

	table
}

// A Resource is something that documents are attached to. An export has millions, so
// it is kept small.
type Resource struct {
	Name   string
	Parent *Resource
	// Policy is the resource's allow policy as JSON that is known to parse, or "". It is
	// parsed only if it changed or if something below it did.
	Policy string
	// Attached is nil for a resource that has nothing else.
	Attached *Attached
	// Reach counts the resource and all below it, or is 0 if that is not known.
	Reach int32
	// Placed says that Parent is known, even if there is none.
	Placed bool
	// Marks holds flags for the code that fills the estate. This package does not
	// read them.
	Marks uint8
}

// Attached holds a resource's documents. Those of one kind add up.
type Attached struct {
	Policies []Document[iampolicy.Policy]
	Datasets []Document[dataset.AccessList]
	Denies   []Document[deny.Policy]
	Gaps     []Gap
}

// Attach returns the resource's documents, for adding to them.
func (r *Resource) Attach() *Attached {
	if r.Attached == nil {
		r.Attached = new(Attached)
	}
	return r.Attached
}

// Documents returns the resource's documents. A nil resource has none.
func (r *Resource) Documents() Attached {
	if r == nil || r.Attached == nil {
		return Attached{}
	}
	return *r.Attached
}

// ParentName returns the name of the resource's parent, or "".
func (r *Resource) ParentName() string {
	if r.Parent == nil {
		return ""
	}
	return r.Parent.Name
}

// Lineage yields the resource and then its ancestors, the nearest first. A nil
// resource has none.
func (r *Resource) Lineage() iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for at := r; at != nil; at = at.Parent {
			if !yield(at) {
				return
			}
		}
	}
}
