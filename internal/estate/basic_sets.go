package estate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A basicSet stands for the holders of a basic role in a project. Buckets and datasets
// grant further roles to these sets, which Google calls convenience values.
type basicSet struct {
	role gcpcanon.Role
	// prefix comes before the project in an allow policy. A dataset's access list says
	// specialGroup, which means the set of the dataset's own project.
	prefix, specialGroup string
}

var basicSets = []basicSet{
	{"roles/viewer", "projectViewer:", "projectReaders"},
	{"roles/editor", "projectEditor:", "projectWriters"},
	{"roles/owner", "projectOwner:", "projectOwners"},
}

// member returns the set of a project as a member. The project is "" for a special group.
func (set basicSet) member(project string) gcpcanon.Principal {
	if project == "" {
		return gcpcanon.Principal(set.specialGroup)
	}
	return gcpcanon.Principal(set.prefix + project)
}

// A basicSetUse is a resource that grants to the sets of a project.
type basicSetUse struct {
	on      *Resource
	project string
}

// doubtBasicSets looks at each added grant of a basic role that gives no new permission by
// itself, as when an editor becomes a viewer. Its member still joins projectViewer, to which
// a bucket may grant more than to projectEditor.
func (s search) doubtBasicSets(added []grants.Grant, gains []grants.Gain) {
	added = filtered(added, func(grant grants.Grant) bool { return IsBasicRole(grant.Role) })
	if s.record.Losing || len(added) == 0 {
		return
	}
	isReported := map[holding]bool{}
	for _, gain := range gains {
		isReported[holding{gain.Member, gain.Role}] = true
	}
	for _, grant := range added {
		i := slices.IndexFunc(basicSets, func(set basicSet) bool { return set.role == grant.Role })
		if principal.BeforeDeletion(string(grant.Member)) != "" || isReported[holding{grant.Member, grant.Role}] {
			continue
		}
		if where := s.whereJoiningGives(grant, basicSets[i]); where != nil {
			// The member may gain several roles there, so none is named.
			known := s.placed(gcpcanon.Delta{Cause: gcpcanon.CauseGrant, Who: grant.Member}, grant.Source)
			known.Resource = s.to.world.Resource(where.Name)
			detail := "holding " + string(grant.Role) + " puts a member in " + strings.TrimSuffix(basicSets[i].prefix, ":") + ", to which the resource grants more"
			s.record.Possible(known, proof.Obstacle{Code: gcpcanon.DoubtJoinsSet, Detail: detail})
		}
	}
}

// whereJoiningGives returns the first resource by name on which the set that a grant's
// member joins has more than that member had, or nil.
func (s search) whereJoiningGives(joining grants.Grant, joined basicSet) *Resource {
	member := world.Parse(joining.Member)
	before := grants.NewIndex(s.prover, s.from.grantsThatMayCover(member.Name))
	after := grants.NewIndex(s.prover, []grants.Grant{joining})
	var formerSets []basicSet
	for _, set := range basicSets {
		if s.prover.Gain(before.Holds(&member, set.role), after.Names(member.Name, joining.Role)).Never() {
			formerSets = append(formerSets, set)
		}
	}
	if slices.Contains(formerSets, joined) {
		return nil
	}
	for _, use := range s.to.basicSetUses()[s.to.resource] {
		there := s.at(use.on.Name)
		held := there.from.grantsThatMayCover(member.Name)
		for _, set := range formerSets {
			held = append(held, regranted(there.from.grantsThatMayCover(set.member(use.project)), set.member(use.project), member.Name)...)
		}
		if len(there.gainsBeyond(held, regranted(there.to.own.grants, joined.member(use.project), member.Name))) > 0 {
			return use.on
		}
	}
	return nil
}

// findBasicSetUses lists, under each project and its ancestors, the uses of that project's
// sets, sorted by resource. A project that the estate lacks under that name is taken to be
// the one in which the resource stands.
func (s *side) findBasicSetUses() map[*Resource][]basicSetUse {
	var all []basicSetUse
	for project, users := range s.users(usesBasicSet) {
		for _, r := range users {
			all = append(all, basicSetUse{r, s.world.Settings.Projects.Key(project)})
		}
	}
	slices.SortFunc(all, func(a, b basicSetUse) int {
		return cmp.Or(cmp.Compare(a.on.Name, b.on.Name), cmp.Compare(a.project, b.project))
	})
	uses := map[*Resource][]basicSetUse{}
	for _, use := range slices.Compact(all) {
		for at := range s.Lineage(cmp.Or(s.Find(naming.Hierarchy+"projects/"+use.project), use.on)) {
			uses[at] = append(uses[at], use)
		}
	}
	return uses
}
