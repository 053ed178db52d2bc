package effect

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A Change is what a plan does to one resource.
type Change struct {
	// Type is a resource type such as google_storage_bucket.
	Type string
	// Before is nil or null for a creation, and After for a deletion.
	Before, After *doc.Node
	// AfterUnknown holds Terraform's marks for what After leaves out.
	AfterUnknown *doc.Node
	// Replaces says that the old resource is deleted and a new one created.
	Replaces bool
	// IsConfigured reports whether the configuration may set an attribute. One that is
	// unknown and is not configured is the server's to choose. If IsConfigured is nil,
	// every attribute may be configured. See ConfiguredIn.
	IsConfigured func(Path) bool
}

// Effects returns what the change can do to access, in a fixed order. It is harmless if
// every effect Closes. Attributes that the table marks as modelled have no effects. The
// trees are not changed.
func (c Change) Effects() []Effect {
	old, new := presentOrNil(c.Before), withUnknowns(presentOrNil(c.After), c.AfterUnknown)
	if old == nil && new == nil {
		return nil
	}
	name, isGoogle := strings.CutPrefix(c.Type, "google_")
	k := resourceKinds().find(name)
	if k == nil || !isGoogle {
		return []Effect{newEffect(Unknown, UnlistedType, unlistedConcern)}
	}
	comparing := comparison{isConfigured: c.IsConfigured, home: textOf(new.Get("project"))}
	if comparing.home == textOf(old.Get("project")) {
		comparing.project = comparing.home
	}
	comparing.bootsFromImage = textOf(member(member(new.Get("boot_disk"), "initialize_params"), "image")) != ""
	return comparing.resource(k, old, new, c.Replaces)
}

func presentOrNil(n *doc.Node) *doc.Node {
	if n == nil || n.Kind == doc.Null && !isUnknown(n) {
		return nil
	}
	return n
}

// ConfiguredIn returns an IsConfigured for a resource, from its expressions in the plan's
// configuration and its planned value. It returns nil if there are no expressions.
func ConfiguredIn(expressions, after *doc.Node) func(Path) bool {
	if expressions == nil {
		return nil
	}
	return func(path Path) bool { return mayConfigure(expressions, after, path) }
}

func mayConfigure(block, value *doc.Node, path Path) bool {
	expression, planned := block.Get(path[0]), entriesOf(value.Get(path[0]))
	switch {
	case expression == nil:
		// A plan leaves dynamic blocks out of the configuration, with all that is in them.
		return len(path) > 1 && len(planned) > 0 && !isUnknown(planned[0])
	case expression.Kind != doc.List:
		constant := expression.Get("constant_value")
		return constant == nil || constant.Kind != doc.Null
	case len(path) == 1 || len(planned) > len(expression.Kids):
		return true
	}
	return slices.ContainsFunc(doc.Pointers(expression.Kids), func(written *doc.Node) bool {
		isIn := func(entry *doc.Node) bool { return mayConfigure(written, entry, path[1:]) }
		return isIn(nil) || slices.ContainsFunc(planned, isIn)
	})
}
