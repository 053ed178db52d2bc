package estate

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// convenienceSets gives, for each basic role, the start of the member that stands for
// its holders in a project. Buckets and datasets grant further roles to these.
var convenienceSets = map[string]string{
	"roles/viewer": "projectViewer:",
	"roles/editor": "projectEditor:",
	"roles/owner":  "projectOwner:",
}

// doubtConvenienceSets looks at each added grant of a basic role that gives no new
// permission by itself, as when an editor becomes a viewer. Its member still joins
// projectViewer, to which a bucket below may grant more than to projectEditor.
func (s search) doubtConvenienceSets(added []grants.Grant, gains []grants.Gain) {
	if s.losing || s.to.roles == nil {
		return
	}
	for _, grant := range added {
		isReported := func(gain grants.Gain) bool { return gain.Member == grant.Member && gain.Role == grant.Role }
		if convenienceSets[grant.Role] == "" || slices.ContainsFunc(gains, isReported) {
			continue
		}
		if where := s.whereJoiningGives(grant); where != nil {
			what := "what " + where.Name + " grants to " + strings.TrimSuffix(convenienceSets[grant.Role], ":")
			s.record(grant.Path).Possible("", proof.Plain(grant.Member), what, "holding "+grant.Role+" puts a member in that set")
		}
	}
}

// whereJoiningGives returns the first resource by name on which the convenience set
// of a grant's role has more than the grant's member had, or nil.
func (s search) whereJoiningGives(joining grants.Grant) *Resource {
	before := grants.NewIndex(s.prover, s.from.grantsThatMayCover([]grants.Grant{joining}))
	after := grants.NewIndex(s.prover, []grants.Grant{joining})
	var formerSets []string
	for _, role := range []string{"roles/viewer", "roles/editor", "roles/owner"} {
		if s.prover.Gain(before.Holds(joining.Member, role), after.Names(joining.Member, joining.Role)).Never() {
			formerSets = append(formerSets, convenienceSets[role])
		}
	}
	joined := convenienceSets[joining.Role]
	if slices.Contains(formerSets, joined) {
		return nil
	}
	for _, user := range s.to.convenienceUses() {
		if !slices.Contains(slices.Collect(user.Lineage()), s.to.resource) {
			continue
		}
		there := s.at(user.Name)
		for _, grant := range there.to.own.toSets {
			project, isToSet := strings.CutPrefix(grant.Member, joined)
			if !isToSet {
				continue
			}
			grant.Member = joining.Member
			held := there.from.grantsThatMayCover([]grants.Grant{grant})
			for i := range held {
				if slices.ContainsFunc(formerSets, func(set string) bool { return held[i].Member == set+project }) {
					held[i].Member = joining.Member
				}
			}
			if len(there.gainsBeyond(held, []grants.Grant{grant})) > 0 {
				return user
			}
		}
	}
	return nil
}

// findConvenienceUses returns, sorted, the resources that may grant to a convenience set.
func (s *side) findConvenienceUses() []*Resource {
	var users []*Resource
	for _, r := range s.resources {
		if r.mentions(`"projectViewer:`) || r.mentions(`"projectEditor:`) || r.mentions(`"projectOwner:`) {
			users = append(users, r)
		}
	}
	slices.SortFunc(users, func(a, b *Resource) int { return strings.Compare(a.Name, b.Name) })
	return users
}
