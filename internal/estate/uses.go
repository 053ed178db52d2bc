package estate

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Use is something that a document names, and that a change elsewhere can bear on. An
// estate records these as it is filled, so that a changed role, a changed level or a move
// does not have to read every policy again.
type Use struct {
	kind useKind
	name string
}

type useKind uint8

const (
	usesCustomRole    useKind = iota // The name is the role, as it is spelled.
	usesCondition                    // The name is the CEL of a grant.
	usesDenyCondition                // The name is the CEL of a deny rule.
	usesBasicSet                     // The name is the project of a set such as projectViewer:, or "" for the dataset's own.
	usesAccountSet                   // The name is the container whose service accounts are named as a set.
	usesDeleted                      // The name is a member that was deleted.
	usesDeniedGroup                  // The name is a group that a deny rule denies.
	usesAuthorized                   // The name is a view, a routine or a dataset that an access list authorizes.
	useKinds
)

// A usesIndex has, for each kind of use, the resources that use each name.
type usesIndex [useKinds]map[string][]*Resource

// Record notes what the documents of a resource use.
func (e *Estate) Record(r *Resource, uses []Use) {
	for _, use := range uses {
		if e.uses[use.kind] == nil {
			e.uses[use.kind] = map[string][]*Resource{}
		}
		users := e.uses[use.kind][use.name]
		if len(users) == 0 || users[len(users)-1] != r {
			// The name can be a slice of a large text, which it must not keep in memory.
			e.uses[use.kind][strings.Clone(use.name)] = append(users, r)
		}
	}
}

// users yields each name of a kind, with resources that use it. A name can come more than
// once. An overlay also yields the uses of its base that it has ended, which can only add doubts.
func (e *Estate) users(kind useKind) iter.Seq2[string, []*Resource] {
	return func(yield func(string, []*Resource) bool) {
		for layer := e; layer != nil; layer = layer.base {
			for _, name := range slices.Sorted(maps.Keys(layer.uses[kind])) {
				users := slices.Clone(layer.uses[kind][name])
				for i, r := range users {
					users[i] = e.current(r)
				}
				if !yield(name, users) {
					return
				}
			}
		}
	}
}

// DeniesGroup reports whether a deny rule that was attached to the estate itself names a group.
func (e *Estate) DeniesGroup() bool { return len(e.uses[usesDeniedGroup]) > 0 }

// Authorized returns the views, routines and datasets that the access lists of the estate itself authorize.
func (e *Estate) Authorized() grants.Authorizations {
	all := grants.Authorizations{}
	isRead := map[*Resource]bool{}
	for _, users := range e.uses[usesAuthorized] {
		for _, r := range users {
			if !isRead[r] {
				isRead[r] = true
				addAuthorized(all, r)
			}
		}
	}
	return all
}

func addAuthorized(all grants.Authorizations, dataset *Resource) {
	for _, d := range dataset.Documents() {
		for _, entry := range d.Value().Get("access").Items() {
			for _, subject := range slices.DeleteFunc(grants.SubjectsOf(entry), grants.IsMember) {
				for _, resource := range grants.AuthorizedBy(subject) {
					all.Add(resource)
				}
			}
		}
	}
}

// AppendUses appends the uses of an allow policy, of which most have none.
func AppendUses(uses []Use, policy schema.Value) []Use {
	// This runs for every line of an export, so it goes through the nodes and copies nothing.
	bindings := policy.Get("bindings").Raw().Items()
	for i := range bindings {
		uses = appendGrantUses(uses, bindings[i].Str("role"), bindings[i].Str("condition", "expression"))
		members := bindings[i].Items("members")
		for j := range members {
			uses = appendMemberUses(uses, members[j].Text)
		}
	}
	return uses
}

func appendGrantUses(uses []Use, role, condition string) []Use {
	if naming.IsCustomRole(role) {
		uses = append(uses, Use{usesCustomRole, naming.BaseRole(role)})
	}
	if condition != "" {
		uses = append(uses, Use{usesCondition, condition})
	}
	return uses
}

func appendMemberUses(uses []Use, member string) []Use {
	if principal.BeforeDeletion(member) != "" {
		return append(uses, Use{usesDeleted, member})
	}
	// Both kinds of set start with this letter, and users and groups do not.
	if !strings.HasPrefix(member, "p") {
		return uses
	}
	if container := principal.AccountSetOf(member); container != "" {
		return append(uses, Use{usesAccountSet, container})
	}
	for _, set := range basicSets {
		if project, isCut := strings.CutPrefix(member, set.prefix); isCut {
			return append(uses, Use{usesBasicSet, project})
		}
		if member == set.specialGroup {
			return append(uses, Use{usesBasicSet, ""})
		}
	}
	return uses
}

func (d Document) uses() []Use {
	granted := d.grants
	var rules []denials.Rule
	switch d.kind {
	case detect.IAM:
		return AppendUses(nil, d.Value())
	case detect.Dataset:
		granted = grants.NamedByDataset(d.Value(), world.New(new(option.Settings)))
	case detect.Deny:
		rules = denials.ReadPolicy(d.Value(), new(option.Settings)).Rules
	}
	var uses []Use
	for _, grant := range granted {
		uses = appendGrantUses(uses, string(grants.DefinedRole(grant.Role)), grant.Condition)
		uses = appendMemberUses(uses, string(grant.Member))
		if strings.HasPrefix(string(grant.Role), grants.Authorized) {
			uses = append(uses, Use{usesAuthorized, string(grant.Member)})
		}
	}
	for _, rule := range rules {
		if rule.Condition != "" {
			uses = append(uses, Use{usesDenyCondition, rule.Condition})
		}
		for _, name := range rule.Principals {
			if strings.HasPrefix(name, "principalSet://goog/group/") {
				uses = append(uses, Use{usesDeniedGroup, name})
			}
		}
		for _, name := range slices.Concat(rule.Principals, rule.ExceptionPrincipals) {
			uses = appendMemberUses(uses, name)
		}
	}
	return uses
}
