package perimeter

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Google's limits on one configuration.
const (
	maxAttributes   = 6000
	maxPSCEndpoints = 500
	maxTitleLength  = 100
)

var identityTypes = []string{"user", "group", "serviceAccount", "principal", "principalSet"}

// Check returns the perimeter's problems, errors first. docs/checks.md lists
// them.
func (p Perimeter) Check() []gcpcanon.Finding { return List{p}.Check() }

// Check returns the rules' problems, errors first. docs/checks.md lists them.
func (r Rules[R]) Check() []gcpcanon.Finding {
	c := checker{Report: new(schema.Report)}
	c.Unknown(r.side().listType, r.side().list, r.list())
	c.rules(r.side(), r.side().list, r.nodes)
	c.limits(r.side().list)
	return c.Findings()
}

func (p Perimeter) check(report *schema.Report, path string) {
	report.Unknown(model.Type, path, &p.root)
	if !p.HasExplicitDryRun() && p.root.Get("spec") != nil {
		report.Error(gcpcanon.CodeConflictingFields, doc.Field(path, "spec"), "a spec needs useExplicitDryRunSpec; set it to true")
	}
	for _, field := range []string{"status", "spec"} {
		if config := p.root.Get(field); config != nil {
			c := checker{Report: report}
			c.config(doc.Field(path, field), config, p.Type())
		}
	}
}

// A checker checks one configuration, and counts what its limits apply to.
type checker struct {
	*schema.Report
	attributes, endpoints int
}

func (c *checker) config(path string, config *doc.Node, typ Type) {
	for _, resource := range config.Strings("resources") {
		c.resource(path+".resources", resource)
		if typ == Bridge && project.Of(resource) == "" {
			c.Error(gcpcanon.CodeInvalidBridge, path+".resources", "a bridge holds only projects; remove %s", doc.Quote(resource))
		}
	}
	for _, field := range []string{"restrictedServices", "accessLevels", ingress.list, egress.list} {
		if typ == Bridge && config.Get(field) != nil {
			c.Error(gcpcanon.CodeInvalidBridge, path+"."+field, "a bridge cannot have %s; move them to a regular perimeter", field)
		}
	}
	if services := config.Get("vpcAccessibleServices"); services.Get("allowedServices") != nil && services.Get("enableRestriction") == nil {
		c.Error(gcpcanon.CodeConflictingFields, path+".vpcAccessibleServices", "allowedServices needs enableRestriction; set it to true")
	}
	for _, s := range sides {
		c.rules(s, path+"."+s.list, config.Items(s.list))
	}
	c.limits(path)
}

func (c *checker) limits(path string) {
	if c.attributes > maxAttributes {
		c.Error(gcpcanon.CodeOverLimit, path, "the rules have %d attributes, and the limit is %d; use groups, or remove repeats", c.attributes, maxAttributes)
	}
	if c.endpoints > maxPSCEndpoints {
		c.Error(gcpcanon.CodeOverLimit, path, "the rules have %d PSC endpoints, and the limit is %d; remove some", c.endpoints, maxPSCEndpoints)
	}
}

func (c *checker) resource(path, resource string) {
	if id := project.Of(resource); id != "" && !project.IsNumber(id) {
		c.Error(gcpcanon.CodeProjectNotNumber, path, "%s names a project by ID; use its number", doc.Quote(resource))
	}
}

func (c *checker) rules(s *side, path string, rules []doc.Node) {
	twins, titles := s.twins(rules), map[string]bool{}
	for i, rule := range doc.Pointers(rules) {
		at, title := doc.Entry(path, s.listType.Label(rule)), rule.Str("title")
		if twins[i] {
			c.Warn(gcpcanon.CodeDuplicateRule, at, "the same rule is there more than once; RemoveDuplicateRules keeps one")
		}
		if title != "" && titles[title] {
			c.Error(gcpcanon.CodeDuplicateTitle, at, "several rules have this title; give each its own")
		}
		titles[title] = true
		if length := utf8.RuneCountInString(title); length > maxTitleLength {
			c.Error(gcpcanon.CodeOverLimit, at+".title", "%d characters, and the limit is %d; shorten it", length, maxTitleLength)
		}
		from, to := rule.Get(s.from), rule.Get(s.to)
		c.from(s, at+"."+s.from, from)
		c.to(at+"."+s.to, to)
		c.wideOpen(s, at, from, to)
	}
}

func (c *checker) from(s *side, path string, from *doc.Node) {
	c.oneOf(path, from, "identityType", "identities")
	for _, identity := range from.Strings("identities") {
		c.attributes++
		if principal.Check(c.Report, path+".identities", identity) && !slices.Contains(identityTypes, principal.Split(identity).Type) {
			c.Error(gcpcanon.CodeInvalidMember, path+".identities", "a rule cannot name %s; use an identityType, or one of %s",
				doc.Quote(identity), strings.Join(identityTypes, ", "))
		}
	}
	sources := from.Items("sources")
	for _, source := range doc.Pointers(sources) {
		c.attributes++
		if source.Get("pscEndpoint") != nil {
			c.endpoints++
		}
		c.oneOf(path+".sources", source, "accessLevel", "resource", "pscEndpoint")
		c.resource(path+".sources", source.Str("resource"))
		if source.Str("resource") == Wildcard {
			c.Error(gcpcanon.CodeRuleNeverMatches, path+".sources", `a source's resource cannot be "*"; write accessLevel: "*"`)
		}
	}
	switch needsSources := s.sourcesCount(from); {
	case needsSources && len(sources) == 0:
		c.Error(gcpcanon.CodeRuleNeverMatches, path, `with no sources the rule admits nothing; for any source, add accessLevel: "*"`)
	case !needsSources && len(sources) > 0:
		c.Error(gcpcanon.CodeConflictingFields, path, "the sources are ignored, so any source may go out; set sourceRestriction to %s", RestrictionEnabled)
	}
}

// sourcesCount reports whether a request must come from one of the sources.
func (s *side) sourcesCount(from *doc.Node) bool {
	return s.direction == Ingress || from.Str("sourceRestriction") == string(RestrictionEnabled)
}

func (c *checker) to(path string, to *doc.Node) {
	if to.Get("externalResources") != nil {
		c.oneOf(path, to, "resources", "externalResources")
	} else {
		c.oneOf(path, to, "resources")
	}
	c.oneOf(path, to, "operations", "roles")
	resources := to.Strings("resources")
	c.attributes += len(resources) + len(to.Items("externalResources")) + len(to.Items("roles"))
	for _, resource := range resources {
		c.resource(path+".resources", resource)
	}
	if slices.Contains(resources, Wildcard) && len(slices.Compact(resources)) > 1 {
		c.Warn(gcpcanon.CodeConflictingFields, path+".resources", `"*" is documented only as the single entry; keep it or the others`)
	}
	for _, operation := range doc.Pointers(to.Items("operations")) {
		service, selectors := operation.Str("serviceName"), operation.Items("methodSelectors")
		at := doc.Entry(path+".operations", doc.Quote(service))
		c.attributes += len(selectors)
		if service == Wildcard && len(selectors) == 0 {
			c.attributes++
		} else if service == "" || len(selectors) == 0 {
			c.Error(gcpcanon.CodeRuleNeverMatches, at, `an operation needs a serviceName and methodSelectors; for every method, add method: "*"`)
		}
		for _, selector := range doc.Pointers(selectors) {
			c.oneOf(at+".methodSelectors", selector, "method", "permission")
		}
	}
}

// oneOf reports an object that does not have exactly one of the fields.
func (c *checker) oneOf(path string, object *doc.Node, fields ...string) {
	set := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return object.Get(field) == nil })
	if len(set) == 0 {
		c.Error(gcpcanon.CodeRuleNeverMatches, path, "empty matches nothing; set %s", strings.Join(fields, " or "))
	} else if len(set) > 1 {
		c.Error(gcpcanon.CodeConflictingFields, path, "%s exclude each other; keep one", strings.Join(set, " and "))
	}
}

func (c *checker) wideOpen(s *side, path string, from, to *doc.Node) {
	anywhere := !s.sourcesCount(from) ||
		slices.ContainsFunc(from.Items("sources"), func(source doc.Node) bool { return source.Str("accessLevel") == Wildcard })
	switch {
	case from.Get("identityType") == nil || !anywhere:
	case s.direction == Ingress:
		c.Warn(gcpcanon.CodeWideOpen, path, "accounts of any organization may come in from anywhere; name the identities or the sources")
	case slices.Contains(to.Strings("resources"), Wildcard):
		c.Warn(gcpcanon.CodeWideOpen, path, "any account may send data to any project; name the identities or the resources")
	}
}
