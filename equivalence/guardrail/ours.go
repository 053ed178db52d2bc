package guardrail

import (
	"math"
	"net/netip"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/effect"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// ours is a checked [Ours].
type ours struct {
	domains, projects map[string]bool
	members           people
	ranges            []netip.Prefix
}

func (o *ours) isEmpty() bool {
	return len(o.domains)+len(o.projects)+len(o.members.members)+len(o.ranges) == 0
}

var (
	domainSyntax  = usertext.Pattern(`^([A-Za-z0-9-]+\.)+[A-Za-z][A-Za-z0-9-]*$`)
	projectSyntax = usertext.Pattern(`^([0-9]+|([a-z0-9.-]+:)?[a-z][a-z0-9-]*)$`)
)

func (o *ours) addDomain(text string) (fault string) {
	domain := strings.ToLower(text)
	switch {
	case !domainSyntax().MatchString(text):
		return "write a domain alone, such as example.com, and list each subdomain too"
	case principal.IsConsumerDomain(domain):
		return "anyone can get an address there; list those who are ours under members"
	case strings.HasSuffix(domain, "gserviceaccount.com"):
		return "list the project of those accounts under projects"
	}
	o.domains = with(o.domains, domain)
	return ""
}

func (o *ours) addProject(text string) (fault string) {
	project := strings.TrimPrefix(text, "projects/")
	if !projectSyntax().MatchString(project) {
		return "write one project's ID or number, exactly; anyone can create a project whose ID is like ours"
	}
	o.projects = with(o.projects, project)
	return ""
}

func with(set map[string]bool, text string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[text] = true
	return set
}

func (o *ours) addMember(text string) (fault string) {
	if principal.IsPublic(text) {
		return "the public cannot be ours; accept the finding instead"
	}
	return o.members.add(text)
}

func (o *ours) addRange(text string) (fault string) {
	block, isRange := effect.ParseRange(text)
	switch {
	case !isRange:
		return "write an address or a block, such as 192.0.2.0/24"
	case isMuchOfTheInternet([]netip.Prefix{block}):
		return "no one organization has so many addresses"
	}
	o.ranges = append(o.ranges, block)
	return ""
}

// holds reports whether the name of a member proves that it is ours.
func (o *ours) holds(m *world.Member, scope gcpcanon.Scope) bool {
	pool, inPool := principal.Pool(string(m.Name))
	switch {
	case principal.IsPublic(m.Name):
		return false
	case o.members.name(m), slices.Contains(grants.SpecialGroups, string(m.Name)):
		// The special groups of a dataset are the holders of basic roles in its own project.
		return true
	case m.Type == "user", m.Type == "group", m.Type == "domain":
		return o.domains[m.Domain()]
	case pool != "" && inPool == "*" && m.Aliases == nil:
		// A provider with no condition lets everyone at its issuer into the pool, as at GitHub.
		return false
	}
	return o.hasProject(principal.HomeProject(string(m.Name)), scope)
}

func (o *ours) hasProject(project string, scope gcpcanon.Scope) bool {
	if project == "" || o.projects[project] {
		return project != ""
	}
	id, number, isInExport := scope.Project(project)
	return isInExport || o.projects[id] || o.projects[number]
}

// privateRanges are those from which no call comes over the internet.
var privateRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("fc00::/7"),
}

func (o *ours) hasRange(block netip.Prefix) bool {
	holds := func(outer netip.Prefix) bool { return outer.Bits() <= block.Bits() && outer.Contains(block.Addr()) }
	return slices.ContainsFunc(privateRanges, holds) || slices.ContainsFunc(o.ranges, holds)
}

// isMuchOfTheInternet reports whether some blocks hold more addresses than an organization is
// given: a /8 of IPv4, or a /16 of IPv6. So a rule about the public also finds 0.0.0.0/1.
func isMuchOfTheInternet(blocks []netip.Prefix) bool {
	var largestAllocations float64
	for _, block := range blocks {
		largest := 16
		if block.Addr().Is4() {
			largest = 8
		}
		largestAllocations += math.Ldexp(1, largest-block.Bits())
	}
	return largestAllocations > 1
}
