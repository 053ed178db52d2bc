package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
)

// An opening is one way through a door into an account.
type opening struct {
	// step has all but its To.
	step gcpcanon.Step
	// dependsOn says why the step needs more.
	dependsOn []string
	barrier   *barrier
}

// An openingKey is the same for accounts that a door treats alike.
type openingKey struct {
	door *door
	// parent is the nearest ancestor that the account does not have to itself.
	parent *estate.Resource
	place  place
}

func (n *Network) keyOf(d *door, a *account) openingKey {
	parent := a.lineage[0]
	if a.resource != nil && len(a.lineage) > 1 {
		parent = a.lineage[1]
	}
	return openingKey{d, parent, n.placeAmong(a.lineage)}
}

// openingsOf returns the ways through a door into an account at or below it. Those that no
// deny rule is about come first.
func (n *Network) openingsOf(d *door, a *account) []*opening {
	key := n.keyOf(d, a)
	found, isKnown := n.openings[key]
	if isKnown {
		return found
	}
	for _, w := range d.ways {
		for _, at := range n.checkedAt(w, d.on, a.lineage) {
			if o := n.open(d, w, a, at); o != nil {
				found = append(found, o)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *opening) int { return cmp.Compare(a.rank(), b.rank()) })
	if i := slices.IndexFunc(found, func(o *opening) bool { return o.barrier == nil }); i >= 0 {
		found = found[:i+1]
	}
	n.openings[key] = found
	return found
}

func (o *opening) rank() (rank int) {
	if o.step.NeedsMore {
		rank += 2
	}
	if o.barrier != nil {
		rank++
	}
	return rank
}

// open returns one way through a door into an account, or nil if it leads nowhere.
func (n *Network) open(d *door, w *way, a *account, at place) *opening {
	verdict, dependsOn := n.applies(d.requirement, n.foreignTarget(at))
	if verdict == gcpcanon.No {
		return nil
	}
	if w.needs != "" {
		dependsOn = append(slices.Clip(dependsOn), w.needs)
	}
	o := &opening{dependsOn: dependsOn, barrier: n.barrierTo(w.permission, at)}
	o.step = gcpcanon.Step{How: w.how, Role: d.role, On: n.world.Resource(d.on.Name), NeedsMore: len(dependsOn) > 0}
	switch {
	case w.how == ByToken && d.role == "roles/iam.workloadIdentityUser":
		o.step.How = ByWorkloadIdentity
	case w.how == ByPolicy:
		o.barrier = n.withCredentials(o.barrier, n.placeAmong(a.lineage))
	}
	return o
}

// checkedAt returns the places of the resources on which a way's permission can be used: the
// account, or each ancestor of the right kind that the grant reaches.
func (n *Network) checkedAt(w *way, grantedOn *estate.Resource, lineage []*estate.Resource) []place {
	if w.container == "" {
		return []place{n.placeAmong(lineage)}
	}
	var places []place
	for i := range slices.Index(lineage, grantedOn) + 1 {
		if strings.HasPrefix(lineage[i].Name, naming.Hierarchy+w.container) {
			places = append(places, n.placeAmong(lineage[i:]))
		}
	}
	return slices.Compact(places)
}
