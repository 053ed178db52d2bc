package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/reach"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Holdings is the answer to "what does this member hold?".
type Holdings struct {
	Member gcpcanon.Principal `json:"member"`
	// Grants lists the member's own grants, and then those of each of the Links. Those that the
	// same deny rules block share their list of Denials.
	Grants []Holding `json:"grants"`
	// Links lists the sets that hold the member and the accounts that it can act as, each as
	// the To of its best chain: the shortest of those that are sure, if there is one.
	Links []Link `json:"links,omitempty"`
	// Doubts says why the lists may be incomplete.
	Doubts []Gap `json:"doubts,omitempty"`
	// Notes says what the export does not hold.
	Notes []string `json:"notes"`
}

// A Holding is a grant that a member can use. Its verdict is that of its chain too.
type Holding struct {
	Holder
	// Link is the position in Holdings.Links of the last step to the grant's member, or -1 for
	// the member's own grant.
	Link int `json:"link"`
}

// Chain returns the steps from the member to the link at a position.
func (h Holdings) Chain(link int) []gcpcanon.Step {
	chain := chainOf(link, len(h.Links), func(i int) *Link { return &h.Links[i] })
	slices.Reverse(chain)
	return chain
}

// What lists all that a member holds: by its own grants, through the groups of [WithGroups],
// through other sets and the public, and through the service accounts that it can act as.
// The member is spelled as in an allow policy.
func (e *Export) What(ctx context.Context, member gcpcanon.Principal, opts ...gcpcanon.Option) (Holdings, error) {
	w := worldOf(opts, e)
	member, err := checkedMember(w, member)
	if err := cmp.Or(refuseUnread(e), context.Cause(ctx), err); err != nil {
		return Holdings{}, err
	}
	found, err := reach.New(e.estate, w, e.audit).What(ctx, member)
	if err != nil {
		return Holdings{}, err
	}
	holdings := Holdings{Member: member, Grants: byLink(w, found), Doubts: gapsOf(found.Gaps), Notes: notesOn(opts, e)}
	// The first link is the member itself, which takes no step.
	holdings.Links = slices.Grow(holdings.Links, len(found.Links)-1)
	for _, l := range found.Links[1:] {
		from := found.Links[l.Previous].Principal
		holdings.Links = append(holdings.Links, Link{From: from, Step: l.Step(l.Principal), DependsOn: l.DependsOn, Parent: l.Previous - 1})
	}
	return holdings, nil
}

// byLink returns the holdings in the order of their links, and otherwise in their own.
func byLink(w *world.World, found reach.Holdings) []Holding {
	// next has the position of the next holding of each link.
	next := make([]int, len(found.Links)+1)
	for i := range found.Holdings {
		next[found.Holdings[i].Link+1]++
	}
	for link := range found.Links {
		next[link+1] += next[link]
	}
	holdings := make([]Holding, len(found.Holdings))
	maker := holderMaker{}
	var on gcpcanon.Resource
	for i, h := range found.Holdings {
		if i == 0 || h.On != found.Holdings[i-1].On {
			on = w.Resource(h.On.Name)
		}
		holdings[next[h.Link]] = Holding{maker.holderOf(h, on), h.Link - 1}
		next[h.Link]++
	}
	return holdings
}

// checkedMember returns the one name of a member. A misspelt one would seem to hold nothing.
func checkedMember(w *world.World, member gcpcanon.Principal) (gcpcanon.Principal, error) {
	if _, err := iampolicy.ParseMember(string(member)); err != nil {
		return "", fmt.Errorf("the member: %w", err)
	}
	return w.Principal(string(member)), nil
}
