package perimeter

import (
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// CompareAccess says which requests are newly let through, or newly stopped, if
// new replaces p. It judges the enforced configuration, or the dry run under
// [gcpcanon.AsIfDryRunEnforced]. Same and Narrower are proofs; docs/access.md
// says of what, and what is out of sight.
func (p Perimeter) CompareAccess(new Perimeter, opts ...gcpcanon.Option) gcpcanon.Access {
	return List{p}.CompareAccess(List{new}, opts...)
}

// CompareAccess is [Perimeter.CompareAccess] for each pair with one name. A
// perimeter that only one side has is undecided.
func (l List) CompareAccess(new List, opts ...gcpcanon.Option) gcpcanon.Access {
	var record proof.Record
	s := accessSettings(opts)
	if len(l) == 1 && len(new) == 1 {
		comparePerimeters(&record, "", l[0], new[0], s)
		return record.Access()
	}
	byName := map[string][2][]Perimeter{}
	for side, list := range []List{l, new} {
		for _, p := range list {
			pair := byName[p.Name()]
			pair[side] = append(pair[side], p)
			byName[p.Name()] = pair
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if pair, path := byName[name], doc.Entry("", doc.Quote(name)); len(pair[0]) == 1 && len(pair[1]) == 1 {
			comparePerimeters(&record, path, pair[0][0], pair[1][0], s)
		} else {
			record.Doubt(path, "the perimeter is created or deleted")
		}
	}
	return record.Access()
}

// CompareAccess says which requests the rules newly allow, or no longer allow,
// if new replaces r. With no perimeter in sight, it takes every service to be
// restricted.
func (r Rules[R]) CompareAccess(new Rules[R], opts ...gcpcanon.Option) gcpcanon.Access {
	var record proof.Record
	s, side := accessSettings(opts), r.side()
	a, b := r.value().Canonical(s), new.value().Canonical(s)
	proof.BothWays(&record, a, b, func(old, new schema.Canonical) {
		c := coverage{Record: &record, side: side, old: old.Items()}
		c.changedRules(side.list, new.Items())
	})
	return record.Access()
}

func accessSettings(opts []gcpcanon.Option) *option.Settings {
	s := option.Apply(opts)
	s.IgnoreDescriptions = true
	return s
}

func comparePerimeters(record *proof.Record, path string, old, new Perimeter, s *option.Settings) {
	mode := Enforced
	if s.DryRun {
		mode = DryRun
	}
	var shells, configs, settings [2]schema.Value
	for i, p := range []Perimeter{old, new} {
		shells[i] = p.value().Without("status", "spec").Canonical(s).Value
		configs[i] = p.Config(mode).value().Canonical(s).Value
		settings[i] = configs[i].Without(ingress.list, egress.list)
	}
	record.DoubtSkipped(nil, path, shells[0], shells[1])
	if old.Name() != new.Name() && old.Name() != "" && new.Name() != "" {
		record.Doubt(doc.Field(path, "name"), "these are two perimeters, so one is deleted and one created")
	}
	if old.Type() != new.Type() {
		record.Doubt(doc.Field(path, "perimeterType"), "the type of the perimeter changes")
	}
	path = doc.Field(path, mode.String())
	record.DoubtSkipped(nil, path, settings[0], settings[1])
	if !configs[0].Get("resources").Same(configs[1].Get("resources")) {
		record.Doubt(path+".resources", "a resource joins or leaves, and what that opens also depends on other perimeters")
	}
	proof.BothWays(record, configs[0], configs[1], func(old, new schema.Value) {
		findGains(record, path, old, new)
		findAccessibleGains(record, path, old.Raw(), new.Raw())
	})
}

// findGains looks for requests across the boundary that only new allows.
func findGains(record *proof.Record, path string, old, new schema.Value) {
	w := worldOf(old.Raw(), new.Raw())
	unrestricted := missing(old.Strings("restrictedServices"), new.Strings("restrictedServices"))
	if slices.Contains(unrestricted, Wildcard) {
		record.Doubt(path+".restrictedServices", `what "*" restricts is not documented`)
	}
	for _, s := range sides {
		c := coverage{Record: record, side: s, world: w, old: old.Items(s.list)}
		if s == ingress {
			c.oldLevels = old.Strings("accessLevels")
			for _, level := range missing(new.Strings("accessLevels"), c.oldLevels) {
				c.judge(path+".accessLevels", s.openRule(Source{AccessLevel: level}, Wildcard))
			}
			c.membership(old.Strings("resources"), new.Strings("resources"))
		}
		c.changedRules(path+"."+s.list, new.Items(s.list))
		for _, service := range unrestricted {
			var otherClouds []cell
			if s == egress {
				otherClouds = []cell{externalCell("")}
			}
			c.judge(path+".restrictedServices", s.openRule(Source{AccessLevel: Wildcard}, service), otherClouds...)
		}
	}
}

// membership adds witnesses for projects that leave, which anyone can then
// call, and for projects that join, which can then call the others.
func (c *coverage) membership(old, new []string) {
	if !allProjects(old) || !allProjects(new) || len(c.world.services) == 0 {
		return
	}
	for _, left := range missing(old, new) {
		if c.Begin(); !c.Exhausted() {
			open := ingress.openRule(Source{AccessLevel: Wildcard}, Wildcard)
			from := open.Get(ingress.from)
			c.witness(reach{identityCells(from.Raw()), c.sourceCells(from), {resourceCell(left, true)}, c.operationCells(open.Get(ingress.to).Raw())})
		}
	}
	for _, joined := range missing(new, old) {
		if c.Begin(); !c.Exhausted() {
			c.witness(c.reach(ingress.openRule(Source{Resource: joined}, Wildcard)))
		}
	}
}

// openRule returns the rule that lets anyone from one source call a service.
func (s *side) openRule(source Source, service string) schema.Value {
	return s.model().Build(doc.ObjectOf(
		doc.From(IngressFrom{IdentityType: AnyIdentity, Sources: []Source{source}}).As(s.from),
		doc.From(IngressTo{Resources: []string{Wildcard},
			Operations: []Operation{{Service: service, Selectors: []MethodSelector{{Method: Wildcard}}}}}).As(s.to)))
}

// A world is what a perimeter says about the requests that its rules can meet.
// The zero world, for rules on their own, says nothing.
type world struct {
	// services are those that the old side restricts: it let through every call
	// to any other. With none, any service may matter.
	services []string
	// dormant means that neither side restricts a service, so no request can be
	// a witness yet.
	dormant bool
	// open means that the old side restricts none, so nothing can be gained.
	open bool
	// members are the projects inside on both sides, if only projects are.
	members      []string
	knowsMembers bool
}

func worldOf(old, new *doc.Node) world {
	w := world{services: old.Strings("restrictedServices")}
	w.dormant = len(w.services) == 0 && new.Get("restrictedServices") == nil
	w.open = len(w.services) == 0 && !w.dormant
	if slices.Contains(w.services, Wildcard) {
		w.services = nil
	}
	before, after := old.Strings("resources"), new.Strings("resources")
	if w.knowsMembers = len(before)+len(after) > 0 && allProjects(before) && allProjects(after); w.knowsMembers {
		w.members = missing(before, missing(before, after))
	}
	return w
}

func allProjects(resources []string) bool {
	return !slices.ContainsFunc(resources, func(resource string) bool { return project.Of(resource) == "" })
}

// missing returns those of names that are not in a sorted list.
func missing(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has(sorted, name) })
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// findAccessibleGains looks for services that only new lets networks inside call.
func findAccessibleGains(record *proof.Record, path string, old, new *doc.Node) {
	const field = "vpcAccessibleServices"
	allowed := func(config *doc.Node) []string {
		services := config.Strings(field, "allowedServices")
		if at := slices.Index(services, "RESTRICTED-SERVICES"); at >= 0 {
			services = append(slices.Delete(services, at, at+1), config.Strings("restrictedServices")...)
		}
		return slices.Compact(slices.Sorted(slices.Values(services)))
	}
	isModelled := func(config *doc.Node) bool {
		return config.Get(field, "allowedServicePatterns") == nil && config.Get(field, "servicePatternsEnforcementScopes") == nil &&
			!has(config.Strings(field, "allowedServices"), Wildcard)
	}
	gained := missing(allowed(new), allowed(old))
	switch {
	case doc.Same(old.Get(field), new.Get(field)) && len(gained) == 0:
		return
	case !isModelled(old) || !isModelled(new):
		record.Doubt(path+"."+field, `service patterns and "*" are not evaluated`)
		return
	case old.Get(field, "enableRestriction") == nil:
		return
	case new.Get(field, "enableRestriction") == nil:
		gained = []string{""}
	}
	for _, service := range gained {
		record.Witness("a network inside", "calls to "+nameOr(service, "an unlisted service"),
			map[string]string{"direction": "inside", "service": service})
	}
}

func nameOr(name, otherwise string) string {
	if name == "" {
		return otherwise
	}
	return proof.Plain(name)
}
