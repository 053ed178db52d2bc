package estate

import (
	"cmp"
	"context"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A comparison holds both sides of a change.
type comparison struct {
	old, new *side
	world    *world.World
	memory   condition.Memory
	// remade holds the accounts whose names stand for someone else on the new side.
	remade map[gcpcanon.Principal]bool
	// grantsToRemade holds the resources of the new side that may grant to one of them.
	grantsToRemade map[*Resource]bool
}

// Compare returns what each change does to access. It fails only if the context ends.
func Compare(ctx context.Context, old, new *Estate, w *world.World) (proof.Findings, error) {
	c := &comparison{old: newSide(old, w), new: newSide(new, w), world: w}
	c.old.learnRoles(w.Settings.OldRoles, c.new)
	c.new.learnRoles(w.Settings.NewRoles, c.old)
	c.remade = c.remadeAccounts()
	if new.base != nil {
		c.new.undenied = c.remade
	}
	grantors, err := c.grantorsToRemade(ctx)
	if err != nil {
		return proof.Findings{}, err
	}
	c.grantsToRemade = grantors
	var parts []proof.Findings
	for _, step := range []func(context.Context) ([]proof.Findings, error){
		c.keptAndAddedResources, c.removedResources, c.roles, c.levels, c.perimeters,
	} {
		found, err := step(ctx)
		if err != nil {
			return proof.Findings{}, err
		}
		parts = append(parts, found...)
	}
	return proof.Join(parts), nil
}

// CompareDocuments is Compare for one document that replaces another, on a resource of which
// nothing else is known.
func CompareDocuments(old, new Document, w *world.World) proof.Findings {
	before, after := New(), New()
	before.Attach(before.Resource(""), old)
	after.Attach(after.Resource(""), new)
	found, _ := Compare(context.Background(), before, after, w) // This context never ends.
	return found.From(gcpcanon.Origin{})
}

func (c *comparison) keptAndAddedResources(ctx context.Context) ([]proof.Findings, error) {
	return Collect(ctx, c.mayDiffer(), func(r *Resource) []proof.Findings { return c.resource(c.old.Find(r.Name), r) })
}

// mayDiffer returns the resources of the new side on which access may change. For an overlay
// they are few, however large the export below it is.
func (c *comparison) mayDiffer() []*Resource {
	changed := c.new.resources
	if c.new.base != c.old.Estate || slices.ContainsFunc(changed, c.mayChangePreventionBelow) {
		return c.new.Resources()
	}
	if len(c.remade) == 0 {
		return changed
	}
	unchanged := slices.DeleteFunc(slices.Clone(c.old.resources), func(r *Resource) bool { return c.new.find(r.Name) != nil })
	return slices.Concat(unchanged, changed)
}

func (c *comparison) removedResources(ctx context.Context) ([]proof.Findings, error) {
	if c.new.base == c.old.Estate {
		return nil, nil
	}
	return Collect(ctx, c.old.Resources(), func(r *Resource) []proof.Findings {
		if c.new.Find(r.Name) != nil {
			return nil
		}
		return c.resource(r, nil)
	})
}

// resource judges the changes that are made on one resource. Either side may be nil.
func (c *comparison) resource(old, new *Resource) []proof.Findings {
	differs := !isWrittenAlike(old, new) || c.grantsToRemade[new]
	moved := hasMoved(old, new)
	isPreventedAlike := old == nil || new == nil || c.old.preventionOn(old.Name, old) == c.new.preventionOn(new.Name, new)
	// What an export hides of a resource that a plan leaves alone cannot change.
	isLeftAlone := c.new.base != nil && old == new
	mayHideChange := !isLeftAlone && len(old.Gaps())+len(new.Gaps()) > 0
	if !differs && !moved && isPreventedAlike && !mayHideChange {
		return nil
	}
	searches := c.searches(cmp.Or(new, old))
	forward := searches[0] // It leads from the old side to the new.
	forward.record.Doubts = gapDoubts(old, new, forward.about(grants.Source{}))
	forward.doubtSkippedParts()
	for _, s := range searches {
		if differs {
			s.ownGrants()
			s.ownDenials()
		}
		if !isPreventedAlike {
			s.publicGrants()
		}
		if moved && old.Placed && new.Placed {
			s.moving(old, new).inheritedChanges()
		}
	}
	if moved {
		forward.doubtMove(old, new)
	}
	return []proof.Findings{searches[0].record.Findings, searches[1].record.Findings}
}

// hasMoved reports whether a resource that both sides have may stand under another parent.
func hasMoved(old, new *Resource) bool {
	if old == nil || new == nil {
		return false
	}
	return old.ParentName() != new.ParentName() || !new.Placed && new.MovedBy() != nil
}

// isWrittenAlike reports whether two resources, which may be nil, plainly have the same documents.
func isWrittenAlike(a, b *Resource) bool {
	return policyOf(a) == policyOf(b) && slices.EqualFunc(a.Documents(), b.Documents(), Document.isWrittenLike)
}

func policyOf(r *Resource) schema.Packed {
	if r == nil {
		return ""
	}
	return r.Policy
}

// changedNames returns, sorted, the names of the documents that are not written alike
// on both sides.
func changedNames(old, new map[string]Document) []string {
	var names []string
	for name, after := range new {
		if before, existed := old[name]; !existed || !before.isWrittenLike(after) {
			names = append(names, name)
		}
	}
	for name := range old {
		if _, exists := new[name]; !exists {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// originOf returns the origin of a change in a role, a level or a perimeter. One of its two
// documents may be the zero one.
func (c *comparison) originOf(name string, old, new Document) gcpcanon.Origin {
	origin := c.world.Origin(name)
	if known := cmp.Or(new.Origin, old.Origin); known != nil {
		origin.Addresses = known.Addresses
	}
	return origin
}

// reachOf counts the resources that are among some, or below one of them.
func (e *Estate) reachOf(sites map[*Resource]bool) (reach int) {
	for site := range sites {
		isNested := slices.ContainsFunc(slices.Collect(e.Lineage(site.Parent)), func(ancestor *Resource) bool { return sites[ancestor] })
		if !isNested {
			reach += int(site.Reach)
		}
	}
	return reach
}
