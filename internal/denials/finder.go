package denials

import "slices"

// A Finder picks from a long list the few rules that bear on a question, so that each
// small change below an organization does not read all of the organization's rules.
// It is safe for concurrent use.
type Finder struct {
	rules               []Rule
	byPrincipal, byHost map[string][]int
}

// NewFinder returns a finder of the rules, which it keeps and does not change.
func NewFinder(rules []Rule) Finder {
	if len(rules) == 0 {
		return Finder{}
	}
	f := Finder{rules: rules, byPrincipal: map[string][]int{}, byHost: map[string][]int{}}
	for i, rule := range rules {
		for _, text := range rule.Principals {
			key := parsePrincipal(text).key
			f.byPrincipal[key] = append(f.byPrincipal[key], i)
		}
		for _, host := range hostsOf(rules[i : i+1]) {
			f.byHost[host] = append(f.byHost[host], i)
		}
	}
	return f
}

// ForMembers returns the rules that name one of the members, or a set that its name shows
// it to be in. No other rule counts for [Index.Surely] or [Index.Plainly].
func (f Finder) ForMembers(members []string) []Rule {
	if len(f.rules) == 0 {
		return nil
	}
	var keys []string
	for _, member := range members {
		keys = append(keys, subjectOf(Request{Member: member}).surelyIn...)
	}
	slices.Sort(keys)
	return f.pick(f.byPrincipal, slices.Compact(keys))
}

// ForServicesOf returns the rules that deny something of a service of which the others do.
// No other rule can make up for one of those.
func (f Finder) ForServicesOf(others []Rule) []Rule {
	if len(f.rules) == 0 {
		return nil
	}
	return f.pick(f.byHost, hostsOf(others))
}

// pick returns the rules under some keys, in the order of the list.
func (f Finder) pick(index map[string][]int, keys []string) []Rule {
	var positions []int
	for _, key := range keys {
		positions = append(positions, index[key]...)
	}
	slices.Sort(positions)
	var rules []Rule
	for _, i := range slices.Compact(positions) {
		rules = append(rules, f.rules[i])
	}
	return rules
}

func hostsOf(rules []Rule) []string {
	var hosts []string
	for _, rule := range rules {
		for _, text := range rule.Permissions {
			hosts = append(hosts, parsePermission(text).host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// IsAbout reports whether any rule may deny a permission, which is spelled as in a role.
func (x *Index) IsAbout(inRole string) bool {
	patterns := permissionOf(inRole).patterns()
	return slices.ContainsFunc(patterns[:], func(pattern permission) bool { return x.set.byPermission[pattern] != nil })
}
