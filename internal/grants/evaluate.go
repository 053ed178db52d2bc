package grants

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Request asks whether one member holds one role.
type Request struct {
	Member gcpcanon.Principal
	Role   gcpcanon.Role
	// Groups lists the groups and other sets that hold the member. Unless it is
	// nil, the member is in no other group.
	Groups []gcpcanon.Principal
	// Attributes says what the conditions see. If it is complete, the member is
	// also in no set but those in Groups and those that its name shows.
	Attributes condition.Request
}

// A Way is a grant through which a request's member may hold the role that is
// asked about.
type Way struct {
	Grant Grant
	// When states that the grant stands for the member, and applies.
	When *condition.Formula
}

// Ways returns the grants that give the member the role, or may. Those that are
// known to stand for the member come first.
func (x *Index) Ways(r Request) []Way {
	isIn := map[*holding][]*condition.Formula{}
	var holdings []*holding
	add := func(held *holding, when *condition.Formula) {
		if isIn[held] == nil {
			holdings = append(holdings, held)
		}
		isIn[held] = append(isIn[held], when)
	}
	for i, name := range slices.Concat([]gcpcanon.Principal{r.Member}, r.Groups) {
		member := world.Parse(name)
		for _, c := range x.appendCovers(nil, &member, r.Role) {
			// allAuthenticatedUsers is tested only against the member itself. That it
			// may cover one of the member's groups does not show that it covers this
			// member.
			if i == 0 || c.member() != gcpcanon.AllAuthenticatedUsers || name == c.member() {
				add(c.holding, c.when)
			}
		}
	}
	member, all := world.Parse(r.Member), x.holdersOf(r.Role)
	for i := range all {
		holder := world.Parse(all[i].member())
		if r.leavesOpen(&holder, &member) {
			add(&all[i], x.mayHold(&holder, &member))
		}
	}
	var ways []Way
	for _, held := range holdings {
		stands := x.prover.Any(isIn[held]...)
		for _, t := range held.terms {
			ways = append(ways, Way{*t.Grant, x.prover.All(stands, t.applies)})
		}
	}
	return ways
}

// leavesOpen reports whether neither the names nor the request say if a holder stands for
// the request's member.
func (r Request) leavesOpen(holder, member *world.Member) bool {
	switch {
	case r.Attributes.Complete || holder.Holds(member) != gcpcanon.Depends:
		return false
	case holder.Type == "domain":
		// An account can also belong to a domain that its address does not show.
		return r.Groups == nil || member.Domain() == holder.Domain()
	}
	return r.Groups == nil || !holder.IsGroup()
}

// Evaluate says whether the member holds the role, and by which grant.
func (x *Index) Evaluate(r Request) gcpcanon.Decision {
	ways := x.Ways(r)
	member, role := usertext.Plain(string(r.Member)), usertext.Plain(string(r.Role))
	if len(ways) == 0 {
		return gcpcanon.Decision{Verdict: gcpcanon.No, Reason: "nothing grants " + role + " to " + member}
	}
	var open []Way
	var formulas []*condition.Formula
	for _, way := range ways {
		switch verdict, _ := x.prover.Evaluate(way.When, r.Attributes); verdict {
		case gcpcanon.Yes:
			return way.decision(r, verdict, " holds ", "")
		case gcpcanon.Depends:
			open = append(open, way)
			formulas = append(formulas, way.When)
		}
	}
	if len(open) == 0 {
		return ways[0].decision(r, gcpcanon.No, " would hold ", ", but the condition is not met")
	}
	// Grants that are each in doubt can still cover every case between them.
	verdict, dependsOn := x.prover.Evaluate(x.prover.Any(formulas...), r.Attributes)
	if verdict == gcpcanon.Yes {
		return open[0].decision(r, verdict, " holds ", ", or else by another grant")
	}
	decision := open[0].decision(r, gcpcanon.Depends, " may hold ", "")
	decision.DependsOn = dependsOn
	return decision
}

func (w Way) decision(r Request, verdict gcpcanon.Verdict, verb, ending string) gcpcanon.Decision {
	reason := usertext.Plain(string(r.Member)) + verb + usertext.Plain(string(r.Role))
	if w.Grant.Member != r.Member {
		reason += " through " + usertext.Plain(string(w.Grant.Member))
	}
	return gcpcanon.Decision{Verdict: verdict, Reason: reason + ending, Path: w.Grant.Path}
}
