package perimeter

import (
	"fmt"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A coverage decides whether the old rules of one direction, taken together,
// allow all that a new rule does.
type coverage struct {
	*proof.Record
	side      *side
	world     world
	old       []schema.Value
	oldLevels []string // access levels of the perimeter, each as good as a rule

	places map[entry][]place // built on first use
}

// A place is where an old rule lists an entry.
type place struct {
	rule, operation int
	sure            bool // the rule is understood
}

func (c *coverage) ruleCount() int { return len(c.old) + len(c.oldLevels) }

func (c *coverage) index() {
	c.places = map[entry][]place{}
	for i, level := range c.oldLevels {
		for _, e := range []entry{anyIdentity, {field: "accessLevel", name: level}, anyResource, anyService} {
			c.places[e] = append(c.places[e], place{rule: len(c.old) + i, sure: level != Wildcard})
		}
	}
	for i, rule := range c.old {
		from, to := rule.Get(c.side.from).Raw(), rule.Get(c.side.to).Raw()
		isUnknown := rule.HasUnknown()
		at := place{rule: i, sure: !isUnknown && !isAmbiguous(from, to)}
		add := func(entries ...entry) {
			for _, e := range entries {
				c.places[e] = append(c.places[e], at)
			}
		}
		addAll := func(holder *doc.Node, list, field string) {
			for _, name := range holder.Items(list) {
				add(entry{field: field, name: name.Text})
			}
		}
		if isUnknown {
			add(everything...)
		}
		add(entry{field: "identityType", name: from.Str("identityType")})
		add(c.side.sourceEntries(rule.Get(c.side.from))...)
		addAll(from, "identities", "identities")
		addAll(to, "resources", "resources")
		addAll(to, "externalResources", "externalResources")
		addAll(to, "roles", "role")
		for j, op := range doc.Pointers(to.Items("operations")) {
			service := op.Str("serviceName")
			if at.operation = j; service == Wildcard {
				add(anyService)
			}
			for _, selector := range op.Items("methodSelectors") {
				for _, field := range selector.Kids {
					add(entry{field.Key, service, field.Text})
				}
			}
		}
	}
}

// changedRules judges each new rule that the old side lacks.
func (c *coverage) changedRules(path string, new []schema.Value) {
	for _, rule := range new {
		if _, unchanged := slices.BinarySearchFunc(c.old, rule, schema.Value.Compare); unchanged {
			continue
		}
		at := doc.Entry(path, c.side.listType().Label(rule))
		if rule.HasUnknown() {
			c.Doubt(at, proof.UnknownField)
		} else {
			c.judge(at, rule)
		}
	}
}

// judge proves that the old rules cover the rule, or finds a witness that they
// do not, or records a doubt.
func (c *coverage) judge(path string, rule schema.Value, moreTargets ...cell) {
	if c.world.open {
		return
	}
	c.Begin()
	r := c.reach(rule)
	r[target] = append(r[target], moreTargets...)
	gap, found := c.uncovered(r, false)
	if !found && !c.Exhausted() || c.witness(r) {
		return
	}
	if c.Exhausted() {
		c.Doubt(path, proof.OverBudget)
		return
	}
	cause := "no request can show it today, or it rests on what Google does not document"
	if c.world.dormant {
		cause = "the perimeter restricts no service yet"
	}
	c.Possible(path, gap[identity].words, c.describe(gap), cause)
}

// witness records a request in r that surely no old rule allows, if it finds one.
func (c *coverage) witness(r reach) bool {
	gap, found := c.uncovered(r, true)
	if !found {
		return false
	}
	request := map[string]string{"direction": string(c.side.direction)}
	for _, part := range gap {
		for pair := range slices.Chunk(part.request, 2) {
			request[pair[0]] = pair[1]
		}
	}
	c.Witness(gap[identity].words, c.describe(gap), request)
	return true
}

func (c *coverage) describe(gap [partCount]*cell) string {
	return fmt.Sprintf("%s from %s to %s for %s", c.side.direction, gap[source].words, gap[target].words, gap[operation].words)
}

// uncovered looks for one cell of each part that no old rule admits together.
// For a witness it uses only real cells, and gives the old rules the benefit of
// every doubt; for a proof, the reverse.
func (c *coverage) uncovered(r reach, forWitness bool) (gap [partCount]*cell, found bool) {
	if c.places == nil {
		c.index()
	}
	type class struct {
		cell  *cell
		rules proof.Set
	}
	// Cells that the same rules admit are tried once.
	var classes [partCount][]class
	for part, cells := range r {
		seen := map[string]bool{}
		for i := 0; i < len(cells) && !c.Exhausted(); i++ {
			if forWitness && !cells[i].real {
				continue
			}
			if rules := c.admitting(&cells[i], forWitness); !seen[rules.Key()] {
				seen[rules.Key()] = true
				classes[part] = append(classes[part], class{&cells[i], rules})
			}
		}
		if len(classes[part]) == 0 {
			return gap, false
		}
	}
	var search func(part int, rules proof.Set) bool
	search = func(part int, rules proof.Set) bool {
		if part == partCount {
			return rules.First() < 0
		}
		for _, k := range classes[part] {
			if !c.Spend(4 + len(rules)) {
				return false
			}
			if gap[part] = k.cell; search(part+1, rules.And(k.rules)) {
				return true
			}
		}
		return false
	}
	found = search(0, proof.FullSet(c.ruleCount()))
	return gap, found
}

// admitting returns the old rules that surely admit the cell, or that might.
func (c *coverage) admitting(x *cell, might bool) proof.Set {
	rules := proof.NewSet(c.ruleCount())
	c.Spend(cellCost + len(rules))
	each := func(entries []entry, visit func(place)) {
		for _, e := range entries {
			c.Spend(1 + len(c.places[e]))
			for _, at := range c.places[e] {
				if at.sure || might {
					visit(at)
				}
			}
		}
	}
	admit := func(at place) { rules.Add(at.rule) }
	if each(x.anyOf, admit); might {
		each(x.maybe, admit)
	}
	if len(x.together) == 1 {
		each(x.together, admit)
		return rules
	}
	// An entry can stand twice in a rule that is not understood, so each place
	// counts an entry once.
	held := map[place]int{}
	for i := range x.together {
		each(x.together[i:i+1], func(at place) {
			if held[at] == i {
				if held[at]++; held[at] == len(x.together) {
					admit(at)
				}
			}
		})
	}
	return rules
}
