package estate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// An Inquiry answers questions about one role or permission on one resource. It is not
// safe for concurrent use.
type Inquiry struct {
	side     *side
	resource *Resource
	// Exactly one of these is set.
	role       gcpcanon.Role
	permission gcpcanon.Permission

	prover *condition.Prover
	denied *denials.List
	loose  []grants.Grant
}

// IsRole tells the name of a role from that of a permission.
func IsRole(name string) bool {
	parts := strings.Split(name, "/")
	return len(parts) > 1 && parts[len(parts)-2] == "roles"
}

// Inquire starts an inquiry into a resource of the estate.
func (e *Estate) Inquire(w *world.World, r *Resource, roleOrPermission string) *Inquiry {
	return e.View(w).Inquire(r, roleOrPermission)
}

// Inquire starts an inquiry into a resource of the view's estate.
func (v View) Inquire(r *Resource, roleOrPermission string) *Inquiry {
	q := &Inquiry{side: v.side, resource: r, prover: condition.NewProver(new(proof.Budget))}
	if IsRole(roleOrPermission) {
		q.role = q.side.world.Role(roleOrPermission)
	} else {
		q.permission = q.side.asInRoles(gcpcanon.Permission(roleOrPermission))
	}
	var rules []denials.Rule
	for at := range q.side.Lineage(r) {
		rules = append(rules, v.Rules(at)...)
	}
	q.denied = denials.NewList(rules)
	return q
}

// Asked returns what is asked about, of which one is empty.
func (q *Inquiry) Asked() (gcpcanon.Role, gcpcanon.Permission) { return q.role, q.permission }

// Admit adds to the [Inquiry.Grants] one that stands on the resource and in no policy.
func (q *Inquiry) Admit(grant grants.Grant) { q.loose = append(q.loose, grant) }

// asInRoles returns the spelling that roles have for a permission, which may be given as
// in a deny policy. Some roles have that spelling too.
func (s *side) asInRoles(permission gcpcanon.Permission) gcpcanon.Permission {
	if inRoles, isConverted := naming.InRoles(string(permission)); isConverted && !s.isInSomeRole(permission) {
		return gcpcanon.Permission(inRoles)
	}
	return permission
}

func (s *side) isInSomeRole(permission gcpcanon.Permission) bool {
	return slices.ContainsFunc(s.roles.Names(), func(role gcpcanon.Role) bool { return s.roles.Gives(role, permission) == gcpcanon.Yes })
}

// SpellingDoubt says so if the caller's catalogue has never heard of what is asked about.
// Otherwise it returns "".
func (q *Inquiry) SpellingDoubt() string {
	switch {
	case q.side.world.Settings.NewRoles == nil:
	case q.role == "" && !q.side.isInSomeRole(q.permission):
		return "no role that is known contains " + usertext.Plain(string(q.permission)) + "; check its spelling"
	case q.role != "" && !q.side.roles.Of(q.role).Listed:
		return "neither the catalogue nor the export defines " + usertext.Plain(string(q.role)) + "; check its spelling"
	}
	return ""
}

// Grants returns the grants that give what is asked about, or may, from the resource
// upwards. The origin of each has, as Via, the resource on which it stands.
func (q *Inquiry) Grants() []grants.Grant {
	var all []grants.Grant
	for at := range q.side.Lineage(q.resource) {
		var own []grants.Grant
		source := grants.Source{Origin: q.side.via(at, nil)}
		standing := q.side.readAncestor(at).grants
		if at == q.resource {
			standing = slices.Concat(standing, q.loose)
		}
		for _, grant := range standing {
			grant.Source = source
			prevention := q.side.Prevention(q.resource, grant.Member)
			if prevention == MaybePrevented && grant.Unknown == (grants.Unknown{}) {
				grant.Unknown = grants.Unknown{Code: gcpcanon.DoubtNotShown, Phrase: WhetherPrevented}
			}
			if prevention != Prevented && q.MayGive(grant.Role) {
				own = append(own, grant)
			}
		}
		slices.SortFunc(own, func(a, b grants.Grant) int {
			return cmp.Or(cmp.Compare(a.Member, b.Member), cmp.Compare(a.Role, b.Role),
				cmp.Compare(a.Condition, b.Condition), cmp.Compare(a.Unknown.Identity, b.Unknown.Identity))
		})
		// A dataset's grants can stand both in its policy and in its access list.
		all = append(all, slices.Compact(own)...)
	}
	return all
}

// MayGive reports whether a role gives what is asked about, or may.
func (q *Inquiry) MayGive(role gcpcanon.Role) bool {
	if q.role != "" {
		return role == q.role
	}
	return q.side.roles.Gives(role, q.permission) != gcpcanon.No
}

// RoleDoubt says, as a phrase that follows "it depends on", why a role of one of the
// [Inquiry.Grants] may not give what is asked about. It returns "" if the role does.
func (q *Inquiry) RoleDoubt(role gcpcanon.Role) string {
	if q.IsInert() {
		return "whether " + usertext.Plain(string(role)) + " is put back to use; it is disabled, deleted or empty, and grants nothing"
	}
	if q.role != "" || q.side.roles.Of(role).Known {
		return ""
	}
	return "whether " + usertext.Plain(string(role)) + " contains " + usertext.Plain(string(q.permission))
}

// IsInert reports whether a role is asked about that is known to grant nothing.
func (q *Inquiry) IsInert() bool {
	entry := q.side.roles.Of(q.role)
	return entry.Known && entry.Permissions.Len() == 0
}

// Gaps returns what is not known about the resource and its ancestors.
func (q *Inquiry) Gaps() []Gap {
	var gaps []Gap
	for at := range q.side.Lineage(q.resource) {
		gaps = append(gaps, View{q.side}.Gaps(at)...)
	}
	for _, outer := range q.enclosing() {
		gaps = append(gaps, Gap{Obstacle: notShown("the export does not say whether the policy of " + outer.Name + " is inherited"), Hides: Grants})
	}
	return gaps
}

// OwnGaps returns what is not known about the documents of one resource.
func (v View) OwnGaps(at *Resource) []Gap {
	var gaps []Gap
	for _, gap := range at.Gaps() {
		gaps = append(gaps, Gap{Obstacle: gap.after("on " + at.Name), Hides: gap.Hides})
	}
	if v.side.withSkippedParts.Get(at, func() bool { return v.hasSkippedParts(at, new(schema.Unpacker)) }) {
		gaps = append(gaps, Gap{Obstacle: unknownFields.after("on " + at.Name)})
	}
	return gaps
}

// Gaps returns what is not known about one resource, whatever is known of its ancestors.
func (v View) Gaps(at *Resource) []Gap {
	gaps := v.OwnGaps(at)
	switch {
	case at.Parent != nil:
	case !at.Placed:
		gaps = append(gaps, Gap{Obstacle: notShown("the export does not say what stands above " + at.Name)})
	case at.Policy == "":
		// An organization always has a policy. If it is missing, the export
		// covers only a part of the organization.
		gaps = append(gaps, Gap{Obstacle: notShown("the export does not hold the policy of " + at.Name), Hides: Grants})
	}
	return gaps
}

// enclosing returns the resources with a policy that are not known as ancestors, although
// the name of the resource starts with theirs. Many services pass such a policy down.
func (q *Inquiry) enclosing() []*Resource {
	var found []*Resource
	for name := path.Dir(q.resource.Name); strings.Count(name, "/") > 1; name = path.Dir(name) {
		// Dir leaves one of the two slashes with which a full name starts.
		outer := q.side.Find("/" + name)
		if outer != nil && outer.Policy != "" && !q.side.isAtOrAbove(outer.Name, q.resource) {
			found = append(found, outer)
		}
	}
	return found
}

func notShown(detail string) proof.Obstacle {
	return proof.Obstacle{Code: gcpcanon.DoubtNotShown, Detail: detail}
}
