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
	rules := r.value().At(r.side().list)
	c.Unknown(rules)
	c.rules(r.side(), rules)
	c.limits(rules)
	return c.Findings()
}

func checkPerimeter(report *schema.Report, perimeter schema.Place, typ Type) {
	report.Unknown(perimeter)
	if !perimeter.Has(explicitDryRun) && perimeter.Has("spec") {
		report.Error(gcpcanon.CodeConflictingFields, perimeter.Field("spec"), "a spec needs useExplicitDryRunSpec; set it to true")
	}
	for _, field := range []string{"status", "spec"} {
		if config := perimeter.Field(field); config.Exists() {
			c := checker{Report: report}
			c.config(config, typ)
		}
	}
}

// A checker checks one configuration, and counts what its limits apply to.
type checker struct {
	*schema.Report
	attributes, endpoints int
}

func (c *checker) config(config schema.Place, typ Type) {
	for _, resource := range config.Entries("resources") {
		c.resource(resource, resource.Str())
		if typ == Bridge && project.Of(resource.Str()) == "" {
			c.Error(gcpcanon.CodeInvalidBridge, resource, "a bridge holds only projects; remove %s", doc.Quote(resource.Str()))
		}
	}
	for _, field := range []string{"restrictedServices", "accessLevels", ingress.list, egress.list} {
		if typ == Bridge && config.Has(field) {
			c.Error(gcpcanon.CodeInvalidBridge, config.Field(field), "a bridge cannot have %s; move them to a regular perimeter", field)
		}
	}
	if services := config.Field("vpcAccessibleServices"); services.Has("allowedServices") && !services.Has("enableRestriction") {
		c.Error(gcpcanon.CodeConflictingFields, services, "allowedServices needs enableRestriction; set it to true")
	}
	for _, s := range sides {
		c.rules(s, config.Field(s.list))
	}
	c.limits(config)
}

func (c *checker) limits(at schema.Place) {
	if c.attributes > maxAttributes {
		c.Error(gcpcanon.CodeOverLimit, at, "the rules have %d attributes, and the limit is %d; use groups, or remove repeats", c.attributes, maxAttributes)
	}
	if c.endpoints > maxPSCEndpoints {
		c.Error(gcpcanon.CodeOverLimit, at, "the rules have %d PSC endpoints, and the limit is %d; remove some", c.endpoints, maxPSCEndpoints)
	}
}

func (c *checker) resource(at schema.Place, resource string) {
	if id := project.Of(resource); id != "" && !project.IsNumber(id) {
		c.Error(gcpcanon.CodeProjectNotNumber, at, "%s names a project by ID; use its number", doc.Quote(resource))
	}
}

func (c *checker) rules(s *side, rules schema.Place) {
	repeated, titles := repeats(rules.Items()), map[string]bool{}
	for i, rule := range rules.Entries() {
		title := rule.Str("title")
		if repeated[i] {
			c.Warn(gcpcanon.CodeDuplicateRule, rule, "the same rule is there more than once; RemoveDuplicateRules keeps one")
		}
		if title != "" && titles[title] {
			c.Error(gcpcanon.CodeDuplicateTitle, rule, "several rules have this title; give each its own")
		}
		titles[title] = true
		if length := utf8.RuneCountInString(title); length > maxTitleLength {
			c.Error(gcpcanon.CodeOverLimit, rule.Field("title"), "%d characters, and the limit is %d; shorten it", length, maxTitleLength)
		}
		c.from(s, rule.Field(s.from))
		c.to(s, rule.Field(s.to))
		c.wideOpen(s, rule)
	}
}

func (c *checker) from(s *side, from schema.Place) {
	c.oneOf(from, "identityType", "identities")
	for _, identity := range from.Entries("identities") {
		c.attributes++
		if principal.Check(c.Report, identity) && !slices.Contains(identityTypes, principal.Split(identity.Str()).Type) {
			c.Error(gcpcanon.CodeInvalidMember, identity, "a rule cannot name %s; use an identityType, or one of %s",
				doc.Quote(identity.Str()), strings.Join(identityTypes, ", "))
		}
	}
	sources := from.Entries("sources")
	for _, source := range sources {
		c.attributes++
		if source.Has("pscEndpoint") {
			c.endpoints++
		}
		c.oneOf(source, "accessLevel", "resource", "pscEndpoint")
		c.resource(source, source.Str("resource"))
		if source.Str("resource") == Wildcard {
			c.Error(gcpcanon.CodeRuleNeverMatches, source, `a source's resource cannot be "*"; write accessLevel: "*"`)
		}
	}
	switch needsSources := s.sourcesCount(from.Value); {
	case needsSources && len(sources) == 0:
		c.Error(gcpcanon.CodeRuleNeverMatches, from, `with no sources the rule admits nothing; for any source, add accessLevel: "*"`)
	case !needsSources && len(sources) > 0:
		c.Error(gcpcanon.CodeConflictingFields, from, "the sources are ignored, so any source may go out; set sourceRestriction to %s", RestrictionEnabled)
	}
}

// sourcesCount reports whether a request must come from one of the sources.
func (s *side) sourcesCount(from schema.Value) bool {
	return s.direction == Ingress || from.Str("sourceRestriction") == string(RestrictionEnabled)
}

func (c *checker) to(s *side, to schema.Place) {
	if s == egress && to.Has("externalResources") {
		c.oneOf(to, "resources", "externalResources")
		c.attributes += to.Len("externalResources")
	} else {
		c.oneOf(to, "resources")
	}
	c.oneOf(to, "operations", "roles")
	c.attributes += to.Len("resources") + to.Len("roles")
	for _, resource := range to.Entries("resources") {
		c.resource(resource, resource.Str())
	}
	if resources := to.Strings("resources"); slices.Contains(resources, Wildcard) && len(slices.Compact(resources)) > 1 {
		c.Warn(gcpcanon.CodeConflictingFields, to.Field("resources"), `"*" is documented only as the single entry; keep it or the others`)
	}
	for _, operation := range to.Entries("operations") {
		service, selectors := operation.Str("serviceName"), operation.Entries("methodSelectors")
		c.attributes += len(selectors)
		if service == Wildcard && len(selectors) == 0 {
			c.attributes++
		} else if service == "" || len(selectors) == 0 {
			c.Error(gcpcanon.CodeRuleNeverMatches, operation, `an operation needs a serviceName and methodSelectors; for every method, add method: "*"`)
		}
		for _, selector := range selectors {
			c.oneOf(selector, "method", "permission")
		}
	}
}

// oneOf reports an object that does not have exactly one of the fields.
func (c *checker) oneOf(object schema.Place, fields ...string) {
	set := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return !object.Has(field) })
	if len(set) == 0 {
		c.Error(gcpcanon.CodeRuleNeverMatches, object, "empty matches nothing; set %s", strings.Join(fields, " or "))
	} else if len(set) > 1 {
		c.Error(gcpcanon.CodeConflictingFields, object, "%s exclude each other; keep one", strings.Join(set, " and "))
	}
}

func (c *checker) wideOpen(s *side, rule schema.Place) {
	from := rule.Get(s.from)
	anywhere := !s.sourcesCount(from) ||
		slices.ContainsFunc(from.Items("sources"), func(source schema.Value) bool { return source.Str("accessLevel") == Wildcard })
	switch {
	case !from.Has("identityType") || !anywhere:
	case s.direction == Ingress:
		c.Warn(gcpcanon.CodeWideOpen, rule, "accounts of any organization may come in from anywhere; name the identities or the sources")
	case slices.Contains(rule.Strings(s.to, "resources"), Wildcard):
		c.Warn(gcpcanon.CodeWideOpen, rule, "any account may send data to any project; name the identities or the resources")
	}
}
