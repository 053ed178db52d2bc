package boundary

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// An Evaluator judges calls by several perimeters together. It is safe for concurrent use.
type Evaluator struct {
	regular, bridges []namedBoundary
	// These have each member under its listingKey.
	listers, bridgeListers listings[*boundary]
	definitions            definitions
	settings               *option.Settings
}

type namedBoundary struct {
	*boundary
	name string
	// isPlain says that every member is a project by number.
	isPlain bool
}

// NewEvaluator reads perimeters and access levels once, for any number of calls.
func NewEvaluator(perimeters, levels []schema.Value, s *option.Settings) *Evaluator {
	v := &Evaluator{definitions: newDefinitions(levels, s), settings: s, listers: listings[*boundary]{}, bridgeListers: listings[*boundary]{}}
	for _, p := range perimeters {
		b := namedBoundary{boundary: readPerimeter(p, "", s).boundary(), name: p.Str("name"), isPlain: true}
		listers := v.listers
		if b.typ == bridge {
			listers = v.bridgeListers
		}
		for _, member := range b.members.names {
			key := listingKey(member, s)
			listers[key] = append(listers[key], b.boundary)
			b.isPlain = b.isPlain && isProjectNumber(member)
		}
		if b.typ == bridge {
			v.bridges = append(v.bridges, b)
		} else {
			v.regular = append(v.regular, b)
		}
	}
	return v
}

func (v *Evaluator) newCall(request Call) *call {
	request.Source.Inside, request.Target.Inside = false, false
	c := newRequest(request, v.settings)
	c.definitions, c.levelsMet = v.definitions, map[string]answer{}
	return c
}

// LevelsMet returns, sorted, the access levels that the caller surely meets.
func (v *Evaluator) LevelsMet(request Call) []string {
	c := v.newCall(request)
	candidates := sortedSet(slices.AppendSeq(slices.Clone(c.AccessLevels), maps.Keys(v.definitions)))
	return slices.DeleteFunc(candidates, func(level string) bool { return !c.meets(level).isYes })
}

// Evaluate returns the ruling of each perimeter that the call may touch, and of its accessible
// services if they may stop the call.
func (v *Evaluator) Evaluate(request Call) []Ruling {
	c := v.newCall(request)
	stopper := slices.IndexFunc(v.regular, func(b namedBoundary) bool { return b.name == c.StoppedBy && b.name != "" })
	if stopper >= 0 && c.StoppedAs == "" {
		b := v.regular[stopper]
		e := evaluation{boundary: b.boundary, call: c}
		return []Ruling{e.qualified(e.onEachSide(gcpcanon.Yes, gcpcanon.Yes, e.limit)).of(b.name)}
	}
	holdsSource := v.place(c, sourcePart, stopper, c.StoppedAs == Egress)
	holdsTarget := v.place(c, targetPart, stopper, c.StoppedAs == Ingress)
	bridged, bridge := v.findBridge(c)
	var rulings []Ruling
	for i, b := range v.regular {
		if holdsSource[i] == gcpcanon.No && holdsTarget[i] == gcpcanon.No && i != stopper && len(b.unevaluated) == 0 {
			continue
		}
		e := evaluation{boundary: b.boundary, call: c, explains: true, bridged: bridged, bridge: bridge, fromOther: inOther(holdsSource, i)}
		rulings = append(rulings, e.qualified(e.onEachSide(holdsSource[i], holdsTarget[i], e.cross)).of(b.name))
		limited := e.onEachSide(holdsSource[i], gcpcanon.No, e.limit)
		if limited.Verdict != gcpcanon.Yes && c.Service != "" {
			rulings = append(rulings, limited.of(b.name))
		}
	}
	return rulings
}

func (r Ruling) of(perimeter string) Ruling {
	r.Perimeter = perimeter
	return r
}

// listingKey returns the one spelling of a member. The canonical form gives every member that but
// a network, whose name has its project's ID or number.
func listingKey(name string, s *option.Settings) string {
	if !isNetwork(name) {
		return name
	}
	return computePrefix + s.Projects.NameKey(strings.TrimPrefix(name, computePrefix))
}

// lineageOf returns the keys of the source or the target and of all that holds it, the nearest first.
func (v *Evaluator) lineageOf(c *call, p part) []string {
	lineage := make([]string, 0, len(c.ends[p].holders))
	for _, holder := range c.ends[p].holders {
		lineage = append(lineage, listingKey(holder, v.settings))
		if isNetwork(holder) {
			lineage = append(lineage, hostOf(holder, v.settings))
		}
	}
	return lineage
}

// holding returns a function that says whether a perimeter holds the source or the target. It
// spares most of an organization's perimeters a search of their members.
func (v *Evaluator) holding(c *call, p part, listed listings[*boundary]) func(namedBoundary) gcpcanon.Verdict {
	var listers []*boundary
	for _, place := range v.lineageOf(c, p) {
		listers = append(listers, listed[place]...)
	}
	return func(b namedBoundary) gcpcanon.Verdict {
		if b.isPlain && c.ends[p].isPlain && !slices.Contains(listers, b.boundary) {
			return gcpcanon.No
		}
		return evaluation{boundary: b.boundary, call: c}.holds(p)
	}
}

// place says for each regular perimeter whether it holds the source or the target. wasInside is
// what a log says of that for the perimeter that stopped the call, which is -1 if there is none.
func (v *Evaluator) place(c *call, p part, stopper int, wasInside bool) []gcpcanon.Verdict {
	holds := make([]gcpcanon.Verdict, len(v.regular))
	protectors, _ := v.listers.lowest(v.lineageOf(c, p))
	isHeldBy := v.holding(c, p, v.listers)
	for i, b := range v.regular {
		holds[i] = isHeldBy(b)
		// Only a network is lower than a project.
		mayBeLower := holds[i] == gcpcanon.Depends && p == sourcePart && b.members.haveNetworks() && c.mayBeFromAnyNetwork()
		if protectors != nil && !mayBeLower {
			holds[i] = known(slices.Contains(protectors, b.boundary)).verdict()
		}
	}
	if stopper < 0 {
		return holds
	}
	// People often manage the members apart from the rules, so a perimeter that lists none shows nothing.
	isOpen := holds[stopper] == gcpcanon.Depends || len(v.regular[stopper].members.names) == 0 && protectors == nil
	switch {
	case wasInside && (isOpen || holds[stopper] == gcpcanon.Yes):
		for i := range holds {
			holds[i] = gcpcanon.No
		}
		holds[stopper] = gcpcanon.Yes
	case isOpen:
		holds[stopper] = gcpcanon.No
	}
	return holds
}

// inOther says whether some perimeter but one holds a place.
func inOther(holds []gcpcanon.Verdict, except int) answer {
	var result answer
	for i, verdict := range holds {
		if i != except && verdict != gcpcanon.No {
			result = result.or(answerOf(verdict, "whether the source is in another perimeter"))
		}
	}
	return result
}

// findBridge says whether a bridge joins the ends of a call, and names one that surely does.
func (v *Evaluator) findBridge(c *call) (bridged answer, name string) {
	const joins = "whether a bridge joins the source and the target"
	holdsSource, holdsTarget := v.holding(c, sourcePart, v.bridgeListers), v.holding(c, targetPart, v.bridgeListers)
	for _, b := range v.bridges {
		both := answerOf(holdsSource(b), joins).and(answerOf(holdsTarget(b), joins))
		if len(b.unevaluated) > 0 {
			both = both.and(dependsOn(joins))
		}
		if both.isYes {
			return both, b.name
		}
		bridged = bridged.or(both)
	}
	return bridged, ""
}

// answerOf returns a verdict as an answer, with what it depends on if it does.
func answerOf(verdict gcpcanon.Verdict, open string) answer {
	if verdict == gcpcanon.Depends {
		return dependsOn(open)
	}
	return known(verdict == gcpcanon.Yes)
}
