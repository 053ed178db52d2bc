package estate

import (
	"context"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// remadeAccounts returns the principals whose accounts were deleted between the sides. Whoever
// has such a name on the new side is someone else, and had none of its grants.
func (c *comparison) remadeAccounts() map[gcpcanon.Principal]bool {
	remade := map[gcpcanon.Principal]bool{}
	for address, id := range c.new.Accounts {
		if former, existed := c.old.Accounts[address]; existed && former != id {
			remade[gcpcanon.Principal("serviceAccount:"+address)] = true
		}
	}
	for spelled, users := range c.new.users(usesDeleted) {
		deleted := c.world.Principal(spelled)
		former := gcpcanon.Principal(principal.BeforeDeletion(string(deleted)))
		// Google renames a deleted account wherever it holds a role.
		isRenamedOn := func(r *Resource) bool {
			old := c.old.Find(r.Name)
			if isWrittenAlike(old, r) {
				return false
			}
			members := membersOf(read(c.world, documentsOf(old)...).grants)
			return slices.Contains(members, former) && !slices.Contains(members, deleted)
		}
		if !remade[former] && slices.ContainsFunc(users, isRenamedOn) {
			remade[former] = true
		}
	}
	return remade
}

// grantorsToRemade returns the resources that may grant to an account that was made again. They
// must be judged even if their documents stay the same.
func (c *comparison) grantorsToRemade(ctx context.Context) (map[*Resource]bool, error) {
	if len(c.remade) == 0 {
		return nil, nil
	}
	// What an export under a plan grants to the address stays with the account that is deleted.
	isOfExport := func(r *Resource) bool { return c.old.base != nil && r.Policy != "" }
	resources := slices.DeleteFunc(slices.Clone(c.mayDiffer()), isOfExport)
	found, err := Collect(ctx, resources, func(r *Resource) []*Resource {
		// Documents other than a policy are few, and are judged in full.
		if len(r.Documents()) > 0 || r.Policy != "" && c.namesRemade(r.PolicyDocument().Value().Raw()) {
			return []*Resource{r}
		}
		return nil
	})
	grantors := make(map[*Resource]bool, len(found))
	for _, r := range found {
		grantors[r] = true
	}
	return grantors, err
}

func (c *comparison) namesRemade(policy *doc.Node) bool {
	for _, binding := range policy.Items("bindings") {
		for _, member := range binding.Items("members") {
			if c.remade[c.world.Principal(member.Text)] {
				return true
			}
		}
	}
	return false
}

// isToRemade reports whether a grant's member is someone else on the new side. A search for
// losses need not ask, since an account that was deleted has nothing left to lose.
func (s search) isToRemade(grant grants.Grant) bool {
	return !s.record.Losing && s.remade[grant.Member]
}

// inForce returns some deny rules without the accounts that they name and no longer apply to.
func (s *side) inForce(list *denials.List) *denials.List {
	if len(s.undenied) == 0 {
		return list
	}
	isUndenied := func(name string) bool {
		member, hasMember := principal.FromDenyPolicy(name)
		return hasMember && s.undenied[s.world.Principal(member)]
	}
	return s.rulesInForce.Get(list, func() *denials.List {
		rules := slices.Clone(list.Rules)
		for i := range rules {
			rules[i].Principals = slices.DeleteFunc(slices.Clone(rules[i].Principals), isUndenied)
		}
		return denials.NewList(rules)
	})
}
