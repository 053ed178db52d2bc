package estate

import (
	"iter"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A View is an estate as one question reads it, when nothing is compared. It is safe for
// concurrent use.
type View struct{ side *side }

// View returns the estate under the names that a world gives.
func (e *Estate) View(w *world.World) View {
	s := newSide(e, w)
	s.learnRoles(w.Settings.NewRoles, s)
	if e.base != nil {
		s.undenied = (&comparison{old: newSide(e.base, w), new: s, world: w}).remadeAccounts()
	}
	return View{s}
}

// Roles returns what roles contain: the estate's own over the caller's.
func (v View) Roles() *world.Roles { return v.side.roles }

// Grants yields each grant that stands on a resource, in no particular order. A grant may come
// twice, and lacks its source. Calls that follow one another can share an unpacker.
func (v View) Grants(r *Resource, unpacker *schema.Unpacker) iter.Seq[grants.Grant] {
	return func(yield func(grants.Grant) bool) {
		var list []grants.Grant
		for _, d := range r.Documents() {
			list = append(list, v.granted(d).Grants...)
		}
		if r.Policy != "" {
			// Nearly all policies are plain, and an audit reads millions of them.
			policy := unpacker.Open(PolicyModel().Type, r.Policy)
			bindings := policy.Raw().Items("bindings")
			if !arePlain(bindings) {
				list = append(list, grants.ReadPolicy(policy, v.side.world).Grants...)
			} else if !v.yieldPlain(bindings, yield) {
				return
			}
		}
		for _, grant := range list {
			if !yield(sourceless(grant)) {
				return
			}
		}
	}
}

// granted returns what a document grants, perhaps without paths.
func (v View) granted(d Document) grants.Document {
	switch d.kind {
	case detect.IAM:
		return grants.ReadPolicy(d.Value(), v.side.world)
	case detect.Dataset:
		return grants.ReadDatasetWithoutPaths(d.Value(), v.side.world)
	}
	return grants.Document{Grants: d.grants}
}

// WithOwnGaps returns, in order, the resources for which [View.OwnGaps] may find any.
func (v View) WithOwnGaps() []*Resource {
	var found []*Resource
	var unpacker schema.Unpacker
	for _, r := range v.side.Resources() {
		if len(r.Gaps()) > 0 || v.hasSkippedParts(r, &unpacker) {
			found = append(found, r)
		}
	}
	return found
}

func (v View) hasSkippedParts(r *Resource, unpacker *schema.Unpacker) bool {
	documents := r.Documents()
	if r.Policy != "" && !hasOnlyCommonFields(unpacker.Open(PolicyModel().Type, r.Policy).Raw()) {
		documents = documentsOf(r)
	}
	return slices.ContainsFunc(documents, func(d Document) bool {
		return d.kind == detect.Deny && len(denials.ReadPolicy(d.Value(), v.side.world.Settings).Skipped) > 0 || len(v.granted(d).Skipped) > 0
	})
}

// hasOnlyCommonFields reports whether a policy plainly has no field that the provers skip.
func hasOnlyCommonFields(policy *doc.Node) bool {
	return hasOnly(policy, "version", "etag", "bindings") && arePlain(policy.Items("bindings"))
}

func hasOnly(object *doc.Node, keys ...string) bool {
	for i := range object.Kids {
		if !slices.Contains(keys, object.Kids[i].Key) {
			return false
		}
	}
	return true
}

// arePlain reports whether each binding has only a role, members and an ordinary condition. Any
// other needs grants.ReadPolicy.
func arePlain(bindings []doc.Node) bool {
	for i := range bindings {
		binding := &bindings[i]
		role := binding.Str("role")
		if role == "" || naming.BaseRole(role) != role || binding.Get("members") == nil || !hasOnly(binding, "role", "members", "condition") {
			return false
		}
		condition := binding.Get("condition")
		if condition != nil && (condition.Str("expression") == "" || !hasOnly(condition, "title", "description", "expression")) {
			return false
		}
	}
	return true
}

func (v View) yieldPlain(bindings []doc.Node, yield func(grants.Grant) bool) (more bool) {
	for i := range bindings {
		grant := grants.Grant{Role: v.side.world.Role(bindings[i].Str("role")), Condition: bindings[i].Str("condition", "expression")}
		members := bindings[i].Items("members")
		for j := range members {
			grant.Member = v.side.world.Principal(members[j].Text)
			if !yield(grant) {
				return false
			}
		}
	}
	return true
}

// Rules returns the deny rules that are attached to a resource, less the accounts that a plan makes
// again. The origin of each has the resource as Via.
func (v View) Rules(r *Resource) []denials.Rule {
	if len(r.Documents()) == 0 {
		return nil
	}
	denied := read(v.side.world, r.Documents()...).denied
	if denied == nil {
		return nil
	}
	rules := v.side.inForce(denied).Rules
	for i := range rules {
		rules[i].Origin = v.side.via(r, rules[i].Origin)
	}
	return rules
}
