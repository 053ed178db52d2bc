package inventory

import (
	"iter"
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/reach"
	"github.com/gcpcanon/gcpcanon/internal/world"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// A Grant gives one member one role on a resource and all below it.
type Grant struct {
	// Resource is the resource on which the grant stands.
	Resource gcpcanon.Resource `json:"resource"`
	// Member has its address in lower case. On a dataset it may also be an authorized view,
	// routine or dataset.
	Member gcpcanon.Principal `json:"member"`
	// Role is, for a grant that is no binding, the role that gives the same.
	Role gcpcanon.Role `json:"role"`
	// Condition is the CEL under which the grant applies, or "".
	Condition string    `json:"condition,omitempty"`
	Kind      GrantKind `json:"kind,omitempty"`
	// Doubt is set if the grant needs something more that cannot be read, such as a
	// condition that is hidden.
	Doubt gcpcanon.DoubtCode `json:"doubt,omitempty"`
	// IsPrevented says that public access prevention surely overrides this grant to the public.
	IsPrevented bool `json:"isPrevented,omitzero"`
}

// A GrantKind says how a grant is made.
type GrantKind string

const (
	// Binding is the zero GrantKind: a binding of an allow policy, or an entry of a dataset's
	// access list.
	Binding = GrantKind(reach.Binding)
	// BucketACL is an entry of a bucket's ACL. A bucket with uniform access has none.
	BucketACL = GrantKind(reach.BucketACL)
	// DefaultObjectACL is an entry of the ACL with which a bucket's new objects start.
	DefaultObjectACL = GrantKind(reach.DefaultObjectACL)
	// InvokerCheckOff is a Cloud Run service that does not check its callers.
	InvokerCheckOff = GrantKind(reach.InvokerCheckOff)
)

func (e *Export) grantOf(w *world.World, g reach.Grant) Grant {
	return Grant{
		Resource: w.Resource(g.On.Name), Member: g.Member, Role: g.Role, Condition: g.Condition(), Kind: GrantKind(g.Kind),
		Doubt: g.Doubt(), IsPrevented: e.estate.Prevention(g.On, g.Member) == estate.Prevented,
	}
}

// Grants yields every grant once, where it stands, in an order that does not depend on that
// of the export's lines. An export that was not read has none.
func (e *Export) Grants(opts ...gcpcanon.Option) iter.Seq[Grant] {
	return func(yield func(Grant) bool) {
		if e.Len() == 0 {
			return
		}
		w := worldOf(opts, e)
		view := e.estate.View(w)
		for batch := range reach.Batches(e.estate.Resources()) {
			for _, g := range e.audit.GrantsOn(view, w, batch...) {
				if !yield(e.grantOf(w, g)) {
					return
				}
			}
		}
	}
}

// Perimeters yields the service perimeters, sorted by name.
func (e *Export) Perimeters() iter.Seq[perimeter.Perimeter] {
	return modelsOf[perimeter.Perimeter](e, perimeterKind)
}

// Levels yields the access levels, sorted by name.
func (e *Export) Levels() iter.Seq[level.Level] { return modelsOf[level.Level](e, levelKind) }

func modelsOf[M any](e *Export, kind *documentKind) iter.Seq[M] {
	return func(yield func(M) bool) {
		if e.Len() == 0 {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(e.documents)) {
			if e.documents[name].kind != kind {
				continue
			}
			parsed, _ := binder.For[M]().Parse(e.documents[name].json()) // Only what parses is stored.
			if !yield(parsed) {
				return
			}
		}
	}
}

// Ancestors returns the full names of what stands above a resource, the nearest first.
// isComplete is false if the export does not say what stands above the last. The resource is
// named as for [Export.Who], and the error is [gcpcanon.ErrNotFound] if the export lacks it.
func (e *Export) Ancestors(resource string, opts ...gcpcanon.Option) (ancestors []gcpcanon.Resource, isComplete bool, err error) {
	if err := refuseUnread(e); err != nil {
		return nil, false, err
	}
	w := worldOf(opts, e)
	r, err := e.find(w, resource)
	if err != nil {
		return nil, false, err
	}
	isComplete = r.Placed
	for ancestor := range e.estate.Lineage(r.Parent) {
		ancestors = append(ancestors, w.Resource(ancestor.Name))
		isComplete = ancestor.Placed
	}
	return ancestors, isComplete, nil
}
