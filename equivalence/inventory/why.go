package inventory

import (
	"cmp"
	"context"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/reach"
)

// An Explanation is the answer to "can this member do this on this resource, and how?".
type Explanation struct {
	Verdict gcpcanon.Verdict   `json:"verdict"`
	Member  gcpcanon.Principal `json:"member"`
	// Resource is the full name of the resource. Object is the name of an object in it, or "".
	Resource gcpcanon.Resource `json:"resource"`
	Object   string            `json:"object,omitempty"`
	// Of is the role or permission that was asked about.
	Of string `json:"of"`
	// Ways has the shortest way that is sure, if there is one. Otherwise it has up to five that
	// may be open or, if there is none, that a deny rule or a lapse closes.
	Ways []Way `json:"ways,omitempty"`
	// DependsOn lists what would settle any of the ways, shown or not, as gcpcanon.Decision does.
	DependsOn []string `json:"dependsOn,omitempty"`
	// Doubts lists the gaps that could turn the answer. With one, the verdict is Depends.
	Doubts []Gap `json:"doubts,omitempty"`
	// Notes says what the export does not hold.
	Notes []string `json:"notes"`
}

// A Way leads from a member to a grant.
type Way struct {
	// Chain is empty for the member's own grant.
	Chain []gcpcanon.Step `json:"chain,omitempty"`
	// Grant has the verdict and the deny rules of the whole way.
	Grant Holder `json:"grant"`
}

// Why says whether a member holds a role or a permission on a resource, by any of the ways
// that [Export.Who] follows, and shows each step. The member is spelled as in an allow policy,
// and the rest is as for Who. The member may be in any group that [WithGroups] lacks.
func (e *Export) Why(ctx context.Context, member gcpcanon.Principal, resource, roleOrPermission string, opts ...gcpcanon.Option) (Explanation, error) {
	w := worldOf(opts, e)
	member, memberErr := checkedMember(w, member)
	r, object, err := e.subjectOf(ctx, w, resource, roleOrPermission)
	if err := cmp.Or(memberErr, err); err != nil {
		return Explanation{}, err
	}
	network := reach.New(e.estate, w, e.audit)
	found := network.Why(member, network.Ask(r, object, roleOrPermission))
	if ctx.Err() != nil {
		return Explanation{}, context.Cause(ctx)
	}
	explanation := Explanation{
		Verdict: found.Verdict, Member: member, Resource: w.Resource(r.Name), Object: object, Of: roleOrPermission,
		DependsOn: found.DependsOn, Doubts: gapsOf(found.Gaps), Notes: notesOn(opts, e),
	}
	for _, way := range found.Ways {
		explanation.Ways = append(explanation.Ways, Way{way.Chain, holderMaker{}.holderOf(way.Holding, w.Resource(way.On.Name))})
	}
	return explanation, nil
}
