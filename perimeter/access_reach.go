package perimeter

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A request has four parts, and a rule allows every combination of its entries.
const (
	identity = iota
	source
	target
	operation
	partCount
)

// A reach is what one rule allows: for each part, the kinds of value it admits.
type reach [partCount][]cell

// A cell is a kind of value that every rule treats alike. A wildcard needs only
// the cell of a value that no rule lists, since listed ones fare no worse.
type cell struct {
	words   string
	request []string // attribute names and values, in turn
	// A rule admits the cell if it has any one of anyOf, or all of together in
	// one place. With one of maybe, it might.
	anyOf, together, maybe []entry
	// real is false if no request may be in the cell, which then counts in a
	// proof but is no witness.
	real bool
}

// An entry is one thing that a rule lists.
type entry struct{ field, service, name string }

var (
	anyIdentity       = entry{field: "identityType", name: string(AnyIdentity)}
	anyUser           = entry{field: "identityType", name: string(AnyUserAccount)}
	anyServiceAccount = entry{field: "identityType", name: string(AnyServiceAccount)}
	anySource         = entry{field: "accessLevel", name: Wildcard}
	anyResource       = entry{field: "resources", name: Wildcard}
	anyService        = entry{field: "method", service: Wildcard, name: Wildcard}
	// everything is what a rule that is not understood might list.
	everything = []entry{anyIdentity, anySource, anyResource, anyService}
)

func (c *coverage) reach(rule schema.Value) reach {
	from, to := rule.Get(c.side.from).Raw(), rule.Get(c.side.to).Raw()
	r := reach{identityCells(from), c.sourceCells(rule.Get(c.side.from)), c.targetCells(to), c.operationCells(to)}
	if c.world.dormant || isAmbiguous(from, to) {
		for i := range r[identity] {
			r[identity][i].real = false
		}
	}
	return r
}

// isAmbiguous reports whether the rule breaks an either-or of the API, or has a
// wildcard among other entries. What Google makes of those is not documented.
func isAmbiguous(from, to *doc.Node) bool {
	both := func(n *doc.Node, a, b string) bool { return n.Get(a) != nil && n.Get(b) != nil }
	crowded := func(list []doc.Node, field ...string) bool {
		return len(list) > 1 && slices.ContainsFunc(list, func(n doc.Node) bool { return n.Str(field...) == Wildcard })
	}
	twoFields := func(n doc.Node) bool { return len(n.Kids) > 1 }
	return both(from, "identityType", "identities") || both(to, "operations", "roles") || both(to, "resources", "externalResources") ||
		slices.ContainsFunc(from.Items("sources"), twoFields) || crowded(from.Items("sources"), "accessLevel") ||
		crowded(to.Items("resources")) || crowded(to.Items("operations"), "serviceName") ||
		slices.ContainsFunc(to.Items("operations"), func(op doc.Node) bool {
			selectors := op.Items("methodSelectors")
			return slices.ContainsFunc(selectors, twoFields) || crowded(selectors, "method") ||
				slices.ContainsFunc(selectors, func(n doc.Node) bool {
					return n.Str("permission") == Wildcard || op.Str("serviceName") == Wildcard && n.Str("method") != Wildcard
				})
		})
}

func identityCells(from *doc.Node) []cell {
	var cells []cell
	add := func(words, kind, name string, anyOf ...entry) {
		cells = append(cells, cell{words: words, request: []string{"identityKind", kind, "identity", name}, anyOf: append(anyOf, anyIdentity), real: true})
	}
	typ := IdentityType(from.Str("identityType"))
	if typ == AnyIdentity || typ == AnyUserAccount {
		add("an unlisted user", "user", "", anyUser)
	}
	if typ == AnyIdentity || typ == AnyServiceAccount {
		add("an unlisted service account", "serviceAccount", "", anyServiceAccount)
	}
	if typ == AnyIdentity {
		add("a caller who is not signed in", "anonymous", "")
	}
	for _, name := range from.Strings("identities") {
		listed, parts, words := entry{field: "identities", name: name}, principal.Split(name), proof.Plain(name)
		switch {
		case parts.Type == "user":
			add(words, "user", name, listed, anyUser)
		case parts.Type == "serviceAccount" && parts.IsEmail():
			add(words, "serviceAccount", name, listed, anyServiceAccount)
		default:
			if parts.Type == "group" {
				add("a user in "+words, "user", name, listed, anyUser)
				add("a service account in "+words, "serviceAccount", name, listed, anyServiceAccount)
			}
			add(words, "other", name, listed)
			cells[len(cells)-1].maybe = []entry{anyUser, anyServiceAccount}
		}
	}
	return cells
}

// sourceEntries returns the sources that a rule admits.
func (s *side) sourceEntries(from schema.Value) []entry {
	if !s.sourcesCount(from) {
		return []entry{anySource}
	}
	var entries []entry
	for _, source := range from.Items("sources") {
		for _, field := range source.Raw().Kids {
			entries = append(entries, entry{field: field.Key, name: field.Text + field.Str("forwardingRule")})
		}
	}
	return entries
}

func (c *coverage) sourceCells(from schema.Value) []cell {
	var cells []cell
	for _, e := range c.side.sourceEntries(from) {
		name := e.name
		if e == anySource {
			name = ""
		}
		cells = append(cells, cell{words: nameOr(name, "an unlisted source"), request: []string{"source", name},
			anyOf: []entry{e, anySource}, real: e.field != "resource" || c.canBe(e.name, c.side == egress)})
	}
	return cells
}

// canBe reports whether a resource may be on one side of the boundary.
func (c *coverage) canBe(resource string, inside bool) bool {
	return !c.world.knowsMembers || project.Of(resource) == "" || has(c.world.members, resource) == inside
}

func resourceCell(name string, real bool) cell {
	return cell{words: nameOr(name, "an unlisted resource"), request: []string{"resource", name},
		anyOf: []entry{{field: "resources", name: name}, anyResource}, real: real}
}

// externalCell is a resource of another cloud. Whether "*" covers those is not
// documented.
func externalCell(name string) cell {
	return cell{words: nameOr(name, "an unlisted external resource"), request: []string{"externalResource", name},
		anyOf: []entry{{field: "externalResources", name: name}}, maybe: []entry{anyResource}, real: true}
}

func (c *coverage) targetCells(to *doc.Node) []cell {
	var cells []cell
	for _, name := range to.Strings("resources") {
		switch {
		case name != Wildcard:
			cells = append(cells, resourceCell(name, c.canBe(name, c.side == ingress)))
		case c.side == ingress && c.world.knowsMembers:
			// The wildcard also covers projects that join later.
			cells = append(cells, resourceCell("", false))
			for i := 0; i < len(c.world.members) && c.Spend(cellCost); i++ {
				cells = append(cells, resourceCell(c.world.members[i], true))
			}
		default:
			cells = append(cells, resourceCell("", true))
		}
	}
	for _, name := range to.Strings("externalResources") {
		cells = append(cells, externalCell(name))
	}
	return cells
}

// cellCost is the price of making a cell, in steps of the budget.
const cellCost = 20

func (c *coverage) operationCells(to *doc.Node) []cell {
	var cells []cell
	add := func(service, field string, real bool, names ...string) {
		if !c.Spend(cellCost + len(names)) {
			return
		}
		next := cell{real: real, request: []string{"service", service, field, strings.Join(names, ",")},
			anyOf: []entry{{"method", service, Wildcard}, anyService}}
		words := make([]string, len(names))
		for i, name := range names {
			words[i] = nameOr(name, "an unlisted method")
			if next.together = append(next.together, entry{field, service, name}); field == "role" {
				next.together[i].service = ""
			}
		}
		next.words = strings.Join(words, " with ") + " of " + nameOr(service, "an unlisted service")
		cells = append(cells, next)
	}
	allServices := c.world.services
	if len(allServices) == 0 {
		allServices = []string{""}
	}
	for _, op := range doc.Pointers(to.Items("operations")) {
		service := op.Str("serviceName")
		if service == Wildcard {
			for i := 0; i < len(allServices) && !c.Exhausted(); i++ {
				add(allServices[i], "method", true, "")
			}
			continue
		}
		if service == "" || len(c.world.services) > 0 && !has(c.world.services, service) {
			continue
		}
		var permissions []string
		for _, selector := range op.Items("methodSelectors") {
			if method := selector.Str("method"); method == Wildcard {
				add(service, "method", true, "")
			} else if method != "" {
				add(service, "method", true, method)
			}
			if permission := selector.Str("permission"); permission != "" {
				add(service, "permission", true, permission)
				permissions = append(permissions, permission)
			}
		}
		if len(permissions) > 1 {
			add(service, "permission", true, permissions...)
		}
	}
	for roles, i := to.Strings("roles"), 0; len(roles) > 0 && i < len(allServices) && !c.Exhausted(); i++ {
		for _, role := range roles {
			add(allServices[i], "role", true, role)
		}
		// Whether a request may draw on the roles of two rules is not documented.
		add(allServices[i], "role", false, roles...)
	}
	return cells
}
