package estate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// An Inquiry answers questions about one role or permission on one resource. It is not
// safe for concurrent use.
type Inquiry struct {
	side     *side
	resource *Resource
	// Exactly one of these is set.
	role, permission string

	prover *condition.Prover
	denied *denials.Index
}

// IsRole tells the name of a role from that of a permission.
func IsRole(name string) bool {
	parts := strings.Split(name, "/")
	return len(parts) > 1 && parts[len(parts)-2] == "roles"
}

// Inquire starts an inquiry into a resource of the estate.
func (e *Estate) Inquire(r *Resource, roleOrPermission string, opts []gcpcanon.Option) *Inquiry {
	settings := option.Apply(opts)
	settings.IgnoreDescriptions = true
	q := &Inquiry{
		side:     newSide(e, settings, settings.NewRoles.Overlay(e.catalogue(e))),
		resource: r,
		prover:   condition.NewProver(new(proof.Budget)),
	}
	if IsRole(roleOrPermission) {
		q.role = roleOrPermission
	} else {
		q.permission = roleOrPermission
	}
	var rules []denials.Rule
	for at := range r.Lineage() {
		for _, d := range at.Documents().Denies {
			for _, rule := range binder.View[[]denials.Rule](d.Model(), settings) {
				rule.Path = d.Origin + " " + rule.Path
				rules = append(rules, rule)
			}
		}
	}
	q.denied = denials.NewIndex(q.prover, rules)
	return q
}

// Grants returns the grants that give what is asked about, or may, from the resource
// upwards. The Path of each is the name of the resource on which it stands.
func (q *Inquiry) Grants() []grants.Grant {
	var all []grants.Grant
	for at := range q.resource.Lineage() {
		var own []grants.Grant
		for _, grant := range q.side.read(at).grants {
			grant.Path = at.Name
			if q.mayGive(grant.Role) {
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

func (q *Inquiry) mayGive(role string) bool {
	if q.role != "" {
		return role == q.role
	}
	gives, isKnown := q.side.roles.Grants(role, q.permission)
	return gives || !isKnown
}

// RoleDoubt says, as a phrase that follows "it depends on", why a role of one of the
// [Inquiry.Grants] may not give what is asked about. It returns "" if the role does.
func (q *Inquiry) RoleDoubt(role string) string {
	if q.role != "" || q.side.roles.Entry(role).Known {
		return ""
	}
	return "whether " + proof.Plain(role) + " contains " + proof.Plain(q.permission)
}

// A Block is a deny rule that stands in a member's way, or may.
type Block struct {
	Rule *denials.Rule
	// Permissions is what the rule takes of what is asked about. It is nil for a role
	// whose permissions are not known.
	Permissions []string
	// IsSure says that the rule denies all of them to the member, whenever it applies.
	IsSure bool
}

// Blocks returns the deny rules that take from a member some of what is asked about, or may.
func (q *Inquiry) Blocks(member string) []Block {
	permissions, isKnown := []string{q.permission}, true
	if q.role != "" {
		permissions, isKnown = q.side.roles.Permissions(q.role)
	}
	request := denials.Request{Member: member}
	var blocks []Block
	for _, rule := range q.denied.Naming(request) {
		blocks = append(blocks, Block{Rule: rule, IsSure: isKnown})
	}
	if !isKnown || len(blocks) == 0 {
		return blocks
	}
	for _, request.Permission = range permissions {
		for _, denial := range q.denied.Denials(request) {
			block := &blocks[slices.IndexFunc(blocks, func(b Block) bool { return b.Rule == denial.Rule })]
			block.Permissions = append(block.Permissions, request.Permission)
			block.IsSure = block.IsSure && denial.IsSure
		}
	}
	return slices.DeleteFunc(blocks, func(b Block) bool { return b.Permissions == nil })
}

// Gaps returns what is not known about the resource and its ancestors.
func (q *Inquiry) Gaps() []Gap {
	var gaps []Gap
	for at := range q.resource.Lineage() {
		for _, gap := range at.Documents().Gaps {
			gaps = append(gaps, Gap{Cause: "on " + at.Name + ", " + gap.Cause, Hides: gap.Hides})
		}
		var found findings
		doubtUnknownFields(&found, nil, at)
		if len(found.byOrigin) > 0 {
			gaps = append(gaps, Gap{Cause: "on " + at.Name + ", a document has a field that this library does not know"})
		}
		switch {
		case at.Parent != nil:
		case !at.Placed:
			gaps = append(gaps, Gap{Cause: "the export does not say what stands above " + at.Name})
		case at.Policy == "":
			// An organization always has a policy, so the export is of a part of it.
			gaps = append(gaps, Gap{Cause: "the export does not hold the policy of " + at.Name, Hides: Grants})
		}
	}
	return gaps
}
